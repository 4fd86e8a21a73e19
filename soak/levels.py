"""Whether a process's memory, threads and handles stay level."""

import os
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

FEWEST_SAMPLES = 8


class Level(NamedTuple):
    megabytes: float
    threads: float
    handles: float


_SLACK = Level(megabytes=16, threads=3, handles=6)
"""Pools of threads and connections come and go, and history grows throughout."""


def status_of(pid: int) -> dict[str, str]:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return {name: value.strip() for name, _, value in (line.partition(":") for line in lines)}


def level_of(pid: int) -> Level:
    status = status_of(pid)
    kilobytes = int(status.get("VmRSS", "0").split()[0])
    return Level(kilobytes / 1024, int(status["Threads"]), len(os.listdir(f"/proc/{pid}/fd")))


def early_and_late(samples: Sequence[Level]) -> tuple[Level, Level]:
    """The medians of the second quarter and of the last. The first is for warming up."""
    quarter = len(samples) // 4
    early, late = samples[quarter : 2 * quarter], samples[-quarter:]
    return _median(early), _median(late)


def leaks(samples: Sequence[Level]) -> list[str]:
    if len(samples) < FEWEST_SAMPLES:
        return [f"only {len(samples)} samples were taken, too few to judge"]
    rows = zip(Level._fields, *early_and_late(samples), _SLACK, strict=True)
    return [
        f"{what} rose from {early:.0f} to {late:.0f}"
        for what, early, late, slack in rows
        if late > early + slack
    ]


def _median(samples: Sequence[Level]) -> Level:
    return Level(*map(median, zip(*samples, strict=True)))
