"""How well the entries hang together, since recall spreads along their links."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from memviz.actions.health.figure import Figure, open_title
from memviz.model.entry import EntryId
from memviz.recall.edges import Edge, build_graph
from memviz.recall.served import Served


@dataclass(frozen=True, slots=True)
class Shape:
    groups: tuple[Figure, ...]
    """The connected components of two entries or more, the largest first."""
    orphans: Figure


def shape(entries: Mapping[EntryId, Served], edges: Iterable[Edge]) -> Shape:
    import networkx as nx

    graph = build_graph(entries, edges)
    groups = sorted(
        (tuple(sorted(group)) for group in nx.connected_components(graph) if len(group) > 1),
        key=lambda group: (-len(group), group),
    )

    def named(group: tuple[EntryId, ...]) -> Figure:
        hub = max(group, key=lambda entry: (not entries[entry].entry.private, len(graph[entry])))
        return Figure(f"Around “{open_title(entries[hub])}”", group)

    return Shape(tuple(map(named, groups)), Figure("Orphans", tuple(nx.isolates(graph))))
