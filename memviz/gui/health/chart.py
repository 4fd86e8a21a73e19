"""What the plots share: their look, and places in them that the pointer and the keys can choose."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import ceil

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFocusEvent, QHelpEvent, QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QGraphicsRectItem, QSizePolicy, QToolTip

from memviz.gui.graph.strokes import tint
from memviz.gui.parts import font, tip
from memviz.gui.theme import theme

_DOWN: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}
_ACROSS: dict[int, int] = {Qt.Key.Key_Right: 1, Qt.Key.Key_Left: -1}
_CHOOSING = Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space
_TICK_ROOM = 13
"""In characters."""


@dataclass(frozen=True, slots=True)
class Spot:
    area: QRectF
    """In the plot's own units."""
    words: str
    target: object


class Chart(pg.PlotWidget):  # type: ignore[misc]
    """`spots` has a row for each bar or day: the whole of it, then any parts."""

    chosen = Signal(object)
    upright = True
    """Whether the rows stand side by side."""

    def __init__(self, name: str, ground: str = "raised") -> None:
        # The base class calls resizeEvent before there is anything to show.
        self._ready = False
        super().__init__(background=None, enableMenu=False)
        self.spots: Sequence[Sequence[Spot]] = ()
        self.ground = ground
        self._cursor = 0, 0
        self._hovered: Spot | None = None
        self._mark = QGraphicsRectItem()
        self._mark.setZValue(10)
        self.plot_item = self.getPlotItem()
        self.plot_item.hideButtons()
        self.plot_item.setMouseEnabled(x=False, y=False)
        self.plot_item.disableAutoRange()
        self.plot_item.vb.addItem(self._mark, ignoreBounds=True)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self._ready = True
        theme().changed.connect(self.redraw)

    def draw(self) -> Sequence[Sequence[Spot]]:
        """Add the items, set the ranges, and return the spots."""
        raise NotImplementedError

    def label_axes(self) -> None:
        """For the present width."""
        raise NotImplementedError

    def redraw(self) -> None:
        colours = theme().colours
        self.setBackground(getattr(colours, self.ground))
        self.plot_item.clear()
        for side in "left", "right", "bottom":
            axis = self.plot_item.getAxis(side)
            axis.setPen(pg.mkPen(None))
            axis.setTickPen(pg.mkPen(colours.line))
            axis.setTextPen(colours.dim)
            axis.setStyle(tickFont=font(0.88), tickLength=0, hideOverlappingLabels=False)
        self.spots, self._hovered = self.draw(), None
        self.label_axes()
        self._move(*self._cursor)

    def rule(self, ticks: Sequence[tuple[float, str]]) -> None:
        """A scale on the left, with a faint line across for each of its values."""
        for value, _ in ticks:
            line = pg.InfiniteLine(value, angle=0, pen=pg.mkPen(theme().colours.line))
            line.setZValue(-1)
            self.plot_item.addItem(line)
        axis = self.plot_item.getAxis("left")
        axis.setTicks([ticks])
        axis.setWidth(max(self.fontMetrics().horizontalAdvance(text) for _, text in ticks) + 10)

    def date_axis(self, days: Sequence[date]) -> None:
        """For one day at each whole number from zero. No date hangs over an end of the axis."""
        axis = self.plot_item.getAxis("left")
        width = max(self.width() - (axis.width() if axis.isVisible() else 0), 1)
        room = _TICK_ROOM * self.fontMetrics().averageCharWidth() * len(days) / width
        year = " %y" if days and days[0].year != days[-1].year else ""
        inset = max(ceil(0.4 * room - 0.5), 0)
        places = range(len(days) - 1 - inset, inset - 1, -max(ceil(room), 1))
        ticks = [(n, f"{days[n].day} {days[n].strftime('%b' + year)}") for n in places]
        self.plot_item.getAxis("bottom").setTicks([ticks])

    def position_of(self, spot: Spot) -> QPointF:
        return QPointF(self.mapFromScene(self.plot_item.vb.mapViewToScene(spot.area.center())))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self._ready and self.spots:
            self.label_axes()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        place = self._place_at(event.position())
        self._hovered = self.spots[place[0]][place[1]] if place else None
        hand = Qt.CursorShape.PointingHandCursor if place else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(hand)
        self._highlight()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if place := self._place_at(event.position()):
            self._move(*place)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        on_it = self._place_at(event.position()) == self._cursor
        if on_it and event.button() == Qt.MouseButton.LeftButton and (spot := self._current):
            self.chosen.emit(spot.target)

    def leaveEvent(self, event: QEvent) -> None:
        self._hovered = None
        self._highlight()

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._highlight()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self._highlight()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, (row, part) = event.key(), self._cursor
        rows, parts = (_ACROSS, _DOWN) if self.upright else (_DOWN, _ACROSS)
        if key in rows:
            self._move(row + rows[key], 0)
        elif key in parts:
            self._move(row, part + parts[key] * (-1 if self.upright else 1))
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_End):
            self._move(0 if key == Qt.Key.Key_Home else len(self.spots), 0)
        elif key in _CHOOSING and (spot := self._current):
            self.chosen.emit(spot.target)
            return
        else:
            event.ignore()
            return
        if spot := self._current:
            where = self.viewport().mapToGlobal(self.position_of(spot).toPoint())
            QToolTip.showText(where, tip(spot.words), self)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            words = tip(self._hovered.words) if self._hovered else ""
            QToolTip.showText(event.globalPos(), words, self.viewport())
            return True
        return bool(super().viewportEvent(event))

    @property
    def _current(self) -> Spot | None:
        return self.spots[self._cursor[0]][self._cursor[1]] if self.spots else None

    def _move(self, row: int, part: int) -> None:
        if self.spots:
            row = min(max(row, 0), len(self.spots) - 1)
            self._cursor = row, min(max(part, 0), len(self.spots[row]) - 1)
        self._hovered = None
        self.setAccessibleDescription(self._current.words if self._current else "")
        self._highlight()

    def _highlight(self) -> None:
        spot = self._hovered or (self._current if self.hasFocus() else None)
        self._mark.setVisible(spot is not None)
        if spot:
            accent = theme().colours.accent
            self._mark.setRect(spot.area)
            self._mark.setBrush(tint(accent, 0.14))
            self._mark.setPen(
                pg.mkPen(accent if spot is self._current and self.hasFocus() else None)
            )

    def _place_at(self, position: QPointF) -> tuple[int, int] | None:
        """A row's label and its note count as the whole of it."""
        point = self.plot_item.vb.mapSceneToView(self.mapToScene(position.toPoint()))
        row = round(point.x() if self.upright else point.y())
        if not 0 <= row < len(self.spots):
            return None
        parts = enumerate(self.spots[row][1:], 1)
        return row, next((number for number, spot in parts if spot.area.contains(point)), 0)
