"""Tells of an unexpected error, with details to copy."""

from PySide6.QtWidgets import QApplication, QWidget

from memviz.gui.dialogs.base import Dialog
from memviz.gui.parts import button, label, row, text_sheet
from memviz.store.error_log import error_log


class CrashDialog(Dialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__("Something went wrong", parent, width=104)
        self._details = text_sheet("Details")
        self._copy = button("Copy details", self._copy_details)
        close = button("Carry on", self.accept, look="primary")
        close.setDefault(True)
        where = label(f"Also written to {error_log()}", tone="dim", wrap=True, selectable=True)
        self.arrange(
            label(
                "memviz met an error that it did not expect, so the last step may not have "
                "finished. What was already saved is safe.",
                wrap=True,
            ),
            self._details,
            where,
            buttons=row(self._copy, None, close),
        )
        self.keep_room_for(self._details, lines=28)
        close.setFocus()

    def add(self, details: str) -> None:
        self._details.appendPlainText(details)
        self._copy.setText("Copy details")

    def _copy_details(self) -> None:
        QApplication.clipboard().setText(self._details.toPlainText())
        self._copy.setText("Copied")
