"""What the pointer and the keyboard do on the graph."""

from collections.abc import Iterable, Sequence
from enum import Enum, auto
from html import escape

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QHelpEvent, QKeyEvent, QKeySequence, QMouseEvent
from PySide6.QtWidgets import QApplication, QToolTip

from memviz.gui.graph.geometry import as_points
from memviz.gui.graph.labels import Role
from memviz.gui.graph.strokes import polygon
from memviz.gui.graph.view import ZOOM_STEP, GraphView, as_point
from memviz.model.conflict import EntryConflict
from memviz.model.entry import EntryId
from memviz.model.text import count_entries, shorten
from memviz.recall.served import Served, trust_of

_CONTROL = Qt.KeyboardModifier.ControlModifier
_SHIFT = Qt.KeyboardModifier.ShiftModifier
_ARROWS: dict[int, complex] = {
    Qt.Key.Key_Left: -1,
    Qt.Key.Key_Right: 1,
    Qt.Key.Key_Up: -1j,
    Qt.Key.Key_Down: 1j,
}
_ZOOMS: dict[int, float] = {
    Qt.Key.Key_Plus: ZOOM_STEP,
    Qt.Key.Key_Equal: ZOOM_STEP,
    Qt.Key.Key_Minus: 1 / ZOOM_STEP,
}
_KEY_PAN = 80
_HIT_SLACK = 5
_DIVE = 4


class _Gesture(Enum):
    NONE = auto()
    PRESS = auto()
    """Still a click, until the pointer moves far enough."""
    PAN = auto()
    MOVE = auto()
    LASSO = auto()


class Canvas(GraphView):
    selected = Signal(list)
    activated = Signal(str)
    conflict_chosen = Signal(str)
    menu_requested = Signal(QPoint)
    dropped = Signal(object)
    """The entries that were dragged, each with its new point."""

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Graph of entries")
        self.movable = True
        """Otherwise, dragging an entry pans."""
        self._gesture = _Gesture.NONE
        self._pressed: EntryId | None = None
        self._pointer = 0j

    def set_selection(self, ids: Sequence[EntryId]) -> None:
        if list(ids) != self.graph.selection:
            self.graph.selection = list(ids)
            self.graph.redraw()
        diagram = self.graph.diagram
        if len(ids) == 1 and ids[0] in diagram.rows:
            self.setAccessibleDescription(
                ". ".join(_describe(diagram.entries[diagram.rows[ids[0]]]))
            )
        else:
            self.setAccessibleDescription(f"{count_entries(len(ids))} selected")

    def position_of(self, entry: EntryId) -> QPoint:
        point = self.graph.frame.points[self.graph.diagram.rows[entry]]
        return QPointF(point.real, point.imag).toPoint()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self._gesture is not _Gesture.NONE and event.buttons() != event.button():
            return
        self._end_gesture()
        self._pointer = as_point(event.position())
        self._pressed = self._entry_at(event.position())
        match event.button():
            case Qt.MouseButton.LeftButton:
                self._gesture = _Gesture.PRESS
            case Qt.MouseButton.MiddleButton:
                self._gesture = _Gesture.PAN
            case Qt.MouseButton.RightButton:
                self._take_hold()
                self.menu_requested.emit(event.globalPosition().toPoint())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pointer = as_point(event.position())
        step = pointer - self._pointer
        if self._gesture is _Gesture.PRESS:
            if abs(step) < QApplication.startDragDistance():
                return
            self._begin_drag(event.modifiers())
        self._pointer = pointer
        match self._gesture:
            case _Gesture.NONE:
                self._hover(self._entry_at(event.position()))
                self._point(bool(self.graph.hovered or self._conflict_at(event.position())))
            case _Gesture.PAN:
                self.pan(step)
            case _Gesture.MOVE:
                self.graph.dragged += step / self.graph.frame.scale
                self.graph.redraw()
            case _Gesture.LASSO:
                self.graph.lasso.append(pointer)
                self.graph.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.buttons():
            return
        match self._gesture:
            case _Gesture.PRESS if not self._pressed and (c := self._conflict_at(event.position())):
                self.conflict_chosen.emit(c.id)
            case _Gesture.PRESS:
                self._click(adding=bool(event.modifiers() & (_CONTROL | _SHIFT)))
            case _Gesture.MOVE:
                self._drop()
            case _Gesture.LASSO:
                kept = self.graph.selection if event.modifiers() & _CONTROL else []
                self._select([*kept, *self._lassoed()])
        self._end_gesture()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        entry = self._entry_at(event.position())
        plain = event.button() == Qt.MouseButton.LeftButton and not event.modifiers()
        if plain and not entry and self.graph.frame.far:
            self._end_gesture()
            self.zoom(_DIVE, as_point(event.position()))
        elif plain and entry:
            self._end_gesture()
            self._select([entry])
            self.activated.emit(entry)
        else:
            self.mousePressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if event.reason() == QContextMenuEvent.Reason.Keyboard and (entry := self._current):
            self.reveal(self.graph.diagram.points[self.graph.diagram.rows[entry]])
            self.menu_requested.emit(self.viewport().mapToGlobal(self.position_of(entry)))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, graph = event.key(), self.graph
        if key in _ARROWS and event.modifiers() & _CONTROL:
            self.pan(-_ARROWS[key] * _KEY_PAN)
        elif key in _ARROWS:
            self._step(_ARROWS[key], adding=bool(event.modifiers() & _SHIFT))
        elif key in _ZOOMS:
            self.zoom(_ZOOMS[key])
        elif key == Qt.Key.Key_0:
            self.fit()
        elif key in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._current:
            self.activated.emit(self._current)
        elif key == Qt.Key.Key_Escape and self._gesture is not _Gesture.NONE:
            self._end_gesture()
        elif key == Qt.Key.Key_Escape and graph.selection:
            self._select([])
        elif event.matches(QKeySequence.StandardKey.SelectAll):
            self._select(graph.diagram.ids[row] for row in np.flatnonzero(graph.frame.matching))
        else:
            event.ignore()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            self._show_tip(event)
            return True
        return super().viewportEvent(event)

    @property
    def _current(self) -> EntryId | None:
        """The entry that was selected last."""
        shown = (one for one in reversed(self.graph.selection) if one in self.graph.diagram.rows)
        return next(shown, None)

    def _entry_at(self, position: QPointF) -> EntryId | None:
        row = self.graph.frame.row_at(as_point(position), within=_HIT_SLACK)
        if row is None and (self.graph.live or self.graph.sharp):
            titles = (label for label in self.graph.labels if label.role is Role.TITLE)
            row = next((label.row for label in titles if label.box.contains(position)), None)
        return None if row is None else self.graph.diagram.ids[row]

    def _conflict_at(self, position: QPointF) -> EntryConflict | None:
        return self.graph.frame.conflict_near(as_point(position), within=_HIT_SLACK)

    def _select(self, ids: Iterable[EntryId]) -> None:
        selection = list(dict.fromkeys(ids))
        if selection != self.graph.selection:
            self.set_selection(selection)
            self.selected.emit(selection)

    def _take_hold(self) -> None:
        """Select what was pressed, unless it is already part of the selection."""
        if self._pressed not in self.graph.selection:
            self._click(adding=False)

    def _click(self, *, adding: bool) -> None:
        entry, selection = self._pressed, self.graph.selection
        if not adding:
            self._select([entry] if entry else [])
        elif entry in selection:
            self._select(one for one in selection if one != entry)
        elif entry:
            self._select([*selection, entry])

    def _step(self, direction: complex, *, adding: bool) -> None:
        frame, diagram = self.graph.frame, self.graph.diagram
        among = frame.matching if adding else frame.active
        if current := self._current:
            row = frame.row_towards(frame.points[diagram.rows[current]], direction, among)
        else:
            row = frame.row_near(complex(frame.width, frame.height) / 2, among)
        if row is not None:
            entry = diagram.ids[row]
            kept = [one for one in self.graph.selection if adding and one != entry]
            self._select([*kept, entry])
            self.reveal(diagram.points[row])

    def _begin_drag(self, modifiers: Qt.KeyboardModifier) -> None:
        self._hover(None)
        if modifiers & _SHIFT:
            self._gesture = _Gesture.LASSO
            self.graph.lasso = [self._pointer]
            self.viewport().setCursor(Qt.CursorShape.CrossCursor)
            return
        self._gesture = _Gesture.MOVE if self._pressed and self.movable else _Gesture.PAN
        if self._gesture is _Gesture.MOVE:
            self._take_hold()
        self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)

    def _drop(self) -> None:
        frame, diagram = self.graph.frame, self.graph.diagram
        rows = np.flatnonzero(frame.selected & frame.active)
        points = (diagram.points[rows] + self.graph.dragged).tolist()
        self.dropped.emit({diagram.ids[row]: at for row, at in zip(rows, points, strict=True)})

    def _lassoed(self) -> list[EntryId]:
        frame, loop = self.graph.frame, polygon(as_points(self.graph.lasso))
        x, y, box = frame.points.real, frame.points.imag, loop.boundingRect()
        near = (x >= box.left()) & (x <= box.right()) & (y >= box.top()) & (y <= box.bottom())
        return [
            frame.diagram.ids[row]
            for row in np.flatnonzero(frame.matching & near)
            if loop.containsPoint(QPointF(x[row], y[row]), Qt.FillRule.WindingFill)
        ]

    def _end_gesture(self) -> None:
        self._gesture = _Gesture.NONE
        self.viewport().unsetCursor()
        if self.graph.dragged or self.graph.lasso:
            self.graph.dragged, self.graph.lasso = 0j, []
            self.graph.redraw()

    def _hover(self, entry: EntryId | None) -> None:
        if entry != self.graph.hovered:
            self.graph.hovered = entry
            self.graph.update()
            QToolTip.hideText()

    def _point(self, clickable: bool) -> None:
        shape = Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor
        self.viewport().setCursor(shape)

    def _show_tip(self, event: QHelpEvent) -> None:
        if entry := self._entry_at(QPointF(event.pos())):
            diagram = self.graph.diagram
            # Qt guesses whether a tip is markup. Saying that it is, and escaping, ends the guess.
            title, *rest = map(escape, _describe(diagram.entries[diagram.rows[entry]]))
            tip = "<br>".join([f"<qt><b>{title}</b>", *rest])
            QToolTip.showText(event.globalPos(), tip, self.viewport())
        elif conflict := self._conflict_at(QPointF(event.pos())):
            tip = f"<qt>{escape(conflict.reason)}. Click to resolve."
            QToolTip.showText(event.globalPos(), tip, self.viewport())


def _describe(served: Served) -> list[str]:
    lines = [
        shorten(served.entry.title, 200),
        f"{served.freshness.label} · {trust_of(served).label}",
    ]
    if served.entry.lifetime:
        lines.append("A note, which ends unless it is kept")
    if served.note:
        lines.append(shorten(served.note, 300))
    return lines + [conflict.about(served.id) for conflict in served.conflicts[:3]]
