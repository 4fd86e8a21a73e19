"""Keeps every entry's place, and runs the layout for those that need one."""

from collections.abc import Iterable, Mapping, Sequence, Set
from functools import partial
from itertools import filterfalse

from PySide6.QtCore import QObject, Signal

from memviz.gui.graph.layout import LABEL, lay_out
from memviz.gui.graph.places import Place
from memviz.gui.jobs import Job, JobQueue
from memviz.model.entry import EntryId
from memviz.model.progress import Progress
from memviz.recall.edges import Edge

_MOST_REMEMBERED = 300
_FLOOD = 20


class Placer(QObject):
    moved = Signal()
    """`places` has changed."""
    status_changed = Signal()
    """`busy` or `trouble` has changed."""

    def __init__(self, jobs: JobQueue, parent: QObject) -> None:
        super().__init__(parent)
        self.places: dict[EntryId, Place] = {}
        """Includes entries that have gone, so that one that comes back finds its place.

        It is replaced and never changed, so that a job can read it.
        """
        self.trouble: str | None = None
        """Why the last layout did not finish."""
        self._jobs = jobs
        self._job: Job[dict[EntryId, Place]] | None = None
        self._topics: dict[EntryId, str] = {}
        self._former_topics: dict[EntryId, str] = {}
        """Of entries that have gone."""
        self._edges: Sequence[Edge] = ()
        self._displaced: set[EntryId] = set()
        """Entries that keep their old place only until the layout has a new one."""
        jobs.changed.connect(self._notice_cancellation)

    @property
    def busy(self) -> bool:
        return self._job is not None

    def reset(self, places: Mapping[EntryId, Place]) -> None:
        self.places = dict(places)
        self._topics, self._former_topics, self._displaced = {}, {}, set()
        self.run()

    def set_entries(self, topics: dict[EntryId, str], edges: Sequence[Edge]) -> None:
        self._edges = edges
        # A stream of changes that move nothing must not keep a long layout from ever finishing.
        if topics is self._topics or topics == self._topics:
            return
        before, former = self._topics, self._former_topics
        if before or former:
            changed = [entry for entry, topic in topics.items() if before.get(entry) != topic]
            self._displaced.update(
                entry
                for entry in changed
                if (before.get(entry) or former.pop(entry, topics[entry])) != topics[entry]
            )
            former |= {e: before[e] for e in filterfalse(topics.__contains__, before)}
        self._topics = topics
        arrivals = len(self._unplaced())
        if arrivals >= max(_FLOOD, 2 * (len(topics) - arrivals)):
            # So little of the old picture would be left that it is not worth building around.
            self.start_over()
        else:
            self.run()

    def put(self, places: Mapping[EntryId, Place]) -> None:
        self.places = {**self.places, **places}
        self._displaced.difference_update(places)
        self.moved.emit()

    def unpin(self, entries: Iterable[EntryId]) -> None:
        """Have the layout seat these entries with their topics."""
        known = filter(self.places.__contains__, entries)
        freed = {entry: self.places[entry]._replace(pinned=False) for entry in known}
        self.places = self.places | freed
        self._displaced.update(freed)
        self.moved.emit()
        self.run()

    def start_over(self) -> None:
        self._displaced.update(self.places)
        self.run()

    def run(self) -> None:
        """Lay out whatever needs it, overtaking a layout under way."""
        if self._job:
            self._job.cancel()
        self._job = self.trouble = None
        self._displaced = {entry for entry in self._displaced if not self._is_pinned(entry)}
        if self._unplaced() or not self._topics.keys().isdisjoint(self._displaced):
            work = partial(_lay_out, self._topics, self._edges, self.places, set(self._displaced))
            self._job = self._jobs.start(Job(LABEL, work, self._adopt, self.fail))
        self.status_changed.emit()

    def _unplaced(self) -> list[EntryId]:
        return list(filterfalse(self.places.__contains__, self._topics))

    def _is_pinned(self, entry: EntryId) -> bool:
        return entry in self.places and self.places[entry].pinned

    def _adopt(self, found: dict[EntryId, Place]) -> None:
        # The user may have pinned an entry while the layout ran.
        places = self.places.copy()
        for entry in filterfalse(self._is_pinned, self._displaced):
            places.pop(entry, None)
        places |= found | {entry: places[entry] for entry in found.keys() & places.keys()}
        for entry in list(filterfalse(self._topics.__contains__, places))[:-_MOST_REMEMBERED]:
            del places[entry]
        self.places = places
        self._displaced.clear()
        self._job = None
        self.moved.emit()
        self.status_changed.emit()

    def fail(self, reason: str) -> None:
        self._job, self.trouble = None, reason
        self.status_changed.emit()

    def _notice_cancellation(self) -> None:
        if self._job and self._job.cancelled:
            self.fail("It was cancelled.")


def _lay_out(
    topics: Mapping[EntryId, str],
    edges: Sequence[Edge],
    places: Mapping[EntryId, Place],
    displaced: Set[EntryId],
    progress: Progress,
) -> dict[EntryId, Place]:
    kept = {entry: place for entry, place in places.items() if entry not in displaced}
    return lay_out(topics, edges, kept, progress)
