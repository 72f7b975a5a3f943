"""What came of putting one version of some work through all its checks."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from course.learn import checks
from course.learn.checks import Check
from course.results import CANNOT_CHECK, DOES_NOT_BUILD, FAILED, Result, Run

UNBUILT = "does not build"
LONGEST_REPORT, LONGEST_OUTPUT = 8000, 500  # characters


class Outcome(NamedTuple):
    test: str
    verdict: str
    kind: str = ""  # of failure, as in the record
    delays: int = 0  # in the order that failed: none in the usual order
    is_about_threads: bool = True
    report: str = ""
    has_race: bool = False  # in the order that failed


@dataclass
class Trial:
    tests: dict[str, Outcome] = field(default_factory=dict)
    void: str = ""  # why nothing counts, if nothing does
    unchecked: str = ""  # why there is no verdict, if there is none
    report: str = ""  # of either

    @property
    def has_verdict(self) -> bool:
        return not (self.void or self.unchecked)

    @property
    def is_solved(self) -> bool:
        return self.has_verdict and all(each.verdict == "passed" for each in self.tests.values())

    def add(self, check: Check, done: Run, is_own_test: bool = False) -> None:
        verdict = checks.verdict_on(check, done)
        if verdict.status == DOES_NOT_BUILD:
            self.void, self.report = UNBUILT, shown(verdict.report)
        elif verdict.status == CANNOT_CHECK or any(r.verdict == "unchecked" for r in done.results):
            reports = [report_on(each) for each in done.results if each.verdict == "unchecked"]
            self.unchecked = "the explorer cannot check it"
            failures = [report_on(each) for each in done.failures[:1]]
            self.report = "\n".join(reports[:1] + failures) or shown(verdict.report)
        elif check.must_fail:
            said = "failed" if verdict.status == FAILED else "passed"
            self.tests[check.label] = Outcome(check.label, said, report=verdict.report)
        elif is_own_test and verdict.status == FAILED:
            self.void, self.report = "fails the good pool", report_on(done.failures[0])
        if check.is_hidden and not self.has_verdict:
            self.report = "This shows only in the hidden tests."
        for result in done.results if self.has_verdict and not is_own_test else []:
            report = f"FAIL {result.test}, a hidden test." if check.is_hidden else report_on(result)
            self.tests[f"{check.label}: {result.test}"] = Outcome(
                result.test,
                result.verdict,
                result.failure.get("kind", ""),
                result.schedule.get("delays", 0),
                result.threads,
                report if result.failure else "",
                result.schedule.get("has_race", False),
            )


def report_on(result: Result) -> str:
    output = result.output[:LONGEST_OUTPUT]
    if output != result.output:
        output += "\n(The rest of the output is left out.)\n"
    return output + shown(result.report.removeprefix(result.output))


def shown(report: str) -> str:
    report = re.sub(r"build/\S+?/run\.\w+/", "", report)  # a folder with a random name
    if len(report) > LONGEST_REPORT:
        half = LONGEST_REPORT // 2
        return f"{report[:half]}\n(cut)\n{report[-half:]}"
    return report
