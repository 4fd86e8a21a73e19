"""Asking for files and folders, without blocking."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

Take = Callable[[str], object]


def choose_file(parent: QWidget, title: str, take: Take, start: str = "", kinds: str = "") -> None:
    dialog = _chooser(parent, title, start, QFileDialog.FileMode.ExistingFile)
    if kinds:
        dialog.setNameFilter(kinds)
    dialog.fileSelected.connect(take)
    dialog.open()


def choose_files(
    parent: QWidget, title: str, take: Callable[[list[str]], object], start: str = ""
) -> None:
    dialog = _chooser(parent, title, start, QFileDialog.FileMode.ExistingFiles)
    dialog.filesSelected.connect(take)
    dialog.open()


def choose_folder(parent: QWidget, title: str, take: Take, start: str = "") -> None:
    dialog = _chooser(parent, title, start, QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.fileSelected.connect(take)
    dialog.open()


def choose_target(parent: QWidget, title: str, take: Take, start: str, *, warn: bool) -> None:
    """With `warn`, it asks before it names a file that exists."""
    dialog = _chooser(parent, title, start, QFileDialog.FileMode.AnyFile)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite, not warn)
    dialog.fileSelected.connect(take)
    dialog.open()


def _chooser(parent: QWidget, title: str, start: str, mode: QFileDialog.FileMode) -> QFileDialog:
    dialog = QFileDialog(parent, title, start)
    dialog.setFileMode(mode)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return dialog
