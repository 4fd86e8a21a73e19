"""The size budget: how much of it is used, and which entries make room when it is passed."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from math import log2

from memviz.actions.memory import Memory, View
from memviz.freshness.judge import Judgement
from memviz.model.checkpoint import is_checkpoint, is_foreign_checkpoint
from memviz.model.entry import Entry, EntryId, Trust
from memviz.model.kinds import is_core
from memviz.model.record import Record
from memviz.model.table import Table
from memviz.model.text import count_entries, shorten
from memviz.recall.served import Served
from memviz.store.config import Config
from memviz.store.index_rows import Use

WARNING_SHARE = 0.8

_MB = 2**20
_NAMED = 3
_IDLE_HALF_LIFE = timedelta(days=30)


@dataclass(frozen=True, slots=True)
class Usage:
    bytes: int
    """Of the live entries' titles and contents, in UTF-8."""
    limit: int
    """In bytes. Zero is no limit."""

    @property
    def share(self) -> float:
        return self.bytes / self.limit if self.limit else 0.0

    @property
    def high(self) -> bool:
        return self.share >= WARNING_SHARE

    def __str__(self) -> str:
        megabytes = float(f"{self.limit / _MB:.3g}")
        return f"{self.share:.0%} of its {megabytes:,g} MB budget"


@dataclass(frozen=True, slots=True)
class Room:
    """What a write does to the budget."""

    usage: Usage
    """Once it is written, and these have left."""
    leaving: tuple[Record, ...] = ()

    def warnings(self, *, dry_run: bool = False) -> list[str]:
        warnings = []
        if self.leaving:
            titles = [f"“{shorten(record.entry.title, 40)}”" for record in self.leaving[:_NAMED]]
            named = ", ".join(titles) + " and others" * (len(self.leaving) > _NAMED)
            warnings.append(
                f"To make room, {count_entries(len(self.leaving))} of little value, which no "
                f"person had confirmed, {'would move' if dry_run else 'moved'} to the trash: "
                f"{named}."
            )
        if self.usage.high:
            advice = (
                "Delete entries that are no longer needed, or have budget_mb raised."
                if self.usage.share > 1
                else "Past it, agents' least valuable entries move to the trash."
            )
            warnings.append(
                f"The memory {'would be' if dry_run else 'is'} at {self.usage}. {advice}"
            )
        return warnings


def usage(view: View) -> Usage:
    return Usage(view.entries.total(size_served), _limit(view.config))


def can_leave(record: Record) -> bool:
    entry = record.entry
    # An agent may only have passed on the user's words, and those are never lost.
    relayed = entry.is_preference or entry.trust is Trust.USER
    # A person has yet to rule on a version of it, or has ruled that it stays.
    judged = record.conflicts or record.dismissed
    if entry.lifetime or entry.private or is_core(entry):
        return False
    return record.agents_alone and not (record.deleted or entry.is_gotcha or relayed or judged)


def find_room(
    memory: Memory,
    config: Config,
    records: Mapping[EntryId, Record],
    uses: Mapping[EntryId, Use],
    written: Mapping[EntryId, Entry | None],
) -> Room:
    """Choose what leaves so that `written` fits. There, None stands for a deletion."""
    growth = sum(_size(entry) for entry in written.values() if entry)
    growth -= sum(_size_stored(records[i]) for i in written if i in records)
    size, limit = Table.of(records).total(_size_stored) + growth, _limit(config)
    # A damaged file may have named a far larger budget than the default that stands in for it.
    if not limit or size <= limit or growth <= 0 or config.damage:
        return Room(Usage(size, limit))

    before = {i: record.entry for i, record in records.items() if not record.deleted}
    after = [entry for entry in {**before, **written}.values() if entry]
    needed = {*written, *_relied_on(memory, records, after)}
    spare = [record for i, record in records.items() if i not in needed and can_leave(record)]
    available = sum(_size(record.entry) for record in spare)
    # Where the budget cannot be met, clearing out all that agents know would gain nothing.
    # It is enough that the memory stops growing.
    wanted = next((amount for amount in (size - limit, growth) if amount <= available), 0)
    if not wanted:
        return Room(Usage(size, limit))

    judge, now = memory.judge(config), memory.clock()
    links = Counter(
        end for entry in after for link in entry.links for end in (entry.id, link.target)
    )

    def rank(record: Record) -> tuple[float, datetime]:
        entry = record.entry.id
        value = _value(record, judge.judge(record), uses.get(entry), links[entry], now)
        return value, record.written

    leaving, freed = [], 0
    for record in sorted(spare, key=rank):
        leaving.append(record)
        if (freed := freed + _size(record.entry)) >= wanted:
            break
    return Room(Usage(size - freed, limit), tuple(leaving))


def _relied_on(
    memory: Memory, records: Mapping[EntryId, Record], entries: Iterable[Entry]
) -> Iterator[EntryId]:
    """Without one side of a dispute, the other would be served as a fact."""
    for conflict in memory.conflicts(records):
        yield from conflict.entries if conflict.casts_doubt else ()
    branch = memory.checkout.branch()
    for entry in entries:
        yield from entry.gotcha_for
        if is_checkpoint(entry) and not is_foreign_checkpoint(entry, branch):
            yield entry.id


def _value(
    record: Record, judgement: Judgement, use: Use | None, links: int, now: datetime
) -> float:
    """No factor is ever zero for want of use, links or importance, so the others still count."""
    idle = max(now - max(record.written, use.last if use else record.written), timedelta())
    return float(
        judgement.confidence
        * (1 if judgement.freshness.holds else 0.5)
        * (0.25 + record.entry.importance)
        * log2(2 + (use.times if use else 0))
        * log2(2 + links)
        * (1 + 0.5 ** (idle / _IDLE_HALF_LIFE))
    )


def _size(entry: Entry) -> int:
    # A pointer cannot leave, and a sync must not push agents' entries out. Nor must a note.
    # A private entry's size would show in what agents are told of the budget.
    return (
        0
        if entry.pointer or entry.lifetime or entry.private
        else len(entry.title.encode()) + len(entry.content.encode())
    )


def size_served(served: Served) -> int:
    return _size(served.entry)


def _size_stored(record: Record) -> int:
    return 0 if record.deleted else _size(record.entry)


def _limit(config: Config) -> int:
    return round(config.budget_mb * _MB)
