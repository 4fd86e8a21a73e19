"""Text fields that complete what is typed."""

from collections.abc import Sequence

from PySide6.QtCore import QStringListModel, Qt, QTimer
from PySide6.QtWidgets import QCompleter, QLineEdit, QStyledItemDelegate, QWidget

from memviz.gui.parts import box, column, remove_button, row, scrolling
from memviz.gui.widgets import Elided, Slot

_ROWS_IN_VIEW = 3.5
"""The half shows that there are more."""


class CompletingField(QLineEdit):
    def __init__(self, name: str, placeholder: str) -> None:
        super().__init__(placeholderText=placeholder)
        self.setAccessibleName(name)
        self._choices = QStringListModel(self)
        self.choices = QCompleter(self._choices, self)
        self.choices.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.choices.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(self.choices)
        if popup := self.choices.popup():
            popup.setObjectName("completions")
            # The completer's own delegate ignores the style sheet.
            popup.setItemDelegate(QStyledItemDelegate(popup))

    def offer(self, choices: Sequence[str]) -> None:
        self._choices.setStringList(list(choices))


class SourcesField(QWidget):
    """A list of paths, with a completing field beneath for one more."""

    def __init__(self) -> None:
        super().__init__()
        self._paths: list[str] = []
        self._rows = Slot()
        self._list = scrolling(self._rows, spacing=0)
        self._list.hide()
        self.field = CompletingField("Add a source", "Add a file that this rests on")
        self.setLayout(column(self._list, self.field, spacing=4))
        self.setFocusProxy(self.field)
        self.field.returnPressed.connect(self._add)
        # Queued, since the field takes the chosen text only after the signal.
        self.field.choices.activated.connect(self._add, Qt.ConnectionType.QueuedConnection)

    @property
    def paths(self) -> tuple[str, ...]:
        """Including one that has been typed and not yet added."""
        return tuple(dict.fromkeys(filter(None, [*self._paths, self.field.text().strip()])))

    def set_paths(self, paths: Sequence[str]) -> None:
        self.field.clear()
        self._show(list(paths))

    def _add(self) -> None:
        self.set_paths(self.paths)
        # Once the new row has been laid out.
        bar = self._list.verticalScrollBar()
        QTimer.singleShot(0, bar, lambda: bar.setValue(bar.maximum()))

    def _show(self, paths: list[str]) -> None:
        self._paths = paths
        self._rows.fill(paths, lambda: box(column(*map(self._row, paths), spacing=0)))
        self._list.setVisible(bool(paths))
        if paths:
            height = self._rows.sizeHint().height()
            self._list.setFixedHeight(round(height * min(1, _ROWS_IN_VIEW / len(paths))))

    def _row(self, path: str) -> QWidget:
        others = [other for other in self._paths if other != path]
        remove = remove_button(f"Remove {path}", lambda: self._show(others))
        return box(row(Elided(path, middle=True), None, remove, margins=(9, 0)))
