"""The sheet of shortcuts: those of the menus, and those that work only in one place."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenuBar, QWidget

from memviz.gui.catalogue import catalogue, key_text
from memviz.gui.dialogs.base import Dialog
from memviz.gui.parts import box, column, heading, row, scrolling
from memviz.gui.widgets import Badge, Elided

Sheet = Mapping[str, Sequence[tuple[str, Sequence[str]]]]
"""Under each heading, what is done and the keys that do it."""

_COLUMNS = 3
_LOCAL: Sheet = {
    "In the graph": (
        ("Move the selection", ["Arrows"]),
        ("Select all that match", ["Ctrl+A"]),
        ("Clear the selection", ["Esc"]),
        ("Zoom, and fit", ["+", "-", "0"]),
    ),
    "In Health": (
        ("Move within a plot", ["Arrows"]),
        ("List its entries", ["Return"]),
        ("Go back", ["Esc"]),
    ),
    "In a dialog": (("Save a text", ["Ctrl+Return"]), ("Close", ["Esc"])),
}


def sheet(menus: QMenuBar) -> Sheet:
    found = defaultdict(list)
    for command in catalogue(menus):
        if command.keys:
            found[command.path[0]].append((command.action.iconText().rstrip("…"), [command.keys]))
    for place, rows in _LOCAL.items():
        found[place] = [(deed, [key_text(QKeySequence(k)) or k for k in ks]) for deed, ks in rows]
    return found


class ShortcutsDialog(Dialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__("Keyboard shortcuts", window, width=150)
        groups = sheet(window.menuBar())
        columns: list[list[QWidget]] = [[] for _ in range(_COLUMNS)]
        total, done = sum(len(rows) + 2 for rows in groups.values()), 0
        for name, rows in groups.items():
            size = len(rows) + 2
            columns[(done + size // 2) * _COLUMNS // total].append(_group(name, rows))
            done += size
        across = row(spacing=30)
        for parts in columns:
            across.addLayout(column(*parts, None, spacing=16), 1)
        page = scrolling(across)
        page.setAccessibleName("Shortcuts")
        self.arrange(page, buttons=self.close_or())
        self.keep_room_for(page, lines=44)


def _group(name: str, rows: Sequence[tuple[str, Sequence[str]]]) -> QWidget:
    lines = (row(Elided(deed), None, *map(Badge, keys), spacing=4) for deed, keys in rows)
    return box(column(heading(name), *lines, spacing=4))
