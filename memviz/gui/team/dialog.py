"""The Team dialog: members, remotes and the mode."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from memviz.actions.memory import Memory
from memviz.actions.remotes import remove_remote
from memviz.actions.team_modes import set_mode
from memviz.actions.team_overview import RemoteState
from memviz.gui.dialogs.base import Dialog
from memviz.gui.parts import box, button, row
from memviz.gui.team import wording
from memviz.gui.team.chores import Chores, is_open
from memviz.gui.team.members_page import MembersPage
from memviz.gui.team.mode_page import ModePage
from memviz.gui.team.prompts import RemovalDialog
from memviz.gui.team.remotes_page import RemotesPage
from memviz.gui.team.runs import TeamRuns
from memviz.gui.widgets import Elided, KeyButton
from memviz.model.progress import Progress
from memviz.store.config import as_duration
from memviz.store.team import Mode, Team

PAGES = "members", "remotes", "mode"


class TeamDialog(Dialog):
    def __init__(
        self, runs: TeamRuns, chores: Chores, check_in: QAction, parent: QWidget, page: str
    ) -> None:
        super().__init__("Team", parent, width=124)
        self._runs = runs
        self._chores = chores
        self.members, self.remotes, self.mode = MembersPage(), RemotesPage(), ModePage()
        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.setAccessibleName("Pages")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        strip = box(row(self.tabs, None), "tabs")
        strip.setStyleSheet("#tabs { background: transparent; }")
        stack = QStackedWidget()
        for name, widget in zip(PAGES, (self.members, self.remotes, self.mode), strict=True):
            self.tabs.addTab(name.capitalize())
            stack.addWidget(widget)
        self.tabs.currentChanged.connect(stack.setCurrentIndex)
        self.tabs.setCurrentIndex(PAGES.index(page))
        self._line = Elided("Looking…", tone="dim")
        self._line.setAccessibleName("Status")
        self._said = ""
        foot = row(KeyButton(check_in, "Check in now"), self._line, button("Close", self.accept))
        foot.setSpacing(12)
        foot.setStretch(1, 1)
        self.arrange(strip, stack, buttons=foot)
        self.keep_room_for(stack, lines=31)

        self.members.revoke.connect(lambda member: chores.revoke(member, self))
        self.remotes.remove.connect(self._ask_to_remove)
        self.mode.chosen.connect(self._set_mode)
        runs.changed.connect(self._show)
        runs.answered.connect(self._answered)
        chores.told.connect(self.say)
        self.finished.connect(lambda: runs.state.want_overview(False))
        chores.introduce(lambda _: runs.state.want_overview(is_open(self)))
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
        dialog = RemovalDialog(remote, self, last=bool(overview and len(overview.remotes) == 1))
        dialog.accepted.connect(lambda: self._remove(remote.name))
        dialog.open()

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
            if is_open(self):
                self.mode.show_applied(team)
            self._chores.told.emit(f"The mode is now {mode}")

        self._chores.perform("Setting the mode", work, self, done)
