"""Which entries pass the filter. In a large memory, words are looked for in a job."""

from collections import Counter
from collections.abc import Set
from functools import partial

from PySide6.QtCore import QObject, Signal

from memviz.gui.facets import Census, Facet, Narrowing
from memviz.gui.jobs import MOST_AT_ONCE, Job, JobQueue, abandonable
from memviz.model.entry import EntryId
from memviz.model.progress import Progress
from memviz.model.table import Table
from memviz.recall.lookup import passing
from memviz.recall.served import Served

_SEARCHING = "Searching"

Found = Set[EntryId] | None
"""None is everything."""


class Sieve(QObject):
    caught_up = Signal()
    """A search has ended, and `matches` with it. Until then, the last one's findings stand."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = JobQueue(self)
        self.matches: set[EntryId] = set()
        """It is replaced and never changed, and only when it may differ."""
        self.counts: Counter[Facet] = Counter()
        self._census = Census(Table())
        self._narrowing = Narrowing()
        self._searched = "", self._census
        self._found: Found = None
        """What has the words last `_searched` for."""
        self._counted: object = None
        self._job: Job[Found] | None = None
        self._seeking = ""

    @property
    def busy(self) -> bool:
        """Whether `matches` are still those of earlier words."""
        return self._searched[0] != self._narrowing.words.strip()

    def sift(self, census: Census, narrowing: Narrowing) -> None:
        self._census, self._narrowing, words = census, narrowing, narrowing.words.strip()
        at_once = not words or len(census.entries) <= MOST_AT_ONCE
        if self._job and (at_once or words != self._seeking):
            self._job.cancel()
            self._job = None
        if self._searched != (words, census):
            if at_once:
                self._searched = words, census
                self._found = passing(census.entries, words=words)
            elif not self._job:
                self._start(words, census)
        self._count()

    def _start(self, words: str, census: Census) -> None:
        def done(found: Found) -> None:
            self._job, self._searched, self._found = None, (words, census), found
            self.sift(self._census, self._narrowing)
            self.caught_up.emit()

        job = Job(_SEARCHING, partial(_search, census.entries, words), done)
        self._job, self._seeking = self.jobs.start(job), words

    def _count(self) -> None:
        census, narrowing, found = self._census, self._narrowing, self._found
        if found is not None and not found:
            found = set(narrowing.recalled)
        if self._counted != (basis := (census, narrowing.facets, found)):
            self._counted = basis
            self.matches, self.counts = census.sift(narrowing.facets, found)


def prepare_search(entries: Table[EntryId, Served], progress: Progress) -> None:
    """The first search for any word reads every entry, and later ones do not."""
    _search(entries, "word", progress)


def _search(entries: Table[EntryId, Served], words: str, progress: Progress) -> Found:
    return abandonable(partial(passing, entries, words=words), _SEARCHING, progress)
