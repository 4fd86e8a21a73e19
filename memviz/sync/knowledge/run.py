"""What a sync is asked to do, and what came of it."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from memviz.model.entry import EntryId
from memviz.model.text import tally
from memviz.sync.knowledge.errors import Code
from memviz.sync.knowledge.triggers import Trigger


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncOptions:
    trigger: Trigger = Trigger.MANUAL
    force: bool = False
    """Read and parse every record again."""
    types: Collection[str] = ()
    layers: Collection[str] = ()
    item: str | None = None
    """One record: its declared id, its path, or its pointer's id."""
    max_items: int | None = None
    dry_run: bool = False
    fetch: bool = True
    """Whether to bring the copies of other repositories up to date first."""
    patient: bool = True
    """Whether to wait for a slow origin, and to try again."""

    @property
    def whole(self) -> bool:
        return not (self.types or self.layers or self.item)

    @property
    def only_records(self) -> bool:
        """Whether the team is left out: the sync is narrowed, forced or unasked."""
        tuned = not self.whole or self.force or self.max_items is not None
        return tuned or self.trigger is not Trigger.MANUAL


class Fate(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    DELETED = "deleted"
    KEPT = "kept"
    """Its record changed or went, and the settings say to leave the pointer's words."""
    ASKED = "asked"


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    entry: EntryId
    origin: str
    path: str
    fate: Fate
    conflict: str | None = None
    """The type of conflict that led to this, if one did."""
    title: str = ""
    """It is not logged, so that a purge has nothing to erase there."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """A record or a pointer that was left alone, though the two are not in step."""

    origin: str
    path: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Failure:
    code: Code
    message: str
    time: datetime
    origin: str = ""
    path: str | None = None
    """The record, where one failed alone."""
    retries: int = 0
    """How many syncs before this one it has failed in."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    id: str
    time: datetime
    trigger: Trigger
    operation: str
    """`full`, `incremental` or `single`."""
    dry_run: bool = False
    duration_ms: int = 0
    items: tuple[Item, ...] = ()
    unchanged: int = 0
    skipped: tuple[Skipped, ...] = ()
    filtered: bool = False
    deferred: int = 0
    """Past `max_items`, and left for the next sync."""
    failures: tuple[Failure, ...] = ()
    notices: tuple[Failure, ...] = ()
    """What went wrong and was put right, or only waits for a person."""
    waiting: tuple[str, ...] = ()
    """The ids of the conflicts over pointers that are open now, from this run or earlier."""

    @property
    def failed(self) -> bool:
        return bool(self.failures)

    def count(self, fate: Fate) -> int:
        return sum(item.fate is fate for item in self.items)

    @property
    def line(self) -> str:
        """Such as “3 added, 1 updated, 1 needs you”."""
        waiting = len(self.waiting) + self.dry_run * self.count(Fate.ASKED)
        verbs = ("to add", "to update", "to delete", "to keep") if self.dry_run else tuple(Fate)
        counts = [
            *((self.count(fate), verb) for fate, verb in zip(Fate, verbs[:4], strict=False)),
            (waiting, "needs you" if waiting == 1 else "need you"),
            (self.deferred, "left for next time"),
            (len(self.failures), "failed"),
        ]
        line = tally(counts)
        if not (line or self.unchanged or self.skipped):
            return f"No decision records {'match' if self.filtered else 'were found'}"
        return (line or "Up to date") + f", {len(self.skipped):,} skipped" * bool(self.skipped)
