"""Giving entries their places. The same input always gives the same picture."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence

import numpy as np

from memviz.gui.graph.geometry import Floats, Indices, Points, as_points, find_islands
from memviz.gui.graph.growth import grow_island
from memviz.gui.graph.lattice import cluster
from memviz.gui.graph.packing import find_room, footprint, screen_needed, shifted, stack
from memviz.gui.graph.places import Place
from memviz.gui.graph.seating import Seating, Springs
from memviz.model.entry import EntryId, topic_family
from memviz.model.progress import Progress, silent, tracked
from memviz.recall.edges import Edge

LABEL = "Laying out the graph"

_PACKING_BUDGET = 160
_SMALL = 400
_GATHERINGS = 24
_TRADES = 60
_ROOM_TO_GROW = 60
_INFERRED_PULL = 0.4
_FOREIGN_PULL = 0.15


def lay_out(
    topics: Mapping[EntryId, str],
    edges: Sequence[Edge],
    kept: Mapping[EntryId, Place],
    progress: Progress = silent,
) -> dict[EntryId, Place]:
    """Places for the entries of `topics` that have none in `kept`.

    `kept` may also name entries that are gone. Their places stay free, in case they come back.
    """
    layout = _Layout(topics, edges, kept, progress)
    # Pins alone are no picture to add to: the rest is laid out afresh, around them.
    adding = any(not kept[entry].pinned for entry in topics if entry in kept)
    if adding:
        layout.join_islands()
    layout.found_islands(adding)
    layout.bring_links_together()
    return {
        entry: Place(round(point.real, 1), round(point.imag, 1))
        for entry, point in zip(layout.ids, layout.points.tolist(), strict=True)
        if entry not in kept
    }


class _Layout:
    def __init__(
        self,
        topics: Mapping[EntryId, str],
        edges: Sequence[Edge],
        kept: Mapping[EntryId, Place],
        progress: Progress,
    ) -> None:
        self.ids = sorted(topics)
        self.points = as_points(kept.get(entry, Place(0, 0)).point for entry in self.ids)
        self._topics = [topics[entry] for entry in self.ids]
        self._progress = progress
        self._random = np.random.default_rng(0)
        self._settled = np.flatnonzero([entry in kept for entry in self.ids])
        self._reserved = as_points(kept[entry].point for entry in sorted(kept.keys() - topics))

        self._waiting: dict[str, list[int]] = defaultdict(list)
        for index, entry in enumerate(self.ids):
            if entry not in kept:
                self._waiting[topics[entry]].append(index)
        self._newcomers = [np.array(group) for group in self._waiting.values()]

        self._springs = _springs(self.ids, topics, edges, kept)

    def join_islands(self) -> None:
        """Seat newcomers with the rest of their topic, as far as there is room."""
        islands = self._islands()
        shapes = stack([footprint(self.points[island]) for island in islands])
        for at, island in enumerate(tracked(islands, LABEL, self._progress)):
            waiting = self._waiting.get(self._topics[island[0]])
            if not waiting:
                continue
            others = np.delete(shapes, at, axis=0)
            seats = grow_island(self.points[island], len(waiting), others, self._reserved)
            seated = np.array(waiting[: len(seats)], np.intp)
            del waiting[: len(seats)]
            self.points[seated] = seats
            self._settled = np.union1d(self._settled, seated)
            shapes[at] = footprint(np.append(self.points[island], seats))

    def found_islands(self, adding: bool) -> None:
        """Give each topic that still has entries waiting an island in free space."""
        groups = [np.array(group) for _, group in sorted(self._waiting.items()) if group]
        if not groups:
            return
        # A larger graph is seen from further away, where a caption takes more ground. And a topic
        # that starts on its own is likely to grow.
        margin = max(0, 1.5 * np.sqrt(len(self.ids)) - 12, _ROOM_TO_GROW * adding)
        seats = [self._loosen(cluster(len(group))) for group in groups]
        shapes = stack([footprint(one, margin) for one in seats])
        taken = stack(
            [footprint(self.points[island], margin * adding) for island in self._islands()]
            + [footprint(point) for point in self._reserved[:, None]]
        )
        affinity = self._affinity(groups)
        sizes = np.array([len(group) for group in groups])

        def pack(attempt: int) -> Points:
            shuffle = self._random.uniform(0.4, 1, len(groups)) if attempt else 1
            order = np.argsort(-sizes * shuffle, kind="stable")
            centres = np.zeros(len(groups), np.complex128)
            ground = taken
            for done, at in enumerate(order):
                self._progress(LABEL, attempt * len(order) + done, attempts * len(order))
                start = self._home(self._topics[groups[at][0]]) if adding else 0j
                pulls = affinity[at, order[:done]]
                wish = (pulls @ centres[order[:done]] + start * 0.01) / (pulls.sum() + 0.01)
                centres[at] = find_room(shapes[at], ground, start, wish)
                ground = np.vstack([ground, shifted(shapes[at], centres[at])])
            return centres

        def size(centres: Points) -> float:
            placed = stack([shifted(*pair) for pair in zip(shapes, centres, strict=True)])
            return float(screen_needed(placed.max(axis=0)))

        # A tight packing matters most in a small graph, whose titles must fit into the window.
        budget = _PACKING_BUDGET * (2 if len(self.ids) < _SMALL else 1)
        attempts = 1 if adding else max(1, budget // max(8, len(groups)))
        centres = min(map(pack, range(attempts)), key=size)
        for group, one, centre in zip(groups, seats, centres, strict=True):
            self.points[group] = one + centre

    def bring_links_together(self) -> None:
        """Let newcomers of a topic trade seats, wherever that shortens their links."""
        if not len(self._springs.pulls):
            return
        seating = Seating(self.points, self._newcomers, self._springs)
        rounds = [seating.gather] * _GATHERINGS + [seating.trade] * _TRADES
        for step in tracked(rounds, LABEL, self._progress):
            step()

    def _islands(self) -> list[Indices]:
        topics = [self._topics[index] for index in self._settled]
        return [self._settled[one] for one in find_islands(self.points[self._settled], topics)]

    def _home(self, topic: str) -> complex:
        """The middle of what is already placed of a topic, or failing that, of everything."""
        own = [index for index in self._settled if self._topics[index] == topic]
        return complex(self.points[own or self._settled].mean())

    def _affinity(self, groups: Sequence[Indices]) -> Floats:
        """How much each group wants to be near each other one: by links, and by family name."""
        group_of = np.full(len(self.ids), len(groups))
        for at, group in enumerate(groups):
            group_of[group] = at
        linked = np.zeros((len(groups) + 1,) * 2)
        movers, anchors, pulls = self._springs
        np.add.at(linked, (group_of[movers], group_of[anchors]), pulls)
        families = np.array([topic_family(self._topics[group[0]]) for group in groups])
        related: Floats = families[:, None] == families
        return linked[:-1, :-1] + related

    def _loosen(self, seats: Points) -> Points:
        """A perfect lattice shimmers from afar, and lines its links up behind one another."""
        slack = min(len(seats) / 5, 13)
        x, y = self._random.uniform(-slack, slack, (2, len(seats)))
        loosened: Points = seats + x + 0.5j * y
        return loosened


def _springs(
    ids: Sequence[EntryId],
    topics: Mapping[EntryId, str],
    edges: Sequence[Edge],
    kept: Container[EntryId],
) -> Springs:
    row = {entry: index for index, entry in enumerate(ids)}
    links = (
        (row[one], row[other], _pull(edge, topics))
        for edge in edges
        if edge.source not in kept or edge.target not in kept
        for one, other in ((edge.source, edge.target), (edge.target, edge.source))
        if one not in kept and one in row and other in row
    )
    table = np.fromiter(links, np.dtype((float, 3)))
    movers, anchors, pulls = table[np.lexsort(table.T[::-1])].T
    return Springs(movers.astype(np.intp), anchors.astype(np.intp), pulls.copy())


def _pull(edge: Edge, topics: Mapping[EntryId, str]) -> float:
    pull = _INFERRED_PULL if edge.inferred else 1
    return pull if topics[edge.source] == topics[edge.target] else pull * _FOREIGN_PULL
