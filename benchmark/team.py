"""Team sync: how fast a change spreads, streams, and syncs in a large store."""

import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from queue import Queue
from random import Random
from statistics import median

from benchmark.bench import Bench
from benchmark.rows import Row, at_most, duration, seconds, within
from benchmark.sources import commit, git
from benchmark.spreading import rounds_to_reach_all
from memviz.actions.members import accept_member
from memviz.actions.memory import Memory
from memviz.actions.remotes import add_remote
from memviz.actions.settings import set_setting
from memviz.actions.team_modes import STREAMED, keep_team_synced, set_mode
from memviz.actions.team_sync import sync_team
from memviz.actions.writing import Draft, store_entry
from memviz.model.entry import Entry, EntryId
from memviz.model.revision import Action
from memviz.store.batch import Batch
from memviz.store.team import Mode
from memviz.sync.team.run import TeamOptions, TeamRun

REPLICAS, MOST_ROUNDS, LOSS, TRIALS = 1000, 7, 0.2, 20
DELIVERIES, MOST_SECONDS = 20, 1
CHANGES, MOST_TIMES_GIT = 15, 3

_ON_REQUEST = TeamOptions()
_KINDS = {"on request": _ON_REQUEST, "streamed": STREAMED}


def measure(bench: Bench) -> Iterator[Row]:
    for name, part in ("Gossip", _spread), ("Streaming", _stream), ("Team sync", _large):
        if bench.wants(name):
            yield from part(bench)


def _spread(bench: Bench) -> Iterator[Row]:
    sound, lossy = (
        [rounds_to_reach_all(REPLICAS, loss, Random(seed)) for seed in range(TRIALS)]
        for loss in (0, LOSS)
    )
    name = f"Gossip: rounds to reach {REPLICAS:,} replicas"
    yield at_most(f"{name}, most", max(sound), MOST_ROUNDS, str)
    yield Row(f"{name} at {LOSS:.0%} loss", f"median {median(lossy):g}, most {max(lossy)}")


def _stream(bench: Bench) -> Iterator[Row]:
    sender, receiver = _teammates(bench.folder())
    stopping, arrived = threading.Event(), Queue[TeamRun]()
    for memory in sender, receiver:
        _sync(memory)  # A mode never makes the first push.
        set_mode(memory, Mode.STREAMING)
    threads = [
        threading.Thread(target=keep_team_synced, args=(memory, stopping, ran))
        for memory, ran in ((sender, lambda run: None), (receiver, arrived.put))
    ]

    def deliver(number: int) -> None:
        entry = _change(sender, number)
        while entry not in arrived.get(timeout=30).entries:
            pass

    times = []
    for thread in threads:
        thread.start()
    try:
        for number in range(DELIVERIES):
            time.sleep(0.5)
            times.append(seconds(deliver, number))
    finally:
        stopping.set()
        for thread in threads:
            thread.join()
    yield Row("Streaming between two clones, median", duration(median(times)))
    yield at_most("Streaming between two clones, most", max(times), MOST_SECONDS)


def _large(bench: Bench) -> Iterator[Row]:
    folder, name = bench.folder(), f"Team sync at {bench.usual:,}"
    sender, receiver = _teammates(folder)
    git(folder, "init", "--bare", "plain.git")
    git(folder, "clone", "plain.git", "plain")
    set_setting(sender, "budget_mb", "0")
    sender.store.write(sender.person(), partial(_fill, bench.usual), create=True)
    ways = {"sending": sender, "receiving": receiver}
    for way, memory in ways.items():
        yield Row(f"{name}, {way} everything", duration(seconds(_sync, memory)))
    plain, times = [], defaultdict(list)
    for number in range(CHANGES):
        (folder / "plain/note.txt").write_text(f"Bay {number} floods.\n")
        commit(folder / "plain", "Note")
        plain.append(seconds(_fetch_and_push, folder / "plain"))
        for kind, options in _KINDS.items():
            _change(sender, f"{number}, {kind}")
            for way, memory in ways.items():
                times[f"{name}, {way} one change, {kind}"].append(seconds(_sync, memory, options))
    for row, taken in times.items():
        yield within(row, median(taken), "git fetch and push", median(plain), times=MOST_TIMES_GIT)


def _teammates(folder: Path) -> tuple[Memory, Memory]:
    git(folder, "init", "--bare", "hub.git")
    sender, receiver = _clone(folder, "sender"), _clone(folder, "receiver")
    accept_member(receiver, sender.identity.public_key())
    return sender, receiver


def _clone(folder: Path, name: str) -> Memory:
    git(folder, "clone", "hub.git", name)
    os.environ["MEMVIZ_HOME"] = str(folder / f"{name}-home")
    memory = Memory(folder / name)
    add_remote(memory, "team", str(folder / "hub.git"))
    return memory


def _change(memory: Memory, bay: object) -> EntryId:
    draft = Draft(topic="gotchas", title=f"Bay {bay}", content="It floods.", importance=0.9)
    return store_entry(memory, memory.person(), draft).entry.id


def _fill(size: int, batch: Batch) -> None:
    for number in range(size):
        entry = Entry(
            id=EntryId(f"note-{number:012x}"),
            topic=f"modules/part{number % 100}",
            title=f"Part {number}",
            content=f"Part {number} is kept in bay {number % 97}, and counted every week. " * 4,
            created=batch.now,
            checked=batch.now,
        )
        batch.put(entry, Action.STORE)


def _sync(memory: Memory, options: TeamOptions = _ON_REQUEST) -> None:
    if failures := sync_team(memory, options).failures:
        raise RuntimeError(failures[0].message)


def _fetch_and_push(folder: Path) -> None:
    git(folder, "fetch", "origin")
    git(folder, "push", "origin", "HEAD")
