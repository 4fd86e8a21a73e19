"""Choosing what to link an entry to."""

import heapq
from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from memviz.gui.dialogs.base import Dialog
from memviz.gui.edits import quoted
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.marks import served_icon
from memviz.gui.parts import row
from memviz.model.entry import LINK_TYPES, EntryId
from memviz.model.progress import Progress
from memviz.model.text import fold
from memviz.recall.filters import parse_filter
from memviz.recall.served import Served

_MOST_OFFERED = 200


class LinkDialog(Dialog):
    chosen = Signal(str, str)
    """The target, and the type of link."""

    def __init__(
        self,
        source: Served,
        entries: Mapping[EntryId, Served],
        first: EntryId | None,
        parent: QWidget,
    ) -> None:
        super().__init__("Add a link", parent)
        self.headline.setText(f"Link {quoted(source.entry.title)}")
        self._source, self._entries, self._first = source.id, entries, first
        self._searches = JobQueue(self)
        """Its own, so that a keystroke does not wait behind git."""
        self._searching = self._asked = False
        self.kind = QComboBox()
        self.kind.setAccessibleName("Type of link")
        for kind in LINK_TYPES:
            self.kind.addItem(kind.replace("_", " "), kind)
        self.search = QLineEdit(placeholderText="Find an entry")
        self.search.setAccessibleName("Find an entry")
        self.targets = QListWidget()
        self.targets.setAccessibleName("Entries")
        self.targets.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.arrange(
            row(self.kind, self.search), self.targets, buttons=self.cancel_or("Add link", self._add)
        )
        self.search.textChanged.connect(self._offer)
        self.targets.itemDoubleClicked.connect(self._add)
        self.finished.connect(self._searches.close)
        self.search.setFocus()
        self._offer()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.search.hasFocus() and event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            self.targets.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _offer(self) -> None:
        entries, source, first, typed = self._entries, self._source, self._first, self.search.text()
        words, passes = fold(typed), parse_filter(typed)

        def rank(served: Served) -> tuple[bool, bool, str]:
            name = fold(served.entry.title)
            return served.id != first, words not in name, name

        def find(progress: Progress) -> list[Served]:
            found = []
            for served in entries.values():
                progress("Searching", 0, 0)
                if served.id != source and passes(served):
                    found.append(served)
            return heapq.nsmallest(_MOST_OFFERED, found, key=rank)

        self._searching, self._asked = True, False
        self.fetch(self._searches, Job("Searching", find, self._show, self.complain))

    def _show(self, found: list[Served]) -> None:
        self._searching = False
        self.targets.clear()
        for served in found:
            text = f"{served.entry.title}  ·  {served.entry.topic}"
            item = QListWidgetItem(served_icon(served), text, self.targets)
            item.setData(Qt.ItemDataRole.UserRole, served.id)
        self.targets.setCurrentRow(0)
        self.complain("" if found else "No entry matches.")
        if self._asked:
            self._add()

    def _add(self) -> None:
        # Return can come before the entries that match what was typed.
        self._asked = self._searching
        if not self._searching and (item := self.targets.currentItem()):
            self.chosen.emit(item.data(Qt.ItemDataRole.UserRole), self.kind.currentData())
            self.accept()
