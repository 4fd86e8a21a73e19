"""A line on standard error that says how far a long job has come."""

import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from memviz.model.progress import Progress, silent

DELAY = 0.5
"""Seconds, so that quick work shows nothing."""
REDRAW = 0.1


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """Only a terminal gets it, and it is wiped before anything else is printed."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield silent
        return
    due, width = time.monotonic() + DELAY, 0

    def draw(text: str) -> None:
        nonlocal width
        # A line that wraps could not be drawn over.
        text = text[: shutil.get_terminal_size().columns - 1]
        sys.stderr.write(f"\r{text.ljust(width)}\r")
        sys.stderr.flush()
        width = len(text)

    def report(label: str, done: int, total: int) -> None:
        nonlocal due
        if (now := time.monotonic()) >= due:
            due = now + REDRAW
            share = f": {done:,} of {total:,} ({done / total:.0%})" if total else ""
            draw(f"  {label}{share}")

    try:
        yield report
    finally:
        if width:
            draw("")
