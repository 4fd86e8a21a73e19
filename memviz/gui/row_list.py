"""A list of two-line rows, each with a mark."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QRectF,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QIcon, QPainter
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from memviz.gui.blank_rows import BlankRows, select_rows, selected_rows
from memviz.gui.parts import LEFT, elision, font
from memviz.gui.theme import blend, theme

Index = QModelIndex | QPersistentModelIndex

_PADDING = 8
_INDENT = 32


@dataclass(frozen=True, slots=True)
class Row:
    key: str
    title: str
    detail: str
    mark: QIcon
    faded: bool = False
    middle: bool = False
    """A title that is too long gives up its middle, and not its end."""


class RowList(QListView):
    chosen = Signal(list)
    """The user changed the selection to these keys."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._model = _Rows(1, self)
        self._following = False
        self.setObjectName("rows")
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_RowPainter(self))
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().selectionChanged.connect(self._share_selection)

    @property
    def rows(self) -> Sequence[Row]:
        return [self._model.row_of(key) for key in self._model.keys]

    @property
    def selection(self) -> list[str]:
        return [self._model.keys[number] for number in selected_rows(self)]

    def fill(self, rows: Sequence[Row]) -> None:
        """Keeps the selection and the scroll position."""
        self.fill_lazily([row.key for row in rows], {row.key: row for row in rows}.__getitem__)

    def fill_lazily(self, keys: Sequence[str], row_of: Callable[[str], Row]) -> None:
        """Only the rows that are seen are made."""
        selection = self.selection
        self._following = True
        self._model.set_rows(keys, row_of)
        self._following = False
        self.select(selection)
        self.viewport().update()

    def select(self, keys: Collection[str]) -> None:
        numbers = self._model.numbers_of(set(keys))
        if numbers != selected_rows(self):
            self._following = True
            select_rows(self, numbers)
            self._following = False

    def row_at(self, index: Index) -> Row | None:
        return self._model.at(index)

    def keyboardSearch(self, search: str) -> None:
        """Letters are verdicts here, and a stray one must not jump to another row."""

    def _share_selection(self) -> None:
        if not self._following:
            self.chosen.emit(self.selection)


class _Rows(BlankRows):
    row_of: Callable[[str], Row]
    _changing = False

    def set_rows(self, keys: Sequence[str], row_of: Callable[[str], Row]) -> None:
        self._changing = True
        self.set_keys(keys)
        self.row_of, self._changing = row_of, False

    def at(self, index: Index) -> Row | None:
        known = not self._changing and 0 <= index.row() < len(self.keys)
        return self.row_of(self.keys[index.row()]) if known else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.at(index) if role == Qt.ItemDataRole.AccessibleTextRole else None
        return f"{row.title}, {row.detail}" if row else None


class _RowPainter(QStyledItemDelegate):
    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 2 * _PADDING + 6)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        if not (row := self._view.row_at(index)):
            return
        colours = theme().colours
        selected = bool(option.state & QStyle.StateFlag.State_Selected)
        hovered = option.state & QStyle.StateFlag.State_MouseOver
        ground = blend(colours.text, colours.canvas, 0.05 if hovered else 0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours.selection if selected else ground))
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0, 1, 0, -1), 6, 6)
        painter.setOpacity(0.55 if row.faded and not selected else 1)

        line = option.rect.adjusted(_INDENT, _PADDING, -_PADDING, 0)
        line.setHeight(option.fontMetrics.height() + 3)
        row.mark.paint(painter, QRect(option.rect.left() + _PADDING, line.center().y() - 7, 16, 16))
        for text, face, ink, middle in (
            (row.title, font(bold=selected), colours.text, row.middle),
            (row.detail, font(0.93), colours.dim, False),
        ):
            painter.setFont(face)
            painter.setPen(QColor(ink))
            shown = painter.fontMetrics().elidedText(text, elision(middle=middle), line.width())
            painter.drawText(line, LEFT | Qt.TextFlag.TextSingleLine, shown)
            line.translate(0, line.height())
        painter.restore()
