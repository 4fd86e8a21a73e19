"""The dialog that shows what a sync would change, and narrows it."""

from collections.abc import Mapping
from dataclasses import replace

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from memviz.actions.team_overview import Overview
from memviz.gui.dialogs.base import Dialog
from memviz.gui.jobs import Job
from memviz.gui.parts import label, row
from memviz.gui.session import Session
from memviz.gui.sync import wording
from memviz.gui.sync.pending import Pending
from memviz.gui.sync.run_view import RunView
from memviz.gui.team.wording import waiting
from memviz.model.pointer import LAYERS
from memviz.model.progress import Progress
from memviz.sync.knowledge.run import Run, SyncOptions


class PreviewDialog(Dialog):
    chosen = Signal(SyncOptions)

    def __init__(
        self, session: Session, pending: Pending, team: Overview | None, parent: QWidget
    ) -> None:
        super().__init__("What a sync would change", parent, width=96)
        self._session = session
        self._pending = pending
        self.types = _choice("Type", "Every type", wording.TYPES)
        self.layers = _choice("Layer", "Every layer", {one: one.capitalize() for one in LAYERS})
        self.force = QCheckBox("&Force: read every record again")
        self.view = RunView(session)
        self.arrange(
            row(self.types, self.layers, None, self.force),
            self.view,
            *([label(waiting(team), tone="dim", wrap=True)] if team and team.remotes else []),
            buttons=self.cancel_or("Sync", self._sync),
        )
        self.keep_room_for(self.view, lines=34)
        for signal in self.types.activated, self.layers.activated, self.force.toggled:
            signal.connect(self._look)
        self._look()

    @property
    def options(self) -> SyncOptions:
        types, layers = (tuple(filter(None, [b.currentData()])) for b in (self.types, self.layers))
        return SyncOptions(types=types, layers=layers, force=self.force.isChecked())

    def _look(self) -> None:
        memory = self._session.memory
        options = replace(self.options, dry_run=True, fetch=False, patient=False)

        def work(progress: Progress) -> tuple[Run, bool]:
            from memviz.actions.sync import run_sync
            from memviz.actions.sync_overview import fetches

            return run_sync(memory, options, progress), fetches(memory)

        self.view.say("Reading the records…")
        self._pending.expect_dry_run()
        self.fetch(self._pending.jobs, Job("Preview", work, self._show, self._refused))

    def _show(self, found: tuple[Run, bool]) -> None:
        run, fetches = found
        if run.items or run.unchanged or run.failures or run.skipped:
            note = "Other repositories are shown as last fetched. Sync fetches them first."
            self.view.show_run(run, note * fetches)
        elif self.options.whole:
            self.view.say(run.line, wording.WHERE_RECORDS_ARE)
        else:
            self.view.say("No record matches", "Choose another type or layer.")

    def _refused(self, reason: str) -> None:
        self.view.say("A sync would fail", reason)

    def _sync(self) -> None:
        self.accept()
        self.chosen.emit(self.options)


def _choice(name: str, everything: str, choices: Mapping[str, str]) -> QComboBox:
    box = QComboBox()
    box.setAccessibleName(name)
    box.addItem(everything, "")
    for value, text in choices.items():
        box.addItem(text, value)
    return box
