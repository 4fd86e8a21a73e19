"""The window: drawing, reopening, and staying responsive. Each probe is a process of its own."""

import json
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, median
from typing import Any

from benchmark.bench import PYTHON, SETTLING, Bench, say
from benchmark.rows import Row, at_most, duration, faster, percentile, within

TINY, STARTS = 100, 5

_FRAME = "Pan and zoom frame"
_REOPENING = "Reopening to a drawn graph"
_GAP = "GUI timer gap"
_MOVEMENT = "Movement of other nodes"
_ANSWER = "Window's answer"


def measure(bench: Bench) -> Iterator[Row]:
    if bench.wants(_FRAME):
        yield from _frames(bench.store(bench.usual), bench.usual, times=7)
        if bench.large:
            yield from _frames(bench.store(bench.large), bench.large, times=50)
    if bench.wants(_REOPENING):
        yield from _reopening(bench)
    if bench.wants(_GAP, _MOVEMENT, _ANSWER):
        root = bench.copy(bench.usual)
        time.sleep(SETTLING)
        if bench.wants(_GAP):
            yield from _gaps(root)
        if bench.wants(_MOVEMENT, _ANSWER):
            yield from _edits(root)


def _frames(root: Path, size: int, *, times: float) -> Iterator[Row]:
    say(f"Moving a graph of {size:,} entries")
    found, name = _probe("frames", root), f"{_FRAME} at {size:,}"
    yield faster(name, fmean(found["whole"]), "`GraphItem`", fmean(found["theirs"]), times=times)
    yield Row(f"{name}, close in", duration(fmean(found["close"])))
    yield Row(f"{name}, slowest sharp redraw at rest", duration(max(found["sharp"])))


def _reopening(bench: Bench) -> Iterator[Row]:
    say("Reopening")
    roots = bench.store(TINY), bench.store(bench.usual)
    for root in roots:
        # The first opening lays the graph out, and saves its places.
        _probe("settle", root)
    rounds = [[_start(root) for root in roots] for _ in range(STARTS)]
    tiny, usual = map(median, zip(*rounds, strict=True))
    yield within(_REOPENING, usual, f"at {TINY}", tiny, times=2)


def _gaps(root: Path) -> Iterator[Row]:
    say("Timing a timer while the window works")
    gaps = _probe("gaps", root)
    idle = percentile(gaps.pop("idle"), 99)
    for work, samples in gaps.items():
        name = f"{_GAP} during {work}"
        yield within(f"{name}, 99th percentile", percentile(samples, 99), "idle", idle, times=2)
        yield Row(f"{name}, longest", duration(max(samples)))


def _edits(root: Path) -> Iterator[Row]:
    say("Searching, reviewing and editing")
    found = _probe("edits", root)
    moved = max(found["movement"])
    yield at_most(f"{_MOVEMENT} after an edit, median", moved, 0.01, "{:.1%} of the width".format)
    for action, (held, finished) in found["answers"].items():
        yield Row(f"{_ANSWER} to {action}", f"{duration(finished)}, held up {duration(held)}")


def _start(root: Path) -> float:
    began = time.time()
    return float(_run("benchmark.window_start", root)) - began


def _probe(name: str, root: Path) -> Any:
    return json.loads(_run("benchmark.window_probes", name, root))


def _run(module: str, *arguments: str | Path) -> bytes:
    command = [*PYTHON, "-m", module, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
