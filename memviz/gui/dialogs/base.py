"""What the dialogs have in common."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QRect, QSize, Qt
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QDialog,
    QFormLayout,
    QFrame,
    QLayout,
    QPushButton,
    QTabWidget,
    QWidget,
)

from memviz.gui.jobs import Job, JobQueue
from memviz.gui.parts import Part, button, column, label, row, title
from memviz.gui.tabbing import move_focus, tab_stops
from memviz.gui.widgets import Snug

T = TypeVar("T")

_FRAME = 44
"""The height that a window manager adds."""
_EDGES = 16


class Form(QFormLayout):
    def __init__(self) -> None:
        super().__init__(horizontalSpacing=14, verticalSpacing=9)
        self.setContentsMargins(0, 0, 0, 0)

    def add(self, name: str, field: QWidget, *beside: Part) -> None:
        """An `&` in the name marks its mnemonic."""
        caption = label(name)
        caption.setBuddy(field)
        # Level with the first line of the field, however tall that is.
        caption.setContentsMargins(0, 7, 0, 0)
        caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        field.setAccessibleName(name.replace("&", ""))
        self.addRow(caption, row(field, *beside))


def tabs(pages: Mapping[str, QWidget], first: str) -> QTabWidget:
    result = QTabWidget()
    result.tabBar().setAccessibleName("Pages")
    for name, page in pages.items():
        result.addTab(page, name.capitalize())
    result.setCurrentWidget(pages[first])
    return result


class Dialog(QDialog):
    """Deletes itself when it closes."""

    _fitting = False
    _fitted = QSize()

    def __init__(self, name: str, parent: QWidget, *, width: int = 70) -> None:
        """`width` is in characters."""
        super().__init__(parent)
        self.setWindowTitle(name)
        room = max(self.screen().availableSize().width(), parent.window().width()) - _EDGES
        self.setMinimumWidth(min(width * self.fontMetrics().averageCharWidth(), room))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.headline = title(name, 1.25)
        self.error = label(tone="error", wrap=True, selectable=True)
        self.error.setAccessibleName("Error")
        self.writing = False
        """It cannot be closed meanwhile, since the outcome of a write must not go unseen."""
        self.closed = False
        """Safe to read once the dialog has been deleted."""
        self._fetching: Job[Any] | None = None

    def arrange(self, *parts: Part, buttons: QLayout, above: QLayout | None = None) -> None:
        head: list[Part] = [above, self.headline] if above else [self.headline]
        self.setLayout(column(*head, *parts, self.error, buttons, spacing=12, margins=(22, 18)))
        self.error.hide()
        for area in self.findChildren(Snug):
            self.addActions(area.keys)

    def open(self, /) -> None:
        # Wrapped text is measured at the final width, or it would leave a gap beneath it.
        if not self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            width = max(self.minimumWidth(), self.minimumSizeHint().width())
            wrapped = self.heightForWidth(width)
            self.resize(
                width, min(wrapped if wrapped > 0 else self.sizeHint().height(), self._room)
            )
        self._dim_behind()
        if not self.focusWidget() and isinstance(next(iter(tab_stops(self)), None), QPushButton):
            # Return is for the default, not for whichever button happens to come first.
            self.setFocus()
        super().open()

    def done(self, result: int, /) -> None:
        if self.writing:
            return
        self.closed = True
        self.stop_fetching()
        had_focus = QApplication.applicationState() is Qt.ApplicationState.ApplicationActive
        super().done(result)
        # If a child dialog has only just closed, an X11 window manager passes the focus on to this
        # one, which is gone by then, and leaves no window with it.
        if had_focus and (behind := self.parentWidget()) and not QApplication.activeModalWidget():
            behind.activateWindow()

    def focusNextPrevChild(self, forward: bool, /) -> bool:
        return move_focus(self, forward=forward)

    def fetch(self, queue: JobQueue, job: Job[T]) -> None:
        """Start a job whose outcome is of no use after the next one, or once this has closed."""
        self.stop_fetching()
        self._fetching = queue.start(job)

    def stop_fetching(self) -> None:
        if self._fetching:
            self._fetching.cancel()
            self._fetching = None

    @property
    def _room(self) -> int:
        return self.screen().availableSize().height() - _FRAME

    def _dim_behind(self) -> None:
        shade = QFrame(self.parentWidget())
        shade.setObjectName("shade")
        shade.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        shade.resize(self.screen().virtualSize().expandedTo((self.parentWidget() or self).size()))
        shade.show()
        self.destroyed.connect(shade.deleteLater)

    def keep_room_for(self, part: QWidget, *, lines: int) -> None:
        """Be this tall whatever is loaded later, and give `part` the spare room."""
        layout = self.layout()
        assert isinstance(layout, QBoxLayout), "the dialog has been arranged"
        layout.setStretchFactor(part, 1)
        self.resize(self.minimumWidth(), min(lines * self.fontMetrics().lineSpacing(), self._room))

    def fit_height(self) -> None:
        """Follow the content from now on, as far as the window behind allows."""
        self._fitting = True

    def event(self, event: QEvent) -> bool:
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and self._fitting:
            self._fit()
        return handled

    def _fit(self) -> None:
        behind = (self.parentWidget() or self).geometry() & self.screen().availableGeometry()
        # The margins leave room for the dialog's own title bar.
        room = behind.adjusted(0, _FRAME - 8, 0, -8)
        size = QSize(self.width(), min(self.heightForWidth(self.width()), room.height()))
        if size != self._fitted:
            frame = QRect(self.geometry().topLeft(), size)
            if self._fitted.isValid() and self.isVisible():
                # What is under the pointer stays there, if there is room to grow downwards.
                frame.moveBottom(min(frame.bottom(), room.bottom()))
            else:
                frame.moveCenter(room.center())
            self._fitted = size
            self.setGeometry(frame)

    def cancel_or(self, text: str, run: Callable[[], object]) -> QLayout:
        """The usual pair of buttons, with Return pressing the one that acts."""
        act = button(text, run, look="primary")
        act.setDefault(True)
        return row(None, button("Cancel", self.reject), act)

    def close_or(self, *others: Part) -> QLayout:
        """A Close button that Return presses, with any others at the far end of its row."""
        close = button("Close", self.accept)
        close.setDefault(True)
        return row(*others, None, close)

    def complain(self, reason: str) -> None:
        self.error.setText(reason)
        self.error.setVisible(bool(reason))
