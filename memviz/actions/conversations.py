"""What a person does with notes: seeing conversations, ending one, keeping a note or not.

Each function that writes returns a `Change`, which `undo.revert` takes back. Dropping an
ephemeral note is no part of that change, and cannot be undone.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from memviz.actions.memory import Memory, View, accepted
from memviz.actions.writing import Seen, same_title
from memviz.model.entry import Entry, Layer, Trust, new_id
from memviz.model.errors import Refusal
from memviz.model.lifetimes import conversation_of, ending, has_ended
from memviz.model.revision import Action, Actor, ActorKind
from memviz.recall.served import Served
from memviz.store.batch import Batch, Change


@dataclass(frozen=True, slots=True)
class Conversation:
    id: str
    agent: str
    notes: tuple[Served, ...]
    """The oldest first. Each has its `time_left`."""

    @property
    def last_active(self) -> datetime:
        return max(note.record.updated for note in self.notes)


def live_conversations(memory: Memory, view: View) -> list[Conversation]:
    """Those with a note left, the latest first, with the ephemeral notes that this process holds.

    It reads no file. Ask again for a new view, or when `memory.ephemera.version` changes.
    """
    notes = defaultdict(list)
    for served in (*view.notes, *memory.ephemeral_notes().values()):
        if conversation := conversation_of(served.entry):
            notes[conversation].append(served)
    found = [
        Conversation(conversation, _agent(own), tuple(sorted(own, key=note_order)))
        for conversation, own in notes.items()
    ]
    return sorted(found, key=lambda one: (one.last_active, one.id), reverse=True)


def note_order(note: Served) -> tuple[datetime, int, str]:
    """Times are kept to the second, so within one the numbers in titles decide."""
    return note.entry.created, len(note.entry.title), note.entry.title


def end_conversation(memory: Memory, actor: Actor, conversation: str) -> Change:
    """End its notes now. The contextual ones are then in the trash, and the best are offered."""

    def fill(batch: Batch) -> None:
        for record in batch.records.values():
            entry = record.entry
            own = conversation_of(entry) == conversation
            if own and entry.lifetime and not (record.deleted or has_ended(entry, batch.now)):
                batch.put(ending(entry, batch.now), Action.EDIT)

    change = memory.store.write(actor, fill) if memory.store.layout().exists() else Change()
    memory.ephemera.end(conversation)
    return change


def promote(memory: Memory, ids: Iterable[str], *, seen: Seen | None = None) -> Change:
    """Make notes persistent, as confirmed by the person: live, ended, deleted or ephemeral ones.

    Each is then shared or personal by its topic. An ephemeral note gets a new id.
    """
    ids, held = list(dict.fromkeys(ids)), {str(i): h for i, h in memory.ephemera.notes().items()}

    def fill(batch: Batch) -> None:
        names = set()
        for entry_id in ids:
            if entry_id in held:
                note = held[entry_id].entry
            else:
                note = accepted(batch.records, entry_id).entry
            if seen and seen[note.id].text != note.text:
                raise Refusal(
                    f"“{note.title}” changed just now, so nothing was done. Read it again."
                )
            if entry_id in held:
                note = replace(note, id=new_id(note.topic), sources=batch.cite(note))
            entry = _kept(batch, note)
            name = entry.topic.casefold(), entry.title.casefold()
            twin = same_title(batch.records, entry, proposing=False)
            if name in names or (twin and not twin.deleted):
                raise Refusal(
                    f"“{entry.title}” already exists in {entry.topic}, so nothing was promoted. "
                    "Correct that entry, or give one of the two another title."
                )
            names.add(name)
            batch.put(entry, Action.CONFIRM)

    change = memory.store.write(memory.person(), fill, create=not held.keys().isdisjoint(ids))
    memory.ephemera.drop(ids)
    return change


def dismiss_offers(memory: Memory, ids: Iterable[str]) -> Change:
    """Say no to keeping notes that have ended. They stay in the trash."""

    def fill(batch: Batch) -> None:
        for entry_id in dict.fromkeys(ids):
            record = accepted(batch.records, entry_id)
            if record.deleted or not has_ended(record.entry, batch.now):
                raise Refusal(f"“{record.entry.title}” is not offered for keeping.")
            batch.delete(record, Action.DELETE)

    return memory.store.write(memory.person(), fill)


def _kept(batch: Batch, note: Entry) -> Entry:
    """Its evidence stays as it was, so that a stale note makes a stale entry."""
    if note.layer is Layer.PERSISTENT:
        raise Refusal(f"“{note.title}” is persistent already.")
    stored = ((link, batch.records.get(link.target)) for link in note.links)
    return replace(
        note,
        lifetime=None,
        links=tuple(link for link, target in stored if target and not target.entry.lifetime),
        trust=Trust.USER if note.trust is Trust.USER else Trust.AGENT_CONFIRMED,
        confidence=1.0,
        checked=batch.now,
    )


def _agent(notes: Iterable[Served]) -> str:
    authors = (note.record.author for note in notes)
    return next((author.name for author in authors if author.kind == ActorKind.AGENT), "an agent")
