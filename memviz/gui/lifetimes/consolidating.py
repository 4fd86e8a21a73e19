"""Summing up the notes of a span of time, after a look at what would be written."""

from collections.abc import Sequence
from datetime import datetime

from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from memviz.actions.spans import Group, consolidate, plan_consolidation
from memviz.gui.dialogs.base import Dialog
from memviz.gui.edits import Deed, Edits
from memviz.gui.jobs import Job
from memviz.gui.parts import box, button, column, label, row, scrolling, title
from memviz.gui.session import Session
from memviz.gui.text_views import MarkdownView
from memviz.gui.widgets import Slot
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
_MOST_GROUPS = 30
"""Written at one stroke, since each must have been on show."""


class ConsolidateDialog(Dialog):
    def __init__(self, session: Session, edits: Edits, parent: QWidget) -> None:
        super().__init__("Consolidate notes", parent, width=104)
        self._session = session
        self._edits = edits
        self._planning: Job[list[Group]] | None = None
        self._offered: list[tuple[Group, QCheckBox]] = []
        self.span = QComboBox()
        self.span.setAccessibleName("Span")
        self.span.addItems(list(_SPANS))
        self.span.setCurrentIndex(1)
        self.since = QLineEdit("2d", placeholderText="A date, or 8h or 2d ago")
        self.until = QLineEdit(placeholderText="Now")
        self.since.setAccessibleName("From")
        self.until.setAccessibleName("Until")
        self._ends = box(row(label("from"), self.since, label("until"), self.until))
        self._groups = Slot()
        self._write = button("Consolidate", self._consolidate, look="primary")
        self._write.setDefault(True)
        promise = (
            f"Each group of related notes becomes one entry in {TOPIC}, made of their own "
            "sentences. Every agent is told it. The notes stay as they are."
        )
        preview = scrolling(self._groups)
        self.arrange(
            label(promise, wrap=True),
            row(self.span, self._ends, None),
            preview,
            buttons=row(None, button("Cancel", self.reject), self._write),
        )
        self.keep_room_for(preview, lines=38)
        for signal in self.span.currentIndexChanged, self.since.textEdited, self.until.textEdited:
            signal.connect(self._plan)
        self.finished.connect(self._stop_planning)
        self._plan()

    @property
    def _chosen(self) -> list[Group]:
        return [group for group, tick in self._offered if tick.isChecked()]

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
        self._stop_planning()
        self._ends.setVisible(not _SPANS[self.span.currentText()])
        self.complain("")
        try:
            since, until = self._read_span()
        except Refusal as refusal:
            self._say(str(refusal))
            return
        self._say("Looking for related notes…")
        view = self._session.view
        self._planning = self._session.lookups.start(
            Job(
                "Grouping notes",
                lambda _: plan_consolidation(view, since, until),
                self._show,
                self._say,
            )
        )

    def _stop_planning(self) -> None:
        if self._planning:
            self._planning.cancel()

    def _say(self, text: str) -> None:
        self._offered = []
        self._groups.fill(text, lambda: label(text, tone="dim", wrap=True))
        self._enable()

    def _show(self, groups: Sequence[Group]) -> None:
        if not groups:
            self._say("No notes of this span are alike. Try a longer one.")
            return
        self._offered = [(group, QCheckBox()) for group in groups[:_MOST_GROUPS]]
        cards = [self._card(*offer) for offer in self._offered]
        if rest := len(groups) - len(cards):
            cards.append(label(f"{count(rest, 'more group')} can follow these.", tone="dim"))
        self._groups.fill(groups, lambda: box(column(*cards, spacing=10)))
        self._enable()

    def _card(self, group: Group, tick: QCheckBox) -> QWidget:
        tick.setAccessibleName(group.entry.title)
        tick.setChecked(True)
        tick.toggled.connect(self._enable)
        head = row(tick, title(group.entry.title, 1.05), spacing=2)
        head.setStretch(1, 1)
        names = shorten(", ".join(note.entry.title for note in group.originals), 300)
        text, origin = MarkdownView(group.entry.content), f"Links to {names}"
        return box(
            column(head, text, label(origin, tone="dim", wrap=True), margins=(14, 12)), "card"
        )

    def _enable(self) -> None:
        chosen = len(self._chosen)
        self._write.setEnabled(chosen > 0)
        self._write.setText(f"Consolidate {count(chosen, 'group')}" if chosen else "Consolidate")

    def _consolidate(self) -> None:
        groups = self._chosen
        notes = count(sum(len(group.originals) for group in groups), "note")
        self._edits.perform(
            Deed("Consolidate", "Consolidated", notes),
            lambda memory: consolidate(memory, groups),
            then=lambda change: self._session.select(change.after),
        )
        self.accept()
