"""Everything that is wrong with the store."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from memviz.gui.dialogs.base import Dialog
from memviz.gui.parts import box, button, column, icon, label, rest, row, scrolling
from memviz.gui.widgets import RowButton
from memviz.model.errors import Problem
from memviz.model.text import count

_MOST_LISTED = 200


class ProblemsDialog(Dialog):
    open_requested = Signal(str)
    purge_requested = Signal(str)

    def __init__(self, problems: Sequence[Problem], repair: QAction, parent: QWidget) -> None:
        super().__init__("The store", parent, width=84 if problems else 56)
        self._repair = repair
        buttons = self.close_or()
        if not problems:
            self.headline.setText("All is well")
            text = "Every revision is whole and properly signed, and every file can be read."
            self.arrange(label(text, tone="dim", wrap=True), buttons=buttons)
            return
        self.headline.setText(count(len(problems), "problem"))
        listing = scrolling(
            *map(self._row, problems[:_MOST_LISTED]), *rest(len(problems), _MOST_LISTED)
        )
        if any(problem.remedy for problem in problems):
            buttons.addWidget(button("Repair from history", self._start_repair, look="primary"))
        self.arrange(listing, buttons=buttons)

    def _row(self, problem: Problem) -> QWidget:
        opener = RowButton(problem.path, mark=icon("file"))
        opener.clicked.connect(lambda: self.open_requested.emit(problem.path))
        message = label(problem.message, tone="dim", wrap=True)
        below = row(message, margins=(27, 0))
        if entry := problem.purge:
            below.setStretch(0, 1)
            below.addWidget(button("Purge…", lambda: self._start_purge(entry)))
        return box(column(opener, below, spacing=0))

    def _start_purge(self, entry: str) -> None:
        self.accept()
        self.purge_requested.emit(entry)

    def _start_repair(self) -> None:
        self._repair.trigger()
        self.accept()
