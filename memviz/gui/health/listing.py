"""The entries behind a figure. They share the window's selection, so verdicts act on them."""

from collections.abc import Callable, Mapping, Sequence, Set

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QListView, QWidget

from memviz.actions.details import served_times
from memviz.actions.health.figure import Figure
from memviz.gui.commands import Commands
from memviz.gui.health.cards import back_button
from memviz.gui.marks import served_icon
from memviz.gui.parts import column, font, label, row
from memviz.gui.row_list import Row, RowList
from memviz.gui.session import Session
from memviz.gui.theme import theme
from memviz.gui.widgets import Elided
from memviz.model.entry import EntryId
from memviz.model.table import Table
from memviz.model.text import count_entries
from memviz.recall.served import Served


class Listing(QWidget):
    menu_requested = Signal(QPoint)

    def __init__(self, session: Session, commands: Commands, back: Callable[[], None]) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self._then: Mapping[EntryId, Served] = {}
        self._notes: Mapping[EntryId, str] = {}
        self._opened: Table[EntryId, Served] = Table()
        """The entries as they stood when the list was opened."""
        self._settled: set[EntryId] = set()
        """Put right or deleted since then. Their rows stay, faded."""
        self._ids: list[EntryId] = []
        self._session = session
        self._commands = commands
        self._name, self._count = Elided(), label(tone="dim")
        self._name.setFont(font(1.25, bold=True))
        self.list = RowList("Entries of the figure")
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self._back, self._empty = back_button(back), label(tone="dim", wrap=True)
        self._empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        top = row(self._back, self._name, self._count, None, spacing=12, margins=(4, 0))
        layout = column(top, self.list, self._empty, spacing=10, margins=(8, 8))
        layout.setStretchFactor(self._empty, 1)
        self.setLayout(layout)

        self.list.chosen.connect(session.select)
        self.list.doubleClicked.connect(self._open)
        self.list.customContextMenuRequested.connect(
            lambda position: self.menu_requested.emit(self.list.mapToGlobal(position))
        )
        commands.corrected.connect(self._move_on)
        session.selection_changed.connect(self._follow_selection)
        session.updated.connect(self._fill)
        theme().changed.connect(self._fill)

    def show_figure(self, figure: Figure, then: Mapping[EntryId, Served] | None = None) -> None:
        """For a figure of an earlier day, `then` has its entries as they were."""
        self.figure, self._then = figure, then or {}
        self._notes = dict(zip(figure.entries, figure.notes, strict=False))
        self._opened = self._session.entries
        self._name.setText(figure.name)
        self._empty.setText(figure.if_empty)
        self._fill()

    def begin(self) -> None:
        self.list.scrollToTop()
        if not self._session.selection:
            self._session.select(self._ids[:1])
        self._follow_selection()
        self.setFocus()

    def clear(self) -> None:
        self.figure, self._then, self._ids = None, {}, []
        self._notes, self._opened = {}, Table()
        self.list.fill([])

    def successor(self, leaving: Set[EntryId]) -> EntryId | None:
        ids = list(filter(self._session.entries.keys().__contains__, self._ids))
        selection = set(self._session.selection)
        first = next((number for number, entry in enumerate(ids) if entry in selection), 0)
        order = ids[first:] + ids[:first][::-1]
        return next((e for e in order if e not in leaving and e not in self._settled), None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open()
        else:
            super().keyPressEvent(event)

    def _fill(self) -> None:
        if self.figure is None:
            return
        entries, trash = self._session.entries, self._session.trash
        live, deleted = entries.keys(), trash.keys()
        self._ids = ids = [e for e in self.figure.entries if e in live or e in deleted]
        changed = filter(self._opened.__contains__, entries.differing(self._opened))
        self._settled = {e for e in changed if _is_settled(self._opened[e], entries.get(e))}
        focused = self.hasFocus()
        self.list.fill_lazily(
            ids, lambda e: self._row(entries.get(EntryId(e)) or trash[EntryId(e)])
        )
        self.list.setVisible(bool(ids))
        self._empty.setVisible(not ids)
        left, listed = len(ids) - len(self._settled.intersection(ids)), count_entries(len(ids))
        self._count.setText(listed if left == len(ids) else f"{left:,} of {listed} left")
        self.setFocusProxy(self.list if ids else self._back)
        if focused:
            self.setFocus()

    def _row(self, served: Served) -> Row:
        now = "In the trash" if served.record.deleted else served.freshness.label
        if then := self._then.get(served.id):
            facts = [f"{then.freshness.label} then, {now.lower()} now"]
        else:
            facts = ["Locked" if served.record.locked else now]
        facts += filter(None, [self._notes.get(served.id)])
        facts += ["Private"] * served.entry.private
        facts += [served.entry.topic, *filter(None, [served.headline])]
        if served.times_served and not self._notes:
            facts.append(f"{served_times(served.times_served)} in all")
        return Row(
            served.id,
            served.entry.title,
            " · ".join(facts),
            served_icon(served),
            faded=served.record.deleted or served.id in self._settled,
            middle=bool(served.entry.imported),
        )

    def _follow_selection(self) -> None:
        session = self._session
        # An entry in the trash cannot join the selection here, but the cursor must get past it.
        passing = not session.selection and session.trash.keys() >= set(self.list.selection)
        if self.figure is not None and not passing:
            shown = [key for key in self.list.selection if key in session.entries]
            if set(shown) != set(session.selection):
                self.list.select(session.selection)

    def _move_on(self, corrected: Sequence[Served]) -> None:
        """Their rows stay, where a card in Review leaves by itself."""
        if self.isVisible():
            self._commands.move_on(corrected)

    def _open(self) -> None:
        if self._session.selection:
            self._commands.correct.trigger()
        else:
            for entry in self.list.selection[:1]:
                self._commands.go_to(entry)


def _is_settled(then: Served, now: Served | None) -> bool:
    return not now or (now.freshness.holds and _standing(now) != _standing(then))


def _standing(served: Served) -> object:
    return served.entry.text, served.freshness, served.confirmed, served.disputed
