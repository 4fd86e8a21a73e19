"""The actions of `memory_session`."""

from typing import Literal

from memviz.actions import working_context
from memviz.actions.conversations import end_conversation
from memviz.actions.guard import check_may_end
from memviz.actions.memory import Memory
from memviz.actions.reports import Report
from memviz.actions.usage import note_call, note_read
from memviz.actions.writer import check_may_write
from memviz.model.entry import Layer
from memviz.model.lifetimes import Caller, conversation_of
from memviz.model.text import shorten
from memviz.store.access_log import Effect

TOOL = "memory_session"
Action = Literal["open", "end", "record", "get", "expand", "prune", "compress", "summarize"]

_LONGEST_SCOPE = 100


def open_scope(memory: Memory, caller: Caller, scope: str) -> Report:
    memory.ephemera.open_scope(caller.conversation, shorten(scope, _LONGEST_SCOPE))
    return {}


def end_scope(memory: Memory, caller: Caller, scope: str) -> Report:
    return {
        "dropped": memory.ephemera.end_scope(caller.conversation, shorten(scope, _LONGEST_SCOPE))
    }


def end(memory: Memory, caller: Caller) -> Report:
    view, grant = memory.view_for(caller), memory.grant_for(caller.actor)
    notes = working_context.own_notes(view, caller)
    stored = [note.id for note in notes if note.entry.layer is Layer.CONTEXTUAL]
    if stored:
        check_may_end(memory, caller)
        check_may_write(view.config, caller.actor)
        end_conversation(memory, caller.actor, caller.conversation)
    else:
        memory.ephemera.end(caller.conversation)
    offered = (s for s in memory.view().trash.values() if s.offered and grant.sees(s.entry.topic))
    note_call(memory, caller.actor.name, TOOL, Effect.WRITE, stored, "Ended the conversation")
    return {
        "ended": len(notes),
        "offered": sum(conversation_of(s.entry) == caller.conversation for s in offered),
    }


def read(memory: Memory, caller: Caller, action: Action, task: str, tokens: int) -> Report:
    view = memory.view_for(caller)
    notes = working_context.own_notes(view, caller)
    match action:
        case "expand":
            reply = working_context.expanded(memory, view, notes, task, tokens)
        case "prune":
            reply = working_context.pruned(memory, caller, notes, tokens)
        case "compress":
            reply = working_context.compressed(notes, tokens)
        case "summarize":
            reply = working_context.summarised(notes, tokens)
        case _:
            reply = working_context.whole(notes, tokens)
    # Reading one's notes back is no sign that any of them is worth keeping.
    own = {note.id for note in notes}
    memory.ephemera.touch(served.id for served in reply.told)
    note_read(memory, caller.actor.name, TOOL, [s for s in reply.told if s.id not in own], action)
    return reply.report
