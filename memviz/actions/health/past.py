"""The memory as it stood at the end of any day.

Freshness is never stored. So words, links and confirmations come from the store's history, and
freshness from checking them against git's. Today is the view itself.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cache, cached_property, partial
from itertools import accumulate

from memviz.actions.health.churn import why_no_history
from memviz.actions.health.figure import Figure, in_doubt
from memviz.actions.health.use import days_between, spoken
from memviz.actions.health.versions import Version, versions
from memviz.actions.memory import Memory, View
from memviz.freshness.judge import lifetime_of
from memviz.freshness.past import SourcePast, Turn, day_of, state_on, worst_of
from memviz.freshness.reader import MAX_READ_BYTES
from memviz.git.blobs import Blobs
from memviz.git.run import GitError
from memviz.git.timeline import Step, mainline
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, silent, tracked
from memviz.model.record import Record
from memviz.model.states import Freshness
from memviz.recall.edges import Edge, stored_edges
from memviz.recall.served import Served

METHOD = (
    "Today is exact, and so are each day's words, links and confirmations. Earlier freshness is "
    "worked out from this branch's commits and today's lifetimes: it misses uncommitted edits."
)

_LONGEST = timedelta(days=3653)
"""A wrong clock must not stretch the chart over decades."""


@dataclass(frozen=True, slots=True)
class Day:
    day: date
    counts: Mapping[Freshness, int]

    @property
    def total(self) -> int:
        return sum(self.counts.values())

    @property
    def doubted(self) -> int:
        return sum(number for state, number in self.counts.items() if not state.holds)

    @property
    def share(self) -> float:
        return self.doubted / self.total if self.total else 0.0


Phase = tuple[date, Served | None]
"""How an entry stood from this day on. With None, it was not in the memory."""


@dataclass(frozen=True, eq=False)
class Past:
    days: Sequence[Day]
    """Each one from the first revision up to today."""
    lives: Mapping[EntryId, Sequence[Phase]]
    caveat: str
    """What is missing from git's history, if anything is."""

    @cached_property
    def latest_topics(self) -> dict[EntryId, str]:
        """Of every entry that was in the memory on any day."""
        lives = self.lives.items()
        return {entry: s.entry.topic for entry, phases in lives for _, s in phases if s}

    def on(self, day: date) -> dict[EntryId, Served]:
        found = {}
        for entry, phases in self.lives.items():
            at = bisect_right(phases, day, key=_first)
            if at and (served := phases[at - 1][1]):
                found[entry] = served
        return found

    def doubted_on(self, day: date) -> Figure:
        return in_doubt(f"In doubt on {spoken(day)}", self.on(day).values())

    def edges_among(self, then: Mapping[EntryId, Served], todays: Sequence[Edge]) -> list[Edge]:
        """The stored links as they were, and today's inferred ones where both ends read as now."""
        edges = [edge for served in then.values() for edge in stored_edges(served.entry, then)]
        same = {
            entry
            for entry, served in then.items()
            if (now := self.lives[entry][-1][1])
            and (now.record is served.record or _reads_alike(now, served))
        }
        return edges + [e for e in todays if e.inferred and e.source in same and e.target in same]


def replay(memory: Memory, view: View, progress: Progress = silent) -> Past:
    """It writes nothing and uses no network."""
    now = memory.clock()
    today, known = day_of(now), {**view.trash, **view.entries}
    written = versions(memory, {entry: one.record for entry, one in known.items()}, progress)
    first = min((version.day for some in written.values() for version in some[:1]), default=today)
    first = min(max(first, today - _LONGEST), today)
    steps, caveat = _steps(memory, now - (today - first) - timedelta(days=2))
    lives = {}
    # Parsing a version of a file is the costly part, so its entries take their turns together.
    order = sorted(written, key=lambda entry: known[entry].entry.paths)
    with closing(Blobs(memory.checkout, MAX_READ_BYTES)) as blobs:
        teller = _Teller(memory, view, SourcePast(memory.checkout, steps, blobs), today)
        try:
            for entry in tracked(order, "Replaying git's history", progress):
                lives[entry] = teller.life(written[entry], view.entries.get(entry))
        except GitError as error:
            raise Refusal(f"The past cannot be worked out: {error}. Try again.") from error
    return Past(_count(lives, first, today), lives, caveat)


class _Teller:
    def __init__(self, memory: Memory, view: View, sources: SourcePast, today: date) -> None:
        self._sources = sources
        self._today = today
        self._keys = memory.store.accepted_keys()
        self._lifetime = cache(partial(lifetime_of, view.config.lifetime_days))

    def life(self, written: Sequence[Version], now: Served | None) -> list[Phase]:
        phases: list[Phase] = []
        ends = [*(version.day for version in written[1:]), self._today]
        for version, end in zip(written, ends, strict=False):
            end = min(end, self._today)
            current = now if version is written[-1] else None
            phases += (phase for phase in self._phases(version, current) if phase[0] < end)
        return [*phases, (self._today, now)]

    def _phases(self, version: Version, now: Served | None) -> Iterator[Phase]:
        record, first = version.record, version.day
        entry = record.entry
        if record.deleted:
            yield first, None
            return
        parts = [
            self._sources.turns(entry, source, cited)
            for source, cited in zip(entry.sources, version.cited, strict=True)
        ]
        turns = worst_of([_with_moves(worst_of(parts), now), self._expiry(record)])
        last = max(day_of(entry.lifetime.ends), first) if entry.lifetime else date.max
        for day, state in (first, state_on(turns, first)), *(t for t in turns if t[0] > first):
            if day < last:
                yield day, self._served(record, state)
        if entry.lifetime:
            yield last, None

    def _expiry(self, record: Record) -> list[Turn]:
        entry = record.entry
        days = 0 if record.corrected or entry.pointer else self._lifetime(entry.topic)
        if not 0 < days <= (self._today - day_of(entry.checked)).days + 1:
            return []
        return [(day_of(entry.checked + timedelta(days=days)), Freshness.EXPIRED)]

    def _served(self, record: Record, state: Freshness) -> Served:
        return Served(
            record=record,
            freshness=Freshness.STALE if record.outdated and state.holds else state,
            note=None,
            confidence=record.entry.confidence,
            confirmed=not self._keys.isdisjoint(record.vouchers),
            file=None,
            last_accessed=None,
        )


def _with_moves(turns: list[Turn], now: Served | None) -> list[Turn]:
    """Code that went to another file seems to have vanished. Today's check has found it."""
    if now and now.moved_to and turns and turns[-1][1].disproved:
        state = now.freshness if now.freshness.disproved else Freshness.DRIFTED
        return [*turns[:-1], (turns[-1][0], state)]
    return turns


def _steps(memory: Memory, since: datetime) -> tuple[list[Step], str]:
    checkout, blind = memory.checkout, "Before today, only expiry shows."
    if reason := why_no_history(checkout):
        return [], f"{reason} {blind}"
    try:
        steps = mainline(checkout, since)
    except GitError as error:
        return [], f"Git's history cannot be read: {error}. {blind}"
    shallow = "This clone is shallow: changes before its oldest commit do not show."
    return steps, shallow if checkout.boundaries() else ""


def _count(lives: Mapping[EntryId, Sequence[Phase]], first: date, today: date) -> list[Day]:
    changes: Counter[tuple[date, Freshness]] = Counter()
    for phases in lives.values():
        before = None
        for day, served in phases:
            if before:
                changes[max(day, first), before.freshness] -= 1
            if served:
                changes[max(day, first), served.freshness] += 1
            before = served
    days = list(days_between(first, today))
    counts = {state: list(accumulate(changes[day, state] for day in days)) for state in Freshness}
    return [
        Day(day, {state: counts[state][n] for state in Freshness}) for n, day in enumerate(days)
    ]


def _first(phase: Phase) -> date:
    return phase[0]


def _reads_alike(one: Served, other: Served) -> bool:
    return (one.entry.text, one.entry.paths) == (other.entry.text, other.entry.paths)
