"""What agents were told: how often, and how much of it was in doubt at the time."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

from memviz.actions.details import served_times
from memviz.actions.health.figure import Figure, figure_of
from memviz.freshness.past import day_of
from memviz.model.entry import EntryId
from memviz.model.text import count, count_entries
from memviz.recall.served import Served
from memviz.store.access_log import Access

DAYS = 30
MOST_USED = 6


@dataclass(frozen=True, slots=True)
class Servings:
    times: int
    figure: Figure
    """The most served first. Entries that have since been deleted count only in `times`."""


@dataclass(frozen=True, slots=True)
class ServedDay:
    day: date
    sound: Servings
    doubted: Servings


@dataclass(frozen=True, slots=True, kw_only=True)
class Use:
    days: tuple[ServedDay, ...]
    """Up to today, as far back as the access log reaches, and `DAYS` at most."""
    times: int
    doubted: Servings
    most: tuple[Served, ...]
    """By every serving on this machine, however long before the first of `days`."""
    never: Figure

    @property
    def in_doubt(self) -> str:
        """How many of the `times` were in doubt, and how many entries that was."""
        times, entries = self.doubted.times, len(self.doubted.figure)
        if not times:
            return "never while in doubt"
        across = f" ({count_entries(entries)})" if entries else ""
        return f"{count(times, 'time')} while in doubt{across}"


def use(entries: Mapping[EntryId, Served], accesses: Collection[Access], today: date) -> Use:
    first = min((day_of(access.time) for access in accesses), default=today)
    first = min(max(first, today - timedelta(days=DAYS - 1)), today)
    sound: dict[date, Counter[EntryId]] = defaultdict(Counter)
    doubted: dict[date, Counter[EntryId]] = defaultdict(Counter)
    for access in accesses:
        if access.serves and (day := min(day_of(access.time), today)) >= first:
            doubted[day].update(access.doubted)
            sound[day].update(entry for entry in access.entries if entry not in access.doubted)

    def servings(name: str, counts: Counter[EntryId], when: str) -> Servings:
        here = tuple(entry for entry, _ in counts.most_common() if entry in entries)
        notes = tuple(f"{served_times(counts[entry])} {when}" for entry in here)
        return Servings(counts.total(), Figure(name, here, notes))

    days = tuple(
        ServedDay(
            day,
            servings(f"Served on {spoken(day)}, and not in doubt", sound[day], "that day"),
            servings(f"Served while in doubt on {spoken(day)}", doubted[day], "in doubt that day"),
        )
        for day in days_between(first, today)
    )
    used = (s for s in entries.values() if s.times_served and not s.record.locked)
    unused = (s for s in entries.values() if not (s.times_served or s.record.locked))
    return Use(
        days=days,
        times=sum(day.sound.times + day.doubted.times for day in days),
        doubted=servings(
            f"Served while in doubt since {spoken(first)}",
            sum(doubted.values(), Counter()),
            "in doubt",
        ),
        most=tuple(sorted(used, key=lambda s: (-s.times_served, s.id))[:MOST_USED]),
        never=figure_of("Never served", sorted(unused, key=lambda s: s.entry.created)),
    )


def days_between(first: date, last: date) -> Iterable[date]:
    return map(date.fromordinal, range(first.toordinal(), last.toordinal() + 1))


def spoken(day: date) -> str:
    return f"{day.day} {day:%B %Y}"
