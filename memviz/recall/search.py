"""Finding entries by their words and meaning, through indexes that follow what they are shown."""

import math
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from memviz import __version__
from memviz.model.entry import Entry, EntryId
from memviz.model.progress import Progress, silent, tracked
from memviz.recall import postings
from memviz.recall.cache import Cache, Digests, Work, storable
from memviz.recall.clues import read_task
from memviz.recall.matching import Match, match
from memviz.recall.occurrences import Occurrences
from memviz.recall.postings import Postings, text_terms
from memviz.recall.vectors import Vectors

T = TypeVar("T")

VERSION = f"2 {__version__}"
"""Raise the number when the tables change, or the terms that `words` makes of a text."""

_CANDIDATES = 12
_MIN_SHARED_TERMS = 2
_MIN_LIKENESS = 0.2
_MIN_COSINE = 0.55


class SearchIndex:
    """Threads can share one. Its file is in `folder`; with no folder, it keeps to memory."""

    def __init__(self) -> None:
        self._cache = Cache("words.sqlite", postings.SCHEMA, lambda: VERSION)
        self._digests = Digests(postings.fields)
        self.vectors = Vectors()
        self._spared: frozenset[EntryId] = frozenset()

    def spare(self, entries: Collection[EntryId]) -> None:
        """These are alive, so their rows outlast a search by a caller who is not shown them."""
        self._spared = self.vectors.spared = frozenset(entries)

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

        return self._search(entries, folder, silent, lambda db: rank(Postings(db, entries)))

    def candidates(
        self,
        wanted: Collection[EntryId],
        entries: Mapping[EntryId, Entry],
        folder: Path | None,
        progress: Progress = silent,
    ) -> dict[EntryId, list[EntryId]]:
        """For each wanted entry, the few others worth reading beside it, best first."""

        def look_up(index: Postings) -> dict[EntryId, list[EntryId]]:
            return {
                entry_id: index.resembling(entries[entry_id], _CANDIDATES)
                for entry_id in tracked(wanted, "Finding similar entries", progress)
            }

        return self._search(entries, folder, progress, lambda db: look_up(Postings(db, entries)))

    def matches(
        self,
        texts: Sequence[str],
        among: Collection[EntryId],
        entries: Mapping[EntryId, Entry],
        folder: Path | None,
    ) -> list[dict[EntryId, Match]]:
        """For each text, those `among` the entries that share most with it."""
        tasks = [read_task(text) for text in texts]

        def look_up(db: sqlite3.Connection) -> list[dict[EntryId, Match]]:
            index = Occurrences(db, entries)
            return [match(task, index, among, entries) for task in tasks]

        return self._search(entries, folder, silent, look_up)

    def _search(
        self,
        entries: Mapping[EntryId, Entry],
        folder: Path | None,
        progress: Progress,
        ask: Work[T],
    ) -> T:
        digests, stored = self._digests.of(entries), storable(entries)
        spared = self._spared.difference(entries)

        # One transaction, as another process may be showing the index other entries.
        def work(db: sqlite3.Connection) -> T:
            postings.update(db, entries, digests, spared, progress)
            return ask(db)

        def store(db: sqlite3.Connection) -> None:
            postings.update(db, stored, {i: digests[i] for i in stored}, spared, progress)

        if len(stored) == len(entries):
            return self._cache.run(folder, work)
        return self._cache.run_apart(folder, store, work)


def _likeness(one: set[str], other: set[str], index: Postings) -> float:
    """The cosine of two sets of terms, in which a rare term counts for more."""
    if len(one & other) < min(_MIN_SHARED_TERMS, len(one), len(other)):
        return 0
    shared, own, theirs = (math.fsum(map(index.rarity, some)) for some in (one & other, one, other))
    return shared / math.sqrt(own * theirs)
