"""Team syncs, asked for or not, and what is left to tell of them."""

import re
from collections.abc import Callable
from datetime import datetime

from PySide6.QtCore import QObject, Qt, Signal

from memviz.actions.memory import Memory
from memviz.actions.remotes import unused_remotes
from memviz.actions.team_sync import is_shared, sync_team
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.session import Session
from memviz.gui.team.keeper import Keeper
from memviz.gui.team.state import TeamState
from memviz.model.conflict import ConflictType
from memviz.model.progress import Progress
from memviz.sync.team.run import TeamFailure, TeamOptions, TeamRun

_CANCELLED = "Team sync cancelled: whatever had arrived or left by then is kept"
_MOST_NOTICES = 20


class TeamRuns(QObject):
    answered = Signal(str, tuple)
    """A line on the sync that was asked for, and the conflicts that it brought.

    The window shows what arrived by then. The line is empty where there is no team.
    """
    arrived = Signal(str, tuple)
    """The same, for changes that the mode brought in."""
    wants_approval = Signal(tuple)
    """The sync did not run, since these remotes have never had anything from this device."""
    changed = Signal()

    _ended = Signal(object, object)
    _halted = Signal(object, tuple)

    def __init__(self, session: Session, parent: QObject, *, unasked: bool) -> None:
        """Without `unasked`, no remote is reached but on request."""
        super().__init__(parent)
        self._session = session
        self._unasked = unasked
        self.state = TeamState(session, self)
        self.chores = JobQueue(self)
        """Changes to the team. Some wait their turn behind a sync, so the mode rests meanwhile."""
        self.options = TeamOptions()
        self.failures: list[TeamFailure] = []
        """Those to show, until they are dismissed or their remote answers."""
        self.notices: dict[str, datetime] = {}
        """When each was last given, the oldest first."""
        self.unread: list[str] = []
        self.approved: set[str] = set()
        """The remotes for which the user has been shown what would leave."""
        self._reported: set[tuple[str, str]] = set()
        self._job: Job[None] | None = None
        self._closed = self._resting = False
        self.keeper = Keeper(self)
        self.keeper.ran.connect(self._take_unasked, Qt.ConnectionType.QueuedConnection)
        self._ended.connect(self._take_asked, Qt.ConnectionType.QueuedConnection)
        self._halted.connect(self._ask, Qt.ConnectionType.QueuedConnection)
        self.chores.changed.connect(self._follow_chores)
        self.state.changed.connect(self._follow_state)
        session.status_changed.connect(self._follow_session)

    @property
    def idle(self) -> bool:
        return self.chores.idle and self.state.jobs.idle

    @property
    def running(self) -> bool:
        """Whether a sync that was asked for has yet to end."""
        return self._job is not None

    def start(self, queue: JobQueue, options: TeamOptions) -> None:
        """`answered` follows, provided that `settle` is called once the queue is idle."""
        memory, approved = self._session.memory, frozenset(self.approved)

        def work(progress: Progress) -> None:
            unused = set(unused_remotes(memory)) - approved
            if unseen := unused.intersection(options.remotes or unused):
                self._halted.emit(memory, tuple(sorted(unseen)))
                return
            # Not the job's result, which is dropped if Cancel comes after the push.
            run = sync_team(memory, options, progress) if is_shared(memory) else None
            self._ended.emit(memory, run)

        def refused(reason: str) -> None:
            run = TeamRun(time=memory.clock(), failures=[TeamFailure("", reason)])
            self._take_asked(memory, run)

        self.options, self.failures, self._reported = options, [], set()
        self._job = queue.start(Job("Syncing with the team", work, failed=refused))
        self.changed.emit()

    def withdraw(self) -> None:
        """It was cancelled before its turn came, so there is nothing to answer."""
        self._job = None

    def settle(self) -> None:
        if self._job:
            self._job, line = None, _CANCELLED if self.state.shared else ""
            self.state.look()
            self._session.reload("Updating", lambda: self.answered.emit(line, ()))

    def rest(self) -> None:
        """Stop the mode until the session's jobs have ended."""
        self._resting = True
        self.keeper.stop()

    def dismiss_failures(self) -> None:
        self.failures = []
        self.changed.emit()

    def dismiss_notices(self) -> None:
        self.unread = []
        self.changed.emit()

    def close(self) -> None:
        self._closed = True
        self.keeper.close()
        self.chores.close()
        self.state.jobs.close()

    def _is_open(self, memory: Memory) -> bool:
        return not self._closed and self._session.ready and memory is self._session.memory

    def _ask(self, memory: Memory, names: tuple[str, ...]) -> None:
        if self._is_open(memory):
            self.wants_approval.emit(names)
            self._take_asked(memory, None)

    def _take_asked(self, memory: Memory, run: TeamRun | None) -> None:
        if not self._is_open(memory):
            return
        self._job = None
        if not run:
            self.answered.emit("", ())
            return
        self._note(run, again=self.options.thorough)
        self.state.look()
        line = f"Checked in. {run.line}" if self.options.thorough and not run.failed else run.line
        self._once_shown(run, lambda waiting: self.answered.emit(line, waiting))

    def _take_unasked(self, memory: Memory, run: TeamRun) -> None:
        if not self._is_open(memory):
            return
        # Nobody asked for a look ahead, so its failure is only noted beside its remote.
        if not run.dry_run:
            self._note(run, again=False)
        if run.received and not run.dry_run:
            self._once_shown(run, lambda waiting: self.arrived.emit(run.line, waiting))
        self.state.look()

    def _once_shown(self, run: TeamRun, tell: Callable[[tuple[str, ...]], object]) -> None:
        def shown() -> None:
            conflicts = self._session.view.conflicts
            rivals = (one for one in conflicts if one.type is ConflictType.CONCURRENT_EDIT)
            tell(tuple(one.id for one in rivals if not run.entries.isdisjoint(one.entries)))

        self._session.reload("Updating", shown, cancellable=False)

    def _note(self, run: TeamRun, *, again: bool) -> None:
        tried, causes = {"", *run.remotes}, set(map(_cause, run.failures))
        standing = [f for f in self.failures if f.remote not in tried or _cause(f) in causes]
        self.failures = standing + [f for f in run.failures if _cause(f) not in self._reported]
        self._reported = {cause for cause in self._reported if cause[0] not in tried} | causes
        news = (notice for notice in run.notices if again or notice not in self.notices)
        self.unread = list(dict.fromkeys([*self.unread, *news]))
        noticed = self.notices | dict.fromkeys(run.notices, run.time)
        self.notices = dict(sorted(noticed.items(), key=lambda one: one[1])[-_MOST_NOTICES:])
        self.changed.emit()

    def _keep(self) -> None:
        wanted = self._unasked and self._session.ready and not self._closed
        self._resting &= not self._session.jobs.idle
        if wanted and self.state.shared and self.chores.idle and not self._resting:
            self.keeper.start(self._session.memory)
        else:
            self.keeper.stop()

    def _follow_chores(self) -> None:
        if self.chores.idle:
            self.state.look()
        else:
            self.keeper.stop()

    def _follow_state(self) -> None:
        if self.state.current and not self.state.refusal:
            overview = self.state.overview
            known = {"", *(overview.team.remotes if overview else ())}
            self.approved &= known
            self.failures = [failure for failure in self.failures if failure.remote in known]
        self._keep()
        self.changed.emit()

    def _follow_session(self) -> None:
        if not self._session.ready:
            self.chores.cancel()
            self._job, self.approved = None, set()
            self.failures, self.unread, self.notices, self._reported = [], [], {}, set()
            self._follow_state()


def _cause(failure: TeamFailure) -> tuple[str, str]:
    """Without numbers, since git says after how many milliseconds it gave up."""
    return failure.remote, re.sub(r"\d+", "", failure.message)
