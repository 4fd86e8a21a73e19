"""A view with all that the window works out from it, made in a job."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from memviz.actions import budget
from memviz.actions.memory import Memory, View
from memviz.gui.facets import Census
from memviz.gui.jobs import MOST_AT_ONCE, abandonable
from memviz.model.entry import EntryId
from memviz.model.progress import Progress
from memviz.model.table import Table
from memviz.recall.edges import Edge, edges_in, stored_edges
from memviz.recall.selection import doubted_first
from memviz.recall.served import Served, entry_of, is_doubted
from memviz.review.queue import Item, review_queue

FINDING_LINKS = "Finding links"


@dataclass(frozen=True, slots=True, eq=False)
class Web:
    """The edges between the entries. The same object serves for as long as they hold."""

    edges: Sequence[Edge]
    sources: frozenset[str]
    complete: bool
    """If not, it has only the stored links."""


@dataclass(frozen=True, slots=True, eq=False)
class Snapshot:
    view: View
    web: Web
    census: Census
    cards: Mapping[EntryId, Item]
    """The review queue, in its order."""
    waiting: frozenset[EntryId]
    """Those of its entries that are more than routine."""
    doubted: Sequence[Served]
    """The worst first."""
    usage: budget.Usage
    pointers: object
    """Equal for as long as no pointer to a decision record changes."""
    edition: object = field(default_factory=object)
    """Shared by snapshots of equal views."""


class Snapshotter:
    """Each snapshot builds on the last one taken, which the window may not have been shown yet."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._last: Snapshot | None = None

    def take(self, progress: Progress, *, hurried: bool) -> Snapshot:
        """If it is `hurried`, a large memory's inferred links are left out."""
        self._last = _snapshot(self.memory.view(progress), self._last, progress, hurried=hurried)
        return self._last


def find_links(entries: Table[EntryId, Served], progress: Progress) -> list[Edge]:
    """Slow the first time for a memory, and after that only as slow as its changes are large."""
    return abandonable(partial(edges_in, entries.mapped(entry_of)), FINDING_LINKS, progress)


def _snapshot(
    view: View, previous: Snapshot | None, progress: Progress, *, hurried: bool
) -> Snapshot:
    web = _web(view.entries, previous, progress, hurried=hurried)
    if previous and view == previous.view:
        return replace(previous, view=view, web=web)
    queue = review_queue(view.reviewable)
    cards = {item.served.id: item for item in queue}
    waiting = frozenset(item.served.id for item in queue if not item.routine)
    # The first answer takes a look at every entry, which the GUI thread must be spared.
    entries, _ = view.entries, view.next_end
    doubted = doubted_first(entries.pick(entries.where(is_doubted)))
    usage, pointers = budget.usage(view), (entries.mapped(_pointer), view.trash.mapped(_pointer))
    return Snapshot(view, web, Census(entries), cards, waiting, doubted, usage, pointers)


def _web(
    entries: Table[EntryId, Served], previous: Snapshot | None, progress: Progress, *, hurried: bool
) -> Web:
    complete = not hurried or len(entries) <= MOST_AT_ONCE
    if previous and previous.web.complete == complete:
        before = previous.view.entries
        if all(_basis(entries.get(e)) == _basis(before.get(e)) for e in entries.differing(before)):
            return previous.web
    edges = find_links(entries, progress) if complete else _stored_links(entries)
    return Web(edges, frozenset(entries.labels(_paths)), complete)


def _stored_links(entries: Table[EntryId, Served]) -> list[Edge]:
    present = entries.keys()
    return [edge for served in entries.values() for edge in stored_edges(served.entry, present)]


def _basis(served: Served | None) -> object:
    return served and (served.entry.text, served.entry.links, served.entry.paths)


def _pointer(served: Served) -> object:
    return (served.record.heads, served.freshness) if served.entry.pointer else None


def _paths(served: Served) -> Iterable[str]:
    return served.entry.paths
