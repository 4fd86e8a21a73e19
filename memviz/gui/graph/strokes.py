"""Drawing links."""

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

from memviz.gui.graph.frame import Frame, unit
from memviz.gui.graph.geometry import Indices, Points
from memviz.gui.theme import theme

_MOST_DRAWN = 1200
_MOST_CURVED = 400
_MOST_BOLD = 120
_ARROW_SCALE = 0.42
_STEPS = 12
_LONG = 260


def paint_links(painter: QPainter, frame: Frame) -> None:
    diagram, colours = frame.diagram, theme().colours
    shown = np.flatnonzero(frame.shown_links)
    disputes = shown[diagram.contradicts[shown]]
    # Between specks, a link would be one more speck.
    shown = shown[:0] if frame.far else shown[~diagram.contradicts[shown]]
    faint = ~diagram.stored[shown]
    if len(diagram.edges) > _MOST_CURVED:
        # In a large graph, links that pass through the view are noise, and long ones nearly so.
        shown = shown[frame.in_view[diagram.sources[shown]] | frame.in_view[diagram.targets[shown]]]
        faint = ~diagram.stored[shown] | (frame.lengths(shown) > _LONG)
    # The more links there are, the fainter each must be for the marks to stand out.
    strength = float(np.clip((80 / max(len(shown), 1)) ** 0.4, 0.4, 1))
    steps = _STEPS if len(shown) <= _MOST_CURVED else 1
    # A hairline is one device pixel wide, so it needs more ink on a dense screen.
    ink = strength * painter.device().devicePixelRatioF() ** 0.7

    curves = frame.curves(_shortest(frame, shown[faint]), steps)
    _paint_hairlines(painter, curves, tint(colours.dim, 0.15 * ink))
    curves = frame.curves(_shortest(frame, shown[~faint]), steps)
    _paint_hairlines(painter, curves, tint(colours.dim, 0.42 * ink))
    if frame.scale >= _ARROW_SCALE:
        _paint_arrowheads(painter, curves[:_MOST_CURVED], tint(colours.dim, 0.65 * strength), 6)

    disputes = _shortest(frame, disputes)[:_MOST_BOLD]
    if frame.far:
        _paint_hairlines(painter, frame.curves(disputes, _STEPS), tint(colours.conflict, 0.3 * ink))
    else:
        colour = tint(colours.conflict, strength)
        _paint_bold(painter, frame, disputes, colour, min(1.2, 2 * strength))


def paint_highlighted_links(painter: QPainter, frame: Frame, links: Indices) -> None:
    diagram, colours = frame.diagram, theme().colours
    links = _shortest(frame, links)[:_MOST_BOLD]
    stored, disputed = diagram.stored[links], diagram.contradicts[links]
    _paint_bold(painter, frame, links[~stored], tint(colours.accent, 0.4), 1)
    _paint_bold(painter, frame, links[stored & ~disputed], QColor(colours.accent), 1.5)
    _paint_bold(painter, frame, links[disputed], QColor(colours.conflict), 1.6)


def tint(colour: str, opacity: float) -> QColor:
    tinted = QColor(colour)
    tinted.setAlphaF(min(opacity, 1))
    return tinted


def polygon(points: Points) -> QPolygonF:
    shape: QPolygonF = create_qpolygonf(len(points))
    ndarray_from_qpolygonf(shape).view(np.complex128)[:, 0] = points
    return shape


def _shortest(frame: Frame, links: Indices) -> Indices:
    """As many of `links` as can be drawn smoothly. Long ones cost most and show least."""
    return links[np.argsort(frame.lengths(links))[:_MOST_DRAWN]]


def _paint_hairlines(painter: QPainter, curves: Points, colour: QColor) -> None:
    if not len(curves):
        return
    segments = np.stack([curves[:, :-1], curves[:, 1:]], axis=-1).reshape(-1, 2)
    lines = PrimitiveArray(QLineF, 4)
    lines.resize(len(segments))
    lines.ndarray().view(np.complex128)[:] = segments
    painter.setPen(QPen(colour, 0, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap))
    painter.drawLines(*lines.drawargs())


def _paint_bold(
    painter: QPainter, frame: Frame, links: Indices, colour: QColor, width: float
) -> None:
    curves = frame.curves(links, 2 * _STEPS)
    for link, curve in zip(links, curves, strict=True):
        style = Qt.PenStyle.DashLine if frame.diagram.contradicts[link] else Qt.PenStyle.SolidLine
        painter.setPen(QPen(colour, width, style, Qt.PenCapStyle.FlatCap))
        painter.drawPolyline(polygon(curve))
    size = (3 + 3 * width) * min(1, frame.scale / _ARROW_SCALE)
    directed = frame.diagram.stored & ~frame.diagram.contradicts
    _paint_arrowheads(painter, curves[directed[links]], colour, size)


def _paint_arrowheads(painter: QPainter, curves: Points, colour: QColor, size: float) -> None:
    tips, headings = curves[:, -1], unit(curves[:, -1] - curves[:, -2])
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    for head in tips[:, None] + np.outer(headings * size, [0.15, -0.9 + 0.42j, -0.9 - 0.42j]):
        painter.drawConvexPolygon(polygon(head))
