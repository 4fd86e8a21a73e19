"""A list of entries or changes, with the words of the chosen one beside it."""

from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtWidgets import QFrame, QWidget

from memviz.actions.details import version_changes
from memviz.gui.marks import mark_icon
from memviz.gui.parts import box, column, label, row, scrolling, title, well
from memviz.gui.row_list import Row, RowList
from memviz.gui.text_views import DiffView, MarkdownView
from memviz.gui.theme import theme
from memviz.gui.widgets import Slot
from memviz.model.diff import diff
from memviz.model.entry import Entry


@dataclass(frozen=True, slots=True)
class Shown:
    title: str
    detail: str
    colour: str
    """The name of one of the theme's."""
    entry: Entry | None
    before: Entry | None = None
    """With it, the difference is shown."""


class ChangeList(QFrame):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._items: Sequence[Shown] = ()
        self.list, self._words = RowList(name), Slot()
        self._note = label(tone="dim", wrap=True)
        panes = row(spacing=12)
        panes.addWidget(well(self.list), 1)
        panes.addWidget(box(column(scrolling(self._words), margins=(14, 12)), "card"), 1)
        self._panes = box(panes)
        layout = column(self._note, spacing=0)
        layout.addWidget(self._panes, 1)
        layout.addStretch()
        self.setLayout(layout)
        self.list.chosen.connect(self._show_words)
        theme().changed.connect(self._fill)

    def say(self, note: str) -> None:
        self.show_items((), note)

    def show_items(self, items: Sequence[Shown], otherwise: str = "") -> None:
        self._items = items
        self._note.setText(otherwise)
        self._note.setVisible(bool(otherwise) and not items)
        self._panes.setVisible(bool(items))
        self._fill()

    def _fill(self) -> None:
        colours = {item.colour for item in self._items}
        marks = {colour: mark_icon(getattr(theme().colours, colour)) for colour in colours}
        self.list.fill(
            [Row(str(n), i.title, i.detail, marks[i.colour]) for n, i in enumerate(self._items)]
        )
        self.list.select(self.list.selection or ["0"])
        self._show_words()

    def _show_words(self) -> None:
        chosen = [self._items[int(key)] for key in self.list.selection]
        self._words.fill(chosen, lambda: _words(chosen[0]))


def _words(item: Shown) -> QWidget:
    parts: list[QWidget] = [title(item.title, 1.08), label(item.detail, tone="dim", wrap=True)]
    if entry := item.entry:
        before = item.before or entry
        hunks = diff(before.content, entry.content)
        parts += [DiffView(h.lines, prose=True) for h in hunks] or [MarkdownView(entry.content)]
        parts += (label(note, tone="dim", wrap=True) for note in version_changes(before, entry))
    return box(column(*parts))
