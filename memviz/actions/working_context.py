"""A conversation's own notes as its agent uses them: recording, and reading within a budget."""

import re
import threading
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Literal

from memviz.actions import agent_writes, paging, reports, trash
from memviz.actions.context import context_for
from memviz.actions.conversations import note_order
from memviz.actions.memory import Memory, View
from memviz.actions.reports import Report
from memviz.actions.serving import Reply
from memviz.actions.writing import Draft, Outcome
from memviz.model import kinds
from memviz.model.entry import DEFAULT_TOPIC, Layer
from memviz.model.errors import Refusal
from memviz.model.lifetimes import IMPORTANT, Caller, conversation_of, lifetime_for
from memviz.model.text import count
from memviz.recall.briefing import marks
from memviz.recall.extracts import extract
from memviz.recall.served import Served
from memviz.recall.tokens import count_tokens

NoteType = Literal["turn", "state", "variable", "step"]
CONTEXT_TOKENS = 1000

_TYPES = {
    "turn": (kinds.TURN, Layer.CONTEXTUAL),
    "state": (kinds.TASK_STATE, Layer.CONTEXTUAL),
    "variable": (kinds.VARIABLE, Layer.EPHEMERAL),
    "step": (kinds.STEP, Layer.EPHEMERAL),
}
_SHORTEST_EXTRACT = 12
_NOTES_SEARCHED_BY = 3

_numbering = threading.Lock()
"""Two turns that arrive at once would take one number, and the second overwrite the first."""


def record(
    memory: Memory, caller: Caller, note_type: NoteType, draft: Draft, ttl: float | None
) -> Outcome:
    """Turns and steps are numbered. A state or a variable replaces the one of its title."""
    kind, layer = _TYPES[note_type]
    if note_type == "variable" and not draft.title:
        raise Refusal("A variable needs a name. Give it as title.")
    lifetime = lifetime_for(layer, ttl, memory.clock(), caller.conversation)
    with _numbering:
        title = draft.title or "Task state"
        if note_type in ("turn", "step"):
            title = ": ".join(filter(None, [_numbered(memory, caller, note_type), draft.title]))
        draft = replace(draft, topic=DEFAULT_TOPIC, title=title, kind=kind, lifetime=lifetime)
        return agent_writes.store(memory, caller, draft)


def own_notes(view: View, caller: Caller) -> list[Served]:
    """The most needed first: the state, variables and what is important, then the latest."""
    own = (s for s in view.entries.values() if conversation_of(s.entry) == caller.conversation)
    latest = sorted(own, key=note_order, reverse=True)
    return sorted(latest, key=lambda s: (s.entry.kind != kinds.TASK_STATE, not _is_needed(s)))


def whole(notes: Sequence[Served], tokens: int) -> Reply:
    """As many notes as fit, uncut. One that is too long does not keep out the others."""
    return _fitted(notes, (note.entry.content for note in notes), tokens)


def compressed(notes: Sequence[Served], tokens: int) -> Reply:
    """Every note if possible, each cut to its leading sentences. Nothing stored changes."""
    room = min(tokens, paging.PAGE_TOKENS) - sum(paging.cost(_row(note, "")) + 2 for note in notes)
    texts = {}
    # What the short ones leave over goes to the long ones.
    for done, note in enumerate(sorted(notes, key=lambda s: count_tokens(s.entry.content))):
        share, text = max(room // (len(notes) - done), _SHORTEST_EXTRACT), note.entry.content
        texts[note.id] = text if paging.cost(text) <= share else extract([text], share * 9 // 10)
        room -= paging.cost(texts[note.id])
    return _fitted(notes, (texts[note.id] for note in notes), tokens)


def summarised(notes: Sequence[Served], tokens: int) -> Reply:
    """One text for all. A note that may be wrong is left out, as its doubt would be lost."""
    sound = sorted((note for note in notes if not marks(note)), key=note_order)
    texts = (
        f"{s.entry.title}: {s.entry.content}" if s.entry.kind == kinds.VARIABLE else s.entry.content
        for s in sound
    )
    summary = extract(list(texts), min(tokens, paging.PAGE_TOKENS))
    return Reply({"summary": summary, "leftOut": len(notes) - len(sound)}, sound)


def expanded(memory: Memory, view: View, notes: Sequence[Served], task: str, tokens: int) -> Reply:
    """The notes in half of the budget, then what else is known about `task` or the latest."""
    reply, own = whole(notes, tokens // 2), {note.id for note in notes}
    latest = sorted(notes, key=note_order)[-_NOTES_SEARCHED_BY:]
    task = task.strip() or "\n".join(note.gist(500) for note in latest)
    found = context_for(memory, view, task, (), len(own) + 10).entries
    room = min(tokens, paging.PAGE_TOKENS) - paging.cost(reply.report["notes"])
    related, told = [], list(reply.told)
    for served in (one.served for one in found if one.activation and one.served.id not in own):
        report = reports.entry_report(served, "brief")
        if (room := room - paging.cost(report) - 1) < 0:
            break
        related.append(report)
        told.append(served)
    return Reply({**reply.report, "related": related}, told)


def pruned(memory: Memory, caller: Caller, notes: Sequence[Served], tokens: int) -> Reply:
    """Delete the notes that do not fit, but none that is needed or holds a person's words."""
    fitting = {note.id for note in whole(notes, tokens).told}
    going = [s for s in notes if not (s.id in fitting or _is_needed(s) or s.record.protected)]
    if stored := [note.id for note in going if note.entry.layer is Layer.CONTEXTUAL]:
        trash.delete(memory, caller.actor, stored)
    gone = {note.id for note in going}
    memory.ephemera.drop(gone)
    reply = whole([note for note in notes if note.id not in gone], tokens)
    return replace(reply, report={**reply.report, "pruned": len(gone)})


def _is_needed(note: Served) -> bool:
    entry = note.entry
    return entry.kind in (kinds.TASK_STATE, kinds.VARIABLE) or entry.importance >= IMPORTANT


def _fitted(notes: Sequence[Served], texts: Iterable[str], tokens: int) -> Reply:
    rows, room = {}, min(tokens, paging.PAGE_TOKENS) - 1
    for note, text in zip(notes, texts, strict=True):
        if (cost := paging.cost(row := _row(note, text)) + 1) <= room:
            rows[note.id] = row
            room -= cost
    told = sorted((note for note in notes if note.id in rows), key=note_order)
    report: Report = {"notes": [rows[note.id] for note in told], "leftOut": len(notes) - len(told)}
    if left_out := report["leftOut"]:
        report["suggestion"] = f"{count(left_out, 'note')} did not fit: compress or summarize."
    return Reply(report, told)


def _row(note: Served, text: str) -> Report:
    return {"id": note.id, "title": note.entry.title, "content": marks(note) + text}


def _numbered(memory: Memory, caller: Caller, note_type: NoteType) -> str:
    name = note_type.capitalize()
    entries = [held.entry for held in memory.ephemera.notes(caller.conversation).values()]
    if _TYPES[note_type][1] is Layer.CONTEXTUAL:
        stored = (record.entry for record in memory.store.read().records.values())
        entries = [entry for entry in stored if conversation_of(entry) == caller.conversation]
    found = (re.match(rf"{name} (\d{{1,9}})\b", entry.title) for entry in entries)
    return f"{name} {max((int(one[1]) for one in found if one), default=0) + 1}"
