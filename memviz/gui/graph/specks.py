"""Entries from afar, as specks of colour. numpy sets their pixels, at 20 times Qt's pace."""

import math

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QImage, QPainter

from memviz.gui.graph.colouring import Colouring
from memviz.gui.graph.frame import Frame
from memviz.gui.graph.geometry import Mask
from memviz.gui.theme import theme

_RADIUS = 19
"""In the diagram's units, where entries are about 65 apart."""
_SMALLEST, _LARGEST = 0.9, 3
"""In pixels. Lone pixels would shimmer."""


def paint_specks(
    painter: QPainter, frame: Frame, colouring: Colouring, which: Mask, opacity: float = 1
) -> None:
    rows = np.flatnonzero(which & frame.in_view)
    if not len(rows):
        return
    ratio = painter.device().devicePixelRatioF()
    radius = min(max(_RADIUS * frame.scale, _SMALLEST), _LARGEST) * ratio
    reach = math.ceil(radius - 0.5)
    points = frame.points[rows] * ratio
    x, y = (np.floor(axis).astype(np.intp) for axis in (points.real, points.imag))
    left, top = x.min() - reach, y.min() - reach
    pixels = np.zeros((y.max() + reach + 1 - top, x.max() + reach + 1 - left), np.uint32)
    height, width = pixels.shape
    centres = (y - top) * width + x - left

    inks = [QColor(ink).getRgb() for ink in (*colouring.inks, theme().colours.accent)]
    ink_of = np.where(frame.selected[rows], len(inks) - 1, colouring.ink_of[rows])
    down, across = np.mgrid[-reach : reach + 1, -reach : reach + 1].reshape(2, -1)
    covers = (radius + 0.5 - np.hypot(down, across)).clip(0, 1)
    # The faintest first, so that the rim of one speck does not cut into the next.
    for cover in np.unique(covers[covers > 0.1]):
        shades = _premultiplied(np.array(inks), cover * opacity)[ink_of]
        for offset in (down * width + across)[covers == cover]:
            pixels.ravel()[centres + offset] = shades

    image = QImage(pixels.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(ratio)
    painter.drawImage(QPointF(left / ratio, top / ratio), image)


def _premultiplied(inks: NDArray[np.intp], opacity: float) -> NDArray[np.uint32]:
    red, green, blue, alpha = (inks * opacity).astype(np.uint32).T
    return np.asarray(alpha << 24 | red << 16 | green << 8 | blue)
