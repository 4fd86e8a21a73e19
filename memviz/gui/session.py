"""The open repository as the window sees it: one view, one selection, one filter.

Every pane draws from here and listens to its signals. Reading happens in jobs, so nothing here
touches the disk on the GUI thread.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from memviz.actions.budget import Usage
from memviz.actions.memory import Memory, View
from memviz.actions.watch import Watcher
from memviz.gui.facets import Census, Facet, Narrowing
from memviz.gui.graph.places import Place
from memviz.gui.jobs import MOST_AT_ONCE, Job, JobQueue, right_of_way
from memviz.gui.lifetimes.clock import NoteClock
from memviz.gui.saved_places import load_places, save_places
from memviz.gui.sieve import Sieve, prepare_search
from memviz.gui.snapshot import FINDING_LINKS, Snapshot, Snapshotter, find_links
from memviz.model.conflict import Conflict
from memviz.model.entry import EntryId
from memviz.model.progress import Progress
from memviz.model.table import Table
from memviz.recall.edges import Edge
from memviz.recall.filters import parse_filter
from memviz.recall.served import Served
from memviz.review.queue import Item

_WARM_AFTER_MS = 1000
_NOBODY = Census(Table())


class Page(StrEnum):
    GRAPH = "graph"
    LIST = "list"
    REVIEW = "review"
    CONFLICTS = "conflicts"
    HEALTH = "health"
    TRASH = "trash"
    CONVERSATIONS = "conversations"

    @property
    def inspected(self) -> bool:
        """Whether the inspector stands beside it."""
        return self not in (Page.REVIEW, Page.CONFLICTS, Page.CONVERSATIONS)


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
        self.warming = JobQueue(self)
        """What nothing waits for: a large memory's first search for words and for inferred links,
        and letting go of the last repository."""
        self.sieve = Sieve(self)
        self.clock = NoteClock(self)
        self.folder = Path()
        self.failure: str | None = None
        """Why the repository could not be read, the last time that it was tried."""
        self.page = Page.GRAPH
        self.selection: tuple[EntryId, ...] = ()
        self.narrowing = Narrowing()
        self.reviewable: set[EntryId] = set()
        """The matches, and the proposed entries and offered notes that pass the same filter."""
        self.conflicts: list[Conflict] = []
        """Those with an entry that passes the filter."""
        self._selected: tuple[object, object, list[Served]] = None, None, []
        self._snapshotter: Snapshotter | None = None
        self._snapshot: Snapshot | None = None
        self._watcher: Watcher | None = None
        self._opening: Job[tuple[Snapshotter, Snapshot, dict[EntryId, Place]]] | None = None
        self._refreshing: Job[Snapshot] | None = None
        self._stirred_again = False
        self._linked = False
        """The first search for inferred links is over, so the next ones will be quick."""
        self._warming_due = QTimer(self, singleShot=True, interval=_WARM_AFTER_MS)
        self._warming_due.timeout.connect(self._warm_up)
        self.sieve.caught_up.connect(self._announce_matches)
        for queue in self.warming, self.sieve.jobs:
            queue.failed.connect(self.lookups.failed)
        self._stirred.connect(self.refresh)
        self.clock.due.connect(self.refresh)
        self.jobs.changed.connect(self._follow_up)

    @property
    def ready(self) -> bool:
        return self._snapshot is not None

    @property
    def idle(self) -> bool:
        queues = self.jobs, self.lookups, self.warming, self.sieve.jobs
        return all(queue.idle for queue in queues) and not self._warming_due.isActive()

    @property
    def blank(self) -> bool:
        """Whether no folder has been chosen yet."""
        return self.folder == Path()

    @property
    def has_memory(self) -> bool:
        return self._snapshotter is not None

    @property
    def memory(self) -> Memory:
        assert self._snapshotter, "no repository is open"
        return self._snapshotter.memory

    @property
    def now(self) -> datetime:
        return self.memory.clock()

    @property
    def view(self) -> View:
        assert self._snapshot, "no repository is open"
        return self._snapshot.view

    @property
    def edges(self) -> Sequence[Edge]:
        return self._snapshot.web.edges if self._snapshot else ()

    @property
    def cards(self) -> Mapping[EntryId, Item]:
        """The review queue, in its order."""
        return self._snapshot.cards if self._snapshot else {}

    @property
    def queue(self) -> Iterable[Item]:
        return self.cards.values()

    @property
    def waiting(self) -> Set[EntryId]:
        """The entries with a card that is more than routine."""
        return self._snapshot.waiting if self._snapshot else frozenset()

    @property
    def doubted(self) -> Sequence[Served]:
        """The worst first."""
        return self._snapshot.doubted if self._snapshot else ()

    @property
    def usage(self) -> Usage | None:
        return self._snapshot.usage if self._snapshot else None

    @property
    def pointers(self) -> object:
        return self._snapshot.pointers if self._snapshot else None

    @property
    def census(self) -> Census:
        return self._snapshot.census if self._snapshot else _NOBODY

    @property
    def matches(self) -> set[EntryId]:
        return self.sieve.matches

    @property
    def counts(self) -> Counter[Facet]:
        return self.sieve.counts

    @property
    def proposed(self) -> Mapping[EntryId, Served]:
        return self.view.proposed if self.ready else {}

    @property
    def entries(self) -> Table[EntryId, Served]:
        return self.view.entries if self.ready else _NOBODY.entries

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
        return list(map(self.entries.__getitem__, self.matches))

    @property
    def selected(self) -> list[Served]:
        """Every pane asks, and it may be all of a large memory."""
        selection, on_page = self.selection, self.on_page
        if selection is not self._selected[0] or on_page is not self._selected[1]:
            self._selected = selection, on_page, list(map(on_page.__getitem__, selection))
        return self._selected[2].copy()

    def find(self, entry: EntryId) -> Served | None:
        """Wherever it is: in the memory, in the trash, or only proposed."""
        return self.entries.get(entry) or self.trash.get(entry) or self.proposed.get(entry)

    def open(self, folder: Path, then: Callable[[], object] | None = None) -> None:
        def work(progress: Progress) -> tuple[Snapshotter, Snapshot, dict[EntryId, Place]]:
            snapshotter = Snapshotter(Memory(folder))
            places = load_places(snapshotter.memory)
            # A first layout goes by all the links.
            return snapshotter, snapshotter.take(progress, hurried=bool(places)), places

        def done(result: tuple[Snapshotter, Snapshot, dict[EntryId, Place]]) -> None:
            self._snapshotter, snapshot, places = result
            self.folder = self.memory.root
            self.opened.emit(places)
            self._show(snapshot)
            if len(snapshot.view.entries) > MOST_AT_ONCE:
                # Drawing comes first. A watcher begins with a look at everything, so can wait.
                self._warming_due.start()
            else:
                self._watch()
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
        snapshotter, hurried = self._snapshotter, not self._linked
        assert snapshotter, "no repository is open"

        def done(snapshot: Snapshot) -> None:
            if snapshotter is self._snapshotter:
                self._show(snapshot)
                then()

        def failed(reason: str) -> None:
            if snapshotter is self._snapshotter:
                self._fail(reason)
                then()

        work = partial(snapshotter.take, hurried=hurried)
        return self.jobs.start(Job(title, work, done, failed, cancellable))

    def save_places(self, places: Mapping[EntryId, Place]) -> None:
        if self.has_memory:
            memory = self.memory
            self.jobs.start(
                Job("Saving positions", lambda _: save_places(memory, places), cancellable=False)
            )

    def select(self, ids: Iterable[str]) -> None:
        selection = tuple(map(EntryId, filter(self.on_page.keys().__contains__, ids)))
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def narrow(self, narrowing: Narrowing) -> None:
        self.narrowing = narrowing
        self.sieve.sift(self.census, narrowing)
        self._announce_matches()

    def turn_to(self, page: Page) -> None:
        self.page = page
        self.select(self.selection)
        self.page_changed.emit()

    def close(self) -> None:
        """Writes that were asked for are finished first."""
        if self._watcher:
            self._watcher.stop()
        self.clock.stop()
        self._warming_due.stop()
        for queue in self.warming, self.sieve.jobs, self.lookups, self.jobs:
            queue.close()

    def _leave(self) -> None:
        for queue in self.jobs, self.lookups, self.warming:
            queue.cancel()
        self.clock.stop()
        if self._snapshotter:
            right_of_way.claim()
            work = partial(_let_go, self._watcher, [self._snapshotter, self._snapshot])
            self.warming.start(Job(f"Closing {self.folder.name}", work, cancellable=False))
        self._snapshotter = self._snapshot = self._watcher = self._opening = self._refreshing = None
        self._linked = False
        self._warming_due.stop()

    def _show(self, snapshot: Snapshot) -> None:
        before = self._snapshot
        unchanged = before and before.edition is snapshot.edition and not self.failure
        self._snapshot, self.failure = snapshot, None
        if self._watcher:
            self._watcher.follow(snapshot.web.sources)
        self._linked |= snapshot.web.complete
        if not unchanged:
            self._publish()
        elif before and before.web is not snapshot.web:
            self.updated.emit()
            self.selection_changed.emit()
        self.clock.follow(self.memory, snapshot.view)
        self.reloaded.emit()

    def _watch(self) -> None:
        assert self._snapshot, "no repository is open"
        self._watcher = Watcher(self.memory, self._stirred.emit, self.logged.emit)
        self._watcher.follow(self._snapshot.web.sources)

    def _warm_up(self) -> None:
        def done(_: object) -> None:
            self._linked = True
            self.refresh()

        self._watch()
        entries = self.view.entries
        self.warming.start(Job("Preparing the search", partial(prepare_search, entries)))
        if not self._linked:
            self.warming.start(Job(FINDING_LINKS, partial(find_links, entries), done))

    def _announce_matches(self) -> None:
        self._follow_matches()
        self.narrowed.emit()
        # A key must not act on what the filter has just hidden.
        if self.page is Page.TRASH:
            shown = {served.id for served in self.shown}
        else:
            shown = self.reviewable if self.page is Page.REVIEW else self.matches
        self.select(filter(shown.__contains__, self.selection))

    def _follow_matches(self) -> None:
        offered = {entry: served for entry, served in self.trash.items() if served.offered}
        others = self.narrowing.apply({**self.proposed, **offered})
        self.reviewable = passing = self.matches | others if others else self.matches
        conflicts = self.view.conflicts if self.ready else ()
        self.conflicts = [one for one in conflicts if not passing.isdisjoint(one.entries)]

    def _publish(self) -> None:
        self.selection = tuple(filter(self.on_page.__contains__, self.selection))
        self.sieve.sift(self.census, self.narrowing)
        self._follow_matches()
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


def _let_go(watcher: Watcher | None, remains: list[object], _: Progress) -> None:
    """A watcher is slow to stop and a large memory slow to free, so a job does both."""
    if watcher:
        watcher.stop()
    remains.clear()
