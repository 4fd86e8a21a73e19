"""The decision record that a pointer stands for."""

import posixpath
from collections.abc import Sequence
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from memviz.actions.memory import Memory, View
from memviz.gui.commands import Commands
from memviz.gui.inspector.sections import entry_row, section
from memviz.gui.jobs import Job
from memviz.gui.parts import Part, box, button, column, icon, label, row, tip
from memviz.gui.session import Session
from memviz.gui.sync import wording
from memviz.gui.text_views import MarkdownView
from memviz.gui.theme import theme
from memviz.gui.widgets import Elided, RowButton, Slot
from memviz.model.pointer import Pointer
from memviz.recall.served import Served

if TYPE_CHECKING:
    from memviz.actions.sync_overview import Document


def read_record(memory: Memory, _: View, served: Served) -> "Document":
    from memviz.actions.sync_overview import document

    assert served.entry.pointer, "only a pointer has a record"
    return document(memory, served.entry.pointer)


def neighbour(pointer: Pointer, path: str | None, session: Session) -> Served | None:
    """The pointer to the record at that path, in the same origin."""
    for served in session.entries.values() if path else ():
        if (other := served.entry.pointer) and (other.origin, other.path) == (pointer.origin, path):
            return served
    return None


class RecordSection(QWidget):
    def __init__(
        self, pointer: Pointer, document: "Document | None", session: Session, commands: Commands
    ) -> None:
        super().__init__()
        self._pointer = pointer
        self._session = session
        self._commands = commands
        self._waiting: Sequence[str] = document.pages if document else ()
        self._pages = column()
        self._more = button("Show more", self._show_more, look="quiet")
        if self._waiting:
            text = column(self._pages, row(self._more, None), margins=(12, 10))
        else:
            note = document.refusal if document else "Reading it…"
            text = column(label(note, tone="dim", wrap=True), margins=(12, 10))
        sync = button("Sync this record", commands.sync_record.trigger, look="quiet")
        self._successor = Slot()
        parts = self._successor, self._file(document), box(text, "card")
        self.setLayout(column(section(wording.kind(pointer), *parts, beside=sync, spacing=4)))
        theme().changed.connect(self._show_successor)
        self._show_successor()
        if self._waiting:
            self._show_more()

    def _show_successor(self) -> None:
        self._successor.fill(self._pointer.superseded_by, self._successor_row)

    def _successor_row(self) -> QWidget:
        path = self._pointer.superseded_by
        if successor := neighbour(self._pointer, path, self._session):
            return entry_row(successor, self._commands, "superseded by")
        return label(f"Superseded by {path}", tone="dim", wrap=True)

    def _file(self, document: "Document | None") -> Part:
        place = wording.place(self._pointer)
        if not (document and (file := document.file)):
            return row(Elided(place, tone="dim", middle=True), margins=(5, 4))

        def open_it() -> None:
            from memviz.actions.sync_overview import open_record

            self._session.lookups.start(Job(f"Open {place}", lambda _: open_record(file)))

        opener = RowButton(place, mark=icon("file"))
        opener.setToolTip(tip(f"Open {place} in your editor"))
        opener.clicked.connect(open_it)
        return opener

    def _show_more(self) -> None:
        page, *self._waiting = self._waiting
        view = MarkdownView(page)
        view.setAccessibleName("Record")
        view.path_clicked.connect(self._follow)
        self._pages.addWidget(view)
        self._more.setVisible(bool(self._waiting))

    def _follow(self, link: str) -> None:
        folder = posixpath.dirname(self._pointer.path)
        path = posixpath.normpath(posixpath.join(folder, link)).lstrip("/")
        if served := neighbour(self._pointer, path, self._session):
            self._commands.go_to(served.id)
        elif not self._pointer.origin:
            self._commands.open_path(path)
