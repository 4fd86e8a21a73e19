"""The Team dialog: members, remotes and the mode."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from memviz.actions.memory import Memory
from memviz.actions.remotes import remove_remote
from memviz.actions.team_modes import set_mode
from memviz.actions.team_overview import RemoteState
from memviz.gui.dialogs.base import Dialog, tabs
from memviz.gui.parts import button, row
from memviz.gui.team import wording
from memviz.gui.team.chores import Chores
from memviz.gui.team.members_page import MembersPage
from memviz.gui.team.mode_page import ModePage
from memviz.gui.team.prompts import removal_question
from memviz.gui.team.remotes_page import RemotesPage
from memviz.gui.team.runs import TeamRuns
from memviz.gui.widgets import Elided, KeyButton
from memviz.model.progress import Progress
from memviz.store.config import as_duration
from memviz.store.team import Mode, Team


class TeamDialog(Dialog):
    def __init__(
        self, runs: TeamRuns, chores: Chores, check_in: QAction, parent: QWidget, page: str
    ) -> None:
        super().__init__("Team", parent, width=124)
        self._runs = runs
        self._chores = chores
        self.members, self.remotes, self.mode = MembersPage(), RemotesPage(), ModePage()
        pages = {"members": self.members, "remotes": self.remotes, "mode": self.mode}
        self.tabs = tabs(pages, page)
        self._line = Elided("Looking…", tone="dim")
        self._line.setAccessibleName("Status")
        self._said = ""
        foot = row(KeyButton(check_in, "Check in now"), self._line, button("Close", self.accept))
        foot.setSpacing(12)
        foot.setStretch(1, 1)
        self.arrange(self.tabs, buttons=foot)
        self.keep_room_for(self.tabs, lines=32)

        self.members.revoke.connect(lambda member: chores.revoke(member, self))
        self.remotes.remove.connect(self._ask_to_remove)
        self.mode.chosen.connect(self._set_mode)
        runs.changed.connect(self._show)
        runs.answered.connect(self._answered)
        chores.told.connect(self.say)
        self.finished.connect(lambda: runs.state.want_overview(False))
        chores.introduce(lambda _: runs.state.want_overview(not self.closed))
        self._show()

    def say(self, text: str) -> None:
        """The status bar is dimmed behind the dialog."""
        self._said = text
        self._show()

    def _answered(self, line: str) -> None:
        self.say(line)
        self.complain(" ".join(failure.message for failure in self._runs.failures[:1]))

    def _show(self) -> None:
        runs, overview = self._runs, self._runs.state.overview
        if runs.state.refusal:
            self.complain(runs.state.refusal)
        if not overview:
            return
        self.members.show_team(overview)
        self.remotes.show_team(overview)
        self.mode.show_team(overview.team, runs.notices)
        standing = wording.waiting(overview) if overview.remotes else "Not shared yet"
        self._line.setText("Syncing…" if runs.running else self._said or standing)

    def _ask_to_remove(self, remote: RemoteState) -> None:
        overview = self._runs.state.overview
        last = bool(overview and len(overview.remotes) == 1)
        removal_question(remote, self, last=last).ask(lambda: self._remove(remote.name))

    def _remove(self, name: str) -> None:
        self._chores.perform(
            "Removing the remote",
            lambda memory, _: remove_remote(memory, name),
            self,
            lambda _: self._chores.told.emit(f"Removed the remote {name}"),
        )

    def _set_mode(self, mode: str, every: str) -> None:
        def work(memory: Memory, _: Progress) -> Team:
            interval = as_duration("The interval", every) if every else None
            return set_mode(memory, Mode(mode), interval)

        def done(team: Team) -> None:
            if not self.closed:
                self.mode.show_applied(team)
            self._chores.told.emit(f"The mode is now {mode}")

        self._chores.perform("Setting the mode", work, self, done)
