"""A repository's memory on disk. Every reader and writer, in every process, goes through here."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial
from pathlib import Path
from typing import TypeVar

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from filelock import BaseFileLock, FileLock, Timeout

from memviz.disk import describe, write_atomically
from memviz.freshness.reader import SourceReader
from memviz.model import times
from memviz.model.entry import EntryId
from memviz.model.errors import Problem, Refusal
from memviz.model.history import History
from memviz.model.progress import Progress, silent
from memviz.model.revision import Actor, Revision, RevisionId
from memviz.store.batch import Batch, Change
from memviz.store.config import NEW_CONFIG, Config, read_config
from memviz.store.foreign import list_foreign
from memviz.store.holdings import Holdings
from memviz.store.identity import Identity
from memviz.store.index import Index
from memviz.store.index_file import IndexDamaged, discard
from memviz.store.layout import Layout, find_layout
from memviz.store.lookout import Lookout
from memviz.store.private_keys import PrivateKeys
from memviz.store.team import TeamFile
from memviz.store.visit import Contents, Visit

T = TypeVar("T")

LOCK_PATIENCE = 120.0

log = logging.getLogger(__name__)


class Unwritable(Refusal):
    """The store can be read, but nothing can be recorded in it just now."""


class Store:
    """Safe to share between threads. Each call first catches up with whatever changed on disk."""

    def __init__(
        self, reader: SourceReader, identity: Identity, clock: Callable[[], datetime] = times.now
    ) -> None:
        self._reader = reader
        self._identity = identity
        self._clock = clock
        self.team = TeamFile(identity.folder, reader.checkout)
        self._turn = threading.Lock()
        # To make a lock takes as long as to take it.
        self._lock_at = lru_cache(1)(partial(FileLock, poll_interval=0.005))
        self.private_keys = PrivateKeys(identity.folder)
        self._index = Index(self.private_keys)
        self._scratch: Index | None = None
        self._lookout = Lookout()

    def layout(self) -> Layout:
        return find_layout(self._reader.checkout)

    def read(self, progress: Progress = silent) -> Contents:
        """Creates nothing where there is no memory, and works on a disk that cannot be written."""
        contents, hindrance = self._look(Visit.contents, progress)
        if not hindrance:
            return contents
        path = self._reader.checkout.relative(contents.layout.root)
        return replace(contents, problems=(Problem(path, hindrance), *contents.problems))

    def history(self, entry: EntryId) -> History:
        """As of the last `read`."""
        return self._look(lambda visit: visit.index.history(entry), catch_up=False)[0]

    def latest(self, limit: int) -> list[Revision]:
        return self._look(lambda visit: visit.index.latest(limit))[0]

    def holdings(self, progress: Progress = silent, *, catch_up: bool = True) -> Holdings:
        holdings, hindrance = self._look(Visit.holdings, progress, catch_up=catch_up)
        if hindrance:
            # What was only found in memory is signed by a key that nobody knows.
            raise Unwritable(hindrance)
        return holdings

    def revisions(self, ids: Iterable[RevisionId]) -> list[Revision]:
        """Those that are here, oldest first, as of the last `read`."""
        return self._look(lambda visit: visit.index.revisions(ids), catch_up=False)[0]

    def accepted_keys(self) -> frozenset[str]:
        """Those whose confirmations, votes and purges count: this device's and its teammates'."""
        return self._identity.own_keys().union(self.team.teammates())

    def note_access(self, entries: Iterable[EntryId]) -> None:
        """Remember that these were served. This writes no revision, nor waits for the drive."""

        def note(visit: Visit) -> None:
            visit.index.note_access(entries, self._clock())

        if entries := list(entries):
            self._look(note, catch_up=False, durable=False)

    def set_lost_aside(self) -> Path | None:
        """Stop offering the history that only the mirror holds, and say where it is kept."""
        return self._look(lambda visit: visit.mirror.set_aside(visit.lost_packs()))[0]

    def write(
        self, actor: Actor, fill: Callable[[Batch], object], *, create: bool = False
    ) -> Change:
        """Have `fill` put revisions in a batch, and write them all or, if it raises, none."""

        def commit(visit: Visit) -> Change:
            batch = visit.begin(actor)
            fill(batch)
            return visit.commit(batch)

        return self.visit(commit, create=create)

    def visit(
        self,
        work: Callable[[Visit], T],
        progress: Progress = silent,
        *,
        create: bool = False,
        catch_up: bool = True,
    ) -> T:
        """Run `work` under the lock, on a store that has caught up and can be written."""
        with self._turn:
            layout, config, present = self._find()
            if not (present or create):
                raise Refusal(f"{layout.owner.root} has no memory yet. Add an entry first.")
            return self._on_disk(layout, config, work, progress, True, catch_up)

    def _look(
        self,
        work: Callable[[Visit], T],
        progress: Progress = silent,
        *,
        catch_up: bool = True,
        durable: bool = True,
    ) -> tuple[T, str | None]:
        """The result of `work`, and why it had to be done in memory, if it had."""
        with self._turn:
            layout, config, present = self._find()
            hindrance = None
            if present:
                try:
                    create = not layout.exists()
                    result = self._on_disk(
                        layout, config, work, progress, create, catch_up, durable
                    )
                    self._drop_scratch()
                    return result, None
                except Unwritable as refusal:
                    hindrance = f"{refusal} Until then, changes are shown but not recorded."
            else:
                self._drop_scratch()
            index = self._scratch = self._scratch or Index(self.private_keys)
            visit = self._begin(layout, config, index, on_disk=False)
            try:
                with index.transaction():
                    visit.catch_up(progress)
                    return work(visit), hindrance
            except OSError as error:
                raise Refusal(f"Cannot read {describe(error)}. Check its permissions.") from error

    def _drop_scratch(self) -> None:
        if self._scratch:
            self._scratch.close()
        self._scratch = None

    def _begin(self, layout: Layout, config: Config, index: Index, *, on_disk: bool) -> Visit:
        return Visit(
            layout,
            config,
            index,
            reader=self._reader,
            key=self._key if on_disk else None,
            accepted=self.accepted_keys,
            now=self._clock(),
            lookout=self._lookout if on_disk else None,
        )

    def _key(self) -> Ed25519PrivateKey:
        try:
            return self._identity.signing_key()
        except Refusal as refusal:
            raise Unwritable(str(refusal)) from refusal

    def _find(self) -> tuple[Layout, Config, bool]:
        try:
            layout = self.layout()
            present = layout.exists() or bool(list_foreign(layout))
        except OSError as error:
            raise Refusal(f"Cannot read {describe(error)}. Check its permissions.") from error
        return layout, read_config(layout.config), present

    def _on_disk(
        self,
        layout: Layout,
        config: Config,
        work: Callable[[Visit], T],
        progress: Progress,
        create: bool,
        catch_up: bool,
        durable: bool = True,
    ) -> T:
        index, visit = self._index, None

        def attempt() -> T:
            nonlocal visit
            with index.on_disk(layout.index, durable=durable):
                visit = self._begin(layout, config, index, on_disk=True)
                if catch_up or index.is_empty():
                    with index.transaction():
                        visit.catch_up(progress)
                with index.transaction():
                    return work(visit)

        try:
            with _locked(self._lock_at(layout.lock), layout, progress):
                if create and not layout.config.exists():
                    _create(layout)
                try:
                    return attempt()
                except IndexDamaged as damage:
                    log.info("Rebuilding the damaged index: %s", damage)
                    discard(layout.index)
                    if visit and visit.saved:
                        raise OSError(0, "it was damaged", str(layout.index)) from damage
                    return attempt()
        except (OSError, sqlite3.OperationalError) as error:
            cause = describe(error) if isinstance(error, OSError) else f"{layout.index}: {error}"
            if visit and visit.saved:
                raise Unwritable(
                    f"The change is safe in history, but memviz could not write {cause}. "
                    "It will finish the job when it can."
                ) from error
            raise Unwritable(
                f"Cannot write {cause}. Free some space, or allow writing there."
            ) from error


def _create(layout: Layout) -> None:
    # A committed store that has lost its settings must not drop out of git's sight.
    committed = layout.shown_to_git()
    layout.write_git_files(committed=committed)
    write_atomically(layout.config, (NEW_CONFIG + "committed = true\n" * committed).encode())


@contextmanager
def _locked(lock: BaseFileLock, layout: Layout, progress: Progress) -> Iterator[None]:
    layout.local.mkdir(parents=True, exist_ok=True)
    deadline = time.monotonic() + LOCK_PATIENCE
    while not lock.is_locked:
        try:
            lock.acquire(timeout=0.2)
        except Timeout as error:
            if time.monotonic() > deadline:
                raise Refusal(
                    f"Another memviz has held {layout.lock} for {LOCK_PATIENCE:g} seconds. "
                    "Let it finish, or end it, and try again."
                ) from error
            progress("Waiting for another memviz", 0, 0)
    try:
        layout.hide("local")
        yield
    finally:
        lock.release()
