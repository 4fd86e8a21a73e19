"""The Activity panel: each read and write by an agent, the newest first."""

from collections.abc import Sequence
from enum import IntEnum

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QColor, QShowEvent
from PySide6.QtWidgets import QFrame, QHeaderView, QTreeView

from memviz.gui.agents.feed import Feed
from memviz.gui.agents.wording import detail_of, name_of
from memviz.gui.marks import mark_icon
from memviz.gui.parts import box, button, column, heading, label, remove_button, row, tip
from memviz.gui.row_list import Index
from memviz.gui.session import Session
from memviz.gui.theme import theme
from memviz.gui.widgets import Elided
from memviz.model.entry import EntryId
from memviz.model.text import count, count_entries, shorten
from memviz.model.times import ago
from memviz.store.access_log import Access, Effect

Role = Qt.ItemDataRole

_TICK_MS = 20_000
_MOST_TITLES = 12
_ROW_HEIGHT = 26


class Column(IntEnum):
    CALL = 0
    AGENT = 1
    WHEN = 2
    DETAIL = 3
    ENTRIES = 4


class ActivityPanel(QFrame):
    chosen = Signal(list)
    """The entries of the call that the user picked."""
    opened = Signal(list)
    """The same, for a click or Return."""

    def __init__(self, session: Session, feed: Feed, connect_agent: QAction) -> None:
        super().__init__()
        self.setObjectName("activity")
        self._feed = feed
        self.toggle = QAction("&Activity", self, checkable=True)
        self.toggle.setShortcut("Ctrl+J")
        self.calls = Calls(session)
        self.table = _table(self.calls)
        self._summary = Elided(tone="dim")
        hint = label("No agent has called yet. Their reads and writes appear here.", tone="dim")
        offer = button("Connect an agent…", connect_agent.trigger)
        self._empty = box(column(None, row(None, hint, None), row(None, offer, None), None))
        close = remove_button("Hide the activity", self.toggle.trigger)
        head = row(heading("Activity"), self._summary, None, close, spacing=12, margins=(12, 4))
        self.setLayout(column(head, self.table, self._empty, spacing=0))
        self.setMinimumHeight(120)
        self.hide()

        self.toggle.toggled.connect(self.setVisible)
        self.toggle.triggered.connect(self._take_focus)
        for gesture in self.table.clicked, self.table.activated:
            gesture.connect(lambda index: self.opened.emit(self._entries_at(index)))
        self.table.selectionModel().selectionChanged.connect(self._share_selection)
        feed.changed.connect(self._update)
        clock = QTimer(self, interval=_TICK_MS)
        for signal in session.updated, theme().changed, clock.timeout:
            signal.connect(self.table.viewport().update)
        clock.start()

    def showEvent(self, event: QShowEvent) -> None:
        self._update()

    def _update(self) -> None:
        if not self.isVisible():
            return
        accesses, bar = self._feed.accesses, self.table.verticalScrollBar()
        reading = bar.value()
        added = self.calls.follow(accesses)
        if reading:
            self.table.doItemsLayout()
            bar.setValue(reading + added)
        self.table.setVisible(bool(accesses))
        self._empty.setVisible(not accesses)
        agents = count(len({access.agent for access in accesses}), "agent")
        self._summary.setText(f"{count(len(accesses), 'call')} by {agents}" if accesses else "")

    def _share_selection(self) -> None:
        for index in self.table.selectionModel().selectedRows():
            self.chosen.emit(self._entries_at(index))

    def _entries_at(self, index: QModelIndex) -> list[EntryId]:
        return list(self.calls.at(index.row()).entries)

    def _take_focus(self) -> None:
        if self.table.isVisible():
            self.table.setFocus()


class Calls(QAbstractTableModel):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._accesses: Sequence[Access] = ()

    def at(self, row: int) -> Access:
        return self._accesses[-1 - row]

    def follow(self, accesses: Sequence[Access]) -> int:
        """Says how many rows came in at the top. The selection stays with its call."""
        added = len(accesses) - len(self._accesses)
        if added < 0 or accesses[: len(self._accesses)] != self._accesses:
            self.beginResetModel()
            self._accesses = accesses
            self.endResetModel()
            return 0
        if added:
            self.beginInsertRows(QModelIndex(), 0, added - 1)
            self._accesses = accesses
            self.endInsertRows()
        return added

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self._accesses)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(Column)

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        access, place = self.at(index.row()), Column(index.column())
        colours = theme().colours
        match role, place:
            case Role.DisplayRole, _:
                return self._text(access, place)
            case Role.ToolTipRole, Column.CALL:
                return tip(f"{access.tool}, {access.effect}")
            case Role.ToolTipRole, Column.WHEN:
                return tip(f"{access.time:%c}")
            case Role.ToolTipRole, Column.ENTRIES:
                return tip("\n".join(self._titles(access))) if access.entries else None
            case Role.ToolTipRole, _:
                return tip(text) if (text := self._text(access, place)) else None
            case Role.DecorationRole, Column.CALL:
                inks = {Effect.WRITE: colours.accent, Effect.REFUSED: colours.broken}
                return mark_icon(inks.get(access.effect, colours.expired))
            case Role.ForegroundRole, Column.WHEN:
                return QColor(colours.dim)
            case Role.ForegroundRole, Column.ENTRIES if access.doubted:
                return QColor(colours.stale)
            case Role.SizeHintRole, _:
                return QSize(0, _ROW_HEIGHT)
        return None

    def _text(self, access: Access, place: Column) -> str:
        match place:
            case Column.CALL:
                return name_of(access)
            case Column.AGENT:
                return access.agent
            case Column.WHEN:
                return ago(access.time)
            case Column.DETAIL if access.effect is Effect.READ:
                return detail_of(access) or ", ".join(self._titles(access))
            case Column.DETAIL if access.effect is Effect.WRITE:
                between = " → " if access.tool == "memory_connect" else ", "
                titles = between.join(self._titles(access))
                return ": ".join(filter(None, [detail_of(access), titles]))
            case Column.DETAIL:
                return f"Refused: {access.detail}"
            case Column.ENTRIES if access.doubted:
                return f"{len(access.doubted):,} of {len(access.entries):,} in doubt"
        own_notes = access.tool == "memory_session" and not access.entries
        counted = access.effect is Effect.READ and not own_notes
        return count_entries(len(access.entries)) if counted else ""

    def _titles(self, access: Access) -> list[str]:
        """Those in doubt first."""
        entries = list(dict.fromkeys((*access.doubted, *access.entries)))
        found = map(self._session.find, entries[:_MOST_TITLES])
        titles = [shorten(served.entry.title, 60) for served in found if served]
        return titles + ["…"] * (len(entries) > _MOST_TITLES)


def _table(calls: Calls) -> QTreeView:
    table = QTreeView(headerHidden=True, rootIsDecorated=False, uniformRowHeights=True)
    table.setAccessibleName("Activity")
    table.setModel(calls)
    table.setAllColumnsShowFocus(True)
    header, metrics = table.header(), table.fontMetrics()
    header.setStretchLastSection(False)
    header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
    for place, widest in (
        (Column.CALL, "MMM Checkpoint"),
        (Column.AGENT, "claude-code MM"),
        (Column.WHEN, "59 minutes ago "),
        (Column.ENTRIES, "1 of 10 in doubt "),
    ):
        header.setSectionResizeMode(place, QHeaderView.ResizeMode.Fixed)
        header.resizeSection(place, metrics.horizontalAdvance(widest) + 8)
    return table
