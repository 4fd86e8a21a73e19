"""Collecting garbage on the GUI thread alone, and without holding it up.

A Qt object that the collector finalises in a worker thread can crash the process.
"""

import gc
import sys
import time

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QCursor

_TICK_MS, _BUSY_TICK_MS = 50, 10
_LOT = 700
_SURVIVORS = 7000
_GROWTH = 1.5
_QUIET_SECONDS = 10
_OVERDUE_SECONDS = 600


class Collector(QObject):
    """New objects are looked at in small lots, and once more some lots later, since a job's
    garbage is still in use when its lot comes up. To look at them all takes a second for 100,000
    entries, so that waits until the heap has grown and nobody is at work."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._heap = sys.getallocatedblocks()
        self._survivors = 0
        self._pointer = QCursor.pos()
        self._stirred = self._swept = self._looked = time.monotonic()
        gc.disable()
        self._timer = QTimer(self, interval=_TICK_MS)
        self._timer.timeout.connect(lambda: self.tick(time.monotonic()))
        self._timer.start()

    def tick(self, now: float) -> None:
        new = gc.get_count()[0]
        if busy := new > _LOT:
            self._collect(new)
            self._stirred = now
        self._timer.setInterval(_BUSY_TICK_MS if busy else _TICK_MS)
        if now - self._looked < _QUIET_SECONDS:
            return
        pointer, self._pointer, self._looked = self._pointer, QCursor.pos(), now
        quiet = pointer == self._pointer and now - self._stirred >= _QUIET_SECONDS
        due = quiet or now - self._swept > _OVERDUE_SECONDS
        if due and sys.getallocatedblocks() > _GROWTH * self._heap:
            gc.collect()
            self._heap, self._swept = sys.getallocatedblocks(), now

    def _collect(self, new: int) -> None:
        if self._survivors < _SURVIVORS:
            self._survivors += new - gc.collect(0)
        else:
            gc.collect(1)
            self._survivors = 0
