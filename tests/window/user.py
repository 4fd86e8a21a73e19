"""Acts on the real window as a person would: by what is visible, with mouse and keys."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QLabel,
    QMenu,
    QTextBrowser,
    QWidget,
)

from memviz.gui.agents.activity import Column
from memviz.gui.jobs import JobQueue
from memviz.gui.widgets import RowButton

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
CTRL = Qt.KeyboardModifier.ControlModifier
PATIENCE_MS = 60_000


class User:
    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window
        self.session = window.session

    @property
    def front(self):
        """The dialog on top, or else the window."""
        dialogs = [d for d in self.window.findChildren(QDialog) if d.isVisible()]
        return dialogs[-1] if dialogs else self.window

    def activate(self, widget):
        widget.activateWindow()
        self.until(lambda: QApplication.activeWindow() is widget)

    def until(self, check):
        self.qtbot.waitUntil(lambda: bool(check()), timeout=PATIENCE_MS)

    def wait(self):
        QApplication.processEvents()
        self.until(lambda: self.window.idle and self._dialog_is_idle())
        if self.front.isVisible():
            self.activate(self.front)

    def _dialog_is_idle(self):
        front = self.front
        return front is self.window or all(queue.idle for queue in front.findChildren(JobQueue))

    def press(self, *keys, wait=True):
        for key in keys:
            QTest.keySequence(QApplication.focusWidget() or self.front, QKeySequence(key))
            if wait:
                self.wait()

    def type(self, text, into=None):
        """Replaces what the field `into` holds, or else types where the focus is."""
        if into:
            into.setFocus()
            into.selectAll()
            QTest.keyClick(into, Qt.Key.Key_Backspace)
        QTest.keyClicks(into or QApplication.focusWidget(), text)

    def choose_completion(self):
        popup = QApplication.activePopupWidget()
        QTest.keyClick(popup, Qt.Key.Key_Down)
        QTest.keyClick(popup, Qt.Key.Key_Return)
        self.wait()

    def buttons(self, within=None):
        found = (within or self.front).findChildren(QAbstractButton)
        return {b.accessibleName() or b.text(): b for b in found if b.isVisible()}

    def click(self, name, within=None):
        buttons = self.buttons(within)
        matches = [name] if name in buttons else [text for text in buttons if name in text]
        assert len(matches) == 1, f"{name} among {list(buttons)}"
        QTest.mouseClick(buttons[matches[0]], LEFT)
        self.wait()

    def menu(self, *path):
        holder = self.window.menuBar()
        for name in path:
            if isinstance(holder, QMenu):
                holder.aboutToShow.emit()
            action = next(a for a in holder.actions() if a.text().replace("&", "").startswith(name))
            holder = QMenu.menuInAction(action)
        assert action.isEnabled()
        action.trigger()
        self.wait()

    def sidebar(self, text):
        sidebar = self.window.sidebar
        (item,) = sidebar.findItems(text, Qt.MatchFlag.MatchExactly)
        QTest.mouseClick(sidebar.viewport(), LEFT, PLAIN, sidebar.visualItemRect(item).center())
        self.wait()

    def click_node(self, entry, modifier=PLAIN):
        graph = self.window.graph
        QTest.mouseClick(graph.canvas.viewport(), LEFT, modifier, graph.position_of(entry))
        self.wait()

    @property
    def table(self):
        return self.window.trash if self.window.trash.isVisible() else self.window.list

    @property
    def rows(self):
        rows = self.table.rows
        return [rows.known[key].entry.title for key in rows.keys]

    @property
    def activity(self):
        calls = self.window.activity.calls
        wanted = Column.CALL, Column.AGENT, Column.DETAIL, Column.ENTRIES
        return [[calls.index(row, at).data() for at in wanted] for row in range(calls.rowCount())]

    def click_row(self, title, modifier=PLAIN):
        rect = self.table.visualRect(self.table.rows.index(self.rows.index(title), 0))
        QTest.mouseClick(self.table.viewport(), LEFT, modifier, rect.center())
        self.wait()

    def reads(self, within=None):
        """All the text that can be seen."""
        within = within or self.front
        texts = []
        for widget in within.findChildren(QWidget):
            if isinstance(widget, QLabel) and widget.isVisible():
                texts.append(widget.text())
            elif isinstance(widget, RowButton) and widget.isVisible():
                texts += filter(None, widget.words)
        texts += [v.toPlainText() for v in within.findChildren(QTextBrowser) if v.isVisible()]
        return "\n".join(texts)


def formatted(view):
    """Each stretch of a text view, with its format."""
    block = view.document().begin()
    while block.isValid():
        for run in block.textFormats():
            yield block.text()[run.start : run.start + run.length], run.format
        block = block.next()
