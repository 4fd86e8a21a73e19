"""Knowing which entries need judging again, because a file has changed or time has passed."""

import heapq
import os
import posixpath
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from memviz.disk import path_signature
from memviz.freshness.look import UNSETTLED
from memviz.freshness.memo import Stamps
from memviz.model.entry import EntryId
from memviz.sentry import Sentry


class Lapses:
    """For one thread at a time. It may name an entry needlessly, and never leaves one out."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._sentry = Sentry()
        self.clear()

    def clear(self) -> None:
        self._files: dict[str, tuple[str | None, set[EntryId]]] = {}
        """The stamp of each, and the entries whose judgements rest on it."""
        self._ends: dict[EntryId, datetime] = {}
        self._soonest: list[tuple[datetime, EntryId]] = []
        self._unwatched: set[str] = set()
        self._folders: dict[str, bool] = {}
        """Whether what happens in each is reported."""

    def note(self, entry: EntryId, stamps: Stamps, until: datetime | None) -> None:
        for path, stamp in stamps.items():
            known, entries = self._files.get(path) or (stamp, set())
            if not entries or known != stamp:
                self._unwatched.add(path)
            entries.add(entry)
            # Seen in two states, it has changed for some entry, whichever it ends in.
            self._files[path] = (stamp if known == stamp else UNSETTLED), entries
        if until and (entry not in self._ends or until < self._ends[entry]):
            self._ends[entry] = until
            heapq.heappush(self._soonest, (until, entry))

    def take(self, now: datetime) -> set[EntryId]:
        """The entries whose judgements may have lapsed. Each is named once."""
        lapsed: set[EntryId] = set()
        while self._soonest and self._soonest[0][0] <= now:
            _, entry = heapq.heappop(self._soonest)
            self._ends.pop(entry, None)
            lapsed.add(entry)
        for path in self._suspects():
            # Watched before it is looked at, so that no change falls between the two.
            if self._is_watched(path):
                self._unwatched.discard(path)
            else:
                self._unwatched.add(path)
            stamp, entries = self._files[path]
            if stamp == UNSETTLED or stamp != path_signature(self._root / path):
                lapsed |= entries
                del self._files[path]
                self._unwatched.discard(path)
        return lapsed

    def _suspects(self) -> Collection[str]:
        changes = self._sentry.changes(self._root)
        top = os.path.join(self._root, "")
        paths = {change.removeprefix(top) for change in changes or ()}
        if changes is None or not self._folders.keys().isdisjoint(paths):
            self._folders = {}
            return list(self._files)
        # A folder's stamp changes with what it holds.
        paths |= {posixpath.dirname(path) or "." for path in paths}
        return self._unwatched | (paths & self._files.keys())

    def _is_watched(self, path: str) -> bool:
        if path == ".":
            return self._reports("")
        if path != posixpath.normpath(path) or path.startswith(("/", "../")):
            return False
        if not self._reports(posixpath.dirname(path)):
            return False
        whole = self._root / path
        return self._reports(path) if os.path.isdir(whole) else not os.path.islink(whole)

    def _reports(self, folder: str) -> bool:
        """One that is not there does, in that the folder above it reports its coming."""
        if folder not in self._folders:
            whole = str(self._root / folder)
            above = not folder or self._reports(posixpath.dirname(folder))
            self._folders[folder] = above and (
                self._sentry.watch(whole) or bool(folder and not os.path.lexists(whole))
            )
        return self._folders[folder]
