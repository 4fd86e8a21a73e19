"""The window's commands as a flat list. It is read from the menus, so it cannot disagree."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QWidget


@dataclass(frozen=True, slots=True)
class Command:
    path: tuple[str, ...]
    """The menu that has it, and any submenus."""
    action: QAction

    @property
    def name(self) -> str:
        return _unmarked(self.action.text())

    @property
    def menu(self) -> str:
        return " ▸ ".join(self.path)

    @property
    def keys(self) -> str:
        return key_text(self.action.shortcut())

    @property
    def every_key(self) -> list[str]:
        """Of the platform's own keys for a standard command, the first stands for the rest."""
        keys = self.action.shortcuts()
        standard = any(keys == QKeySequence.keyBindings(one) for one in QKeySequence.StandardKey)
        return [key_text(key) for key in (keys[:1] if standard else keys)]

    @property
    def tip(self) -> str:
        # Qt answers with the label where there is no tip.
        tip = self.action.toolTip()
        return "" if tip == QAction(self.action.text()).toolTip() else tip


def catalogue(holder: QWidget, path: tuple[str, ...] = ()) -> Iterator[Command]:
    """All in a menu bar or a menu, in its order, hidden ones too."""
    for action in holder.actions():
        if menu := QMenu.menuInAction(action):
            menu.aboutToShow.emit()
            yield from catalogue(menu, (*path, _unmarked(action.text())))
        elif not action.isSeparator():
            yield Command(path, action)


def key_text(keys: QKeySequence) -> str:
    return keys.toString(QKeySequence.SequenceFormat.NativeText).replace("Return", "Enter")


def _unmarked(label: str) -> str:
    return re.sub("&(.)", r"\1", label).replace("\t", " in ")
