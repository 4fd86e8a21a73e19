"""Which entries pass the filter. In a large memory, words are looked for in a job."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from PySide6.QtCore import QObject, Signal

from memviz.gui.facets import Census, Facet, Narrowing
from memviz.gui.jobs import MOST_AT_ONCE, Job, JobQueue
from memviz.model.entry import EntryId
from memviz.model.progress import Progress, silent, tracked
from memviz.recall.filters import parse_filter
from memviz.recall.served import Served

_PLAIN = re.compile(r"[a-zA-Z0-9 ]+")


class Sieve(QObject):
    caught_up = Signal()
    """A search has ended, and `matches` with it. Until then, the last one's findings stand."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.jobs = JobQueue(self)
        self.matches: set[EntryId] = set()
        """It is replaced and never changed, and only when it may differ."""
        self.counts: Counter[Facet] = Counter()
        self._census = Census({})
        self._narrowing = Narrowing()
        self._searched = "", self._census
        self._found: set[EntryId] | None = None
        """What has the words last `_searched` for. None is everything."""
        self._counted: object = None
        self._job: Job[set[EntryId]] | None = None
        self._seeking = ""

    def sift(self, census: Census, narrowing: Narrowing) -> None:
        self._census, self._narrowing, words = census, narrowing, narrowing.words.strip()
        at_once = not words or len(census.entries) <= MOST_AT_ONCE
        if self._job and (at_once or words != self._seeking):
            self._job.cancel()
            self._job = None
        if self._searched != (words, census):
            if at_once:
                self._searched = words, census
                self._found = _search(words, census.entries, None, silent) if words else None
            elif not self._job:
                self._start(words, census)
        self._count()

    def _start(self, words: str, census: Census) -> None:
        earlier, then = self._searched
        typed_on = then is census and words.startswith(earlier) and _PLAIN.fullmatch(words)
        among = self._found if typed_on else None

        def done(found: set[EntryId]) -> None:
            self._job, self._searched, self._found = None, (words, census), found
            self.sift(self._census, self._narrowing)
            self.caught_up.emit()

        job = Job(
            "Searching", lambda progress: _search(words, census.entries, among, progress), done
        )
        self._job, self._seeking = self.jobs.start(job), words

    def _count(self) -> None:
        census, narrowing, found = self._census, self._narrowing, self._found
        if found is not None and not found:
            found = set(narrowing.recalled)
        if self._counted != (basis := (census, narrowing.facets, found)):
            self._counted = basis
            self.matches, self.counts = census.sift(narrowing.facets, found)


def _search(
    words: str,
    entries: Mapping[EntryId, Served],
    among: Iterable[EntryId] | None,
    progress: Progress,
) -> set[EntryId]:
    # A whole id matches, though its beginning did not.
    named = (EntryId(word) for word in words.split() if word in entries)
    ids, passes = entries.keys() if among is None else {*among, *named}, parse_filter(words)
    return {entry for entry in tracked(ids, "Searching", progress) if passes(entries[entry])}
