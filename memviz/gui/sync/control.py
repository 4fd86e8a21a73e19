"""Running a sync from the window, and saying what came of it."""

from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QApplication, QWidget

from memviz.actions.memory import Memory
from memviz.gui.commands import Commands
from memviz.gui.dialogs.settings import open_settings
from memviz.gui.edits import Deed
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.parts import make_action
from memviz.gui.session import Session
from memviz.gui.sync import wording
from memviz.gui.sync.history import HistoryDialog
from memviz.gui.sync.pending import Pending
from memviz.gui.sync.preview import PreviewDialog
from memviz.gui.team.runs import TeamRuns
from memviz.model.progress import Progress
from memviz.recall.served import Served
from memviz.store.batch import Change
from memviz.sync.knowledge.run import Run, SyncOptions
from memviz.sync.knowledge.triggers import Trigger
from memviz.sync.team.run import TeamOptions

_DEED = Deed("Sync", "Synced", "with the records")


@dataclass(frozen=True, slots=True)
class _Result:
    memory: Memory
    options: SyncOptions
    run: Run
    change: Change


@dataclass(slots=True)
class _Answer:
    """To one click. Its parts, the records' and the team's, may be ready in either order."""

    parts_due: int = 0
    records: str = ""
    team: str = ""
    undoable: bool = False
    waiting: tuple[str, ...] = ()
    has_details: bool = False


class Sync(QObject):
    told = Signal(str, bool, list)
    """A line, whether it can be undone, and the actions to offer beside it."""
    changed = Signal()
    """`failure` has changed, or what is pending, or whether a sync is running."""

    _ended = Signal(object)

    def __init__(
        self, session: Session, commands: Commands, window: QWidget, *, unasked: bool
    ) -> None:
        """Without `unasked`, no setting or mode starts a sync."""
        super().__init__(window)
        self._session = session
        self._commands = commands
        self._window = window
        self.jobs = JobQueue(self)
        """Apart from the session's, so that a slow fetch holds up no verdict."""
        self.pending = Pending(session, self)
        self.team = TeamRuns(session, self, unasked=unasked)
        self.failure = ""
        self.last: Run | None = None
        self._options = SyncOptions()
        self._owed: Trigger | None = None
        self._answered = True
        self._answer = _Answer()
        self._waiting: tuple[str, ...] = ()
        self._closed = False

        self.now = make_action(
            self, "S&ync", lambda: self.start(SyncOptions()), "Ctrl+Shift+S", "F6", picture="sync"
        )
        self.cancel = make_action(self, "Cance&l Sync", self.jobs.cancel)
        self.preview = make_action(self, "&Preview Sync…", self._preview, "Shift+F6")
        history = make_action(self, "Sync &History…", lambda: self._show_history(None))
        settings = make_action(
            self, "Sync Se&ttings…", lambda: open_settings(session, window, page="sync")
        )
        self.menu_items = self.now, self.cancel, self.preview, history, settings
        self.details = make_action(self, "Details", lambda: self._show_history(self.last))
        self._resolve = make_action(self, "Resolve…", self._open_waiting)

        self._ended.connect(self._adopt, Qt.ConnectionType.QueuedConnection)
        self.jobs.changed.connect(self._follow_jobs)
        self.pending.changed.connect(self._follow_pending)
        if unasked:
            self.pending.due.connect(self._start_unasked)
        self.team.changed.connect(self.changed)
        self.team.answered.connect(self._report_team)
        self.team.arrived.connect(self._report_arrival)
        self.pending.jobs.failed.connect(lambda title, reason: self._fail(f"{title}: {reason}"))
        commands.sync_requested.connect(self._start_one)
        session.status_changed.connect(self._follow_session)
        self._follow_session()

    @property
    def idle(self) -> bool:
        return self.jobs.idle and self.pending.idle and self.team.idle

    def start(self, options: SyncOptions) -> None:
        """The team follows a plain sync that was asked for, whatever comes of the records."""
        memory = self._session.memory

        def work(progress: Progress) -> None:
            from memviz.actions.sync import sync

            # Not the job's result, which is dropped if Cancel comes after the write.
            self._ended.emit(_Result(memory, options, *sync(memory, options, progress)))

        if options.trigger is Trigger.MANUAL:
            self.failure, self._answered, self._answer = "", False, _Answer(parts_due=1)
        self._options = options
        self.jobs.start(Job("Syncing", work, failed=self._refused))
        if not options.only_records:
            self._answer.parts_due += 1
            self.team.start(self.jobs, TeamOptions())

    def start_team(self, options: TeamOptions) -> None:
        if self.jobs.idle:
            self._options = SyncOptions()
        if self.jobs.idle or self._answer.parts_due <= 0:
            self._answer = _Answer()
        self._answer.parts_due += 1
        self.team.start(self.jobs, options)

    def try_again(self) -> None:
        if self.jobs.idle:
            self.start(replace(self._options, trigger=Trigger.MANUAL))

    def dismiss(self) -> None:
        self._fail("")

    def close(self) -> None:
        """A sync that has begun to write finishes, and its checkpoint can undo it another day."""
        self._closed = True
        self.pending.jobs.cancel()
        self.jobs.cancel()
        self.team.close()
        self.jobs.close()
        self.pending.jobs.close()

    def _start_one(self, served: Served) -> None:
        pointer = served.entry.pointer
        self.start(SyncOptions(item=served.id, fetch=bool(pointer and pointer.origin)))

    def _start_unasked(self, trigger: Trigger) -> None:
        if self.jobs.idle:
            timed = trigger is not Trigger.EVENT
            self.start(SyncOptions(trigger=trigger, fetch=timed, patient=timed))
        elif trigger is Trigger.EVENT:
            # The sync under way may have read the record before it changed.
            self._owed = trigger

    def _adopt(self, result: _Result) -> None:
        if self._closed or not (self._session.ready and result.memory is self._session.memory):
            return
        self._answered = True
        run, asked = result.run, result.options.trigger is Trigger.MANUAL
        # A failure that has been reported is not worth interrupting for again.
        if not run.failed or asked or any(not failure.retries for failure in run.failures):
            self._fail(wording.failure(run), run if run.failed else self.last)
        if asked or result.change.revisions:
            self._commands.edits.perform(
                _DEED, lambda _: result.change, then=partial(self._report, result)
            )

    def _report(self, result: _Result, change: Change) -> None:
        touched = {item.entry for item in result.run.items}
        waiting = tuple(
            conflict.id
            for conflict in self._session.view.conflicts
            if not touched.isdisjoint(conflict.entries)
            or (conflict.id in result.run.waiting and not result.options.item)
        )
        self.last = run = replace(result.run, waiting=waiting)
        if result.options.trigger is not Trigger.MANUAL:
            line = f"Synced automatically: {run.line}"
            self._say(line, waiting, undoable=bool(change.revisions), has_details=True)
            return
        answer = self._answer
        answer.undoable, answer.waiting = bool(change.revisions), waiting + answer.waiting
        answer.records = run.line
        answer.has_details = bool(run.items or run.unchanged or run.failures or run.skipped)
        self._tell()

    def _report_team(self, line: str, waiting: tuple[str, ...]) -> None:
        self._answer.team = line
        self._answer.waiting += waiting
        self._tell()

    def _tell(self) -> None:
        """What is known so far. The dialog waits for the last part."""
        answer = self._answer
        answer.parts_due -= 1
        # Beside the team's news, it is none that the repository has no records.
        records = answer.records if answer.has_details or not answer.team else ""
        if records and answer.team:
            records = f"Records: {records[0].lower()}{records[1:]}"
        if line := " · ".join(filter(None, [records, answer.team])):
            self._say(line, answer.waiting, undoable=answer.undoable, has_details=bool(records))
        if line and answer.parts_due <= 0 and not QApplication.activeModalWidget():
            self._open_waiting()

    def _report_arrival(self, line: str, waiting: tuple[str, ...]) -> None:
        self._say(line, waiting, undoable=False, has_details=False)

    def _say(
        self, line: str, waiting: tuple[str, ...], *, undoable: bool, has_details: bool
    ) -> None:
        self._waiting = tuple(dict.fromkeys(waiting))
        offers = [self._resolve] * bool(waiting) + [self.details] * has_details
        self.told.emit(line, undoable, offers)

    def _open_waiting(self) -> None:
        self._commands.open_conflict(*self._waiting)

    def _refused(self, reason: str) -> None:
        self._answered = True
        self._fail(f"The sync failed. {reason}")
        if self._options.trigger is Trigger.MANUAL:
            self._tell()

    def _fail(self, text: str, run: Run | None = None) -> None:
        self.failure, self.last = text, run if text else self.last
        self.changed.emit()

    def _follow_jobs(self) -> None:
        if self.jobs.idle and self._session.ready:
            if not self._answered:
                self._answered = True
                self._answer = _Answer()
                self.team.withdraw()
                self.told.emit("The sync was cancelled, and changed nothing", False, [])
            self.team.settle()
            self.pending.recount()
            if owed := self._owed:
                self._owed = None
                self._start_unasked(owed)
        self._enable()

    def _follow_pending(self) -> None:
        self._commands.set_unsynced(frozenset(item.entry for item in self.pending.items))
        self.changed.emit()

    def _follow_session(self) -> None:
        if not self._session.ready:
            self.jobs.cancel()
            self.failure, self.last, self._owed, self._answered = "", None, None, True
        self._enable()

    def _enable(self) -> None:
        for action in self.menu_items:
            action.setEnabled(self._session.ready and (self.jobs.idle or action is not self.now))
        self.cancel.setEnabled(not self.jobs.idle)
        # An Esc that was meant for the search must not stop a sync that nobody knows is running.
        unasked = not self.jobs.idle and self._options.trigger is not Trigger.MANUAL
        self.cancel.setShortcut("" if unasked else "Esc")
        self.changed.emit()

    def _preview(self) -> None:
        dialog = PreviewDialog(self._session, self.pending, self.team.state.overview, self._window)
        dialog.chosen.connect(self.start)
        dialog.open()

    def _show_history(self, run: Run | None) -> None:
        HistoryDialog(self._session, self._commands, run, self._window).open()
