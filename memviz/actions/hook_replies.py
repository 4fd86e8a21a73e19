"""What the hooks say, once it is known that there may be something to say."""

from collections.abc import Iterator

from memviz.actions.guard import grant_for, restricted
from memviz.actions.hook import HookNotes
from memviz.actions.memory import Memory, View
from memviz.actions.serving import briefing_reply
from memviz.actions.usage import note_read, note_refusal
from memviz.freshness.paths import fixed_part, selects
from memviz.git.checkout import Checkout
from memviz.model.access import Denial, Level
from memviz.model.lifetimes import Caller
from memviz.model.revision import Actor, ActorKind
from memviz.model.text import shorten
from memviz.recall.briefing import MIN_CONFIDENCE, marks
from memviz.recall.served import Served
from memviz.store.config import read_config

AGENT = "claude-code"
BRIEFING_TOKENS = 500

_CALLER = Caller(Actor(ActorKind.AGENT, AGENT))
"""A hook cannot tell which conversation it runs in, so it is told the notes of none."""
_ROOM = 4500
"""Claude Code takes 10,000 UTF-16 units, and a character can be two."""
_LONGEST_GOTCHA = 700
_LONGEST_NOTE = 200


def briefing(checkout: Checkout, *, new_session: bool) -> str:
    memory = Memory(checkout.root)
    try:
        grant = grant_for(memory, _CALLER.actor)
    except Denial as denial:
        note_refusal(memory, AGENT, "hook:SessionStart", denial.reason, ())
        raise
    may_sync = grant.strictest.level is Level.WRITE
    if new_session and may_sync and read_config(memory.store.layout().config).sync.auto:
        # Slow to import, and Claude Code waits for every hook.
        from memviz.actions.sync_triggers import on_agent_start

        on_agent_start(memory, hook=True)
    reply = briefing_reply(restricted(memory.view_for(_CALLER), grant), BRIEFING_TOKENS)
    if not reply.told:
        return ""
    note_read(memory, AGENT, "hook:SessionStart", reply.told)
    return f"This repository's memory, from memviz:\n{reply.report['briefing']}"


def gotchas(checkout: Checkout, path: str, notes: HookNotes) -> str:
    memory = Memory(checkout.root)
    view = memory.view_for(_CALLER)
    # Of every topic, since the places are not worked out again when a rule changes.
    notes.note_places(fixed_part(source) for _, source in _cited(view))
    cited = _cited(restricted(view, grant_for(memory, _CALLER.actor)))
    found = {
        served.id: served
        for served, source in cited
        if served.confidence >= MIN_CONFIDENCE and selects(source, path)
    }
    lines, told = [f"Gotchas for {shorten(path, _LONGEST_NOTE)}, from memviz:"], []
    for served in sorted(found.values(), key=_priority):
        line = _line(served)
        if sum(map(len, lines)) + len(line) > _ROOM:
            lines.append("(More were left out; use memory_context with this file.)")
            break
        # So a gotcha is told again when its words change, or it falls into doubt.
        if notes.first_time(f"{served.id} {marks(served)} {served.entry.text}"):
            lines.append(line)
            told.append(served)
    if not told:
        return ""
    note_read(memory, AGENT, "hook:PostToolUse", told, path)
    return "\n".join(lines)


def _cited(view: View) -> Iterator[tuple[Served, str]]:
    """Each gotcha with each source that it is about: its own, and those of what it is one for."""
    for served in view.entries.values():
        if served.entry.is_gotcha:
            for about in filter(None, (served, *map(view.entries.get, served.entry.gotcha_for))):
                yield from ((served, source) for source in about.places)


def _priority(served: Served) -> tuple[bool, float, str]:
    return bool(marks(served)), -served.confidence * (0.5 + served.entry.importance), served.id


def _line(served: Served) -> str:
    text = f"{served.entry.title}: {served.gist(_LONGEST_GOTCHA)}"
    note = "" if served.freshness.holds else f" {shorten(served.note or '', _LONGEST_NOTE)}"
    return f"- {marks(served)}{text} ({served.id}){note}"
