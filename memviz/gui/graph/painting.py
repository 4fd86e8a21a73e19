"""Drawing one frame of the graph."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen

from memviz.gui.graph.colouring import Colouring
from memviz.gui.graph.frame import FEW, Frame, Hull
from memviz.gui.graph.geometry import Points
from memviz.gui.graph.labels import Label, Letterings, Role
from memviz.gui.graph.lights import paint_glow
from memviz.gui.graph.specks import paint_specks
from memviz.gui.graph.sprites import paint_sprites
from memviz.gui.graph.strokes import paint_highlighted_links, paint_links, polygon, tint
from memviz.gui.theme import blend, theme
from memviz.model.entry import EntryId

_FADED = 0.13
_PALE = 0.4


def paint_frame(
    painter: QPainter,
    frame: Frame,
    colouring: Colouring,
    labels: Sequence[Label],
    letterings: Letterings,
    activation: Mapping[EntryId, float],
) -> Iterator[None]:
    """It yields wherever it can pause. From afar, only what is singled out keeps its full mark."""
    paint_crowd = paint_specks if frame.distant else paint_sprites
    paint_crowd(painter, frame, colouring, ~frame.active, _FADED)
    yield
    paint_links(painter, frame)
    yield
    veil_labels(painter, labels)
    if frame.selected.any():
        paint_highlighted_links(painter, frame, frame.links_of(frame.selected))
        veil_labels(painter, labels)
    for hull in frame.hulls:
        yield
        paint_hull(painter, frame, hull)
    yield
    paint_glow(painter, frame, activation)
    marked = full = frame.active & ~frame.pale
    (paint_specks if frame.far else paint_sprites)(painter, frame, colouring, frame.pale, _PALE)
    if frame.far:
        marked = marked & frame.selected & (np.count_nonzero(frame.selected) <= FEW)
        paint_specks(painter, frame, colouring, full)
    yield
    paint_sprites(painter, frame, colouring, marked)
    for label in labels:
        yield
        paint_label(painter, frame, label, letterings)


def veil_labels(painter: QPainter, labels: Sequence[Label]) -> None:
    """Dim the links behind the words. Hulls must come after, to tint these patches too."""
    veil = tint(theme().colours.canvas, 0.62)
    for label in labels:
        painter.fillRect(label.box.adjusted(1, 0, -1, 0), veil)


def paint_hull(painter: QPainter, frame: Frame, hull: Hull) -> None:
    colours = theme().colours
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tint(colours.dim, 0.075 if hull.active else 0.025))
    painter.drawConvexPolygon(polygon(hull.outline))
    if frame.crowded and hull.stale:
        painter.setPen(QPen(QColor(colours.stale), 2, c=Qt.PenCapStyle.RoundCap))
        painter.drawPolyline(polygon(_arc(hull.outline, hull.stale / hull.active)))


def paint_label(painter: QPainter, frame: Frame, label: Label, letterings: Letterings) -> None:
    colours, box = theme().colours, label.box
    if label.plate:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(tint(colours.canvas, 0.86))
        painter.drawRoundedRect(box, 4, 4)
    painter.setPen(QColor(_ink(frame, label)))
    letterings.of(label.role).paint(painter, label.block, box)
    if label.below:
        painter.setPen(QColor(colours.stale if label.warns else colours.dim))
        letterings.titles.paint(painter, label.below, box.adjusted(0, label.block.height, 0, 0))


def _ink(frame: Frame, label: Label) -> str:
    colours, diagram = theme().colours, frame.diagram
    match label.role:
        case Role.CAPTION:
            return colours.text if frame.crowded else colours.dim
        case Role.LINK:
            return colours.conflict if diagram.contradicts[label.row] else colours.accent
        case Role.TITLE if frame.pale[label.row]:
            return blend(colours.dim, colours.canvas, 0.75)
        case Role.TITLE:
            stands_out = frame.selected[label.row] or diagram.doubted[label.row]
            return colours.text if stands_out else blend(colours.text, colours.dim, 0.3)


def _arc(outline: Points, share: float) -> Points:
    """That share of an outline's length, clockwise from its top."""
    from_top = np.roll(outline, len(outline) // 4)
    loop = np.append(from_top, from_top[0])
    along = np.append(0, np.abs(np.diff(loop)).cumsum())
    end = share * along[-1]
    return np.append(loop[along < end], np.interp(end, along, loop))
