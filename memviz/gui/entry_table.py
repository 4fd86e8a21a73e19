"""Entries as a sortable list. It serves for the trash as well."""

from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFontMetrics,
    QKeyEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTreeView

from memviz.actions.details import removal
from memviz.gui.badges import VERIFIED
from memviz.gui.facets import TRUSTS, trust_of
from memviz.gui.lifetimes.wording import Pill, lifetime_pills
from memviz.gui.marks import served_icon
from memviz.gui.parts import LEFT, elision, font
from memviz.gui.session import Page, Session
from memviz.gui.theme import theme
from memviz.gui.widgets import paint_pill
from memviz.model.entry import EntryId
from memviz.model.text import summary
from memviz.model.times import ago
from memviz.recall.served import Served

Index = QModelIndex | QPersistentModelIndex
_NO_PARENT = QModelIndex()
_INDENT = 38
_PADDING = 8
_ROOMY = 120
"""In characters."""


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    widest: str
    """A text as wide as the column should be."""
    text: Callable[[Served], str]
    key: Callable[[Served], Any]


_TITLE = Column("Title", "", lambda s: s.entry.title, lambda s: s.entry.title.casefold())
_TOPIC = Column(
    "Topic", "modules/payments", lambda s: s.entry.topic, lambda s: s.entry.topic.casefold()
)
_FRESHNESS = Column(
    "Freshness", "Freshness..", lambda s: s.freshness.label, lambda s: -s.freshness.severity
)
_TRUST = Column(
    "Trust", "From a person", lambda s: trust_of(s).label, lambda s: TRUSTS.index(trust_of(s))
)
_CONFIDENCE = Column(
    "Confidence", "Confidence..", lambda s: f"{s.confidence:.0%}", lambda s: s.confidence
)
_WHY = Column("Why", "Over the size budget..", removal, removal)


def _age(name: str) -> Column:
    return Column(
        name,
        "59 minutes ago",
        lambda s: ago(s.record.updated),
        lambda s: -s.record.updated.timestamp(),
    )


def _cell(column: Column, served: Served) -> str:
    """How a locked entry stands is not known."""
    if served.record.locked and column in (_FRESHNESS, _TRUST, _CONFIDENCE):
        return "Locked" if column is _FRESHNESS else ""
    return column.text(served)


class EntryModel(QAbstractTableModel):
    def __init__(self, columns: Sequence[Column], session: Session) -> None:
        super().__init__()
        self._session = session
        self.columns = columns
        self.entries: list[Served] = []

    def replace(self, entries: list[Served]) -> None:
        """As a change of layout and not a reset, so the view keeps its cursor, anchor and place."""
        self.layoutAboutToBeChanged.emit()
        rows = {served.id: number for number, served in enumerate(entries)}
        before = self.persistentIndexList()
        ids = [self.entries[index.row()].id for index in before]
        self.entries = entries
        after = [
            self.index(rows.get(e, -1), index.column())
            for e, index in zip(ids, before, strict=True)
        ]
        self.changePersistentIndexList(before, after)
        self.layoutChanged.emit()

    def pills(self, served: Served) -> list[Pill]:
        verified = [(VERIFIED, "accent")] if served.verified else []
        private = [("Private", "accent")] if served.entry.private else []
        session = self._session
        return verified + private + (lifetime_pills(served, session.now) if session.ready else [])

    def rowCount(self, parent: Index = _NO_PARENT) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def columnCount(self, parent: Index = _NO_PARENT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.DisplayRole:
            return _cell(self.columns[index.column()], self.entries[index.row()])
        if role == Qt.ItemDataRole.AccessibleDescriptionRole:
            return ", ".join(text for text, _ in self.pills(self.entries[index.row()])) or None
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> str | None:
        return self.columns[section].name if role == Qt.ItemDataRole.DisplayRole else None


class EntryTable(QTreeView):
    opened = Signal()
    """The selection was double-clicked, or Return was pressed."""
    menu_requested = Signal(QPoint)

    def __init__(self, session: Session, page: Page) -> None:
        super().__init__()
        self._session = session
        self._page = page
        self._following = False
        trash = page is Page.TRASH
        columns = (
            (_TITLE, _TOPIC, _age("Deleted"), _WHY)
            if trash
            else (_TITLE, _TOPIC, _FRESHNESS, _TRUST, _CONFIDENCE, _age("Changed"))
        )
        self.rows = EntryModel(columns, session)
        self.setModel(self.rows)
        self.setAccessibleName("Trash" if trash else "Entries")
        self.setItemDelegate(_RowHeight(self))
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setSelectionMode(QTreeView.SelectionMode.ExtendedSelection)
        self.setVerticalScrollMode(QTreeView.ScrollMode.ScrollPerPixel)

        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsClickable(True)
        header.setSectionsMovable(False)
        header.setSortIndicatorShown(True)
        header.setSortIndicator(2, Qt.SortOrder.AscendingOrder)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for number, column in enumerate(columns[1:], 1):
            header.resizeSection(number, self.fontMetrics().horizontalAdvance(column.widest) + 14)

        header.sortIndicatorChanged.connect(self._fill)
        session.narrowed.connect(self._fill)
        session.clock.ticked.connect(self.viewport().update)
        session.page_changed.connect(self._fill)
        session.selection_changed.connect(self._follow_selection)
        self.selectionModel().selectionChanged.connect(self._share_selection)
        self.doubleClicked.connect(self.opened)

    def reveal(self, entry: str) -> None:
        for number, served in enumerate(self.rows.entries):
            if served.id == entry:
                self.scrollTo(self.rows.index(number, 0))

    def successor(self, leaving: Set[EntryId]) -> EntryId | None:
        """The entry below the selection or, at the end, above it, that is not about to leave."""
        ids, selection = [served.id for served in self.rows.entries], set(self._session.selection)
        first = next((number for number, entry in enumerate(ids) if entry in selection), 0)
        return next((e for e in ids[first:] + ids[:first][::-1] if e not in leaving), None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.opened.emit()
        elif event.key() == Qt.Key.Key_Escape:
            self.clearSelection()
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Titles need the room more than confidence does."""
        super().resizeEvent(event)
        if _CONFIDENCE in self.rows.columns:
            narrow = self.width() < _ROOMY * self.fontMetrics().averageCharWidth()
            self.setColumnHidden(self.rows.columns.index(_CONFIDENCE), narrow)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.menu_requested.emit(event.globalPos())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows.entries:
            empty = "The trash is empty.\nDeleted entries wait here until you restore them."
            text = (
                "No entry matches.\nChange the search, or clear a filter."
                if self._session.on_page
                else empty
            )
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme().colours.dim))
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, text)

    def drawRow(self, painter: QPainter, options: QStyleOptionViewItem, index: Index) -> None:
        """Two lines: the columns, and beneath them the doubt or else how the text begins."""
        served, colours = self.rows.entries[index.row()], theme().colours
        rect = QRect(0, options.rect.top(), self.viewport().width(), options.rect.height())
        line = QRect(rect.left(), rect.top() + _PADDING, rect.width(), self.fontMetrics().height())

        def write(text: str, left: int, right: int, colour: str, *, middle: bool = False) -> None:
            painter.setPen(QColor(colour))
            shown = painter.fontMetrics().elidedText(text, elision(middle=middle), right - left)
            painter.drawText(QRect(left, line.top(), right - left + 1, line.height()), LEFT, shown)

        painter.save()
        if self.selectionModel().isRowSelected(index.row()):
            painter.fillRect(rect, QColor(colours.selection))
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), QColor(colours.line))
        if self.hasFocus() and index.row() == self.currentIndex().row():
            painter.fillRect(QRect(0, rect.top(), 2, rect.height() - 1), QColor(colours.accent))
        served_icon(served).paint(painter, QRect(14, line.center().y() - 7, 16, 16))
        for number, column in enumerate(self.rows.columns):
            if self.isColumnHidden(number):
                continue
            left = self.columnViewportPosition(number)
            state = colours.stale if served.record.locked else colours.of(served.freshness)
            ink = {_TITLE: colours.text, _FRESHNESS: state}
            painter.setFont(font(bold=column is _TITLE))
            start = left + (_INDENT if column is _TITLE else _PADDING)
            write(
                _cell(column, served),
                start,
                left + self.columnWidth(number) - 2,
                ink.get(column, colours.dim),
                middle=column is _TITLE and bool(served.entry.imported),
            )
        line.translate(0, line.height() + 3)
        left = _INDENT
        for text, colour in self.rows.pills(served):
            width = QFontMetrics(font(0.88, bold=True)).horizontalAdvance(text) + 2 * _PADDING
            pill = QRectF(left, line.top(), width, line.height() + 1)
            paint_pill(painter, pill, text, getattr(colours, colour))
            left += width + _PADDING
        write(
            served.note or summary(served.entry.content).replace("`", ""),
            left,
            rect.right() - _PADDING,
            colours.dim,
        )
        painter.restore()

    def _fill(self) -> None:
        session = self._session
        if session.page is not self._page:
            return
        entries = session.shown
        header = self.header()
        entries.sort(key=lambda served: (_TITLE.key(served), served.id))
        entries.sort(
            key=self.rows.columns[header.sortIndicatorSection()].key,
            reverse=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        if entries != self.rows.entries:
            self._following = True
            self.rows.replace(entries)
            self._following = False
        self._follow_selection()

    def _follow_selection(self) -> None:
        wanted = set(self._session.selection)
        numbers = [n for n, served in enumerate(self.rows.entries) if served.id in wanted]
        if self._session.page is not self._page or numbers == self._selected_rows():
            return
        selection, last = QItemSelection(), len(self.rows.columns) - 1
        for first, final in _stretches(numbers):
            selection.select(self.rows.index(first, 0), self.rows.index(final, last))
        flags = QItemSelectionModel.SelectionFlag
        self._following = True
        self.selectionModel().select(selection, flags.ClearAndSelect)
        if numbers:
            self.selectionModel().setCurrentIndex(self.rows.index(numbers[0], 0), flags.NoUpdate)
        self._following = False

    def _share_selection(self) -> None:
        if not self._following:
            self._session.select(self.rows.entries[number].id for number in self._selected_rows())

    def _selected_rows(self) -> list[int]:
        ranges = self.selectionModel().selection().toList()
        return sorted({row for span in ranges for row in range(span.top(), span.bottom() + 1)})


class _RowHeight(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 2 * _PADDING + 4)


def _stretches(numbers: list[int]) -> list[tuple[int, int]]:
    """[1, 2, 3, 7] as (1, 3) and (7, 7). Qt slows down badly over thousands of single rows."""
    present = set(numbers)
    starts = [number for number in numbers if number - 1 not in present]
    ends = [number for number in numbers if number + 1 not in present]
    return list(zip(starts, ends, strict=True))
