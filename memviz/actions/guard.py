"""Holding an agent to its access rules: what it is shown, and where it may write."""

from collections.abc import Mapping, Set
from dataclasses import replace
from functools import cache
from itertools import chain

from memviz.actions.memory import Memory, View
from memviz.model.access import ANY, Denial, Grant, Level, grant_of
from memviz.model.conflict import Conflict, VersionConflict
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.lifetimes import Caller, conversation_of, has_ended
from memviz.model.revision import Actor, ActorKind
from memviz.recall.served import Served
from memviz.store.access import AccessFile, Permissions
from memviz.store.config import AgentMode


class Guarded(Memory):
    """The same open memory, for a server: every `view_for` obeys the caller's rules."""

    def __init__(self, memory: Memory) -> None:
        self.__dict__ = memory.__dict__

    def view_for(self, caller: Caller | None) -> View:
        grant = grant_for(self, caller.actor if caller else Actor(ActorKind.AGENT, ANY))
        return restricted(super().view_for(caller), grant)


def permissions_for_agents(memory: Memory) -> Permissions:
    """An agent is not told what the damage is, as that may quote a rule."""
    try:
        return AccessFile(memory.checkout).read()
    except Refusal as damage:
        cause = "The access rules are damaged, so every agent is refused."
        where = "memviz access list, which says what is wrong."
        raise Denial(f"{cause} Ask the user to run {where}", f"{cause} Run {where}") from damage


def grant_for(memory: Memory, actor: Actor) -> Grant:
    """It is read for each call, so that running servers follow a change at once."""
    if actor.kind != ActorKind.AGENT:
        return Grant()
    return grant_of(permissions_for_agents(memory).rules, actor.name)


def check_may_change(grant: Grant, topic: str) -> None:
    rule = grant.rule_for(topic)
    if not rule.level.changes:
        limit = "may only read" if rule.level is Level.READ else "have no access to"
        raise Denial(
            f"You {limit} the topic {topic}, so nothing was changed. Tell the user what you meant "
            "to record. They can allow it in Agents → Access, or with memviz access set.",
            rule.reason,
        )


def check_may_end(memory: Memory, caller: Caller) -> None:
    """Ending a conversation changes all of its notes, whether or not the caller sees them."""
    grant, now = grant_for(memory, caller.actor), memory.clock()
    for record in memory.store.read().records.values():
        entry = record.entry
        own = conversation_of(entry) == caller.conversation and not has_ended(entry, now)
        if own and not record.deleted and not (rule := grant.rule_for(entry.topic)).level.changes:
            raise Denial(
                "You may not change all of this conversation's notes, so they are left to end "
                "when their time is up.",
                rule.reason,
            )


def writes_everywhere(memory: Memory, actor: Actor) -> bool:
    return grant_for(memory, actor).strictest.level is Level.WRITE


def check_writes_everywhere(memory: Memory, actor: Actor, deed: str) -> None:
    if (rule := grant_for(memory, actor).strictest).level is not Level.WRITE:
        raise Denial(
            f"This needs write access to every topic, which you lack. Ask the user to {deed}.",
            f"{rule.reason} This needs write access to every topic.",
        )


def restricted(view: View, grant: Grant) -> View:
    """The view as it would be if the topics that the agent may not see had never been."""
    if not grant.widest.level.changes:
        view = replace(view, config=replace(view.config, agents=AgentMode.READ))
    if grant.strictest.level is not Level.NONE:
        return view
    sees = cache(grant.sees)
    known = chain(view.entries.values(), view.trash.values(), view.reviewable.values())
    hidden = {served.id for served in known if not sees(served.entry.topic)}

    def shown(entries: Mapping[EntryId, Served]) -> dict[EntryId, Served]:
        return {i: _apart_from(served, hidden) for i, served in entries.items() if i not in hidden}

    entries = shown(view.entries)
    # A file is named after its title, and one that cannot be read may be of any topic.
    files = {served.file for served in entries.values()}
    return replace(
        view,
        entries=entries,
        trash=shown(view.trash),
        proposed=shown(view.proposed),
        reviewable=shown(view.reviewable),
        conflicts=tuple(c for c in view.conflicts if not _involves(c, hidden)),
        problems=tuple(p for p in view.problems if p.path in files),
    )


def _apart_from(served: Served, hidden: Set[EntryId]) -> Served:
    links = tuple(link for link in served.entry.links if link.target not in hidden)
    conflicts = tuple(c for c in served.conflicts if not _involves(c, hidden))
    if (links, conflicts) == (served.entry.links, served.conflicts):
        return served
    record = replace(served.record, entry=replace(served.entry, links=links))
    return replace(served, record=record, conflicts=conflicts)


def _involves(conflict: Conflict, hidden: Set[EntryId]) -> bool:
    link = conflict.link if isinstance(conflict, VersionConflict) else None
    return not hidden.isdisjoint(conflict.entries) or bool(link and link.target in hidden)
