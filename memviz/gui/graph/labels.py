"""Choosing which words appear on the graph, and where, so that none covers anything."""

from collections.abc import Iterator
from enum import Enum, auto
from itertools import product
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QFont

from memviz.gui.graph.frame import FEW, Frame, Hull
from memviz.gui.graph.geometry import Indices, Mask, Points, bounds
from memviz.gui.graph.lattice import COLUMN
from memviz.gui.graph.lettering import Block, Lettering
from memviz.gui.importing.naming import short_title

_MOST_CAPTIONS = 100
_MOST_LINK_NAMES = 24
_EDGE = 3
_SIDE_GAP = 3
_CAPTION_WIDTH = 200
_NARROWEST_NAMED = 14
_WORRYING = 0.2
_LEAST_ROOM = complex(72, 14)

Spots = Iterator[tuple[Block, complex]]
"""Ways to set a text, best first, each with the point at its centre."""


class Role(Enum):
    TITLE = auto()
    CAPTION = auto()
    LINK = auto()


class Label(NamedTuple):
    role: Role
    row: int
    """The entry or link that it names. For a caption, one member of the topic."""
    block: Block
    box: QRectF
    below: Block | None = None
    """Under a caption, its topic's share of stale entries."""
    warns: bool = False
    plate: bool = False
    """It lies over its topic's entries, on a ground of its own."""


class Letterings(NamedTuple):
    titles: Lettering
    captions: Lettering

    @classmethod
    def like(cls, font: QFont) -> "Letterings":
        return cls(Lettering(font), Lettering(font, caption=True))

    def of(self, role: Role) -> Lettering:
        return self.captions if role is Role.CAPTION else self.titles


def place_labels(frame: Frame, letterings: Letterings) -> Iterator[Label]:
    """Captions first, then selected and doubted entries, the links selected, and the rest."""
    return filter(None, _attempts(frame, letterings))


def _attempts(frame: Frame, letterings: Letterings) -> Iterator[Label | None]:
    board, titles = _Board(frame), letterings.titles
    for hull in [hull for hull in frame.hulls if hull.active][:_MOST_CAPTIONS]:
        yield _place_caption(board, frame, hull, letterings)

    rows = _rows_to_name(frame)
    urgent = (frame.selected | frame.diagram.doubted & frame.matching)[rows]
    yield from _place_titles(board, frame, rows[urgent], titles)

    links = frame.links_of(frame.selected) if frame.selected.any() else rows[:0]
    links = links[frame.diagram.stored[links]][:_MOST_LINK_NAMES]
    for link, curve in zip(links, frame.curves(links, 20), strict=True):
        block = titles.wrap(frame.diagram.edges[link].type.replace("_", " "), _CAPTION_WIDTH, 1)
        yield board.place(Role.LINK, link, _link_spots(block, curve.tolist()))

    yield from _place_titles(board, frame, rows[~urgent], titles)


class _Board:
    """Which pixels are taken."""

    def __init__(self, frame: Frame) -> None:
        self._width, self._height = frame.width, frame.height
        self._singled_out = np.zeros((frame.height, frame.width), bool)
        """By words and selected marks, which not even a plate may cover."""
        marked = frame.active & frame.in_view
        _cover(self._singled_out, frame, np.flatnonzero(marked & frame.selected)[:FEW])
        self._taken = self._singled_out.copy()
        if not frame.far:
            _cover(self._taken, frame, np.flatnonzero(marked))

    def has_room_beside(self, frame: Frame, row: int) -> bool:
        point, gap = complex(frame.points[row]), float(frame.reach[row]) + 2
        across, down = gap + _LEAST_ROOM.real / 2, 1j * (gap + _LEAST_ROOM.imag / 2)
        for step in down, across, -across, -down:
            start, end = (point + step + way * _LEAST_ROOM / 2 for way in (-1, 1))
            left, top = max(round(start.real), 0), max(round(start.imag), 0)
            if not self._taken[top : max(round(end.imag), 0), left : max(round(end.real), 0)].any():
                return True
        return False

    def place(
        self,
        role: Role,
        row: int,
        spots: Spots,
        below: Block | None = None,
        *,
        warns: bool = False,
        plate: bool = False,
    ) -> Label | None:
        obstacles = self._singled_out if plate else self._taken
        for block, centre in spots:
            blocks = (block, below) if below else (block,)
            width = int(max(one.width for one in blocks)) + 1 + 2 * _SIDE_GAP
            height = int(sum(one.height for one in blocks))
            left, top = round(centre.real - width / 2), round(centre.imag - height / 2)
            # A label at the side of the view may slide a little rather than be dropped.
            inside = max(_EDGE, min(left, self._width - _EDGE - width))
            if abs(inside - left) > width / 3 or inside + width > self._width:
                continue
            if not _EDGE <= top <= self._height - _EDGE - height:
                continue
            area = np.s_[top : top + height, inside : inside + width]
            if not obstacles[area].any():
                self._taken[area] = self._singled_out[area] = True
                box = QRectF(inside, top, width, height)
                return Label(role, int(row), block, box, below, warns, plate)
        return None


def _cover(pixels: Mask, frame: Frame, rows: Indices) -> None:
    points, reach = frame.points[rows], frame.reach[rows]
    sides = points.real - reach, points.imag - reach, points.real + reach, points.imag + reach
    for left, top, right, bottom in np.floor(sides).clip(min=-1).astype(int).T.tolist():
        pixels[max(top, 0) : bottom + 1, max(left, 0) : right + 1] = True


def _place_caption(board: _Board, frame: Frame, hull: Hull, letterings: Letterings) -> Label | None:
    """Its share of stale entries goes with it, where that cannot be seen from their marks."""
    topic, row, share = hull.island.topic, hull.island.members[0], hull.stale / hull.active
    below = letterings.titles.wrap(_stale_share(share), _CAPTION_WIDTH, 1)
    warns = round(share, 2) >= _WORRYING
    plates = [frame.far]
    if frame.crowded and not frame.far:
        # Hemmed in by other topics, or with its top out of view, it has nowhere else for its name.
        plates.append(True)
    for extra, plate in product((below, None) if frame.crowded else (None,), plates):
        if plate:
            spots = _plate_spots(frame, topic, hull.outline, letterings.captions)
        else:
            rise = extra.height / 2 if extra else 0
            spots = _caption_spots(frame, topic, hull.outline, letterings.captions, rise)
        if label := board.place(Role.CAPTION, row, spots, extra, warns=warns, plate=plate):
            return label
    return None


def _stale_share(share: float) -> str:
    if not share:
        return "none stale"
    return "<1% stale" if share < 0.01 else f"{share:.0%} stale"


def _place_titles(
    board: _Board, frame: Frame, rows: Indices, lettering: Lettering
) -> Iterator[Label | None]:
    if len(frame.diagram.ids) > FEW:
        # Setting a title is slow, and most marks in a large topic have no room for one.
        roomy = (frame.selected[row] or board.has_room_beside(frame, row) for row in rows)
        rows = rows[np.fromiter(roomy, bool)]
    # Everyone gets a try at the gap below their own mark before anyone takes a neighbour's.
    unnamed = []
    for row in rows:
        if label := board.place(Role.TITLE, row, _title_spots(frame, row, lettering, modest=True)):
            yield label
        else:
            unnamed.append(row)
    for row in unnamed:
        yield board.place(Role.TITLE, row, _title_spots(frame, row, lettering))


def _rows_to_name(frame: Frame) -> Indices:
    named = frame.active & (frame.sides(frame.points) == 0)
    if frame.crowded:
        # Of a large selection, the titles would hide the topics.
        named &= frame.selected & (np.count_nonzero(frame.selected) <= FEW)
    rows: Indices = frame.diagram.by_priority[named[frame.diagram.by_priority]]
    return rows[np.lexsort((frame.related[rows], ~frame.selected[rows]))][:FEW]


def _title_spots(frame: Frame, row: int, lettering: Lettering, *, modest: bool = False) -> Spots:
    title = short_title(frame.diagram.entries[row].entry)
    point, gap = complex(frame.points[row]), float(frame.reach[row]) + 2
    # In steps, so that zooming finds most titles already set.
    own = int(min(max(2 * COLUMN * frame.scale - 20, 80), 220)) // 8 * 8
    shapes = [(own, 2), (own - 16, 2), (own + 24, 2)]
    if not modest:
        shapes += [(own + 64, 2), (own + 96, 1), (own - 8, 3), (own, 1), (64, 1)]
    blocks = list(dict.fromkeys(lettering.wrap(title, *shape) for shape in shapes))
    for block in sorted(blocks, key=lambda block: not block.whole):
        down, across = 1j * (gap + block.height / 2), gap + block.width / 2 + _SIDE_GAP + 1
        yield block, point + down
        if not modest:
            yield from ((block, point + step) for step in (across, -across, -down))
        for slide in (8, -8) if modest else (8, -8, across / 2, -across / 2):
            yield block, point + down + slide


def _plate_spots(frame: Frame, topic: str, outline: Points, lettering: Lettering) -> Spots:
    """Over the entries, in the middle of as much of the hull as is in view."""
    top_left, bottom_right = bounds(outline)
    left, right = max(top_left.real, 0), min(bottom_right.real, frame.width)
    top, bottom = max(top_left.imag, 0), min(bottom_right.imag, frame.height)
    if min(right - left, bottom - top) < _NARROWEST_NAMED:
        return
    whole = lettering.wrap(topic.upper(), _CAPTION_WIDTH, 1)
    short = lettering.wrap((topic.rpartition("/")[2] or topic).upper(), _CAPTION_WIDTH, 1)
    middle, size = complex(left + right, top + bottom) / 2, min(right - left, bottom - top)
    for step in 0, -0.15j, 0.15j, -0.15, 0.15:
        yield whole if whole.width < 0.8 * (right - left) else short, middle + step * size


def _caption_spots(
    frame: Frame, topic: str, outline: Points, lettering: Lettering, rise: float
) -> Spots:
    """Only ever at the top: below its hull, a caption would seem to name the next one down."""
    within = outline[(outline.real >= 0) & (outline.real <= frame.width)]
    top_left, bottom_right = bounds(within if len(within) else outline)
    left, right = max(top_left.real, 0), min(bottom_right.real, frame.width)
    for text in dict.fromkeys([topic, topic.rpartition("/")[2] or topic]):
        block = lettering.wrap(text.upper(), _CAPTION_WIDTH, 1)
        half = block.height / 2 + 2 + rise
        y = max(top_left.imag - half, half + _EDGE)
        for slide in 0, 0.15, -0.15:
            for drop in 0, half / 2, half, -half / 2:
                yield block, complex((left + right) / 2 + slide * (right - left), y + drop)


def _link_spots(block: Block, points: list[complex]) -> Spots:
    middle_first = sorted(range(2, len(points) - 2), key=lambda at: abs(at - len(points) // 2))
    for step in 0, -1j * block.height, 1j * block.height, block.width / 2, -block.width / 2:
        yield from ((block, points[at] + step) for at in middle_first)
