"""How things stand with the team, kept current. Nothing here uses the network."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal

from memviz.actions.memory import Memory, View
from memviz.actions.remotes import GitRemote, invitation
from memviz.actions.team_overview import Member, Overview, team_overview
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.session import Session
from memviz.model.record import Record
from memviz.store.team import Team

_CLOCK_MS = 60_000


@dataclass(frozen=True, slots=True)
class _Finding:
    team: Team
    overview: Overview | None
    invitation: GitRemote | None
    records: list[Record]
    committed: bool


class TeamState(QObject):
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self.jobs = JobQueue(self)
        self.refusal = ""
        """Why there is no overview."""
        self._found: _Finding | None = None
        self._again = self._always = False
        self._outdated = True
        """The last finding may be wrong even if the team and the entries are the same."""
        # A `git fetch`, or a sync in another process, changes nothing that is watched.
        self.clock = QTimer(self, interval=_CLOCK_MS)
        self.clock.timeout.connect(self.look)
        self.clock.start()
        self.jobs.changed.connect(self._follow_up)
        session.reloaded.connect(self._check)
        session.status_changed.connect(self._follow_session)

    @property
    def overview(self) -> Overview | None:
        return self._found.overview if self._found else None

    @property
    def invitation(self) -> GitRemote | None:
        return self._found.invitation if self._found else None

    @property
    def shared(self) -> bool:
        return bool(self._found and self._found.team.remotes)

    @property
    def holding(self) -> list[Member]:
        """The keys that nobody here has judged, and whose changes wait for that."""
        return [m for m in self.overview.newcomers if m.held] if self.overview else []

    @property
    def current(self) -> bool:
        """Whether nothing has called for another look since this one began."""
        return not self._again

    def want_overview(self, wanted: bool) -> None:
        """Even with no remote, when it is otherwise not worth its cost."""
        self._always = wanted
        self.look()

    def look(self) -> None:
        """After something that the entries do not show, such as a fetch or a push."""
        self._outdated = True
        self._check()

    def _check(self) -> None:
        """Requests that come while it looks add up to one more."""
        self._again = not self.jobs.idle
        if self._again or not self._session.ready:
            return
        memory, view, always = self._session.memory, self._session.view, self._always
        known, self._outdated = None if self._outdated else self._found, False
        self.jobs.start(
            Job("Team", lambda _: _find(memory, view, known, always), self._take, self._refused)
        )

    def _take(self, found: _Finding) -> None:
        self._found, self.refusal = found, ""
        self.changed.emit()

    def _refused(self, reason: str) -> None:
        self._found, self.refusal = None, reason
        self.changed.emit()

    def _follow_up(self) -> None:
        if self._again and self.jobs.idle:
            self._check()

    def _follow_session(self) -> None:
        if not self._session.ready:
            self.jobs.cancel()
            self._refused("")


def _find(memory: Memory, view: View, known: _Finding | None, always: bool) -> _Finding:
    """An overview reads all history and an invitation runs git, so both are kept if they hold."""
    team, committed = memory.team.read(), view.config.committed
    if known and (known.team, known.committed) != (team, committed):
        known = None
    overview, records = None, []
    if team.remotes or always:
        shelves = view.entries, view.trash, view.proposed
        records = [served.record for shelf in shelves for served in shelf.values()]
        overview = known.overview if known and known.records == records else team_overview(memory)
    invited = known.invitation if known else invitation(memory)
    return _Finding(team, overview, invited, records, committed)
