"""The index's database: its tables, opening it, and telling when it is damaged."""

import json
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from memviz.disk import delete
from memviz.model.secret_formats import FORMATS
from memviz.model.text import short_hash

VERSION = 14

_SCREEN = short_hash([form.pattern for form in FORMATS])
"""When a new kind of secret becomes known, history is read again."""

_SCHEMA = """
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE packs (path BLOB PRIMARY KEY, signature TEXT, damage TEXT) WITHOUT ROWID;
CREATE INDEX damaged_packs ON packs (path) WHERE damage IS NOT NULL;
CREATE TABLE revisions (
    pack BLOB, id TEXT, entry TEXT, key TEXT, lamport INTEGER, purged_by TEXT, secret TEXT,
    json TEXT, digest TEXT, bytes TEXT, sealed INTEGER
);
CREATE INDEX revisions_by_pack ON revisions (pack);
CREATE INDEX revisions_by_id ON revisions (id);
CREATE INDEX revisions_by_entry ON revisions (entry);
CREATE INDEX revisions_by_lamport ON revisions (lamport);
CREATE INDEX purges ON revisions (entry, purged_by) WHERE purged_by IS NOT NULL;
CREATE INDEX secrets ON revisions (entry, pack, secret) WHERE secret IS NOT NULL;
CREATE TABLE records (entry TEXT PRIMARY KEY, generation INTEGER, json TEXT);
CREATE INDEX records_by_generation ON records (generation);
CREATE TABLE files (
    path BLOB PRIMARY KEY, entry TEXT, signature TEXT, digest TEXT, names TEXT, shows TEXT
);
CREATE INDEX dropped_files ON files (path) WHERE entry IS NULL;
CREATE TABLE access (entry TEXT PRIMARY KEY, time TEXT, times INTEGER);
"""


class IndexDamaged(Exception):
    pass


def in_memory() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.executescript(_SCHEMA)
    return db


def discard(path: Path) -> None:
    for suffix in ("-journal", ""):
        delete(path.with_name(path.name + suffix))


def connect(path: Path) -> sqlite3.Connection:
    uses: list[tuple[object, ...]] = []
    if path.exists():
        db = sqlite3.connect(path)
        try:
            (seal,) = db.execute("SELECT value FROM meta WHERE key = 'seal'").fetchone() or ("",)
            if seal == _seal(path):
                return db
            if _is_same_file(str(seal), path):
                # After an upgrade or a move. All else can be worked out again.
                uses = db.execute("SELECT entry, time, times FROM access").fetchall()
        except sqlite3.Error as error:
            if not is_damage(error):
                db.close()
                raise
        db.close()
    discard(path)
    db = sqlite3.connect(path)
    db.executescript(f"BEGIN; {_SCHEMA}")
    rows = ("seal", _seal(path)), ("epoch", json.dumps(secrets.token_hex(8)))
    db.executemany("INSERT INTO meta VALUES (?, ?)", rows)
    db.executemany("REPLACE INTO access VALUES (?, ?, ?)", uses)
    db.commit()
    return db


def _seal(path: Path) -> str:
    """Ties an index to the place it was built in: one that came with a clone is not believed."""
    return f"{VERSION} {_SCREEN} {path.stat().st_ino} {str(path)!a}"


def _is_same_file(seal: str, path: Path) -> bool:
    return seal.split()[2:3] == [str(path.stat().st_ino)]


def is_damage(error: BaseException) -> bool:
    codes = sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR
    return (
        isinstance(error, sqlite3.Error) and getattr(error, "sqlite_errorcode", 1) & 0xFF in codes
    )


@contextmanager
def decoding() -> Iterator[None]:
    """SQLite does not notice damage inside a value."""
    try:
        yield
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise IndexDamaged(str(error)) from error
