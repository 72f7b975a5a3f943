"""make gradescope: packs an autograder. With a folder as its argument, it is that autograder."""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from course.command import Problem, read, run_command, setting
from course.grade import kit
from course.grade.assignment import as_set, grade
from course.grade.grade import BY_HAND, feedback_on, number
from course.grade.handout import store
from course.grade.student import Student
from course.grade.text import as_plain_text
from course.learn import sources
from course.learn.catalog import PUBLIC
from course.learn.checks import HIDDEN
from course.patches import write_files

BUNDLE = "build/autograder"
SCRIPTS = Path("tests/tools/course/grade/autograder")
LATER = "after_due_date"


def pack() -> int:
    if not setting("EX") and not setting("PROJECT"):
        raise Problem('Say what the assignment is, as in EX="7-10 15" or PROJECT=04.')
    if setting("HIDDEN") not in ("", "0", "1"):
        raise Problem("HIDDEN is 1 or 0.")
    assignment = as_set()
    out_of = number(assignment.out_of)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        course = root / "course"
        kit.copy(["setup.sh", "run_autograder"], root, SCRIPTS)
        (root / "run_autograder").chmod(0o755)
        kit.copy([*kit.CHECKING, *kit.SUITES, *kit.LOOP, *kit.GRADER], course)
        kit.copy(["tests/scenarios/**/*.sh", "steps/*/*.[ch]"], course)
        (course / PUBLIC).mkdir()
        store(assignment, course)
        if own := assignment.own:
            write_files(own.answer(), course / kit.OWN_PROJECT)
            kit.copy([HIDDEN], course / kit.OWN_PROJECT, own.folder)
        for exercise in assignment.exercises:
            sources.starter(exercise)  # a patch that does not apply had better show now
            if not exercise.answers.is_dir():
                raise Problem(f"Grading needs the answer to {exercise.name}: {exercise.answers}/")
            parts = [exercise.name, f"answers/{exercise.name}"]
            kit.copy(parts, course / PUBLIC, exercise.folder.parent)
            for bug in exercise.bugs:
                patch = sources.bug_patch(exercise, bug)
                kit.copy([patch.name], course / PUBLIC / "bugs", patch.parent)
        shutil.make_archive(BUNDLE, "zip", root)
    print(f"Wrote {BUNDLE}.zip. Upload it, and give it {out_of} points.")
    return 0


def submitter(folder: Path) -> Student:
    student = Student("")
    if (metadata := folder / "submission_metadata.json").is_file():
        users = json.loads(read(metadata)).get("users", [])
        student.known_as = {
            str(u[key]) for u in users for key in ("name", "email", "sid") if u.get(key)
        }
    student.hands_in_folder(folder / "submission")
    return student


def autograde(folder: Path) -> int:
    """With no results.json, Gradescope says that the autograder failed, and gives no score."""
    results = folder / "results" / "results.json"
    results.unlink(missing_ok=True)
    kit.take_settings()
    assignment, student, is_hidden = as_set(), submitter(folder), setting("HIDDEN") == "1"
    [marks] = grade([student], assignment, for_marks=is_hidden)
    predictions = {each.name for each in assignment.exercises if each.kind == "predict"}
    tests: list[dict[str, Any]] = []
    problems = list(student.notes)
    for column, mark in zip(assignment.columns, marks):
        tests.append(
            {
                "name": column.name + (f" ({BY_HAND})" if mark.share is None else ""),
                "score": column.points(mark) or 0,
                "max_score": column.out_of,
                "output": feedback_on(mark),
                "visibility": LATER if is_hidden or column.name in predictions else "visible",
            }
        )
        problems += [f"{column.name}: {note}" for note in mark.notes]
    found = [f"Your explanation: {path}" for path in student.explanations()]
    summary = as_plain_text("\n".join(["Your files have been received.", *problems, *found]))
    formats = dict.fromkeys(["output_format", "test_output_format", "test_name_format"], "text")
    results.parent.mkdir(exist_ok=True)
    whole = formats | {"output": summary, "visibility": "visible", "tests": tests}
    results.write_text(json.dumps(whole, indent=1) + "\n")
    return 0


if __name__ == "__main__":
    run_command(lambda: autograde(Path(sys.argv[1])) if sys.argv[1:] else pack())
