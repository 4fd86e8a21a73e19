"""Writing within the limits that the settings put on agents, and on the memory's size."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from memviz.actions.budget import find_room
from memviz.actions.guard import check_may_change
from memviz.actions.memory import Memory
from memviz.model.access import Grant, Level
from memviz.model.checkpoint import is_checkpoint
from memviz.model.conflict import Choice, VersionConflict, proposal_for, says_the_same, verdict_on
from memviz.model.entry import Entry, EntryId, Trust
from memviz.model.errors import Refusal
from memviz.model.kinds import is_core
from memviz.model.lifetimes import conversation_of
from memviz.model.record import Record
from memviz.model.revision import Action, Actor, ActorKind, Heads
from memviz.store.batch import Batch, Change
from memviz.store.config import AgentMode, Config, read_config
from memviz.store.visit import Visit


@dataclass(frozen=True, slots=True)
class Outcome:
    entry: Entry
    change: Change
    warnings: tuple[str, ...] = ()
    proposal: VersionConflict | None = None
    """What was filed in place of the change, if an agent may not make it."""


class Writer:
    """Puts an entry in a batch, or only proposes it where the batch's author may do no more."""

    def __init__(self, batch: Batch, config: Config, grant: Grant) -> None:
        check_may_write(config, batch.actor)
        self.batch = batch
        self.warnings: list[str] = []
        self.proposal: VersionConflict | None = None
        self._config, self._grant = config, grant

    def only_proposes(
        self, record: Record | None, action: Action, new: Entry | None = None
    ) -> bool:
        return only_proposes(self._config, self.batch.actor, record, action, new, self._grant)

    def put(self, entry: Entry, action: Action, parents: Heads | None = None) -> None:
        record = self.batch.records.get(entry.id)
        for version in _versions(record, entry):
            check_may_change(self._grant, version.topic)
        if not self.only_proposes(record, action, entry):
            self.batch.put(entry, action, parents=parents)
        elif record and not record.unaccepted and says_the_same(entry, record.entry):
            self.warnings.append("The entry already says this, so it is unchanged.")
        else:
            self._propose(record, entry, action)

    def delete(self, record: Record) -> None:
        batch = self.batch
        check_may_change(self._grant, record.entry.topic)
        if not self.only_proposes(record, Action.DELETE):
            batch.delete(record, Action.DELETE)
            return
        self.proposal = proposal = proposal_for(record.entry, None, batch.actor, batch.now)
        waits = self._waits(record.entry, proposal)
        self.warnings.append(_notice(record, waits=waits))
        if waits and all(conflict.id != proposal.id for conflict in record.conflicts):
            batch.propose(record, None, Action.DELETE)

    def _waits(self, entry: Entry, proposal: VersionConflict) -> bool:
        verdict = verdict_on(self.batch.history(entry.id), proposal.id)
        return verdict in (Choice.REOPEN, Choice.ACCEPT)

    def _propose(self, record: Record | None, entry: Entry, action: Action) -> None:
        """A repeat of what waits, or of what was rejected, writes nothing."""
        batch, served = self.batch, None if not record or record.unaccepted else record
        self.proposal = proposal = proposal_for(
            served.entry if served else entry, entry, batch.actor, batch.now, new=not served
        )
        waits = self._waits(entry, proposal)
        self.warnings.append(_notice(None if proposal.link else record, waits=waits))
        filed = (c for c in (record.conflicts if record else ()) if c.id == proposal.id)
        if not waits or any(says_the_same(conflict.other, entry) for conflict in filed):
            return
        if served:
            batch.propose(served, entry, action)
        else:
            batch.propose_new(entry, action)


def write(
    memory: Memory, actor: Actor, fill: Callable[[Writer], Entry], *, create: bool = False
) -> Outcome:
    """Write what `fill` puts, with whatever must leave to make room. It returns its subject."""
    grant = memory.grant_for(actor)

    def commit(visit: Visit) -> Outcome:
        batch = visit.begin(actor)
        writer = Writer(batch, visit.config, grant)
        entry = fill(writer)
        revisions = sorted((*batch.revisions[True], *batch.revisions[False]), key=lambda r: r.order)
        written = {r.entry_id: r.entry for r in revisions if r.can_be_head}
        records = sparing(batch.records, grant)
        room = find_room(memory, visit.config, records, visit.index.accessed(), written)
        for record in room.leaving:
            batch.delete(record, Action.EVICT)
        change = visit.commit(batch)
        after = change.after.get(entry.id) or batch.records[entry.id]
        return Outcome(after.entry, change, (*writer.warnings, *room.warnings()), writer.proposal)

    return memory.store.visit(commit, create=create)


def sparing(records: Mapping[EntryId, Record], grant: Grant) -> Mapping[EntryId, Record]:
    """For `find_room`, so that an agent's write pushes out nothing that it could not delete."""
    if grant.strictest.level is Level.WRITE:
        return records
    return {
        i: r if grant.level(r.entry.topic) is Level.WRITE else replace(r, agents_alone=False)
        for i, r in records.items()
    }


def check_may_write(config: Config, actor: Actor) -> None:
    if actor.kind != ActorKind.AGENT or config.agents is not AgentMode.READ:
        return
    if config.damage:
        raise Refusal(
            "This memory is read-only for agents while its config.toml is damaged, so nothing was "
            "changed. Ask the user to fix the file: memviz doctor says what is wrong."
        )
    raise Refusal(
        "This memory is set to be read-only for agents, so nothing was changed. Tell the user what "
        "you meant to record. They can allow it in Settings, or with memviz config agents write."
    )


def check_may_import(memory: Memory, deed: str) -> None:
    """An agent can write the files that are read, so one that may not write may not do this."""
    if read_config(memory.store.layout().config).agents is not AgentMode.WRITE:
        raise Refusal(f"Agents may not change this memory by themselves. Ask the user to {deed}.")


def only_proposes(
    config: Config,
    actor: Actor,
    record: Record | None,
    action: Action,
    new: Entry | None = None,
    grant: Grant | None = None,
) -> bool:
    if actor.kind == ActorKind.HUMAN:
        return False
    if actor.kind == ActorKind.AGENT:
        versions = _versions(record, new)
        limited = config.agents is AgentMode.PROPOSE or (
            grant and any(grant.level(entry.topic) is not Level.WRITE for entry in versions)
        )
        # A conversation's notes mislead no other, and are gone unless a person keeps them.
        own_note = any(map(conversation_of, versions))
        if any(map(is_core, versions)) or (limited and not own_note):
            return True
    # A link leaves a person's words as they are.
    if not record or action is Action.LINK:
        return False
    # A checkpoint that a person merely agreed with must still give way to the next.
    passing = is_checkpoint(record.entry) and record.entry.trust is not Trust.USER
    return (record.protected and not passing) or bool(record.entry.pointer)


def _versions(record: Record | None, new: Entry | None) -> list[Entry]:
    return [entry for entry in (record and record.entry, new) if entry]


def _notice(record: Record | None, *, waits: bool) -> str:
    cause = "A person must accept this first, so nothing has changed."
    if record and record.entry.pointer:
        cause = "This entry stands for a decision record, so it is unchanged."
    elif record and not record.unaccepted and is_core(record.entry):
        cause = "Only a person changes a core entry, so it is unchanged."
    elif record and record.protected:
        cause = "A person wrote or confirmed this entry, so it is unchanged."
    fate = "Your change waits for them as a proposal." if waits else "They said no to this."
    return f"{cause} {fate}"
