"""The window's actions on the store as a whole."""

from collections.abc import Callable

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from memviz.actions import upkeep
from memviz.actions.backing_up import back_up
from memviz.actions.memory import Memory
from memviz.actions.reports import freshness_counts
from memviz.actions.restoring import describe_recovery, set_backups_aside
from memviz.gui.commands import Commands
from memviz.gui.dialogs.backups import BackupsDialog
from memviz.gui.dialogs.problems import ProblemsDialog
from memviz.gui.dialogs.settings import open_settings
from memviz.gui.edits import Deed
from memviz.gui.jobs import Job
from memviz.gui.parts import make_action
from memviz.gui.session import Session
from memviz.model.errors import Problem
from memviz.model.progress import Progress
from memviz.model.text import count, count_entries


class Upkeep(QObject):
    told = Signal(str)
    validated = Signal(str)

    def __init__(self, session: Session, commands: Commands, window: QWidget) -> None:
        super().__init__(window)
        self._session = session
        self._commands = commands
        self._window = window
        self.validate = make_action(
            self,
            "&Validate",
            self._validate,
            "F5",
            "Ctrl+R",
            picture="validate",
            tip="Check every entry against the code",
        )
        self.check = make_action(self, "Check the &Store…", self._check)
        self.recover = make_action(self, "Reco&ver", self.recover_now, picture="restore")
        self.back_up = make_action(self, "Back &Up Now", self._back_up)
        self.backups = make_action(self, "&Backups…", lambda: BackupsDialog(session, window).open())
        self.settings = make_action(
            self, "Se&ttings…", lambda: open_settings(session, window), "Ctrl+,"
        )
        commands.edits.purged.connect(self.told)
        session.updated.connect(self._enable)
        self._enable()

    def show_problems(self, problems: list[Problem]) -> None:
        dialog = ProblemsDialog(problems, self.recover, self._window)
        dialog.open_requested.connect(self._commands.open_path)
        dialog.purge_requested.connect(self._commands.ask_to_purge)
        dialog.open()

    def trash_vanished(self) -> None:
        deed = Deed("Delete", "Deleted", "the entries whose files vanished")
        self._commands.edits.perform(deed, upkeep.trash_vanished)

    def forget_lost(self) -> None:
        def forget(memory: Memory, _: Progress) -> str:
            return f"The old history was set aside in {upkeep.forget_lost(memory)}"

        self._run("Start afresh", forget)

    def decline_backups(self) -> None:
        def decline(memory: Memory, _: Progress) -> str:
            set_backups_aside(memory)
            return "The backups are kept, under Memory ▸ Backups."

        self._run("Start afresh", decline)

    def _enable(self) -> None:
        session = self._session
        for action in self.validate, self.check, self.settings, self.backups:
            action.setEnabled(session.ready)
        self.back_up.setEnabled(session.ready and session.view.exists)
        self.recover.setEnabled(session.ready and any(p.remedy for p in session.view.problems))

    def _validate(self) -> None:
        def report() -> None:
            if self._session.failure:
                return
            entries = self._session.entries.values()
            tally = ", ".join(
                f"{n:,} {state}" for state, n in freshness_counts(entries).items() if n
            )
            conflicts = len(self._session.view.conflicts)
            tally += f" · {count(conflicts, 'conflict')}" if conflicts else ""
            self.validated.emit(f"Checked {count_entries(len(entries))}{tally and ': '}{tally}")

        self._session.reload("Validate", report)

    def _check(self) -> None:
        memory = self._session.memory
        self._session.jobs.start(
            Job("Check the store", lambda p: upkeep.examine(memory, p), self.show_problems)
        )
        self._session.refresh()

    def recover_now(self) -> None:
        def recover(memory: Memory, progress: Progress) -> str:
            done = upkeep.recover(memory, progress)
            kept = " Damaged files were kept beside them, as .damaged." if done.kept else ""
            counts = f"{count(done.packs, 'change')} and {count(done.files, 'file')}"
            from_backups = list(describe_recovery(done))
            repaired = done.packs or done.files or kept or not from_backups
            return " ".join([f"Recovered {counts}.{kept}"] * bool(repaired) + from_backups)

        self._run("Recover", recover)

    def _back_up(self) -> None:
        self._run("Back up", lambda memory, progress: str(back_up(memory, None, progress)))

    def _run(self, title: str, work: Callable[[Memory, Progress], str]) -> None:
        memory = self._session.memory
        self._session.jobs.start(
            Job(title, lambda progress: work(memory, progress), self.told.emit)
        )
        self._session.reload("Updating")
