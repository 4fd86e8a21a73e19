"""A SQLite file of things that can be worked out again, shared by processes without a lock."""

import json
import logging
import secrets
import sqlite3
import threading
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from hashlib import blake2b
from pathlib import Path
from typing import Generic, TypeVar

from memviz.model.entry import Entry, EntryId, Layer
from memviz.model.table import Table
from memviz.store.erasing import purged_ids
from memviz.store.index_file import discard

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]

# Long enough to wait for another process's first build, which is quicker than repeating it.
_PATIENCE_SECONDS = 30
_STATES_KEPT = 3
_MEMORY = "memory"
_DAMAGE = (
    sqlite3.SQLITE_CONSTRAINT,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_ERROR,
    sqlite3.SQLITE_NOTADB,
)

log = logging.getLogger(__name__)


class CacheDamaged(Exception):
    """The file holds something that was not put there."""


class _Outdated(Exception):
    """The caller's entries were read before one of them was purged."""


# SQLite's complaint about a damaged schema may quote bytes that are not text.
_FAILURES = OSError, sqlite3.Error, UnicodeDecodeError, CacheDamaged


class Cache:
    """A purge deletes the file. The schema must list its entries in a column named `entry`."""

    def __init__(self, name: str, schema: str, version: Callable[[], str]) -> None:
        self._name = name
        self._schema = schema
        self._version = version
        self._lock = threading.Lock()
        self._memory: sqlite3.Connection | None = None
        self._apart: sqlite3.Connection | None = None
        self._unusable: set[Path] = set()

    def run(self, folder: Path | None, work: Work[T]) -> T:
        """Do `work` in one transaction: on the file in `folder` if possible, or else in memory.

        The work may be started again on empty tables, so it must assume nothing of them.
        """
        with self._lock:
            return self._run(folder, work)

    def run_apart(self, folder: Path | None, stored: Work[object], work: Work[T]) -> T:
        """Do `stored` as `run` does, then `work` on tables that never reach a disk.

        Those begin as a copy of the file, so that `work` need not repeat all that `stored` did.
        """
        with self._lock:
            copy = None
            if self._apart is None:
                self._apart = copy = _in_memory()
            if folder:
                self._run(folder, stored, copy)
            try:
                return self._transact(self._apart, _MEMORY, work)
            except _FAILURES as error:
                log.info("Starting afresh, as the copy of %s is damaged: %s", self._name, error)
                self._apart.close()
                self._apart = _in_memory()
                return self._transact(self._apart, _MEMORY, work)

    def _run(self, folder: Path | None, work: Work[T], copy: sqlite3.Connection | None = None) -> T:
        if folder and folder not in self._unusable:
            path = folder / self._name
            try:
                return self._on_disk(path, work, copy)
            except _Outdated:
                # Pages that were written and rolled back may still be in the file.
                with suppress(OSError):  # On Windows, not while another process has it open.
                    discard(path)
            except _FAILURES as error:
                log.info("Working in memory, as %s cannot be used: %s", path, error)
                if _code(error) != sqlite3.SQLITE_BUSY and self._give_up(path, error):
                    self._unusable.add(folder)
        self._memory = self._memory or _in_memory()
        return self._transact(self._memory, _MEMORY, work)

    def _on_disk(self, path: Path, work: Work[T], copy: sqlite3.Connection | None) -> T:
        try:
            return self._on_file(path, work, copy)
        except _FAILURES as error:
            if _code(error) not in _DAMAGE:
                raise
        discard(path)
        return self._on_file(path, work, copy)

    def _on_file(self, path: Path, work: Work[T], copy: sqlite3.Connection | None) -> T:
        if path.is_symlink():
            raise CacheDamaged("it is a symbolic link")

        def without_purged(db: sqlite3.Connection) -> T:
            result = work(db)
            if _names_any(db, purged_ids(path.parent)):
                raise _Outdated
            return result

        # The file is closed after each use, so that it can be deleted on any system.
        with closing(sqlite3.connect(path, timeout=_PATIENCE_SECONDS)) as db:
            db.execute("PRAGMA secure_delete = ON")
            # At worst a power cut damages the file, which is then built again.
            db.execute("PRAGMA synchronous = OFF")
            # Tied to the place it was built in, a file that came with a clone is not believed.
            seal = f"{self._version()} {path.stat().st_ino} {str(path)!a}"
            result = self._transact(db, seal, without_purged)
            if copy:
                db.backup(copy)
                with copy:
                    copy.execute("UPDATE seal SET value = ?", (_MEMORY,))
            return result

    def _transact(self, db: sqlite3.Connection, seal: str, work: Work[T]) -> T:
        with db:
            db.execute("BEGIN IMMEDIATE")
            if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                for statement in f"CREATE TABLE seal (value TEXT); {self._schema}".split(";"):
                    db.execute(statement)
                db.execute("INSERT INTO seal VALUES (?)", (seal,))
            elif db.execute("SELECT value FROM seal").fetchone() != (seal,):
                raise CacheDamaged("it was built elsewhere, or by another version")
            return work(db)

    @staticmethod
    def _give_up(path: Path, error: Exception) -> bool:
        """Whether the trouble will last. It will not if the file was only deleted while in use."""
        if not path.parent.is_dir() or isinstance(error, FileNotFoundError):
            return False
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_READONLY_DBMOVED:
            return False
        # Left behind, it would keep the words of entries that are deleted later.
        with suppress(OSError):  # On a read-only disk it has to stay.
            discard(path)
        return True


class Recollection(Generic[T]):
    """What this process knows of a cache's tables, until another process writes to them.

    Each write marks the tables with a new number, which is rolled back or deleted with them.
    """

    def __init__(self) -> None:
        self._known: dict[int, T] = {}

    def take(self, db: sqlite3.Connection) -> T | None:
        """The caller may change it, and gives it back with `keep` if all goes well."""
        return self._known.pop(db.execute("PRAGMA user_version").fetchone()[0], None)

    def keep(self, db: sqlite3.Connection, known: T, *, wrote: bool) -> None:
        (mark,) = db.execute("PRAGMA user_version").fetchone()
        if wrote or not mark:
            mark = 1 + secrets.randbelow(2**31 - 1)
            db.execute(f"PRAGMA user_version = {mark}")
        self._known[mark] = known
        if len(self._known) > _STATES_KEPT:
            del self._known[next(iter(self._known))]


def digest(fields: Iterable[str]) -> bytes:
    return blake2b("\0".join(fields).encode(errors="replace"), digest_size=12).digest()


def text_digest(entry: Entry) -> bytes:
    return digest(entry.text)


def is_storable(entry: Entry) -> bool:
    """Whether a cache's file may know of it. Nothing of the rest may be written to a disk."""
    return not entry.private and entry.layer is not Layer.EPHEMERAL


def storable(entries: Table[EntryId, Entry]) -> Table[EntryId, Entry]:
    return entries.without(entries.where(_is_unstorable))


def _is_unstorable(entry: Entry) -> bool:
    return not is_storable(entry)


def _in_memory() -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    # Or a large sort would spill into a temporary file.
    db.execute("PRAGMA temp_store = MEMORY")
    return db


def _names_any(db: sqlite3.Connection, entries: frozenset[str]) -> bool:
    if not entries:
        return False
    tables = db.execute(
        "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c WHERE c.name = 'entry'"
    ).fetchall()
    query = 'SELECT 1 FROM "{}" WHERE entry IN (SELECT value FROM json_each(?))'
    listed = (json.dumps(list(entries)),)
    return any(db.execute(query.format(table), listed).fetchall() for (table,) in tables)


def _code(error: Exception) -> int:
    """SQLite's primary result code. Text that cannot be decoded has none, and is damage too."""
    if isinstance(error, OSError):
        return sqlite3.SQLITE_IOERR
    return getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
