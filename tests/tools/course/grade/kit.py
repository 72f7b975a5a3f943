"""The parts of the course that other copies are made of. None holds a pool, and so an answer."""

import json
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

CHECKING = """
    tests/check.sh tests/tools/check tests/tools/doctor tests/tools/runtime tests/tools/explorer
    tests/any-pool/*.* tests/helpers steps/*/tpool.h
    steps/00-*/Makefile tests/tools/course/learn/*.[ch]
""".split()
SUITES = ["tests/suites", "tests/load", "tests/scenarios/*/*.[ch]"]
GRADER = ["tests/tools/course/grade/*.py"]
MODULES = "__init__ command patches results steps learn/*".split()
LOOP = [f"tests/tools/course/{module}.py" for module in MODULES]
OWN_PROJECT = "tests/project"
ASSIGNMENT = Path("tests/assignment.json")  # in a handout or a bundle: what it was made for


def store_settings(settings: dict[str, str], known: dict[str, list[str]], root: Path) -> None:
    (root / ASSIGNMENT).write_text(json.dumps({"settings": settings, "known": known}, indent=1))


def take_settings() -> bool:
    """Sets EX and the rest as the instructor did. False in the course itself."""
    if ASSIGNMENT.is_file():
        os.environ.update(json.loads(ASSIGNMENT.read_text())["settings"], PRIVATE="")
    return ASSIGNMENT.is_file()


def files(patterns: Iterable[str], folder: Path = Path()) -> list[Path]:
    """Those in `folder` that match, and all in a folder that does, but for a tool's own tests."""
    matches = [path for pattern in patterns for path in sorted(folder.glob(pattern))]
    paths = [path for match in matches for path in (match, *sorted(match.rglob("*")))]
    inner = [path.relative_to(folder) for path in paths if path.is_file()]
    return [
        path
        for path in inner
        if not {"tests", "__pycache__"} & set(path.parts[1:]) and not path.match("test_*.py")
    ]


def copy(patterns: Iterable[str], destination: Path, folder: Path = Path()) -> None:
    """To the same places under `destination`."""
    for path in files(patterns, folder):
        (destination / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(folder / path, destination / path)
