"""The SQLite index: what the packs and files said when they were last read.

It can be deleted at any time. It is only ever opened under the store's lock. A private entry's
revisions are kept sealed, and opened on their way out.
"""

import json
import os
from collections.abc import Iterable, Iterator, Set
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from sys import intern
from typing import Any

from memviz.model.attached import attached_bytes, attached_digest
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.history import History
from memviz.model.progress import Progress, silent, tracked
from memviz.model.record import Record, derive_record
from memviz.model.revision import SEALED, Kind, Revision, RevisionId
from memviz.model.sealing import Locked, locked_record, unseal
from memviz.model.table import Table
from memviz.store.index_file import IndexDamaged, connect, decoding, in_memory, is_damage
from memviz.store.index_rows import FileRow, Rows, Use, write_file, write_uses
from memviz.store.layout import HISTORY
from memviz.store.private_keys import PrivateKeys
from memviz.store.record_json import dump_record, load_records
from memviz.store.secrets import secret_in_revision

_SEALED_RECORD = "sealed"
"""In place of a private entry's record, which each process works out for itself."""

Inventory = dict[RevisionId, tuple[EntryId, str]]


class Index:
    def __init__(self, keys: PrivateKeys) -> None:
        self.keys = keys
        self._locked: set[EntryId] = set()
        self._keys_tried: object = None
        self._db = in_memory()
        self._outdated: set[EntryId] = set()
        self._forget()

    def _forget(self) -> None:
        self._attempt = object()
        self._records: Table[EntryId, Record] = Table()
        self._epoch: str | None = None
        self._generation = 0
        self._rows = Rows()
        self._meta: dict[str, Any] = {}
        """What `get` has read since the file was opened. Nobody else writes to it meanwhile."""
        self._inventories: dict[str, tuple[object, int, Inventory]] = {}

    def close(self) -> None:
        """A connection is part of a cycle, so its tables would wait for the garbage collector."""
        self._db.close()

    @contextmanager
    def on_disk(self, path: Path, *, durable: bool = True) -> Iterator[None]:
        """Use the file at `path` instead of memory. It is closed after, so it can be deleted."""
        scratch, self._meta = self._db, {}
        try:
            with closing(connect(path)) as self._db:
                if not durable:
                    self._db.execute("PRAGMA synchronous = OFF")
                yield
        finally:
            self._db, self._meta = scratch, {}

    @contextmanager
    def transaction(self) -> Iterator[None]:
        written = self._db.total_changes
        try:
            with self._db:
                # Or SQLite would lock and check the file anew for each read.
                self._db.execute("BEGIN")
                yield
            self._compact()
        except BaseException as error:
            self._outdated.clear()
            if not isinstance(error, Refusal) or self._db.total_changes != written:
                self._forget()
            if is_damage(error):
                raise IndexDamaged(str(error)) from error
            raise

    def era(self) -> object:
        """Differs once the file is replaced, or this process has had changes to it rolled back."""
        return self.get("epoch"), self._attempt

    def check(self) -> None:
        """Look at every page, where ordinary use would meet damage only by chance."""
        (result,) = self._db.execute("PRAGMA quick_check").fetchone()
        if result != "ok":
            raise IndexDamaged(result)

    def get(self, key: str) -> Any:
        if key not in self._meta:
            row = self._db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
            with decoding():
                self._meta[key] = json.loads(row[0]) if row else None
        return self._meta[key]

    def put(self, key: str, value: object) -> None:
        self._db.execute("REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))
        self._meta.pop(key, None)

    def packs(self, only: Iterable[str] | None = None) -> dict[str, tuple[str, str | None]]:
        """The signature of each pack, and what is wrong with it."""
        query = "SELECT path, signature, damage FROM packs"
        rows: Iterable[Any]
        if only is None:
            rows = self._db.execute(query)
        else:
            query += " WHERE path = ?"
            rows = (row for path in only for row in self._db.execute(query, (os.fsencode(path),)))
        return {os.fsdecode(path): (signature, damage) for path, signature, damage in rows}

    def damaged_packs(self) -> dict[str, str]:
        rows = self._db.execute("SELECT path, damage FROM packs WHERE damage IS NOT NULL")
        return {os.fsdecode(path): damage for path, damage in rows}

    def is_empty(self) -> bool:
        return not self._db.execute("SELECT 1 FROM packs LIMIT 1").fetchone()

    def add_pack(
        self, path: str, signature: str, revisions: Iterable[Revision], damage: str | None = None
    ) -> None:
        self.drop_pack(path)
        key = os.fsencode(path)
        self._db.execute("INSERT INTO packs VALUES (?, ?, ?)", (key, signature, damage))
        for revision in (one.stored for one in revisions):
            purged_by = revision.key if revision.kind == Kind.PURGE else None
            row = key, revision.id, revision.entry_id, revision.key, revision.lamport, purged_by
            fields, digest = dict(revision.fields), attached_digest(revision)
            encoded = fields.pop("bytes") if digest else None
            # Otherwise whoever can write to the shared history could lock any entry.
            sealed = SEALED in fields and path.startswith(HISTORY[True])
            secret = None if sealed else secret_in_revision(revision)
            self._db.execute(
                "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (*row, secret, json.dumps(fields), digest, encoded, sealed),
            )
            self._outdated.add(revision.entry_id)

    def drop_pack(self, path: str) -> None:
        key = (os.fsencode(path),)
        entries = self._db.execute("SELECT entry FROM revisions WHERE pack = ?", key)
        self._outdated.update(entry for (entry,) in entries)
        if self._db.execute("DELETE FROM revisions WHERE pack = ?", key).rowcount:
            self._bump("removals")
        self._db.execute("DELETE FROM packs WHERE path = ?", key)

    def history(self, entry: EntryId) -> History:
        """Without the bytes of attachments, which are large and decide nothing."""
        stored, sealed = self._stored(entry)
        return History(map(self._opened, stored) if sealed else stored)

    def attached(self, entry: EntryId, folder: str) -> set[str]:
        """The digests of an entry's attachments whose bytes are in the packs below a folder."""
        return set(self._carriers(entry, f"{folder}/"))

    def attachment(self, entry: EntryId, digest: str) -> bytes | None:
        carrier = self._carriers(entry).get(digest)
        with decoding():
            return attached_bytes(self.revisions([carrier])[0]) if carrier else None

    def holds(self, revision: RevisionId) -> bool:
        query = "SELECT 1 FROM revisions WHERE id = ? LIMIT 1"
        return bool(self._db.execute(query, (revision,)).fetchone())

    def revisions(self, ids: Iterable[RevisionId]) -> list[Revision]:
        """Those that are here, whole and oldest first."""
        query = "SELECT json, bytes, sealed FROM revisions WHERE id = ? LIMIT 1"
        rows = (row for one in ids for row in self._db.execute(query, (one,)))
        found = ((_load_whole(row[:2]), row[2]) for row in rows)
        whole = (unseal(one, self.keys.named) if sealed else one for one, sealed in found)
        return sorted(whole, key=lambda revision: revision.order)

    def inventory(self, folder: str) -> Inventory:
        """Each revision in the packs below a folder, with its entry and its key."""
        stamp, last, known = self._inventories.get(folder, (None, 0, {}))
        if stamp != (current := self._stamp("removals")):
            last, known = 0, {}
        query = "SELECT id, entry, key FROM revisions WHERE rowid > ? AND instr(pack, ?) = 1"
        rows = self._db.execute(query, (last, os.fsencode(f"{folder}/")))
        known = known | {one: (entry, key) for one, entry, key in rows}
        (last,) = self._db.execute("SELECT max(rowid) FROM revisions").fetchone()
        self._inventories[folder] = current, last or 0, known
        return known

    def packs_of(self, entry: EntryId) -> set[str]:
        rows = self._db.execute("SELECT pack FROM revisions WHERE entry = ?", (entry,))
        return {os.fsdecode(pack) for (pack,) in rows}

    def purge_claims(self) -> set[tuple[EntryId, str]]:
        """Each entry that someone has signed a purge for, with their key."""
        query = "SELECT entry, purged_by FROM revisions WHERE purged_by IS NOT NULL"
        return set(self._db.execute(query))

    def secrets(self) -> dict[EntryId, tuple[str, str]]:
        """For each entry with a secret in its history, a pack that holds one, and its kind."""
        query = "SELECT entry, pack, secret FROM revisions WHERE secret IS NOT NULL"
        return {entry: (os.fsdecode(pack), kind) for entry, pack, kind in self._db.execute(query)}

    def entries_saying(self, texts: Iterable[str]) -> set[EntryId]:
        """Those with a revision in which one of the texts is the whole of some field."""
        query = "SELECT entry FROM revisions WHERE instr(json, ?)"
        return {row[0] for text in texts for row in self._db.execute(query, (json.dumps(text),))}

    def erase(self, entries: Set[EntryId]) -> None:
        """Forget all but their purges. Their bytes leave the file when the transaction ends."""
        if not entries:
            return
        for table in "revisions WHERE purged_by IS NULL AND", "access WHERE":
            self._db.executemany(f"DELETE FROM {table} entry = ?", zip(entries))
        # A dropped file was named after its entry's title.
        self._db.execute("DELETE FROM files WHERE entry IS NULL")
        self._bump("removals", "erasures")
        self._outdated.update(entries)
        self.derive()
        self.put("compact", True)

    def latest(self, limit: int) -> list[Revision]:
        query = "SELECT json FROM revisions WHERE digest IS NULL ORDER BY lamport DESC LIMIT ?"
        unique = {r.id: r for r in map(_load_revision, self._db.execute(query, (limit,)))}
        opened = (self._opened(r) if SEALED in r.fields else r for r in unique.values())
        return sorted(opened, key=lambda revision: revision.order, reverse=True)

    def lamport(self, entry: EntryId | None = None) -> int:
        """The highest in the store, or among one entry's revisions."""
        where, values = (" WHERE entry = ?", [entry]) if entry else ("", [])
        row = self._db.execute(f"SELECT max(lamport) FROM revisions{where}", values).fetchone()
        return int(row[0] or 0)

    def derive(self, progress: Progress = silent) -> set[EntryId]:
        """Bring records up to date with the packs, and return the entries that this touched."""
        touched, self._outdated = self._outdated, set()
        if touched:
            generation = (self.get("generation") or 0) + 1
            self.put("generation", generation)
            for entry in tracked(touched, "Merging history", progress):
                stored, sealed = self._stored(entry)
                record = None if sealed else derive_record(History(stored))
                row = (
                    entry,
                    generation,
                    _SEALED_RECORD if sealed else record and dump_record(record),
                )
                self._db.execute("REPLACE INTO records VALUES (?, ?, ?)", row)
        return touched

    def records(self) -> Table[EntryId, Record]:
        """Every entry, deleted or not."""
        epoch, generation = self.get("epoch"), self.get("generation") or 0
        if epoch == self._epoch and generation < self._generation:
            self._forget()  # An older copy of the file was written over it.
        if epoch != self._epoch:
            self._records, self._generation, self._locked = Table(), 0, set()
        retry = bool(self._locked) and self._keys_tried != self.keys.stamp()
        if retry or generation != self._generation:
            plain: dict[EntryId, Record | None] = {}
            query = "SELECT entry, json FROM records WHERE generation > ? AND json != ?"
            rows = self._db.execute(query, (self._generation, _SEALED_RECORD))
            with decoding():
                plain.update(load_records((EntryId(intern(entry)), text) for entry, text in rows))
            query = """SELECT entry, json FROM records
                       WHERE generation > ? AND (json IS NULL OR json = ?)"""
            others = dict(self._db.execute(query, (self._generation, _SEALED_RECORD)))
            plain.update((entry, None) for entry, text in others.items() if not text)
            if closed := (self._locked | others.keys()) - plain.keys():
                self._keys_tried = self.keys.stamp()
            sealed = {entry: self._sealed_record(entry) for entry in closed}
            self._locked = {entry for entry, record in sealed.items() if record and record.locked}
            self._records = self._records.changed(plain | sealed)
            self._epoch, self._generation = epoch, generation
        return self._records

    def files(self) -> Table[str, FileRow]:
        """By path."""
        return self._current_rows().files(self._db)[0]

    def filed(self) -> Table[EntryId, FileRow]:
        """By entry."""
        return self._current_rows().files(self._db)[1]

    def set_file(self, row: FileRow) -> None:
        write_file(self._db, row)

    def drop_file(self, path: str) -> None:
        """A row with no entry stays, to tell the other processes."""
        self._db.execute("REPLACE INTO files (path) VALUES (?)", (os.fsencode(path),))

    def accessed(self) -> Table[EntryId, Use]:
        return self._current_rows().uses(self._db)

    def note_access(self, entries: Iterable[EntryId], time: datetime) -> None:
        write_uses(self._db, entries, time)

    def _current_rows(self) -> Rows:
        if self._rows.stamp != (stamp := self._stamp("erasures")):
            self._rows = Rows(stamp)
        return self._rows

    def _stored(self, entry: EntryId) -> tuple[list[Revision], bool]:
        """And whether they are sealed. What an older memviz made of a placeholder is left out."""
        query = "SELECT json, sealed FROM revisions WHERE entry = ?"
        found = [(_load_revision(row), row[1]) for row in self._db.execute(query, (entry,))]
        if not any(sealed for _, sealed in found):
            return [revision for revision, _ in found], False
        return [r for r, sealed in found if sealed or r.kind == Kind.PURGE], True

    def _opened(self, stored: Revision) -> Revision:
        """Left as it is if it cannot be opened. The entry's record then says why."""
        try:
            return unseal(stored, self.keys.named)
        except Locked:
            return stored

    def _sealed_record(self, entry: EntryId) -> Record | None:
        stored = [r for r in self._stored(entry)[0] if r.kind != Kind.PURGE]
        try:
            return derive_record(History(unseal(one, self.keys.named) for one in stored))
        except Locked as locked:
            return locked_record(History(stored), str(locked))

    def _carriers(self, entry: EntryId, below: str = "") -> dict[str, RevisionId]:
        query = (
            "SELECT json, sealed FROM revisions "
            "WHERE entry = ? AND digest IS NOT NULL AND instr(pack, ?) = 1"
        )
        rows = self._db.execute(query, (entry, os.fsencode(below)))
        found = (self._opened(_load_revision(r)) if r[1] else _load_revision(r) for r in rows)
        return {str(attached_digest(revision)): revision.id for revision in found}

    def _compact(self) -> None:
        # Even with `secure_delete`, pages keep copies of rows that were once moved off them.
        if self.get("compact"):
            self._db.execute("PRAGMA temp_store = MEMORY")
            self._db.execute("VACUUM")
            with self._db:
                self.put("compact", False)
                self._bump("removals", "erasures")  # It may renumber the rows.

    def _stamp(self, counter: str) -> object:
        """Differs from before once any process has bumped the counter."""
        return self.get("epoch"), self.get(counter)

    def _bump(self, *counters: str) -> None:
        for counter in counters:
            self.put(counter, (self.get(counter) or 0) + 1)


def _load_revision(row: tuple[Any, ...]) -> Revision:
    with decoding():
        return Revision.from_json(json.loads(row[0]))


def _load_whole(row: tuple[str, str | None]) -> Revision:
    text, encoded = row
    with decoding():
        fields = json.loads(text)
        return Revision.from_json(fields if encoded is None else {**fields, "bytes": encoded})
