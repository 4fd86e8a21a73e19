"""All that an entry's mark shows but its colour and size, and painting that."""

from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from memviz.gui.marks import Shape, fill_of, paint_core, paint_mark, paint_verified, shape_of
from memviz.gui.theme import Colours
from memviz.model.states import Freshness, Standing
from memviz.recall.served import Served

SMALLEST_DETAILED = 2.5

_DOUBT = {Freshness.BROKEN: 3, Freshness.STALE: 2, Freshness.EXPIRED: 1}


class Look(NamedTuple):
    standing: Standing
    freshness: Freshness
    shape: Shape
    disputed: bool
    verified: bool
    core: bool
    note: bool
    pinned: bool

    @property
    def doubt(self) -> int:
        return _DOUBT.get(self.freshness, 0) + self.disputed

    @property
    def trimming(self) -> int:
        """How far a ring, a sign or a pin sticks out beyond the mark's radius."""
        signed = self.disputed or self.verified or self.core or self.note
        return 4 if self.pinned else 3 * (signed or self.standing is Standing.PERSON)


def look_of(served: Served, *, pinned: bool = False) -> Look:
    return Look(
        fill_of(served),
        served.freshness,
        shape_of(served),
        bool(served.conflicts),
        served.verified,
        served.pinned,
        bool(served.entry.lifetime),
        pinned,
    )


def paint_look(painter: QPainter, look: Look, radius: float, ink: str, colours: Colours) -> None:
    """Around the painter's origin."""
    detailed = radius >= SMALLEST_DETAILED
    standing = look.standing if detailed else Standing.CONFIRMED
    paint_mark(painter, QPointF(), radius, ink, standing, look.freshness, look.shape)
    if look.disputed:
        _paint_conflict(painter, radius, colours)
    if look.verified and detailed:
        paint_verified(painter, QPointF(), radius)
    if look.core and detailed:
        paint_core(painter, QPointF(), radius)
    if look.note and detailed:
        _paint_hourglass(painter, radius, colours)
    if look.pinned:
        _paint_pin(painter, radius, colours)


def _paint_conflict(painter: QPainter, radius: float, colours: Colours) -> None:
    centre, size = QPointF(radius, -radius) * 0.8, min(4.6, radius)
    corners = QPointF(size, 0), QPointF(0, size), QPointF(-size, 0), QPointF(0, -size)
    painter.setPen(QPen(QColor(colours.canvas), 1))
    painter.setBrush(QColor(colours.conflict))
    painter.drawPolygon(QPolygonF([centre + corner for corner in corners]))


def _paint_hourglass(painter: QPainter, radius: float, colours: Colours) -> None:
    centre, size = QPointF(-radius, radius) * 0.8, min(4.2, radius * 0.8)
    corners = (-0.8, -1), (0.8, -1), (0.14, 0), (0.8, 1), (-0.8, 1), (-0.14, 0)
    glass = QPolygonF([centre + QPointF(x, y) * size for x, y in corners])
    painter.setBrush(QColor(colours.text))
    for pen in QPen(QColor(colours.canvas), 2), QPen(Qt.PenStyle.NoPen):
        painter.setPen(pen)
        painter.drawPolygon(glass)


def _paint_pin(painter: QPainter, radius: float, colours: Colours) -> None:
    size = min(1.0, radius / 5)
    tip = QPointF(-radius, -radius) * 0.5
    head = tip - QPointF(5, 5) * size
    painter.setPen(QPen(QColor(colours.text), 1.3 * size))
    painter.drawLine(QLineF(tip, head))
    painter.setBrush(QColor(colours.text))
    painter.drawEllipse(head, 1.9 * size, 1.9 * size)
