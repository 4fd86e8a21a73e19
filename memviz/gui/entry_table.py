"""Entries as a sortable list. It serves for the trash as well."""

from collections.abc import Callable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain
from operator import is_not
from typing import Any

from PySide6.QtCore import (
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
from memviz.gui.blank_rows import BlankRows, select_rows, selected_rows
from memviz.gui.facets import TRUSTS
from memviz.gui.lifetimes.wording import Pill, lifetime_pills
from memviz.gui.marks import served_icon
from memviz.gui.parts import LEFT, elision, font
from memviz.gui.ranking import Ranking
from memviz.gui.session import Page, Session
from memviz.gui.theme import theme
from memviz.gui.widgets import paint_pill
from memviz.model.entry import EntryId
from memviz.model.table import Table
from memviz.model.text import summary
from memviz.model.times import ago
from memviz.recall.served import Served, trust_of

Index = QModelIndex | QPersistentModelIndex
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


class EntryModel(BlankRows):
    def __init__(self, columns: Sequence[Column], session: Session, view: QTreeView) -> None:
        super().__init__(len(columns), view)
        self._session = session
        self.columns = columns
        self.known: Mapping[EntryId, Served] = {}
        self.setHorizontalHeaderLabels([column.name for column in columns])

    def at(self, index: Index) -> Served | None:
        """None for a row that is coming or going."""
        row = index.row()
        return self.known.get(EntryId(self.keys[row])) if 0 <= row < len(self.keys) else None

    def pills(self, served: Served) -> list[Pill]:
        verified = [(VERIFIED, "accent")] if served.verified else []
        private = [("Private", "accent")] if served.entry.private else []
        session = self._session
        return verified + private + (lifetime_pills(served, session.now) if session.ready else [])

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role == Qt.ItemDataRole.DisplayRole and (served := self.at(index)):
            return _cell(self.columns[index.column()], served)
        if role == Qt.ItemDataRole.AccessibleDescriptionRole and (served := self.at(index)):
            return ", ".join(text for text, _ in self.pills(served)) or None
        return None


class EntryTable(QTreeView):
    opened = Signal()
    """The selection was double-clicked, or Return was pressed."""
    menu_requested = Signal(QPoint)

    def __init__(self, session: Session, page: Page) -> None:
        super().__init__()
        self._session = session
        self._page = page
        self._following = False
        self._order = Ranking()
        self._filled: tuple[object, ...] = (None,) * 2
        trash = page is Page.TRASH
        columns = (
            (_TITLE, _TOPIC, _age("Deleted"), _WHY)
            if trash
            else (_TITLE, _TOPIC, _FRESHNESS, _TRUST, _CONFIDENCE, _age("Changed"))
        )
        self.rows = EntryModel(columns, session, self)
        self.setModel(self.rows)
        self.setAccessibleName("Trash" if trash else "Entries")
        self.setItemDelegate(_RowHeight(self))
        self.setEditTriggers(QTreeView.EditTrigger.NoEditTriggers)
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
        if (number := self.rows.number_of(entry)) is not None:
            self.scrollTo(self.rows.index(number, 0))

    def successor(self, leaving: Set[EntryId]) -> EntryId | None:
        """The entry below the selection or, at the end, above it, that is not about to leave."""
        ids, first = self.rows.keys, min(self.rows.numbers_of(self._session.selection), default=0)
        return next(
            (EntryId(e) for e in chain(ids[first:], ids[:first][::-1]) if e not in leaving), None
        )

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
        if not self.rows.keys:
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
        if not (served := self.rows.at(index)):
            return
        colours = theme().colours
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
        header, known = self.header(), session.on_page
        order = self._order.of(
            Table.of(known),
            self.rows.columns[header.sortIndicatorSection()].key,
            reverse=header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder,
        )
        shown = {s.id for s in session.shown} if self._page is Page.TRASH else session.matches
        self.rows.known = known
        if any(map(is_not, (order, shown), self._filled)):
            self._filled, self._following = (order, shown), True
            everything = len(shown) == len(order)
            self.rows.set_keys(order if everything else list(filter(shown.__contains__, order)))
            self._following = False
        self.viewport().update()
        self._follow_selection()

    def _follow_selection(self) -> None:
        if self._session.page is not self._page:
            return
        numbers = self.rows.numbers_of(self._session.selection)
        if numbers != selected_rows(self):
            self._following = True
            select_rows(self, numbers)
            self._following = False

    def _share_selection(self) -> None:
        if not self._following:
            self._session.select(map(self.rows.keys.__getitem__, selected_rows(self)))


class _RowHeight(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 2 * _PADDING + 4)
