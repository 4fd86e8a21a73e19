"""Storing, correcting and confirming entries."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from difflib import get_close_matches
from itertools import filterfalse

from memviz.actions.budget import find_room
from memviz.actions.citing import added_to, missing_sources, with_new_evidence
from memviz.actions.guard import check_may_change
from memviz.actions.memory import Memory, accepted, live
from memviz.actions.writer import Outcome as Outcome
from memviz.actions.writer import Writer, check_may_write, only_proposes, sparing, write
from memviz.freshness.evidence import is_named
from memviz.freshness.paths import clean_source
from memviz.model.checkpoint import is_checkpoint
from memviz.model.entry import (
    USUAL_TOPICS,
    Entry,
    EntryId,
    Layer,
    Lifetime,
    Source,
    Trust,
    new_id,
    topic_family,
)
from memviz.model.errors import Refusal
from memviz.model.kinds import is_core, usual_spelling
from memviz.model.lifetimes import conversation_of, has_ended
from memviz.model.limits import check_count, check_entry
from memviz.model.progress import Progress, silent, tracked
from memviz.model.record import Record
from memviz.model.revision import Action, Actor, ActorKind, Heads
from memviz.model.sealing import new_private_id
from memviz.model.table import Table
from memviz.model.text import one_line
from memviz.store.batch import Batch, Change, within_reach
from memviz.store.secrets import screen_entry

_SHELVES = 4096

Seen = Mapping[EntryId, Entry]
"""The versions that a person was looking at when they decided."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Draft:
    """What a caller has to say about an entry. None leaves a field as it is."""

    topic: str | None = None
    title: str | None = None
    content: str | None = None
    sources: Sequence[str] | None = None
    tags: Sequence[str] | None = None
    importance: float | None = None
    kind: str | None = None
    lifetime: Lifetime | None = None
    private: bool = False
    """Only for a new entry."""


def store_entry(
    memory: Memory,
    actor: Actor,
    draft: Draft,
    *,
    trust: Trust = Trust.AGENT_INFERRED,
    overwrite: bool = True,
    dry_run: bool = False,
) -> Outcome:
    """Add an entry, or overwrite the one with its topic and title. `trust` is an agent's claim."""
    if actor.kind == ActorKind.HUMAN:
        trust = Trust.USER
    entry = drafted(memory, draft, trust)
    if entry.layer is Layer.EPHEMERAL:
        raise Refusal(
            "An ephemeral note lives only in a running server, so only an agent can store one. "
            "Make it contextual instead."
        )
    warnings = [
        *_topic_advice(entry.topic),
        *missing_sources(memory.reader_for(entry), entry.paths),
    ]
    if dry_run:
        return _rehearsed(memory, actor, entry, warnings)

    def fill(writer: Writer) -> Entry:
        batch = writer.batch
        writer.warnings += warnings
        writer.warnings += _ordinary_namesake(batch.records, entry)
        twin = same_title(batch.records, entry, writer.only_proposes(None, Action.STORE, entry))
        if twin is None or twin.unaccepted:
            return _add(writer, entry, twin)
        if not overwrite:
            raise Refusal(f"“{twin.entry.title}” already exists in this topic. Pick another title.")
        given = replace(twin.entry, sources=tuple(filterfalse(is_named, twin.entry.sources)))
        new = _claimed(_applied(memory, replace(draft, topic=None), given), trust, batch.now)
        if not writer.only_proposes(twin, Action.STORE, new):
            if not (is_checkpoint(new) or new.lifetime):
                writer.warnings.append(
                    f"Overwrote “{twin.entry.title}”. The earlier text is in its history."
                )
        elif (
            twin.protected
            and new.content.strip() == twin.entry.content.strip()
            and is_core(new) == is_core(twin.entry)
        ):
            writer.warnings.append(
                "A person has already written or confirmed this, so it is unchanged."
            )
            return twin.entry
        writer.put(with_new_evidence(batch, new, twin.entry), Action.STORE)
        return new

    return write(memory, actor, fill, create=True)


def drafted(memory: Memory, draft: Draft, trust: Trust, base: Entry | None = None) -> Entry:
    """What a draft makes of `base`, or of nothing: checked, and with no new evidence."""
    now = memory.clock()
    base = base or Entry(
        id=new_private_id() if draft.private else new_id(draft.topic or ""),
        topic="",
        title="",
        content="",
        created=now,
        checked=now,
        private=draft.private,
    )
    entry = _claimed(_applied(memory, draft, base), trust, now)
    screen_entry(entry)
    return entry


def correct_entry(
    memory: Memory,
    actor: Actor,
    entry_id: str,
    draft: Draft,
    *,
    append: bool = False,
    base: Heads | None = None,
) -> Outcome:
    """Rewrite an entry, or add to it.

    `base` is the version that the draft was written from. If the entry has moved on since, the
    two are concurrent: they merge, and whatever does not merge is kept as a conflict.
    """

    def fill(writer: Writer) -> Entry:
        batch = writer.batch
        record = accepted(batch.records, entry_id) if base else live(batch.records, entry_id)
        if not draft.lifetime:
            check_not_ended(record.entry, batch.now)
        seen = batch.history(record.entry.id).state(base).entry if base else None
        old = seen or record.entry
        new = _applied(memory, draft, old)
        added = (path for path in new.paths if path not in old.paths)
        writer.warnings += missing_sources(memory.reader_for(new), added)
        if append:
            content = f"{old.content.rstrip()}\n\n{new.content}" if draft.content else old.content
            new = added_to(batch, replace(new, content=content), old)
        else:
            new = with_new_evidence(batch, new, old)
        new = _claimed(new, Trust.USER, batch.now)
        writer.put(new, Action.CORRECT, base if seen else None)
        return new

    return write(memory, actor, fill)


def confirm_entries(
    memory: Memory, ids: Iterable[str], *, seen: Seen | None = None, progress: Progress = silent
) -> Change:
    """A person says that these are still true. Their evidence is read again."""

    def fill(batch: Batch) -> None:
        entries = [record.entry for record in chosen(batch, ids, seen)]
        for entry in entries:
            check_not_ended(entry, batch.now)
        # In the order of their sources, so that each is parsed once.
        by_source = tracked(sorted(entries, key=lambda e: e.paths), "Reading sources", progress)
        renewed = {entry.id: confirmed(batch, entry) for entry in by_source}
        for entry in entries:
            batch.put(renewed[entry.id], Action.CONFIRM)

    return memory.store.write(memory.person(), fill)


def check_not_ended(entry: Entry, now: datetime) -> None:
    if has_ended(entry, now):
        raise Refusal(f"The note “{entry.title}” has ended. Restore it, or promote it, first.")


def confirmed(batch: Batch, entry: Entry) -> Entry:
    trust = Trust.USER if entry.trust is Trust.USER else Trust.AGENT_CONFIRMED
    reread = with_new_evidence(batch, entry, entry)
    return replace(reread, trust=trust, confidence=1.0, checked=batch.now)


def chosen(batch: Batch, ids: Iterable[str], seen: Seen | None) -> list[Record]:
    """The live entries with these ids, provided that each still says what was seen."""
    records = [live(batch.records, entry_id) for entry_id in dict.fromkeys(ids)]
    for entry in (record.entry for record in records):
        if seen and entry.id in seen and seen[entry.id].text != entry.text:
            raise Refusal(f"“{entry.title}” changed just now, so nothing was done. Read it again.")
    return records


def _add(writer: Writer, entry: Entry, proposed: Record | None) -> Entry:
    """A new entry takes the place of one that was `proposed` under its name."""
    entry = replace(entry, sources=writer.batch.cite(entry))
    if proposed:
        entry = replace(entry, id=proposed.entry.id, links=proposed.entry.links)
        if proposed.author != writer.batch.actor and not proposed.rejected:
            writer.warnings.append(f"This replaces a proposal by {proposed.author.name}.")
    writer.put(entry, Action.STORE)
    return entry


def _rehearsed(memory: Memory, actor: Actor, entry: Entry, warnings: list[str]) -> Outcome:
    """What storing the entry would do. Whatever would be refused is refused here too."""
    contents = memory.store.read()
    config, records = contents.config, within_reach(contents.records, actor)
    grant = memory.grant_for(actor)
    check_may_write(config, actor)
    check_may_change(grant, entry.topic)
    proposing = only_proposes(config, actor, None, Action.STORE, entry, grant)
    twin = same_title(records, entry, proposing)
    entry = replace(entry, id=twin.entry.id) if twin else entry
    written = {}
    if proposing:
        everywhere = only_proposes(config, actor, None, Action.STORE, entry)
        what = "agents write" if everywhere else "you write in this topic"
        warnings.append(f"A person must accept what {what}: this would only be a proposal.")
    elif twin and only_proposes(config, actor, twin, Action.STORE):
        warnings.append(f"“{twin.entry.title}” is a person's: this would only be a proposal.")
    else:
        written[entry.id] = entry
        warnings += [f"This would overwrite “{twin.entry.title}”."] if twin else []
    room = find_room(memory, config, sparing(records, grant), contents.accessed, written)
    return Outcome(entry, Change(), (*warnings, *room.warnings(dry_run=True)))


def _applied(memory: Memory, draft: Draft, entry: Entry) -> Entry:
    if draft.topic is not None:
        entry = replace(entry, topic=draft.topic.strip().removesuffix("/"))
    if draft.title is not None:
        entry = replace(entry, title=one_line(draft.title))
    if draft.content is not None:
        entry = replace(entry, content=draft.content)
    if draft.importance is not None:
        entry = replace(entry, importance=draft.importance)
    if draft.kind is not None:
        entry = replace(entry, kind=usual_spelling(one_line(draft.kind)))
    if draft.lifetime is not None:
        entry = replace(entry, lifetime=draft.lifetime)
    if draft.tags is not None:
        entry = replace(entry, tags=tuple(dict.fromkeys(filter(None, map(one_line, draft.tags)))))
    if draft.sources is not None:
        # Before each is looked for on disk.
        check_count("sources", len(draft.sources))
        cited = {source.path: source for source in entry.sources}
        paths = (
            p if p in cited else clean_source(memory.root, p) for p in draft.sources if p.strip()
        )
        entry = replace(
            entry, sources=tuple(cited.get(p) or Source(p) for p in dict.fromkeys(paths))
        )
    check_entry(entry)
    return entry


def _ordinary_namesake(records: Mapping[EntryId, Record], entry: Entry) -> list[str]:
    twin = entry.private and same_title(records, replace(entry, private=False), proposing=False)
    return [f"{twin.entry.id} has the same title, and is not private."] if twin else []


def _topic_advice(topic: str) -> list[str]:
    family = topic_family(topic)
    usual = get_close_matches(family, USUAL_TOPICS, n=1, cutoff=0.9)
    return [
        f"The topic {name} has its own treatment, which {family} does not get. Did you mean it?"
        for name in usual
        if name != family
    ]


def _claimed(entry: Entry, trust: Trust, now: datetime) -> Entry:
    return replace(entry, trust=trust, confidence=trust.confidence, checked=now)


def same_title(records: Mapping[EntryId, Record], entry: Entry, proposing: bool) -> Record | None:
    """The live entry of this name or else a proposed one. Only the `proposing` mind a rejection.

    Persistent entries have names of their own, as have private ones, and each conversation's notes.
    """
    table = Table.of(records)
    twins = (
        record
        for record in table.pick(table.having(_shelf, _shelf_of(entry)))
        if (not record.deleted or (record.unaccepted and (proposing or not record.rejected)))
        and _name(record.entry) == _name(entry)
        and (record.entry.layer, conversation_of(record.entry))
        == (entry.layer, conversation_of(entry))
        and not has_ended(record.entry, entry.checked)
        and record.entry.private == entry.private
        and not record.locked
    )
    return max(twins, key=lambda record: (not record.deleted, record.updated), default=None)


def _name(entry: Entry) -> tuple[str, str]:
    return entry.topic.casefold(), entry.title.casefold()


def _shelf_of(entry: Entry) -> int:
    """Names share shelves, as one each would take far more memory."""
    return hash(_name(entry)) % _SHELVES


def _shelf(record: Record) -> tuple[int]:
    return (_shelf_of(record.entry),)
