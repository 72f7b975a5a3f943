"""Marks an exercise in C, with the checks of make exercise."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from course.grade import marker, score, submission
from course.grade.bench import Bench, Plan, digest
from course.grade.marker import Mark, Marker
from course.grade.student import Student
from course.grade.trial import UNBUILT, Trial
from course.learn import checks, sources
from course.learn.catalog import Exercise
from course.learn.checks import Check
from course.patches import Files


def checks_of(exercise: Exercise, folder: Path, scratch: Path) -> Iterator[Check]:
    """A build costs more than its tests, so here the tests in focus share one with the rest."""
    focus = exercise.focus if exercise.kind in checks.WHOLE_POOLS else ()
    for check in checks.plan(replace(exercise, focus=()) if focus else exercise, folder, scratch):
        is_the_rest = focus and "SUITE" not in check.settings
        deeper = {"DEEPER": f" {' '.join(focus)} "} if is_the_rest else {}
        yield replace(check, settings=check.settings | deeper)


class ExerciseMarker(Marker):
    def __init__(self, exercise: Exercise, assigned: list[Exercise], bench: Bench) -> None:
        self.exercise, self.assigned, self.bench = exercise, assigned, bench
        self.starter = sources.starter(exercise)
        is_test = exercise.kind == "test"
        identity = digest(exercise, self.starter, sources.given_pools(exercise) if is_test else {})
        self.plan = Plan(
            exercise.name, partial(checks_of, exercise), exercise.folder, identity, is_test
        )
        with sources.advising(exercise):
            self.prove(self.plan, partial(sources.answer, exercise))
            self.at_first = bench.trial(self.plan, self.starter)
            if self.at_first.is_solved or not self.at_first.has_verdict:
                raise marker.broken(exercise.name, "The starter must build and fail", self.at_first)

    def mark(self, student: Student) -> list[Mark]:
        handed_in = submission.for_exercise(student, self.exercise, self.starter, self.assigned)
        first, *rest = self.best_of(handed_in, self.judge)
        own = {name: text for name, text in first.sources.items() if text != self.starter.get(name)}
        return [replace(first, sources=own), *rest]

    def judge(self, ways: list[Files]) -> list[Mark]:
        unbuilt = []
        for files in ways:
            if reason := checks.objection(self.exercise, files):
                unbuilt.append(Trial(void="was not run", report=reason))
                continue
            trial = self.bench.trial(self.plan, files)
            if trial.void == UNBUILT:
                unbuilt.append(trial)
            elif not trial.has_verdict:
                return self.without_verdict(trial)
            else:
                return [self.mark_for(trial, sorted(ways[0].keys() - files.keys()))]
        return self.without_verdict(unbuilt[0])

    def mark_for(self, trial: Trial, left_out: list[str]) -> Mark:
        lines = [f"Left out, so that the rest builds: {', '.join(left_out)}"] * bool(left_out)
        if trial.is_solved:
            return Mark(1, "\n".join([*lines, "Solved."]))
        share, reasons = score.for_exercise(self.at_first.tests, trial.tests)
        failure = marker.first_failure(trial.tests.values())
        return Mark(share, "\n".join([*lines, *reasons, "", failure]))
