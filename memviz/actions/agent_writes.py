"""An agent's writes. Each reaches only what its caller may see, and goes to the entry's layer."""

from dataclasses import replace

from memviz.actions import links, trash, voting, writing
from memviz.actions.guard import check_may_change
from memviz.actions.memory import Memory, live, look_up
from memviz.actions.writer import Outcome, check_may_write
from memviz.actions.writing import Draft, drafted, same_title
from memviz.model.access import Denial, Level
from memviz.model.entry import Entry, EntryId, Layer, Link, Trust
from memviz.model.errors import Refusal
from memviz.model.lifetimes import Caller, may_see
from memviz.model.limits import check_entry
from memviz.model.record import Record
from memviz.model.text import count
from memviz.store.batch import Change
from memviz.store.config import read_config
from memviz.store.user_settings import read_user_settings

_MB = 2**20


def store(
    memory: Memory,
    caller: Caller,
    draft: Draft,
    *,
    trust: Trust = Trust.AGENT_INFERRED,
    dry_run: bool = False,
) -> Outcome:
    entry = drafted(memory, draft, trust)
    # Before anything is looked up, or the answer would tell which titles the topic has.
    check_may_change(memory.grant_for(caller.actor), entry.topic)
    if entry.layer is not Layer.EPHEMERAL:
        return writing.store_entry(memory, caller.actor, draft, trust=trust, dry_run=dry_run)
    ephemera = memory.ephemera
    # A name in an inner scope leaves the same name in an outer one alone.
    scope, held = ephemera.scope(caller.conversation), ephemera.notes(caller.conversation)
    alongside = {
        i: served.record
        for i, served in memory.ephemeral_notes(caller.conversation).items()
        if i in held and held[i].scope == scope
    }
    if twin := same_title(alongside, entry, proposing=False):
        entry = drafted(memory, draft, trust, twin.entry)
    else:
        entry = replace(entry, id=ephemera.new_id())
    return _hold(memory, caller, entry, dry_run=dry_run)


def correct(memory: Memory, caller: Caller, entry_id: str, text: str, *, append: bool) -> Outcome:
    entry = _to_change(memory, caller, entry_id)
    if entry.layer is not Layer.EPHEMERAL:
        draft = Draft(content=text)
        return writing.correct_entry(memory, caller.actor, entry_id, draft, append=append)
    draft = Draft(content=f"{entry.content.rstrip()}\n\n{text}" if append else text)
    return _hold(memory, caller, drafted(memory, draft, Trust.USER, entry))


def delete(memory: Memory, caller: Caller, entry_id: str) -> Outcome:
    entry = _to_change(memory, caller, entry_id)
    if entry.layer is not Layer.EPHEMERAL:
        return trash.delete(memory, caller.actor, [entry_id])
    memory.ephemera.drop([entry_id])
    return Outcome(entry, Change())


def connect(
    memory: Memory, caller: Caller, source: str, target: str, kind: str, weight: float
) -> Outcome:
    links.check_link_type(kind)
    links.check_two_ends(source, target)
    entry, other = _to_change(memory, caller, source), _reach(memory, caller, target)
    links.check_lasts(entry, other.entry)
    if entry.layer is not Layer.EPHEMERAL:
        return links.add_link(memory, caller.actor, source, target, kind, weight)
    live({other.entry.id: other}, target)
    return _hold(memory, caller, links.with_link(entry, Link(other.entry.id, kind, weight)))


def vote(memory: Memory, caller: Caller, entry_id: str, confidence: float) -> Outcome:
    entry = _to_change(memory, caller, entry_id)
    if entry.lifetime:
        raise Refusal("The team never sees a note, so there is nothing to vote on.")
    if (rule := memory.grant_for(caller.actor).rule_for(entry.topic)).level is Level.PROPOSE:
        raise Denial(
            f"You may only propose changes to the topic {entry.topic}, and a vote cannot be "
            "proposed. Tell the user what you found.",
            f"{rule.reason} A vote cannot be proposed.",
        )
    return voting.vote_on(memory, caller.actor, entry_id, confidence)


def _to_change(memory: Memory, caller: Caller, entry_id: str) -> Entry:
    entry = _reach(memory, caller, entry_id).entry
    check_may_change(memory.grant_for(caller.actor), entry.topic)
    return entry


def _reach(memory: Memory, caller: Caller, entry_id: str) -> Record:
    """What the caller may not see is refused in the same words as what does not exist."""
    now, stored = memory.clock(), memory.store.read().records
    grant = memory.grant_for(caller.actor)
    found = stored.get(EntryId(entry_id))
    if found and may_see(caller.conversation, found.entry, now) and grant.sees(found.entry.topic):
        return found
    records = {i: r for i, r in stored.items() if may_see(caller.conversation, r.entry, now)}
    held = memory.ephemeral_notes(caller.conversation)
    records |= {i: served.record for i, served in held.items()}
    try:
        return look_up({i: r for i, r in records.items() if grant.sees(r.entry.topic)}, entry_id)
    except Refusal as refusal:
        if hidden := records.get(EntryId(entry_id)):
            raise Denial(str(refusal), grant.rule_for(hidden.entry.topic).reason) from None
        raise


def _hold(memory: Memory, caller: Caller, entry: Entry, *, dry_run: bool = False) -> Outcome:
    check_may_write(read_config(memory.store.layout().config), caller.actor)
    check_entry(entry)
    limit = round(read_user_settings(memory.user_settings).ephemeral_mb * _MB)
    evicted = 0 if dry_run else memory.ephemera.put(entry, caller.actor, limit)
    gone = f"To make room, the least recently used went: {count(evicted, 'ephemeral note')}."
    return Outcome(entry, Change(), (gone,) if evicted else ())
