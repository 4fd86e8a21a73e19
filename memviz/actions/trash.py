"""Deleting entries, and bringing back deleted ones and earlier versions."""

from collections.abc import Iterable, Sequence

from memviz.actions.memory import Memory, accepted
from memviz.actions.writer import Outcome, Writer, write
from memviz.actions.writing import Seen, chosen
from memviz.model.entry import Entry
from memviz.model.errors import Refusal
from memviz.model.lifetimes import DEFAULT_TTL, ending, has_ended
from memviz.model.revision import Action, Actor
from memviz.store.batch import Batch, Change


def delete_entries(
    memory: Memory, actor: Actor, ids: Iterable[str], *, seen: Seen | None = None
) -> Change:
    return delete(memory, actor, listed, seen=seen).change if (listed := list(ids)) else Change()


def delete(
    memory: Memory, actor: Actor, ids: Sequence[str], *, seen: Seen | None = None
) -> Outcome:
    """Move entries to the trash, or propose that where an agent may do no more."""

    def fill(writer: Writer) -> Entry:
        records = chosen(writer.batch, ids, seen)
        for record in records:
            writer.delete(record)
        return records[-1].entry

    return write(memory, actor, fill)


def restore_entries(memory: Memory, ids: Iterable[str]) -> Change:
    def fill(batch: Batch) -> None:
        for entry_id in dict.fromkeys(ids):
            record = accepted(batch.records, entry_id)
            if not (record.deleted or has_ended(record.entry, batch.now)):
                raise Refusal(
                    f"“{record.entry.title}” is not in the trash. "
                    "To bring back an earlier text, name a revision from its log."
                )
            batch.put(_renewed(record.entry, batch), Action.RESTORE)

    return memory.store.write(memory.person(), fill)


def restore_revision(memory: Memory, entry_id: str, revision: str) -> Change:
    """Make an entry what it was at a revision, given by its id or the start of it."""

    def fill(batch: Batch) -> None:
        history = batch.history(accepted(batch.records, entry_id).entry.id)
        found = history.starting_with(revision) if revision else []
        if len(found) != 1:
            which = "more than one revision that starts with" if found else "no revision"
            raise Refusal(f"{entry_id} has {which} “{revision}”. Its log lists them.")
        if not found[0].entry:
            raise Refusal(f"Revision {revision} is a deletion. Name the one before it.")
        batch.put(_renewed(found[0].entry, batch), Action.RESTORE, restores=[found[0].id])

    return memory.store.write(memory.person(), fill)


def _renewed(entry: Entry, batch: Batch) -> Entry:
    """A note that has ended would otherwise be back in the trash at once."""
    return ending(entry, batch.now + DEFAULT_TTL) if has_ended(entry, batch.now) else entry
