"""Simulated replicas, which gossip with the real choice of peers and the real exchange."""

from collections.abc import Set
from dataclasses import dataclass, field
from random import Random

from memviz.sync.team.gossip import Unreachable, exchange, pick_peers


@dataclass(eq=False)
class _Replica:
    """What it hears in a round, it can pass on only in the next."""

    known: frozenset[str] = frozenset()
    heard: set[str] = field(default_factory=set)

    def held(self) -> Set[str]:
        return self.known

    shareable = held


@dataclass(eq=False)
class _LossyLink:
    near: _Replica
    far: _Replica
    loss: float
    chance: Random

    def look(self) -> Set[str]:
        self._carry()
        return self.far.known

    def pull(self, wanted: Set[str]) -> None:
        self._carry()
        self.near.heard |= wanted

    def push(self, lacking: Set[str]) -> None:
        self._carry()
        self.far.heard |= lacking

    def _carry(self) -> None:
        if self.chance.random() < self.loss:
            raise Unreachable("lost")


def rounds_to_reach_all(count: int, loss: float, chance: Random) -> int:
    replicas = [_Replica(frozenset({"change"})), *(_Replica() for _ in range(count - 1))]
    rounds = 0
    while not all(replica.known for replica in replicas):
        rounds += 1
        for number, near in enumerate(replicas):
            peers = pick_peers(replicas[:number] + replicas[number + 1 :], chance)
            exchange(near, [_LossyLink(near, far, loss, chance) for far in peers], chance)
        for replica in replicas:
            replica.known |= replica.heard
    return rounds
