"""What a team sync is asked to do, and what came of it."""

from dataclasses import dataclass, field
from datetime import datetime

from memviz.model.entry import EntryId
from memviz.model.text import count


@dataclass(frozen=True, slots=True, kw_only=True)
class TeamOptions:
    dry_run: bool = False
    """Fetch and count, but neither take in nor send."""
    unasked: bool = False
    """A mode or an agent began it, so it leaves out the remotes that no person has synced with."""
    thorough: bool = False
    """A check-in: every remote is fetched afresh, and all history on both sides verified again."""
    least_importance: float = 0
    """Entries that matter less wait for a later sync."""
    catch_up: bool = True
    """Whether to look first for entry files that were edited by hand, at a cost for each file."""
    announce: bool = True
    """Whether to push only to say what this member has now seen."""
    remotes: tuple[str, ...] = ()
    """The names of those to sync with, in place of three at random."""
    patience: float = 300
    """Seconds, for each fetch or push, and for another sync to end."""


@dataclass(frozen=True, slots=True)
class TeamFailure:
    remote: str
    message: str
    wants_token: bool = False


@dataclass(slots=True, kw_only=True)
class TeamRun:
    """The counts are of revisions."""

    time: datetime
    dry_run: bool = False
    remotes: list[str] = field(default_factory=list)
    """Those that were tried."""
    sent: int = 0
    received: int = 0
    held: int = 0
    """They wait on a remote, for a person to accept their key."""
    rejected: int = 0
    """They lie on a remote and do not verify. That is a failure the first time it is seen."""
    repaired: int = 0
    """Damaged packs that were replaced."""
    entries: set[EntryId] = field(default_factory=set)
    """Those that something was received for."""
    failures: list[TeamFailure] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def failed(self) -> bool:
        return bool(self.failures)

    @property
    def line(self) -> str:
        moved = {"to send": self.sent, "to receive": self.received}
        counts = {
            **(moved if self.dry_run else {"sent": self.sent, "received": self.received}),
            "held": self.held,
            "rejected": self.rejected,
        }
        parts = [f"{number:,} {word}" for word, number in counts.items() if number]
        if self.repaired:
            parts.append(f"{count(self.repaired, 'pack')} repaired")
        return f"Team: {', '.join(parts) or ('not reached' if self.failed else 'up to date')}"
