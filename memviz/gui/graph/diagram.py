"""The placed entries and their links, as arrays with one row for each."""

from collections.abc import Container, Hashable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from itertools import chain, compress, pairwise, repeat
from typing import TypeVar

import numpy as np

from memviz.gui.graph.geometry import (
    Indices,
    Mask,
    Points,
    as_points,
    compass,
    find_islands,
    project,
)
from memviz.gui.graph.looks import Look, look_of
from memviz.gui.graph.places import Place
from memviz.model.conflict import ConflictType, EntryConflict
from memviz.model.entry import EntryId
from memviz.recall.edges import Edge
from memviz.recall.served import Served, trust_of

T = TypeVar("T", bound=Hashable)

_Kind = tuple[Look, str, bool, int]

HULL_DIRECTIONS = compass(40)


@dataclass(frozen=True, slots=True)
class Island:
    topic: str
    members: Indices
    rim: Points
    """The outermost member in each of `HULL_DIRECTIONS`."""


class Diagram:
    """Entries without a place are left out, along with their links.

    Making one touches no Qt object, and all that is done entry by entry is done here.
    """

    def __init__(
        self,
        entries: Mapping[EntryId, Served],
        edges: Sequence[Edge],
        places: Mapping[EntryId, Place],
    ) -> None:
        self.ids = sorted(filter(places.__contains__, entries))
        self.rows = {entry: row for row, entry in enumerate(self.ids)}
        self.entries = [entries[entry] for entry in self.ids]
        self.points = as_points(places[entry].point for entry in self.ids)
        self.pinned = np.array([places[entry].pinned for entry in self.ids], bool)
        self._link(edges)

        topics = [served.entry.topic for served in self.entries]
        self.topics, self.topic_of = _numbered(topics)
        self.islands = [
            Island(topics[members[0]], members, _rim(self.points[members]))
            for members in find_islands(self.points, topics)
        ]

        self._kinds: list[_Kind] = []
        self.kind_of = np.zeros(len(self.ids), np.intp)
        self.created, self._importance = np.zeros((2, len(self.ids)))
        self._describe(list(range(len(self.ids))))

    def revised(self, changed: Mapping[EntryId, Served]) -> "Diagram":
        """The same with other versions of some entries, whose topics and conflicts are the same."""
        diagram, rows = copy(self), [self.rows[entry] for entry in changed if entry in self.rows]
        diagram.entries, diagram.kind_of = self.entries.copy(), self.kind_of.copy()
        diagram.created, diagram._importance = self.created.copy(), self._importance.copy()
        for row in rows:
            diagram.entries[row] = changed[self.ids[row]]
        diagram._describe(rows)
        return diagram

    def mask(self, entries: Iterable[EntryId]) -> Mask:
        mask = np.zeros(len(self.ids) + 1, bool)
        mask[self.rows_of(entries)] = True
        return mask[:-1]

    def moved(self, points: Mapping[EntryId, complex]) -> "Diagram":
        """The same with these entries elsewhere. Its hulls stay as they are."""
        diagram = copy(self)
        diagram.points = self.points.copy()
        diagram.points[self.rows_of(points)] = list(points.values())
        return diagram

    def rows_of(self, entries: Iterable[EntryId]) -> Indices:
        """-1 for one that has none."""
        return np.fromiter(map(self.rows.get, entries, repeat(-1)), np.intp)

    def _describe(self, rows: list[int]) -> None:
        """Read the entries of these rows, and work out every mark."""
        entries = [self.entries[row] for row in rows]
        self.created[rows] = [served.entry.created.timestamp() for served in entries]
        self._importance[rows] = [served.entry.importance for served in entries]
        new = map(_kind_of, entries, self.pinned[rows].tolist())
        kinds, numbers = _numbered(chain(self._kinds, new))
        self.kind_of[rows] = numbers[len(self._kinds) :]
        used, firsts, self.kind_of = np.unique(self.kind_of, return_index=True, return_inverse=True)
        self._kinds = [kinds[number] for number in used]
        self.samples = [self.entries[row] for row in firsts]
        """One entry of each kind. Those of a kind are coloured alike, unless that goes by topic."""
        self.looks, look_of_kind = _numbered(kind[0] for kind in self._kinds)
        self.look_of = look_of_kind[self.kind_of]

        ends = np.append(self.sources[self.stored], self.targets[self.stored])
        links = np.bincount(ends, minlength=len(self.ids))
        weight = 4 * self._importance + np.sqrt(links).clip(max=2.5)
        self.radii = (4 + weight).round().clip(5, 10)
        self.trimmings = np.array([look.trimming for look in self.looks], int)[self.look_of]
        self.stale = np.array([not look.freshness.holds for look in self.looks], bool)[self.look_of]
        """Stale, broken or expired."""
        doubt = np.array([look.doubt for look in self.looks], int)[self.look_of]
        self.doubted = doubt > 0
        self.by_priority = np.lexsort((-weight, -doubt))

    def _link(self, edges: Sequence[Edge]) -> None:
        disputes = dict(_disputes(self.entries, self.rows))
        self.conflicts = list(disputes.values())
        """The first edges stand for these, in place of any link between the same two entries."""
        edges = [*disputes, *edges]
        sources = self.rows_of(edge.source for edge in edges)
        targets = self.rows_of(edge.target for edge in edges)
        pairs = np.minimum(sources, targets) * len(self.ids) + np.maximum(sources, targets)
        kept = (sources >= 0) & (targets >= 0) & ~np.isin(pairs, pairs[: len(disputes)])
        kept[: len(disputes)] = True
        self.edges = list(compress(edges, kept.tolist()))
        self.sources, self.targets = sources[kept], targets[kept]
        self.stored = np.array([not edge.inferred for edge in self.edges], bool)
        self.contradicts = np.arange(len(self.edges)) < len(disputes)


def confidence_band(served: Served) -> int:
    """Which fifth, from 0 to 4."""
    return min(round(100 * served.confidence) // 20, 4)


def _kind_of(served: Served, pinned: bool) -> _Kind:
    look = look_of(served, pinned=pinned)
    return look, trust_of(served), served.record.deleted, confidence_band(served)


def _numbered(values: Iterable[T]) -> tuple[list[T], Indices]:
    """The different values, and which of them each is."""
    numbers: dict[T, int] = {}
    which = np.fromiter((numbers.setdefault(value, len(numbers)) for value in values), np.intp)
    return list(numbers), which


def _disputes(
    entries: Iterable[Served], placed: Container[EntryId]
) -> Iterator[tuple[Edge, EntryConflict]]:
    for served in entries:
        for conflict in served.conflicts:
            if isinstance(conflict, EntryConflict) and served.id == conflict.entries[0]:
                name = "repeats" if conflict.type is ConflictType.DUPLICATE else "contradicts"
                for source, target in pairwise(conflict.entries):
                    if source in placed and target in placed:
                        yield Edge(source, target, name, 1), conflict


def _rim(points: Points) -> Points:
    outermost: Indices = project(points, HULL_DIRECTIONS).argmax(axis=0)
    return points[outermost]
