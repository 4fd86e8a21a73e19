"""The tables of the word index, and the search in them for entries that resemble one."""

import heapq
import math
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Mapping
from itertools import chain

from memviz.model.entry import DEFAULT_TOPIC, USUAL_TOPICS, Entry, EntryId
from memviz.model.progress import Progress, tracked
from memviz.recall.cache import CacheDamaged
from memviz.recall.words import terms

# The columns hold terms, not text, so all that is left to SQLite is to split them at spaces.
SCHEMA = """
CREATE TABLE entries (row INTEGER PRIMARY KEY, entry TEXT, digest BLOB, size INTEGER);
CREATE VIRTUAL TABLE terms USING fts5(title, content, labels, paths, phrasings, tokenize = 'ascii');
CREATE VIRTUAL TABLE occurrences USING fts5vocab(terms, instance)
"""

# One search follows this many postings, the rarest terms first, however large the store is.
_BUDGET = 1500
_MOST_TERMS = 400
_MOST_COMMON_TERMS = 12
_MOST_OF_A_CROWD = 24
_KINDS_OF_ENTRY = *USUAL_TOPICS, DEFAULT_TOPIC, "modules"


def fields(entry: Entry) -> tuple[str, ...]:
    # `modules/billing` names a subject. `modules` and `conventions` only sort entries into kinds.
    family, _, subject = entry.topic.partition("/")
    topic = subject if family.casefold() in _KINDS_OF_ENTRY else entry.topic
    labels = " ".join((topic, *entry.tags))
    attached = ((attachment.name, attachment.text) for attachment in entry.attachments)
    phrasings = "\n".join(chain(*entry.phrasings, *attached))
    return entry.title, entry.content, labels, " ".join(entry.paths), phrasings


def text_terms(entry: Entry) -> list[str]:
    """The terms of the title and the content, once each and in order."""
    return list(dict.fromkeys(terms(f"{entry.title}\n{entry.content}")))


def update(
    db: sqlite3.Connection,
    entries: Mapping[EntryId, Entry],
    digests: Mapping[EntryId, bytes],
    spared: Collection[EntryId],
    progress: Progress,
) -> None:
    """Make the tables hold these entries, and of any others only those that are `spared`."""
    rows = db.execute("SELECT row, entry, digest FROM entries").fetchall()
    kept = {entry for _, entry, digest in rows if digests.get(entry) == digest or entry in spared}
    if gone := [(row,) for row, entry, _ in rows if entry not in kept]:
        db.executemany("DELETE FROM entries WHERE row = ?", gone)
        db.executemany("DELETE FROM terms WHERE rowid = ?", gone)
        # FTS5 only marks a term as deleted. Merging its segments is what takes it out of the file.
        db.execute("INSERT INTO terms (terms) VALUES ('optimize')")
    for entry_id in tracked(sorted(entries.keys() - kept), "Indexing words", progress):
        columns = [terms(field) for field in fields(entries[entry_id])]
        values = entry_id, digests[entry_id], len({*columns[0], *columns[1]})
        row = db.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?)", values).lastrowid
        db.execute(
            "INSERT INTO terms (rowid, title, content, labels, paths, phrasings)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            (row, *map(" ".join, columns)),
        )


class Postings:
    """Which entries use which terms. It remembers what it reads, so it serves one transaction."""

    def __init__(self, db: sqlite3.Connection, present: Collection[EntryId]) -> None:
        self._db = db
        self._present = present
        rows = db.execute("SELECT row, entry FROM entries")
        self._absent = {row for row, entry in rows if entry not in present}
        self._using: dict[str, list[int]] = {}
        self._rows: dict[int, tuple[EntryId, float]] = {}

    def rarity(self, term: str) -> float:
        return math.log(1 + len(self._present) / max(len(self._rows_using(term)), 1))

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
                for row in self._match(common, _MOST_OF_A_CROWD):
                    scores[row] += sum(map(self.rarity, common))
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

    def _rows_using(self, term: str) -> list[int]:
        if term not in self._using:
            self._using[term] = self._match([term], _BUDGET + 1)
        return self._using[term]

    def _match(self, all_of: list[str], limit: int) -> list[int]:
        quoted = " ".join(f'"{term}"' for term in all_of)
        query = "SELECT rowid FROM terms WHERE terms MATCH ? LIMIT ?"
        found = self._db.execute(
            query, (f"{{title content}}: ({quoted})", limit + len(self._absent))
        ).fetchall()
        return [row for (row,) in found if row not in self._absent][:limit]

    def _describe(self, row: int) -> tuple[EntryId, float]:
        """The entry in a row, and how far its length alone makes it share terms with others."""
        if row not in self._rows:
            query = "SELECT entry, size FROM entries WHERE row = ?"
            match self._db.execute(query, (row,)).fetchone():
                case (str(entry), int(size)) if entry in self._present and size > 0:
                    self._rows[row] = EntryId(entry), size**0.25
                case _:
                    raise CacheDamaged(f"row {row} has terms but no entry")
        return self._rows[row]
