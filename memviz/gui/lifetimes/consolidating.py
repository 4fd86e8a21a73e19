"""Summing up the notes of a span of time, after a look at what would be written."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from memviz.actions.spans import Group, consolidate, plan_consolidation
from memviz.gui.dialogs.base import Dialog
from memviz.gui.dialogs.checklist import Checklist
from memviz.gui.edits import Deed, Edits
from memviz.gui.jobs import Job
from memviz.gui.parts import Part, box, button, label, row
from memviz.gui.session import Session
from memviz.gui.text_views import MarkdownView
from memviz.model.checkpoint import TOPIC
from memviz.model.errors import Refusal
from memviz.model.lifetimes import read_moment
from memviz.model.text import count, shorten

_SPANS = {
    "The last hour": "1h",
    "The last 24 hours": "1d",
    "The last 7 days": "7d",
    "The last 30 days": "30d",
    "Another span": "",
}


class ConsolidateDialog(Dialog):
    def __init__(self, session: Session, edits: Edits, parent: QWidget) -> None:
        super().__init__("Consolidate notes", parent, width=104)
        self._session = session
        self._edits = edits
        self.span = QComboBox()
        self.span.setAccessibleName("Span")
        self.span.addItems(list(_SPANS))
        self.span.setCurrentIndex(1)
        self.since = QLineEdit("2d", placeholderText="A date, or 8h or 2d ago")
        self.until = QLineEdit(placeholderText="Now")
        self.since.setAccessibleName("From")
        self.until.setAccessibleName("Until")
        self._ends = box(row(label("from"), self.since, label("until"), self.until))
        self._groups = Checklist(_describe)
        self._write = button("Consolidate", self._consolidate, look="primary")
        self._write.setDefault(True)
        promise = (
            f"Each group of related notes becomes one entry in {TOPIC}, made of their own "
            "sentences. Every agent is told it. The notes stay as they are."
        )
        self.arrange(
            label(promise, wrap=True),
            row(self.span, self._ends, None),
            self._groups,
            buttons=row(None, button("Cancel", self.reject), self._write),
        )
        self.keep_room_for(self._groups, lines=38)
        self._groups.changed.connect(self._enable)
        for signal in self.span.currentIndexChanged, self.since.textEdited, self.until.textEdited:
            signal.connect(self._plan)
        self._plan()

    def _read_span(self) -> tuple[datetime, datetime]:
        now = self._session.now
        if preset := _SPANS[self.span.currentText()]:
            return read_moment(preset, now), now
        until = self.until.text().strip()
        return (
            read_moment(self.since.text(), now),
            read_moment(until, now, end_of_day=True) if until else now,
        )

    def _plan(self) -> None:
        self.stop_fetching()
        self._ends.setVisible(not _SPANS[self.span.currentText()])
        self.complain("")
        try:
            since, until = self._read_span()
        except Refusal as refusal:
            self._groups.say(str(refusal))
            return
        self._groups.say("Looking for related notes…")
        view = self._session.view
        planning = Job("Grouping notes", lambda _: plan_consolidation(view, since, until))
        planning.done, planning.failed = self._show, self._groups.say
        self.fetch(self._session.lookups, planning)

    def _show(self, groups: Sequence[Group]) -> None:
        if groups:
            self._groups.offer(groups)
        else:
            self._groups.say("No notes of this span are alike. Try a longer one.")

    def _enable(self) -> None:
        chosen = len(self._groups.ticked)
        self._write.setEnabled(chosen > 0)
        self._write.setText(f"Consolidate {count(chosen, 'group')}" if chosen else "Consolidate")

    def _consolidate(self) -> None:
        groups = self._groups.ticked
        notes = count(sum(len(group.originals) for group in groups), "note")
        self._edits.perform(
            Deed("Consolidate", "Consolidated", notes),
            lambda memory: consolidate(memory, groups),
            then=lambda change: self._session.select(change.after),
        )
        self.accept()


def _describe(group: Group) -> tuple[str, list[Part]]:
    names = shorten(", ".join(note.entry.title for note in group.originals), 300)
    origin = label(f"Links to {names}", tone="dim", wrap=True)
    return group.entry.title, [MarkdownView(group.entry.content), origin]
