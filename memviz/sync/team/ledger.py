"""What each remote held when it was last seen, so that no pack is verified twice.

It is a cache, and holds no entry's words.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from memviz.model.entry import EntryId
from memviz.model.revision import Kind, RevisionId
from memviz.store.index_file import discard
from memviz.store.packs import Pack
from memviz.sync.team.cards import Card

_VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS remotes (url TEXT PRIMARY KEY, tip TEXT, seen TEXT, failure TEXT);
CREATE TABLE IF NOT EXISTS files (url TEXT, path TEXT, blob TEXT, PRIMARY KEY (url, path));
CREATE TABLE IF NOT EXISTS packs (
    pack INTEGER PRIMARY KEY, path TEXT, blob TEXT, faults TEXT, claimed TEXT, reported INTEGER,
    UNIQUE (path, blob)
);
CREATE TABLE IF NOT EXISTS lines (pack INTEGER, id TEXT, entry TEXT, key TEXT, kind TEXT);
CREATE INDEX IF NOT EXISTS lines_by_pack ON lines (pack, id);
CREATE INDEX IF NOT EXISTS lines_by_id ON lines (id);
CREATE INDEX IF NOT EXISTS lines_by_entry ON lines (entry);
CREATE INDEX IF NOT EXISTS purges ON lines (kind) WHERE kind = '{Kind.PURGE}';
CREATE TABLE IF NOT EXISTS cards (
    url TEXT, key TEXT, name TEXT, time TEXT, seen TEXT, lead REAL, PRIMARY KEY (url, key)
);
CREATE TABLE IF NOT EXISTS purged (entry TEXT PRIMARY KEY);
CREATE TABLE IF NOT EXISTS check_in (time TEXT);
CREATE VIEW IF NOT EXISTS present AS
    SELECT url, packs.* FROM files JOIN packs USING (path, blob);
PRAGMA user_version = {_VERSION};
COMMIT;
"""
_AMONG = "IN (SELECT value FROM json_each(?))"


@dataclass(frozen=True, slots=True)
class Sighting:
    tip: str | None = None
    seen: datetime | None = None
    failure: str | None = None
    """Why the last sync with it failed."""


@dataclass(frozen=True, slots=True)
class Line:
    """Where a revision that verifies lies."""

    id: RevisionId
    entry: EntryId
    key: str
    kind: str
    path: str
    blob: str


@dataclass(frozen=True, slots=True)
class Damage:
    path: str
    blob: str
    faults: Sequence[str]
    claimed: Sequence[RevisionId]
    reported: bool


@contextmanager
def open_ledger(path: Path) -> Iterator["Ledger"]:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        db = _connect(path)
    except sqlite3.DatabaseError as error:
        if not _is_damage(error):
            raise
        discard(path)
        db = _connect(path)
    try:
        with closing(db):
            yield Ledger(db)
    except sqlite3.DatabaseError as error:
        if _is_damage(error):
            discard(path)
        raise


class Ledger:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def sighting(self, url: str) -> Sighting:
        query = "SELECT tip, seen, failure FROM remotes WHERE url = ?"
        tip, seen, failure = self._db.execute(query, (url,)).fetchone() or (None, None, None)
        return Sighting(tip, datetime.fromisoformat(seen) if seen else None, failure)

    def note_sighting(self, url: str, sighting: Sighting, files: Mapping[str, str] | None) -> None:
        """`files` gives each path's blob, unless they are as before."""
        seen = sighting.seen and sighting.seen.isoformat()
        with self._db:
            row = url, sighting.tip, seen, sighting.failure
            self._db.execute("REPLACE INTO remotes VALUES (?, ?, ?, ?)", row)
            if files is not None:
                before = self.files(url)
                gone = ((url, path) for path in before.keys() - files.keys())
                self._db.executemany("DELETE FROM files WHERE url = ? AND path = ?", gone)
                new = ((url, *file) for file in files.items() - before.items())
                self._db.executemany("REPLACE INTO files VALUES (?, ?, ?)", new)

    def files(self, url: str) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, blob FROM files WHERE url = ?", (url,)))

    def knows(self, path: str, blob: str) -> bool:
        query = "SELECT 1 FROM packs WHERE path = ? AND blob = ?"
        return self._db.execute(query, (path, blob)).fetchone() is not None

    def note_packs(self, packs: Iterable[tuple[str, str, Pack]]) -> None:
        """Each with its path and blob."""
        with self._db:
            for path, blob, pack in packs:
                if self.knows(path, blob):
                    continue
                faults = json.dumps(pack.faults) if pack.faults else None
                row = path, blob, faults, json.dumps(pack.claimed)
                number = self._db.execute("INSERT INTO packs VALUES (NULL, ?, ?, ?, ?, 0)", row)
                lines = [
                    (number.lastrowid, r.id, r.entry_id, r.key, r.kind) for r in pack.revisions
                ]
                self._db.executemany("INSERT INTO lines VALUES (?, ?, ?, ?, ?)", lines)

    def ids(self, url: str) -> set[RevisionId]:
        # As one row, which is read several times faster than one for each.
        query = "SELECT group_concat(id, ' ') FROM present JOIN lines USING (pack) WHERE url = ?"
        (joined,) = self._db.execute(query, (url,)).fetchone()
        return set(joined.split() if joined else ())

    def lines(self, url: str, ids: Collection[RevisionId]) -> list[Line]:
        return self._lines(url, f"id {_AMONG}", json.dumps(list(ids))) if ids else []

    def lines_about(self, url: str, entries: Collection[EntryId]) -> list[Line]:
        return self._lines(url, f"entry {_AMONG}", json.dumps(list(entries))) if entries else []

    def lines_in(self, url: str, path: str) -> list[Line]:
        return self._lines(url, "path = ?", path)

    def purges(self, url: str) -> list[Line]:
        return self._lines(url, f"kind = '{Kind.PURGE}'")

    def damage(self, url: str) -> list[Damage]:
        query = (
            "SELECT path, blob, faults, claimed, reported FROM present "
            "WHERE url = ? AND faults NOT NULL"
        )
        return [
            Damage(path, blob, json.loads(faults), json.loads(claimed), bool(reported))
            for path, blob, faults, claimed, reported in self._db.execute(query, (url,))
        ]

    def note_reported(self, damaged: Iterable[Damage]) -> None:
        rows = ((damage.path, damage.blob) for damage in damaged)
        with self._db:
            self._db.executemany("UPDATE packs SET reported = 1 WHERE path = ? AND blob = ?", rows)

    def ids_when_sound(self, path: str) -> set[RevisionId]:
        query = "SELECT id FROM packs JOIN lines USING (pack) WHERE path = ? AND faults IS NULL"
        return {row[0] for row in self._db.execute(query, (path,))}

    def cards(self, url: str) -> dict[str, tuple[Card, timedelta]]:
        """By key, each with the lead of its writer's clock."""
        query = "SELECT key, name, time, seen, lead FROM cards WHERE url = ?"
        return {
            key: (
                Card(key, name, datetime.fromisoformat(time), json.loads(seen)),
                timedelta(seconds=lead),
            )
            for key, name, time, seen, lead in self._db.execute(query, (url,))
        }

    def note_card(self, url: str, card: Card, lead: timedelta = timedelta()) -> None:
        row = url, card.key, card.name, card.time.isoformat(), json.dumps(card.seen)
        with self._db:
            self._db.execute(
                "REPLACE INTO cards VALUES (?, ?, ?, ?, ?, ?)", (*row, lead.total_seconds())
            )

    def purged(self) -> set[EntryId]:
        """The entries of which nothing fetched holds a word."""
        return {row[0] for row in self._db.execute("SELECT entry FROM purged")}

    def note_purged(self, entries: Iterable[EntryId]) -> None:
        with self._db:
            self._db.executemany("REPLACE INTO purged VALUES (?)", zip(entries))

    def note_fetched_again(self, entries: Iterable[EntryId]) -> None:
        with self._db:
            self._db.executemany("DELETE FROM purged WHERE entry = ?", zip(entries))

    def last_check_in(self) -> datetime | None:
        row = self._db.execute("SELECT time FROM check_in").fetchone()
        return datetime.fromisoformat(row[0]) if row else None

    def note_check_in(self, time: datetime) -> None:
        with self._db:
            self._db.execute("DELETE FROM check_in")
            self._db.execute("INSERT INTO check_in VALUES (?)", (time.isoformat(),))

    def forget_verdicts(self) -> None:
        """Have every pack verified again."""
        with self._db:
            self._db.execute("UPDATE remotes SET tip = NULL")
            for table in "files", "packs", "lines":
                self._db.execute(f"DELETE FROM {table}")

    def _lines(self, url: str, condition: str, *values: str) -> list[Line]:
        query = (
            "SELECT id, entry, key, kind, path, blob "
            "FROM lines CROSS JOIN packs USING (pack) CROSS JOIN files USING (path, blob) "
            f"WHERE url = ? AND {condition}"
        )
        return [Line(*row) for row in self._db.execute(query, (url, *values))]


def _connect(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, timeout=30)
    try:
        db.execute("PRAGMA synchronous = OFF")
        (version,) = db.execute("PRAGMA user_version").fetchone()
        if version not in (0, _VERSION):
            raise sqlite3.DatabaseError("another version of memviz wrote it")
        if not version:
            db.executescript(_SCHEMA)
    except sqlite3.Error:
        db.close()
        raise
    return db


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    """A busy or full disk is an `OperationalError`, and no fault of the file."""
    return not isinstance(error, sqlite3.OperationalError)
