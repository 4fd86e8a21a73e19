"""Small dialogs that ask for a token, a key, or leave to remove a remote."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit, QWidget

from memviz.actions.remotes import set_token
from memviz.actions.team_overview import RemoteState
from memviz.gui.dialogs.base import Dialog, Form
from memviz.gui.dialogs.question import Question
from memviz.gui.jobs import Job
from memviz.gui.parts import label
from memviz.gui.team import wording
from memviz.gui.team.chores import Chores


def token_field(placeholder: str) -> QLineEdit:
    return QLineEdit(placeholderText=placeholder, echoMode=QLineEdit.EchoMode.Password)


class TokenDialog(Dialog):
    saved = Signal()

    def __init__(self, chores: Chores, remote: str, parent: QWidget) -> None:
        super().__init__("Token", parent)
        self._chores = chores
        self._remote = remote
        self._saving: Job[None] | None = None
        self.headline.setText(f"A token for {remote}")
        self.token, form = token_field("Leave it empty to use git's own credentials"), Form()
        form.add("&Token", self.token)
        about = label(
            "It needs to read and write the repository. It is kept in your keyring or, where "
            "there is none, in a file that only you can read.",
            tone="dim",
            wrap=True,
        )
        self.arrange(about, form, buttons=self.cancel_or("Save", self._save))
        self.fit_height()

    def done(self, result: int, /) -> None:
        if result or self._chores.call_off(self._saving):
            super().done(result)

    def _save(self) -> None:
        remote, token = self._remote, self.token.text()
        if self._saving not in self._chores.jobs.jobs:
            self._saving = self._chores.perform(
                "Saving the token", lambda m, _: set_token(m, remote, token), self, self._finish
            )

    def _finish(self, _: None) -> None:
        self.accept()
        self.saved.emit()


def removal_question(remote: RemoteState, parent: QWidget, *, last: bool) -> Question:
    effect, *more = wording.removal(remote, last=last)
    question = f"Stop syncing with {remote.name}?"
    return Question(question, parent, effect, *more, remote.url, verb="Remove")


class MemberKeyDialog(Dialog):
    def __init__(self, chores: Chores, parent: QWidget) -> None:
        super().__init__("Accept a teammate's key", parent, width=92)
        self.key = QLineEdit(placeholderText="The whole key, or the fingerprint of a listed one")
        self.name, form = QLineEdit(placeholderText="Optional"), Form()
        form.add("&Key", self.key)
        form.add("&Name", self.name)
        about = label(
            "They get it from Team ▸ Copy My Key. Whatever it signs is then taken in, and told to "
            "your agents, so take it only from them.",
            tone="dim",
            wrap=True,
        )

        def accept() -> None:
            chores.accept(self.key.text(), self.name.text().strip(), self)

        self.arrange(about, form, buttons=self.cancel_or("Accept", accept))
        self.fit_height()
