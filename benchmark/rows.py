"""One line of the results, and the arithmetic behind its figures."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

HEADER = "| Row | memviz | Baseline | Ratio | Target | Result |\n|---|---|---|---|---|---|"

Show = Callable[[float], str]


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    ours: str
    baseline: str = ""
    ratio: str = ""
    target: str = ""
    met: bool | None = None
    """None where there is no target."""

    def __str__(self) -> str:
        result = "" if self.met is None else "met" if self.met else "**missed**"
        cells = self.name, self.ours, self.baseline, self.ratio, self.target, result
        return f"| {' | '.join(cells)} |"


def duration(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds * 1000:.0f} ms"


def megabytes(size: float) -> str:
    return f"{size / 2**20:.0f} MB"


def faster(name: str, ours: float, baseline: str, theirs: float, *, times: float) -> Row:
    """We must be at least `times` as fast. Both figures are seconds."""
    return Row(
        name,
        duration(ours),
        f"{baseline}: {duration(theirs)}",
        f"{theirs / ours:.2f}× as fast",
        f"≥ {times:g}×",
        theirs >= times * ours,
    )


def within(
    name: str, ours: float, baseline: str, theirs: float, *, times: float, show: Show = duration
) -> Row:
    """Our figure must be at most `times` the baseline's."""
    return Row(
        name,
        show(ours),
        f"{baseline}: {show(theirs)}",
        f"{ours / theirs:.2f}×",
        f"≤ {times:g}×",
        ours <= times * theirs,
    )


def at_most(name: str, ours: float, limit: float, show: Show = duration) -> Row:
    return Row(name, show(ours), target=f"≤ {show(limit)}", met=ours <= limit)


def percentile(samples: Sequence[float], rank: float) -> float:
    """By nearest rank, so it is always one of the samples."""
    return sorted(samples)[math.ceil(len(samples) * rank / 100) - 1]


def seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began
