"""Errors that nothing expected: each is logged and shown, and the window lives on."""

import logging
import sys
import threading
from traceback import extract_tb
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from memviz.gui.dialogs.crash import CrashDialog
from memviz.store.error_log import Details

log = logging.getLogger(__name__)


class Crashes(QObject):
    """Watches slots, threads and jobs from its creation until `close`."""

    caught = Signal(str, str)
    """Where the error was raised, and its details. Emitted from any thread."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self._dialog: CrashDialog | None = None
        self._shown: set[str] = set()
        # Queued, since a dialog cannot be opened from inside the paint event that failed.
        self.caught.connect(self._show, Qt.ConnectionType.QueuedConnection)
        self._relay = _Relay(self)
        self._hooks = sys.excepthook, threading.excepthook
        sys.excepthook = _log_uncaught
        threading.excepthook = lambda ended: _log_uncaught(*ended[:3])
        logging.getLogger("memviz").addHandler(self._relay)

    def close(self) -> None:
        logging.getLogger("memviz").removeHandler(self._relay)
        sys.excepthook, threading.excepthook = self._hooks

    def _show(self, place: str, details: str) -> None:
        # A timer that fails at every tick would otherwise bring the dialog back as it closes.
        if place in self._shown:
            return
        self._shown.add(place)
        if not self._dialog:
            self._dialog = CrashDialog(QApplication.activeModalWidget() or self._window)
            self._dialog.destroyed.connect(self._forget_dialog)
            self._dialog.open()
        self._dialog.add(details)

    def _forget_dialog(self) -> None:
        self._dialog = None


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
