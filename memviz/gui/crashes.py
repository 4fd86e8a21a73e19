"""Errors that nothing expected: each is logged and shown, and the window lives on."""

import logging
import sys
import threading
from traceback import extract_tb
from types import TracebackType

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from memviz.gui.dialogs.crash import CrashDialog
from memviz.store.error_log import Details

log = logging.getLogger(__name__)


class Crashes(QObject):
    """Watches slots, threads and jobs from its creation until `close`."""

    caught = Signal(str, str)
    """Where the error was raised, and its details. Emitted from any thread."""

    def __init__(self) -> None:
        super().__init__()
        self._window: QWidget | None = None
        self._dialog: CrashDialog | None = None
        self._places: set[str] = set()
        self._unread: list[str] = []
        # Queued, since a dialog cannot be opened from inside the paint event that failed.
        self.caught.connect(self._note, Qt.ConnectionType.QueuedConnection)
        self._relay = _Relay(self)
        self._hooks = sys.excepthook, threading.excepthook
        sys.excepthook = _log_uncaught
        threading.excepthook = lambda ended: _log_uncaught(*ended[:3])
        logging.getLogger("memviz").addHandler(self._relay)

    def show_over(self, window: QWidget) -> None:
        """Errors wait for this, so that those of the first jobs are shown too."""
        self._window = window
        self._open()

    def close(self) -> None:
        self._window = None
        logging.getLogger("memviz").removeHandler(self._relay)
        sys.excepthook, threading.excepthook = self._hooks

    def _note(self, place: str, details: str) -> None:
        # A timer that fails at every tick would otherwise bring the dialog back as it closes.
        if place in self._places:
            return
        self._places.add(place)
        self._unread.append(details)
        if self._dialog and self._dialog.isVisible():
            self._dialog.add(details)
        self._open()

    def _open(self) -> None:
        if self._dialog or not self._unread or not self._window:
            return
        self._dialog = CrashDialog(QApplication.activeModalWidget() or self._window)
        self._dialog.finished.connect(lambda: self._unread.clear())
        self._dialog.destroyed.connect(self._forget_dialog)
        for details in self._unread:
            self._dialog.add(details)
        self._dialog.open()

    def _forget_dialog(self) -> None:
        self._dialog = None
        # It dies unread with the dialog that it stood on, which a failed job may close.
        QTimer.singleShot(0, self, self._open)


def show_failed_start() -> None:
    """Call while handling the error. A start from a desktop's menu has no terminal to tell."""
    record = logging.makeLogRecord({"msg": "The window did not start", "exc_info": sys.exc_info()})
    # Qt's own dialog, since ours need a window and a theme, and either may be what failed.
    box = QMessageBox(QMessageBox.Icon.Critical, "memviz", "memviz could not open its window.")
    box.setDetailedText(Details().format(record))
    box.exec()


class _Relay(logging.Handler):
    def __init__(self, crashes: Crashes) -> None:
        super().__init__(logging.ERROR)
        self._crashes = crashes
        self.setFormatter(Details())

    def emit(self, record: logging.LogRecord) -> None:
        frames = extract_tb(record.exc_info[2]) if record.exc_info else []
        place = str([(frame.filename, frame.lineno) for frame in frames] or record.msg)
        self._crashes.caught.emit(place, self.format(record))


def _log_uncaught(
    kind: type[BaseException], error: BaseException | None, traceback: TracebackType | None
) -> None:
    if error and kind is not SystemExit:
        log.error("Unexpected error", exc_info=(kind, error, traceback))
