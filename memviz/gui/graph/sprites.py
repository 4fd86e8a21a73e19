"""Marks drawn once and stamped many times."""

import math
from functools import lru_cache

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from memviz.gui.graph.colouring import Colouring
from memviz.gui.graph.frame import SELECTION_RING, Frame
from memviz.gui.graph.geometry import Mask
from memviz.gui.graph.looks import SMALLEST_DETAILED, Look, paint_look
from memviz.gui.marks import paint_outline
from memviz.gui.theme import Colours, blend, theme


def paint_sprites(
    painter: QPainter, frame: Frame, colouring: Colouring, which: Mask, opacity: float = 1
) -> None:
    rows, diagram = np.flatnonzero(which & frame.in_view), frame.diagram
    if not len(rows):
        return
    ratio, colours = painter.device().devicePixelRatioF(), theme().colours
    columns = frame.radii, diagram.look_of, colouring.ink_of, frame.selected
    keys = np.array([column[rows] for column in columns])
    order = np.lexsort(keys)
    starts = np.flatnonzero(np.diff(keys[:, order]).any(axis=0)) + 1
    stamps = PrimitiveArray(QPainter.PixmapFragment, 10)
    for alike in np.split(rows[order], starts):
        row = alike[0]
        look, ink = diagram.looks[diagram.look_of[row]], colouring.inks[colouring.ink_of[row]]
        radius, selected = float(frame.radii[row]), bool(frame.selected[row])
        sprite = _sprite(look, ink, radius, selected, ratio, colours)
        # On whole device pixels, a sprite is copied rather than resampled.
        centres = (frame.points[alike] * ratio).round() / ratio
        stamps.resize(len(alike))
        fragments = stamps.ndarray()
        fragments[:, 0], fragments[:, 1] = centres.real, centres.imag
        fragments[:, 2:] = 0, 0, sprite.width(), sprite.height(), 1 / ratio, 1 / ratio, 0, opacity
        first, count = stamps.drawargs()
        painter.drawPixmapFragments(first, count, sprite)


@lru_cache(maxsize=4096)
def _sprite(
    look: Look, ink: str, radius: float, selected: bool, ratio: float, colours: Colours
) -> QPixmap:
    half = math.ceil((radius + (8 if selected or look.pinned else look.trimming + 2)) * ratio)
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
        elif radius >= SMALLEST_DETAILED:
            # Hides the links that pass behind a hollow mark.
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.canvas))
            paint_outline(painter, QPointF(), radius - 0.5, look.shape)
        paint_look(painter, look, radius, ink, colours)
    return sprite
