"""The detector's tables: each entry's gists, its neighbours, and the pairs of those that clash."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache
from typing import Any

from memviz.model.conflict import ConflictType
from memviz.model.entry import Entry, EntryId
from memviz.model.table import Table
from memviz.recall.cache import CacheDamaged, digest
from memviz.review.neighbours import Neighbours, as_read, pack
from memviz.review.rules.finding import Marks
from memviz.review.rules.gist import Gist

Pair = tuple[EntryId, EntryId]
"""Sorted."""

SCHEMA = """
CREATE TABLE compared (
    entry TEXT PRIMARY KEY, digest BLOB, by_meaning INTEGER, floors TEXT, gists BLOB
);
CREATE TABLE near (entry TEXT, other TEXT, PRIMARY KEY (entry, other)) WITHOUT ROWID;
CREATE INDEX near_by_other ON near (other);
CREATE TABLE clashes (one TEXT, other TEXT, json TEXT, PRIMARY KEY (one, other)) WITHOUT ROWID
"""

_LISTED = "(SELECT value FROM json_each(?1))"


@dataclass(frozen=True, slots=True)
class Clash:
    type: ConflictType
    entries: Pair
    reason: str
    marks: Marks
    """For each entry, the spans of its content that differ and matter."""


class Comparisons:
    """For one transaction. Two entries have been compared if either is near to the other."""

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
        self._about(f"DELETE FROM near WHERE entry IN {_LISTED} OR other IN {_LISTED}", entries)
        self._about(f"DELETE FROM compared WHERE entry IN {_LISTED}", entries)
        return {entry for (entry,) in bereft} - entries

    def add(self, entry: Entry, gists: Sequence[Gist]) -> None:
        row = entry.id, digest(as_read(entry)), json.dumps([0] * len(gists)), pack(gists)
        self._db.execute("INSERT INTO compared VALUES (?, ?, 0, ?, ?)", row)

    def gists(self, entry: EntryId) -> bytes:
        packed: bytes = self._of("gists", entry)
        return packed

    def without_meaning(self) -> set[EntryId]:
        """Those whose neighbours were found with no vectors at hand."""
        query = "SELECT entry FROM compared WHERE NOT by_meaning"
        return {entry for (entry,) in self._db.execute(query)}

    def outbid(self, bids: Iterable[tuple[EntryId, int, int]]) -> set[EntryId]:
        """The entries for which a bid is good enough to change their neighbours."""
        floors = cache(lambda entry: json.loads(self._of("floors", entry)))
        try:
            return {entry for entry, gist, rank in bids if rank > floors(entry)[gist]}
        except (LookupError, TypeError, ValueError) as error:
            raise CacheDamaged(str(error)) from error

    def pair(self, found: Mapping[EntryId, Neighbours], *, by_meaning: bool) -> set[Pair]:
        """Replace the neighbours of these. Returns the pairs that are yet to be compared."""
        before = self._pairs(found)
        self._about(f"DELETE FROM near WHERE entry IN {_LISTED}", found)
        self._db.executemany(
            "INSERT INTO near VALUES (?, ?)",
            ((entry, other) for entry, near in found.items() for other in near.entries),
        )
        self._db.executemany(
            "UPDATE compared SET by_meaning = ?, floors = ? WHERE entry = ?",
            ((by_meaning, json.dumps(near.floors), entry) for entry, near in found.items()),
        )
        after = self._pairs(found)
        self._drop(before - after)
        return after - before

    def note(self, clashes: Iterable[Clash]) -> None:
        for clash in clashes:
            row = *clash.entries, json.dumps([clash.type, clash.reason, clash.marks])
            self._db.execute("REPLACE INTO clashes VALUES (?, ?, ?)", row)
            self._changed[clash.entries] = clash

    def clashes(self, entries: Table[EntryId, Entry]) -> Sequence[Clash]:
        rows = self._db.execute("SELECT * FROM clashes ORDER BY one, other").fetchall()
        if not all(one in entries and other in entries for one, other, _ in rows):
            raise CacheDamaged("a clash names an entry that was never compared")
        return tuple(_load(*row) for row in rows)

    def updated(self, before: Sequence[Clash]) -> Sequence[Clash]:
        """The same as `clashes`, given what that was when the transaction began."""
        if not self._changed:
            return before
        by_pair = {clash.entries: clash for clash in before} | self._changed
        return tuple(filter(None, map(by_pair.get, sorted(by_pair))))

    def _pairs(self, touching: Iterable[EntryId]) -> set[Pair]:
        query = f"""SELECT min(entry, other), max(entry, other) FROM near
                    WHERE entry IN {_LISTED} OR other IN {_LISTED}"""
        return set(self._about(query, touching))

    def _drop(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            if self._db.execute("DELETE FROM clashes WHERE one = ? AND other = ?", pair).rowcount:
                self._changed[pair] = None

    def _about(self, statement: str, entries: Iterable[EntryId]) -> list[Any]:
        return self._db.execute(statement, (json.dumps(list(entries)),)).fetchall()

    def _of(self, column: str, entry: EntryId) -> Any:
        row = self._db.execute(
            f"SELECT {column} FROM compared WHERE entry = ?", (entry,)
        ).fetchone()
        if not row:
            raise CacheDamaged(f"{entry} has no row")
        return row[0]


def _load(one: EntryId, other: EntryId, text: str) -> Clash:
    try:
        kind, reason, marks = json.loads(text)
        first, second = (tuple((int(start), int(end)) for start, end in side) for side in marks)
        return Clash(ConflictType(kind), (one, other), str(reason), (first, second))
    except (TypeError, ValueError) as error:  # SQLite does not notice damage inside a value.
        raise CacheDamaged(str(error)) from error
