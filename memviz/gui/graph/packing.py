"""Finding room for a topic among the others.

A footprint is a convex polygon, kept as how far it reaches in each of twelve directions. Two are
apart if they are apart along any one of them.
"""

from collections.abc import Sequence

import numpy as np

from memviz.gui.graph.geometry import Floats, Mask, Points, compass, project

_SIDES = 12
_DIRECTIONS = compass(_SIDES)
_OPPOSITE = np.roll(np.arange(_SIDES), _SIDES // 2)
_RIGHT_DOWN_LEFT_UP = np.arange(4) * _SIDES // 4
_TITLE_ROOM = np.hypot(54 * _DIRECTIONS.real, 44 * _DIRECTIONS.imag)

# Turned a little, so that no ray runs parallel to a side.
_RAYS = compass(72) * np.exp(1e-4j)
_RAY_SPEEDS = project(_RAYS, _DIRECTIONS)
_ASPECT = 1.1


def footprint(points: Points, margin: float = 0) -> Floats:
    """The ground that entries at `points` take, with their titles and their caption."""
    reach: Floats = project(points, _DIRECTIONS).max(axis=0)
    return reach + _TITLE_ROOM + margin


def shifted(shape: Floats, offset: complex) -> Floats:
    return shape + (_DIRECTIONS.conj() * offset).real


def overlaps(shape: Floats, others: Floats) -> Mask:
    return np.asarray((shape[_OPPOSITE] + others > 1).all(axis=1))


def stack(shapes: Sequence[Floats]) -> Floats:
    return np.array(shapes).reshape(-1, _SIDES)


def screen_needed(shapes: Floats) -> Floats:
    """For each footprint, the height of the smallest window that shows it whole."""
    right, down, left, up = shapes[..., _RIGHT_DOWN_LEFT_UP].T
    return np.asarray(np.maximum((left + right) / _ASPECT, up + down))


def find_room(shape: Floats, taken: Floats, start: complex, wish: complex) -> complex:
    """Where to put `shape`: clear of `taken`, keeping the whole compact, and towards `wish`."""
    if not len(taken):
        return start
    spots = start + _RAYS * _first_clearing(shifted(shape, start), taken)
    whole = np.maximum(taken.max(axis=0), shape + project(spots, _DIRECTIONS))
    cost = screen_needed(whole) + 0.25 * np.abs(spots - start) + 0.1 * np.abs(spots - wish)
    return complex(spots[cost.argmin()])


def _first_clearing(shape: Floats, taken: Floats) -> Floats:
    """How far `shape` must slide along each ray until it touches nothing."""
    speeds = _RAY_SPEEDS.T[:, :, None]
    crossings = (taken + shape[_OPPOSITE]).T[:, None, :] / speeds
    enters = np.where(speeds < 0, crossings, -np.inf).max(axis=0)
    leaves = np.where(speeds > 0, crossings, np.inf).min(axis=0)
    leaves = np.where(enters < leaves, leaves, 0).clip(min=0)

    order = enters.argsort(axis=1)
    enters, leaves = (np.take_along_axis(one, order, axis=1) for one in (enters, leaves))
    edge = np.zeros((len(_RAYS), 1))
    cleared = np.maximum.accumulate(np.hstack([edge, leaves]), axis=1)
    gaps = np.hstack([enters, edge + np.inf]) >= cleared
    first: Floats = cleared[np.arange(len(_RAYS)), gaps.argmax(axis=1)]
    return first
