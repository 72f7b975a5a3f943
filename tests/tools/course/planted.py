"""A planted bug: a patch to one step's pool, with a heading. See docs/student/bugs.md."""

import difflib
import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from course import results
from course.command import Problem, users_path
from course.patches import Patch, read_patch, write_files
from course.steps import Step, find_step

FOLDER = Path("tests/bugs")
TOOLS = ("test", "tsan", "memcheck", "helgrind", "explore")
FIELDS = ("Bug", "Tool", "Test")


@dataclass(frozen=True)
class Bug:
    patch: Patch
    summary: str
    tool: str
    test: str

    @property
    def name(self) -> str:
        return self.patch.path.stem

    @property
    def why(self) -> str:
        names = "|".join((*FIELDS, "Race"))
        return re.sub(rf"(?im)^[ \t]*({names})[ \t]*:.*", "", self.patch.heading).strip()

    @property
    def race(self) -> str:
        """If it has a data race: a test in which nothing ever orders the two accesses."""
        return self.patch.field("Race")

    def test_for(self, tool: str) -> str:
        return self.race if self.race and tool in ("tsan", "helgrind", "valgrind") else self.test

    @property
    def step(self) -> Step:
        try:
            return find_step(self.name.partition("-")[0])
        except Problem:
            advice = "the name must start with a step, as in 03-my-bug.patch"
            raise Problem(f"{self.patch.path}: {advice}") from None

    @property
    def folder(self) -> Path:
        """Where a command leaves the broken pool, for the user to read."""
        return Path("build/bugs", self.name)

    def run(
        self, tool: str, folder: Path, launch: results.Launcher = results.captured, **settings: str
    ) -> results.Run:
        """Makes `folder` a copy of the step's pool with the bug in it, and checks that."""
        step = self.step
        shutil.rmtree(folder, ignore_errors=True)
        write_files(self.patch.apply(step.pool()), folder)
        pool = {"CALLED_FROM": "", "STEP": step.short, "POOL": str(folder)}
        pool["TEST"] = self.test_for(tool)
        return results.check(tool, {**os.environ, **pool, **settings}, launch)


def read_bug(path: Path) -> Bug:
    patch = read_patch(path)
    for name in FIELDS:
        if not patch.field(name):
            raise Problem(f"{path}: the heading needs a line that starts '{name}:'")
    summary, tool, test = map(patch.field, FIELDS)
    if tool.lower() not in TOOLS:
        raise Problem(f"{path}: Tool must be one of {', '.join(TOOLS)}")
    return Bug(patch, summary, tool.lower(), test)


def all_bugs() -> list[Bug]:
    return [read_bug(path) for path in sorted(FOLDER.glob("*.patch"))]


def find_bug(wanted: str) -> Bug:
    """By its name, with or without the step, or by the path of a patch of your own."""
    if users_path(wanted).is_file():
        return read_bug(users_path(wanted))
    bugs = all_bugs()
    for bug in bugs:
        if wanted.lower() in (bug.name, bug.name.partition("-")[2]):
            return bug
    problem = f"There is no bug '{wanted}'." if wanted else "Say which bug."
    choices = "\n".join(f"  {bug.name:<30} {bug.summary}" for bug in bugs)
    close = difflib.get_close_matches(wanted.lower(), [bug.name for bug in bugs], n=1)
    guess = "".join(f"\nDid you mean BUG={name}?" for name in close)
    raise Problem(f"{problem} BUG is one of:\n{choices}{guess}")
