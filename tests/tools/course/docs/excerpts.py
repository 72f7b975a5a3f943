"""Brings each block that is marked `from: PATH` up to date with that file."""

import re
from itertools import groupby
from pathlib import Path

from course.command import Problem, read
from course.docs.fit import SKIP, fit, is_skip
from course.docs.pages import Block, Page

LESSON = re.compile(r"(steps/[^/]+|final)/[^/]+\.md")


def indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def refresh_excerpt(page: Page, block: Block, known: set[Path]) -> None:
    source = Path(block.marker.removeprefix("from:").strip())
    if source not in known or not source.is_file():
        raise Problem(f"the project has no file {source} (give the path from the root)")
    if all(is_skip(line) or not line.strip() for line in block.lines):
        raise Problem(f"this block shows nothing of {source}")
    rows, guesses = fit([SKIP, *block.lines, SKIP], read(source).splitlines())
    page.doubts += [f"{page.path}:{block.start}: {guess}" for guess in guesses]
    block.lines = []
    for skipped, group in groupby(rows[1:-1], key=lambda row: is_skip(row.old)):
        piece = list(group)
        # An excerpt may be indented less than its source.
        shifts = [indent(r.new) - indent(r.old) for r in piece if r.old and r.new and r.is_sure()]
        shift = shifts[0] if shifts and not skipped else 0
        lines = [row.new for row in piece if row.new is not None]
        block.lines += [(" " * (indent(line) - shift) + line.lstrip()).rstrip() for line in lines]


def refresh_excerpts(page: Page, known: set[Path]) -> None:
    for block in page.blocks:
        if block.marker.startswith("from:"):
            try:
                refresh_excerpt(page, block, known)
            except Problem as problem:
                page.complain(block.start, str(problem))
        elif block.language == "c" and not block.marker and LESSON.fullmatch(str(page.path)):
            page.complain(block.start, "C in a lesson needs <!-- from: PATH --> or <!-- sketch -->")
