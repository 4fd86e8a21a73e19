"""Changing the team from a dialog."""

from collections.abc import Callable
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Signal

from memviz.actions.members import Accepted, accept_member, introduce, revoke_member
from memviz.actions.memory import Memory
from memviz.actions.team_overview import Member
from memviz.gui.dialogs.base import Dialog
from memviz.gui.jobs import Job
from memviz.gui.session import Session
from memviz.gui.team import wording
from memviz.gui.team.runs import TeamRuns
from memviz.model.conflict import ConflictType
from memviz.model.progress import Progress
from memviz.model.text import count

T = TypeVar("T")


class Chores(QObject):
    told = Signal(str)
    brought = Signal(tuple)
    """The concurrent edits that came in with an accepted teammate."""

    def __init__(self, session: Session, runs: TeamRuns) -> None:
        super().__init__(runs)
        self._session = session
        self._runs = runs
        self.jobs = runs.chores

    def perform(
        self,
        title: str,
        work: Callable[[Memory, Progress], T],
        dialog: Dialog | None,
        then: Callable[[T], object] = lambda _: None,
    ) -> Job[T]:
        """A refusal goes to the dialog, or to the window once that has closed."""
        memory = self._session.memory

        def refused(reason: str) -> None:
            if dialog and not dialog.closed:
                dialog.complain(reason)
            else:
                self.jobs.failed.emit(title, reason)

        if dialog:
            dialog.complain("")
        job = Job(title, lambda progress: work(memory, progress), then, refused)
        return self.jobs.start(job)

    def call_off(self, job: Job[Any] | None) -> bool:
        """Whether it is safe to say that it did not happen. One that has begun goes on."""
        if job in self.jobs.jobs[:1]:
            return False
        if job:
            job.cancel()
        return True

    def accept(self, key: str, name: str, dialog: Dialog) -> None:
        """The dialog closes once it is done."""
        known = {conflict.id for conflict in self._session.view.conflicts}

        def shown(accepted: Accepted) -> None:
            took = f", and took in {count(accepted.received, 'change')}" * bool(accepted.received)
            self.told.emit(f"Accepted {wording.name(accepted.member)}{took}")
            conflicts = self._session.view.conflicts
            rivals = (one.id for one in conflicts if one.type is ConflictType.CONCURRENT_EDIT)
            self.brought.emit(tuple(one for one in rivals if one not in known))

        def done(accepted: Accepted) -> None:
            if not dialog.closed:
                dialog.accept()
            self._session.reload("Updating", lambda: shown(accepted))

        self.perform(
            "Accepting a teammate",
            lambda memory, progress: accept_member(memory, key, name or None, progress),
            dialog,
            done,
        )

    def introduce(self, then: Callable[[Member], object]) -> None:
        """Makes this device's key, if it has written nothing yet."""
        memory = self._session.memory
        self._session.lookups.start(Job("Reading your key", lambda _: introduce(memory), then))

    def revoke(self, member: Member, dialog: Dialog | None) -> None:
        told = f"Nothing more is taken from {wording.name(member)}"
        self.perform(
            "Revoking a key",
            lambda memory, _: revoke_member(memory, member.key),
            dialog,
            lambda _: self.told.emit(told),
        )
