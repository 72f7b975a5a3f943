"""make mark: shows a student what make grade would say of their work."""

import tempfile
from dataclasses import replace
from pathlib import Path

from course.command import folder_setting, read, run_command, setting
from course.grade import kit
from course.grade.assignment import as_set
from course.grade.bench import Bench
from course.grade.grade import feedback
from course.grade.student import Student
from course.learn.catalog import chosen
from course.learn.work import STUDENT, WORK


def main() -> int:
    wanted = chosen() if setting("EX") else []
    kit.take_settings()
    student = Student(read(STUDENT).strip() if STUDENT.is_file() else "")
    student.hands_in_folder(folder_setting("POOL") or WORK)
    assignment = as_set([student])
    assignment = replace(assignment, exercises=wanted or assignment.exercises)
    print("Marking. This runs every test, so it may take some minutes.\n")
    with tempfile.TemporaryDirectory(prefix="tpool-mark-") as scratch:
        markers = assignment.markers(Bench(Path(scratch), is_for_a_student=True))
        marks = [mark for marker in markers for mark in marker.mark(student)]
    print(feedback(student, marks, assignment))
    print("docs/student/marks.md gives the rule.")
    return 0


if __name__ == "__main__":
    run_command(main)
