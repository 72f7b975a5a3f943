"""Makes starters, answers and broken pools from the steps, so that no pool is stored twice."""

import contextlib
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from course.command import Problem, read
from course.learn import questions
from course.learn.catalog import Exercise
from course.patches import Files, Patch, patched, read_files, read_patch
from course.steps import find_step

OWN_STEP = "step"  # a private exercise may have this folder, in place of the course's step
FUNCTION = r"^\w[^\n;(]*\b({name})\([^;{{]*\)\n\{{\n.*?^\}}\n"


def with_todos(source: str, todo: Path) -> str:
    """Puts each function in `todo` in the place of its namesake. A diff would show the answer."""
    for stub in re.finditer(FUNCTION.format(name=r"\w+"), read(todo), re.M | re.S):
        old = re.search(FUNCTION.format(name=stub[1]), source, re.M | re.S)
        if old is None:
            raise Problem(f"{todo}: the step's {todo.stem} has no function {stub[1]}.")
        source = source[: old.start()] + stub[0] + source[old.end() :]
    return source


def advice_if_private(exercise: Exercise) -> str:
    command = f"make carry PRIVATE={shlex.quote(str(exercise.folder.parent))}"
    return f"\nIf it was written for an earlier release, run: {command}" * exercise.is_private


@contextlib.contextmanager
def advising(exercise: Exercise) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        advice = advice_if_private(exercise)
        raise Problem(str(problem).removesuffix(advice).rstrip() + advice) from None


def step_pool(exercise: Exercise) -> Files:
    return read_files(exercise.folder / OWN_STEP) or find_step(exercise.step).pool()


def bug_patch(exercise: Exercise, name: str) -> Path:
    folders = [exercise.folder / OWN_STEP, exercise.folder.parent / "bugs", Path("tests/bugs")]
    for folder in folders:
        if (folder / f"{name}.patch").is_file():
            return folder / f"{name}.patch"
    raise Problem(f"{exercise.name}: there is no {name}.patch in {folders[1]} or {folders[2]}.")


def starter(exercise: Exercise) -> Files:
    if exercise.kind == "predict":
        return questions.fresh(exercise)
    if (exercise.folder / "starter").is_dir():
        pool = step_pool(exercise) if exercise.kind == "lab" else {}
        return pool | read_files(exercise.folder / "starter")
    with advising(exercise):
        files = patched(step_pool(exercise), *(bug_patch(exercise, bug) for bug in exercise.bugs))
        if exercise.kind == "extend":
            files |= {header.name: read(header) for header in exercise.folder.glob("*.h")}
            files = patched(files, exercise.folder / "starter.patch")
        for todo in exercise.folder.glob("*.todo"):
            files[todo.stem] = with_todos(files.get(todo.stem, ""), todo)
    return files


def repairs(exercise: Exercise) -> list[Path]:
    """The patches that lead from the starter to the answer, in order."""
    return sorted(exercise.answers.glob("*.patch"))


def other_answers(exercise: Exercise) -> list[Path]:
    """Each is a patch to the starter, or to the answer if it says "From: answer"."""
    return sorted(
        [*exercise.answers.glob("right/*.patch"), *exercise.answers.glob("wrong/*.patch")]
    )


def answer(exercise: Exercise) -> Files:
    if not exercise.answers.is_dir():
        raise Problem(f"This copy of the course has no answer to {exercise.name}.")
    with advising(exercise):
        if repairs(exercise):
            return patched(starter(exercise), *repairs(exercise))
    return step_pool(exercise)


def own_patches(exercise: Exercise) -> Iterator[tuple[Patch, Files]]:
    """Each, and what it applies to. That is made late, so the caller may rewrite earlier ones."""
    bugs = [bug_patch(exercise, bug) for bug in exercise.bugs]
    own = [bug for bug in bugs if bug.parent != Path("tests/bugs")]
    for path in [*own, *exercise.folder.glob("starter.patch")]:
        yield read_patch(path), step_pool(exercise)
    if not any(exercise.answers.rglob("*.patch")):
        return
    files = at_first = starter(exercise)
    for path in repairs(exercise):
        yield read_patch(path), files
        files = patched(files, path)
    for patch in map(read_patch, other_answers(exercise)):
        yield patch, answer(exercise) if patch.field("From") == "answer" else at_first


def is_marked_later(exercise: Exercise) -> bool:
    """A handout has no pool to play a scenario on, since that would give the answers."""
    return exercise.kind == "predict" and not given_pools(exercise)["good"]


def given_pools(exercise: Exercise) -> dict[str, Files]:
    """The "good" pool of a test or predict exercise, and a test's broken ones, perhaps stored."""
    stored = exercise.folder / "pools"
    if stored.is_dir():
        return {folder.name: read_files(folder) for folder in sorted(stored.iterdir())}
    good = step_pool(exercise)
    with advising(exercise):
        return {"good": good} | {b: patched(good, bug_patch(exercise, b)) for b in exercise.bugs}
