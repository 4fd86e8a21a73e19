"""Consolidating a span of time: related notes become one entry that links to them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from memviz.actions.conversations import note_order
from memviz.actions.memory import Memory, View, accepted
from memviz.model import checkpoint, kinds
from memviz.model.entry import Entry, Link, new_id
from memviz.model.errors import Refusal
from memviz.model.lifetimes import ENDED, consolidated
from memviz.model.revision import Action
from memviz.model.text import shorten
from memviz.recall.extracts import extract
from memviz.recall.served import Served
from memviz.recall.words import terms
from memviz.store.batch import Batch, Change

_LIKENESS = 0.3
_MIN_SHARED_TERMS = 2
_LARGEST_GROUP = 50
_TOKENS = 400


@dataclass(frozen=True, slots=True)
class Group:
    entry: Entry
    """What would be written."""
    originals: tuple[Served, ...]


def plan_consolidation(view: View, since: datetime, until: datetime) -> list[Group]:
    """The groups among the contextual notes, live or ended, and the episodic entries of a span.

    It writes nothing and reads no file. What was consolidated before, is private or is in doubt
    is left out, and so is a note that is like no other.
    """
    if since > until:
        raise Refusal("The span ends before it begins. Swap the two times.")
    done = consolidated(served.entry for served in view.entries.values())
    ended = (served for served in view.trash.values() if served.record.removal == ENDED)
    notes = [
        served
        for served in (*view.entries.values(), *ended)
        if (served.entry.lifetime or served.entry.kind in kinds.EPISODES)
        and since <= served.record.written <= until
        and served.freshness.holds
        and not (served.id in done or served.entry.private or served.disputed)
    ]
    groups = _related(sorted(notes, key=note_order))
    return [Group(_trace(group), tuple(group)) for group in groups if len(group) > 1]


def consolidate(memory: Memory, groups: Sequence[Group]) -> Change:
    """Write the groups of a plan, or some of them. The originals stay as they are."""

    def fill(batch: Batch) -> None:
        done = consolidated(r.entry for r in batch.records.values() if not r.deleted)
        for group in groups:
            for seen in group.originals:
                now = accepted(batch.records, seen.id)
                if now.deleted or now.entry != seen.entry or seen.id in done:
                    raise Refusal(f"“{now.entry.title}” changed just now, so nothing was done.")
            # Nobody has read the result yet, so this is not an action that vouches for it.
            batch.put(replace(group.entry, created=batch.now, checked=batch.now), Action.MERGE)

    return memory.store.write(memory.person(), fill) if groups else Change()


def _related(notes: Sequence[Served]) -> list[list[Served]]:
    """Each joins the group of the earlier note that is most like it."""
    groups: list[list[Served]] = []
    placed: list[tuple[set[str], list[Served]]] = []
    holders: dict[str, list[int]] = {}
    for note in notes:
        own = set(terms(note.entry.content))
        shared = Counter(other for term in own for other in holders.get(term, ()))
        likeness = {
            other: number / (len(own) * len(placed[other][0])) ** 0.5
            for other, number in shared.items()
            if number >= _MIN_SHARED_TERMS and len(placed[other][1]) < _LARGEST_GROUP
        }
        best = max(sorted(likeness), key=likeness.__getitem__, default=None)
        if best is not None and likeness[best] >= _LIKENESS:
            group = placed[best][1]
        else:
            groups.append(group := [])
        group.append(note)
        for term in own:
            holders.setdefault(term, []).append(len(placed))
        placed.append((own, group))
    return groups


def _trace(notes: Sequence[Served]) -> Entry:
    """It is in a personal topic, as its notes were personal. It rests on their evidence."""
    entries = [note.entry for note in notes]
    lead = max(entries, key=lambda entry: entry.importance)
    subject = lead.content if lead.kind in (kinds.TURN, kinds.TASK_STATE) else lead.title
    sources = {source.path: source for entry in entries for source in entry.sources}
    return Entry(
        id=new_id(checkpoint.TOPIC),
        topic=checkpoint.TOPIC,
        title=f"{shorten(subject, 70)} ({len(entries)} notes from {entries[0].created:%Y-%m-%d})",
        content=extract([entry.content for entry in entries], _TOKENS),
        created=entries[-1].created,
        checked=entries[-1].checked,
        importance=lead.importance,
        kind=kinds.TRACE,
        tags=tuple(dict.fromkeys(tag for entry in entries for tag in entry.tags)),
        sources=tuple(sources.values()),
        links=tuple(Link(entry.id, "related_to") for entry in entries),
    )
