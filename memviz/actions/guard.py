"""Holding an agent to its access rules: where it may write."""

from memviz.actions.memory import Memory
from memviz.model.access import Denial, Grant, Level
from memviz.model.lifetimes import Caller, conversation_of, has_ended
from memviz.model.revision import Actor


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
    grant, now = memory.grant_for(caller.actor), memory.clock()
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
    return memory.grant_for(actor).strictest.level is Level.WRITE


def check_writes_everywhere(memory: Memory, actor: Actor, deed: str) -> None:
    if (rule := memory.grant_for(actor).strictest).level is not Level.WRITE:
        raise Denial(
            f"This needs write access to every topic, which you lack. Ask the user to {deed}.",
            f"{rule.reason} This needs write access to every topic.",
        )
