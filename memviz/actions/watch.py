"""Noticing that the memory, or a file that it cites, has changed."""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from memviz.actions.memory import Memory
from memviz.disk import path_signature, signature, walk
from memviz.freshness.paths import split_lines
from memviz.store import access_log
from memviz.store.layout import GUEST, MEMORY

_TICK = 0.2
_REST = 20
"""Times as long as a poll of the cited files took, if that is more than a tick."""
_LOCAL = ("local", f"{GUEST}/local")
# Reading a file is an event too, and answering that by reading it again would never end.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]

log = logging.getLogger(__name__)


class Watcher(events.FileSystemEventHandler):
    """Calls `changed` from a thread of its own, at most once a tick, and `logged` likewise
    when an agent's call has been logged.

    The system reports on `.memory/`. Cited files are polled instead: they lie all over a tree that
    may be far too large to watch, and a checkout that removes a folder ends the watch on it. So is
    whatever else the last view consulted: the files of a folder or glob, or a symbol's new home.
    """

    def __init__(
        self, memory: Memory, changed: Callable[[], None], logged: Callable[[], None] = lambda: None
    ) -> None:
        self._checkout = memory.checkout
        self._reader = memory.reader
        self._per_user = memory.team.path, memory.store.private_keys.folder
        self._changed = changed
        self._logged = logged
        self._log: list[str | None] = []
        self._sources: frozenset[str] = frozenset()
        self._signatures: dict[Path, str | None] = {}
        self._listed: tuple[frozenset[str], frozenset[str], list[Path]] | None = None
        self._next_poll = 0.0
        self._folder = self._checkout.root / MEMORY
        self._watching: tuple[Path, int] | None = None
        self._observer: BaseObserver | None = None
        self._stirred = threading.Event()
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name="memviz-watch", daemon=True)
        self._thread.start()

    def follow(self, sources: Iterable[str]) -> None:
        self._sources = frozenset(sources)

    def stop(self) -> None:
        self._stopped.set()
        self._thread.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        path = Path(os.fsdecode(event.dest_path or event.src_path))
        if not any(path.is_relative_to(self._folder / local) for local in _LOCAL):
            self._stirred.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            if self._rewatch() | self._poll_in_time() | self._stirred.is_set():
                self._stirred.clear()
                self._changed()
            if self._poll_log():
                self._logged()
            self._stopped.wait(_TICK)
        self._unwatch()

    def _rewatch(self) -> bool:
        """Follow `.memory/` as it comes, goes or is replaced. Says whether it did any of those."""
        owners = filter(None, (self._checkout, self._checkout.main))
        found = next(filter(None, (_identify(owner.root / MEMORY) for owner in owners)), None)
        alive = not self._observer or all(emitter.is_alive() for emitter in self._observer.emitters)
        if found == self._watching and alive:
            return False
        self._unwatch()
        self._watching = found
        if found:
            self._folder, observer = found[0], Observer()
            try:
                observer.schedule(self, self._folder, recursive=True, event_filter=_CHANGES)
                observer.start()
                self._observer = observer
            except OSError as error:
                log.info("Polling %s, which cannot be watched: %s", self._folder, error)
        return True

    def _unwatch(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
            self._observer = None

    def _poll_log(self) -> bool:
        before = self._log
        self._log = [path_signature(self._folder / local / access_log.NAME) for local in _LOCAL]
        return self._log != before

    def _poll_in_time(self) -> bool:
        if time.monotonic() < self._next_poll:
            return False
        began = time.thread_time()
        changed = self._poll()
        self._next_poll = time.monotonic() + _REST * (time.thread_time() - began) - _TICK
        return changed

    def _polled(self) -> list[Path]:
        sources, consulted = self._sources, self._reader.consulted
        if not self._listed or self._listed[:2] != (sources, consulted):
            files = {split_lines(source)[0] for source in sources} | consulted
            git = self._checkout.git_dir
            paths = [self._checkout.root / file for file in files]
            paths += [git / "HEAD", git / "index"] if git else []
            self._listed = sources, consulted, [*paths, *self._per_user]
        return self._listed[2]

    def _poll(self) -> bool:
        signatures = {path: path_signature(path) for path in self._polled()}
        if self._watching and not self._observer:
            files = walk(self._folder, skip=lambda path: path in _LOCAL)
            signatures |= {Path(path): signature(status) for path, status in files}
        # A newly followed file counts as changed: it may have been, since it was last read.
        changed, self._signatures = signatures != self._signatures, signatures
        return changed


def _identify(folder: Path) -> tuple[Path, int] | None:
    try:
        return folder, folder.stat().st_ino
    except OSError:
        return None
