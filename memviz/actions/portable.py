"""Importing a portable export: its revisions join history as they were signed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path

from memviz.actions.memory import Memory
from memviz.actions.purge import purged_entries
from memviz.exchange.exporting.portable import STANDS_FOR, read_portable, secret_in
from memviz.exchange.note import Skipped
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.history import History
from memviz.model.progress import Progress, silent, tracked
from memviz.model.record import Record, derive_record
from memviz.model.revision import Action, Kind, Revision, RevisionId
from memviz.model.secrets import redact
from memviz.store.batch import Batch, Change
from memviz.store.store import Unwritable


@dataclass(slots=True)
class _Plan:
    new: list[tuple[Revision, History]] = field(default_factory=list)
    """Each with the history that it will be part of."""
    returning: list[Record] = field(default_factory=list)
    """Entries that an earlier import brought, and Undo took away."""
    after: dict[EntryId, Record] = field(default_factory=dict)
    refused: list[str] = field(default_factory=list)


def import_portable(
    memory: Memory, path: Path, *, dry_run: bool = False, progress: Progress = silent
) -> tuple[Change, list[Skipped]]:
    """The change holds only entries that differ, which may be in the trash."""
    try:
        revisions, skipped = read_portable(path, progress)
    except Refusal as refusal:
        return Change(), [Skipped(str(path), str(refusal))]
    by_entry = defaultdict(list)
    for revision in revisions:
        by_entry[revision.entry_id].append(revision)

    records = memory.store.read(progress).records
    known = _read_outlines(memory, by_entry.keys() & records.keys())
    plan = _plan(by_entry, records, known.__getitem__, purged_entries(memory), progress)

    def fill(batch: Batch) -> None:
        nonlocal plan
        if batch.records != records or not batch.purged.isdisjoint(plan.after):
            plan = _plan(by_entry, batch.records, batch.history, batch.purged, progress)
        for revision, history in plan.new:
            batch.adopt(revision, history)
        for record in plan.returning:
            batch.put(record.entry, Action.IMPORT, restores=list(record.heads))

    if plan.after and not dry_run:
        change = memory.store.write(memory.person(), fill, create=True)
    else:
        before = {entry: records.get(entry) for entry in plan.after}
        change = Change(tuple(revision for revision, _ in plan.new), before, plan.after)
    return change, skipped + [Skipped(str(path), redact(reason)) for reason in plan.refused]


def read_histories(memory: Memory, entries: Collection[EntryId]) -> dict[EntryId, History]:
    """Whole, with the bytes of their attachments."""
    histories = _read_outlines(memory, entries)
    for entry, history in histories.items():
        if ids := [r.id for r in history.revisions if r.kind == Kind.ATTACHMENT]:
            rest = (r for r in history.revisions if r.kind != Kind.ATTACHMENT)
            histories[entry] = History([*rest, *memory.store.revisions(ids)])
    return histories


def _read_outlines(memory: Memory, entries: Collection[EntryId]) -> dict[EntryId, History]:
    if not entries:
        return {}
    try:
        return memory.store.visit(lambda visit: {e: visit.index.history(e) for e in entries})
    except Unwritable:
        return {entry: memory.store.history(entry) for entry in entries}


def _plan(
    incoming: Mapping[EntryId, list[Revision]],
    records: Mapping[EntryId, Record],
    history_of: Callable[[EntryId], History],
    purged: Set[str],
    progress: Progress,
) -> _Plan:
    plan = _Plan()
    for entry, revisions in tracked(incoming.items(), "Comparing history", progress):
        if entry in purged:
            plan.refused.append(f"{entry} was purged from this memory, and cannot come back.")
            continue
        theirs = History(_admissible(History(revisions), plan.refused))
        record = records.get(entry)
        ours = history_of(entry).revisions if record else []
        held = {revision.id for revision in ours}
        new = [
            r for r in theirs.revisions if held.isdisjoint((r.id, str(r.fields.get(STANDS_FOR))))
        ]
        if new:
            merged = History([*ours, *new])
            if (after := derive_record(merged)) and not after.unaccepted:
                plan.new += ((revision, merged) for revision in new)
                plan.after[entry] = after
            else:
                plan.refused.append(f"The file has no accepted version of {entry}.")
        elif record and record.removal == Action.UNDO and (after := derive_record(theirs)):
            if after.deleted:
                continue
            plan.returning.append(after)
            plan.after[entry] = after
    return plan


def _admissible(history: History, refused: list[str]) -> Iterable[Revision]:
    """The newest first. What lies behind a gap stays out too, or it would rival the newest."""
    followed: set[RevisionId] = set()
    cut_off: set[RevisionId] = set()
    for revision in reversed(history.revisions):
        objection = _objection(revision)
        if revision.id in cut_off:
            objection = objection or "it comes before one that was left out"
        if objection:
            refused.append(f"A revision of {revision.entry_id} was left out: {objection}.")
            if revision.id in followed or revision.id in cut_off:
                cut_off.update(revision.parents)
        else:
            if revision.can_be_head:
                followed.update(revision.parents)
            yield revision


def _objection(revision: Revision) -> str | None:
    if kind := secret_in(revision):
        return f"it holds {kind}"
    if revision.kind == Kind.PURGE:
        return "an import never purges"
    if revision.kind not in list(Kind):
        return "it was written by a later memviz"
    if revision.kind == Kind.VERDICT and not revision.fields.keys() >= {"conflict", "type"}:
        return "it is a verdict that names no conflict"
    return None
