"""Answers that hold for as long as the files behind them stay the same."""

import json
import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from memviz import __version__
from memviz.disk import path_signature, write_atomically
from memviz.model.text import short_hash

Stamps = Mapping[str, str | None]
"""The signature of each file, by its path from the repository's top. None if it is not there."""

PURGED = "purged.json"
"""Lies beside the caches and lists the purged entries. Each purge writes it anew."""

log = logging.getLogger(__name__)


class Memo:
    """Kept in the process, and between commands in a file. Losing it only costs time."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._answers: dict[str, tuple[Stamps, Any]] = {}
        self._used: set[str] = set()
        self._loaded = False
        self._unsaved = False
        self._last_purge: str | None = None

    def recall(self, key: str) -> tuple[Stamps, Any] | None:
        known = self._answers.get(key)
        if not known or not _is_credible(known[0]):
            return None
        if all(
            path_signature(os.path.join(self._root, p)) == stamp for p, stamp in known[0].items()
        ):
            self._used.add(key)
            return known
        return None

    def keep(self, key: str, stamps: Stamps, answer: object) -> None:
        if _is_credible(stamps):
            self._answers[key] = stamps, answer
            self._used.add(key)
            self._unsaved = True

    def load(self, folder: Path) -> None:
        self._follow_purges(folder)
        if self._loaded or not folder.is_dir():
            return
        self._loaded = True
        try:
            saved = json.loads(self._file(folder).read_bytes())
            answers = {key: (dict(stamps), answer) for key, (stamps, answer) in saved.items()}
        except (OSError, ValueError, TypeError, AttributeError, RecursionError) as error:
            log.debug("Sources will be read afresh: %s", error)
        else:
            self._answers = answers | self._answers

    def save(self, folder: Path) -> None:
        """Forget what was not asked for since the last time, and write down the rest."""
        self._follow_purges(folder)
        used, self._used = self._used, set()
        self._answers = kept = {k: known for k, known in self._answers.copy().items() if k in used}
        if not self._unsaved or not folder.is_dir():
            return
        self._unsaved = False
        try:
            write_atomically(self._file(folder), json.dumps(kept.copy()).encode())
        except OSError as error:
            log.debug("Judgements last only as long as this process: %s", error)

    def _follow_purges(self, folder: Path) -> None:
        """Answers quote the entries that they were about, and do not say which those were."""
        if (last := path_signature(folder / PURGED)) != self._last_purge:
            self._last_purge, self._answers = last, {}

    def _file(self, folder: Path) -> Path:
        # Worktrees share the folder, and a file that came with a clone must not be believed.
        owner = short_hash(__version__, str(self._root), folder.stat().st_ino)
        return folder / f"freshness-{owner}.json"


def _is_credible(stamps: Stamps) -> bool:
    """Anyone could have written down that a file is missing, but not the signature of one."""
    return any(stamps.values())
