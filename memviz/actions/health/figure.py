"""A number that can be asked for its entries."""

from collections.abc import Iterable
from dataclasses import dataclass

from memviz.model.entry import EntryId
from memviz.recall.served import Served, is_doubted


@dataclass(frozen=True, slots=True)
class Figure:
    name: str
    """It says what the entries have in common."""
    entries: tuple[EntryId, ...]
    notes: tuple[str, ...] = ()
    """What each entry adds to the figure, where that is more than being one of them."""
    if_empty: str = "No entries here."

    def __len__(self) -> int:
        return len(self.entries)


def figure_of(name: str, entries: Iterable[Served]) -> Figure:
    return Figure(name, tuple(served.id for served in entries))


def in_doubt(name: str, entries: Iterable[Served]) -> Figure:
    """The worst first."""
    doubted = filter(is_doubted, entries)
    return figure_of(name, sorted(doubted, key=lambda served: -served.freshness.severity))


def open_title(served: Served) -> str:
    """A summary gets pasted and shown around, so it holds no word of a private entry."""
    return "A private entry" if served.entry.private else served.entry.title


def open_topic(served: Served) -> str:
    return "private entries" if served.entry.private else served.entry.topic


def percent(part: float, whole: float) -> str:
    """Rounding never turns some into none, or most into all."""
    share = round(100 * part / whole) if whole else 0
    if 0 < part < whole and share in (0, 100):
        return "over 99%" if share else "under 1%"
    return f"{share}%"
