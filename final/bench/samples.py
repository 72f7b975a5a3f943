"""The workloads, and taking samples of them: one fresh process a sample, in shuffled rounds."""

import os
import random
import resource
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from contenders import Contender, run

BUSY_CORES = 0.2  # a sample is disturbed if other programs used more than this meanwhile

EVERY_KIND = "ours variant threads native java"


@dataclass(frozen=True)
class Workload:
    name: str
    heading: str
    function: str  # in workloads.c, with the two numbers that it is given
    workers: int
    number: int
    kinds: str = EVERY_KIND
    unit: float = 1  # the sample is divided by this
    timed: bool = True  # if not, every sample would be the same, and one will do


WORKLOADS = [
    Workload("1x2", "1 x 2", "stream", 2, 1),
    Workload("4x4", "4 x 4", "stream", 4, 4),
    Workload("1x64", "1 x 64", "stream", 64, 1),
    Workload("bursts", "bursts of 64", "bursts", 2, 64),
    Workload("2us", "2 µs tasks, %", "efficiency", 2, 2000),
    Workload("20us", "20 µs tasks, %", "efficiency", 2, 20000),
    Workload("hot", "hot start, µs", "start", 2, 0, unit=1000),
    Workload("cold", "cold start, µs", "start", 2, 200, unit=1000),
    Workload("lone", "lone task, µs", "trickle", 2, 200, "ours variant threads native", 1000),
    Workload("idle", "idle, % of a core", "idle", 2, 20, "ours native"),
    # One more than a power of two is the worst case for a ring that doubles.
    Workload("memory", "bytes a task", "memory", 2, 2**20 + 1, "ours", timed=False),
    Workload("1x640", "1 x 640", "stream", 640, 1, "ours"),
    Workload("1M", "1 million queued", "backlog", 2, 10**6, "ours"),
    Workload("10M", "10 million queued", "backlog", 2, 10**7, "ours"),
    # In forks/workloads.c. Here the first number counts every thread that works.
    Workload("fork", "a fork, ns", "fork", 2, 25, "forks java-forks"),
    Workload("sort", "merge sort, ms", "sort", 2, 2**19, "forks java-forks", 10**6),
    Workload("tree", "unbalanced tree, ms", "tree", 2, 50000, "forks java-forks", 10**6),
    Workload("loop", "flat loop, %", "loop", 2, 2000, "forks java-forks"),
    Workload("uneven", "uneven loop, %", "uneven", 2, 2000, "forks"),
    Workload("tiny", "a tiny body, ns", "tiny", 2, 2**20, "forks"),
    Workload("future", "a future, ns", "future", 2, 1000, "forks"),
    *(
        Workload(f"{function}{short}", f"{function}, {entries:,}", function, 2, entries, "timers")
        for function in ("due", "cancel", "group")
        for short, entries in (("10k", 10**4), ("1M", 10**6))
    ),
]


@dataclass(frozen=True)
class Sample:
    pool: str
    workload: str
    value: float
    disturbed: bool


Results = dict[tuple[str, str], list[float]]  # by the names of a pool and a workload


def comparable(samples: list[Sample]) -> Results:
    """Undisturbed samples. Others count only where there are none."""
    good: Results = {}
    rest: Results = {}
    for sample in samples:
        kept = rest if sample.disturbed else good
        kept.setdefault((sample.pool, sample.workload), []).append(sample.value)
    return rest | good


def others_cpu_seconds() -> float:
    """Grows by the processor time that is neither idle nor ours."""
    lines = Path("/proc/stat").read_text().splitlines()
    ours = {f"cpu{core}" for core in os.sched_getaffinity(0)}
    rows = [row for row in map(str.split, lines) if row[0] in ours]
    idle = sum(int(row[4]) + int(row[5]) for row in rows) / os.sysconf("SC_CLK_TCK")
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return len(rows) * time.monotonic() - idle - children.ru_utime - children.ru_stime


def take_sample(pool: Contender, command: list[str], workload: Workload, ms: int) -> Sample:
    began, others_before = time.monotonic(), others_cpu_seconds()
    printed = run(*command, workload.function, *map(str, [ms, workload.workers, workload.number]))
    others = (others_cpu_seconds() - others_before) / (time.monotonic() - began)
    value = float(printed) / workload.unit
    return Sample(pool.name, workload.name, value, others > BUSY_CORES)


def show_progress(text: str) -> None:
    if sys.stderr.isatty():
        print(f"\r\033[K{text}", end="", file=sys.stderr, flush=True)


def measure(
    commands: dict[Contender, list[str]], workloads: list[Workload], rounds: int, ms: int
) -> list[Sample]:
    pairs = [(p, w) for p in commands for w in workloads if p.kind in w.kinds.split()]
    samples = []
    for turn in range(1, rounds + 1):
        if not sys.stderr.isatty():
            print(f"round {turn} of {rounds}", file=sys.stderr)
        random.shuffle(pairs)
        for done, (pool, workload) in enumerate(pairs):
            bar = "#" * (20 * done // len(pairs))
            show_progress(f"round {turn} of {rounds} [{bar:20}] {pool.name} {workload.name}")
            if workload.timed or turn == 1:
                samples.append(take_sample(pool, commands[pool], workload, ms))
    show_progress("")
    return samples
