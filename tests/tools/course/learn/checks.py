"""What an exercise has to pass, as runs of tests/check.sh, and the verdict on a folder."""

import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from course import results
from course.learn import predict, questions, sources
from course.learn.catalog import Exercise
from course.patches import Files, read_files, write_files
from course.results import CANNOT_CHECK, DOES_NOT_BUILD, FAILED, PASSED, Run, Settings

EACH_TEST_IN_FULL = {"KEEP_GOING": "1", "TIMEOUTS": "1"}
SHALLOW = {"DELAYS": "1", "DEEPER": ""}
WHOLE_POOLS = ("build", "fix", "extend")  # the kinds that must keep every rule
QUIET_TEST = "a_quiet_guest"  # the one that a printf in a pool fails
LEFTOVER_PRINTF = """
Rule A4: A pool prints nothing. Every other rule holds, so now remove your printf.
"""
HIDDEN = "hidden/check.c"
LINES_SHOWN = 10  # of what a test that passes has printed


@dataclass(frozen=True)
class Check:
    label: str
    settings: Settings
    must_fail: bool = False  # the pool is a broken one, which the learner's test has to catch
    is_hidden: bool = False  # no handout has it, and no feedback shows it


@dataclass(frozen=True)
class Verdict:
    status: int
    report: str = ""  # after a pass, the compiler's warnings
    failing: str = ""  # the test, the question or the broken pool
    kind: str = ""  # of failure: as in the record, or escaped, objection, unanswered, explained


Runner = Callable[[Check], Run]


def explore(check: Check) -> Run:
    return results.check("explore", check.settings)


def headers_for_tests(exercise: Exercise, folder: Path) -> Files:
    """The starter's, so that the learner's files cannot change a test. But a header that the
    learner is told to write has to be theirs."""
    edited = {name: text for name, text in read_files(folder).items() if name in exercise.edit}
    files = sources.starter(exercise) | edited
    return {name: text for name, text in files.items() if name.endswith(".h")}


def holding_only(files: Files, folder: Path) -> str:
    for stale in read_files(folder).keys() - files.keys():
        (folder / stale).unlink()
    return str(write_files(files, folder))


def plan(exercise: Exercise, folder: Path, scratch: Path) -> list[Check]:
    """The tests that the exercise is about come first, and are searched deeper than the rest."""
    rerun = f"make exercise EX={exercise.number:02} TEST="
    pool = {"STEP": exercise.step, "POOL": str(folder), "RERUN": rerun}
    pool |= {"DELAYS": "3", "DEEPER": " all "}
    pool["HEADERS"] = holding_only(headers_for_tests(exercise, folder), scratch / "headers")
    if exercise.kind == "test":
        return test_checks(exercise, pool | {"SUITE": str(folder / exercise.edit[0])}, scratch)
    if exercise.kind == "drill":
        pool |= {"STEP": "01", "LDFLAGS": "tests/tools/course/learn/no_pool.c"}
    if exercise.kind == "capstone":  # so that the faults show in their order
        pool |= EACH_TEST_IN_FULL
    checks = [Check(test, pool | {"TEST": test}) for test in exercise.focus]
    if (suite := exercise.folder / "check.c").is_file():
        checks.append(Check("the tests in check.c", pool | {"SUITE": str(suite)}))
    if (suite := exercise.folder / HIDDEN).is_file():
        checks.append(Check("the hidden tests", pool | {"SUITE": str(suite)}, is_hidden=True))
    if exercise.kind in WHOLE_POOLS:
        label = f"every rule {'about threads ' if exercise.rules else ''}up to step {exercise.step}"
        checks.append(Check(label, pool | SHALLOW | {"RULES": exercise.rules}))
    return checks


def test_checks(exercise: Exercise, suite: Settings, scratch: Path) -> list[Check]:
    checks: list[Check] = []
    for name, files in sources.given_pools(exercise).items():
        settings = suite | {"POOL": holding_only(files, scratch / name)}
        if name == "good":
            checks.insert(0, Check("your test passes the good pool", settings))
        else:
            checks.append(Check(f"your test catches {name}", settings, must_fail=True))
    return checks


def runs(
    exercise: Exercise, folder: Path, scratch: Path, run: Runner = explore
) -> Iterator[tuple[Check, Run]]:
    """Each check and what came of it, one at a time, for as long as the caller goes on."""
    for check in plan(exercise, folder, scratch):
        yield check, run(check)


def verdict_on(check: Check, done: Run) -> Verdict:
    """Of several failures, only the first."""
    if done.status == DOES_NOT_BUILD:
        return Verdict(DOES_NOT_BUILD, done.text)
    if done.status != PASSED and not (done.status == FAILED and done.failures):
        unchecked = (result.report for result in done.results if result.verdict == "unchecked")
        return Verdict(CANNOT_CHECK, next(unchecked, done.text))
    if check.must_fail and done.status == FAILED:
        return Verdict(PASSED)
    if check.must_fail:
        pool = Path(check.settings["POOL"]).name
        report = (
            f"The broken pool {pool} passes your test. Look for one of two causes:\n"
            "  The test never creates the situation in which this pool goes wrong.\n"
            "  It does, but it does not check the result at that moment.\n"
        )
        return Verdict(FAILED, report, pool, "escaped")
    for first in sorted(done.failures, key=lambda result: result.test == QUIET_TEST):
        return Verdict(FAILED, done.compiler + first.report, first.test, first.failure["kind"])
    return Verdict(done.status, done.compiler)


def answer(exercise: Exercise) -> Files:
    if exercise.kind == "predict":
        return predict.answered(exercise, sources.starter(exercise))
    return sources.answer(exercise)


def objection(exercise: Exercise, files: Files) -> str:
    """Why these files are not worth running, if they are not."""
    for name in exercise.edit:
        if name not in files:
            return f"{name} is missing. make reset gives you a fresh starter.\n"
    return ""


def changed_headers(exercise: Exercise, folder: Path) -> str:
    """A test and a pool that disagree about a struct fail in ways that nothing else explains."""
    own, suite = read_files(folder), read_files(exercise.folder).get("check.c", "")
    return "".join(
        f"\nThe tests use the starter's {name}, and yours differs from it.\n"
        for name, text in headers_for_tests(exercise, folder).items()
        if f'{name}"' in suite and own.get(name, text) != text
    )


def printed(done: Run) -> str:
    """What the code printed in the first test in which it printed anything."""
    for result in done.results:
        if lines := result.output.splitlines():
            shown = lines[:LINES_SHOWN] + ["..."] * (len(lines) > LINES_SHOWN)
            heading = f"Your code printed this, in one thread order of {result.test}:"
            return textwrap.indent("\n  ".join([heading, *shown]), " " * 5)
    return ""


def judge(
    exercise: Exercise,
    folder: Path,
    scratch: Path,
    say: Callable[[str], None] = lambda text: None,
    run: Runner = explore,
) -> Verdict:
    """Says what passes, and stops at the first failure."""
    files = read_files(folder)
    if reason := objection(exercise, files):
        return Verdict(FAILED, reason, kind="objection")
    if exercise.kind == "predict":
        return judge_prediction(exercise, files)

    warnings = output = ""
    for check, done in runs(exercise, folder, scratch, run):
        verdict = verdict_on(check, done)
        if verdict.failing == QUIET_TEST:  # a printf must not hide the bug that it is looking for
            verdict = verdict_on(check, run(Check("", check.settings | EACH_TEST_IN_FULL)))
        if verdict.failing == QUIET_TEST and output:
            break
        if verdict.status != PASSED:
            for result in done.results if exercise.kind == "capstone" else []:
                if result.verdict != "passed":
                    break
                say(f"ok   {result.test}")
            return replace(verdict, report=verdict.report + changed_headers(exercise, folder))
        warnings = verdict.report or warnings
        say(f"ok   {check.label}")
        if not output and (output := printed(done)):
            say(output)
    if output and exercise.kind in WHOLE_POOLS:
        return Verdict(FAILED, LEFTOVER_PRINTF, QUIET_TEST, "expectation")
    return Verdict(PASSED, warnings)


def judge_prediction(exercise: Exercise, files: Files) -> Verdict:
    for label, mistake in predict.compare(exercise, files).items():
        if mistake:
            kind = "explained" if isinstance(mistake, predict.Correction) else "unanswered"
            return Verdict(FAILED, mistake, label, kind)
    if not questions.is_as_set(exercise, files[exercise.edit[0]]):
        report = "The scenario or its questions have been changed.\n"
        return Verdict(FAILED, f"{report}make reset gives you a fresh file.\n", kind="objection")
    return Verdict(PASSED)
