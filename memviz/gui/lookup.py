"""What a pane needs to know about some entries, fetched in the background and kept up to date."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from memviz.actions.memory import Memory, View
from memviz.gui.jobs import Job, right_of_way
from memviz.gui.session import Session
from memviz.model.entry import EntryId
from memviz.recall.served import Served

T = TypeVar("T")


class Lookup(QObject, Generic[T]):
    """One entry at a time, and to the end, so that a busy agent cannot keep it from finishing."""

    found = Signal()

    def __init__(
        self,
        session: Session,
        title: str,
        work: Callable[[Memory, View, Served], T],
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._session = session
        self._title = title
        self._work = work
        self._wanted: tuple[EntryId, ...] = ()
        self._results: dict[EntryId, T] = {}
        self._current: set[EntryId] = set()
        self._job: Job[T] | None = None
        session.reloaded.connect(self.start_over)
        session.lookups.changed.connect(self._continue)

    def want(self, *entries: EntryId) -> None:
        """The most urgent first. All others are forgotten."""
        self._wanted = entries
        self._results = {e: result for e, result in self._results.items() if e in entries}
        self._current.intersection_update(entries)
        self._continue()

    def get(self, entry: EntryId) -> T | None:
        """After a change, the earlier result stands until the new one has come."""
        return self._results.get(entry)

    def start_over(self) -> None:
        self._current.clear()
        self._continue()

    def _continue(self) -> None:
        session = self._session
        waiting = (
            served
            for entry in self._wanted
            if entry not in self._current and (served := session.find(entry))
        )
        if self._job in session.lookups.jobs or not (served := next(waiting, None)):
            return
        memory, view, work = session.memory, session.view, self._work

        def done(result: T) -> None:
            if served.id in self._wanted:
                self._results[served.id] = result
                self.found.emit()

        self._current.add(served.id)
        right_of_way.claim()
        self._job = Job(self._title, lambda _: work(memory, view, served), done)
        session.lookups.start(self._job)
