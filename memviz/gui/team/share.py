"""The dialog that picks a remote, and shows what would leave the machine for it."""

from itertools import count as numbers

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from memviz.actions.memory import Memory
from memviz.actions.remotes import GitRemote, Leaving, add_remote, git_remotes, what_would_leave
from memviz.actions.team_sync import check_shareable
from memviz.gui.dialogs.base import Dialog, Form
from memviz.gui.dialogs.files import choose_folder
from memviz.gui.jobs import Job
from memviz.gui.parts import box, button, column, heading, label, row
from memviz.gui.team import wording
from memviz.gui.team.changes import ChangeList, Shown
from memviz.gui.team.chores import Chores
from memviz.gui.team.prompts import token_field
from memviz.gui.widgets import Caution
from memviz.model.entry import Entry
from memviz.model.progress import Progress

Offer = tuple[list[GitRemote], Leaving]


class ShareDialog(Dialog):
    approved = Signal(tuple)
    """The names of the remotes. Nothing has been pushed yet."""

    def __init__(
        self,
        offer: Offer | str,
        chores: Chores,
        parent: QWidget,
        joining: GitRemote | None = None,
        *,
        added: tuple[str, ...] = (),
    ) -> None:
        """A text in place of the offer says why there is none.

        With remotes that were `added` elsewhere, there is no remote to pick.
        """
        super().__init__("Join the team" if joining else "Share with team", parent, width=116)
        self._chores = chores
        self._joining = joining
        self._added = added
        self._adding: Job[str] | None = None
        self._offered: list[GitRemote] = []
        self.where = QComboBox()
        self.token = token_field("Optional, in place of git's own credentials")
        self.where.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.location = QLineEdit(placeholderText="A git URL, or a folder that all can reach")
        self._form = Form()
        self._form.add("&Remote", self.where)
        self._form.add("&Address", self.location, button("Browse…", self._browse))
        self._form.add("&Token", self.token)
        self._about = label(
            "The memory travels on its own branch, memviz/memory, and whoever can read the remote "
            "can read it. Each teammate takes in your changes once they have accepted your key, "
            "whose fingerprint is in Team ▸ Members.",
            tone="dim",
            wrap=True,
        )
        self._leaves, self._stays = label(wrap=True), label(tone="dim", wrap=True)
        self._warning = Caution()
        self.changes = ChangeList("What will leave")
        summary = column(heading("What will leave this machine"), self._leaves, spacing=5)
        choice = box(self._form)
        self._body = box(column(choice, summary, self._warning, self.changes, spacing=12))
        self._share = button("Join and sync" if joining else "Share", self._add, look="primary")
        self._share.setDefault(True)
        buttons = row(None, button("Cancel", self.reject), self._share)
        self.arrange(self._about, self._body, self._stays, buttons=buttons)
        if added:
            choice.hide()
            self.headline.setText(f"Share with {', '.join(added)} for the first time?")
        self.where.currentIndexChanged.connect(self._follow_choice)
        self.location.textChanged.connect(self._follow_choice)
        chores.jobs.changed.connect(self._enable)
        if isinstance(offer, str):
            self._refused(offer)
        else:
            self._show(offer)
        self.fit_height()

    def done(self, result: int, /) -> None:
        if result or self._chores.call_off(self._adding):
            super().done(result)

    def _show(self, offer: Offer) -> None:
        self._offered, leaving = offer
        for remote in self._offered:
            self.where.addItem(f"{remote.name}  ({remote.url})")
        self.where.addItem("Another repository, or a shared folder")
        if self._joining in self._offered:
            self.where.setCurrentIndex(self._offered.index(self._joining))
        self._form.setRowVisible(0, bool(self._offered))
        (self.where if self._offered else self.location).setFocus()
        self._leaves.setText(wording.leaves(leaving))
        self._stays.setText(wording.stays(leaving))
        private = len(leaving.from_unshared_files)
        self._warning.say(wording.private(private) if private else "")
        items = _items(leaving)
        self.changes.show_items(items)
        self.changes.setVisible(bool(items))
        self.changes.setMinimumHeight(11 * self.fontMetrics().lineSpacing())

    def _refused(self, reason: str) -> None:
        for part in self._about, self._body, self._stays, self._share:
            part.hide()
        self._share.setDefault(False)
        self.complain(reason)

    def _enable(self) -> None:
        self._share.setEnabled(self._adding not in self._chores.jobs.jobs)

    def _chosen(self) -> GitRemote | None:
        return next(iter(self._offered[self.where.currentIndex() :]), None)

    def _follow_choice(self) -> None:
        self._form.setRowVisible(1, not self._chosen())
        self._form.setRowVisible(2, self._takes_token())

    def _address(self) -> str:
        chosen = self._chosen()
        return chosen.url if chosen else self.location.text()

    def _takes_token(self) -> bool:
        return self._address().strip().startswith("http")

    def _browse(self) -> None:
        choose_folder(self, "Choose a repository or an empty folder", self.location.setText)

    def _add(self) -> None:
        if self._added:
            self._finish(*self._added)
            return
        chosen, location = self._chosen(), self._address()
        token = self.token.text().strip() if self._takes_token() else ""
        stem = chosen.name if chosen and chosen.name.isalnum() else "team"

        def add(memory: Memory, _: Progress) -> str:
            taken = memory.team.read().remotes
            names = (f"{stem}-{n}" if n > 1 else stem for n in numbers(1))
            name = next(name for name in names if name not in taken)
            add_remote(memory, name, location, token=token)
            return name

        self._adding = self._chores.perform("Adding the remote", add, self, self._finish)

    def _finish(self, *names: str) -> None:
        self.accept()
        self.approved.emit(names)


def find_offer(memory: Memory) -> Offer:
    check_shareable(memory)
    known = memory.team.read().remotes.values()
    return [one for one in git_remotes(memory) if one.url not in known], what_would_leave(memory)


def _items(leaving: Leaving) -> list[Shown]:
    """Those that may surprise come first."""
    deleted = {entry.id for entry in leaving.deleted}
    private = {entry.id for entry in leaving.from_unshared_files}

    def shown(entry: Entry) -> Shown:
        notes, colour = [entry.topic], "fresh"
        if entry.id in deleted:
            notes, colour = ["In the trash or only proposed", *notes], "expired"
        if entry.id in private and entry.imported:
            notes, colour = [f"From {entry.imported.file}", *notes], "stale"
        return Shown(entry.title, " · ".join(notes), colour, entry)

    entries = sorted((*leaving.deleted, *leaving.entries), key=lambda e: e.id not in private)
    return list(map(shown, entries))
