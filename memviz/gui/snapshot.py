"""A view with all that the window works out from it, made in a job."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from memviz.actions.memory import Memory, View
from memviz.gui.facets import Census
from memviz.gui.jobs import MOST_AT_ONCE
from memviz.model.entry import Entry, EntryId
from memviz.model.progress import Progress, tracked
from memviz.recall.edges import Edge, find_edges
from memviz.recall.served import Served
from memviz.review.queue import Item, review_queue

FINDING_LINKS = "Finding links"


@dataclass(frozen=True, slots=True, eq=False)
class Web:
    """The edges between the entries. The same object serves for as long as they hold."""

    edges: Sequence[Edge]
    sources: frozenset[str]
    complete: bool
    """If not, the stored links are right, and the inferred ones those of an earlier view."""


@dataclass(frozen=True, slots=True, eq=False)
class Snapshot:
    view: View
    web: Web
    census: Census
    cards: Mapping[EntryId, Item]
    """The review queue, in its order."""
    waiting: frozenset[EntryId]
    """Those of its entries that are more than routine."""
    edition: object = field(default_factory=object)
    """Shared by snapshots that show the same."""


def take_snapshot(
    memory: Memory, previous: Snapshot | None, progress: Progress, *, hurried: bool
) -> Snapshot:
    """If it is `hurried`, a large memory's inferred links are left to `complete`."""
    view = memory.view(progress)
    if previous and view == previous.view:
        return replace(previous, view=view)
    cards = {item.served.id: item for item in review_queue(view.reviewable)}
    waiting = frozenset(entry for entry, item in cards.items() if not item.routine)
    if previous and _link_alike(view.entries, previous.view.entries):
        web = previous.web
    elif hurried and len(view.entries) > MOST_AT_ONCE:
        web = _patched(previous.web.edges if previous else (), view.entries)
    else:
        web = complete(view.entries, progress)
    census = Census(view.entries, previous.census if previous else None)
    return Snapshot(view, web, census, cards, waiting)


def complete(entries: Mapping[EntryId, Served], progress: Progress) -> Web:
    return Web(find_edges(_Tracked(entries, progress)), _sources(entries), complete=True)


def _patched(before: Sequence[Edge], entries: Mapping[EntryId, Served]) -> Web:
    stored = [
        Edge(entry, link.target, link.type, link.weight)
        for entry, served in entries.items()
        for link in served.entry.links
        if link.target in entries and link.target != entry
    ]
    kept = (e for e in before if e.inferred and e.source in entries and e.target in entries)
    return Web([*stored, *kept], _sources(entries), complete=False)


def _sources(entries: Mapping[EntryId, Served]) -> frozenset[str]:
    return frozenset(path for served in entries.values() for path in served.entry.paths)


def _link_alike(now: Mapping[EntryId, Served], before: Mapping[EntryId, Served]) -> bool:
    def basis(entry: Entry) -> object:
        return entry.text, entry.links, entry.paths

    return len(now) == len(before) and all(
        (was := before.get(entry))
        and (was.entry is one.entry or basis(was.entry) == basis(one.entry))
        for entry, one in now.items()
    )


@dataclass(frozen=True, slots=True)
class _Tracked(Collection[Entry]):
    """Entries that report as they are gone through, so that closing need not wait for the end."""

    served: Mapping[EntryId, Served]
    progress: Progress

    def __len__(self) -> int:
        return len(self.served)

    def __contains__(self, entry: object) -> bool:
        return any(entry == one for one in self)

    def __iter__(self) -> Iterator[Entry]:
        return (one.entry for one in tracked(self.served.values(), FINDING_LINKS, self.progress))
