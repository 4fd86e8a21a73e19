"""What a sync would do now, kept current."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QTimer, Signal

from memviz.gui.jobs import Job, JobQueue
from memviz.gui.session import Session
from memviz.model.progress import Progress
from memviz.sync.knowledge.run import Item
from memviz.sync.knowledge.triggers import Trigger

if TYPE_CHECKING:
    from memviz.actions.sync_overview import Overview
    from memviz.actions.watch_records import RecordWatch

_POLL_MS = 1000
_CLOCK_MS = 60_000

Finding = tuple["RecordWatch", "Overview | None", Trigger | None]


class Pending(QObject):
    changed = Signal()
    due = Signal(Trigger)
    """The settings call for an automatic sync."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.jobs = JobQueue(self)
        """Dry runs. They wait their turn behind a slow sync, so nothing else may wait for them."""
        self.overview: Overview | None = None
        self._watch: RecordWatch | None = None
        self._basis: object = None
        self._recount = self._clock_struck = self._counting = False
        self.clock, poll = QTimer(self, interval=_CLOCK_MS), QTimer(self, interval=_POLL_MS)
        self.clock.timeout.connect(self._strike)
        poll.timeout.connect(self._look)
        for timer in self.clock, poll:
            timer.start()
        # A look that fails is reported once a minute, and not once a second.
        self.jobs.failed.connect(poll.stop)
        self.changed.connect(poll.start)
        self.jobs.changed.connect(self._follow_up)
        session.updated.connect(self._follow_memory)

    @property
    def idle(self) -> bool:
        return not self._counting

    @property
    def items(self) -> tuple[Item, ...]:
        return self.overview.pending.items if self.overview and self.overview.pending else ()

    def expect_dry_run(self) -> None:
        """It is not `idle` until its jobs have ended, whoever started them."""
        self._counting = True

    def recount(self) -> None:
        self._recount = True
        self._look()

    def _strike(self) -> None:
        # Other origins are not watched, and another process may have synced.
        self._clock_struck = True
        self.recount()

    def _follow_memory(self) -> None:
        session = self._session
        if not session.ready:
            self.jobs.cancel()
            self.overview = self._watch = self._basis = None
            self._clock_struck = True
            self.changed.emit()
            return
        view = session.view
        before, self._basis = self._basis, (view.branch, view.config, session.pointers)
        if before != self._basis:
            self.recount()

    def _follow_up(self) -> None:
        if self.jobs.idle:
            self._counting = False
            if self._recount:
                self._look()

    def _look(self) -> None:
        if not self._session.ready:
            return
        self._counting |= self._recount
        if not self.jobs.idle:
            return
        memory, folders = self._session.memory, self._session.view.config.sync.folders
        known, recount, struck = self._watch, self._recount, self._clock_struck
        self._recount = self._clock_struck = False

        def work(progress: Progress) -> Finding:
            from memviz.actions.sync_overview import overview
            from memviz.actions.sync_triggers import on_change, on_clock
            from memviz.actions.watch_records import RecordWatch

            watch = known or RecordWatch(memory)
            changed = watch.changed(folders)
            if not (changed or recount):
                return watch, None, None
            found = overview(memory, progress)
            # At the first look every record is news, which must not redo a sync that was undone.
            news = changed and (known or not found.state.undone_at)
            trigger = on_clock(memory) if struck else None
            if news and found.pending and found.pending.items:
                trigger = trigger or on_change(memory)
            return watch, found, trigger

        self.jobs.start(Job("Looking for changed records", work, self._take))

    def _take(self, finding: Finding) -> None:
        self._watch, found, trigger = finding
        if found:
            self.overview = found
            self.changed.emit()
        if trigger:
            self.due.emit(trigger)
