"""The rule for marks, as docs/student/marks.md gives it."""

from collections.abc import Iterable

from course.grade.trial import Outcome

UNSOLVED_AT_MOST = 0.75
FAULT_COSTS = 0.05
# The explorer reports these only of a test whose checks have held.
RACE, LEFT_OVER = ("race",), ("leak", "left-behind")
RUN_A_TASK = ("one_task", "task_wakes_worker", "tasks_run_side_by_side", "workers_are_reused")
RUNS_NO_TASK = "None of the simplest tests that run a task works, so the pool earns nothing."
MOST_NAMED = 12

Tests = dict[str, Outcome]


def works(test: Outcome) -> bool:
    """Whether its checks hold in the usual order of threads, which the explorer tries first."""
    return test.verdict == "passed" or test.delays > 0 or test.kind in RACE + LEFT_OVER


def level(test: Outcome) -> int:
    return works(test) + (test.verdict == "passed")


def named(heading: str, tests: list[Outcome]) -> list[str]:
    names = [each.test for each in tests[:MOST_NAMED]] + ["..."] * (len(tests) > MOST_NAMED)
    return [f"{heading}: {', '.join(names)}"] * bool(names)


def for_exercise(starter: Tests, now: Tests) -> tuple[float, list[str]]:
    """The share of the points for an exercise that is not solved, and the reasons."""
    to_do = [key for key in starter if starter[key].verdict != "passed"]
    better = [key for key in to_do if key in now and level(now[key]) > level(starter[key])]
    broken = [
        now[key] for key in now if key in starter and key not in to_do and not works(now[key])
    ]
    count = len(to_do) + len(broken)
    return UNSOLVED_AT_MOST * len(better) / count, [
        f"Not solved, so it can earn {UNSOLVED_AT_MOST:.0%} at most."
        f" {len(better)} of {count} tests are better than on the starter.",
        *named("No better", [starter[key] for key in to_do if key not in better]),
        *named("Passed on the starter, and now does not work", broken),
    ]


def runs_a_task(tests: Iterable[Outcome]) -> bool:
    return any(works(each) for each in tests if each.test in RUN_A_TASK)


def fault_in(test: Outcome) -> str:
    if test.kind in (*LEFT_OVER, "memory"):
        return "a fault of memory, or a thread left behind"
    if test.kind in RACE or test.has_race:  # or one race would also cost for the harm that it does
        return "a data race"
    return "a failure in an unusual order" if test.delays else "a broken rule"


def faults(tests: Iterable[Outcome]) -> dict[str, str]:
    """Each kind of fault that is present, and the first test that shows it."""
    found: dict[str, str] = {}
    for test in tests:
        if test.verdict == "failed":
            found.setdefault(fault_in(test), test.test)
    return found


def for_step(new: list[Outcome], present: dict[str, str]) -> tuple[float, list[str]]:
    """The share for one step of a project, from its new tests and the faults of the whole pool."""
    counted = [each for each in new if each.is_about_threads]
    failing = [each for each in counted if not works(each)]
    working = len(counted) - len(failing)
    return working / len(counted) * (1 - FAULT_COSTS * len(present)), [
        f"{working} of {len(counted)} tests about threads work.",
        *named("Not working", failing),
        *(
            f"The whole project loses {FAULT_COSTS:.0%} for {fault}, as in {test}."
            for fault, test in present.items()
        ),
    ]
