"""What lets a list of 100,000 rows change at once."""

from collections.abc import Iterable, Sequence

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QAbstractItemView

_MOST_FOLLOWED = 50


class BlankRows(QStandardItemModel):
    """Rows that are known by a key, and hold nothing: a subclass supplies `data`.

    A view asks its model about every row whenever it lays them out. This one answers in C++.
    """

    def __init__(self, columns: int, view: QAbstractItemView) -> None:
        super().__init__(0, columns, view)
        self._view = view
        self.keys: Sequence[str] = []
        self._numbers: dict[str, int] | None = None

    def number_of(self, key: str) -> int | None:
        if self._numbers is None:
            self._numbers = dict(zip(self.keys, range(len(self.keys)), strict=True))
        return self._numbers.get(key)

    def numbers_of(self, keys: Iterable[str]) -> list[int]:
        return sorted(number for number in map(self.number_of, keys) if number is not None)

    def set_keys(self, keys: Sequence[str]) -> None:
        """As a change of layout and not a reset, so the view keeps its cursor, anchor and place.

        A large selection is dropped, for the caller to make again: Qt would follow each cell of it.
        """
        if keys == self.keys:
            return
        if len(selected_rows(self._view)) > _MOST_FOLLOWED:
            self._view.selectionModel().clearSelection()
        old = self.keys
        self.setRowCount(max(len(keys), len(old)))
        self.layoutAboutToBeChanged.emit()
        self.keys, self._numbers = keys, None
        before = self.persistentIndexList()
        after = []
        for index in before:
            number = self.number_of(old[index.row()]) if index.row() < len(old) else None
            after.append(QModelIndex() if number is None else self.index(number, index.column()))
        self.changePersistentIndexList(before, after)
        self.layoutChanged.emit()
        self.setRowCount(len(keys))


def selected_rows(view: QAbstractItemView) -> list[int]:
    ranges = view.selectionModel().selection().toList()
    return sorted({row for span in ranges for row in range(span.top(), span.bottom() + 1)})


def select_rows(view: QAbstractItemView, numbers: Sequence[int]) -> None:
    """In stretches, since Qt slows down badly over thousands of single rows."""
    model, present, selection = view.model(), set(numbers), QItemSelection()
    starts = [number for number in numbers if number - 1 not in present]
    ends = [number for number in numbers if number + 1 not in present]
    for first, last in zip(starts, ends, strict=True):
        selection.select(model.index(first, 0), model.index(last, model.columnCount() - 1))
    flags = QItemSelectionModel.SelectionFlag
    view.selectionModel().select(selection, flags.ClearAndSelect)
    if numbers and view.currentIndex().row() not in present:
        view.selectionModel().setCurrentIndex(model.index(numbers[0], 0), flags.NoUpdate)
