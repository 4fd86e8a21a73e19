"""The daily backup, trash retention and repacking, while the window is open."""

from PySide6.QtCore import QObject, QTimer, Signal

from memviz.actions import daily
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.session import Session
from memviz.model.entry import EntryId
from memviz.model.text import count_entries


class Daily(QObject):
    told = Signal(str)

    def __init__(self, session: Session, parent: QObject, *, unasked: bool) -> None:
        super().__init__(parent)
        self._session = session
        self.jobs = JobQueue(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._run)
        if unasked:
            session.opened.connect(lambda: self._wait(daily.FIRST_LOOK))

    def close(self) -> None:
        self._timer.stop()
        self.jobs.close()

    def _wait(self, seconds: float) -> None:
        self._timer.start(round(seconds * 1000))

    def _run(self) -> None:
        self._wait(daily.NEXT_LOOK)
        if self._session.ready and self.jobs.idle:
            memory = self._session.memory
            self.jobs.start(Job("Daily upkeep", lambda p: daily.run_daily(memory, p), self._report))

    def _report(self, erased: list[EntryId]) -> None:
        if erased:
            self.told.emit(f"Erased {count_entries(len(erased))} that had lain long in the trash")
