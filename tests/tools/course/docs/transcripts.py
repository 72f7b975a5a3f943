"""Runs the commands in a page's console blocks, and brings what they show up to date."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from difflib import SequenceMatcher

from course.command import Problem
from course.docs.fit import SKIP, Row, fit
from course.docs.pages import Block, Page
from course.docs.scratch import TIME_LIMIT, Result

MAKE_ERROR = re.compile(r"make(\[\d+\])?: \*\*\* .*Error \d+")
MAKE_REFUSAL = re.compile(r"\*\*\* .*Stop\.$", re.M)
COMMAND = re.compile(r"^(\$ (?:.*\\\n)*.*)\n", re.M)
PLACE = re.compile(r"([\w-]+\.[ch]):(\d+)")
FRAME = re.compile(r"(\w+) \(?(?:\w[\w./-]*/)?" + PLACE.pattern)  # a function and its place
SCHEDULE = re.compile(r"SCHEDULE=[\w,.:-]*\d\w*")
MARKERS = ("", "fails", "varies", "varies, fails")
NOT_FOUND = 127
LINES_TO_SHOW = 60


def transcripts(page: Page) -> list[Block]:
    blocks = [block for block in page.blocks if block.language == "console"]
    return [block for block in blocks if not re.match(r"from:|sketch|not run: *\S", block.marker)]


def tidy(text: str) -> list[str]:
    kept = [line.rstrip() for line in text.split("\n") if not MAKE_ERROR.match(line)]
    return "\n".join(kept).strip("\n").splitlines()


def check_status(result: Result, marker: str, is_last: bool) -> None:
    """So that a refresh never takes a broken command's output for the truth."""
    if marker not in MARKERS:
        raise Problem(f"has an unknown marker: {marker!r}")
    if result.status is None:
        raise Problem(f"did not end in {TIME_LIMIT} seconds")
    if result.status == NOT_FOUND or ("varies" in marker and MAKE_REFUSAL.search(result.output)):
        raise Problem("does not exist")
    failed = result.status != 0 or MAKE_ERROR.search(result.output)  # a pipe hides the status
    if failed and "fails" not in marker:
        raise Problem("failed, and its block is not marked <!-- fails -->")
    if not failed and "fails" in marker and is_last:
        raise Problem("succeeded, but should fail")


def fit_frames(shown: list[str], real: list[str]) -> list[Row]:
    """Output that varies keeps its text. Only the places in its stack traces are renewed."""
    if {*FRAME.findall("\n".join(shown))} <= {*FRAME.findall("\n".join(real))}:
        return [Row(line, line) for line in shown]

    def context(lines: list[str], at: int) -> list[str]:
        text = PLACE.sub("", " ".join(lines[max(at - 2, 0) : at + 2]))
        return re.findall(r"\b[A-Za-z]\w*", text)

    frames = [(at, frame) for at, line in enumerate(real) if (frame := FRAME.search(line))]
    rows = [Row(line, line) for line in shown]
    for index, line in enumerate(shown):
        if old := FRAME.search(line):
            same = [(at, frame) for at, frame in frames if frame.group(1, 2) == old.group(1, 2)]
            if not same:  # the trace itself has changed
                return fit(shown, real)[0]
            words = context(shown, index)
            _, new = max(
                same, key=lambda f: SequenceMatcher(None, words, context(real, f[0])).ratio()
            )
            rows[index].new = line.replace(old[0], new[0])
    return rows


@dataclass
class Reader:
    """Goes down a page. Prose and commands may quote the output that is shown above them."""

    page: Page
    run: Callable[[str], Result]
    places: dict[str, str]  # what each place shown so far has become
    schedule: str = ""  # the last that a command printed

    def with_schedule(self, text: str) -> str:
        return SCHEDULE.sub(lambda old: self.schedule or old[0], text)

    def refresh_output(self, block: Block, shown: list[str], real: list[str]) -> list[str]:
        rows, guesses = (
            (fit_frames(shown, real), []) if "varies" in block.marker else fit(shown, real)
        )
        self.page.doubts += [f"{self.page.path}:{block.start}: {guess}" for guess in guesses]
        for row in rows:
            pairs = zip(PLACE.finditer(row.old or ""), PLACE.finditer(row.new or ""))
            self.places |= {old[0]: new[0] for old, new in pairs}
        return [row.new for row in rows if row.new is not None]

    def refresh_block(self, block: Block) -> None:
        opening, *parts = COMMAND.split("\n".join([*block.lines, ""]))
        lines = opening.splitlines()
        for number, (old_command, output) in enumerate(zip(parts[::2], parts[1::2]), 1):
            command = self.with_schedule(old_command)
            result = self.run(command.removeprefix("$ "))
            shown, real = tidy(output), tidy(result.output)
            self.schedule = [self.schedule, *SCHEDULE.findall(result.output)][-1]
            try:
                check_status(result, block.marker, is_last=number == len(parts) // 2)
                fresh = self.refresh_output(block, shown, real)
            except Problem as problem:
                fresh = shown
                if len(real) > LINES_TO_SHOW:
                    real[LINES_TO_SHOW // 2 : -LINES_TO_SHOW // 2] = [SKIP]
                message = "\n    | ".join([f"`{command[2:]}` {problem}", *real])
                self.page.complain(block.start, message)
            lines += [*command.split("\n"), *(output.splitlines() if fresh == shown else fresh)]
        block.lines = lines

    def refresh_prose(self, index: int) -> None:
        line = self.with_schedule(self.page.lines[index])
        for place in PLACE.finditer(line):
            if place[0] not in self.places:
                self.page.complain(index + 1, f"no output above shows {place[0]}")
        self.page.lines[index] = PLACE.sub(lambda old: self.places.get(old[0], old[0]), line)


def refresh_transcripts(page: Page, run: Callable[[str], Result]) -> None:
    reader = Reader(page, run, {})
    ends = [block.start for block in page.blocks[1:]] + [len(page.lines)]
    for block, end in zip(page.blocks, ends):
        if block in transcripts(page):
            reader.refresh_block(block)
        for index in range(block.end, end) if reader.places or reader.schedule else ():
            reader.refresh_prose(index)
