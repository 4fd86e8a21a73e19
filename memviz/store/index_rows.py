"""The index's rows about entry files and about use, as one process follows them.

A row that is written gets the highest rowid, so only those above the last one read are new.
"""

import os
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import repeat
from sys import intern
from typing import Any

from memviz.model.entry import EntryId
from memviz.model.revision import Heads
from memviz.model.table import Table
from memviz.store.index_file import decoding


@dataclass(frozen=True, slots=True)
class FileRow:
    path: str
    """Relative to the store."""
    entry: EntryId
    signature: str | None
    digest: str
    names: tuple[str, ...]
    """What its `memviz:` key said."""
    shows: Heads
    """The revisions whose merge it is equal to."""


@dataclass(frozen=True, slots=True)
class Use:
    """How an entry has been served to agents."""

    last: datetime
    times: int


class Rows:
    """It holds for as long as the rowids mean the same, which its `stamp` stands for."""

    def __init__(self, stamp: object = None) -> None:
        self.stamp = stamp
        self._by_path: Table[str, FileRow] = Table()
        self._by_entry: Table[EntryId, FileRow] = Table()
        self._uses: Table[EntryId, Use] = Table()
        self._last_file = self._last_use = 0

    def files(self, db: sqlite3.Connection) -> tuple[Table[str, FileRow], Table[EntryId, FileRow]]:
        query, last = "SELECT rowid, * FROM files WHERE rowid > ? ORDER BY rowid", self._last_file
        changed: dict[str, FileRow | None] = {}
        with decoding():
            for number, path, *columns in db.execute(query, (last,)):
                row = _load_file(path, *columns) if columns[0] else None
                changed[row.path if row else os.fsdecode(path)], last = row, number
        if changed:
            files, filed = self._by_path, self._by_entry
            left = (files[path] for path in changed if path in files)
            filed = filed.without(row.entry for row in left if filed.get(row.entry) is row)
            self._by_entry = filed.changed({row.entry: row for row in changed.values() if row})
            self._by_path, self._last_file = files.changed(changed), last
        return self._by_path, self._by_entry

    def uses(self, db: sqlite3.Connection) -> Table[EntryId, Use]:
        query = "SELECT rowid, entry, time, times FROM access WHERE rowid > ? ORDER BY rowid"
        if rows := db.execute(query, (self._last_use,)).fetchall():
            with decoding():
                changed = {e: Use(datetime.fromisoformat(time), int(n)) for _, e, time, n in rows}
            self._uses, self._last_use = self._uses.changed(changed), rows[-1][0]
        return self._uses


def write_file(db: sqlite3.Connection, row: FileRow) -> None:
    values = row.entry, row.signature, row.digest, " ".join(row.names), " ".join(row.shows)
    db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?)", (os.fsencode(row.path), *values))


def write_uses(db: sqlite3.Connection, entries: Iterable[EntryId], time: datetime) -> None:
    db.executemany(
        "REPLACE INTO access SELECT ?1, ?2, 1 + coalesce(max(times), 0) "
        "FROM access WHERE entry = ?1",
        zip(entries, repeat(time.isoformat())),
    )


def _load_file(path: bytes, *columns: Any) -> FileRow:
    entry, signature, digest, names, shows = columns
    heads = tuple(shows.split())
    named = heads if names == shows else tuple(names.split())
    return FileRow(os.fsdecode(path), EntryId(intern(entry)), signature, digest, named, heads)
