"""The two factors of BM25, read from the word index.

FTS5's own bm25() gives only their total, and no weight at all to a word in half of a small store.
From that one can tell neither which words matched nor whether the best match is any good.
"""

import math
import sqlite3
from collections.abc import Collection, Iterable, Mapping

from memviz.model.entry import EntryId
from memviz.recall.cache import CacheDamaged
from memviz.recall.thesaurus import Phrase

_OF_A_TERM = """
SELECT doc, sum(CASE col WHEN 'title' THEN 2.0 WHEN 'paths' THEN 0.7 ELSE 1.0 END)
FROM occurrences WHERE term = ? GROUP BY doc
"""
_OF_A_PHRASE = "SELECT rowid, 1 FROM terms WHERE terms MATCH ?"
_SATURATION = 1.2
_LENGTH_EFFECT = 0.5
# Rarity is judged as if the store had this many more entries: in a tiny one, nothing is common.
_UNSEEN_ENTRIES = 20


class Occurrences:
    """It remembers what it reads, so it serves one transaction."""

    def __init__(self, db: sqlite3.Connection, present: Collection[EntryId]) -> None:
        self._db = db
        query = "SELECT row, entry, size FROM entries WHERE typeof(size) = 'integer' AND size >= 0"
        rows = db.execute(query).fetchall()
        # Entries that this caller is not shown must not sway any score.
        self._absent = {row for row, entry, _ in rows if entry not in present}
        rows = [row for row in rows if row[0] not in self._absent]
        self.size = len(rows)
        self._rows = {row: (EntryId(entry), length) for row, entry, length in rows}
        self._usual_length = max(sum(length for _, _, length in rows), 1) / max(self.size, 1)
        self._found: dict[Phrase, dict[EntryId, float]] = {}

    def of(self, phrase: Phrase) -> Mapping[EntryId, float]:
        """The entries that have it. One mention, in an entry of the usual length, counts as 1."""
        if phrase not in self._found:
            found = ((row, times) for row, times in self._read(phrase) if row not in self._absent)
            self._found[phrase] = dict(self._strength(*one) for one in found)
        return self._found[phrase]

    def rarity(self, phrase: Phrase) -> float:
        """1 for what at most one entry says, and near 0 for what they all say."""
        total = self.size + _UNSEEN_ENTRIES
        return math.log(1 + total / max(len(self.of(phrase)), 1)) / math.log(1 + total)

    def _read(self, phrase: Phrase) -> Iterable[tuple[int, float]]:
        if len(phrase) == 1:
            return self._db.execute(_OF_A_TERM, phrase)
        return self._db.execute(_OF_A_PHRASE, (f'"{" ".join(phrase)}"',))

    def _strength(self, row: int, times: float) -> tuple[EntryId, float]:
        if row not in self._rows:
            raise CacheDamaged(f"row {row} has terms but no entry")
        entry_id, length = self._rows[row]
        bulk = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length / self._usual_length
        return entry_id, times * (_SATURATION + 1) / (times + _SATURATION * bulk)
