"""Choosing entries, and putting them in order."""

from collections.abc import Iterable

from memviz.model.entry import within_topic
from memviz.model.states import Freshness
from memviz.recall.filters import parse_filter
from memviz.recall.served import Served


def select(entries: Iterable[Served], *, scope: str = "*", words: str = "") -> list[Served]:
    """The entries in a topic that pass a filter, the most dependable first."""
    matches = parse_filter(words)
    return sorted(
        (s for s in entries if within_topic(s.entry.topic, scope) and matches(s)),
        key=lambda s: (
            bool(s.withdrawal),
            not s.freshness.holds,
            not s.verified,
            -s.confidence,
            -s.record.updated.timestamp(),
            s.id,
        ),
    )


def doubted_first(entries: Iterable[Served]) -> list[Served]:
    """The entries that are not simply fresh, the worst first."""
    return sorted(
        (served for served in entries if served.freshness is not Freshness.FRESH),
        key=lambda served: (-served.freshness.severity, served.entry.topic, served.entry.title),
    )
