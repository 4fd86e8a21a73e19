"""The diagram as it falls on the screen at one moment."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memviz.gui.graph.choices import Links
from memviz.gui.graph.diagram import HULL_DIRECTIONS, Diagram, Island
from memviz.gui.graph.geometry import Floats, Indices, Mask, Points
from memviz.model.conflict import EntryConflict

SELECTION_RING = 5
FEW = 160
"""So many entries can be singled out, and named, from any distance."""

# From further away, a title could belong to any of several marks.
_TITLE_SCALE = 0.42
_MARK_SCALE = 0.17
_ROUGH_MARK_SCALE = 0.3
_BOW = 0.09
_MOST_BOW = 36
_HIT_STEPS = 12

# The hull hangs lower than its entries, to take in their titles.
_HULL_PADDING = 44 * HULL_DIRECTIONS.real + 1j * (30 * HULL_DIRECTIONS.imag + 7)


class Sight(NamedTuple):
    """A viewport, in which a point of the diagram appears at `point * scale + origin`."""

    width: int
    height: int
    scale: float
    origin: complex

    def zoomed(self, factor: float) -> "Sight":
        middle = complex(self.width, self.height) / 2
        origin = middle - (middle - self.origin) * factor
        return self._replace(scale=self.scale * factor, origin=origin)


class Hull(NamedTuple):
    island: Island
    outline: Points
    active: int
    """How many of its entries pass the filter."""
    stale: int
    """How many of those are stale, broken or expired."""


@dataclass(frozen=True, kw_only=True)
class Frame:
    """Every point and length here is in the pixels of the viewport."""

    diagram: Diagram
    sight: Sight
    points: Points
    active: Mask
    """Entries that pass the filter, and the `related` ones. The others are only a backdrop."""
    related: Mask
    """Entries that do not pass it, but that a task has reached."""
    selected: Mask
    links: Links
    rough: bool = False
    """It is seen only while the view moves."""

    @property
    def width(self) -> int:
        return self.sight.width

    @property
    def height(self) -> int:
        return self.sight.height

    @property
    def scale(self) -> float:
        return self.sight.scale

    @property
    def distant(self) -> bool:
        """Whether there is no room for a mark for every entry."""
        return self.scale < (_ROUGH_MARK_SCALE if self.rough else _MARK_SCALE)

    @property
    def crowded(self) -> bool:
        """Whether topics are named in place of entries."""
        return self.scale < _TITLE_SCALE and not self._few

    @property
    def far(self) -> bool:
        """Whether even the entries that pass the filter are specks."""
        return self.distant and not self._few

    @cached_property
    def matching(self) -> Mask:
        """All that may be selected in bulk."""
        return self.active & ~self.related

    @cached_property
    def pale(self) -> Mask:
        return self.related & ~self.selected

    @cached_property
    def _few(self) -> bool:
        return bool(np.count_nonzero(self.active) <= FEW)

    @cached_property
    def radii(self) -> Floats:
        # Marks shrink more slowly than the gaps between them, and stop before they would touch.
        factor = min(self.scale**0.55, 3 * self.scale + 0.05, 1.3)
        radii = factor * self.diagram.radii
        if len(radii) > FEW and (self._few or self.far):
            # The few that a search finds or a person picks in a large graph must not be specks.
            radii = np.where(self.active if self._few else self.selected, radii.clip(min=4), radii)
        return np.asarray((2 * radii).round().clip(min=2) / 2)

    @cached_property
    def reach(self) -> Floats:
        """How far each mark extends, with its rings and signs."""
        return self.radii + np.where(self.selected, SELECTION_RING + 1, self.diagram.trimmings)

    @cached_property
    def in_view(self) -> Mask:
        return np.asarray(self.sides(self.points, margin=20) == 0)

    @cached_property
    def hulls(self) -> list[Hull]:
        """Those of the islands in view."""
        islands = self.diagram.islands
        if not islands:
            return []
        rims = np.array([island.rim for island in islands]) * self.scale + self.sight.origin
        outlines = rims + _HULL_PADDING * min(self.scale, 1.25) + self.far * 2 * HULL_DIRECTIONS
        seen = np.bitwise_and.reduce(self.sides(outlines), axis=1) == 0
        counted = self.active, self.active & self.diagram.stale
        return [
            Hull(island, outline, *(int(np.count_nonzero(one[island.members])) for one in counted))
            for island, outline in zip(compress(islands, seen), outlines[seen], strict=True)
        ]

    @cached_property
    def shown_links(self) -> Mask:
        diagram, sides = self.diagram, self.sides(self.points)
        if self.links is Links.NONE:
            return np.zeros_like(diagram.stored)
        shown: Mask = sides[diagram.sources] & sides[diagram.targets] == 0
        if not self.active.all():
            shown &= self.active[diagram.sources] & self.active[diagram.targets]
        return shown & diagram.stored if self.links is Links.STORED else shown

    def lengths(self, links: Indices) -> Floats:
        diagram = self.diagram
        return np.abs(self.points[diagram.sources[links]] - self.points[diagram.targets[links]])

    def links_of(self, entries: Mask) -> Indices:
        touching = entries[self.diagram.sources] | entries[self.diagram.targets]
        return np.flatnonzero(self.shown_links & touching)

    def curves(self, links: Indices, steps: int) -> Points:
        """A row of `steps + 1` points along each link, from rim to rim.

        Links bow to their left, which parts a pair that run both ways, and takes them around the
        entries that lie in a line between their ends.
        """
        sources, targets = self.diagram.sources[links], self.diagram.targets[links]
        start, end = self.points[sources], self.points[targets]
        bow = np.minimum(_BOW * np.abs(end - start), _MOST_BOW) if steps > 1 else 0
        control = (start + end) / 2 - 2j * bow * unit(end - start)
        start = start + unit(control - start) * (self.reach[sources] + 1)
        end = end + unit(control - end) * (self.reach[targets] + 2)
        t = np.linspace(0, 1, steps + 1)
        weights = np.array([(1 - t) ** 2, 2 * t * (1 - t), t**2])
        return np.asarray(np.einsum("ie,it->et", [start, control, end], weights))

    def sides(self, points: Points, margin: float = 0) -> NDArray[np.uint8]:
        """For each point, a bit for each side of the view that it lies beyond."""
        x, y = points.real, points.imag
        beyond = x < -margin, x > self.width + margin, y < -margin, y > self.height + margin
        left, right, above, below = (one.view(np.uint8) for one in beyond)
        return np.asarray(left + 2 * right + 4 * above + 8 * below, np.uint8)

    def row_at(self, point: complex, *, within: float) -> int | None:
        """A speck is no target, or there would be nowhere to take hold of the view."""
        return self.row_near(
            point, self.active & self.selected if self.far else self.active, within
        )

    def row_near(self, point: complex, among: Mask, within: float = np.inf) -> int | None:
        rows = np.flatnonzero(among)
        gaps = np.abs(self.points[rows] - point) - self.radii[rows]
        return int(rows[gaps.argmin()]) if (gaps < within).any() else None

    def conflict_near(self, point: complex, *, within: float) -> EntryConflict | None:
        links = np.flatnonzero(self.shown_links & self.diagram.contradicts)
        if not len(links):
            return None
        curves = self.curves(links, _HIT_STEPS)
        starts, steps = curves[:, :-1], np.diff(curves)
        along = ((point - starts) * steps.conj()).real / (np.abs(steps) ** 2).clip(min=1e-9)
        gaps = np.abs(starts + along.clip(0, 1) * steps - point).min(axis=1)
        return self.diagram.conflicts[links[gaps.argmin()]] if gaps.min() < within else None

    def row_towards(self, start: complex, direction: complex, among: Mask) -> int | None:
        """The nearest entry that way, favouring those that lie straight ahead."""
        offsets = (self.points - start) / direction
        ahead, aside = offsets.real, np.abs(offsets.imag)
        costs = np.where(among & (ahead > 0.25 * aside), ahead + 2 * aside, np.inf)
        return int(costs.argmin()) if np.isfinite(costs).any() else None


def unit(vectors: Points) -> Points:
    return np.asarray(np.exp(1j * np.angle(vectors)), np.complex128)
