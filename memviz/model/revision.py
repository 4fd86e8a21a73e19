"""A revision: one signed, immutable statement about an entry."""

from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from typing import NewType, Self

from memviz.model.entry import Entry, EntryId, Json
from memviz.model.entry_json import entry_from_json, take, take_each
from memviz.model.times import parse_time

FORMAT = 1
SEALED = "sealed"
"""The field that holds what is encrypted in a private entry's revision."""

RevisionId = NewType("RevisionId", str)
Heads = tuple[RevisionId, ...]


class Kind(StrEnum):
    SNAPSHOT = "snapshot"
    TOMBSTONE = "tombstone"
    PROPOSAL = "proposal"
    VERDICT = "verdict"
    VOTE = "vote"
    PURGE = "purge"
    ATTACHMENT = "attachment"


class Action(StrEnum):
    STORE = "store"
    CORRECT = "correct"
    CONFIRM = "confirm"
    RESOLVE = "resolve"
    LINK = "link"
    UNLINK = "unlink"
    DELETE = "delete"
    RESTORE = "restore"
    UNDO = "undo"
    REDO = "redo"
    EDIT = "edit"
    IMPORT = "import"
    MOVE = "move"
    MERGE = "merge"
    KEEP = "keep"
    PURGE = "purge"
    EVICT = "evict"
    SYNC = "sync"
    VOTE = "vote"
    ATTACH = "attach"
    DETACH = "detach"


class ActorKind(StrEnum):
    HUMAN = "human"
    AGENT = "agent"
    OBSERVED = "observed"
    SYNC = "sync"


_BLANK = {
    "format": FORMAT,
    "kind": Kind.VERDICT,
    "entry": "",
    "parents": [],
    "action": "unknown",
    "actor": {"kind": "unknown", "name": "A later memviz"},
    "lamport": 0,
    "time": "1970-01-01",
}


@dataclass(frozen=True, slots=True)
class Actor:
    kind: str
    name: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Revision:
    """Kinds and actions are plain strings, since a later version may write new ones."""

    id: RevisionId
    kind: str
    entry_id: EntryId
    parents: Heads
    action: str
    actor: Actor
    key: str
    lamport: int
    time: datetime
    entry: Entry | None
    """The whole entry, in a snapshot or in a proposal to change it."""
    restores: Heads
    """The revisions whose state this one brings back."""
    fields: Json
    """Everything as it was signed, with `id` and `sig`."""
    sealed_as: "Revision | None" = None
    """If this was decrypted, what was signed in its place. `fields` then holds the plain words."""

    @property
    def stored(self) -> "Revision":
        """The only form in which it may reach a disk."""
        return self.sealed_as or self

    @classmethod
    def from_json(cls, fields: Json) -> Self:
        """Read a revision without verifying it. Raises `ValueError` on a wrong shape."""
        rest = {"restores": [], **fields}
        kind = take(rest, "kind", str)
        if (version := take(rest, "format", int)) != FORMAT:
            kind = f"{kind} (format {version})"
        if kind not in list(Kind):
            return cls._opaque(kind, fields)
        entry_id = EntryId(take(rest, "entry", str))
        actor = dict(take(rest, "actor", dict))
        holds_entry = kind == Kind.SNAPSHOT or (kind == Kind.PROPOSAL and "data" in rest)
        return cls(
            id=RevisionId(take(rest, "id", str)),
            kind=kind,
            entry_id=entry_id,
            parents=tuple(map(RevisionId, take_each(rest, "parents", str))),
            action=take(rest, "action", str),
            actor=Actor(take(actor, "kind", str), take(actor, "name", str)),
            key=take(rest, "key", str),
            lamport=take(rest, "lamport", int),
            time=parse_time(take(rest, "time", str)),
            entry=entry_from_json(entry_id, take(rest, "data", dict)) if holds_entry else None,
            restores=tuple(map(RevisionId, take_each(rest, "restores", str))),
            fields=fields,
        )

    @classmethod
    def _opaque(cls, kind: str, fields: Json) -> Self:
        """A later version may shape its own kinds as it likes, apart from the signature."""
        envelope = {name: fields.get(name) for name in ("id", "key")}
        try:
            plain = cls.from_json({**fields, "kind": Kind.VERDICT, "format": FORMAT})
        except ValueError:
            plain = cls.from_json({**_BLANK, **envelope})
        return replace(plain, kind=kind, fields=fields)

    @property
    def order(self) -> tuple[int, str]:
        """A total order that every replica agrees on, whatever its clock says."""
        return self.lamport, self.id

    @property
    def can_be_head(self) -> bool:
        return self.kind in (Kind.SNAPSHOT, Kind.TOMBSTONE)

    @property
    def vouches(self) -> bool:
        """Whether a person stands behind this text. Adding a link, say, does not mean that."""
        return (
            self.kind == Kind.SNAPSHOT
            and self.actor.kind == ActorKind.HUMAN
            and self.action in (Action.STORE, Action.CORRECT, Action.CONFIRM, Action.RESOLVE)
        )

    @property
    def follows_record(self) -> bool:
        """Whether it is a sync's snapshot of a pointer, in nobody's words but the record's."""
        entry = self.entry if self.action == Action.SYNC else None
        return bool(entry and entry.pointer and entry.pointer.is_worded(entry.text))

    @property
    def lineage(self) -> Heads:
        """Where its standing comes from: an undo skips over what it undid."""
        return (
            self.restores if self.restores and self.actor.kind == ActorKind.HUMAN else self.parents
        )
