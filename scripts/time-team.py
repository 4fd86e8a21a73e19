"""Measure team sync: how fast a change spreads, streams, and syncs in a large store.

Usage: .venv/bin/python scripts/time-team.py [spread] [stream] [large]     The default is all.

It exits with 1 if a target is missed.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path
from queue import Queue
from random import Random
from statistics import median

from memviz.actions.members import accept_member
from memviz.actions.memory import Memory
from memviz.actions.remotes import add_remote
from memviz.actions.settings import set_setting
from memviz.actions.team_modes import STREAMED, keep_team_synced, set_mode
from memviz.actions.team_sync import sync_team
from memviz.actions.writing import Draft, store_entry
from memviz.model.entry import Entry
from memviz.model.revision import Action
from memviz.store.team import Mode
from memviz.sync.team.gossip import Unreachable, exchange, pick_peers
from memviz.sync.team.run import TeamOptions

REPLICAS, MOST_ROUNDS, LOSS, TRIALS = 1000, 7, 0.2, 20
DELIVERIES, MOST_SECONDS = 20, 1
ENTRIES, CHANGES, MOST_TIMES_GIT = 10_000, 15, 3
KINDS = {"on request": TeamOptions(), "streamed": STREAMED}


@dataclass(eq=False)
class Replica:
    """What it hears in a round, it can pass on only in the next."""

    known: frozenset = frozenset()
    heard: set = field(default_factory=set)

    def held(self):
        return self.known

    shareable = held


@dataclass(eq=False)
class LossyLink:
    near: Replica
    far: Replica
    loss: float
    chance: Random

    def look(self):
        self.carry()
        return self.far.known

    def pull(self, wanted):
        self.carry()
        self.near.heard |= wanted

    def push(self, lacking):
        self.carry()
        self.far.heard |= lacking

    def carry(self):
        if self.chance.random() < self.loss:
            raise Unreachable("lost")


def rounds_to_reach_all(loss, chance):
    replicas = [Replica(frozenset({"change"})), *(Replica() for _ in range(REPLICAS - 1))]
    rounds = 0
    while not all(replica.known for replica in replicas):
        rounds += 1
        for number, near in enumerate(replicas):
            peers = pick_peers(replicas[:number] + replicas[number + 1 :], chance)
            exchange(near, [LossyLink(near, far, loss, chance) for far in peers], chance)
        for replica in replicas:
            replica.known |= replica.heard
    return rounds


def spread(scratch):
    trials = {
        loss: [rounds_to_reach_all(loss, Random(seed)) for seed in range(TRIALS)]
        for loss in (0, LOSS)
    }
    for loss, rounds in trials.items():
        print(
            f"Reaching {REPLICAS:,} replicas at {loss:.0%} loss: "
            f"median {median(rounds):g} rounds, most {max(rounds)}"
        )
    return max(trials[0]) <= MOST_ROUNDS


def git(folder, *arguments):
    who = "-c", "user.name=timing", "-c", "user.email=timing@example.com"
    subprocess.run(["git", "-C", folder, *who, *arguments], check=True, capture_output=True)


def clone(scratch, name):
    hub = scratch / "hub.git"
    if not hub.exists():
        git(scratch, "init", "--bare", hub)
    git(scratch, "clone", hub, name)
    os.environ["MEMVIZ_HOME"] = str(scratch / f"{name}-home")
    memory = Memory(scratch / name)
    add_remote(memory, "team", str(hub))
    return memory


def teammates(scratch):
    sender, receiver = clone(scratch, "sender"), clone(scratch, "receiver")
    accept_member(receiver, sender.identity.public_key())
    return sender, receiver


def change(memory, number):
    draft = Draft(topic="gotchas", title=f"Bay {number}", content="It floods.", importance=0.9)
    return store_entry(memory, memory.person(), draft).entry.id


def seconds(work, *arguments):
    began = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - began


def stream(scratch):
    sender, receiver = teammates(scratch)
    stopping, arrived = threading.Event(), Queue()
    for memory in sender, receiver:
        sync_team(memory, TeamOptions())  # A mode never makes the first push.
        set_mode(memory, Mode.STREAMING)
    threads = [
        threading.Thread(target=keep_team_synced, args=(memory, stopping, ran))
        for memory, ran in ((sender, lambda run: None), (receiver, arrived.put))
    ]

    def deliver(number):
        entry = change(sender, number)
        while entry not in arrived.get(timeout=30).entries:
            pass

    for thread in threads:
        thread.start()
    try:
        times = [time.sleep(0.5) or seconds(deliver, number) for number in range(DELIVERIES)]
    finally:
        stopping.set()
        for thread in threads:
            thread.join()
    print(f"Streaming between two clones: median {median(times):.2f} s, most {max(times):.2f} s")
    return max(times) < MOST_SECONDS


def fill(batch):
    for number in range(ENTRIES):
        entry = Entry(
            id=f"note-{number:012x}",
            topic=f"modules/part{number % 100}",
            title=f"Part {number}",
            content=f"Part {number} is kept in bay {number % 97}, and counted every week. " * 4,
            created=batch.now,
            checked=batch.now,
        )
        batch.put(entry, Action.STORE)


def sync(memory, options=KINDS["on request"]):
    if failures := sync_team(memory, options).failures:
        sys.exit(failures[0].message)


def fetch_and_push(folder):
    git(folder, "fetch", "origin")
    git(folder, "push", "origin", "HEAD")


def large(scratch):
    sender, receiver = teammates(scratch)
    git(scratch, "init", "--bare", "plain.git")
    git(scratch, "clone", "plain.git", "plain")
    set_setting(sender, "budget_mb", "0")
    sender.store.write(sender.person(), fill, create=True)
    first = seconds(sync, sender), seconds(sync, receiver)
    print(
        f"First sync of {ENTRIES:,} entries: {first[0]:.1f} s to send, {first[1]:.1f} s to receive"
    )
    plain, times = [], {(way, kind): [] for kind in KINDS for way in ("Sending", "Receiving")}
    for number in range(CHANGES):
        (scratch / "plain/note.txt").write_text(f"Bay {number} floods.\n")
        git(scratch / "plain", "add", "-A")
        git(scratch / "plain", "commit", "-m", "Note")
        plain.append(seconds(fetch_and_push, scratch / "plain"))
        for kind, options in KINDS.items():
            change(sender, f"{number}, {kind}")
            times["Sending", kind].append(seconds(sync, sender, options))
            times["Receiving", kind].append(seconds(sync, receiver, options))
    print(f"Plain git fetch and push: {median(plain) * 1000:.0f} ms")
    for (way, kind), taken in times.items():
        ratio = median(taken) / median(plain)
        print(f"{way} one change, {kind}: {median(taken) * 1000:.0f} ms, {ratio:.1f} times git")
    return max(map(median, times.values())) <= MOST_TIMES_GIT * median(plain)


def main():
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    parts = {part.__name__: part for part in (spread, stream, large)}
    if unknown := set(sys.argv[1:]) - parts.keys():
        sys.exit(f"There is no part named {unknown.pop()}. Choose among {', '.join(parts)}.")
    missed = []
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            if not parts[name](Path(scratch)):
                missed.append(name)
    if missed:
        sys.exit(f"Missed the target: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
