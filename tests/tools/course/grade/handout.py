"""make handout: a student's copy of some exercises or of the project, without their answers."""

import re
import shutil
import tempfile
from pathlib import Path

from course.command import read, run_command, setting
from course.grade import kit
from course.grade.assignment import Assignment, as_set
from course.grade.bench import Bench
from course.grade.grade import number
from course.grade.project import known_from_pools
from course.learn import checks, sources
from course.learn.catalog import PUBLIC, Exercise
from course.learn.work import WORK
from course.patches import read_files, write, write_files

ARCHIVE = "build/handout"
FOLDER = "tpool-exercises"
TEMPLATES = Path("tests/tools/course/grade/templates")
PAGES = "assignment contract explanation explorer glossary marks reading-* troubleshooting"
COMMON = [*kit.CHECKING, *kit.LOOP, *kit.GRADER]
COMMON += [f"docs/student/{name}.md" for name in PAGES.split()]
COMMON += ["docs/library/api.md", "final/include/tpool.h"]
COMMON += ["LICENSE", ".gitignore", ".devcontainer"]
LOOP = ["exercises/*.mk", "exercises/Makefile", "exercises/compile_flags.txt"]
LOOP += ["docs/student/exercises.md", "docs/student/scenarios.md", "docs/library/sizing.md"]
LINK = re.compile(r"!?\[([^][]*)]\((?!\w+:)([^)#\s]+)[^)]*\)")


def add(exercise: Exercise, folder: Path) -> None:
    """Whole files in place of patches, since a bug's patch, and even its name, is the answer."""
    kit.copy(
        ["README.md", "hints.md", "Makefile", "check.c", "*.h", "scenario.txt", "measure/*"],
        folder,
        exercise.folder,
    )
    fields = {"kind": exercise.kind, "step": exercise.step, "minutes": exercise.minutes}
    fields |= {"edit": " ".join(exercise.edit), "focus": " ".join(exercise.focus)}
    fields |= {"rules": exercise.rules}
    ini = "[exercise]\n" + "".join(f"{name} = {value}\n" for name, value in fields.items())
    write_files({"exercise.ini": ini}, folder)
    if exercise.kind != "predict":
        write_files(sources.starter(exercise), folder / "starter")
    if exercise.kind == "test":
        for name, files in sources.given_pools(exercise).items():
            write_files(files, folder / "pools" / name)


def add_suites(last: str, root: Path) -> None:
    """Not those of later steps, which would answer a later week's test exercise."""
    kit.copy(kit.SUITES, root)
    for path in *root.glob("tests/suites/*.c"), *root.glob("tests/load/*.c"):
        if path.name[:2] > last:
            path.unlink()


def add_exercises(exercises: list[Exercise], root: Path) -> None:
    kit.copy(LOOP, root)
    if steps := [each.step for each in exercises if each.kind in checks.WHOLE_POOLS or each.focus]:
        add_suites(max(steps), root)
    for exercise in exercises:
        add(exercise, root / PUBLIC / exercise.name)
    write(root / "README.md", read(TEMPLATES / "exercises.txt"))


def add_project(project: Assignment, root: Path) -> None:
    work = root / WORK / "my-pool"
    work.mkdir(parents=True)
    shutil.copyfile(TEMPLATES / "project.mk", root / "tests/commands.mk")
    if own := project.own:
        write_files(own.given() | read_files(own.folder / "starter"), work)
        kit.copy(["README.md"], work, own.folder)
        write(root / "README.md", read(TEMPLATES / "own_project.txt"))
        return
    add_suites(project.steps[-1].short, root)
    rows = [
        f"| {step.name} | [`tpool.h`]({step.header}/tpool.h) | {number(column.out_of)} |"
        for step, column in zip(project.steps, project.columns)
    ]
    brief = read(TEMPLATES / "project.txt")
    write(root / "README.md", brief.format(last=project.steps[-1].short, rows="\n".join(rows)))


def unlink_what_is_missing(page: Path) -> None:
    text = LINK.sub(
        lambda link: link[0] if (page.parent / link[2]).exists() else link[1], read(page)
    )
    write(page, text)


def store(assignment: Assignment, root: Path) -> None:
    """Leaves in a copy of the course all that it needs to give the same marks."""
    settings = {name: setting(name) for name in ("PROJECT", "HIDDEN")}
    settings["EX"] = " ".join(str(each.number) for each in assignment.exercises)
    settings["WEIGHTS"] = " ".join(number(column.out_of) for column in assignment.columns)
    known = {}
    if assignment.own:
        write_files(assignment.own.given(), root / kit.OWN_PROJECT)
        settings["PROJECT"] = kit.OWN_PROJECT
    if assignment.steps:
        print("Finding the tests that are new in each step.")
        with tempfile.TemporaryDirectory() as scratch:
            known = known_from_pools(assignment.steps, Bench(Path(scratch)))
    kit.store_settings(settings, known, root)


def main() -> int:
    assignment = as_set()
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, FOLDER)
        kit.copy(COMMON, root)
        shutil.copyfile(TEMPLATES / "root.mk", root / "Makefile")
        store(assignment, root)
        if assignment.exercises:
            add_exercises(assignment.exercises, root)
        else:
            add_project(assignment, root)
        for page in root.rglob("*.md"):
            unlink_what_is_missing(page)
        shutil.make_archive(ARCHIVE, "gztar", scratch, FOLDER)
    print(f"Wrote {ARCHIVE}.tar.gz: {', '.join(each.name for each in assignment.columns)}")
    return 0


if __name__ == "__main__":
    run_command(main)
