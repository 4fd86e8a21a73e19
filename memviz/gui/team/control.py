"""The Team menu, and the dialogs that it opens."""

from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from memviz.actions.remotes import GitRemote, decline_invitation
from memviz.actions.team_overview import Member
from memviz.gui.commands import Commands
from memviz.gui.jobs import Job
from memviz.gui.parts import make_action
from memviz.gui.session import Session
from memviz.gui.sync.control import Sync
from memviz.gui.team.chores import Chores
from memviz.gui.team.dialog import TeamDialog
from memviz.gui.team.newcomer import NewcomerDialog
from memviz.gui.team.prompts import MemberKeyDialog, TokenDialog
from memviz.gui.team.rollback import RollbackDialog
from memviz.gui.team.share import Offer, ShareDialog, find_offer
from memviz.sync.team.run import TeamOptions


class Teamwork(QObject):
    changed = Signal()

    def __init__(self, session: Session, commands: Commands, sync: Sync, window: QWidget) -> None:
        super().__init__(window)
        self._session = session
        self._commands = commands
        self._sync = sync
        self._window = window
        self.runs, self.state = sync.team, sync.team.state
        self.chores = Chores(session, self.runs)
        self._put_off: set[str] = set()
        self._offering: Job[Offer] | None = None

        self.share = make_action(self, "&Share with Team…", self._share, picture="team")
        self.join = make_action(self, "&Join the Team…", lambda: self._share(self.state.invitation))
        self.now = make_action(self, "S&ync with the Team Only", self.sync_only, picture="sync")
        self.check_in = make_action(
            self,
            "&Check In Now",
            lambda: sync.start_team(TeamOptions(thorough=True)),
            tip="Compare and verify all history, here and on every remote",
        )
        self.review = make_action(self, "Review &Held Changes…", self._review_first)
        self.members = make_action(self, "&Members…", partial(self._open, "members"), "Ctrl+T")
        self.remotes = make_action(self, "&Remotes…", partial(self._open, "remotes"))
        self.mode = make_action(self, "M&ode…", partial(self._open, "mode"))
        copy = make_action(self, "Copy My &Key", self._copy_key)
        paste = make_action(self, "&Accept a Key…", self._paste_key)
        self.menu_items = (
            *(self.share, self.join, None),
            *(self.now, self.check_in, self.review, None),
            *(self.members, self.remotes, self.mode, None),
            *(copy, paste),
        )
        self.chores.told.connect(lambda line: sync.told.emit(line, False, []))
        self.chores.brought.connect(self._open_conflicts)
        self.runs.wants_approval.connect(lambda names: self._share(added=names))
        # A purge waits its turn behind a sync, and every later edit waits behind the purge.
        commands.edits.purging.connect(self.runs.rest)
        session.opened.connect(lambda: self._put_off.clear())
        sync.changed.connect(self._enable)
        self._enable()

    @property
    def holding(self) -> list[Member]:
        """Those to ask about."""
        return [member for member in self.state.holding if member.key not in self._put_off]

    def sync_only(self) -> None:
        self._sync.start_team(TeamOptions())

    def try_again(self) -> None:
        self._sync.start_team(self.runs.options)

    def decline(self) -> None:
        told = "Team ▸ Share with Team joins later"
        self.chores.perform(
            "Declining",
            lambda memory, _: decline_invitation(memory),
            None,
            lambda _: self.chores.told.emit(told),
        )

    def put_off(self, *members: Member) -> None:
        self._put_off.update(member.key for member in members)
        self.changed.emit()

    def ask_for_token(self, remote: str) -> None:
        dialog = TokenDialog(self.chores, remote, self._front)
        dialog.saved.connect(lambda: self._sync.start_team(TeamOptions(remotes=(remote,))))
        dialog.open()

    @property
    def _front(self) -> QWidget:
        return QApplication.activeModalWidget() or self._window

    def _enable(self) -> None:
        for action in filter(None, self.menu_items):
            action.setEnabled(self._session.ready and self._allows(action))
        self.changed.emit()

    def _allows(self, action: QObject) -> bool:
        if action in (self.now, self.check_in):
            return self.state.shared and self._sync.jobs.idle
        if action is self.join:
            return self.state.invitation is not None
        return action is not self.review or bool(self.state.holding)

    def _share(self, joining: GitRemote | None = None, added: tuple[str, ...] = ()) -> None:
        def push(names: tuple[str, ...]) -> None:
            self.runs.approved.update(names)
            self._sync.start_team(self.runs.options if added else TeamOptions(remotes=names))

        def show(offer: Offer | str) -> None:
            dialog = ShareDialog(offer, self.chores, self._front, joining, added=added)
            dialog.approved.connect(push)
            dialog.open()

        memory = self._session.memory
        if self._offering:
            self._offering.cancel()
        self._offering = self._session.lookups.start(
            Job("Looking at what would leave", lambda _: find_offer(memory), show, show)
        )

    def _review_first(self) -> None:
        self._review((self.holding or self.state.holding)[0])

    def _review(self, member: Member) -> None:
        dialog = NewcomerDialog(self._session, self.chores, member, self._front)
        dialog.put_off.connect(partial(self.put_off, member))
        dialog.open()

    def _open(self, page: str) -> None:
        dialog = TeamDialog(self.runs, self.chores, self.check_in, self._window, page)
        dialog.members.copy_key.connect(self._copy_key)
        dialog.members.paste_key.connect(self._paste_key)
        dialog.members.review.connect(self._review)
        dialog.members.roll_back.connect(partial(self._roll_back, dialog))
        dialog.remotes.add.connect(self._share)
        dialog.remotes.token.connect(self._change_token)
        dialog.open()

    def _roll_back(self, team: TeamDialog, member: Member) -> None:
        dialog = RollbackDialog(self._session, self._commands.edits, member, team)
        # The result and its Undo are in the window behind.
        dialog.accepted.connect(team.accept)
        dialog.open()

    def _change_token(self, remote: str) -> None:
        dialog = TokenDialog(self.chores, remote, self._front)
        dialog.saved.connect(lambda: self.chores.told.emit(f"The next sync of {remote} uses that"))
        dialog.open()

    def _copy_key(self) -> None:
        def copy(me: Member) -> None:
            QApplication.clipboard().setText(me.key)
            self.chores.told.emit(f"Copied your public key, {me.fingerprint}")

        self.chores.introduce(copy)

    def _paste_key(self) -> None:
        MemberKeyDialog(self.chores, self._front).open()

    def _open_conflicts(self, ids: tuple[str, ...]) -> None:
        if not QApplication.activeModalWidget():
            self._commands.open_conflict(*ids)
