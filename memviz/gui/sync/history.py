"""The dialog that lists past syncs, and can take the last one back."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QWidget

from memviz.actions.memory import Memory
from memviz.gui.commands import Commands
from memviz.gui.dialogs.base import Dialog
from memviz.gui.edits import Deed
from memviz.gui.jobs import Job
from memviz.gui.marks import mark_icon
from memviz.gui.parts import box, button, label, row, well
from memviz.gui.row_list import Row, RowList
from memviz.gui.session import Session
from memviz.gui.sync import wording
from memviz.gui.sync.run_view import RunView
from memviz.gui.theme import theme
from memviz.model.entry import EntryId
from memviz.model.progress import Progress
from memviz.model.states import Freshness
from memviz.model.times import ago
from memviz.store.batch import Change
from memviz.sync.knowledge.run import Run

if TYPE_CHECKING:
    from memviz.actions.sync_overview import Past


class HistoryDialog(Dialog):
    def __init__(
        self, session: Session, commands: Commands, shown: Run | None, parent: QWidget
    ) -> None:
        """The run that is `shown` first need not have reached the log."""
        super().__init__("Sync history", parent, width=124)
        self._session = session
        self._commands = commands
        self._runs = {shown.id: shown} if shown else {}
        self.list, self.view = RowList("Syncs"), RunView(session)
        self._well = well(self.list, width=44)
        self._totals = label(tone="dim", wrap=True)
        self._undo = button("Undo the last sync", self._roll_back)
        self._undo.setToolTip("Put back what the last sync to change a pointer did")
        self._undo.setEnabled(False)
        runs = box(row(self._well, self.view, spacing=18))
        self.arrange(
            runs,
            self._totals,
            buttons=row(self._undo, None, button("Close", self.accept)),
        )
        self.keep_room_for(runs, lines=36)
        self.list.chosen.connect(self._show_run)
        self.view.list.activated.connect(self._go_to)
        self.view.say("Reading the log…")
        self._load()

    def _load(self) -> None:
        memory = self._session.memory

        def work(_: Progress) -> "Past":
            from memviz.actions.sync_overview import past

            return past(memory)

        self.fetch(self._session.lookups, Job("History", work, self._show, self.complain))

    def _show(self, past: "Past") -> None:
        chosen = self.list.selection or list(self._runs)[:1]
        self._runs = {run.id: run for run in past.runs} | self._runs
        runs = sorted(self._runs.values(), key=lambda run: run.time, reverse=True)
        self.list.fill([_row(run) for run in runs])
        self.list.select(chosen or [run.id for run in runs[:1]])
        self._well.setVisible(bool(runs))
        self._totals.setText(past.totals)
        self._undo.setEnabled(past.undoable)
        if not runs:
            self.view.say("Nothing has been synced yet", wording.WHERE_RECORDS_ARE)
        self._show_run()

    def _show_run(self) -> None:
        for run in map(self._runs.__getitem__, self.list.selection):
            moment = f"{run.time.astimezone():%A %d %B %Y, %H:%M}"
            self.view.show_run(run, f"{moment}, in {run.duration_ms / 1000:.2f} s.")

    def _go_to(self, index: QModelIndex) -> None:
        entry = EntryId(self.view.list.rows[index.row()].key)
        if self._session.find(entry):
            self.accept()
            self._commands.go_to(entry)

    def _roll_back(self) -> None:
        def work(memory: Memory) -> Change:
            from memviz.actions.sync import undo_last_sync

            return undo_last_sync(memory)

        self.writing = True
        self._undo.setEnabled(False)
        deed = Deed("Roll back", "Rolled back", "the last sync")
        self._commands.edits.perform(deed, work, then=self._rolled_back, failed=self._refused)

    def _rolled_back(self, _: Change) -> None:
        self.writing = False
        self.accept()

    def _refused(self, reason: str) -> None:
        self.writing = False
        self.complain(reason)


def _row(run: Run) -> Row:
    colours = theme().colours
    if run.failed:
        mark = mark_icon(colours.broken, freshness=Freshness.BROKEN)
    else:
        mark = mark_icon(colours.fresh if run.items else colours.expired)
    return Row(run.id, run.line, f"{ago(run.time)} · {wording.CAUSES[run.trigger]}", mark)
