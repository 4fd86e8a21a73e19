"""The log of unexpected errors, which all of a user's memviz processes share."""

import logging
import platform
import threading
import traceback
from logging.handlers import RotatingFileHandler
from pathlib import Path

from filelock import FileLock

from memviz import __version__
from memviz.disk import delete
from memviz.model.secrets import redact
from memviz.store.home import home

MOST_BYTES = 256 * 1024

_OLDER_FILES = 3
_PATIENCE = 2.0

_withholding = threading.Event()


def error_log() -> Path:
    return home() / "logs" / "errors.log"


def forget_errors() -> None:
    """An error's message may quote whatever text was in hand."""
    for file in error_log().parent.glob(f"{error_log().name}*"):
        delete(file)


def withhold_messages() -> None:
    """From now on. An error's message may quote whatever text was in hand."""
    _withholding.set()


class Details(logging.Formatter):
    """What a report of the error should hold. Secrets are masked, as it is made to be passed on."""

    def format(self, record: logging.LogRecord) -> str:
        return redact(
            f"{self.formatTime(record)} memviz {__version__}, "
            f"Python {platform.python_version()}, {platform.platform()}\n{super().format(record)}\n"
        )


class DiscreetDetails(Details):
    """In a process that can read private entries: where it failed, but not on what."""

    def format(self, record: logging.LogRecord) -> str:
        if not _withholding.is_set():
            return super().format(record)
        lines = [f"An error in {record.name}. Its message might quote a private entry.\n"]
        if record.exc_info and (error := record.exc_info[1]):
            lines += [*traceback.format_tb(error.__traceback__), type(error).__name__]
        return super().format(logging.makeLogRecord({"msg": "".join(lines)}))


class ErrorLog(RotatingFileHandler):
    """Opens its file for one record at a time, so that any process can rotate it."""

    def __init__(self) -> None:
        super().__init__(
            error_log(),
            maxBytes=MOST_BYTES,
            backupCount=_OLDER_FILES,
            encoding="utf-8",
            errors="backslashreplace",
            delay=True,
        )
        self.setLevel(logging.ERROR)
        self.setFormatter(DiscreetDetails())
        self._last = ""

    def emit(self, record: logging.LogRecord) -> None:
        folder = Path(self.baseFilename).parent
        try:
            # An error at every repaint would otherwise rotate away the one that led to it.
            previous, self._last = self._last, logging.Formatter().format(record)
            if previous == self._last and Path(self.baseFilename).exists():
                return
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(folder / "lock", timeout=_PATIENCE):
                super().emit(record)
                if self.stream:
                    self.stream.close()
                    self.stream = None
        except Exception:  # noqa: BLE001 - as in every handler, logging must not fail its caller
            self.handleError(record)
