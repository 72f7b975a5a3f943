"""The course's steps, from the one table that tests/tools/check/steps.sh prints."""

import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from course.command import Problem, read
from course.patches import Files, read_files


@dataclass(frozen=True)
class Step:
    short: str  # 04, or final
    number: int  # 4; the library comes after every step
    name: str  # 04-max-threads
    folder: Path
    sources: Path
    header: Path  # the folder of its tpool.h

    def pool(self, root: Path = Path()) -> Files:
        """What a bug or an exercise may change. tpool.h stays the step's."""
        files = read_files(root / self.sources, (".c", ".h"))
        return {name: text for name, text in files.items() if name not in ("demo.c", "tpool.h")}

    def tests(self) -> set[str]:
        """The names in its own suites."""
        text = "".join(map(read, Path("tests/suites").glob(f"{self.short}*.c")))
        return set(re.findall(r"^(?:OTHER_)?TEST\(\s*(\w+)", text, re.M))


@cache
def all_steps() -> list[Step]:
    """In order, the library last."""
    table = subprocess.check_output(["sh", "tests/tools/check/steps.sh", "table"], text=True)
    rows = [row.split("\t") for row in table.splitlines()]
    return [Step(row[0], int(row[1]), row[2], *map(Path, row[3:])) for row in rows]


def find_step(wanted: str) -> Step:
    """By 4, 04, 04-max-threads, final, or a path that ends in one of them."""
    for step in all_steps():
        if Path(wanted).name.lower() in (step.name, step.short, step.short.removeprefix("0")):
            return step
    names = "".join(f"\n  {step.name}" for step in all_steps())
    raise Problem(f"There is no step '{wanted}'. The steps are:{names}")
