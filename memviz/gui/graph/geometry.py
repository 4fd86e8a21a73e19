"""Plane geometry on arrays. A point is a complex number, and y grows downwards."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.complex128]
Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

_ISLAND_CELL = 90
_SPAN = 2**20
"""In cells, each way."""


def as_points(points: Iterable[complex]) -> Points:
    return np.fromiter(points, np.complex128)


def compass(count: int) -> Points:
    """Unit vectors in `count` evenly spread directions."""
    return as_points(np.exp(2j * np.pi * np.arange(count) / count))


def project(points: Points, directions: Points) -> Floats:
    """How far each point (a row) lies along each direction (a column)."""
    return np.outer(points, directions.conj()).real


def bounds(points: Points) -> tuple[complex, complex]:
    """The top left and bottom right corners of the box around `points`."""
    x, y = points.real, points.imag
    return complex(x.min(), y.min()), complex(x.max(), y.max())


def find_islands(points: Points, topics: Sequence[str]) -> list[Indices]:
    """The groups of points that share a topic and lie together, largest first.

    A topic is usually one island. An entry dragged far away becomes another, so that the hull of
    its topic does not stretch across everything in between.
    """
    if not len(points):
        return []
    numbers = {topic: number for number, topic in enumerate(dict.fromkeys(topics))}
    keys = np.array([numbers[topic] for topic in topics], np.int64)
    for axis in points.real, points.imag:
        cell = np.floor(axis / _ISLAND_CELL).clip(2 - _SPAN // 2, _SPAN // 2 - 2).astype(np.int64)
        keys = keys * _SPAN + cell
    cells, cell_of = np.unique(keys, return_inverse=True)
    beside = (cells[:, None] + [_SPAN - 1, _SPAN, _SPAN + 1, 1]).ravel()
    found = np.searchsorted(cells, beside).clip(max=len(cells) - 1)
    touching = np.flatnonzero(cells[found] == beside)
    island_of = _components(len(cells), touching // 4, found[touching])[cell_of]
    order = np.argsort(island_of, kind="stable")
    islands = np.split(order, np.flatnonzero(np.diff(island_of[order])) + 1)
    return sorted(islands, key=lambda island: (-len(island), island[0]))


def _components(count: int, one: Indices, other: Indices) -> Indices:
    """For each node, the lowest that it is joined to. networkx takes a second for 100,000."""
    roots = np.arange(count)
    while (roots[one] != roots[other]).any():
        ends = roots[one], roots[other]
        np.minimum.at(roots, np.maximum(*ends), np.minimum(*ends))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    return roots
