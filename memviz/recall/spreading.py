"""Spreading activation from the entries that a task touches to their neighbours."""

import heapq
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from memviz.model.entry import EntryId
from memviz.model.text import shorten
from memviz.recall.edges import Edge, Network
from memviz.recall.served import Served
from memviz.recall.wear import Wear

# By type: how much an edge carries and what is said of the entry reached, first along the edge and
# then against it.
_WAYS = {
    "related_to": ((0.6, "Related to"), (0.6, "Related to")),
    "requires": ((0.85, "Required by"), (0.5, "Requires")),
    "uses": ((0.7, "Used by"), (0.5, "Uses")),
    "part_of": ((0.7, "Includes"), (0.6, "Part of")),
    "is_a": ((0.7, "The general case of"), (0.5, "A kind of")),
    "gotcha_for": ((0.6, "The subject of the gotcha"), (1.0, "A gotcha for")),
    "prefers": ((0.7, "Preferred in"), (0.6, "States a preference for")),
    "works_on": ((0.6, "Worked on in"), (0.6, "About work on")),
    "supersedes": ((0.3, "Superseded by"), (1.0, "Supersedes")),
    "contradicts": ((0.8, "Contradicts"), (0.8, "Contradicts")),
}
_HOPS = 1.0, 0.8
_MOST_SPREADING = 20
_MOST_CARRIED = 0.9
_MOST_INFERRED_WEIGHT = 0.45
# Or the neighbours of a doubted entry, which pay nothing for that doubt, would all rank above it.
_FROM_DOUBTED = 0.7
_SECOND_REASON = 0.25
_SUPERSEDED = 0.6
_LONGEST_SUCCESSION = 20
_LONGEST_TITLE = 60


@dataclass(frozen=True, slots=True)
class Activation:
    level: float
    why: object
    """As `str` words it. That can be slow, and few are ever shown."""


def combine(one: Activation | None, other: Activation) -> Activation:
    """The stronger reason is the one given. The weaker adds a little."""
    if one is None:
        return other
    strong, weak = (one, other) if one.level >= other.level else (other, one)
    return Activation(strong.level + _SECOND_REASON * weak.level, strong.why)


def spread(
    seeds: Mapping[EntryId, Activation],
    network: Network,
    entries: Mapping[EntryId, Served],
    wear: Wear,
) -> dict[EntryId, Activation]:
    """Two hops, through `entries` only. An entry takes its best path, so hubs gather no more."""
    reached: dict[EntryId, Activation] = {}
    front = [(seed.level, entry_id, entry_id) for entry_id, seed in seeds.items()]
    for damping in _HOPS:
        spreading, front = heapq.nlargest(_MOST_SPREADING, front), []
        for level, here, origin in spreading:
            for there, edge in _steps(here, network):
                if there == origin or there not in entries:
                    continue
                carried, why = _crossing(edge, entries[here])
                arriving = level * damping * min(carried * wear.factor(edge), _MOST_CARRIED)
                arriving *= 1 if entries[here].freshness.holds else _FROM_DOUBTED
                if arriving > (reached[there].level if there in reached else 0):
                    reached[there] = Activation(arriving, why)
                    front.append((arriving, there, origin))
    return {**seeds, **{i: combine(seeds.get(i), arrived) for i, arrived in reached.items()}}


def prefer_successors(
    active: Mapping[EntryId, Activation], network: Network, entries: Mapping[EntryId, Served]
) -> dict[EntryId, Activation]:
    """Give the place of each superseded entry to what superseded it."""
    result = dict(active)
    # The links may run in a circle, in which case no order is right.
    for _ in range(_LONGEST_SUCCESSION):
        before = dict(result)
        for old in before:
            for edge in network.links_to(old):
                if edge.type != "supersedes" or (new := edge.source) not in entries:
                    continue
                place = result[old]
                if new not in result or result[new].level <= place.level:
                    result[new] = Activation(place.level, _crossing(edge, entries[old])[1])
                    result[old] = Activation(place.level * _SUPERSEDED, place.why)
        if result == before:
            break
    return result


def _steps(here: EntryId, network: Network) -> Iterator[tuple[EntryId, Edge]]:
    for edge in network.at(here):
        yield edge.target if edge.source == here else edge.source, edge


def _crossing(edge: Edge, start: Served) -> tuple[float, str]:
    title = f"“{shorten(start.entry.title, _LONGEST_TITLE)}”"
    if edge.reason:
        reason = edge.reason[0].lower() + edge.reason[1:]
        return min(edge.weight, _MOST_INFERRED_WEIGHT), f"Close to {title}: {reason}"
    along, against = _WAYS.get(edge.type, _WAYS["related_to"])
    share, wording = along if edge.source == start.id else against
    return edge.weight * share, f"{wording} {title}"
