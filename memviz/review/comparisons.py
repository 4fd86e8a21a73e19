"""The detector's tables: each entry's gists, its neighbours, and the pairs of those that clash."""

import json
import sqlite3
from array import array
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import Any, NamedTuple

from memviz.model.conflict import ConflictType
from memviz.model.entry import Entry, EntryId
from memviz.model.table import Table
from memviz.recall.cache import CacheDamaged, digest
from memviz.review.rules.finding import Marks
from memviz.review.rules.gist import Gist, Ground

Pair = tuple[EntryId, EntryId]
"""Sorted."""

SCHEMA = """
CREATE TABLE compared (entry TEXT PRIMARY KEY, digest BLOB, by_meaning INTEGER, gists BLOB);
CREATE TABLE near (
    entry TEXT, gist INTEGER, rank INTEGER, other TEXT, PRIMARY KEY (entry, gist, other)
) WITHOUT ROWID;
CREATE INDEX near_by_other ON near (other);
CREATE TABLE chosen (entry TEXT, other TEXT, PRIMARY KEY (entry, other)) WITHOUT ROWID;
CREATE INDEX chosen_by_other ON chosen (other);
CREATE TABLE clashes (one TEXT, other TEXT, json TEXT, PRIMARY KEY (one, other)) WITHOUT ROWID
"""

NEAREST = 4
"""How many neighbours each gist keeps."""
_MOST_CHOSEN = 12
"""Of all its gists' neighbours. A long entry has hundreds of gists, and is slow to read."""
BY_MEANING = -1
"""In place of a gist's number, for a neighbour that vectors found."""

_LISTED = "(SELECT value FROM json_each(?1))"
_EITHER = f"entry IN {_LISTED} OR other IN {_LISTED}"
_RANK = "SELECT rank FROM near WHERE entry = ?1 AND gist = ?2 ORDER BY rank DESC LIMIT {}, 1"
_LAST_RANK = _RANK.format(NEAREST - 1)
_TRIM = f"DELETE FROM near WHERE entry = ?1 AND gist = ?2 AND rank <= ({_RANK.format(NEAREST)})"
_CHOOSE = f"""
INSERT INTO chosen SELECT entry, other FROM (
    SELECT entry, other, row_number() OVER (PARTITION BY entry ORDER BY max(rank) DESC, other) AS n
    FROM near WHERE entry IN {_LISTED} GROUP BY entry, other
) WHERE n <= {_MOST_CHOSEN}
"""


@dataclass(frozen=True, slots=True)
class Clash:
    type: ConflictType
    entries: Pair
    reason: str
    marks: Marks
    """For each entry, the spans of its content that differ and matter."""


class Near(NamedTuple):
    entry: EntryId
    gist: int
    """Its place among the entry's."""
    rank: int
    """The higher, the nearer."""
    other: EntryId


def as_read(entry: Entry) -> tuple[str, ...]:
    """All of an entry that bears on its clashes."""
    return *entry.text, "pointer" if entry.pointer else ""


class Comparisons:
    """For one transaction. Two entries have been compared if either has chosen the other."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._changed: dict[Pair, Clash | None] = {}

    def changes(
        self, entries: Table[EntryId, Entry], among: Set[EntryId] | None
    ) -> tuple[set[EntryId], set[EntryId]]:
        """The entries whose rows rest on a text that is no more, and those that need rows."""
        query = "SELECT entry, digest FROM compared"
        if among is None:
            stored, among = dict(self._db.execute(query)), entries.keys()
        else:
            stored = dict(self._about(f"{query} WHERE entry IN {_LISTED}", among))
        outdated = {
            entry
            for entry, written in stored.items()
            if entry not in entries or digest(as_read(entries[entry])) != written
        }
        return outdated, {e for e in outdated | (among - stored.keys()) if e in entries}

    def forget(self, entries: Set[EntryId]) -> set[EntryId]:
        """Returns the others that have lost a neighbour."""
        if not entries:
            return set()
        bereft = self._about(f"SELECT entry FROM near WHERE other IN {_LISTED}", entries)
        self._drop(self._pairs(entries))
        for table in "near", "chosen":
            self._about(f"DELETE FROM {table} WHERE {_EITHER}", entries)
        self._about(f"DELETE FROM compared WHERE entry IN {_LISTED}", entries)
        return {entry for (entry,) in bereft} - entries

    def add(self, entry: Entry, gists: Sequence[Gist]) -> None:
        row = entry.id, digest(as_read(entry)), _pack(gists)
        self._db.execute("INSERT INTO compared VALUES (?, ?, 0, ?)", row)

    def gists(self, entry: EntryId) -> bytes:
        row = self._db.execute("SELECT gists FROM compared WHERE entry = ?", (entry,)).fetchone()
        if not (row and isinstance(row[0], bytes)):
            raise CacheDamaged(f"{entry} has no gists")
        return row[0]

    def without_meaning(self) -> set[EntryId]:
        """Those whose neighbours were found with no vectors at hand."""
        query = "SELECT entry FROM compared WHERE NOT by_meaning"
        return {entry for (entry,) in self._db.execute(query)}

    def pair(
        self, due: Set[EntryId], found: Iterable[Near], bids: Iterable[Near], *, by_meaning: bool
    ) -> set[Pair]:
        """Give those that are `due` the neighbours `found`, and the rest each of the `bids` that
        beats one of theirs. Returns the pairs that are yet to be compared."""
        to_beat = cache(self._last_rank)
        won = [bid for bid in bids if bid.rank > to_beat(bid.entry, bid.gist)]
        touched = due | {bid.entry for bid in won}
        before = self._pairs(touched)
        self._about(f"DELETE FROM near WHERE entry IN {_LISTED}", due)
        self._db.executemany("INSERT INTO near VALUES (?, ?, ?, ?)", chain(found, won))
        self._db.executemany(_TRIM, {bid[:2] for bid in won})
        self._about(f"UPDATE compared SET by_meaning = {by_meaning} WHERE entry IN {_LISTED}", due)
        self._about(f"DELETE FROM chosen WHERE entry IN {_LISTED}", touched)
        self._about(_CHOOSE, touched)
        after = self._pairs(touched)
        self._drop(before - after)
        return after - before

    def note(self, clashes: Iterable[Clash]) -> None:
        for clash in clashes:
            row = *clash.entries, json.dumps([clash.type, clash.reason, clash.marks])
            self._db.execute("REPLACE INTO clashes VALUES (?, ?, ?)", row)
            self._changed[clash.entries] = clash

    def clashes(self, entries: Table[EntryId, Entry]) -> Sequence[Clash]:
        rows = self._db.execute("SELECT * FROM clashes ORDER BY one, other").fetchall()
        check_known((entry for row in rows for entry in row[:2]), entries)
        return tuple(_load(*row) for row in rows)

    def updated(self, before: Sequence[Clash]) -> Sequence[Clash]:
        """The same as `clashes`, given what that was when the transaction began."""
        if not self._changed:
            return before
        by_pair = {clash.entries: clash for clash in before} | self._changed
        return tuple(filter(None, map(by_pair.get, sorted(by_pair))))

    def _last_rank(self, entry: EntryId, gist: int) -> int:
        """Zero while there is room for another neighbour."""
        (rank,) = self._db.execute(_LAST_RANK, (entry, gist)).fetchone() or (0,)
        if not isinstance(rank, int):
            raise CacheDamaged("a rank is not a number")
        return rank

    def _pairs(self, touching: Iterable[EntryId]) -> set[Pair]:
        query = f"SELECT min(entry, other), max(entry, other) FROM chosen WHERE {_EITHER}"
        return set(self._about(query, touching))

    def _drop(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            if self._db.execute("DELETE FROM clashes WHERE one = ? AND other = ?", pair).rowcount:
                self._changed[pair] = None

    def _about(self, statement: str, entries: Iterable[EntryId]) -> list[Any]:
        return self._db.execute(statement, (json.dumps(list(entries)),)).fetchall()


def check_known(named: Iterable[EntryId], entries: Table[EntryId, Entry]) -> None:
    if not all(entry in entries for entry in named):
        raise CacheDamaged("a row names an entry that was never compared")


def _pack(gists: Iterable[Gist]) -> bytes:
    numbers = (n for ground, keys, verdict in gists for n in (ground, verdict, len(keys), *keys))
    return array("I", numbers).tobytes()


def unpack(packed: bytes) -> Iterator[Gist]:
    try:
        numbers, at = array("I", packed), 0
        while at < len(numbers):
            ground, verdict, size = numbers[at : at + 3]
            keys = numbers[at + 3 : at + 3 + size]
            at += 3 + size
            if not 0 < size == len(keys):
                raise ValueError("its length is wrong")
            yield Gist(Ground(ground), keys, verdict)
    except ValueError as error:
        raise CacheDamaged(f"a gist is not as it was written: {error}") from error


def _load(one: EntryId, other: EntryId, text: str) -> Clash:
    try:
        kind, reason, marks = json.loads(text)
        first, second = (tuple((int(start), int(end)) for start, end in side) for side in marks)
        return Clash(ConflictType(kind), (one, other), str(reason), (first, second))
    except (TypeError, ValueError) as error:  # SQLite does not notice damage inside a value.
        raise CacheDamaged(str(error)) from error
