"""Works a graph pane as a user would, and notes what it announces."""

from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtGui import QAction, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from memviz.gui.graph.labels import Role

LEFT = Qt.MouseButton.LeftButton
NO_BUTTON = Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier
CONTROL = Qt.KeyboardModifier.ControlModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
BLANK = QPoint(2, 2)


class Driver:
    def __init__(self, qtbot, pane, jobs):
        self.qtbot, self.pane, self.jobs = qtbot, pane, jobs
        self.viewport = pane.canvas.viewport()
        self.item = pane.canvas.graph
        self.at = pane.position_of
        self.selections, self.places = [], {}
        pane.selected.connect(self.selections.append)
        pane.places_changed.connect(lambda places: setattr(self, "places", places))

    def show(self, entries, edges=()):
        self.entries, self.edges = entries, edges
        self.pane.set_entries(entries, edges)
        self.settle()

    def settle(self):
        self.qtbot.waitUntil(lambda: self.jobs.idle, timeout=60_000)
        self.qtbot.waitUntil(lambda: self.item.sharp)

    def positions(self):
        return {id: self.at(id) for id in self.item.diagram.ids}

    def labels(self, role):
        return [label for label in self.item.labels if label.role is role]

    def titled(self):
        return {self.item.diagram.ids[label.row] for label in self.labels(Role.TITLE)}

    def colour_at(self, point):
        return self.viewport.grab().toImage().pixelColor(point).name()

    def click(self, point, modifier=PLAIN, button=LEFT):
        QTest.mouseClick(self.viewport, button, modifier, point)

    def hold(self, *path, modifier=PLAIN):
        QTest.mousePress(self.viewport, LEFT, modifier, path[0])
        for point in path[1:]:
            # A move sent to a widget by QTest carries no modifiers; one sent by hand does.
            position = QPointF(point)
            move = QMouseEvent(QEvent.Type.MouseMove, position, position, NO_BUTTON, LEFT, modifier)
            QApplication.sendEvent(self.viewport, move)

    def release(self, point, modifier=PLAIN):
        QTest.mouseRelease(self.viewport, LEFT, modifier, point)

    def drag(self, *path, modifier=PLAIN):
        self.hold(*path, modifier=modifier)
        self.release(path[-1], modifier)

    def press(self, key, modifier=PLAIN):
        QTest.keyClick(self.pane.canvas, key, modifier)

    def wheel(self, point, delta):
        position, phase = QPointF(point), Qt.ScrollPhase.NoScrollPhase
        turn = QPoint(0, delta)
        event = QWheelEvent(position, position, QPoint(), turn, NO_BUTTON, PLAIN, phase, False)
        QApplication.sendEvent(self.viewport, event)

    def choose(self, name, option=None):
        for item in self.pane.menu_items:
            if isinstance(item, QAction) and item.text() == name:
                assert item.isEnabled()
                return item.trigger()
            if not isinstance(item, QAction) and item.title() == name:
                return next(one for one in item.actions() if one.text() == option).trigger()
        raise LookupError(name)
