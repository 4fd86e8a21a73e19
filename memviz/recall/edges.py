"""The graph of entries: stored links, and those inferred from what entries share."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass

from memviz.model.entry import Entry, EntryId
from memviz.model.table import Table
from memviz.recall.inference import Inference, Turn


@dataclass(frozen=True, slots=True)
class Edge:
    source: EntryId
    target: EntryId
    type: str
    weight: float
    reason: str | None = None
    """What an inferred edge rests on. A stored link needs no reason."""

    @property
    def inferred(self) -> bool:
        return self.reason is not None


class Network:
    """The edges among some entries. It follows a table of them: see `Table.followed`."""

    def __init__(self) -> None:
        self._entries: Mapping[EntryId, Entry] = {}
        self._inference = Inference()
        self._inferred: dict[Turn, Edge] = {}
        """Their reasons are slow to word, so that is done on demand."""
        self._linked_from: dict[EntryId, list[EntryId]] = defaultdict(list)
        self._description: dict[str, int] | None = None

    def follow(
        self, before: Mapping[EntryId, Entry], after: Mapping[EntryId, Entry], keys: Set[EntryId]
    ) -> None:
        self._entries, self._description = after, None
        for turn in self._inference.follow(before, after, keys):
            self._inferred.pop(turn, None)
        for entry_id in keys:
            for target in _targets(before.get(entry_id)):
                self._linked_from[target].remove(entry_id)
            for target in _targets(after.get(entry_id)):
                self._linked_from[target].append(entry_id)

    def at(self, entry_id: EntryId) -> list[Edge]:
        inferred = map(self._edge, sorted(self._inference.at(entry_id)))
        own = stored_edges(self._entries[entry_id], self._entries)
        return [*own, *self.links_to(entry_id), *inferred]

    def links_to(self, entry_id: EntryId) -> list[Edge]:
        sources = (self._entries[i] for i in sorted(self._linked_from.get(entry_id, ())))
        target = (entry_id,) if entry_id in self._entries else ()
        return [edge for entry in sources for edge in stored_edges(entry, target)]

    def edges(self) -> list[Edge]:
        """The stored links, then a few inferred ones for each entry."""
        return [*self._stored(), *map(self._edge, self._inference.all())]

    def describe(self) -> dict[str, int]:
        if self._description is None:
            inferred = [turn[1:] for turn in self._inference.all()]
            stored = [(edge.source, edge.target) for edge in self._stored()]
            groups = groups_joined_by([*stored, *inferred])
            orphans = len(self._entries) - sum(map(len, groups))
            self._description = {
                "nodes": len(self._entries),
                "edges": len(stored) + len(inferred),
                "inferredEdges": len(inferred),
                "components": len(groups) + orphans,
                "orphans": orphans,
            }
        return dict(self._description)

    def _stored(self) -> Iterator[Edge]:
        entries = self._entries
        return (edge for entry in entries.values() for edge in stored_edges(entry, entries))

    def _edge(self, turn: Turn) -> Edge:
        if turn not in self._inferred:
            reason = self._inference.reason(turn)
            self._inferred[turn] = Edge(turn[1], turn[2], "related_to", -turn[0], reason)
        return self._inferred[turn]


def stored_edges(entry: Entry, present: Container[EntryId]) -> Iterator[Edge]:
    for link in entry.links:
        if link.target != entry.id and link.target in present:
            yield Edge(entry.id, link.target, link.type, link.weight)


def find_edges(entries: Collection[Entry]) -> list[Edge]:
    return edges_in(Table((entry.id, entry) for entry in entries))


def edges_in(entries: Table[EntryId, Entry]) -> list[Edge]:
    """Far quicker for a table that is made from one that it has seen."""
    with entries.followed(Network) as network:
        return network.edges()


def describe_graph(entries: Table[EntryId, Entry]) -> dict[str, int]:
    with entries.followed(Network) as network:
        return network.describe()


def groups_joined_by(pairs: Iterable[tuple[EntryId, EntryId]]) -> list[list[EntryId]]:
    """The connected components. An entry that is in no pair is in none."""
    groups: dict[EntryId, list[EntryId]] = {}
    for one, other in pairs:
        small, large = groups.setdefault(one, [one]), groups.setdefault(other, [other])
        if small is not large:
            if len(small) > len(large):
                small, large = large, small
            large += small
            groups.update(dict.fromkeys(small, large))
    return [group for entry_id, group in groups.items() if entry_id == group[0]]


def _targets(entry: Entry | None) -> set[EntryId]:
    return {link.target for link in entry.links} if entry else set()
