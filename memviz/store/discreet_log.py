"""The error log of a process that can read private entries: where it failed, but not on what."""

import logging
import threading
import traceback

from memviz.store.error_log import Details

_withholding = threading.Event()


def withhold_messages() -> None:
    """From now on. An error's message may quote whatever text was in hand."""
    _withholding.set()


class DiscreetDetails(Details):
    def format(self, record: logging.LogRecord) -> str:
        if not _withholding.is_set():
            return super().format(record)
        lines = [f"An error in {record.name}. Its message might quote a private entry.\n"]
        if record.exc_info and (error := record.exc_info[1]):
            lines += [*traceback.format_tb(error.__traceback__), type(error).__name__]
        return super().format(logging.makeLogRecord({"msg": "".join(lines)}))
