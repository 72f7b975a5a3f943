"""PROJECT=folder: an instructor's own assignment, marked by the suite for any pool."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from course.grade import marker, project, score, submission
from course.grade.bench import Bench, Plan, digest
from course.grade.marker import Mark, Marker
from course.grade.student import Student
from course.grade.text import functions
from course.grade.trial import UNBUILT
from course.learn.checks import HIDDEN, Check
from course.patches import Files, read_files, write_files

ADAPTER = "adapter.c"
FOLDER_IN_INCLUDE = re.compile(r'(#\s*include\s*")(?:\.\./)?(?:src|include)/')


@dataclass(frozen=True)
class OwnProject:
    folder: Path

    def files(self) -> Files:
        """As if they were all in one folder, which is how a student's are marked."""
        places = self.folder / "src", self.folder / "include", self.folder
        files = {n: text for place in places for n, text in read_files(place, (".c", ".h")).items()}
        return {name: FOLDER_IN_INCLUDE.sub(r"\1", text) for name, text in files.items()}

    def given(self) -> Files:
        """The adapter, and the headers that it includes. Students get nothing else."""
        files, names = self.files(), [ADAPTER]
        for name in names:
            included = (Path(each).name for each in submission.includes(files[name]))
            names += [
                each
                for each in included
                if each in files and each.endswith(".h") and each not in names
            ]
        return {name: files[name] for name in names}

    def answer(self) -> Files:
        """The instructor's own pool, if the folder has one."""
        files = self.files()
        return files if any(name.endswith(".c") for name in files.keys() - {ADAPTER}) else {}


class OwnProjectMarker(Marker):
    def __init__(self, own: OwnProject, bench: Bench) -> None:
        self.folder, self.given, self.bench = own.folder, own.given(), bench
        self.plan = Plan(submission.OWN_POOL, self.checks, own.folder, digest(self.given))
        if own.answer():
            self.prove(self.plan, own.answer)
        else:
            first = project.pool_steps()[0]
            self.prove(project.plan_for(first, TEST="one_task"), first.pool)

    def checks(self, pool: Path, scratch: Path) -> list[Check]:
        settings = {"POOL": str(pool), "HEADERS": str(write_files(self.given, scratch))}
        hidden = Check("hidden", settings | {"SUITE": HIDDEN}, is_hidden=True)
        return [Check("", settings), *[hidden] * (self.folder / HIDDEN).is_file()]

    def mark(self, student: Student) -> list[Mark]:
        """The adapter is the instructor's, whatever was handed in under that name."""
        attempts = [
            {path: data for path, data in each.items() if not path.name.startswith("adapter.")}
            for each in student.attempts
        ]
        submit = set(functions(self.given[ADAPTER]).get("adapter_submit", []))
        handed_in = submission.for_project(replace(student, attempts=attempts), [], submit)
        return self.best_of(handed_in, self.judge)

    def judge(self, ways: list[Files]) -> list[Mark]:
        for files in ways:
            trial = self.bench.trial(self.plan, self.given | files)
            if trial.void != UNBUILT:
                break
        if not trial.has_verdict:
            return self.without_verdict(trial)
        run = list(trial.tests.values())
        if not score.runs_a_task(run):
            return [Mark(0, f"{score.RUNS_NO_TASK}\n\n{marker.first_failure(run)}")]
        return [project.mark_for(run, run, score.faults(run))]
