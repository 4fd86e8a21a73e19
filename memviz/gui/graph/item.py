"""The one graphics item that draws the whole graph."""

import time
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, replace

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QFont, QPainter, QPen, QPixmap, QRegion
from PySide6.QtWidgets import QStyleOptionGraphicsItem, QWidget

from memviz.gui.graph.choices import ColourBy, Links
from memviz.gui.graph.colouring import Colouring, colour_entries
from memviz.gui.graph.diagram import Diagram
from memviz.gui.graph.frame import Frame, Sight
from memviz.gui.graph.geometry import Mask, as_points
from memviz.gui.graph.labels import Label, Letterings, place_labels
from memviz.gui.graph.lights import Pulses
from memviz.gui.graph.painting import paint_frame
from memviz.gui.graph.strokes import paint_highlighted_links, polygon, tint
from memviz.gui.marks import paint_outline, shape_of
from memviz.gui.theme import theme
from memviz.model.entry import EntryId

MOST_LIVE = 400
"""A larger graph is drawn in slices between events, while its last picture stays on show."""

_REST_MS = 80
_SLICE_SECONDS = 0.004
_SURROUND = 3
_MOST_STRETCHED = 2.5


@dataclass(frozen=True, slots=True)
class _Picture:
    pixmap: QPixmap
    frame: Frame
    labels: list[Label]

    @property
    def sight(self) -> Sight:
        return self.frame.sight

    def box_in(self, sight: Sight) -> QRectF:
        stretch = sight.scale / self.sight.scale
        corner = sight.origin - self.sight.origin * stretch
        size = self.pixmap.deviceIndependentSize() * stretch
        return QRectF(QPointF(corner.real, corner.imag), size)

    def paint(self, painter: QPainter, sight: Sight) -> None:
        painter.drawPixmap(self.box_in(sight), self.pixmap, QRectF(self.pixmap.rect()))


class GraphItem(pg.GraphicsObject):  # type: ignore[misc]
    """Call `redraw` after changing an attribute, or just `update` for `hovered` and `lasso`.

    Those and the pulses are painted over a kept picture, so they cost little in any graph. Marks
    and words keep their size at any zoom, so the item's coordinates are the viewport's pixels.
    """

    def __init__(self, font: QFont) -> None:
        super().__init__()
        self.matches: Set[EntryId] | None = None
        self.related: Set[EntryId] = frozenset()
        self.selection: list[EntryId] = []
        self.activation: Mapping[EntryId, float] = {}
        self.links = Links.ALL
        self.dragged = 0j
        """How far the selection is from its place, during a drag."""
        self.hovered: EntryId | None = None
        self.lasso: list[complex] = []
        self.pulses = Pulses(self)
        self.pulses.ticked.connect(self.update)
        self._sight = Sight(1, 1, 1, 0j)
        self._rest = QTimer(self, singleShot=True, interval=_REST_MS)
        self._rest.timeout.connect(self.update)
        self._drawing: Iterator[_Picture | None] | None = None
        self._slices = QTimer(self, interval=0)
        self._slices.timeout.connect(self._draw_slice)
        self._frame: Frame | None = None
        self._labels: list[Label] | None = None
        self._picture: _Picture | None = None
        self._surround: _Picture | None = None
        """The view from further away, for what a move brings in at the sides."""
        self._matched: tuple[Set[EntryId], Mask] | None = None
        self._letterings = Letterings.like(font)
        diagram = Diagram({}, (), {})
        self.set_diagram(diagram, colour_entries(diagram, ColourBy.FRESHNESS))

    def set_diagram(self, diagram: Diagram, colouring: Colouring) -> None:
        if self._picture and not self._picture.frame.diagram.ids:
            self._keep(None)
        self.diagram, self._colouring, self._matched = diagram, colouring, None
        self.redraw()

    def set_font(self, font: QFont) -> None:
        self._letterings = Letterings.like(font)
        self.redraw()

    def look(self, sight: Sight) -> None:
        if resized := (sight.width, sight.height) != (self._sight.width, self._sight.height):
            self.prepareGeometryChange()
        self._sight = sight
        self.redraw()
        if not (self.live or resized) and self._can_stretch():
            self._rest.start()

    def redraw(self) -> None:
        self._frame = self._labels = None
        self._rest.stop()
        if self.live:
            self._keep(None)
        self.update()

    def stop_drawing(self) -> None:
        """The next paint begins again."""
        self._keep(self._picture)

    @property
    def live(self) -> bool:
        return len(self.diagram.ids) <= MOST_LIVE

    @property
    def busy(self) -> bool:
        return self._rest.isActive() or self._slices.isActive()

    @property
    def sharp(self) -> bool:
        """Whether what is on the screen was drawn for this very view."""
        return self._picture is not None and self._picture.frame is self._frame

    @property
    def frame(self) -> Frame:
        if self._frame is None:
            self._frame = self._frame_for(self._sight)
        return self._frame

    @property
    def labels(self) -> list[Label]:
        if self._picture and self.sharp:
            return self._picture.labels
        if self._labels is None:
            self._labels = list(place_labels(self.frame, self._letterings))
        return self._labels

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, self._sight.width, self._sight.height)

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        ratio = painter.device().devicePixelRatioF()
        self._catch_up(ratio)
        picture, moving = self._picture, self._rest.isActive() and self._can_stretch()
        if not (picture and (moving or picture.sight == self._sight)):
            painter.fillRect(self.boundingRect(), QColor(theme().colours.canvas))
        if not picture:
            return
        picture.paint(painter, self._sight)
        if picture.sight != self._sight:
            if moving or self._surround:
                self._fill_sides(painter, picture, ratio)
            return
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        self.pulses.paint(painter, self.frame)
        self._paint_hover(painter)
        if self.lasso:
            accent = theme().colours.accent
            painter.setPen(QPen(QColor(accent), 1, Qt.PenStyle.DashLine))
            painter.setBrush(tint(accent, 0.1))
            painter.drawPolygon(polygon(as_points(self.lasso)), Qt.FillRule.WindingFill)

    def _catch_up(self, ratio: float) -> None:
        """A picture that was begun is finished first, so that some always are."""
        picture = self._picture
        if picture and self.sharp and picture.pixmap.devicePixelRatio() == ratio:
            return
        if self.live:
            self._keep(_finished(self._render(self.frame, ratio)))
        elif not self.busy:
            self._drawing = self._render(self.frame, ratio)
            self._slices.start()

    def _draw_slice(self) -> None:
        end = time.perf_counter() + _SLICE_SECONDS
        for picture in self._drawing or ():
            if picture:
                break
            if time.perf_counter() > end:
                return
        else:
            # It failed, which was reported.
            self._slices.stop()
            return
        self._keep(picture)
        self.update()

    def _keep(self, picture: _Picture | None) -> None:
        self._picture, self._surround, self._drawing = picture, None, None
        self._slices.stop()

    def _can_stretch(self) -> bool:
        if not self._picture:
            return False
        box = self._picture.box_in(self._sight)
        margin = (_SURROUND - 1) / 2
        x, y = box.width() * margin, box.height() * margin
        covered = box.adjusted(-x, -y, x, y).contains(self.boundingRect())
        return covered and self._sight.scale <= self._picture.sight.scale * _MOST_STRETCHED

    def _fill_sides(self, painter: QPainter, picture: _Picture, ratio: float) -> None:
        inner = picture.box_in(self._sight).toAlignedRect().adjusted(1, 1, -1, -1)
        bare = QRegion(QRect(0, 0, self._sight.width, self._sight.height)) - QRegion(inner)
        if bare.isEmpty():
            return
        if self._surround is None:
            wide = self._frame_for(picture.sight.zoomed(1 / _SURROUND))
            rough = replace(wide, links=Links.NONE, rough=True)
            self._surround = _finished(self._render(rough, ratio))
        painter.setClipRegion(bare)
        self._surround.paint(painter, self._sight)

    def _frame_for(self, sight: Sight) -> Frame:
        diagram = self.diagram
        selected, related = diagram.mask(self.selection), diagram.mask(self.related)
        active, points = self._matching() | related, diagram.points
        if self.dragged:
            points = points + self.dragged * (selected & active)
        return Frame(
            diagram=diagram,
            sight=sight,
            points=points * sight.scale + sight.origin,
            active=active,
            related=related,
            selected=selected,
            links=self.links,
        )

    def _matching(self) -> Mask:
        if self.matches is None:
            return np.ones(len(self.diagram.ids), bool)
        if not self._matched or self._matched[0] is not self.matches:
            self._matched = self.matches, self.diagram.mask(self.matches)
        return self._matched[1]

    def _render(self, frame: Frame, ratio: float) -> Iterator[_Picture | None]:
        """None wherever it can pause, and in the end the picture."""
        colouring, letterings, activation = self._colouring, self._letterings, self.activation

        def steps() -> Iterator[_Picture | None]:
            labels = []
            for label in () if frame.rough else place_labels(frame, letterings):
                labels.append(label)
                yield None
            pixmap = QPixmap(round(frame.width * ratio), round(frame.height * ratio))
            pixmap.setDevicePixelRatio(ratio)
            pixmap.fill(QColor(theme().colours.canvas))
            with QPainter(pixmap) as painter:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, not frame.rough)
                yield from paint_frame(painter, frame, colouring, labels, letterings, activation)
            yield _Picture(pixmap, frame, labels)

        return steps()

    def _paint_hover(self, painter: QPainter) -> None:
        if self.hovered not in self.diagram.rows:
            return
        frame, row = self.frame, self.diagram.rows[self.hovered]
        if frame.selected[row] or not frame.active[row]:
            return
        paint_highlighted_links(painter, frame, frame.links_of(self.diagram.mask([self.hovered])))
        accent, point = theme().colours.accent, frame.points[row]
        painter.setPen(QPen(tint(accent, 0.7), 1.2))
        painter.setBrush(tint(accent, 0.12))
        radius = frame.radii[row] + 4.5
        shape = shape_of(self.diagram.entries[row])
        paint_outline(painter, QPointF(point.real, point.imag), radius, shape)


def _finished(steps: Iterator[_Picture | None]) -> _Picture:
    return next(filter(None, steps))
