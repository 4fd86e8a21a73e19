"""Choosing entries, and putting them in order."""

from collections.abc import Iterable

from memviz.model.entry import within_topic
from memviz.model.states import Freshness
from memviz.recall.filters import parse_filter
from memviz.recall.served import Served


def select(entries: Iterable[Served], *, scope: str = "*", words: str = "") -> list[Served]:
    """The entries in a topic that pass a filter, the most dependable first."""
    matches = parse_filter(words)
    passing = (s for s in entries if within_topic(s.entry.topic, scope) and matches(s))
    return sorted(passing, key=dependability)


def doubted_first(entries: Iterable[Served]) -> list[Served]:
    """The entries that are not simply fresh, the worst first."""
    return sorted(filter(is_not_fresh, entries), key=doubtfulness)


def dependability(served: Served) -> tuple[object, ...]:
    return (
        bool(served.withdrawal),
        not served.freshness.holds,
        not served.verified,
        -served.confidence,
        -served.record.updated.timestamp(),
        served.id,
    )


def doubtfulness(served: Served) -> tuple[object, ...]:
    return -served.freshness.severity, served.entry.topic, served.entry.title, served.id


def is_not_fresh(served: Served) -> bool:
    return served.freshness is not Freshness.FRESH
