"""Telling news in this checkout from a checkout that is merely behind a teammate's.

Memory reaches teammates before the commits that it was read from. Without this, each would put
back what their own files say, for everyone, until all had pulled.
"""

import time
from collections.abc import Set
from datetime import UTC, datetime

from memviz.git import queries
from memviz.git.checkout import Checkout
from memviz.model.history import History
from memviz.model.revision import Action

BEHIND = "A teammate has read a version that this checkout lacks. Pull to get it."


class Lag:
    def __init__(self, checkout: Checkout, teammates: Set[str]) -> None:
        self._checkout = checkout
        self._teammates = teammates
        self._changed: dict[str, datetime | None] = {}

    def __bool__(self) -> bool:
        return bool(self._teammates and self._checkout.git_dir)

    def is_behind(self, path: str, history: History, action: Action) -> bool:
        """Whether a teammate was the last to read the file, and it has not changed here since."""
        read = self._read_by_teammate(history, action)
        if read and path not in self._changed:
            self._changed[path] = self._last_change(path)
        return bool(read and not ((changed := self._changed[path]) and changed >= read))

    def never_had(self, path: str, history: History, action: Action, words: str) -> bool:
        """Whether a teammate was the last to read the file, and no commit here has these words."""
        theirs = self._read_by_teammate(history, action)
        return bool(theirs) and not queries.ever_said(self._checkout, path, words)

    def _read_by_teammate(self, history: History, action: Action) -> datetime | None:
        reads = [r for r in history.revisions if r.action == action and r.can_be_head]
        return reads[-1].time if reads and reads[-1].key in self._teammates else None

    def _last_change(self, path: str) -> datetime | None:
        """No path stands for the whole repository."""
        status, file = queries.status(self._checkout, [path or "."]), self._checkout.root / path
        if status and (path in status.uncommitted or status.ignores(path)):
            return datetime.fromtimestamp(
                file.stat().st_mtime if file.exists() else time.time(), UTC
            )
        return next((c.time for c in queries.commits(self._checkout, [path or "."], limit=1)), None)
