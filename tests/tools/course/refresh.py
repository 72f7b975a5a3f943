"""make refresh, check-docs and check-lessons. A check passes if a refresh would change nothing."""

import difflib
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course.command import Problem, run_command
from course.docs.excerpts import refresh_excerpts
from course.docs.links import check_links
from course.docs.pages import Page
from course.docs.scratch import Scratch
from course.docs.transcripts import refresh_transcripts, transcripts
from course.patches import write
from course.project import chosen_files, project_files

# The make commands that write a picture or a table, and the files that each one writes.
GENERATORS = {"pictures": "*.svg", "bug-table": "docs/student/bugs.md"}
PAGES_AT_ONCE = 2


def generate(chosen: list[Path]) -> list[str]:
    failed = []
    for target, pattern in GENERATORS.items():
        if any(file.match(pattern) for file in chosen):
            print(f"make {target}")
            if subprocess.call(["make", "-s", target]) != 0:
                failed.append(f"make {target} failed")
    return failed


def run_page(page: Page, files: list[Path]) -> None:
    commands = [line for block in transcripts(page) for line in block.lines if line[:2] == "$ "]
    if commands:
        print(f"running {page.path}\n", end="")
        with tempfile.TemporaryDirectory() as folder:
            scratch = Scratch(files, Path(folder))
            needs_own_build = any("build/" in command for command in commands)
            refresh_transcripts(page, scratch.run if needs_own_build else scratch.run_once)


def main() -> int:
    command, chosen = sys.argv[1], chosen_files()
    problems = generate(chosen) if command == "refresh" else []
    pages = [Page(file) for file in chosen if file.suffix == ".md"]
    if not pages and command != "refresh":
        raise Problem("FILES: there is no Markdown page there.")
    files = project_files()
    if command != "check-lessons":
        known = {*files, *(folder for file in files for folder in file.parents)}
        for page in pages:
            check_links(page, known)
            refresh_excerpts(page, known)
    if command != "check-docs":
        with ThreadPoolExecutor(PAGES_AT_ONCE) as threads:
            list(threads.map(lambda page: run_page(page, files), pages))
    for page in pages:
        problems += page.problems
        if page.text() == page.original:
            continue
        if command != "refresh":
            lines = difflib.unified_diff(page.original.split("\n"), page.text().split("\n"), n=0)
            heading = f"{page.path} is out of date. Run: make refresh FILES={page.path}"
            problems.append("\n    ".join([heading, *map(str.rstrip, list(lines)[2:])]))
        elif Page(page.path).original != page.original:
            problems.append(f"{page.path} was edited during the refresh. Run it again.")
        else:
            write(page.path, page.text())
            print(f"rewrote {page.path}", *page.doubts, sep="\n")
    print(*problems, f"pages: {len(pages)}, problems: {len(problems)}", sep="\n")
    return 1 if problems else 0


if __name__ == "__main__":
    run_command(main)
