"""Taking one view after another. Only what has changed in between is judged again."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from memviz.freshness.judge import Judge, Judgement
from memviz.freshness.lapses import Lapses
from memviz.model import lifetimes
from memviz.model.conflict import Conflict
from memviz.model.entry import EntryId
from memviz.model.kinds import TRACE, is_core
from memviz.model.progress import Progress, tracked
from memviz.model.record import Record
from memviz.model.roster import Roster
from memviz.model.table import Table
from memviz.recall.served import Served
from memviz.store.visit import Contents

_SPARE_JUDGEMENTS = 1000


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    """All that a view is taken of, besides the repository's own files."""

    contents: Contents
    keys: Set[str]
    team: Roster | None
    now: datetime

    def continues(self, last: "Moment") -> bool:
        """Whether nothing has changed that bears on every entry."""
        days, last_days = self.contents.config.lifetime_days, last.contents.config.lifetime_days
        same = (self.keys, self.team, days) == (last.keys, last.team, last_days)
        return same and self.now >= last.now


class Viewer:
    """For one thread at a time. An entry that stands as it did keeps the very same `Served`."""

    def __init__(self, root: Path) -> None:
        self.records: Table[EntryId, Record] = Table()
        """With the notes whose time is up in the trash."""
        self.entries: Table[EntryId, Served] = Table()
        self.trash: Table[EntryId, Served] = Table()
        self.proposed: Table[EntryId, Served] = Table()
        self._lapses = Lapses(root)
        self._last: Moment | None = None
        self._conflicts: tuple[Conflict, ...] = ()
        self._involving: dict[EntryId, tuple[Conflict, ...]] = {}
        # These outlast a turn that is cancelled or fails.
        self._unjudged: set[EntryId] = set()
        self._unserved: set[EntryId] = set()
        self._whole = True
        self._judged_since_whole = 0

    def follow(self, moment: Moment) -> None:
        """The first half of a turn, which brings `records` up to date."""
        last, contents, now = self._last, moment.contents, moment.now
        stored = contents.records
        # What a judge remembers is only cleared out after it has seen every entry.
        crowded = self._judged_since_whole > len(stored) + _SPARE_JUDGEMENTS
        if crowded or not (last and moment.continues(last)):
            self._whole = True
            self._lapses.clear()
            due = {*stored, *self.records}
        else:
            due = self._unjudged | self._lapses.take(now) | stored.differing(last.contents.records)
            self._unserved |= contents.files.differing(last.contents.files)
            self._unserved |= contents.accessed.differing(last.contents.accessed)
        self._unjudged |= due
        self.records = self.records.changed(
            {i: (record := stored.get(i)) and as_of(record, now) for i in _in_order(due, stored)}
        )
        self._last = moment

    def serve(
        self,
        moment: Moment,
        new_judge: Callable[[], Judge],
        conflicts: tuple[Conflict, ...],
        progress: Progress,
    ) -> None:
        """The second half, given the conflicts among `records`."""
        self._follow_conflicts(conflicts)
        unjudged = _in_order(self._unjudged, self.records)
        changes: dict[EntryId, Served | None] = {}
        if unjudged or self._whole:
            judge = new_judge()
            for entry_id in tracked(unjudged, "Checking sources", progress):
                changes[entry_id] = self._judged(entry_id, moment, judge)
            judge.finish(whole=self._whole)
        for entry_id in self._unserved - self._unjudged:
            if earlier := self._find(entry_id):
                changes[entry_id] = replace(earlier, **self._circumstances(entry_id, moment))

        kept = {i: served for i, served in changes.items() if served}
        proposed = {i: served for i, served in kept.items() if served.record.unaccepted}
        trash = {i: s for i, s in kept.items() if s.record.deleted and i not in proposed}
        entries = {i: s for i, s in kept.items() if i not in trash and i not in proposed}
        gone: dict[EntryId, Served | None] = dict.fromkeys(changes)
        self.entries = self.entries.changed(gone | entries)
        self.trash = self.trash.changed(gone | trash)
        self.proposed = self.proposed.changed(gone | proposed)
        self._judged_since_whole = 0 if self._whole else self._judged_since_whole + len(unjudged)
        self._unjudged, self._unserved, self._whole = set(), set(), False

    def offers(self) -> dict[EntryId, Served]:
        """Notes that may be worth keeping. A conversation has ended once none of its is left."""
        if not (ended := self.trash.where(_may_be_offered)):
            return {}
        going_on = set(self.entries.labels(_conversation))
        traces = self.entries.pick(self.entries.where(_is_trace))
        kept = lifetimes.consolidated(served.entry for served in traces)
        return {
            served.id: replace(served, offered=True)
            for served in self.trash.pick(ended - kept)
            if lifetimes.conversation_of(served.entry) not in going_on
        }

    def _follow_conflicts(self, conflicts: tuple[Conflict, ...]) -> None:
        if conflicts is self._conflicts:
            return
        involving = defaultdict(list)
        for conflict in conflicts:
            for entry_id in conflict.entries:
                involving[entry_id].append(conflict)
        before, self._involving = self._involving, {i: tuple(c) for i, c in involving.items()}
        self._conflicts = conflicts
        for entry_id in before.keys() | involving.keys():
            if not _are_the_same(before.get(entry_id, ()), involving.get(entry_id, ())):
                self._unserved.add(entry_id)

    def _find(self, entry_id: EntryId) -> Served | None:
        return self.entries.get(entry_id) or self.trash.get(entry_id) or self.proposed.get(entry_id)

    def _judged(self, entry_id: EntryId, moment: Moment, judge: Judge) -> Served | None:
        record, now = self.records.get(entry_id), moment.now
        if not record or record.rejected:
            return None
        trashed = record.deleted and not record.unaccepted
        judgement = Judgement((), record.entry.confidence) if trashed else judge.judge(record)
        time_left = lifetimes.time_left(record.entry, now)
        self._lapses.note(entry_id, judgement.stamps, now if time_left else judgement.until)
        served = Served(
            record=record,
            freshness=judgement.freshness,
            note=judgement.note,
            headline=judgement.headline,
            suggestion=judgement.suggestion,
            confidence=judgement.confidence,
            confirmed=not moment.keys.isdisjoint(record.vouchers),
            moved_to=tuple(f.moved_to for f in judgement.findings if f.moved_to),
            roster=moment.team,
            pinned=is_core(record.entry) and not moment.keys.isdisjoint(record.pinners),
            time_left=time_left,
            **self._circumstances(entry_id, moment),
        )
        earlier = self._find(entry_id)
        if earlier and earlier.record is record and entry_id not in self._unserved:
            return earlier if (earlier, earlier.time_left) == (served, time_left) else served
        return served

    def _circumstances(self, entry_id: EntryId, moment: Moment) -> dict[str, Any]:
        """The fields that change with no new judgement."""
        use = moment.contents.accessed.get(entry_id)
        return {
            "file": moment.contents.files.get(entry_id),
            "last_accessed": use.last if use else None,
            "times_served": use.times if use else 0,
            "conflicts": self._involving.get(entry_id, ()),
        }


def as_of(record: Record, now: datetime) -> Record:
    """A note whose time is up is in the trash, though nothing was written to put it there."""
    lifetime = record.entry.lifetime
    if record.deleted or not lifetime or now < lifetime.ends:
        return record
    return replace(
        record, deleted=True, removal=lifetimes.ENDED, updated=lifetime.ends, conflicts=()
    )


def _in_order(ids: Set[EntryId], records: Table[EntryId, Record]) -> list[EntryId]:
    """A first view lists the entries as the store does."""
    if len(ids) < len(records):
        return sorted(ids)
    return [*filter(ids.__contains__, records), *(ids - records.keys())]


def _are_the_same(some: Iterable[Conflict], others: Iterable[Conflict]) -> bool:
    return list(map(id, some)) == list(map(id, others))


def _may_be_offered(served: Served) -> bool:
    ended = served.record.removal == lifetimes.ENDED
    return ended and lifetimes.is_worth_keeping(served.entry, served.times_served)


def _conversation(served: Served) -> Iterable[str]:
    return filter(None, [lifetimes.conversation_of(served.entry)])


def _is_trace(served: Served) -> bool:
    return served.entry.kind == TRACE
