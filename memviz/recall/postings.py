"""The search in the word index for entries that resemble one."""

import heapq
import math
import sqlite3
from collections import defaultdict
from collections.abc import Sequence

from memviz.model.entry import Entry, EntryId
from memviz.recall.cache import CacheDamaged
from memviz.recall.word_index import WordIndex, text_terms

# One search follows this many postings, the rarest terms first, however large the store is.
_BUDGET = 1500
_MOST_TERMS = 400
_MOST_COMMON_TERMS = 12
_MOST_OF_A_CROWD = 24


class Postings:
    """Which entries use which terms. It remembers what it reads, so it serves one transaction."""

    def __init__(self, db: sqlite3.Connection, index: WordIndex) -> None:
        self._db = db
        self._index = index
        self._using: dict[str, Sequence[int]] = {}

    def rarity(self, term: str) -> float:
        return math.log(1 + len(self._index.shown) / max(len(self._rows_using(term)), 1))

    def resembling(self, entry: Entry, limit: int) -> list[EntryId]:
        """The other entries that share most of its rarer terms, best first."""
        own = text_terms(entry)[:_MOST_TERMS]
        own.sort(key=lambda term: (len(self._rows_using(term)), term))
        scores: dict[int, float] = defaultdict(float)
        budget = _BUDGET
        for at, term in enumerate(own):
            rows = self._rows_using(term)
            budget -= len(rows)
            if budget < 0:
                # Terms that are each too common to follow may still be telling together.
                common = own[at : at + _MOST_COMMON_TERMS]
                together = sum(map(self.rarity, common))
                for row in self._index.saying(self._db, common, _MOST_OF_A_CROWD):
                    scores[row] += together
                break
            rarity = self.rarity(term)
            for row in rows:
                scores[row] += rarity
        ranked = []
        for row in heapq.nlargest(8 * limit, scores, key=scores.__getitem__):
            other, bulk = self._describe(row)
            if other != entry.id:
                ranked.append((-scores[row] / bulk, other))
        return [other for _, other in sorted(ranked)[:limit]]

    def _rows_using(self, term: str) -> Sequence[int]:
        if term not in self._using:
            self._using[term] = self._index.saying(self._db, [term], _BUDGET + 1)
        return self._using[term]

    def _describe(self, row: int) -> tuple[EntryId, float]:
        """The entry in a row, and how far its length alone makes it share terms with others."""
        entry, size = self._index.entries[row], self._index.sizes[row]
        if not entry or size <= 0:
            raise CacheDamaged(f"row {row} has terms but no entry")
        return entry, size**0.25
