"""How well the entries hang together, since recall spreads along their links."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain

from memviz.actions.health.figure import Figure, open_title
from memviz.model.entry import EntryId
from memviz.recall.edges import Edge, groups_joined_by
from memviz.recall.served import Served


@dataclass(frozen=True, slots=True)
class Shape:
    groups: tuple[Figure, ...]
    """The connected components of two entries or more, the largest first."""
    orphans: Figure


def shape(entries: Mapping[EntryId, Served], edges: Iterable[Edge]) -> Shape:
    within = (e for e in edges if e.source in entries and e.target in entries)
    pairs = {(min(e.source, e.target), max(e.source, e.target)) for e in within}
    neighbours = Counter(chain.from_iterable(pairs))
    groups = sorted(
        (tuple(sorted(group)) for group in groups_joined_by(pairs)),
        key=lambda group: (-len(group), group),
    )

    def named(group: tuple[EntryId, ...]) -> Figure:
        hub = max(group, key=lambda entry: (not entries[entry].entry.private, neighbours[entry]))
        return Figure(f"Around “{open_title(entries[hub])}”", group)

    orphans = tuple(entry for entry in entries if entry not in neighbours)
    return Shape(tuple(map(named, groups)), Figure("Orphans", orphans))
