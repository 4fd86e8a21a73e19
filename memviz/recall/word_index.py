"""The tables of the word index, and what a process remembers of them between searches."""

import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Sequence, Set
from dataclasses import dataclass
from itertools import chain, filterfalse

from memviz.model.entry import DEFAULT_TOPIC, USUAL_TOPICS, Entry, EntryId
from memviz.model.progress import Progress, tracked
from memviz.model.table import Table
from memviz.recall.cache import CacheDamaged, digest
from memviz.recall.words import terms

# The columns hold terms, not text, so all that is left to SQLite is to split them at spaces.
SCHEMA = """
CREATE TABLE entries (row INTEGER PRIMARY KEY, entry TEXT UNIQUE, digest BLOB, size INTEGER);
CREATE VIRTUAL TABLE terms USING fts5(title, content, labels, paths, phrasings, tokenize = 'ascii');
CREATE VIRTUAL TABLE occurrences USING fts5vocab(terms, instance)
"""

ABSENT = -1
"""The size of a row that is gone, or whose entry the caller is not shown."""

_WEIGHTS = 2.0, 1.0, 1.0, 0.7, 1.0
"""Of a mention, by column."""
_MENTIONS = """
SELECT doc, sum(CASE col WHEN 'title' THEN ? WHEN 'content' THEN ? WHEN 'labels' THEN ?
                WHEN 'paths' THEN ? ELSE ? END)
FROM occurrences WHERE term = ? GROUP BY doc
"""
_MOST_GAPS = 1_000_000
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


@dataclass(frozen=True, slots=True)
class Mentions:
    """The rows that have a term or a phrase, in order, and how much each makes of it."""

    rows: "array[int]"
    times: "array[float]"


class WordIndex:
    """Every method takes the transaction in which the tables are as this knows them."""

    def __init__(self, db: sqlite3.Connection) -> None:
        rows = db.execute("SELECT row, entry, size FROM entries ORDER BY row").fetchall()
        last = rows[-1][0] if rows else 0
        if last > len(rows) + _MOST_GAPS or not all(map(_is_sound, rows)):
            raise CacheDamaged("a row is not as it was written")
        self.entries: list[EntryId | None] = [None] * (last + 1)
        """By row. No row is used twice."""
        self.sizes = array("i", [ABSENT]) * (last + 1)
        """By row, the number of terms in the title and content."""
        self.shown: Table[EntryId, Entry] = Table()
        self.absent: set[int] = set()
        """The rows of entries that are spared, and not shown."""
        self._rows: dict[EntryId, int] = {}
        self._spared: Table[EntryId, Entry] = Table()
        self._unchecked: set[EntryId] = set()
        self._mentions: dict[str, Mentions] = {}
        self._in_text: dict[str, tuple[int, array[int]]] = {}
        for row, entry, _ in rows:
            self.entries[row], self._rows[entry] = entry, row
            self._unchecked.add(entry)

    def show(
        self,
        db: sqlite3.Connection,
        entries: Table[EntryId, Entry],
        spared: Table[EntryId, Entry],
        progress: Progress,
    ) -> bool:
        """Make the tables hold these, and of others only the `spared`. Says whether it wrote."""
        doubted = entries.differing(self.shown) | spared.differing(self._spared) | self._unchecked
        gone, new = self._compare(db, doubted, entries, spared)
        for entry_id in gone:
            row = self._rows.pop(entry_id)
            self.entries[row], self.sizes[row] = None, ABSENT
            self.absent.discard(row)
            db.execute("DELETE FROM entries WHERE row = ?", (row,))
            db.execute("DELETE FROM terms WHERE rowid = ?", (row,))
        if gone:
            self._in_text, self._mentions = {}, {}
        if not gone <= new:
            # FTS5 only marks a term as deleted. Merging its segments takes it out of the file.
            db.execute("INSERT INTO terms (terms) VALUES ('optimize')")
        for entry_id in tracked(sorted(new), "Indexing words", progress):
            self._add(db, entries[entry_id])
        self.shown, self._spared, self._unchecked = entries, spared, set()
        return bool(gone or new)

    def mentions(self, db: sqlite3.Connection, term: str) -> Mentions:
        """In any column, and in absent rows too."""
        if not (known := self._mentions.get(term)):
            known = self._read(db, _MENTIONS, *_WEIGHTS, term)
            if known.rows:
                self._mentions[term] = known
        return known

    def side_by_side(self, db: sqlite3.Connection, phrase: tuple[str, ...]) -> Mentions:
        query = "SELECT rowid, 1 FROM terms WHERE terms MATCH ?"
        return self._read(db, query, f'"{" ".join(phrase)}"')

    def saying(self, db: sqlite3.Connection, all_of: list[str], limit: int) -> Sequence[int]:
        """The first of the shown rows that have these in their title or content."""
        quoted, most = " ".join(f'"{term}"' for term in all_of), limit + len(self.absent)
        read, rows = self._in_text.get(quoted) or (0, array("i"))
        if read < most:
            query = "SELECT rowid, 1 FROM terms WHERE terms MATCH ? LIMIT ?"
            rows = self._read(db, query, f"{{title content}}: ({quoted})", most).rows
            if rows and len(all_of) == 1:
                self._in_text[quoted] = most, rows
        if self.absent:
            return list(filterfalse(self.absent.__contains__, rows))[:limit]
        return rows[:limit]

    def _read(self, db: sqlite3.Connection, query: str, *values: object) -> Mentions:
        found = db.execute(query, values).fetchall()
        rows, times = zip(*found, strict=True) if found else ((), ())
        within = not rows or (min(rows) > 0 and max(rows) < len(self.entries))
        if not (within and all(map(self.entries.__getitem__, rows))):
            raise CacheDamaged("a row has terms but no entry")
        return Mentions(array("i", rows), array("d", times))

    def _compare(
        self,
        db: sqlite3.Connection,
        doubted: Set[EntryId],
        entries: Table[EntryId, Entry],
        spared: Table[EntryId, Entry],
    ) -> tuple[set[EntryId], set[EntryId]]:
        """The entries whose rows are to go, and those that need one. The rest are marked."""
        query = "SELECT entry, digest, size FROM entries"
        if len(doubted) >= len(self._rows):
            stored = db.execute(query).fetchall()
        else:
            query += " WHERE entry = ?"
            stored = [row for entry in doubted for row in db.execute(query, (entry,))]
        gone, kept = set(), set()
        for entry_id, written, size in stored:
            row, entry = self._rows.get(entry_id), entries.get(entry_id)
            if row is None or not isinstance(size, int):
                raise CacheDamaged("a row is not as it was written")
            if entry and digest(fields(entry)) == written:
                self.sizes[row] = size
                self.absent.discard(row)
                kept.add(entry_id)
            elif not entry and entry_id in spared:
                self.sizes[row] = ABSENT
                self.absent.add(row)
            else:
                gone.add(entry_id)
        return gone, {entry_id for entry_id in doubted - kept if entry_id in entries}

    def _add(self, db: sqlite3.Connection, entry: Entry) -> None:
        texts, row = fields(entry), len(self.entries)
        columns = [terms(text) for text in texts]
        said = {*columns[0], *columns[1]}
        db.execute(
            "INSERT INTO entries VALUES (?, ?, ?, ?)", (row, entry.id, digest(texts), len(said))
        )
        db.execute(
            "INSERT INTO terms (rowid, title, content, labels, paths, phrasings)"
            " VALUES (?, ?, ?, ?, ?, ?)",
            (row, *map(" ".join, columns)),
        )
        self.entries.append(entry.id)
        self.sizes.append(len(said))
        self._rows[entry.id] = row
        for term in said if self._in_text else ():
            most, rows = self._in_text.get(f'"{term}"') or (0, array("i"))
            if len(rows) < most:
                rows.append(row)
        times: dict[str, float] = defaultdict(float)
        for weight, column in zip(_WEIGHTS, columns, strict=True) if self._mentions else ():
            for term in filter(self._mentions.__contains__, column):
                times[term] += weight
        for term, total in times.items():
            self._mentions[term].rows.append(row)
            self._mentions[term].times.append(total)


def _is_sound(row: tuple[object, object, object]) -> bool:
    match row:
        case int(number), str(), int(size):
            return number > 0 and 0 <= size < 2**31
    return False
