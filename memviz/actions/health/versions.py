"""What each entry said at the end of each day on which it changed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime

from memviz.actions.memory import Memory
from memviz.freshness.past import day_of
from memviz.model.entry import EntryId, Source
from memviz.model.history import History
from memviz.model.progress import Progress, tracked
from memviz.model.record import Record, derive_record
from memviz.model.revision import Kind, Revision
from memviz.store.store import Unwritable

_LABEL = "Reading history"
_AT_ONCE = 250
"""Agents wait for the store's lock while revisions are read."""


@dataclass(frozen=True, slots=True)
class Version:
    day: date
    record: Record
    cited: tuple[datetime, ...]
    """When the evidence for each of its sources was taken."""


def versions(
    memory: Memory, records: Mapping[EntryId, Record], progress: Progress
) -> dict[EntryId, list[Version]]:
    """Oldest first. A locked entry has none, since nothing is known of it."""
    found: dict[EntryId, list[Version]] = {}
    histories = defaultdict(list)
    for revision in _revisions(memory, records, progress):
        if revision.kind != Kind.ATTACHMENT:
            histories[revision.entry_id].append(revision)
    for entry, record in tracked(records.items(), _LABEL, progress):
        if record.locked:
            continue
        if entry in histories:
            found[entry] = list(_daily(histories[entry]))
        else:
            cited = (record.written,) * len(record.entry.sources)
            found[entry] = [Version(day_of(record.written), record, cited)]
    return found


def _revisions(
    memory: Memory, records: Mapping[EntryId, Record], progress: Progress
) -> Iterator[Revision]:
    """It may leave out an entry's only revision, which says no more than its record does."""
    try:
        holdings = memory.store.holdings(progress, catch_up=False)
    except Unwritable:
        holdings = None
    if not holdings or any(record.locked for record in holdings.records.values()):
        # Slower, but it passes over what cannot be decrypted.
        yield from memory.store.latest(-1)
        return
    counts = Counter(entry for entry, _ in holdings.shared.values())
    only = {
        record.heads[0]
        for entry, record in records.items()
        if counts[entry] == 1 and len(record.heads) == 1 and record.heads[0] in holdings.shared
    }
    wanted = [revision for revision in holdings.ids if revision not in only]
    spared = {holdings.shared[head][0]: head for head in only}
    read: list[Revision] = []
    for start in tracked(range(0, len(wanted), _AT_ONCE), _LABEL, progress):
        read += memory.store.revisions(wanted[start : start + _AT_ONCE])
    yield from read
    # An entry that was once personal has revisions in both places.
    yield from memory.store.revisions({spared[r.entry_id] for r in read if r.entry_id in spared})


def _daily(revisions: list[Revision]) -> Iterator[Version]:
    days = [day_of(revision.time) for revision in revisions]
    for day in sorted(set(days)):
        history = History(r for r, its_day in zip(revisions, days, strict=True) if its_day <= day)
        if record := derive_record(history):
            cited = (_cited(history.revisions, s, record.written) for s in record.entry.sources)
            yield Version(day, record, tuple(cited))


def _cited(revisions: Iterable[Revision], source: Source, otherwise: datetime) -> datetime:
    """Adding a link, say, carries the old evidence on."""
    citing = (r.time for r in revisions if r.entry and source in r.entry.sources)
    return min(citing, default=otherwise)
