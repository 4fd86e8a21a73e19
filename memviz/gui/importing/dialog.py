"""File ▸ Import: a preview of what is found, or of a file or folder that the user chooses."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from memviz.actions.first_run import Kind, Offer, look_around, look_at
from memviz.gui.dialogs.base import Dialog
from memviz.gui.dialogs.files import choose_files, choose_folder
from memviz.gui.importing.picker import Picker, Ticks
from memviz.gui.jobs import Job
from memviz.gui.parts import box, button, column, label, row
from memviz.gui.session import Session
from memviz.gui.widgets import Slot
from memviz.model.progress import Progress

_PROMISE = "Importing again updates entries in place, and keeps your corrections."
_NO_FILES = "This repository has no instruction files or other tools' memory."


class ImportDialog(Dialog):
    chosen = Signal(list)

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Import", parent, width=88)
        self._session = session
        self._offers: Sequence[Offer] = ()
        self._ticks = Ticks()
        self._listing = Slot()
        self._import = button("Import", self._accept, look="primary")
        self._import.setDefault(True)
        self._about = label(tone="dim", wrap=True)
        self.arrange(
            self._about,
            self._listing,
            buttons=row(
                button("Choose files…", self._choose_files),
                button("Choose a folder…", self._choose_folder),
                None,
                button("Cancel", self.reject),
                self._import,
            ),
        )
        self.fit_height()
        # Describing the repository is not importing, so here it has to be asked for.
        self._ticks.set(Kind.REPOSITORY, False)
        memory = session.memory
        self._look(lambda progress: look_around(memory, progress))

    def preview(self, paths: Sequence[Path]) -> None:
        memory = self._session.memory
        self._ticks.set(Kind.CHOSEN, True)
        self._look(lambda progress: [look_at(memory, paths, progress)])

    def _look(self, work: Callable[[Progress], list[Offer]]) -> None:
        self.complain("")
        self._about.setText(_PROMISE)
        self._show((), "Looking…")
        self.fetch(self._session.lookups, Job("Looking", work, self._found, self._refused))

    def _found(self, offers: list[Offer]) -> None:
        self._show(offers, _NO_FILES)
        if [offer.kind for offer in offers] == [Kind.REPOSITORY]:
            self._about.setText(f"{_NO_FILES} Choose some, or start from the repository itself.")

    def _refused(self, reason: str) -> None:
        self._show((), "")
        self.complain(reason)

    def _show(self, offers: Sequence[Offer], otherwise: str) -> None:
        def build() -> QWidget:
            if not offers:
                return box(
                    column(label(otherwise, tone="dim", wrap=True), margins=(16, 14)), "card"
                )
            return box(column(Picker(offers, self._ticks, self._enable)), "card")

        self._offers = offers
        self._listing.fill(offers or otherwise, build)
        self._enable()

    def _ticked(self) -> list[Offer]:
        return [offer for offer in self._offers if offer.kind in self._ticks]

    def _enable(self) -> None:
        self._import.setEnabled(bool(self._ticked()))

    def _choose_files(self) -> None:
        folder = str(self._session.folder)
        choose_files(self, "Import", lambda names: self.preview([*map(Path, names)]), folder)

    def _choose_folder(self) -> None:
        folder = str(self._session.folder)
        choose_folder(self, "Import", lambda name: self.preview([Path(name)]), folder)

    def _accept(self) -> None:
        self.chosen.emit(self._ticked())
        self.accept()
