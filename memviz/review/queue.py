"""What waits for a person's verdict, the most harmful first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from math import log2

from memviz.model.conflict import Conflict, ConflictType, VersionConflict
from memviz.model.entry import EntryId, Trust
from memviz.model.revision import ActorKind
from memviz.model.states import Freshness
from memviz.model.table import Table
from memviz.recall.served import Served
from memviz.review.advice import advise

_DOUBT: Mapping[str, float] = {
    Freshness.STALE: 1.0,
    Freshness.BROKEN: 0.9,
    ConflictType.CONTRADICTION: 0.9,
    ConflictType.CONCURRENT_EDIT: 0.6,
    ConflictType.PROPOSAL: 0.5,
    ConflictType.STATUS_CHANGE: 0.95,
    ConflictType.ORPHANED_POINTER: 0.95,
    ConflictType.HASH_MISMATCH: 0.8,
    ConflictType.LAYER_MISMATCH: 0.2,
    ConflictType.DUPLICATE_POINTER: 0.15,
    Trust.USER: 0.4,
    ActorKind.OBSERVED: 0.35,
    Freshness.EXPIRED: 0.3,
    Trust.AGENT_CONFIRMED: 0.2,
    ConflictType.DUPLICATE: 0.15,
    Trust.AGENT_INFERRED: 0.05,
}
"""Roughly how likely it is that an agent is being misled."""
_DOUBT_ELSEWHERE = 0.1
_DOUBT_UNSERVED = 0.25
"""A proposed entry or link misleads nobody, but agents go without it until it is accepted."""
_DOUBT_OFFERED = 0.1


@dataclass(frozen=True, slots=True)
class Item:
    """An entry, and the gravest reason to look at it."""

    served: Served
    doubt: float
    headline: str
    conflict: Conflict | None = None

    @property
    def harm(self) -> float:
        """The logarithm keeps a slight doubt about a popular entry from burying a false one."""
        return self.doubt * log2(2 + self.served.times_served)

    @property
    def routine(self) -> bool:
        """Nothing speaks against it, and it claims no more than to be an agent's inference."""
        return self.doubt <= _DOUBT[Trust.AGENT_INFERRED]


def review_queue(entries: Table[EntryId, Served]) -> list[Item]:
    """Of a table that is made from an earlier one, only what differs is weighed again."""
    disputed = entries.pick(entries.where(_has_conflicts))
    conflicts = {conflict.id: conflict for served in disputed for conflict in served.conflicts}
    holders = {name: _holder(conflict, entries) for name, conflict in conflicts.items()}
    items = entries.mapped(_undisputed).changed({s.id: _gravest(s, holders) for s in disputed})
    return items.first(_rank, len(items))


def _has_conflicts(served: Served) -> bool:
    return bool(served.conflicts)


def _undisputed(served: Served) -> Item | None:
    """The card of an entry in a conflict depends on the other sides too."""
    return None if served.conflicts else _gravest(served, {})


def _gravest(served: Served, holders: Mapping[str, EntryId]) -> Item | None:
    return max(_reasons(served, holders), key=lambda item: item.doubt, default=None)


def _rank(item: Item) -> tuple[bool, float, float, str]:
    entry = item.served.entry
    return item.routine, -item.harm, -entry.importance, entry.title


def _holder(conflict: Conflict, entries: Mapping[EntryId, Served]) -> EntryId:
    """A conflict has one card, on a side that is likely to go."""
    keep = advise(conflict, entries).keep
    return next(entry for entry in conflict.entries if entry != keep)


def _reasons(served: Served, holders: Mapping[str, EntryId]) -> Iterator[Item]:
    if served.record.unaccepted:
        yield from (Item(served, _DOUBT_UNSERVED, c.about(served.id), c) for c in served.conflicts)
        return
    if served.offered:
        yield Item(served, _DOUBT_OFFERED, "This note has ended, and may be worth keeping")
        return
    if served.entry.lifetime and not served.conflicts:
        return
    asked = any(conflict.type.of_pointers for conflict in served.conflicts)
    if not served.freshness.holds and not asked:
        doubt = _DOUBT_ELSEWHERE if served.elsewhere else _DOUBT[served.freshness]
        yield Item(served, doubt, served.headline or "")
    for conflict in served.conflicts:
        if served.id == holders[conflict.id]:
            link = isinstance(conflict, VersionConflict) and conflict.link
            doubt = _DOUBT_UNSERVED if link else _DOUBT[conflict.type]
            yield Item(served, doubt, conflict.about(served.id), conflict)
    # A record's own words were settled by the people who wrote it.
    if not served.confirmed and (not served.entry.pointer or served.record.edited):
        yield _unconfirmed(served)


def _unconfirmed(served: Served) -> Item:
    record, trust = served.record, served.entry.trust
    if record.author.kind == ActorKind.OBSERVED:
        return Item(served, _DOUBT[ActorKind.OBSERVED], "Edited outside memviz")
    if record.protected:
        return Item(served, _DOUBT[Trust.AGENT_CONFIRMED], "From a person, not confirmed here")
    if record.author.kind == ActorKind.SYNC:
        return Item(served, _DOUBT[trust], "Imported, and not confirmed")
    headline = {
        Trust.USER: "An agent says that you said this",
        Trust.AGENT_CONFIRMED: "An agent says that it checked this",
        Trust.AGENT_INFERRED: "An agent inferred this",
    }[trust]
    return Item(served, _DOUBT[trust], headline)
