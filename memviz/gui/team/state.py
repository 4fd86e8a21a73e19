"""How things stand with the team, kept current. Nothing here uses the network."""

from dataclasses import dataclass

from PySide6.QtCore import QObject, QTimer, Signal

from memviz.actions.memory import Memory
from memviz.actions.remotes import GitRemote, invitation
from memviz.actions.team_overview import Member, Overview, team_overview
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.session import Session
from memviz.store.team import Team

_CLOCK_MS = 60_000


@dataclass(frozen=True, slots=True)
class _Finding:
    team: Team
    overview: Overview | None
    invitation: GitRemote | None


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
        self._asked: object = None
        # A `git fetch`, or a sync in another process, changes nothing that is watched.
        self.clock = QTimer(self, interval=_CLOCK_MS)
        self.clock.timeout.connect(self._strike)
        self.clock.start()
        self.jobs.changed.connect(self._follow_up)
        session.reloaded.connect(self.look)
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
        """Requests that come while it looks add up to one more."""
        self._again = not self.jobs.idle
        if self._again or not self._session.ready:
            return
        memory, always = self._session.memory, self._always
        asked, self._asked = self._asked, (self._session.view.config.committed,)
        known = self._found if asked == self._asked else None
        self.jobs.start(
            Job("Team", lambda _: _find(memory, known, always), self._take, self._refused)
        )

    def _strike(self) -> None:
        self._asked = None
        self.look()

    def _take(self, found: _Finding) -> None:
        self._found, self.refusal = found, ""
        self.changed.emit()

    def _refused(self, reason: str) -> None:
        self._found, self.refusal = None, reason
        self.changed.emit()

    def _follow_up(self) -> None:
        if self._again and self.jobs.idle:
            self.look()

    def _follow_session(self) -> None:
        if not self._session.ready:
            self.jobs.cancel()
            self._refused("")


def _find(memory: Memory, known: _Finding | None, always: bool) -> _Finding:
    team = memory.team.read()
    return _Finding(
        team,
        team_overview(memory) if team.remotes or always else None,
        # This runs git, which is too much for each keystroke.
        known.invitation if known and known.team == team else invitation(memory),
    )
