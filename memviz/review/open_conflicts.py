"""Keeping the open conflicts up to date as a memory changes."""

import threading
from collections.abc import Sequence, Set
from pathlib import Path

from memviz.model.conflict import Conflict
from memviz.model.entry import Entry, EntryId
from memviz.model.progress import Progress
from memviz.model.record import Record
from memviz.model.table import Table
from memviz.recall.cache import is_storable
from memviz.recall.search import SearchIndex
from memviz.review.comparisons import Clash
from memviz.review.conflicts import DISPUTING_LINKS, gather_conflicts
from memviz.review.detector import Detector


class OpenConflicts:
    """Threads can share one. A conflict that stands as it did stays the very same object."""

    def __init__(self, search: SearchIndex) -> None:
        self._search = search
        self._detector = Detector(search)
        self._lock = threading.Lock()
        self._records: Table[EntryId, Record] = Table()
        self._clashes: Sequence[Clash] = ()
        self._involved: Set[EntryId] = frozenset()
        self._conflicts: tuple[Conflict, ...] = ()

    def among(
        self, records: Table[EntryId, Record], folder: Path | None, progress: Progress
    ) -> tuple[Conflict, ...]:
        with self._lock:
            self._search.spare(records.mapped(_if_storable))
            clashes = self._detector.clashes(records.mapped(_if_lasting), folder, progress)
            changed = records.differing(self._records)
            disputing = any(_disputes(records[i]) for i in changed if i in records)
            if disputing or clashes != self._clashes or not changed.isdisjoint(self._involved):
                self._involved = _involved(records, clashes)
                kept = {c.id: c for c in self._conflicts if changed.isdisjoint(c.entries)}
                self._conflicts = tuple(
                    kept[found.id] if kept.get(found.id) == found else found
                    for found in _gather(records, self._involved, clashes)
                )
            self._records, self._clashes = records, clashes
            return self._conflicts


def _involved(records: Table[EntryId, Record], clashes: Sequence[Clash]) -> set[EntryId]:
    """No other entry has a bearing on any conflict."""
    involved = {entry for clash in clashes for entry in clash.entries}
    for record in records.pick(records.where(_disputes)):
        links = *record.entry.links, *(c.link for c in record.conflicts if c.link)
        involved.update([record.entry.id], (link.target for link in links))
    return involved


def _gather(
    records: Table[EntryId, Record], involved: Set[EntryId], clashes: Sequence[Clash]
) -> list[Conflict]:
    some = {i: record for i in sorted(involved) if (record := records.get(i))}
    waiting = {i: r for i, r in some.items() if r.unaccepted and not r.rejected}
    public = {i: r for i, r in some.items() if _is_alive(r) and not r.entry.private}
    private = {i: r for i, r in some.items() if _is_alive(r) and r.entry.private}
    # A conflict across the two would tell agents of what is private, and settling it would
    # carry those words into the open.
    return [
        conflict
        for among, proposed in ((public, waiting), (private, {}))
        for conflict in gather_conflicts(
            among, [c for c in clashes if all(e in among for e in c.entries)], proposed
        )
    ]


def _disputes(record: Record) -> bool:
    links = record.entry.links
    return bool(record.conflicts) or any(link.type in DISPUTING_LINKS for link in links)


def _is_alive(record: Record) -> bool:
    return not (record.deleted or record.locked)


def _if_storable(record: Record) -> Entry | None:
    return record.entry if _is_alive(record) and is_storable(record.entry) else None


def _if_lasting(record: Record) -> Entry | None:
    return record.entry if _is_alive(record) and not record.entry.lifetime else None
