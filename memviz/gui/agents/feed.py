"""The calls that agents make, followed in the access log of the open repository."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from memviz.gui.jobs import Job
from memviz.gui.session import Session
from memviz.store.access_log import Access

_RECOUNT_MS = 3000


class Feed(QObject):
    changed = Signal()
    touched = Signal(list)
    """The entries of calls that have only just been made."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.accesses: Sequence[Access] = ()
        """The oldest first."""
        self._session = session
        self._job: Job[Sequence[Access]] | None = None
        self._behind = self._live = False
        # A read changes no file but the log, and yet the view counts how often each was served.
        self._recount = QTimer(self, singleShot=True, interval=_RECOUNT_MS)
        self._recount.timeout.connect(session.refresh)
        session.opened.connect(self._start_over)
        session.logged.connect(self._catch_up)
        session.lookups.changed.connect(self._continue)

    def _start_over(self) -> None:
        self.accesses, self._live = (), False
        self.changed.emit()
        self._catch_up()

    def _catch_up(self) -> None:
        self._behind = True
        self._continue()

    def _continue(self) -> None:
        session = self._session
        if self._behind and session.has_memory and self._job not in session.lookups.jobs:
            memory, self._behind = session.memory, False
            self._job = Job("Reading the activity", lambda _: memory.accesses(), self._show)
            session.lookups.start(self._job)

    def _show(self, accesses: Sequence[Access]) -> None:
        # The job would keep its memory alive after another repository is opened.
        self._job = None
        # A purge rewrites earlier calls, which does not make them new.
        latest = max((access.time for access in self.accesses), default=None)
        known = {access for access in self.accesses if access.time == latest}
        recent = (access for access in accesses if not latest or access.time >= latest)
        new = [access for access in recent if access not in known] if self._live else []
        self._live = True
        if accesses != self.accesses:
            self.accesses = accesses
            self.changed.emit()
        if new:
            if not self._recount.isActive():
                self._recount.start()
            self.touched.emit([entry for access in new for entry in access.entries])
