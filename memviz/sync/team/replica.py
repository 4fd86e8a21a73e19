"""This store, as one side of an exchange: what may come in, and what may go out."""

from collections import Counter
from collections.abc import Collection, Set

from memviz.model.entry import EntryId
from memviz.model.progress import Progress
from memviz.model.revision import Kind, Revision, RevisionId
from memviz.store.batch import MemoryFull
from memviz.store.holdings import Holdings
from memviz.store.store import Store
from memviz.store.visit import Visit


class Local:
    def __init__(self, store: Store, progress: Progress, *, catch_up: bool = True) -> None:
        self._store = store
        self._progress = progress
        self.holdings: Holdings = store.holdings(progress, catch_up=catch_up)
        self.full = False
        """Whether new entries were left out for lack of room."""

    def held(self) -> Set[RevisionId]:
        return self.holdings.ids

    def shareable(self) -> Set[RevisionId]:
        return self.holdings.shared.keys()

    def seen(self) -> dict[str, int]:
        """Its vector clock, less what stays home, which no one else could ever catch up with."""
        home = self.holdings.personal | self.holdings.tainted
        return Counter(key for entry, key in self.holdings.shared.values() if entry not in home)

    def entry_of(self, revision: RevisionId) -> EntryId:
        return self.holdings.shared[revision][0]

    def load(self, ids: Collection[RevisionId]) -> list[Revision]:
        """Those that are still here and may leave, oldest first."""
        found = self._store.revisions(ids) if ids else []
        return [r for r in found if not (r.entry and r.entry.personal)]

    def receive(self, revisions: Collection[Revision]) -> list[Revision]:
        """Write them as one pack. Returns those that were taken in."""

        def write(visit: Visit) -> tuple[list[Revision], Holdings]:
            try:
                change = visit.receive(revisions, self._progress)
            except MemoryFull:
                self.full, known = True, visit.index.records()
                fitting = [r for r in revisions if r.entry_id in known or r.kind == Kind.PURGE]
                change = visit.receive(fitting, self._progress)
            return list(change.revisions), visit.holdings()

        taken, self.holdings = self._store.visit(write, self._progress, create=True, catch_up=False)
        return taken


def admissible(offered: Collection[Revision], accepted: Set[str]) -> list[Revision]:
    """The revisions by accepted keys, and the versions that those have replaced.

    A replaced version is never served. Without it, an edit would seem to be at odds with the very
    text that it came from.
    """
    by_id = {revision.id: revision for revision in offered}
    waiting = [revision for revision in by_id.values() if revision.key in accepted]
    taken = {revision.id: revision for revision in waiting}
    while waiting:
        child = waiting.pop()
        for parent in filter(None, map(by_id.get, child.parents if child.can_be_head else ())):
            if parent.can_be_head and parent.entry_id == child.entry_id and parent.id not in taken:
                taken[parent.id] = parent
                waiting.append(parent)
    return sorted(taken.values(), key=lambda revision: revision.order)
