"""A first sync of many decision records, and those that follow it."""

import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median

from benchmark import sources
from benchmark.bench import SETTLING, Bench
from benchmark.rows import Row, at_most, duration, seconds, within
from memviz.actions.memory import Memory
from memviz.actions.sync import SyncOptions, run_sync

RECORDS, MOST_SECONDS, ROUNDS = 1000, 5, 5

_WORDS = """order price queue cache ledger refund stock basket invoice worker schema index token
region replica backup report export search session budget tenant quota webhook""".split()  # noqa: SIM905


def measure(bench: Bench) -> Iterator[Row]:
    rounds = defaultdict(list)
    for _ in range(ROUNDS):
        for name, taken in _round(bench.folder()):
            rounds[name].append(taken)
    medians = {name: median(taken) for name, taken in rounds.items()}
    first, idle = medians.pop("first"), medians.pop("no change")
    sync = f"Sync of {RECORDS:,} records"
    yield at_most(f"{sync}, first", first, MOST_SECONDS)
    yield within(f"{sync}, no change", idle, "the first", first, times=0.1)
    yield from (Row(f"{sync}, {name}", duration(taken)) for name, taken in medians.items())


def _round(root: Path) -> Iterator[tuple[str, float]]:
    folder, chance = root / "docs/adr", Random(1)
    folder.mkdir(parents=True)
    for number in range(1, RECORDS + 1):
        (folder / f"{number:04}-record.md").write_text(record(number, chance))
    sources.git(root, "init")
    sources.commit(root, "Records")
    memory = Memory(root)
    yield "first", seconds(_sync, memory)
    yield "no change, straight after", seconds(_sync, memory)
    time.sleep(SETTLING)
    _sync(memory)
    yield "no change", seconds(_sync, memory)
    yield "no change, newly opened", seconds(_sync, Memory(root))
    (folder / "0002-record.md").write_text(record(2, chance))
    yield "one change", seconds(_sync, memory)


def _sync(memory: Memory) -> None:
    if (run := run_sync(memory, SyncOptions())).failed:
        raise RuntimeError(run.failures[0].message)


def record(number: int, chance: Random) -> str:
    def prose(sentences: int) -> str:
        return " ".join(
            f"The {' '.join(chance.choices(_WORDS, k=3))} goes to the {chance.choice(_WORDS)}."
            for _ in range(sentences)
        )

    status = f"Superseded by ADR-{number + 1}" if number % 10 == 1 else "Accepted"
    return (
        f"# {number}. Keep the {' '.join(chance.choices(_WORDS, k=3))}\n\n## Status\n\n{status}\n\n"
        f"## Context\n\n{prose(20)}\n\n## Decision\n\n{prose(6)}\n\n"
        f"## Consequences\n\n{prose(15)}\n"
    )
