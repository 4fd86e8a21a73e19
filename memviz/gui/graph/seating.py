"""Which entry takes which seat of its topic, so that linked entries sit together."""

from typing import NamedTuple

import numpy as np

from memviz.gui.graph.geometry import Floats, Indices, Points
from memviz.gui.graph.lattice import COLUMN

_SMOOTHING = 3


class Springs(NamedTuple):
    """Each link of an entry that may move, once from each such end."""

    movers: Indices
    anchors: Indices
    pulls: Floats

    def tugs(self, points: Points) -> Points:
        """For each entry, its neighbours' points, weighted and summed."""
        tugs, count = points[self.anchors] * self.pulls, len(points)
        across = np.bincount(self.movers, tugs.real, count)
        return np.asarray(across + 1j * np.bincount(self.movers, tugs.imag, count))


class Seating:
    """Moves `points` in place. `groups` are the entries that may trade seats with one another."""

    def __init__(self, points: Points, groups: list[Indices], springs: Springs) -> None:
        self._points, self._springs = points, springs
        self._movers = np.concatenate(groups)
        self._group = np.repeat(np.arange(len(groups)), [len(group) for group in groups])
        self._weight = np.bincount(springs.movers, springs.pulls, len(points))
        self._random = np.random.default_rng(0)
        # A group's seats, column by column and each from the top.
        seats = points[self._movers]
        columns = np.concatenate([_columns(points[group]) for group in groups])
        order = np.lexsort((seats.imag, columns, self._group))
        self._seats = seats[order]
        breaks = (np.diff(columns[order], prepend=0) != 0) | (np.diff(self._group, prepend=0) != 0)
        self._column = breaks.cumsum()

    def gather(self) -> None:
        """Let each entry drift to its neighbours, then deal the seats out in that arrangement.

        Trades alone would take as many rounds as a topic has entries to bring them together.
        """
        wishes = self._points
        for _ in range(_SMOOTHING):
            wishes = (wishes + self._springs.tugs(wishes)) / (1 + self._weight)
        movers = self._movers[_sort_within(self._group, wishes[self._movers].real)]
        self._points[movers[_sort_within(self._column, wishes[movers].imag)]] = self._seats

    def trade(self) -> None:
        """Let pairs that sit near one another swap, wherever that shortens their links."""
        points, group, weight = self._points, self._group, self._weight
        x, y = self._random.uniform(-2 * COLUMN, 2 * COLUMN, (2, len(group)))
        seats = points[self._movers] + x + 1j * y
        strips = np.unique(group + 1j * (seats.real // (3 * COLUMN)), return_inverse=True)[1]
        order = _sort_within(strips, seats.imag)
        # Trades are judged one by one but made together, so only some entries take part.
        first = np.arange(self._random.integers(3), len(order) - 1, 3)
        first = first[group[first] == group[first + 1]]
        one, other = self._movers[order[first]], self._movers[order[first + 1]]
        tugs, a, b = self._springs.tugs(points), points[one], points[other]
        change = (weight[one] - weight[other]) * (np.abs(b) ** 2 - np.abs(a) ** 2)
        change -= 2 * ((b - a).conj() * (tugs[one] - tugs[other])).real
        better = change < -1e-3
        points[one[better]], points[other[better]] = b[better], a[better]


def _columns(seats: Points) -> Floats:
    return np.asarray(((seats.real - seats[0].real) / COLUMN).round())


def _sort_within(runs: Indices, values: Floats) -> Indices:
    return np.argsort(runs + (values - values.min()) / (np.ptp(values) + 1), kind="stable")
