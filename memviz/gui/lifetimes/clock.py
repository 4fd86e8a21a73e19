"""Following what changes with no file changing: the time, and this process's ephemeral notes."""

from datetime import datetime

from PySide6.QtCore import QObject, QTimer, Signal

from memviz.actions.conversations import Conversation, live_conversations
from memviz.actions.memory import Memory, View

_LOOK_MS = 250


class NoteClock(QObject):
    """It looks at the clock again and again, since a long timer would be late after a suspend."""

    ticked = Signal()
    """A second has passed, and there are notes."""
    due = Signal()
    """A stored note has ended, so the view is out of date."""
    changed = Signal()
    """`conversations` has."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.conversations: list[Conversation] = []
        self._following: tuple[Memory, View] | None = None
        self._version = 0
        self._now: datetime | None = None
        self._stored_end: datetime | None = None
        self._talk_end: datetime | None = None
        self._timer = QTimer(self, interval=_LOOK_MS)
        self._timer.timeout.connect(self._look)

    def follow(self, memory: Memory, view: View) -> None:
        self._following, self._stored_end = (memory, view), view.next_end
        self._gather(memory, view)
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self._following, self.conversations = None, []

    def _look(self) -> None:
        assert self._following, "the timer runs only while it follows"
        memory, view = self._following
        now = memory.clock()
        if memory.ephemera.version != self._version or (self._talk_end and self._talk_end <= now):
            self._gather(memory, view)
        if now != self._now and (self._stored_end or self.conversations):
            self._now = now
            self.ticked.emit()
        if self._stored_end and self._stored_end <= now:
            self._stored_end = None
            self.due.emit()

    def _gather(self, memory: Memory, view: View) -> None:
        # Both first, so that what happens meanwhile is seen at the next look.
        self._version, now = memory.ephemera.version, memory.clock()
        found = live_conversations(memory, view)
        spans = (note.entry.lifetime for one in found for note in one.notes)
        self._talk_end = min((s.ends for s in spans if s and s.ends > now), default=None)
        if found != self.conversations:
            self.conversations = found
            self.changed.emit()
