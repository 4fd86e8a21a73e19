"""What to write so that the pointers follow their records. It is decided afresh at every sync."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from memviz.exchange.lag import BEHIND, Lag
from memviz.model.conflict import ConflictType
from memviz.model.entry import Entry, EntryId
from memviz.model.history import History
from memviz.model.limits import check_entry
from memviz.model.pointer import Pointer
from memviz.model.record import Record
from memviz.model.revision import Action
from memviz.store.batch import Batch
from memviz.store.config import Resolution
from memviz.store.secrets import screen_entry
from memviz.sync.knowledge.pairing import Pairing, pair
from memviz.sync.knowledge.pointers import Pointers, following, new_entry, reworded
from memviz.sync.knowledge.run import Fate, Item, Skipped, SyncOptions
from memviz.sync.knowledge.shelf import Shelf
from memviz.sync.knowledge.triggers import Trigger

_REWORDING = ConflictType.HASH_MISMATCH, ConflictType.STATUS_CHANGE, ConflictType.LAYER_MISMATCH
_FATES = {Resolution.DELETE: Fate.DELETED, Resolution.KEEP: Fate.KEPT, Resolution.ASK: Fate.ASKED}


@dataclass(frozen=True, slots=True)
class Step:
    """Every step writes `entry`, so that what is known of the record is never behind."""

    fate: Fate
    entry: Entry
    conflict: ConflictType | None = None
    offer: Entry | None = None
    """What a person is asked to accept. None asks to delete the pointer."""

    @property
    def item(self) -> Item:
        pointer = _pointer(self.entry)
        return Item(
            entry=self.entry.id,
            origin=pointer.origin,
            path=pointer.path,
            fate=self.fate,
            conflict=self.conflict,
            title=pointer.title,
        )

    def write(self, batch: Batch) -> None:
        if self.offer:
            # A refusal must come before any part of the step is in the batch.
            check_entry(self.offer)
            screen_entry(self.offer)
        heads = (batch.put(self.entry, Action.SYNC).id,)
        if self.fate is Fate.DELETED:
            batch.delete(batch.records[self.entry.id], Action.SYNC, parents=heads)
        elif self.fate is Fate.ASKED:
            record = replace(batch.records[self.entry.id], heads=heads)
            batch.propose(record, self.offer, Action.SYNC, type=str(self.conflict))


@dataclass(slots=True)
class Plan:
    steps: list[Step] = field(default_factory=list)
    unchanged: int = 0
    purged: list[tuple[str, str]] = field(default_factory=list)
    """The origin and path of each record whose pointer was purged."""
    skipped: list[Skipped] = field(default_factory=list)

    def skip(self, pointer: Pointer, reason: str) -> None:
        self.skipped.append(Skipped(pointer.origin, pointer.path, reason))


@dataclass(frozen=True, slots=True, kw_only=True)
class Planner:
    shelves: Sequence[Shelf]
    resolutions: Mapping[str, Resolution]
    options: SyncOptions
    lag: Lag
    branch: str | None
    now: datetime

    def plan(
        self,
        records: Mapping[EntryId, Record],
        history: Callable[[EntryId], History],
        purged: Set[str],
    ) -> Plan:
        plan = Plan()
        for shelf in self.shelves:
            pairing = pair(shelf, records, purged)
            pointers = Pointers(shelf, pairing.ids, pairing.names, self._absent(shelf, pairing))
            for path, entry_id in pairing.ids.items():
                pointer, text = pointers.describe(path, self.now)
                if entry_id in purged:
                    plan.purged.append((pointer.origin, path))
                if not self._wanted(entry_id, pointer):
                    continue
                record = records.get(entry_id)
                step = self._follow(entry_id, record, pointer, text)
                if entry_id in purged:
                    plan.skip(pointer, "Its pointer was purged.")
                elif record and _stays_deleted(record):
                    plan.skip(pointer, "Its pointer was deleted. Restore that from the trash.")
                elif step and record and self._is_behind(shelf, record, pointer):
                    plan.skip(pointer, "Its pointer was made from a later version.")
                elif step and record and self._lags(shelf, path, partial(history, entry_id)):
                    plan.skip(pointer, BEHIND)
                elif step:
                    plan.steps.append(step)
                    continue
                plan.unchanged += 1
            plan.steps += self._spares(pairing.spare)
            self._orphans(plan, shelf, pairing.unpaired)
        return plan

    def _absent(self, shelf: Shelf, pairing: Pairing) -> dict[EntryId, Pointer]:
        """With `force`, only what this checkout holds counts."""
        pointers = {record.entry.id: _pointer(record.entry) for record in pairing.unpaired}
        return {
            entry: pointer
            for entry, pointer in pointers.items()
            if (pointer.supersedes or pointer.superseded_by)
            and not (pointer.orphaned or pointer.path in shelf.files)
            and (
                shelf.holds(pointer.path)
                or not (self.options.force or shelf.past.removed(pointer.path))
            )
        }

    def _is_behind(self, shelf: Shelf, record: Record, new: Pointer) -> bool:
        """Whether the pointer was made from a later state, or by a later memviz.

        Work trees and teammates share pointers, and would otherwise undo each other's syncs for
        ever. A person who asks may still follow an older branch: the others then see it as stale.
        """
        old, origin, options = _pointer(record.entry), shelf.origin, self.options
        if options.force:
            return False
        if old.reader > new.reader and (old.basis, old.path) == (new.basis, new.path):
            return True
        if origin.fetched or (not origin.key and options.trigger is Trigger.MANUAL):
            return False
        behind = shelf.past.is_behind(new.path, old.commit)
        # In this repository, a commit that git does not know has most likely been squashed.
        return bool(origin.key) if behind is None else behind

    def _lags(self, shelf: Shelf, path: str, history: Callable[[], History]) -> bool:
        applies = self.lag and not (shelf.origin.key or self.options.force)
        return bool(applies) and self.lag.is_behind(path, history(), Action.SYNC)

    def _wanted(self, entry_id: EntryId, pointer: Pointer) -> bool:
        types, layers, item = self.options.types, self.options.layers, self.options.item
        return (
            (not types or pointer.type in types)
            and (not layers or pointer.layer in layers)
            and item in (None, entry_id, pointer.source_id, pointer.path)
        )

    def _follow(
        self, entry_id: EntryId, record: Record | None, pointer: Pointer, text: tuple[str, str]
    ) -> Step | None:
        unwanted = self.resolutions[ConflictType.STATUS_CHANGE] is Resolution.DELETE
        if not record or record.deleted:
            if unwanted and pointer.status.retired:
                return None
            if not record:
                return Step(Fate.ADDED, new_entry(entry_id, pointer, text, self.branch))
            revived = following(record.entry, pointer, self.branch)
            return Step(Fate.ADDED, reworded(revived, record.entry.pointer, text))
        old = _pointer(record.entry)
        insisted = self.options.force or self.options.item
        holding = {self.resolutions[kind] for kind in _REWORDING} & {
            Resolution.KEEP,
            Resolution.ASK,
        }
        mend = record.outdated and (insisted or not holding)
        if old == pointer and not mend:
            return None
        entry = following(record.entry, pointer, self.branch)
        offer, conflict = reworded(entry, old, text), _conflict(old, pointer)
        if conflict is None:
            worded = mend or old.is_worded(record.entry.text)
            return Step(Fate.UPDATED, offer if worded and offer.text != entry.text else entry)
        resolution = Resolution.ASK if record.edited else self.resolutions[conflict]
        return _resolved(entry, offer, conflict, resolution)

    def _spares(self, records: Sequence[Record]) -> Iterator[Step]:
        for record in records:
            pointer = _pointer(record.entry)
            if not pointer.spare and self._wanted(record.entry.id, pointer):
                marked = replace(pointer, spare=True)
                yield self._removal(record, marked, ConflictType.DUPLICATE_POINTER)

    def _orphans(self, plan: Plan, shelf: Shelf, records: Sequence[Record]) -> None:
        failed = {failure.path for failure in shelf.failures}
        for record in records:
            pointer = _pointer(record.entry)
            if pointer.orphaned or not self._wanted(record.entry.id, pointer):
                continue
            proven = not shelf.holds(pointer.path) and shelf.past.removed(pointer.path)
            if proven or _has_vanished(shelf, pointer):
                marked = replace(pointer, orphaned=True, synced=self.now, commit=shelf.commit)
                step = self._removal(record, marked, ConflictType.ORPHANED_POINTER)
                sure = proven or step.fate is Fate.KEPT
                plan.steps.append(step if sure else replace(step, fate=Fate.ASKED))
            elif not shelf.holds(pointer.path):
                plan.skip(
                    pointer, "It is not here, but no commit removed it, so its pointer stays."
                )
            elif pointer.path not in failed:
                plan.skip(pointer, "It is no longer in a folder of records. Its pointer stays.")

    def _removal(self, record: Record, marked: Pointer, conflict: ConflictType) -> Step:
        """The mark outlasts a restore, so a pointer that a person brings back is left alone."""
        resolution = Resolution.ASK if record.edited else self.resolutions[conflict]
        return Step(_FATES[resolution], replace(record.entry, pointer=marked), conflict)


def _has_vanished(shelf: Shelf, pointer: Pointer) -> bool:
    """Whether there is reason to ask, though no history shows that its record was removed."""
    origin = shelf.origin
    if shelf.holds(pointer.path):
        # It was read, and is empty or a template now.
        return pointer.path in shelf.files
    # Another origin's pointers cite no file, so nothing else would put this one in doubt.
    return bool(origin.key and shelf.records and (origin.fetched or not shelf.commit))


def _stays_deleted(record: Record) -> bool:
    """A person's deletion holds, unless it only agreed that the record was gone."""
    return record.stays_deleted(Action.SYNC) and not _pointer(record.entry).orphaned


def _resolved(entry: Entry, offer: Entry, conflict: ConflictType, resolution: Resolution) -> Step:
    if (offer.text, offer.topic) == (entry.text, entry.topic):
        return Step(Fate.UPDATED, entry, conflict)
    if resolution is Resolution.ASK:
        return Step(Fate.ASKED, entry, conflict, offer)
    if resolution is Resolution.KEEP:
        return Step(Fate.KEPT, entry, conflict)
    retiring = resolution is Resolution.DELETE and _pointer(entry).status.retired
    return Step(Fate.DELETED if retiring else Fate.UPDATED, offer, conflict)


def _conflict(old: Pointer, new: Pointer) -> ConflictType | None:
    """The most particular one, since a new status or layer comes with a new hash."""
    if old.status is not new.status:
        return ConflictType.STATUS_CHANGE
    if old.layer != new.layer:
        return ConflictType.LAYER_MISMATCH
    return ConflictType.HASH_MISMATCH if old.content_hash != new.content_hash else None


def _pointer(entry: Entry) -> Pointer:
    assert entry.pointer, "only pointers are paired with records"
    return entry.pointer
