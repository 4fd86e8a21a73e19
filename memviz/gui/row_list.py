"""A list of two-line rows, each with a mark."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import (
    QAbstractListModel,
    QItemSelection,
    QItemSelectionModel,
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
        self._model = _Rows(self)
        self._following = False
        self.setObjectName("rows")
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(_RowPainter(self))
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.selectionModel().selectionChanged.connect(self._share_selection)

    @property
    def rows(self) -> Sequence[Row]:
        return self._model.rows

    @property
    def selection(self) -> list[str]:
        numbers = sorted(index.row() for index in self.selectionModel().selectedRows())
        return [self.rows[number].key for number in numbers]

    def fill(self, rows: Sequence[Row]) -> None:
        """Keeps the selection and the scroll position."""
        if rows == self.rows:
            return
        if [row.key for row in rows] == [row.key for row in self.rows]:
            # With no reset, the cursor and a selection that is being dragged hold too.
            self._model.rows = rows
            self._model.dataChanged.emit(self._model.index(0), self._model.index(len(rows) - 1))
            return
        selection, position = self.selection, self.verticalScrollBar().value()
        self._model.beginResetModel()
        self._model.rows = rows
        self._model.endResetModel()
        self.select(selection)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)

    def select(self, keys: Collection[str]) -> None:
        keys = set(keys)
        if keys == set(self.selection):
            return
        indexes = [self._model.index(n) for n, row in enumerate(self.rows) if row.key in keys]
        selection, flags = QItemSelection(), QItemSelectionModel.SelectionFlag
        for index in indexes:
            selection.select(index, index)
        self._following = True
        self.selectionModel().select(selection, flags.ClearAndSelect)
        for index in indexes[:1]:
            self.selectionModel().setCurrentIndex(index, flags.NoUpdate)
        self._following = False

    def keyboardSearch(self, search: str) -> None:
        """Letters are verdicts here, and a stray one must not jump to another row."""

    def _share_selection(self) -> None:
        if not self._following:
            self.chosen.emit(self.selection)


class _Rows(QAbstractListModel):
    rows: Sequence[Row] = ()

    def rowCount(self, parent: Index | None = None) -> int:
        return 0 if parent and parent.isValid() else len(self.rows)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        row = self.rows[index.row()]
        return f"{row.title}, {row.detail}" if role == Qt.ItemDataRole.AccessibleTextRole else None


class _RowPainter(QStyledItemDelegate):
    def __init__(self, view: RowList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, 2 * option.fontMetrics.height() + 2 * _PADDING + 6)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        row, colours = self._view.rows[index.row()], theme().colours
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
