"""The bar along the bottom: what just happened, and what is running."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QProgressBar, QStatusBar, QWidget

from memviz.gui.jobs import JobQueue
from memviz.gui.parts import box, button, label, restyle, row
from memviz.gui.session import Session
from memviz.gui.widgets import Elided, Slot
from memviz.model import times
from memviz.model.text import count_entries

_PATIENCE_MS = 300
_MESSAGE_MS = 12_000
_MINUTE_MS = 60_000


class StatusBar(QStatusBar):
    def __init__(
        self, session: Session, queues: Sequence[JobQueue], undo: QAction, *standing: QWidget
    ) -> None:
        super().__init__(sizeGripEnabled=False)
        self._session = session
        self._queues = queues
        self._validated: datetime | None = None
        self.message = Elided(tone="dim")
        self.undo = button("Undo", undo.trigger, look="quiet")
        self.task, self.bar = label(tone="dim"), QProgressBar(textVisible=False)
        self.bar.setFixedWidth(120)
        self.bar.setAccessibleName("Progress")
        self.cancel = button("Cancel", self._cancel, look="quiet")
        self.progress = box(row(self.task, self.bar, self.cancel))
        self._checked = label(tone="dim")
        self._offers = Slot()
        parts = self.message, self._offers, self.undo, None, self.progress, self._checked, *standing
        content = box(row(*parts, margins=(12, 0)))
        content.setFixedHeight(self.undo.sizeHint().height() + 2)
        self.addPermanentWidget(content, 1)
        self.progress.hide()

        # A quick job must not flash a progress bar.
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._patience.timeout.connect(self.progress.show)
        self._expiry = QTimer(self, singleShot=True, interval=_MESSAGE_MS)
        self._expiry.timeout.connect(self._expire)
        clock = QTimer(self, interval=_MINUTE_MS)
        clock.timeout.connect(self._sum_up)
        clock.start()
        for queue in queues:
            queue.changed.connect(self._follow_jobs)
            queue.progressed.connect(self._show_progress)
        session.narrowed.connect(self._sum_up)
        session.opened.connect(self._reset)
        self._sum_up()

    def say(self, text: str, undoable: bool = False, offers: Sequence[QAction] = ()) -> None:
        buttons = (button(offer.text(), offer.trigger, look="quiet") for offer in offers)
        self._offers.fill(offers, lambda: box(row(*buttons)))
        self.message.setText(text)
        restyle(self.message, "tone", "")
        self.undo.setVisible(undoable)
        self._expiry.start()

    def say_undoable(self, text: str) -> None:
        self.say(text, undoable=True)

    def say_validated(self, text: str) -> None:
        self._validated = times.now()
        self.say(text)
        self._sum_up()

    def event(self, event: QEvent) -> bool:
        if event.type() is QEvent.Type.WindowUnblocked and self._expiry.isActive():
            self._expiry.start()
        return super().event(event)

    def _expire(self) -> None:
        """Behind a dialog a message's buttons cannot be reached, so its time starts after that."""
        if QApplication.activeModalWidget():
            self._expiry.start()
        else:
            self._sum_up()

    def _reset(self) -> None:
        self._validated = None
        self._expiry.stop()

    def _sum_up(self) -> None:
        session = self._session
        self._checked.setText(f"Validated {times.ago(self._validated)}" if self._validated else "")
        if self._expiry.isActive():
            return
        parts = [count_entries(len(session.entries))] if session.ready else []
        if session.narrowing:
            parts.append(f"{len(session.matches):,} shown")
        if doubted := len(session.doubted):
            parts.append(f"{doubted:,} in doubt")
        self.message.setText(" · ".join(parts))
        restyle(self.message, "tone", "dim")
        self.undo.hide()
        self._offers.clear()

    def _follow_jobs(self) -> None:
        jobs = [job for queue in self._queues for job in queue.jobs]
        self.cancel.setVisible(any(job.cancellable for job in jobs))
        if not jobs:
            self._patience.stop()
            self.progress.hide()
        elif self.progress.isHidden() and not self._patience.isActive():
            self._patience.start()

    def _show_progress(self, text: str, done: int, total: int) -> None:
        self.task.setText(f"{text}…")
        self.bar.setRange(0, total)
        self.bar.setValue(done)

    def _cancel(self) -> None:
        for queue in self._queues:
            queue.cancel()
