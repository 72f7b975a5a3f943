"""Marks a student's own pool for the course's header, with a column for each step."""

import json
from pathlib import Path

from course.command import read
from course.grade import kit, marker, score, submission
from course.grade.bench import Bench, Plan, digest
from course.grade.marker import Mark, Marker
from course.grade.student import Student
from course.grade.text import functions, tokens
from course.grade.trial import UNBUILT, Outcome, Trial
from course.learn.catalog import all_exercises
from course.learn.checks import Check
from course.patches import Files, read_files
from course.steps import Step, all_steps

OTHER_POOLS = ["tests/other-pool", "final/src"]


def pool_steps() -> list[Step]:
    return all_steps()[1:-1]


def plan_for(step: Step, **more: str) -> Plan:
    settings = {"STEP": step.short, "HEADERS": str(step.header), "DELAYS": "2"} | more
    return Plan(
        submission.OWN_POOL,
        lambda pool, _: [Check("", settings | {"POOL": str(pool)})],
        None,
        digest(settings),
    )


def without_comments(header: str) -> list[str]:
    return tokens(header.replace("#", "@"))  # so that its #include and #define lines count too


def fingerprints(*sources: str) -> list[str]:
    """One for each function. Comments and layout make no difference."""
    return [digest(body)[:12] for text in sources for body in functions(text).values()]


def known_from_pools(steps: list[Step], bench: Bench) -> dict[str, list[str]]:
    """What marking needs from the course's pools. A handout has this in their place."""
    if kit.ASSIGNMENT.is_file():
        return dict(json.loads(read(kit.ASSIGNMENT))["known"])
    folders = [*(step.sources for step in pool_steps()), *map(Path, OTHER_POOLS)]
    texts = [text for folder in folders for text in read_files(folder, (".c",)).values()]
    pools = [" ".join(fingerprints(text)) for text in texts if "tpool_submit" in functions(text)]
    old = []
    for before, step in zip(steps, steps[1:]):
        trial = bench.trial(plan_for(step, DELAYS="0"), before.pool(), is_ours=True)
        if trial.unchecked:
            raise marker.broken(before.name, "The pool could not be checked", trial)
        old += sorted(step.tests() & {t.test for t in trial.tests.values() if score.works(t)})
    return {"pools": pools, "tests that are not new": old}


def mark_for(tests: list[Outcome], new: list[Outcome], faults: dict[str, str]) -> Mark:
    share, reasons = score.for_step(new, faults)
    named = [each.report for each in tests if each.test in faults.values()]
    reports = submission.unique([marker.first_failure(tests), *named])
    return Mark(share, "\n".join([*reasons, "", *reports]))


class ProjectMarker(Marker):
    def __init__(self, steps: list[Step], points: list[float], bench: Bench) -> None:
        self.steps, self.points, self.bench = steps, points, bench
        self.columns = len(steps)
        self.headers = [without_comments(read(step.header / "tpool.h")) for step in pool_steps()]
        self.prove(plan_for(steps[-1]), steps[-1].pool)
        known = known_from_pools(steps, bench)
        self.pools = [set(each.split()) for each in known["pools"]]
        self.not_new = set(known["tests that are not new"])

    def mark(self, student: Student) -> list[Mark]:
        handed_in = submission.for_project(student, all_exercises(), {"tpool_submit"})
        return self.best_of(handed_in, self.judge)

    def trial(self, step: Step, files: Files) -> Trial:
        if without_comments(files.get("tpool.h", "")) in self.headers:  # each step brings its own
            files = {name: text for name, text in files.items() if name != "tpool.h"}
        return self.bench.trial(plan_for(step), files)

    def judge(self, ways: list[Files]) -> list[Mark]:
        for files in ways:
            if marks := self.best_marks(files):
                is_a_copy = any(set(fingerprints(*files.values())) >= pool for pool in self.pools)
                note = "a copy of one of the course's pools, which earns nothing"
                return [Mark(0, "", [note]), *[Mark(0)] * len(marks[1:])] if is_a_copy else marks
        unbuilt = [self.trial(step, ways[0]) for step in self.steps]
        return self.without_verdict(min(unbuilt, key=lambda trial: len(trial.report)))

    def total(self, marks: list[Mark]) -> float:
        return sum((mark.share or 0) * points for mark, points in zip(marks, self.points))

    def best_marks(self, files: Files) -> list[Mark]:
        """From the step that suits it best: a pool for step 04 builds as step 05 too, and is not
        to pay for that. A pool may also be for a step past the project's. Empty if none builds."""
        best: list[Mark] = []
        for step in *reversed(self.steps), *pool_steps()[self.columns :]:
            if best and (
                step not in self.steps or self.total(best) >= sum(self.points[: step.number])
            ):
                break
            trial = self.trial(step, files)
            if trial.unchecked:
                return best or self.without_verdict(trial)
            if trial.void != UNBUILT:
                marks = self.marks_as(step, trial, files)
                best = max(best, marks, key=self.total) if best else marks
        return best

    def marks_as(self, built_as: Step, trial: Trial, files: Files) -> list[Mark]:
        run = list(trial.tests.values())
        if not score.runs_a_task(run):
            first = Mark(0, f"{score.RUNS_NO_TASK}\n\n{marker.first_failure(run)}")
            return [first, *[Mark(0)] * (self.columns - 1)]
        suites = [step.tests() for step in self.steps[: built_as.number]]
        if built_as in self.steps:  # the generated tests are in no suite
            suites[-1] |= {each.test for each in run}.difference(*suites)
        faults = score.faults(each for each in run if any(each.test in suite for suite in suites))
        marks = []
        for step, suite in zip(self.steps, suites):
            new = step.tests() - self.not_new
            own = [each for each in run if each.test in suite]
            marks.append(mark_for(own, [each for each in own if each.test in new], faults))
        for step in self.steps[len(marks) :]:
            why = self.trial(step, files).report
            marks.append(Mark(0, f"The pool is marked as step {built_as.short}.\n\n{why}"))
        return marks
