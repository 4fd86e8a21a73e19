"""Finding entries by their words and meaning, through indexes that follow what they are shown."""

import math
import sqlite3
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from memviz import __version__
from memviz.model.entry import Entry, EntryId
from memviz.model.progress import Progress, silent
from memviz.model.table import Table
from memviz.recall.cache import Cache, Recollection, storable
from memviz.recall.clues import read_task
from memviz.recall.match import Match
from memviz.recall.postings import Postings
from memviz.recall.vectors import Vectors
from memviz.recall.word_index import SCHEMA, WordIndex, text_terms

T = TypeVar("T")

VERSION = f"3 {__version__}"
"""Raise the number when the tables change, or the terms that `words` makes of a text."""

_CANDIDATES = 12
_MIN_SHARED_TERMS = 2
_MIN_LIKENESS = 0.2
_MIN_COSINE = 0.55


class SearchIndex:
    """Threads can share one. Its file is in `folder`; with no folder, it keeps to memory."""

    def __init__(self) -> None:
        self._cache = Cache("words.sqlite", SCHEMA, lambda: VERSION)
        self._known: Recollection[WordIndex] = Recollection()
        self.vectors = Vectors()
        self._spared: Table[EntryId, Entry] = Table()

    def spare(self, entries: Table[EntryId, Entry]) -> None:
        """These are alive, so their rows outlast a search by a caller who is not shown them."""
        self._spared = self.vectors.spared = entries

    def closest(
        self, entry: Entry, entries: Mapping[EntryId, Entry], folder: Path | None, limit: int = 3
    ) -> list[EntryId]:
        """The others most like `entry`, best first. None that is not really close."""
        space = self.vectors.space(entries, folder)
        cosines = space.like_entry(entry) if space else {}
        alike = [i for i, cosine in cosines.items() if cosine >= _MIN_COSINE and i != entry.id]

        def rank(index: Postings) -> list[EntryId]:
            own = set(text_terms(entry))
            likeness = {
                other: _likeness(own, set(text_terms(entries[other])), index)
                for other in index.resembling(entry, max(limit, _CANDIDATES))
            }
            close = {*alike, *(other for other in likeness if likeness[other] >= _MIN_LIKENESS)}
            return sorted(close, key=lambda i: (-likeness.get(i, 0) - cosines.get(i, 0), i))[:limit]

        return self._search(entries, folder, silent, lambda *index: rank(Postings(*index)))

    def follow(
        self, entries: Mapping[EntryId, Entry], folder: Path | None, progress: Progress = silent
    ) -> None:
        """Index these now, and take the words of others and of older texts out of the file."""
        self._search(entries, folder, progress, lambda *_: None)

    def has_others(self, entries: Mapping[EntryId, Entry], folder: Path | None) -> bool:
        """Whether the file has words of entries that are gone. Quicker than a first `follow`."""
        query = "SELECT entry FROM entries"
        rows = self._cache.run(folder, lambda db: db.execute(query).fetchall())
        return any(entry not in entries and entry not in self._spared for (entry,) in rows)

    def matches(
        self,
        texts: Sequence[str],
        among: Collection[EntryId],
        entries: Mapping[EntryId, Entry],
        folder: Path | None,
    ) -> list[dict[EntryId, Match]]:
        """For each text, those `among` the entries that share most with it."""
        # These bring numpy, which only a search for a task needs.
        from memviz.recall.matching import match
        from memviz.recall.occurrences import Occurrences

        tasks = [read_task(text) for text in texts]

        def look_up(db: sqlite3.Connection, words: WordIndex) -> list[dict[EntryId, Match]]:
            index = Occurrences(db, words)
            return [match(task, index, among, entries) for task in tasks]

        return self._search(entries, folder, silent, look_up)

    def _search(
        self,
        entries: Mapping[EntryId, Entry],
        folder: Path | None,
        progress: Progress,
        ask: Callable[[sqlite3.Connection, WordIndex], T],
    ) -> T:
        shown, spared = Table.of(entries), self._spared
        stored = storable(shown)

        def showing(db: sqlite3.Connection, some: Table[EntryId, Entry]) -> WordIndex:
            index = self._known.take(db) or WordIndex(db)
            self._known.keep(db, index, wrote=index.show(db, some, spared, progress))
            return index

        # One transaction, as another process may be showing the index other entries.
        def work(db: sqlite3.Connection) -> T:
            return ask(db, showing(db, shown))

        if len(stored) == len(entries):
            return self._cache.run(folder, work)
        return self._cache.run_apart(folder, lambda db: showing(db, stored), work)


def _likeness(one: set[str], other: set[str], index: Postings) -> float:
    """The cosine of two sets of terms, in which a rare term counts for more."""
    if len(one & other) < min(_MIN_SHARED_TERMS, len(one), len(other)):
        return 0
    shared, own, theirs = (math.fsum(map(index.rarity, some)) for some in (one & other, one, other))
    return shared / math.sqrt(own * theirs)
