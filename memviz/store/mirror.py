"""The copy of history inside git's own folder, which `git clean` does not reach."""

import os
from collections.abc import Iterable, Set
from functools import cached_property, lru_cache
from pathlib import Path

from memviz.disk import delete, move, write_atomically
from memviz.git import queries
from memviz.model.entry import EntryId
from memviz.store.config import NEW_CONFIG, config_bytes
from memviz.store.erasing import Erasure
from memviz.store.layout import HISTORY, Layout
from memviz.store.packs import Pack, list_packs, pack_bytes, read_pack

_SET_ASIDE = "set-aside"


class Mirror:
    """Outside git there is none, and every method does nothing."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._root = layout.mirror

    @cached_property
    def _packs(self) -> set[str]:
        return set(list_packs(self._root)) if self._root else set()

    def keep(self, packs: Iterable[str]) -> None:
        """Copy the packs that it lacks, and the settings."""
        if not self._root:
            return
        for path in packs:
            if not os.path.lexists(self._root / path):
                # A copy and not a hard link, so that damage to one leaves the other whole.
                write_atomically(self._root / path, (self._layout.root / path).read_bytes())
                vars(self).pop("_packs", None)
        config = self._layout.config
        data = config_bytes(config)
        # A store that was just created again must not overwrite the settings of the lost one.
        if data and data not in (NEW_CONFIG.encode(), self.config()):
            write_atomically(self._root / config.name, data)

    def add(self, path: str, data: bytes) -> None:
        """Keep a pack that is about to take the place of others."""
        if self._root:
            write_atomically(self._root / path, data, precious=True)
            self._packs.add(path)

    def drop(self, packs: Iterable[str]) -> None:
        """For those whose revisions it holds in another pack."""
        if not self._root:
            return
        for path in packs:
            delete(self._root / path)
            self._packs.discard(path)

    def config(self) -> bytes | None:
        copy = self._root / self._layout.config.name if self._root else None
        return copy.read_bytes() if copy and copy.is_file() else None

    def read(self, path: str) -> Pack | None:
        """Its copy of a pack, if it has one that is whole."""
        pack = read_pack(self._root / path) if self._root and path in self._packs else None
        return pack if pack and not pack.damage else None

    def lost(self, present: Iterable[str]) -> frozenset[str]:
        """The packs that only it still holds."""
        absent = frozenset(self._packs.difference(present))
        return never_committed(self._layout, absent) if absent else absent

    def bring_back(self, entries: Set[EntryId]) -> None:
        """Copy the lost packs that speak of these entries into the store again."""
        layout = self._layout
        for path in self.lost(list_packs(layout.root)):
            pack = self.read(path)
            if pack and any(revision.entry_id in entries for revision in pack.revisions):
                if path.startswith(HISTORY[True]):
                    layout.hide("personal")
                write_atomically(layout.inside(layout.root / path), pack_bytes(pack.revisions))

    def set_aside(self, packs: Iterable[str]) -> Path | None:
        """Stop offering these packs. They are moved to the folder returned, not erased."""
        if not self._root:
            return None
        for path in packs:
            target = self._root / _SET_ASIDE / path
            target.parent.mkdir(parents=True, exist_ok=True)
            move(self._root / path, target)
            self._packs.discard(path)
        return self._root / _SET_ASIDE

    def erase(self, erasure: Erasure) -> None:
        if not self._root:
            return
        present = list_packs(self._layout.root)
        # Repacked, those that git holds for other branches would pass for lost.
        in_git = self._packs - present.keys() - self.lost(present)
        try:
            erasure.from_packs(self._root, dispensable=in_git)
            erasure.from_packs(self._root / _SET_ASIDE)
        finally:
            self._packs = set(list_packs(self._root))


@lru_cache(maxsize=8)
def never_committed(layout: Layout, packs: frozenset[str]) -> frozenset[str]:
    """A pack that git holds is not lost: it belongs to another branch of a committed store."""
    return not_in_git(layout, packs)


def not_in_git(layout: Layout, packs: Iterable[str]) -> frozenset[str]:
    """Those that no branch or stash holds, or ever held."""
    store = layout.owner.relative(layout.root)
    committed = queries.ever_committed(layout.owner, f"{store}/{HISTORY[False]}")
    return frozenset(path for path in packs if f"{store}/{path}" not in committed)
