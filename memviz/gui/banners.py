"""Strips above the page: what is wrong with the store, how full it is, and why a job failed."""

from PySide6.QtWidgets import QPushButton, QWidget

from memviz.actions import budget
from memviz.actions.lost_store import backup_to_offer
from memviz.gui.commands import Commands
from memviz.gui.jobs import Job
from memviz.gui.parts import box, button, column, label, row
from memviz.gui.session import Page, Session
from memviz.gui.upkeep import Upkeep
from memviz.gui.widgets import Slot
from memviz.model.errors import Problem, Remedy
from memviz.model.revision import Action
from memviz.model.text import count_entries
from memviz.model.times import ago
from memviz.recall.served import is_private
from memviz.store.archive import Manifest


class Banners(QWidget):
    def __init__(self, session: Session, commands: Commands, upkeep: Upkeep) -> None:
        super().__init__()
        self._session = session
        self._commands = commands
        self._upkeep = upkeep
        self.failure, self.outdated, self.problems = Slot(), Slot(), Slot()
        self.budget, self.backup, self.locked = Slot(), Slot(), Slot()
        self._locks_put_off = False
        self._put_off: tuple[bool, bool] | None = None
        """How grave the budget's banner was when it was dismissed. It returns if that changes."""
        slots = self.failure, self.outdated, self.problems, self.backup, self.locked, self.budget
        self.setLayout(column(*slots, spacing=0))
        session.reloaded.connect(self._look_for_backup)
        session.status_changed.connect(self._update)
        session.jobs.failed.connect(self.report)
        session.lookups.failed.connect(self.report)
        session.opened.connect(self._dismiss)
        commands.edits.performed.connect(self._dismiss)

    def report(self, title: str, reason: str) -> None:
        text = f"{title}: {reason}"
        self.failure.fill(text, lambda: strip(text, button("Dismiss", self._dismiss), failure=True))

    def _dismiss(self) -> None:
        self.failure.clear()

    def _update(self) -> None:
        session = self._session
        failure = session.failure if session.ready else None
        self.outdated.fill(
            failure,
            lambda: strip(
                f"What is shown may be out of date. {failure}",
                button("Try again", session.refresh),
                failure=True,
            ),
        )
        problems = list(session.view.problems) if session.ready else []
        self.problems.fill(problems, lambda: self._problem_strip(problems))
        self._show_budget()
        self._show_locked()
        if not self._store_gone:
            self.backup.clear()

    @property
    def _store_gone(self) -> bool:
        """While git's copy of the history is left, that has a banner of its own."""
        session = self._session
        if not session.ready or session.view.exists:
            return False
        return not any(problem.remedy is Remedy.RECOVER for problem in session.view.problems)

    def _look_for_backup(self) -> None:
        if self._store_gone:
            memory = self._session.memory
            self._session.lookups.start(
                Job("Looking for a backup", lambda _: backup_to_offer(memory), self._offer_backup)
            )

    def _offer_backup(self, backup: Manifest | None) -> None:
        if not (backup and self._store_gone):
            self.backup.clear()
            return
        text = (
            f"This repository's memory is gone, but a backup made {ago(backup.made)} holds "
            f"{count_entries(len(backup.entries))}."
        )
        upkeep = self._upkeep
        self.backup.fill(
            text,
            lambda: strip(
                text,
                button("Restore", upkeep.recover_now),
                button("Backups…", upkeep.backups.trigger),
                button("Start afresh", upkeep.decline_backups),
            ),
        )

    def _show_locked(self) -> None:
        entries = self._session.entries
        locked = sum(entries[entry].record.locked for entry in entries.where(is_private))
        self._locks_put_off &= locked > 0
        text = f"Locked, and so not read or searched: {count_entries(locked)}."

        def put_off() -> None:
            self._locks_put_off = True
            self.locked.clear()

        self.locked.fill(
            locked and not self._locks_put_off and text,
            lambda: strip(
                text,
                button("Import the key…", self._commands.import_key),
                button("Dismiss", put_off),
            ),
        )

    def _show_budget(self) -> None:
        session = self._session
        if not ((usage := session.usage) and usage.high):
            self._put_off = None
            self.budget.clear()
            return
        evicted = sum(served.record.removal == Action.EVICT for served in session.trash.values())
        gravity = usage.share > 1, evicted > 0
        if usage.share > 1 and not any(
            budget.can_leave(s.record) for s in session.entries.values()
        ):
            outlook = "Only you can remove what is left in it."
        elif evicted:
            outlook = f"{count_entries(evicted)} of little value moved to the trash to make room."
        else:
            outlook = "Past it, agents' least valuable unconfirmed entries move to the trash."
        text = f"This memory is at {usage}. {outlook}"

        def put_off() -> None:
            self._put_off = gravity
            self.budget.clear()

        def build() -> QWidget:
            name, page = ("Show the trash", Page.TRASH) if evicted else ("Tidy up", Page.LIST)
            return strip(
                text,
                button("Raise the budget…", self._upkeep.settings.trigger),
                button(name, lambda: session.turn_to(page)),
                button("Dismiss", put_off),
            )

        self.budget.fill(gravity != self._put_off and text, build)

    def _problem_strip(self, problems: list[Problem]) -> QWidget:
        # One that asks a question comes before those that only inform.
        first = max(
            problems, key=lambda problem: problem.remedy in (Remedy.RECOVER, Remedy.VANISHED)
        )
        upkeep, recover = self._upkeep, self._upkeep.recover.trigger
        buttons = []
        if first.remedy is Remedy.RECOVER:
            buttons = [button("Recover", recover), button("Start afresh", upkeep.forget_lost)]
        elif first.remedy is Remedy.VANISHED:
            buttons = [
                button("Put them back", recover),
                button("Move to trash", upkeep.trash_vanished),
            ]
        elif len(problems) == 1:
            buttons = [button("Open", lambda: self._commands.open_path(first.path))]
            buttons += [button("Repair", recover)] if first.remedy else []
            if entry := first.purge:
                buttons.append(button("Purge…", lambda: self._commands.ask_to_purge(entry)))
        if len(problems) > 1:
            buttons.append(
                button(f"Show all {len(problems):,}", lambda: upkeep.show_problems(problems))
            )
        return strip(f"{first.path}: {first.message}", *buttons)


def strip(text: str, *buttons: QPushButton, failure: bool = False) -> QWidget:
    message = label(text, wrap=True, selectable=True)
    layout = row(message, *buttons, margins=(14, 7))
    layout.setStretch(0, 1)
    strip = box(layout, "banner")
    strip.setProperty("failure", failure)
    strip.setAccessibleName(text)
    return strip
