"""Marks drawn once and stamped many times."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from memviz.gui.graph.diagram import Diagram
from memviz.gui.graph.frame import SELECTION_RING, Frame
from memviz.gui.graph.geometry import Mask
from memviz.gui.marks import (
    Shape,
    fill_of,
    paint_core,
    paint_mark,
    paint_outline,
    paint_verified,
    shape_of,
)
from memviz.gui.theme import Colours, blend, theme
from memviz.model.states import Freshness, Standing

_SMALLEST_DETAILED = 2.5


class _Look(NamedTuple):
    colour: str
    standing: Standing
    freshness: Freshness
    shape: Shape
    disputed: bool
    verified: bool
    core: bool
    pinned: bool


class Sprites:
    """The marks of one diagram, in one colouring."""

    def __init__(self, diagram: Diagram, colours: Sequence[str]) -> None:
        numbers: dict[_Look, int] = {}
        looks = (
            _Look(
                colour,
                fill_of(one),
                one.freshness,
                shape_of(one),
                bool(one.conflicts),
                one.verified,
                one.pinned,
                pinned,
            )
            for one, colour, pinned in zip(
                diagram.entries, colours, diagram.pinned.tolist(), strict=True
            )
        )
        self._numbers = np.array([numbers.setdefault(look, len(numbers)) for look in looks], int)
        self._looks = list(numbers)
        self._fragments = PrimitiveArray(QPainter.PixmapFragment, 10)

    def paint(self, painter: QPainter, frame: Frame, which: Mask, opacity: float = 1) -> None:
        rows = np.flatnonzero(which & frame.in_view)
        if not len(rows):
            return
        ratio, colours = painter.device().devicePixelRatioF(), theme().colours
        keys = np.array([frame.radii[rows], self._numbers[rows], frame.selected[rows]])
        order = np.lexsort(keys)
        starts = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
        for alike in np.split(rows[order], starts):
            row = alike[0]
            look, radius = self._looks[self._numbers[row]], float(frame.radii[row])
            sprite = _sprite(look, radius, bool(frame.selected[row]), ratio, colours)
            # On whole device pixels, a sprite is copied rather than resampled.
            centres = (frame.points[alike] * ratio).round() / ratio
            self._fragments.resize(len(alike))
            fragments = self._fragments.ndarray()
            fragments[:, 0], fragments[:, 1] = centres.real, centres.imag
            fragments[:, 2:] = (
                0,
                0,
                sprite.width(),
                sprite.height(),
                1 / ratio,
                1 / ratio,
                0,
                opacity,
            )
            first, count = self._fragments.drawargs()
            painter.drawPixmapFragments(first, count, sprite)


@lru_cache(maxsize=4096)
def _sprite(look: _Look, radius: float, selected: bool, ratio: float, colours: Colours) -> QPixmap:
    half = math.ceil((radius + (8 if selected or look.pinned else 5)) * ratio)
    sprite = QPixmap(2 * half, 2 * half)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(half, half)
        painter.scale(ratio, ratio)
        if selected:
            ring = radius + min(SELECTION_RING, radius)
            painter.setPen(QPen(QColor(colours.accent), min(1.6, radius / 2)))
            painter.setBrush(QColor(blend(colours.accent, colours.canvas, 0.22)))
            paint_outline(painter, QPointF(), ring, look.shape)
        elif radius >= _SMALLEST_DETAILED:
            # Hides the links that pass behind a hollow mark.
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.canvas))
            paint_outline(painter, QPointF(), radius - 0.5, look.shape)
        standing = look.standing if radius >= _SMALLEST_DETAILED else Standing.CONFIRMED
        paint_mark(painter, QPointF(), radius, look.colour, standing, look.freshness, look.shape)
        if look.disputed:
            _paint_conflict(painter, radius, colours)
        if look.verified and radius >= _SMALLEST_DETAILED:
            paint_verified(painter, QPointF(), radius)
        if look.core and radius >= _SMALLEST_DETAILED:
            paint_core(painter, QPointF(), radius)
        if look.pinned:
            _paint_pin(painter, radius, colours)
    return sprite


def _paint_conflict(painter: QPainter, radius: float, colours: Colours) -> None:
    centre, size = QPointF(radius, -radius) * 0.8, min(4.6, radius)
    corners = QPointF(size, 0), QPointF(0, size), QPointF(-size, 0), QPointF(0, -size)
    painter.setPen(QPen(QColor(colours.canvas), 1))
    painter.setBrush(QColor(colours.conflict))
    painter.drawPolygon(QPolygonF([centre + corner for corner in corners]))


def _paint_pin(painter: QPainter, radius: float, colours: Colours) -> None:
    size = min(1.0, radius / 5)
    tip = QPointF(-radius, -radius) * 0.5
    head = tip - QPointF(5, 5) * size
    painter.setPen(QPen(QColor(colours.text), 1.3 * size))
    painter.drawLine(QLineF(tip, head))
    painter.setBrush(QColor(colours.text))
    painter.drawEllipse(head, 1.9 * size, 1.9 * size)
