"""Exporting and importing the key of private entries."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QWidget

from memviz.actions.key_files import SHORTEST_PASSPHRASE, export_keys, import_keys
from memviz.gui.dialogs.base import Dialog, Form
from memviz.gui.dialogs.files import choose_file, choose_target
from memviz.gui.jobs import Job
from memviz.gui.parts import button, label, row
from memviz.gui.session import Session
from memviz.model.text import count_entries

_EXPORTING = (
    "The file opens your private entries on another computer, or after this one is lost. "
    "Nobody can recover its passphrase."
)
_IMPORTING = "Choose a file that “Export the key” wrote. The key joins any that are here already."


class KeyDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget, *, export: bool) -> None:
        verb = "Export" if export else "Import"
        super().__init__(f"{verb} the key", parent)
        self._session = session
        self._export = export
        self.file = QLineEdit("~/memviz-key.json")
        hidden = QLineEdit.EchoMode.Password
        self.passphrase, self.again = QLineEdit(echoMode=hidden), QLineEdit(echoMode=hidden)
        form = Form()
        form.add("&File", self.file, button("Choose…", self._choose))
        form.add("&Passphrase", self.passphrase)
        if export:
            self.passphrase.setPlaceholderText(f"At least {SHORTEST_PASSPHRASE} characters")
            form.add("&Again", self.again)
        self._about = label(_EXPORTING if export else _IMPORTING, tone="dim", wrap=True)
        self._go = button(verb, self._run, look="primary")
        self._go.setDefault(True)
        self._close = button("Cancel", self.reject)
        self.arrange(self._about, form, buttons=row(None, self._close, self._go))
        self.fit_height()
        self.passphrase.setFocus()

    def _choose(self) -> None:
        if self._export:
            choose_target(self, self.windowTitle(), self.file.setText, "", warn=False)
        else:
            choose_file(self, self.windowTitle(), self.file.setText)

    def _run(self) -> None:
        memory, name, passphrase = self._session.memory, self.file.text(), self.passphrase.text()
        if not name.strip():
            self.complain("Name a file.")
            return
        if self._export and passphrase != self.again.text():
            self.complain("The two passphrases differ.")
            return

        def path() -> Path:
            return Path.home() / name.removeprefix("~/")

        def export() -> str:
            export_keys(memory, path(), passphrase)
            return f"The key is in {path()}. Keep that somewhere other than this computer."

        def bring_in() -> str:
            locked = import_keys(memory, path(), passphrase).still_locked
            return f"It is imported, but does not open {count_entries(locked)}." * bool(locked)

        self._start(export if self._export else bring_in)

    def _start(self, work: Callable[[], str]) -> None:
        self._go.setEnabled(False)
        self.complain("")
        job = Job(self.windowTitle(), lambda _: work(), self._done, self._refused)
        self.fetch(self._session.jobs, job)
        self._session.reload("Updating")

    def _done(self, news: str) -> None:
        if not news:
            self.accept()
            return
        self._about.setText(news)
        self.passphrase.clear()
        self.again.clear()
        self._go.hide()
        self._close.setText("Close")
        self._close.setFocus()

    def _refused(self, reason: str) -> None:
        self._go.setEnabled(True)
        self.complain(reason)
        self.passphrase.selectAll()
