"""A costly value that follows the memory, but only while someone looks at it."""

import time
from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from memviz.actions.memory import Memory, View
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.session import Session
from memviz.model.progress import Progress
from memviz.recall.edges import Edge

T = TypeVar("T")

_REST = 3
"""Times as long as the last reading took. Busy agents must not keep a processor busy here too."""


class Gauge(QObject, Generic[T]):
    changed = Signal()

    def __init__(
        self,
        session: Session,
        title: str,
        read: Callable[[Memory, View, Sequence[Edge], Progress], T],
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self.value: T | None = None
        """The last one stands until the next has come."""
        self.failure = ""
        self.jobs = JobQueue(self)
        self._session = session
        self._title = title
        self._read = read
        self._watched = False
        self._held = False
        self._behind = True
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._continue)
        self.jobs.changed.connect(self._continue)

    @property
    def idle(self) -> bool:
        return self.jobs.idle and not self._due

    def watch(self, watched: bool) -> None:
        if watched == self._watched:
            return
        self._watched = watched
        if not watched and not self.jobs.idle:
            self._behind = True
            self.jobs.cancel()
        self._rest.stop()
        self._continue()

    def hold(self, held: bool) -> None:
        """Begin no reading meanwhile. One that is under way goes on."""
        self._held = held
        self._continue()

    def refresh(self) -> None:
        self._behind = True
        self._continue()

    def close(self) -> None:
        self._watched = False
        self.jobs.close()

    def forget(self) -> None:
        self.jobs.cancel()
        self._rest.stop()
        self._show(None, "")
        self.refresh()

    @property
    def _due(self) -> bool:
        return self._behind and self._watched and not self._held and self._session.ready

    def _continue(self) -> None:
        if not self._due or not self.jobs.idle or self._rest.isActive():
            return
        session, began, self._behind = self._session, time.monotonic(), False
        memory, view, edges = session.memory, session.view, session.edges

        def ended(value: T | None, failure: str = "") -> None:
            self._rest.start(round(1000 * _REST * (time.monotonic() - began)))
            self._show(value, failure)

        self.jobs.start(
            Job(
                self._title,
                lambda progress: self._read(memory, view, edges, progress),
                ended,
                lambda reason: ended(None, reason),
            )
        )

    def _show(self, value: T | None, failure: str) -> None:
        self.value, self.failure = value, failure
        self.changed.emit()
