"""The entries' vectors: a cache that follows the entries it is shown, and the chosen model."""

import logging
import os
import sqlite3
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from zlib import crc32

from memviz.model.entry import Entry, EntryId
from memviz.model.errors import Refusal
from memviz.model.progress import Cancelled, Progress, silent, tracked
from memviz.model.table import Table
from memviz.recall.cache import Cache, CacheDamaged, storable, text_digest
from memviz.recall.encoder import Encoder, fingerprint, missing_libraries
from memviz.store.home import home
from memviz.store.index_file import discard
from memviz.store.user_settings import read_user_settings

if TYPE_CHECKING:
    from memviz.recall.encoder import Vector

_FILE = "vectors.sqlite"
_SCHEMA = "CREATE TABLE vectors (entry TEXT PRIMARY KEY, digest BLOB, vector BLOB)"
_VERSION = 1
"""Raise it when the table changes, or the vector that is made of an entry."""

MOST_INLINE = 200
"""A longer backlog is left to a thread."""
_SAVE_EVERY = 64
_SPARE = 1000
_ROWS_AT_ONCE = 256

log = logging.getLogger(__name__)


class Space:
    """A vector for every entry."""

    def __init__(self, model: "_Model", vectors: Mapping[EntryId, bytes]) -> None:
        self._model = model
        self._vectors = vectors

    def within(self, entries: Collection[EntryId]) -> "Space":
        return Space(self._model, {i: v for i, v in self._vectors.items() if i in entries})

    def like(self, text: str) -> dict[EntryId, float]:
        """Each entry's cosine with the text. Empty if the model fails."""
        if not (vector := self._model.embed(text)):
            return {}
        return dict(zip(self._vectors, next(self._rows([vector])).tolist(), strict=True))

    def like_entry(self, entry: Entry) -> dict[EntryId, float]:
        return self.like(_text(entry))

    def nearest(
        self, wanted: Collection[EntryId], least: float, limit: int
    ) -> dict[EntryId, list[EntryId]]:
        """For each wanted entry, the others with a cosine of `least` or more, best first."""
        if not wanted:
            return {}
        import numpy as np

        ids, found = list(self._vectors), {}
        for own, row in zip(wanted, self._rows([self._vectors[i] for i in wanted]), strict=True):
            close = np.flatnonzero(row >= least)
            best = close[np.argsort(-row[close], kind="stable")[: limit + 1]]
            found[own] = [ids[at] for at in best if ids[at] != own][:limit]
        return found

    def _rows(self, vectors: list[bytes]) -> Iterator["Vector"]:
        everyone = _matrix(list(self._vectors.values())).T
        for start in range(0, len(vectors), _ROWS_AT_ONCE):
            yield from _matrix(vectors[start : start + _ROWS_AT_ONCE]) @ everyone


class Vectors:
    """Threads can share one. Its file is in `folder`; with no folder, it keeps to memory."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._model: _Model | None = None
        self._complaint = ""
        self.spared: Collection[EntryId] = ()
        """The entries that keep their rows even where `space` is not shown them."""

    def version(self) -> str:
        """It names the model in use, and is empty while there is none."""
        with self._lock:
            model = self._chosen()
        return model.version if model else ""

    def space(
        self,
        entries: Mapping[EntryId, Entry],
        folder: Path | None,
        progress: Progress = silent,
        *,
        wait: bool = False,
    ) -> Space | None:
        """None without a model and, unless it is to `wait`, while a thread works off a backlog."""
        with self._lock:
            if not (model := self._chosen()):
                if folder and os.path.lexists(folder / _FILE):
                    # Left behind, it would outlast entries that are deleted or made private.
                    with suppress(OSError):  # On a read-only disk it has to stay.
                        discard(folder / _FILE)
                return None
            table = Table.of(entries)
            digests = dict(table.mapped(text_digest).items())
            stored = {i: digests[i] for i in storable(table)}
            model.follow(stored, set(self.spared).difference(table), folder)
            backlog = {d: entries[i] for i, d in digests.items() if d not in model.known}
            if len(backlog) > MOST_INLINE and not wait:
                model.work_later(backlog, folder)
                return None
            model.work(backlog, folder, progress)
            if model.failed or not entries:
                return None
            vectors = {i: model.known[digests[i]] for i in sorted(digests)}
            model.forget_all_but(digests.values())
            return Space(model, vectors)

    def _chosen(self) -> "_Model | None":
        try:
            settings = read_user_settings(home() / "settings.toml")
        except Refusal as refusal:
            # Not a warning, as this user may never have asked for a model. `doctor` reports it.
            log.info("Searching by words alone. %s", refusal)
            return None
        if not settings.semantic:
            self._model = None
            return None
        try:
            if reason := missing_libraries():
                raise Refusal(reason)
            version = f"{_VERSION} {fingerprint(settings.semantic_model)}"
        except (Refusal, OSError) as error:
            if self._model or str(error) != self._complaint:
                _complain(error)
            self._model, self._complaint = None, str(error)
            return None
        if not self._model or self._model.version != version:
            self._model = _Model(settings.semantic_model, version)
        return self._model


class _Model:
    """One model, which is loaded only once there is something to embed, and its vectors."""

    def __init__(self, name: str, version: str) -> None:
        self.version = version
        self.known: dict[bytes, bytes] = {}
        """Vectors by the digest of their text."""
        self.failed = False
        self._name = name
        self._cache = Cache(_FILE, _SCHEMA, lambda: version)
        self._loading = threading.Lock()
        self._encoder: Encoder | None = None
        self._thread: threading.Thread | None = None

    def embed(self, text: str) -> bytes | None:
        if self.failed:
            return None
        try:
            with self._loading:
                self._encoder = self._encoder or Encoder(self._name)
            return self._encoder.encode(text).tobytes()
        except Refusal as refusal:
            self.failed = True
            _complain(refusal)
            return None

    def follow(
        self, digests: Mapping[EntryId, bytes], spared: Collection[EntryId], folder: Path | None
    ) -> None:
        """Give the file a row for these entries, drop others unless `spared`, and swap vectors."""

        def work(db: sqlite3.Connection) -> None:
            query = "SELECT entry, digest, vector IS NOT NULL FROM vectors"
            rows = db.execute(query).fetchall()
            filled = {i: full for i, digest, full in rows if digests.get(i) == digest}
            gone = ((i,) for i, _, _ in rows if i not in filled and i not in spared)
            db.executemany("DELETE FROM vectors WHERE entry = ?", gone)
            for entry, digest in digests.items():
                known = self.known.get(digest)
                if entry not in filled or (known and not filled[entry]):
                    sealed = known and _sealed(known)
                    db.execute("REPLACE INTO vectors VALUES (?, ?, ?)", (entry, digest, sealed))
                elif filled[entry] and not known:
                    read = db.execute("SELECT vector FROM vectors WHERE entry = ?", (entry,))
                    self.known[digest] = _unsealed(read.fetchone()[0])

        if folder:
            self._cache.run(folder, work)

    def work(self, backlog: Mapping[bytes, Entry], folder: Path | None, progress: Progress) -> None:
        unsaved: list[tuple[bytes, EntryId, bytes]] = []

        def save() -> None:
            # It adds no row. So it saves nothing of an entry that may not be stored, even one
            # that another process has purged or made private since the backlog was drawn up.
            query = "UPDATE vectors SET vector = ? WHERE entry = ? AND digest = ?"
            if folder and unsaved:
                self._cache.run(folder, lambda db: db.executemany(query, unsaved).rowcount)
            unsaved.clear()

        try:
            for digest, entry in tracked(backlog.items(), "Indexing meanings", progress):
                if not (vector := self.known.get(digest) or self.embed(_text(entry))):
                    break
                self.known[digest] = vector
                unsaved.append((_sealed(vector), entry.id, digest))
                if len(unsaved) == _SAVE_EVERY:
                    save()
        finally:
            save()

    def work_later(self, backlog: Mapping[bytes, Entry], folder: Path | None) -> None:
        def until_exit(label: str, done: int, total: int) -> None:
            if not threading.main_thread().is_alive():
                raise Cancelled

        def run() -> None:
            with suppress(Cancelled):
                self.work(backlog, folder, until_exit)

        if not (self.failed or (self._thread and self._thread.is_alive())):
            # Not a daemon, since one that is inside ONNX Runtime at exit aborts the process.
            self._thread = threading.Thread(target=run, name="memviz-vectors", daemon=False)
            self._thread.start()

    def forget_all_but(self, digests: Collection[bytes]) -> None:
        # Not at once, as one caller may see entries that the next does not.
        if len(self.known) > 2 * len(digests) + _SPARE:
            self.known = {digest: self.known[digest] for digest in digests}


def _text(entry: Entry) -> str:
    return f"{entry.title}. {entry.content}"


def _matrix(vectors: list[bytes]) -> "Vector":
    import numpy as np

    return np.frombuffer(b"".join(vectors), np.float32).reshape(len(vectors), -1)


def _sealed(vector: bytes) -> bytes:
    """With a checksum, since SQLite does not notice damage inside a value."""
    return crc32(vector).to_bytes(4) + vector


def _unsealed(value: object) -> bytes:
    if not (isinstance(value, bytes) and value[4:] and value == _sealed(value[4:])):
        raise CacheDamaged("a vector is damaged")
    return value[4:]


def _complain(error: Exception) -> None:
    log.warning("Searching by words alone. %s", error)
