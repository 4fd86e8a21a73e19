"""The graph of entries: stored links, and those inferred from what entries share."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations
from typing import TYPE_CHECKING

from memviz.model.entry import Entry, EntryId
from memviz.model.sealing import LOCKED_TITLE
from memviz.recall.words import stem, words

# networkx is slow to import, and recalling entries for a task has no need of it.
if TYPE_CHECKING:
    import networkx as nx

_MIN_SHARED_WORDS = 2
_MIN_OVERLAP = 0.12
_SOURCE_WEIGHT = 0.4
_MOST_INFERRED = 3
# A word that more entries use than this says little about any two, and costs the square of it.
_TOO_COMMON = 24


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


def find_edges(entries: Collection[Entry]) -> list[Edge]:
    """The stored links between these entries, then a few inferred ones for each."""
    present = {entry.id for entry in entries}
    edges = [
        Edge(entry.id, link.target, link.type, link.weight)
        for entry in entries
        for link in entry.links
        if link.target in present and link.target != entry.id
    ]
    joined = {frozenset((edge.source, edge.target)) for edge in edges}
    inferred: Counter[EntryId] = Counter()
    candidates = [*_by_source(entries), *_by_keywords(entries)]
    for edge in sorted(candidates, key=lambda edge: (-edge.weight, edge.source, edge.target)):
        pair = frozenset((edge.source, edge.target))
        if pair not in joined and all(inferred[end] < _MOST_INFERRED for end in pair):
            joined.add(pair)
            inferred.update(pair)
            edges.append(edge)
    return edges


def build_graph(ids: Iterable[EntryId], edges: Iterable[Edge]) -> "nx.Graph[EntryId]":
    import networkx as nx

    graph: nx.Graph[EntryId] = nx.Graph()
    graph.add_nodes_from(ids)
    graph.add_edges_from((edge.source, edge.target) for edge in edges)
    return graph


def neighbourhood(
    graph: "nx.Graph[EntryId]", around: Iterable[EntryId], depth: int
) -> set[EntryId]:
    """The entries at most `depth` edges away from any of `around`."""
    import networkx as nx

    layers = nx.bfs_layers(graph, [entry for entry in around if entry in graph])
    return {entry for _, layer in zip(range(depth + 1), layers, strict=False) for entry in layer}


def describe_graph(entries: Collection[Entry]) -> dict[str, int]:
    import networkx as nx

    edges = find_edges(entries)
    graph = build_graph((entry.id for entry in entries), edges)
    return {
        "nodes": len(entries),
        "edges": len(edges),
        "inferredEdges": sum(edge.inferred for edge in edges),
        "components": nx.number_connected_components(graph),
        "orphans": nx.number_of_isolates(graph),
    }


@lru_cache(maxsize=20_000)
def _keywords(title: str, content: str) -> dict[str, str]:
    """The stems of a text, each with a way in which it is written there."""
    telling = (word for word in words(f"{title} {content}") if len(word) > 2 or not word.isascii())
    return {stem(word): word for word in telling if word.isalpha()}


def _by_source(entries: Collection[Entry]) -> Iterator[Edge]:
    citing = defaultdict(list)
    for entry in entries:
        for path in entry.paths:
            citing[path].append(entry.id)
    for path, ids in citing.items():
        ids.sort()
        for at, one in enumerate(ids):
            for other in ids[at + 1 : at + 1 + _MOST_INFERRED]:
                yield Edge(one, other, "related_to", _SOURCE_WEIGHT, f"Both cite {path}")


def _by_keywords(entries: Collection[Entry]) -> Iterator[Edge]:
    readable = (one for one in entries if not (one.private and one.title == LOCKED_TITLE))
    stems = {entry.id: _keywords(*entry.text) for entry in readable}
    using = defaultdict(list)
    for entry_id in sorted(stems):
        for word in stems[entry_id]:
            using[word].append(entry_id)
    shared = Counter(
        pair for ids in using.values() if len(ids) <= _TOO_COMMON for pair in combinations(ids, 2)
    )
    for (one, other), rare in shared.items():
        if rare < _MIN_SHARED_WORDS:
            continue
        both = stems[one].keys() & stems[other].keys()
        jaccard = len(both) / (len(stems[one]) + len(stems[other]) - len(both))
        if jaccard >= _MIN_OVERLAP:
            rarest = sorted(both, key=lambda word: (len(using[word]), word))[:3]
            reason = f"Both mention {', '.join(stems[one][word] for word in rarest)}"
            yield Edge(one, other, "related_to", round(jaccard, 2), reason)
