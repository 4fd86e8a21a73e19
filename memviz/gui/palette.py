"""Any command of the menus, found by a few of its letters."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QRect, QSize, Qt
from PySide6.QtGui import QColor, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QMainWindow,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from memviz.gui.catalogue import Command, catalogue
from memviz.gui.dialogs.base import Dialog
from memviz.gui.parts import LEFT, RIGHT, column, font, icon, label
from memviz.gui.theme import theme
from memviz.model.text import fold

PALETTE_KEY = "Ctrl+P"

_ROWS = 11
_MOVES = Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown


class Palette(Dialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__("Commands", window, width=80)
        self._commands = [one for one in catalogue(window.menuBar()) if one.action.isVisible()]
        self.found: list[Command] = []
        self.words = QLineEdit(placeholderText="Type a command")
        self.words.setAccessibleName("Command")
        self.words.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.list = QListWidget()
        self.list.setAccessibleName("Commands")
        self.list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setItemDelegate(_RowPainter(self))
        self.list.setFixedHeight(_ROWS * _row_height(self) + 10)
        self._hint = label(tone="dim")
        self.setLayout(column(self.words, self.list, self._hint, spacing=10, margins=(12, 12)))

        self.words.installEventFilter(self)
        self.words.textChanged.connect(self._find)
        self.words.returnPressed.connect(self._run)
        self.list.itemClicked.connect(self._run)
        self.list.currentRowChanged.connect(self._explain)
        self._find("")

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in _MOVES:
            QApplication.sendEvent(self.list, event)
            return True
        return False

    @property
    def _current(self) -> Command | None:
        number = self.list.currentRow()
        return self.found[number] if 0 <= number < len(self.found) else None

    def _find(self, words: str) -> None:
        self.list.clear()
        self.found = matching(self._commands, words)
        for command in self.found:
            item = QListWidgetItem(command.name, self.list)
            facts = command.name, command.menu, command.keys
            state = "" if command.action.isEnabled() else "unavailable"
            item.setData(
                Qt.ItemDataRole.AccessibleTextRole, ", ".join(filter(None, (*facts, state)))
            )
        self.list.setCurrentRow(0)
        self._explain()

    def _explain(self) -> None:
        if not (command := self._current):
            hint = "No command has these words."
        elif not command.action.isEnabled():
            hint = "Not available now."
        else:
            hint = command.tip or "Enter runs it, and Esc closes this."
        self._hint.setText(hint)
        self.words.setAccessibleDescription(f"{command.name}. {hint}" if command else hint)

    def _run(self) -> None:
        if (command := self._current) and command.action.isEnabled():
            # Closed first, so that the focus goes where the command puts it.
            self.accept()
            command.action.trigger()


def matching(commands: Sequence[Command], words: str) -> list[Command]:
    """The best first: by the start of its name, by its name, by its menu, then by its tip."""
    query = " ".join(fold(words).split())

    def rank(command: Command) -> int | None:
        name = fold(command.name)
        if name.startswith(query):
            return 0
        texts = name, fold(f"{command.menu} {name}"), fold(f"{command.menu} {name} {command.tip}")
        holding = (n for n, text in enumerate(texts, 1) if all(w in text for w in query.split()))
        return next(holding, None)

    ranked = [(number, one) for one in commands if (number := rank(one)) is not None]
    # Return must not run another command because the one that was named is unavailable.
    ranked.sort(key=lambda pair: (pair[0], not pair[1].action.isEnabled()))
    return [command for _, command in ranked]


def _row_height(palette: Palette) -> int:
    return palette.fontMetrics().height() + 14


class _RowPainter(QStyledItemDelegate):
    def __init__(self, palette: Palette) -> None:
        super().__init__(palette)
        self._palette = palette

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        return QSize(0, _row_height(self._palette))

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        command, colours = self._palette.found[index.row()], theme().colours
        action, rect = command.action, option.rect.adjusted(32, 0, -10, 0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & QStyle.StateFlag.State_Selected:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(colours.selection))
            painter.drawRoundedRect(option.rect, 6, 6)
        painter.setOpacity(1 if action.isEnabled() else 0.5)
        picture = icon("confirm") if action.isChecked() else action.icon()
        picture.paint(painter, QRect(option.rect.left() + 8, rect.center().y() - 7, 16, 16))
        for text, scale, ink, side in (
            (command.keys, 0.9, colours.dim, RIGHT),
            (command.name, 1, colours.text, LEFT),
            (command.menu, 0.9, colours.dim, LEFT),
        ):
            painter.setFont(font(scale))
            painter.setPen(QColor(ink))
            shown = painter.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideRight, rect.width()
            )
            painter.drawText(rect, side, shown)
            used = painter.fontMetrics().horizontalAdvance(shown) + 10
            rect.adjust(*((0, 0, -used, 0) if side == RIGHT else (used, 0, 0, 0)))
        painter.restore()
