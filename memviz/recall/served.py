"""An entry together with how it stands in this checkout, now."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from memviz.freshness.check_file import OTHER_BRANCH
from memviz.freshness.judge import Suggestion
from memviz.freshness.paths import split_lines
from memviz.model.agreement import Agreement
from memviz.model.conflict import Conflict
from memviz.model.entry import Entry, EntryId, Trust
from memviz.model.record import Record
from memviz.model.roster import Roster
from memviz.model.states import Backing, Freshness, Standing
from memviz.model.text import summary


@dataclass(frozen=True, slots=True, kw_only=True)
class Served:
    record: Record
    freshness: Freshness
    note: str | None
    """Why it is not simply fresh."""
    headline: str | None = None
    """The kind of reason, in a few words."""
    suggestion: Suggestion | None = None
    confidence: float
    """The stored confidence, less what age and staleness take from it."""
    confirmed: bool
    file: str | None
    """Relative to the repository. An entry in the trash has none."""
    last_accessed: datetime | None
    times_served: int = 0
    moved_to: tuple[str, ...] = ()
    """Where sources that have moved are now."""
    conflicts: tuple[Conflict, ...] = ()
    """Those with its own other versions, and those with other entries."""
    roster: Roster | None = None
    """None without teammates."""
    pinned: bool = False
    """It is a core entry, and a person whose key is accepted made it one."""
    offered: bool = False
    """It is a note that has ended with its conversation, and may be worth keeping."""
    time_left: timedelta | None = field(default=None, compare=False)
    """For a note, as of when the view was taken."""

    @property
    def entry(self) -> Entry:
        return self.record.entry

    @property
    def id(self) -> EntryId:
        return self.record.entry.id

    @property
    def places(self) -> list[str]:
        """The files, folders and globs that it is about, by their old names and their new."""
        applies_to = self.entry.imported.applies_to if self.entry.imported else ()
        return [split_lines(path)[0] for path in (*self.entry.paths, *self.moved_to, *applies_to)]

    def gist(self, length: int) -> str:
        """Corrections and constraints come at the end, and the text is wrong without them."""
        blocks = bool(self.entry.pointer and self.entry.pointer.blocks)
        text = summary(self.entry.statement, length, keep_end=self.record.corrected or blocks)
        # A person's words may have been kept since the record was withdrawn.
        word = self.withdrawal or ""
        return text if text.startswith(word) else f"{word}: {text}"

    @property
    def withdrawal(self) -> str | None:
        """For a pointer whose record is no longer in force, the word that says so."""
        pointer = self.entry.pointer
        if not (pointer and pointer.withdrawn):
            return None
        return "REMOVED" if pointer.orphaned else pointer.status.upper()

    @property
    def disputed(self) -> bool:
        """Whether a conflict casts doubt on it. A duplicate or a proposed link does not."""
        # An accepted record is put in doubt by its own changes, and not by what agents say of it.
        own = self.authoritative
        return any(c.casts_doubt and (c.type.of_pointers or not own) for c in self.conflicts)

    @property
    def agreement(self) -> Agreement | None:
        """None without a team, and for an entry that is personal, deleted or only proposed."""
        if not self.roster or self.record.deleted or self.entry.personal:
            return None
        return Agreement(self.roster, self.record.votes)

    @property
    def verified(self) -> bool:
        """Whether the team agrees with it, and nothing in this checkout puts that in doubt."""
        if not (self.record.votes and (agreement := self.agreement) and agreement.reached):
            return False
        return self.freshness.holds and not (self.conflicts or self.withdrawal)

    @property
    def authoritative(self) -> bool:
        """Whether it gives an accepted record's words, as this checkout has them."""
        pointer = self.entry.pointer
        return bool(pointer and pointer.binding and self.freshness.holds and not self.record.edited)

    @property
    def elsewhere(self) -> bool:
        """Whether it is only in doubt for being about a branch that this checkout lacks."""
        return self.headline == OTHER_BRANCH

    @property
    def standing(self) -> Standing:
        if not self.confirmed:
            return Standing.UNCONFIRMED
        return Standing.PERSON if self.entry.trust is Trust.USER else Standing.CONFIRMED


# A table remembers its answers by the function that it was asked with, so these are shared.


def entry_of(served: Served) -> Entry:
    return served.record.entry


def topic_of(served: Served) -> tuple[str]:
    return (served.record.entry.topic,)


def is_private(served: Served) -> bool:
    return served.record.entry.private


def is_doubted(served: Served) -> bool:
    return not served.freshness.holds


def trust_of(served: Served) -> Standing | Backing:
    if served.withdrawal:
        return Backing.WITHDRAWN
    return Backing.RECORD if served.entry.pointer and not served.record.edited else served.standing
