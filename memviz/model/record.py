"""All that an entry's history says about it today."""

from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile

from memviz.model.conflict import (
    Choice,
    Dismissal,
    VersionConflict,
    dismissed_conflicts,
    open_conflicts,
    unaccepted_proposal,
    verdict_on,
)
from memviz.model.entry import Entry
from memviz.model.history import History
from memviz.model.kinds import is_core
from memviz.model.revision import Action, Actor, ActorKind, Heads
from memviz.model.vote import Vote, standing_votes


@dataclass(frozen=True, slots=True, kw_only=True)
class Record:
    entry: Entry
    heads: Heads
    deleted: bool
    """It is not served and has no file: it is in the trash, or `unaccepted`."""
    author: Actor
    """Who wrote the current text."""
    written: datetime
    updated: datetime
    vouchers: frozenset[str]
    """The keys of the people who wrote or confirmed the current text."""
    protected: bool
    """It holds a person's words, so an agent can only propose to change it."""
    corrected: bool
    conflicts: tuple[VersionConflict, ...]
    dismissed: frozenset[Dismissal] = frozenset()
    unaccepted: bool = False
    """It has only been proposed. While it waits, that is its one conflict."""
    agents_alone: bool = False
    """Only agents have had a hand in it: nobody wrote, edited, imported, linked or restored it."""
    removal: str | None = None
    """The action that put it in the trash."""
    votes: tuple[Vote, ...] = ()
    """On the current text, one for each key, accepted or not. The most binding comes last."""
    pinners: frozenset[str] = frozenset()
    """The keys of the people who wrote or accepted the current text as a core entry."""
    locked: bool = False
    """It is private and cannot be decrypted, so `entry` only says why."""

    @property
    def edited(self) -> bool:
        """Whether it is a pointer that holds a person's words in place of its record's."""
        pointer, by_sync = self.entry.pointer, self.author.kind == ActorKind.SYNC
        return bool(pointer and not by_sync and not pointer.is_worded(self.entry.text))

    @property
    def reworded(self) -> bool:
        """Whether it was imported, and no longer says what its file did."""
        return bool(self.entry.imported and not self.entry.imported.is_worded(self.entry.text))

    @property
    def outdated(self) -> bool:
        """Whether it is a pointer that has kept words which its record no longer calls for."""
        pointer = self.entry.pointer
        own = self.edited or self.protected
        return bool(pointer and not own and not pointer.is_worded(self.entry.text))

    @property
    def rejected(self) -> bool:
        return self.unaccepted and not self.conflicts

    def stays_deleted(self, follower: Action) -> bool:
        """Whether an import or a sync must leave it out, though its file is there.

        Their own removals only follow the file, and an Undo only takes back a run.
        """
        return self.deleted and self.removal not in (follower, Action.UNDO, Action.REDO)


def derive_record(history: History) -> Record | None:
    """None while neither a snapshot of the entry is known, nor a proposal to add it."""
    heads = history.heads
    if (proposal := unaccepted_proposal(history)) and proposal.other:
        return Record(
            entry=proposal.other,
            heads=heads,
            deleted=True,
            author=proposal.actor,
            written=proposal.time,
            updated=proposal.time,
            vouchers=frozenset(),
            protected=False,
            corrected=False,
            conflicts=(proposal,) if verdict_on(history, proposal.id) == Choice.REOPEN else (),
            unaccepted=True,
        )
    state = history.state(heads)
    if not state.entry:
        return None
    of_text, author = history.of_text(heads), history.author(heads)
    vouching = [revision for revision in of_text if revision.vouches]
    as_core = takewhile(lambda r: r.entry and is_core(r.entry), reversed(vouching))
    return Record(
        entry=state.entry,
        heads=heads,
        deleted=state.deleted,
        author=author.actor,
        written=author.time,
        updated=max(history[head].time for head in heads),
        vouchers=frozenset(revision.key for revision in vouching),
        protected=history.is_protected(heads),
        corrected=any(revision.action == Action.CORRECT for revision in of_text),
        conflicts=() if state.deleted else open_conflicts(history, state.entry),
        dismissed=dismissed_conflicts(history, state.entry),
        agents_alone=history.is_agents_alone(heads),
        removal=history.removal(heads) if state.deleted else None,
        votes=standing_votes(history, state.entry, vouching),
        # Confirming says that a text is true, and not that every briefing needs it.
        pinners=frozenset(r.key for r in as_core if r.action != Action.CONFIRM),
    )
