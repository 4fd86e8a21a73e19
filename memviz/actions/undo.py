"""Undo and redo. Nothing is erased: the earlier state is written again as a new revision."""

from memviz.actions.memory import Memory, look_up
from memviz.disk import describe
from memviz.model.conflict import Choice
from memviz.model.errors import Refusal
from memviz.model.merge import merge_entries
from memviz.model.revision import Action, Actor, Kind, Revision
from memviz.store.batch import Batch, Change
from memviz.sync.knowledge.errors import Code, SyncError


class Overtaken(Refusal):
    """A change can never be taken back, since a later one rests on it."""


def revert(
    memory: Memory, change: Change, action: Action = Action.UNDO, *, actor: Actor | None = None
) -> Change:
    """Take back a change, as a person unless told otherwise. Reverting the result redoes it."""

    def fill(batch: Batch) -> None:
        if not batch.purged.isdisjoint(change.before):
            raise Overtaken("An entry that it changed has been purged, so nothing was taken back.")
        for entry_id, after in change.after.items():
            before, now = change.before[entry_id], look_up(batch.records, entry_id)
            if before and before.heads == after.heads:
                continue
            if now.deleted != after.deleted or now.entry.text != after.entry.text:
                raise Overtaken(
                    f"“{now.entry.title}” has changed since, so nothing was taken back. "
                    "Its history can restore any earlier version."
                )
            if before and not before.deleted:
                # Links and tags that were added since stay.
                entry = merge_entries(after.entry, before.entry, now.entry)
                unmoved = now.entry == after.entry
                batch.put(before.entry if unmoved else entry, action, restores=list(before.heads))
            else:
                batch.delete(now, action)
        for verdict in change.revisions:
            if verdict.kind == Kind.VERDICT:
                record = batch.records[verdict.entry_id]
                conflict, kind = verdict.fields["conflict"], verdict.fields["type"]
                batch.decide(record, conflict, kind, _choice_before(batch, verdict))
        _retract_votes(memory, batch, change, action)

    result = memory.store.write(actor or memory.person(), fill)
    if not actor and any(revision.action == Action.SYNC for revision in change.revisions):
        _roll_back_state(memory, change)
    return result


def _retract_votes(memory: Memory, batch: Batch, change: Change, action: Action) -> None:
    """Only a key's own votes are its to take back. Those that came with a text go with it."""
    own = memory.identity.own_keys()
    versioned = {revision.entry_id for revision in change.revisions if revision.can_be_head}
    for vote in change.revisions:
        if vote.kind == Kind.VOTE and vote.key in own and vote.entry_id not in versioned:
            batch.retract(vote, action)


def _roll_back_state(memory: Memory, change: Change) -> None:
    # It brings pydantic, which no other undoing needs.
    from memviz.sync.knowledge.state import Files

    files = Files(memory.store.layout())
    try:
        files.roll_back(change, memory.clock())
    except OSError as error:
        message = f"The pointers are back, but the sync's state is not: {describe(error)}."
        raise SyncError(Code.ROLLBACK_FAILED, message) from error


def _choice_before(batch: Batch, verdict: Revision) -> Choice:
    choices = [
        revision.fields.get("choice")
        for revision in batch.history(verdict.entry_id).revisions
        if revision.kind == Kind.VERDICT
        and revision.order < verdict.order
        and revision.fields.get("conflict") == verdict.fields["conflict"]
    ]
    return Choice(str(choices[-1])) if choices and choices[-1] in list(Choice) else Choice.REOPEN
