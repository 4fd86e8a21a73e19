"""The two factors of BM25, read from the word index.

FTS5's own bm25() gives only their total, and no weight at all to a word in half of a small store.
From that one can tell neither which words matched nor whether the best match is any good.
"""

import math
import sqlite3
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memviz.model.entry import EntryId
from memviz.recall.thesaurus import Phrase
from memviz.recall.word_index import ABSENT, WordIndex

_SATURATION = 1.2
_LENGTH_EFFECT = 0.5
# Rarity is judged as if the store had this many more entries: in a tiny one, nothing is common.
_UNSEEN_ENTRIES = 20


class Found(NamedTuple):
    rows: NDArray[np.int32]
    """In order."""
    strengths: NDArray[np.float64]
    """One mention, in an entry of the usual length, counts as 1."""


class Occurrences:
    """It remembers what it reads, so it serves one transaction."""

    def __init__(self, db: sqlite3.Connection, index: WordIndex) -> None:
        self._db = db
        self._index = index
        self.entries = index.entries
        """By row."""
        self.size = len(index.shown)
        # Entries that this caller is not shown must not sway any score.
        self._lengths = np.array(index.sizes)
        self._usual_length = max(int(self._lengths.clip(0).sum()), 1) / max(self.size, 1)
        self._found: dict[Phrase, Found] = {}

    def of(self, phrase: Phrase) -> Found:
        if phrase not in self._found:
            self._found[phrase] = self._read(phrase)
        return self._found[phrase]

    def count(self, phrase: Phrase) -> int:
        return len(self.of(phrase).rows)

    def rarity(self, phrase: Phrase) -> float:
        """1 for what at most one entry says, and near 0 for what they all say."""
        total = self.size + _UNSEEN_ENTRIES
        return math.log(1 + total / max(self.count(phrase), 1)) / math.log(1 + total)

    def among(self, phrase: Phrase, rows: NDArray[np.int32]) -> dict[EntryId, float]:
        """The strength of a phrase in those of some rows that have it."""
        found = self.of(phrase)
        if not len(found.rows):
            return {}
        places = np.searchsorted(found.rows, rows).clip(max=len(found.rows) - 1)
        places = places[found.rows[places] == rows]
        pairs = zip(found.rows[places].tolist(), found.strengths[places].tolist(), strict=True)
        return {entry: strength for row, strength in pairs if (entry := self.entries[row])}

    def _read(self, phrase: Phrase) -> Found:
        if len(phrase) == 1:
            mentions = self._index.mentions(self._db, phrase[0])
        else:
            mentions = self._index.side_by_side(self._db, phrase)
        rows, times = np.array(mentions.rows), np.array(mentions.times)
        shown = self._lengths[rows] != ABSENT
        rows, times = rows[shown], times[shown]
        bulk = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * self._lengths[rows] / self._usual_length
        return Found(rows, times * (_SATURATION + 1) / (times + _SATURATION * bulk))
