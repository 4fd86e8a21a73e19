"""What the hooks say, once it is known that there may be something to say."""

from collections.abc import Iterator
from dataclasses import replace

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
        grant = memory.grant_for(_CALLER.actor)
    except Denial as denial:
        note_refusal(memory, AGENT, "hook:SessionStart", denial.reason, ())
        raise
    may_sync = grant.strictest.level is Level.WRITE
    if new_session and may_sync and read_config(memory.store.layout().config).sync.auto:
        # Slow to import, and Claude Code waits for every hook.
        from memviz.actions.sync_triggers import on_agent_start

        on_agent_start(memory, hook=True)
    reply = briefing_reply(memory.view_for(_CALLER), BRIEFING_TOKENS)
    if not reply.told:
        return ""
    note_read(memory, AGENT, "hook:SessionStart", reply.told)
    return f"This repository's memory, from memviz:\n{reply.report['briefing']}"


def gotchas(checkout: Checkout, path: str, notes: HookNotes) -> str:
    memory = Memory(checkout.root)
    whole = memory.view()
    notes.note_places(_places(whole))
    cited = _cited(memory.view_for(_CALLER, whole))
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
        version = served.record.heads if served.entry.private else served.entry.text
        if notes.first_time(f"{served.id} {marks(served)} {version}"):
            lines.append(line)
            told.append(served)
    if not told:
        return ""
    note_read(memory, AGENT, "hook:PostToolUse", told, path)
    return "\n".join(lines)


def _places(whole: View) -> set[str]:
    """Of every topic, since they are not worked out again when a rule changes."""

    def cited(view: View) -> set[str]:
        return {fixed_part(source) for _, source in _cited(view.for_agents())}

    places = cited(replace(whole, private_for_agents=False))
    # A path can be guessed from its hash, so a private entry's is given as the repository's top.
    # A locked one may be unlocked with no change to the store.
    locked = any(served.record.locked for served in whole.entries.values())
    return {""} if whole.private_for_agents and (locked or cited(whole) != places) else places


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
