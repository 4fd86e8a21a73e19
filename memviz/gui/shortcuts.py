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

SHEET_KEY = "F1"

_COLUMNS = 4
_LOCAL: Sheet = {
    "In the graph": (
        ("Move the selection", ["Arrows"]),
        ("Add to the selection", ["Shift+Arrows"]),
        ("Select all that match", ["Ctrl+A"]),
        ("Clear the selection", ["Esc"]),
        ("Correct the entry", ["Return"]),
        ("Pan", ["Ctrl+Arrows"]),
        ("Zoom, and fit", ["+", "-", "0"]),
    ),
    "In Review": (
        ("Use the suggestion, or resolve", ["Return"]),
        ("Select several", ["Shift+Arrows", "Ctrl+A"]),
        ("Scroll the card", ["Alt+Up", "Alt+Down"]),
    ),
    "In Health": (
        ("Move within a plot", ["Arrows"]),
        ("To its ends", ["Home", "End"]),
        ("List its entries", ["Return"]),
        ("Go back", ["Esc"]),
        ("Replay: another day", ["Arrows"]),
        ("Replay: a week", ["PgUp", "PgDown"]),
    ),
    "In Conflicts": (("Resolve", ["Return"]), ("Answer proposals", ["P"])),
    "In a conflict": (
        ("Keep that side", ["1–9"]),
        ("Keep both", ["B"]),
        ("Accept, reject", ["A", "R"]),
        ("Write it anew", ["M"]),
        ("Next", ["N"]),
        ("Scroll", ["Alt+Up", "Alt+Down"]),
    ),
    "In a dialog": (("Save a text", ["Ctrl+Return"]), ("Close", ["Esc"])),
}


def sheet(menus: QMenuBar) -> Sheet:
    found = defaultdict(list)
    for command in catalogue(menus):
        if command.keys:
            deed = command.action.iconText().rstrip("…")
            found[command.path[0]].append((deed, command.every_key))
    for place, rows in _LOCAL.items():
        found[place] = [(deed, [key_text(QKeySequence(k)) or k for k in ks]) for deed, ks in rows]
    return found


class ShortcutsDialog(Dialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__("Keyboard shortcuts", window, width=190)
        groups = sheet(window.menuBar())
        across = row(spacing=26, margins=(8, 0))
        for names in _balanced(groups):
            parts = (_group(name, groups[name]) for name in names)
            across.addLayout(column(*parts, None, spacing=16), 1)
        page = scrolling(across)
        page.setAccessibleName("Shortcuts")
        self.arrange(page, buttons=self.close_or())
        self.keep_room_for(page, lines=44)


def _balanced(groups: Sheet) -> list[list[str]]:
    """The headings in columns of about one height, so that a small screen shows them all."""
    columns: list[list[str]] = [[] for _ in range(_COLUMNS)]
    for name in sorted(groups, key=lambda name: -len(groups[name])):
        min(columns, key=lambda names: sum(len(groups[one]) + 1.5 for one in names)).append(name)
    order = list(groups).index
    return sorted((sorted(names, key=order) for names in columns), key=lambda ns: order(ns[0]))


def _group(name: str, rows: Sequence[tuple[str, Sequence[str]]]) -> QWidget:
    lines = (row(Elided(deed), None, *map(Badge, keys), spacing=4) for deed, keys in rows)
    return box(column(heading(name), *lines, spacing=4))
