"""The mark that stands for an entry, in the graph and wherever else it is named."""

import cmath
from enum import Enum, auto
from functools import cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap, QPolygonF

from memviz.gui.theme import Colours, theme
from memviz.model.states import Backing, Freshness, Standing
from memviz.recall.served import Served, trust_of

_ICON_SIZE = 16
_ICON_SCALES = 1, 1.25, 1.5, 2, 3
_SMALLEST_SIGNED = 3.5


class Shape(Enum):
    ROUND = auto()
    SQUARE = auto()
    """A pointer to a decision record."""
    STRUCK = auto()
    """One whose record is withdrawn."""


def shape_of(served: Served) -> Shape:
    if not served.entry.pointer:
        return Shape.ROUND
    return Shape.STRUCK if served.withdrawal else Shape.SQUARE


def fill_of(served: Served) -> Standing:
    """A record's own words are solid, since the people who wrote it stand behind them."""
    return legend_of(trust_of(served))[0]


def legend_of(trust: Standing | Backing) -> tuple[Standing, Shape]:
    if isinstance(trust, Standing):
        return trust, Shape.ROUND
    return Standing.CONFIRMED, Shape.SQUARE if trust is Backing.RECORD else Shape.STRUCK


def freshness_colour(served: Served) -> str:
    colours = theme().colours
    retired = served.record.deleted or (served.withdrawal and served.freshness.holds)
    return colours.expired if retired else colours.of(served.freshness)


def paint_mark(
    painter: QPainter,
    centre: QPointF,
    radius: float,
    colour: str,
    standing: Standing = Standing.CONFIRMED,
    freshness: Freshness = Freshness.FRESH,
    shape: Shape = Shape.ROUND,
) -> None:
    """Hollow, solid, or solid with a ring. The ring lies outside `radius`: see `mark_reach`."""
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(centre)
    ink = QColor(colour)
    if standing is Standing.UNCONFIRMED or shape is Shape.STRUCK:
        _paint_ring(painter, radius, min(2.0, radius * 0.3), ink, shape)
    else:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        paint_outline(painter, QPointF(), radius, shape)
        if standing is Standing.PERSON:
            _paint_ring(painter, mark_reach(radius), min(1.2, radius * 0.22), ink, shape)
        ink = QColor("#14171c" if _is_bright(ink) else "#ffffff")
    if freshness.disproved and radius >= _SMALLEST_SIGNED:
        _paint_sign(painter, radius, ink, freshness)
    elif shape is Shape.STRUCK:
        painter.drawLine(QLineF(-radius * 0.7, radius * 0.7, radius * 0.7, -radius * 0.7))
    painter.restore()


def paint_outline(painter: QPainter, centre: QPointF, radius: float, shape: Shape) -> None:
    """With the painter's own pen and brush."""
    if shape is Shape.ROUND:
        painter.drawEllipse(centre, radius, radius)
    else:
        corner = QPointF(radius, radius) * 0.94
        painter.drawRoundedRect(QRectF(centre - corner, centre + corner), radius / 4, radius / 4)


def paint_verified(painter: QPainter, centre: QPointF, radius: float) -> None:
    """The tick that a team verified entry wears on its mark of this radius."""
    _paint_tick(painter, centre + QPointF(radius, -radius) * 0.8, min(4.6, radius), theme().colours)


def paint_core(painter: QPainter, centre: QPointF, radius: float) -> None:
    """The star of an entry that is pinned in briefings. In the graph, a pin holds a position."""
    colours, size = theme().colours, min(5.6, radius * 1.1)
    centre = centre + QPointF(radius, radius) * 0.8
    tips = (cmath.rect(size / (1 + n % 2), cmath.pi * (n / 5 - 0.5)) for n in range(10))
    star = QPolygonF([centre + QPointF(tip.real, tip.imag) for tip in tips])
    painter.setBrush(QColor(colours.text))
    for pen in QPen(QColor(colours.canvas), 2), QPen(Qt.PenStyle.NoPen):
        painter.setPen(pen)
        painter.drawPolygon(star)


def mark_reach(radius: float) -> float:
    """How far from its centre a mark of this radius can paint."""
    return radius + min(3.0, radius * 0.5)


@cache
def mark_icon(
    colour: str,
    standing: Standing = Standing.CONFIRMED,
    freshness: Freshness = Freshness.FRESH,
    shape: Shape = Shape.ROUND,
) -> QIcon:
    radius = 6 if freshness.disproved and standing is not Standing.PERSON else 5
    icon = QIcon()
    for scale in _ICON_SCALES:
        pixmap = _blank(scale)
        with QPainter(pixmap) as painter:
            centre = QPointF(_ICON_SIZE / 2, _ICON_SIZE / 2)
            paint_mark(painter, centre, radius, colour, standing, freshness, shape)
        # Without a pixmap of its own for a selected row, the style would tint this one.
        for mode in QIcon.Mode.Normal, QIcon.Mode.Selected:
            icon.addPixmap(pixmap, mode)
    return icon


def served_icon(served: Served) -> QIcon:
    return mark_icon(freshness_colour(served), fill_of(served), served.freshness, shape_of(served))


def verified_icon() -> QIcon:
    return _tick_icon(theme().colours)


def conflict_icon() -> QIcon:
    return mark_icon(theme().colours.conflict)


@cache
def _tick_icon(colours: Colours) -> QIcon:
    icon = QIcon()
    for scale in _ICON_SCALES:
        pixmap = _blank(scale)
        with QPainter(pixmap) as painter:
            _paint_tick(painter, QPointF(_ICON_SIZE / 2, _ICON_SIZE / 2), 6, colours)
        icon.addPixmap(pixmap)
    return icon


def _blank(scale: float) -> QPixmap:
    pixmap = QPixmap(round(_ICON_SIZE * scale), round(_ICON_SIZE * scale))
    pixmap.setDevicePixelRatio(scale)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


def _paint_tick(painter: QPainter, centre: QPointF, radius: float, colours: Colours) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.translate(centre)
    painter.scale(radius, radius)
    painter.setPen(QPen(QColor(colours.canvas), 0.2))
    painter.setBrush(QColor(colours.accent))
    painter.drawEllipse(QPointF(), 1, 1)
    ink = QColor(colours.on_accent)
    painter.setPen(QPen(ink, 0.26, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    painter.drawLines([QLineF(-0.42, 0.02, -0.12, 0.32), QLineF(-0.12, 0.32, 0.42, -0.28)])
    painter.restore()


def _is_bright(colour: QColor) -> bool:
    return 0.3 * colour.redF() + 0.59 * colour.greenF() + 0.11 * colour.blueF() > 0.53


def _paint_ring(painter: QPainter, outer: float, width: float, ink: QColor, shape: Shape) -> None:
    painter.setPen(QPen(ink, width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    paint_outline(painter, QPointF(), outer - width / 2, shape)


def _paint_sign(painter: QPainter, radius: float, ink: QColor, freshness: Freshness) -> None:
    painter.scale(radius, radius)
    painter.setPen(QPen(ink, 0.25, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap))
    if freshness is Freshness.BROKEN:
        painter.drawLines([QLineF(-0.29, -0.29, 0.29, 0.29), QLineF(-0.29, 0.29, 0.29, -0.29)])
    else:
        painter.drawLine(QLineF(0, -0.42, 0, 0))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(ink)
        painter.drawEllipse(QPointF(0, 0.41), 0.15, 0.15)
