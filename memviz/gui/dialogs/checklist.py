"""Cards to read and tick, before one stroke acts on all that are ticked."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from memviz.gui.parts import Part, box, column, label, row, scrolling, title
from memviz.gui.widgets import Slot

T = TypeVar("T")

MOST_CARDS = 30
"""Acted on at one stroke, since each must have been on show."""


class Checklist(QWidget, Generic[T]):
    changed = Signal()
    """`ticked` has."""

    def __init__(self, describe: Callable[[T], tuple[str, Sequence[Part]]]) -> None:
        """`describe` gives an item's title, and what stands beneath it."""
        super().__init__()
        self._describe = describe
        self._ticks: list[tuple[T, QCheckBox]] = []
        self._cards = Slot()
        self.setLayout(column(scrolling(self._cards)))

    @property
    def ticked(self) -> list[T]:
        return [item for item, tick in self._ticks if tick.isChecked()]

    def say(self, text: str) -> None:
        self._ticks = []
        self._cards.fill(text, lambda: label(text, tone="dim", wrap=True))
        self.changed.emit()

    def offer(self, items: Sequence[T]) -> None:
        self._ticks = [(item, QCheckBox()) for item in items[:MOST_CARDS]]
        cards = [self._card(*pair) for pair in self._ticks]
        if more := len(items) - len(cards):
            cards.append(label(f"{more:,} more can follow these.", tone="dim"))
        self._cards.clear()
        self._cards.fill(True, lambda: box(column(*cards, spacing=10)))
        self.changed.emit()

    def _card(self, item: T, tick: QCheckBox) -> QWidget:
        name, parts = self._describe(item)
        tick.setAccessibleName(name)
        tick.setChecked(True)
        tick.toggled.connect(self.changed)
        head = row(tick, title(name, 1.05), spacing=2)
        head.setStretch(1, 1)
        return box(column(head, *parts, margins=(14, 12)), "card")
