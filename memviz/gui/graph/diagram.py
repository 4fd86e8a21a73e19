"""The placed entries and their links, as arrays with one row for each."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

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
from memviz.gui.graph.places import Place
from memviz.model.conflict import ConflictType, EntryConflict
from memviz.model.entry import EntryId
from memviz.model.states import Freshness, Standing
from memviz.recall.edges import Edge
from memviz.recall.served import Served

HULL_DIRECTIONS = compass(40)

_DOUBT = {Freshness.BROKEN: 3, Freshness.STALE: 2, Freshness.EXPIRED: 1}


@dataclass(frozen=True, slots=True)
class Island:
    topic: str
    members: Indices
    rim: Points
    """The outermost member in each of `HULL_DIRECTIONS`."""


class Diagram:
    """Entries without a place are left out, along with their links."""

    def __init__(
        self,
        entries: Mapping[EntryId, Served],
        edges: Sequence[Edge],
        places: Mapping[EntryId, Place],
    ) -> None:
        self.ids = sorted(entries.keys() & places.keys())
        self.rows = {entry: row for row, entry in enumerate(self.ids)}
        self.entries = [entries[entry] for entry in self.ids]
        self.points = as_points(places[entry].point for entry in self.ids)
        self.pinned = np.array([places[entry].pinned for entry in self.ids], bool)

        edges = [one for one in edges if one.source in self.rows and one.target in self.rows]
        disputes = dict(_disputes(self.entries, self.rows))
        disputed = {frozenset((edge.source, edge.target)) for edge in disputes}
        self.conflicts = list(disputes.values())
        """The first edges stand for these, in place of any link between the same two entries."""
        self.edges = [
            *disputes,
            *(one for one in edges if frozenset((one.source, one.target)) not in disputed),
        ]
        self.sources = np.array([self.rows[edge.source] for edge in self.edges], np.intp)
        self.targets = np.array([self.rows[edge.target] for edge in self.edges], np.intp)
        self.stored = np.array([not edge.inferred for edge in self.edges], bool)
        self.contradicts = np.arange(len(self.edges)) < len(disputes)

        ends = np.append(self.sources[self.stored], self.targets[self.stored])
        links = np.bincount(ends, minlength=len(self.ids))
        importance = np.array([served.entry.importance for served in self.entries])
        weight = 4 * importance + np.sqrt(links).clip(max=2.5)
        self.radii = (4 + weight).round().clip(5, 10)
        self.trimmings = np.maximum([_trimming(served) for served in self.entries], 4 * self.pinned)
        """How far a ring, a conflict sign, a tick or a pin sticks out beyond each radius."""

        doubt = np.array([_doubt(served) for served in self.entries])
        self.doubted = doubt > 0
        self.by_priority = np.lexsort((-weight, -doubt))

        topics = [served.entry.topic for served in self.entries]
        self.islands = [
            Island(topics[members[0]], members, _rim(self.points[members]))
            for members in find_islands(self.points, topics)
        ]

    def mask(self, entries: Iterable[EntryId]) -> Mask:
        mask = np.zeros(len(self.ids), bool)
        mask[[self.rows[entry] for entry in entries if entry in self.rows]] = True
        return mask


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


def _doubt(served: Served) -> int:
    return _DOUBT.get(served.freshness, 0) + bool(served.conflicts)


def _trimming(served: Served) -> int:
    signed = served.conflicts or served.verified or served.pinned
    return 3 if served.standing is Standing.PERSON or signed else 0


def _rim(points: Points) -> Points:
    outermost: Indices = project(points, HULL_DIRECTIONS).argmax(axis=0)
    return points[outermost]
