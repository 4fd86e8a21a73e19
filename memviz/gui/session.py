"""The open repository as the window sees it: one view, one selection, one filter.

Every pane draws from here and listens to its signals. Reading happens in jobs, so nothing here
touches the disk on the GUI thread.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from memviz.actions.memory import Memory, View
from memviz.actions.watch import Watcher
from memviz.gui.facets import Facet, Narrowing
from memviz.gui.graph.places import Place
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.lifetimes.clock import NoteClock
from memviz.gui.saved_places import load_places, save_places
from memviz.model.conflict import Conflict
from memviz.model.entry import EntryId
from memviz.model.progress import Progress
from memviz.recall.edges import Edge, find_edges
from memviz.recall.filters import parse_filter
from memviz.recall.served import Served
from memviz.review.queue import Item, review_queue


class Page(StrEnum):
    GRAPH = "graph"
    LIST = "list"
    REVIEW = "review"
    CONFLICTS = "conflicts"
    TRASH = "trash"
    CONVERSATIONS = "conversations"

    @property
    def inspected(self) -> bool:
        """Whether the inspector stands beside it."""
        return self not in (Page.REVIEW, Page.CONFLICTS, Page.CONVERSATIONS)


@dataclass(frozen=True, slots=True)
class Snapshot:
    view: View
    edges: Sequence[Edge]
    queue: Sequence[Item]


class Session(QObject):
    opened = Signal(object)
    """With its saved places, just before the new repository's first `updated`."""
    updated = Signal()
    reloaded = Signal()
    """The repository was read again. Sources may have changed even if no verdict on them has."""
    logged = Signal()
    """An agent has called, in this process or another."""
    narrowed = Signal()
    selection_changed = Signal()
    page_changed = Signal()
    status_changed = Signal()
    """`folder` or `failure` has changed."""

    _stirred = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = JobQueue(self)
        """Whatever changes the store or the view, in order."""
        self.lookups = JobQueue(self)
        """Reads that may wait on git, and must not hold up a keystroke's write."""
        self.clock = NoteClock(self)
        self.folder = Path()
        self.failure: str | None = None
        """Why the repository could not be read, the last time that it was tried."""
        self.page = Page.GRAPH
        self.selection: tuple[EntryId, ...] = ()
        self.narrowing = Narrowing()
        self.matches: set[EntryId] = set()
        self.counts: Counter[Facet] = Counter()
        self._memory: Memory | None = None
        self._snapshot: Snapshot | None = None
        self._watcher: Watcher | None = None
        self._opening: Job[tuple[Memory, Snapshot, dict[EntryId, Place]]] | None = None
        self._refreshing: Job[Snapshot] | None = None
        self._stirred_again = False
        self._stirred.connect(self.refresh)
        self.clock.due.connect(self.refresh)
        self.jobs.changed.connect(self._follow_up)

    @property
    def ready(self) -> bool:
        return self._snapshot is not None

    @property
    def blank(self) -> bool:
        """Whether no folder has been chosen yet."""
        return self.folder == Path()

    @property
    def has_memory(self) -> bool:
        return self._memory is not None

    @property
    def memory(self) -> Memory:
        assert self._memory, "no repository is open"
        return self._memory

    @property
    def now(self) -> datetime:
        return self.memory.clock()

    @property
    def view(self) -> View:
        assert self._snapshot, "no repository is open"
        return self._snapshot.view

    @property
    def edges(self) -> Sequence[Edge]:
        return self._snapshot.edges if self._snapshot else ()

    @property
    def queue(self) -> Sequence[Item]:
        return self._snapshot.queue if self._snapshot else ()

    @property
    def conflicts(self) -> list[Conflict]:
        """Those with an entry that passes the filter."""
        conflicts, passing = self.view.conflicts if self.ready else (), self.reviewable
        return [one for one in conflicts if not passing.isdisjoint(one.entries)]

    @property
    def reviewable(self) -> set[EntryId]:
        """The matches, and the proposed entries and offered notes that pass the same filter."""
        offered = [served for served in self.trash.values() if served.offered]
        return self.matches | self.narrowing.apply([*self.proposed.values(), *offered])[0]

    @property
    def proposed(self) -> Mapping[EntryId, Served]:
        return self.view.proposed if self.ready else {}

    @property
    def entries(self) -> Mapping[EntryId, Served]:
        return self.view.entries if self.ready else {}

    @property
    def trash(self) -> Mapping[EntryId, Served]:
        return self.view.trash if self.ready else {}

    @property
    def on_page(self) -> Mapping[EntryId, Served]:
        if self.page is Page.REVIEW and self.ready:
            return self.view.reviewable
        if self.page in (Page.CONFLICTS, Page.CONVERSATIONS):
            return {}
        return self.trash if self.page is Page.TRASH else self.entries

    @property
    def shown(self) -> list[Served]:
        """What passes the filter on this page. The sidebar's choices do not apply to the trash."""
        if self.page is Page.TRASH:
            return list(filter(parse_filter(self.narrowing.words), self.trash.values()))
        return [self.entries[entry] for entry in self.matches]

    @property
    def selected(self) -> list[Served]:
        return [self.on_page[entry] for entry in self.selection]

    def find(self, entry: EntryId) -> Served | None:
        """Wherever it is: in the memory, in the trash, or only proposed."""
        return self.entries.get(entry) or self.trash.get(entry) or self.proposed.get(entry)

    def open(self, folder: Path, then: Callable[[], object] | None = None) -> None:
        def work(progress: Progress) -> tuple[Memory, Snapshot, dict[EntryId, Place]]:
            memory = Memory(folder)
            return memory, _load(memory, None, progress), load_places(memory)

        def done(result: tuple[Memory, Snapshot, dict[EntryId, Place]]) -> None:
            self._memory, snapshot, places = result
            self._watcher = Watcher(self._memory, self._stirred.emit, self.logged.emit)
            self.folder = self._memory.root
            self.opened.emit(places)
            self._show(snapshot)
            if then:
                then()

        self._leave()
        self.folder, self.failure, self.narrowing = folder, None, Narrowing()
        self._publish()
        self._opening = self.jobs.start(Job(f"Opening {folder.name}", work, done, self._fail))

    def refresh(self) -> None:
        """Read the repository again. Requests that come while it does so add up to one more."""
        if self._refreshing in self.jobs.jobs:
            self._stirred_again = True
        elif self.ready:
            self._refreshing = self.reload("Updating")

    def reload(
        self, title: str, then: Callable[[], object] = lambda: None, *, cancellable: bool = True
    ) -> Job[Snapshot]:
        """Read the repository after the jobs already queued. `then` follows, even on failure."""
        memory, previous = self.memory, self._snapshot

        def done(snapshot: Snapshot) -> None:
            if memory is self._memory:
                self._show(snapshot)
                then()

        def failed(reason: str) -> None:
            if memory is self._memory:
                self._fail(reason)
                then()

        def work(progress: Progress) -> Snapshot:
            return _load(memory, previous, progress)

        return self.jobs.start(Job(title, work, done, failed, cancellable))

    def save_places(self, places: Mapping[EntryId, Place]) -> None:
        if memory := self._memory:
            self.jobs.start(
                Job("Saving positions", lambda _: save_places(memory, places), cancellable=False)
            )

    def select(self, ids: Iterable[str]) -> None:
        selection = tuple(EntryId(entry) for entry in ids if entry in self.on_page)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def narrow(self, narrowing: Narrowing) -> None:
        self.narrowing = narrowing
        self.matches, self.counts = narrowing.apply(self.entries.values())
        self.narrowed.emit()
        # A key must not act on what the filter has just hidden.
        shown = self.reviewable if self.page is Page.REVIEW else {s.id for s in self.shown}
        self.select(entry for entry in self.selection if entry in shown)

    def turn_to(self, page: Page) -> None:
        self.page = page
        self.select(self.selection)
        self.page_changed.emit()

    def close(self) -> None:
        """Writes that were asked for are finished first."""
        if self._watcher:
            self._watcher.stop()
        self.clock.stop()
        self.lookups.close()
        self.jobs.close()

    def _leave(self) -> None:
        self.jobs.cancel()
        self.lookups.cancel()
        self.clock.stop()
        if self._watcher:
            self._watcher.stop()
        self._memory = self._snapshot = self._watcher = self._opening = None

    def _show(self, snapshot: Snapshot) -> None:
        unchanged = snapshot == self._snapshot and not self.failure
        self._snapshot, self.failure = snapshot, None
        if self._watcher:
            self._watcher.follow(path for s in self.entries.values() for path in s.entry.paths)
        if not unchanged:
            self._publish()
        self.clock.follow(self.memory, snapshot.view)
        self.reloaded.emit()

    def _publish(self) -> None:
        self.selection = tuple(entry for entry in self.selection if entry in self.on_page)
        self.matches, self.counts = self.narrowing.apply(self.entries.values())
        for signal in self.updated, self.narrowed, self.selection_changed, self.status_changed:
            signal.emit()

    def _fail(self, reason: str) -> None:
        self.failure = reason
        self.status_changed.emit()

    def _follow_up(self) -> None:
        if self._opening and self._opening not in self.jobs.jobs:
            cancelled, self._opening = self._opening.cancelled, None
            if cancelled:
                self._fail("Opening it was cancelled.")
        if self._stirred_again and self._refreshing not in self.jobs.jobs:
            self._stirred_again = False
            self.refresh()


def _load(memory: Memory, previous: Snapshot | None, progress: Progress) -> Snapshot:
    view = memory.view(progress)
    queue = review_queue(view.reviewable)
    entries = [served.entry for served in view.entries.values()]
    if previous and entries == [served.entry for served in previous.view.entries.values()]:
        return Snapshot(view, previous.edges, queue)
    progress("Finding links", 0, 0)
    return Snapshot(view, find_edges(entries), queue)
