"""What the library aims at, and whether a run got there."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Optional

from contenders import PEERS
from samples import Results
from tables import NO_SAMPLE, figure, markdown

Medians = Callable[[str, str], Optional[float]]  # from a pool's name and a workload's

NATIVE = [peer.name for peer in PEERS if peer.kind == "native"]
JAVA = [peer.name for peer in PEERS if peer.kind == "java"]


@dataclass(frozen=True)
class Target:
    text: str
    measure: Callable[[Medians], float | None]
    at_least: float | None = None
    at_most: float | None = None
    timed: bool = True

    def verdict(self, medians: Medians) -> str:
        value = self.measure(medians)
        if value is None:
            return NO_SAMPLE
        shown = float(figure(value).replace(",", ""))
        too_low = self.at_least is not None and shown < self.at_least
        too_high = self.at_most is not None and shown > self.at_most
        return figure(value) + (" **missed**" if too_low or too_high else " met")


def own(workload: str, medians: Medians) -> float | None:
    return medians("final", workload)


def lead(workload: str, rivals: list[str], medians: Medians) -> float | None:
    """How many times faster than the fastest rival. It takes a figure for every one of them."""
    ours = medians("final", workload)
    theirs = [value for rival in rivals if (value := medians(rival, workload))]
    return min(theirs) / ours if ours and len(theirs) == len(rivals) else None


def growth(small: str, large: str, medians: Medians) -> float | None:
    before, after = medians("final", small), medians("final", large)
    return after / before if before and after else None


TARGETS = [
    Target("1 x 2: lead over C and C++ peers", partial(lead, "1x2", NATIVE), at_least=3),
    Target("4 x 4: lead over C and C++ peers", partial(lead, "4x4", NATIVE), at_least=3),
    Target("1 x 2: lead over the JDK", partial(lead, "1x2", JAVA), at_least=1),
    Target("4 x 4: lead over the JDK", partial(lead, "4x4", JAVA), at_least=1),
    Target("1 x 64: lead over every peer", partial(lead, "1x64", NATIVE + JAVA), at_least=3),
    Target("bursts: lead over every peer", partial(lead, "bursts", NATIVE + JAVA), at_least=1),
    Target("2 µs tasks: % of ideal", partial(own, "2us"), at_least=95),
    Target("20 µs tasks: % of ideal", partial(own, "20us"), at_least=98),
    Target("hot start: lead over oneTBB", partial(lead, "hot", ["oneTBB"]), at_least=1),
    Target("idle: % of a core", partial(own, "idle"), at_most=0.1),
    Target("bytes a queued task", partial(own, "memory"), at_most=48, timed=False),
    Target("mallocs a task", partial(own, "mallocs"), at_most=0, timed=False),
    Target("cost with 10 times the tasks", partial(growth, "1M", "10M"), at_most=1.5),
    Target("cost with 10 times the workers", partial(growth, "1x64", "1x640"), at_most=1.5),
]


def target_table(results: Results) -> str:
    """Leaves out the targets that the run cannot judge. Empty if that is all of them."""
    rows = []
    for target in TARGETS:
        verdicts = [
            target.verdict(partial(results.median, distance=distance if target.timed else None))
            for distance in results.distances()
        ]
        aim = f"{target.at_least} or more" if target.at_least else f"{target.at_most} or less"
        if set(verdicts) != {NO_SAMPLE}:
            rows.append([target.text, aim, *verdicts])
    return markdown([["target for final", "aim", *results.distances()], *rows]) if rows else ""
