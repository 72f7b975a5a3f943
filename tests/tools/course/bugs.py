"""bugs.py COMMAND: the commands on planted bugs. docs/student/bugs.md lists them."""

import difflib
import functools
import os
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from course.command import Problem, read, run_command, setting
from course.patches import write
from course.planted import TOOLS, Bug, all_bugs, find_bug
from course.results import FAILED, PASSED, Run, in_terminal

PAGE = Path("docs/student/bugs.md")
TABLE = re.compile(r"^\| Bug .*\n(\|.*\n)+", re.M)
RACE_RUNS = 20
REPEAT = "sh tests/bugs/repeat.sh"

Row = dict[str, str]  # "found", "test" or "-", by tool


def show(bug: Bug, tool: str, **settings: str) -> Run:
    """The pool stays in build/, to be read and for the commands that the report prints."""
    replaying = bool(setting("SCHEDULE"))
    if not replaying:
        print(f"{bug.name}: {bug.summary}\n\n{bug.patch.diff}")
    # Anything else is run again through the long form, with POOL.
    rerun = f"make break BUG={bug.name}" if bug in all_bugs() and tool == bug.tool else ""
    done = bug.run(tool, bug.folder, in_terminal, RERUN=rerun, **settings)
    if done.status <= FAILED and not replaying and "DRIVE" not in settings:
        print(f"\n{bug.why}" if done.status == FAILED else f"\nThat run of {tool} missed the bug.")
    return done


def break_it(bug: Bug) -> int:
    tool = setting("TOOL").lower() or bug.tool
    if tool not in (*TOOLS, "asan", "valgrind"):
        raise Problem(f"TOOL is one of: {', '.join(TOOLS)}, asan, valgrind")
    status = show(bug, tool).status
    escaped = status == PASSED and tool == bug.tool and not setting("SCHEDULE")
    return status if status > FAILED else escaped


def try_tool(bug: Bug, tool: str, test: str, run: str = "") -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        done = bug.run(tool, Path(scratch), TEST=test, FIRST_FAILURE="1", RERUN="make", RUN=run)
    if done.status > FAILED:
        raise Problem(f"{bug.name} could not be run under {tool}:\n{done.text}")
    return done


@functools.cache
def try_own_tool(bug: Bug) -> Run:
    """The explorer runs twice, to show that it says the same."""
    return try_tool(bug, bug.tool, bug.test, f"{REPEAT} 2" if bug.tool == "explore" else "")


def cell(done: Run, tool: str) -> str:
    if not done.failures:
        return "-"
    detected = any(each.failure.get("detected") for each in done.failures)
    return "found" if detected or tool in ("test", "explore") else "test"


def measure(bug: Bug) -> Row:
    return {tool: cell(try_tool(bug, tool, ""), tool) for tool in TOOLS}


def table(bugs: list[Bug], rows: Iterable[Row]) -> Iterator[str]:
    def line(first: str, cells: Iterable[object]) -> str:
        return f"| {first:<30} | " + " | ".join(f"{each:<8}" for each in cells) + " |\n"

    yield line("Bug", TOOLS) + "|" + "-" * 32 + "|" + "----------|" * len(TOOLS) + "\n"
    found = dict.fromkeys(TOOLS, 0)
    for bug, row in zip(bugs, rows):
        found = {tool: found[tool] + (row[tool] == "found") for tool in TOOLS}
        yield line(bug.name, row.values())
    yield line(f"found, of {len(bugs)}", found.values())


def fresh_page() -> str:
    """Only the explorer's cells are the same on every run, so only they are measured again."""
    page = read(PAGE)
    lines = (line.replace("|", " ").split() for line in page.splitlines() if line.startswith("|"))
    old = {name: dict(zip(TOOLS, cells)) for name, *cells in lines}

    def row(bug: Bug) -> Row:
        if bug.name not in old:  # all the tests would take minutes; make bugs runs them
            return {tool: cell(try_tool(bug, tool, bug.test_for(tool)), tool) for tool in TOOLS}
        if bug.tool == "explore" and try_own_tool(bug).failures:
            return old[bug.name] | {"explore": "found"}
        return old[bug.name] | {"explore": cell(try_tool(bug, "explore", ""), "explore")}

    with ThreadPoolExecutor(os.cpu_count()) as workers:
        return TABLE.sub("".join(table(all_bugs(), workers.map(row, all_bugs()))), page)


def times_race_is_found(bug: Bug) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        no_names = "symbolize=0"  # nobody reads these reports, and names cost more than a run
        done = bug.run("tsan", Path(scratch), RUN=f"{REPEAT} {RACE_RUNS}", TSAN_OPTIONS=no_names)
    return sum(result.failure["detected"] for result in done.failures)


def problem_with(bug: Bug) -> str:
    if bug.race and (times := times_race_is_found(bug)) != RACE_RUNS:
        return f"tsan found the race in {bug.name} in {times} runs of {RACE_RUNS}"
    done = try_own_tool(bug)
    if cell(done, bug.tool) != "found":
        return f"{bug.name} escaped {bug.tool}:\n{done.text}"
    reports = [each.report for each in done.failures]
    if bug.tool == "explore" and reports != reports[:1] * 2:
        return f"{bug.name} gave two different reports"
    return ""


def check(bugs: list[Bug]) -> int:
    with ThreadPoolExecutor(os.cpu_count()) as workers:
        problems = [problem for problem in workers.map(problem_with, bugs) if problem]
    print(*problems, f"bugs: {len(bugs) - len(problems)} passed, {len(problems)} failed", sep="\n")
    if bugs == all_bugs() and (fresh := fresh_page()) != read(PAGE):
        print(*difflib.unified_diff(read(PAGE).split("\n"), fresh.split("\n"), n=0), sep="\n")
        print(f"The table in {PAGE} is out of date. make refresh rewrites it.")
        return 1
    return bool(problems)


def main(command: str) -> int:
    if command == "break":
        return break_it(find_bug(setting("BUG")))
    if command == "drive":
        return show(find_bug(setting("BUG")), "explore", DRIVE="1").status
    if command == "bug-table":
        write(PAGE, fresh_page())
        return 0
    bugs = [find_bug(setting("BUG"))] if setting("BUG") else all_bugs()
    if command == "check-bugs":
        return check(bugs)
    sys.stdout.writelines(table(bugs, map(measure, bugs)))
    print("\nfound: the tool reported it.  -: missed.")
    print("test: a test's own check failed during that run, and the tool said nothing.")
    return 0


if __name__ == "__main__":
    run_command(lambda: main(sys.argv[1]))
