"""Whom to exchange with, and what. This knows nothing of git or of the disk."""

import time
from collections.abc import Callable, Sequence, Set
from random import Random
from typing import Protocol, TypeVar

from memviz.model.revision import RevisionId

FANOUT = 3
ATTEMPTS = 10

_FIRST_PAUSE = 0.05
_LONGEST_PAUSE = 2.0


class Unreachable(Exception):
    """The peer cannot be exchanged with this round."""


class Overtaken(Unreachable):
    """Someone else pushed to the peer first."""


class Replica(Protocol):
    def held(self) -> Set[RevisionId]:
        """Everything that it has."""

    def shareable(self) -> Set[RevisionId]:
        """What it has and may pass on, whoever wrote it."""


class Peer(Protocol):
    """Another replica or a remote, as one replica reaches it. Each method may be `Unreachable`."""

    def look(self) -> Set[RevisionId]:
        """What it has now."""

    def pull(self, wanted: Set[RevisionId]) -> None: ...

    def push(self, lacking: Set[RevisionId]) -> None: ...


T = TypeVar("T")
P = TypeVar("P", bound=Peer)


def pick_peers(peers: Sequence[T], chance: Random) -> list[T]:
    return chance.sample(peers, min(FANOUT, len(peers)))


def exchange(
    replica: Replica,
    peers: Sequence[P],
    chance: Random,
    pause: Callable[[float], object] = time.sleep,
) -> dict[P, Unreachable]:
    """One round, and why it failed with some. All pulls come first, so that each is relayed."""
    failures: dict[P, Unreachable] = {}
    seen: dict[P, Set[RevisionId]] = {}
    for peer in peers:
        try:
            seen[peer] = _pull(replica, peer)
        except Unreachable as error:
            failures[peer] = error
    for peer, theirs in seen.items():
        try:
            _push(replica, peer, theirs, chance, pause)
        except Unreachable as error:
            failures[peer] = error
    return failures


def _pull(replica: Replica, peer: Peer) -> Set[RevisionId]:
    theirs = peer.look()
    peer.pull(theirs - replica.held())
    return theirs


def _push(
    replica: Replica,
    peer: Peer,
    theirs: Set[RevisionId],
    chance: Random,
    pause: Callable[[float], object],
) -> None:
    for attempt in range(1, ATTEMPTS):
        try:
            return peer.push(replica.shareable() - theirs)
        except Overtaken:
            # At random, or those who lost together would collide again.
            pause(chance.uniform(0, min(_FIRST_PAUSE * 2**attempt, _LONGEST_PAUSE)))
            theirs = _pull(replica, peer)
    return peer.push(replica.shareable() - theirs)
