"""The Team dialog's choice of when to sync, and what the latest syncs had to say."""

from collections.abc import Mapping
from datetime import datetime

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit

from memviz.actions.team_modes import URGENT
from memviz.gui.dialogs.base import Form
from memviz.gui.parts import box, button, column, heading, label, scrolling
from memviz.gui.widgets import Slot
from memviz.model.times import ago
from memviz.store.config import format_duration
from memviz.store.team import Mode, Team

_MODES = {
    Mode.MANUAL: (
        "Manual",
        "Changes come and go only when you sync. The window looks every few minutes at what waits.",
    ),
    Mode.STREAMING: (
        "Streaming",
        f"Entries of importance {URGENT:g} or more go at once, and the rest on the interval. "
        "Teammates' changes arrive within seconds.",
    ),
    Mode.BATCHED: ("Batched", "Everything comes and goes on the interval."),
    Mode.CHECK_IN: (
        "Check-in",
        "On the interval, all history here and on the remotes is compared and verified, and a "
        "clock far from the team's is reported.",
    ),
}


class ModePage(QFrame):
    chosen = Signal(str, str)
    """The mode, and its interval as it was typed."""

    def __init__(self) -> None:
        super().__init__()
        self._team = Team()
        self.mode, self.every = QComboBox(), QLineEdit()
        for mode, (name, _) in _MODES.items():
            self.mode.addItem(name, mode.value)
        self.every.setFixedWidth(80)
        self._about, self._notices = label(tone="dim", wrap=True), Slot()
        # Not at once, since passing over Streaming with the arrow keys would push.
        self._apply = button("Apply", self._choose, look="primary")
        form = self._form = Form()
        form.add("&Mode", self.mode, self._apply)
        form.add("&Every", self.every, label("such as 30m, 6h or 1d", tone="dim"), None)
        self.mode.setSizePolicy(self.every.sizePolicy())
        notices = box(column(scrolling(self._notices), margins=(14, 11)), "card")
        layout = column(form, self._about, heading("Latest notices"), spacing=12)
        layout.addWidget(notices, 1)
        self.setLayout(layout)
        self.mode.currentIndexChanged.connect(self._follow_mode)
        self.every.textChanged.connect(self._enable)
        self.every.returnPressed.connect(self._apply.click)
        self._follow_mode()

    def show_team(self, team: Team, notices: Mapping[str, datetime]) -> None:
        """A choice that has not been applied yet is left alone."""
        untouched, self._team = not self._edited, team
        if untouched:
            self.mode.setCurrentIndex(self.mode.findData(team.mode.value))
            self._follow_mode()
        self._enable()
        lines = [f"{ago(time).capitalize()}: {text}" for text, time in reversed([*notices.items()])]
        labels = (label(line, wrap=True) for line in lines)
        self._notices.fill(
            [lines],
            lambda: box(column(*labels if lines else [label("None so far.", tone="dim")])),
        )

    @property
    def _mode(self) -> Mode:
        return Mode(self.mode.currentData())

    @property
    def _interval(self) -> str:
        team, mode = self._team, self._mode
        every = team.check_in_every if mode is Mode.CHECK_IN else team.batch_every
        return "" if mode is Mode.MANUAL else format_duration(every)

    @property
    def _edited(self) -> bool:
        return (self._mode, self.every.text()) != (self._team.mode, self._interval)

    def show_applied(self, team: Team) -> None:
        self._team = team
        self._follow_mode()

    def _follow_mode(self) -> None:
        self._about.setText(_MODES[self._mode][1])
        self.every.setText(self._interval)
        self._form.setRowVisible(1, self._mode is not Mode.MANUAL)
        self._enable()

    def _enable(self) -> None:
        self._apply.setEnabled(self._edited)

    def _choose(self) -> None:
        self.chosen.emit(self._mode.value, self.every.text().strip())
