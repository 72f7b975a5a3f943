"""Proves each exercise: its starter fails as declared, right answers pass, wrong answers fail.

QUICK=1 leaves out the answers that are a step, unchanged: the steps have checks of their own.
It also leaves every answer to the explorer alone, with no run under the other tools.
"""

import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course import results
from course.command import Problem, read, run_command, setting
from course.learn import checks, sources
from course.learn.catalog import PUBLIC, Exercise, chosen
from course.learn.checks import Check, Verdict
from course.learn.work import digest
from course.patches import Files, read_files, write_files
from course.results import FAILED, PASSED, Run
from course.steps import all_steps, find_step

OTHER_TOOLS = ("tsan", "asan", "memcheck", "helgrind")

explored: dict[str, Run] = {}


def run_once(check: Check) -> Run:
    """Many answers are the same step, and the explorer's verdict on it never changes."""
    code = digest(read_files(Path(check.settings["POOL"])))
    key = digest(check.settings | {"POOL": code, "RERUN": "", "HEADERS": ""})
    if key not in explored:
        explored[key] = checks.explore(check)
    return explored[key]


def has_test(step: str, name: str) -> bool:
    """Reading the suites costs far less than a build, which only a generated test needs."""
    if any(name in each.tests() for each in all_steps() if each.short <= step):
        return True
    done = results.check("explore", {"STEP": step, "TEST": name, "DELAYS": "0"})
    return any(each.test == name for each in done.results)


def as_told(verdict: Verdict) -> str:
    return f"FAIL {verdict.failing} by {verdict.kind}\n{verdict.report}"


class Proof:
    def __init__(self, exercise: Exercise, scratch: Path) -> None:
        self.exercise = exercise
        self.scratch = scratch
        self.starter = sources.starter(exercise)

    def write(self, files: Files) -> Path:
        return write_files(files, self.scratch / digest(files)[:8])

    def judge(self, files: Files) -> Verdict:
        return checks.judge(self.exercise, self.write(files), self.scratch, run=run_once)

    def run(self, files: Files, tool: str) -> Iterator[Run]:
        """All of the exercise's own tests."""
        for check in checks.plan(self.exercise, self.write(files), self.scratch):
            if "SUITE" in check.settings and not check.must_fail:
                done = results.check(tool, check.settings | {"KEEP_GOING": "1"})
                if done.status not in (PASSED, FAILED):
                    raise Problem(done.text)
                yield done

    def declared_failures(self) -> Iterator[tuple[Path, Files, str]]:
        """The starter, each repair but the last, and each wrong answer, with how it must fail."""
        yield self.exercise.folder / "exercise.ini", self.starter, self.exercise.fails
        partial = sources.repairs(self.exercise)[:-1]
        for patch, files in sources.own_patches(self.exercise):
            if patch.path in partial or patch.path.parent.name == "wrong":
                yield patch.path, patch.apply(files), patch.field("Fails")

    def pages(self) -> Iterator[str]:
        exercise = self.exercise
        if "**Done when**" not in exercise.task:
            yield "README.md needs a finish line that starts **Done when**."
        if any(len(hints) != 3 for hints in exercise.hints().values()):
            yield "hints.md needs three numbered hints."
        if not (exercise.answers / "README.md").is_file():
            yield f"{exercise.answers}/README.md must explain the answer."
        for test in exercise.focus:
            if not has_test(exercise.step, test):
                yield f"exercise.ini: there is no test {test} in tests/suites/."
        link = f"[{exercise.name}]({exercise.name}/README.md)"
        row = f"| {link} | {exercise.title} | {exercise.kind} | {exercise.minutes} |"
        if exercise.folder.parent == PUBLIC and row not in read(PUBLIC / "README.md"):
            yield f"{PUBLIC}/README.md needs this row:\n{row}"

    def wrong_answers(self) -> Iterator[str]:
        for path, files, reason in self.declared_failures():
            verdict = self.judge(files)
            if verdict.status != FAILED or not reason or reason not in as_told(verdict):
                what = "The starter" if files is self.starter else path
                yield f"{what} must build, and fail with '{reason}'. It gave:\n{as_told(verdict)}"

    def clean_starter(self) -> Iterator[str]:
        if self.exercise.kind != "predict":
            first = checks.plan(self.exercise, self.write(self.starter), self.scratch)[0]
            if warnings := run_once(first).compiler:
                yield f"The starter has warnings:\n{warnings}"
        for done in self.run(self.starter, "tsan") if self.exercise.kind == "capstone" else ():
            for result in done.failures:
                if result.failure.get("detected"):
                    yield f"The starter must have no data race:\n{result.report}"

    def right_answer(self, answer: Files) -> Iterator[str]:
        if setting("QUICK") == "1" and answer == find_step(self.exercise.step).pool():
            return
        verdict = self.judge(answer)
        if verdict.status != PASSED or verdict.report:
            yield f"The answer must pass, with no warning. It gave:\n{verdict.report}"
        # With no patch the answer is a step, and make tsan, asan and valgrind check those.
        has_own_code = sources.repairs(self.exercise) and self.exercise.kind not in ("build", "fix")
        for tool in OTHER_TOOLS if has_own_code and setting("QUICK") != "1" else ():
            if (tool, self.exercise.kind) == ("helgrind", "capstone"):
                continue  # Helgrind does not understand atomics
            for done in self.run(answer, tool):
                if done.status != PASSED:
                    yield f"The answer must pass under {tool}. It gave:\n{done.text}"

    def other_right_answers(self) -> Iterator[str]:
        for patch, files in sources.own_patches(self.exercise):
            if patch.path.parent.name == "right":
                verdict = self.judge(patch.apply(files))
                if verdict.status != PASSED:
                    yield f"{patch.path} must pass. It gave:\n{verdict.report}"

    def faults(self) -> Iterator[str]:
        yield from self.pages()
        yield from self.wrong_answers()
        yield from self.clean_starter()
        yield from self.right_answer(checks.answer(self.exercise))
        yield from self.other_right_answers()


def faults_of(exercise: Exercise) -> list[str]:
    with tempfile.TemporaryDirectory(dir="build", prefix="verify-") as scratch:
        try:
            return list(Proof(exercise, Path(scratch)).faults())
        except (Problem, OSError) as problem:
            return [str(problem)]


def main() -> int:
    Path("build").mkdir(exist_ok=True)
    exercises = chosen()
    failed = 0
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        for exercise, faults in zip(exercises, threads.map(faults_of, exercises)):
            print("FAIL" if faults else "ok  ", exercise.name)
            if faults:
                advice = sources.advice_if_private(exercise)
                print("\n".join(faults).removesuffix(advice) + advice)
            failed += bool(faults)
    print(f"{len(exercises) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    run_command(main)
