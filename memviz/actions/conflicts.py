"""Settling conflicts. A verdict and whatever it changes are written as one, and undone as one."""

from collections.abc import Sequence
from dataclasses import replace

from memviz.actions.consolidation import absorb
from memviz.actions.links import check_link_type, with_link
from memviz.actions.memory import Memory, View, look_up
from memviz.actions.writer import Writer, write
from memviz.actions.writing import Seen, chosen, confirmed
from memviz.model.conflict import Choice, Conflict, ConflictType, EntryConflict, VersionConflict
from memviz.model.entry import Entry, EntryId, Trust
from memviz.model.errors import Refusal
from memviz.model.record import Record
from memviz.model.revision import Action
from memviz.model.text import one_line
from memviz.review.advice import advise
from memviz.store.batch import Batch, Change
from memviz.store.config import Config


def resolve_conflict(
    memory: Memory,
    conflict: Conflict,
    choice: Choice,
    *,
    keep: EntryId | None = None,
    title: str | None = None,
    text: str = "",
    link_type: str | None = None,
    seen: Seen | None = None,
) -> Change:
    """Pass a verdict, provided that the entries still say what they said when it was chosen.

    Versions of one entry take `ACCEPT` or `REJECT`. Different entries take `KEEP`, with the one
    to `keep`, or `BOTH`. All but a proposed link take `REPLACE`, with a `text` and perhaps a
    `title`. A link can instead be accepted with another `link_type`.
    """
    link = isinstance(conflict, VersionConflict) and conflict.link
    if link_type is not None and not (link and choice is Choice.ACCEPT):
        raise Refusal("A type goes only with accepting a proposed link. Leave it out.")

    def written(entry: Entry) -> Entry:
        return replace(entry, title=one_line(title or entry.title), content=text, trust=Trust.USER)

    def fill(writer: Writer) -> Entry:
        batch = writer.batch
        if isinstance(conflict, VersionConflict):
            record = settle_versions(batch, conflict, choice, seen)
            if choice is Choice.ACCEPT:
                accept_version(batch, record, conflict, link_type)
            elif choice is Choice.REPLACE:
                batch.put(confirmed(batch, written(record.entry)), Action.RESOLVE)
            return record.entry
        records = _settle_entries(batch, conflict, choice)
        if choice is Choice.BOTH:
            _unlink(batch, conflict, records)
        elif choice is Choice.KEEP:
            _keep(memory, batch, conflict, records, keep)
        else:
            survivor = batch.records[heir(conflict)].entry
            same = conflict.type is ConflictType.DUPLICATE
            (merged,) = absorb(batch, [(written(survivor), records)], keep_phrasings=same)
            batch.put(confirmed(batch, merged), Action.RESOLVE)
        return records[0].entry

    return write(memory, memory.person(), fill).change


def heir(conflict: EntryConflict) -> EntryId:
    """The entry that takes a text written to replace them all: the oldest, and shared if any is."""
    return min(conflict.sides, key=lambda side: side.personal).id


def duplicate_groups(view: View) -> list[tuple[EntryConflict, EntryId]]:
    """Each group of duplicates, with the entry whose wording is the best founded."""
    return [
        (conflict, keep)
        for conflict in view.conflicts
        if isinstance(conflict, EntryConflict)
        and conflict.type is ConflictType.DUPLICATE
        and (keep := advise(conflict, view.entries).keep)
    ]


def consolidate(memory: Memory, groups: Sequence[tuple[EntryConflict, EntryId]]) -> Change:
    """Merge each group into the entry given with it. This confirms nothing."""

    def fill(batch: Batch) -> None:
        settled = [
            (look_up(batch.records, keep).entry, _settle_entries(batch, group, Choice.KEEP))
            for group, keep in groups
        ]
        for merged in absorb(batch, settled, keep_phrasings=True):
            batch.put(merged, Action.MERGE)

    return memory.store.write(memory.person(), fill) if groups else Change()


def settle_versions(
    batch: Batch, conflict: VersionConflict, choice: Choice, seen: Seen | None
) -> Record:
    if conflict.link and choice not in (Choice.ACCEPT, Choice.REJECT):
        raise Refusal("This is about a link: accept it, perhaps with another type, or reject it.")
    if choice not in (Choice.ACCEPT, Choice.REJECT, Choice.REPLACE):
        raise Refusal("This is about one entry: accept or reject the change, or give a new text.")
    if conflict.new:
        record = look_up(batch.records, conflict.entry_id)
    else:
        (record,) = chosen(batch, conflict.entries, seen)
    still_open = next((one for one in record.conflicts if one.id == conflict.id), None)
    if not still_open:
        raise Refusal("That conflict has been settled in the meantime.")
    if (still_open.link or still_open.other) != (conflict.link or conflict.other):
        raise Refusal("The other version changed just now, so nothing was done. Read it again.")
    batch.decide(record, conflict.id, conflict.type, choice)
    return record


def accept_version(
    batch: Batch, record: Record, conflict: VersionConflict, link_type: str | None
) -> None:
    if conflict.link:
        link = conflict.link if link_type is None else replace(conflict.link, type=link_type)
        check_link_type(link.type)
        # Agreeing to a link says nothing about the text, so this confirms nothing.
        batch.put(with_link(record.entry, link), Action.LINK)
    elif conflict.other:
        batch.put(confirmed(batch, conflict.other), Action.RESOLVE)
    else:
        batch.delete(record, Action.DELETE)


def _settle_entries(batch: Batch, conflict: EntryConflict, choice: Choice) -> list[Record]:
    if choice not in (Choice.KEEP, Choice.BOTH, Choice.REPLACE):
        raise Refusal("This is between entries: keep one, keep both, or give a new text.")
    records = chosen(batch, conflict.entries, {side.id: side for side in conflict.sides})
    for record in records:
        batch.decide(record, conflict.id, conflict.type, choice)
    return records


def _keep(
    memory: Memory,
    batch: Batch,
    conflict: EntryConflict,
    records: list[Record],
    keep: EntryId | None,
) -> None:
    if keep is None or keep not in conflict.entries:
        raise Refusal(f"{keep} is no part of this conflict. Keep {' or '.join(conflict.entries)}.")
    judge, kept = memory.judge(Config()), batch.records[keep]
    if conflict.type is ConflictType.DUPLICATE:
        (entry,) = absorb(batch, [(kept.entry, records)], keep_phrasings=True)
        action, evidence_of = Action.MERGE, records
        # Words that take the place of a person's must be as safe from agents as those were.
        vouch = not kept.protected and any(record.protected for record in records)
    else:
        entry, action, evidence_of, vouch = kept.entry, Action.KEEP, [kept], True
        for record in records:
            if record is not kept:
                batch.delete(record, Action.DELETE)
    # Being the best of several does not answer what the code has to say against it.
    if vouch and not any(judge.judge(record).freshness.disproved for record in evidence_of):
        entry, action = confirmed(batch, entry), Action.CONFIRM
    # Even unchanged, a snapshot outlives the deletion by a teammate who chose the other side.
    batch.put(entry, action)


def _unlink(batch: Batch, conflict: EntryConflict, records: list[Record]) -> None:
    """Entries that are both true do not contradict each other, whatever a link says."""
    false = {(entry, "contradicts") for entry in conflict.entries}
    for entry in (record.entry for record in records):
        links = tuple(link for link in entry.links if link.key not in false)
        if links != entry.links:
            batch.put(replace(entry, links=links), Action.UNLINK)
