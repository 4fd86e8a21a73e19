"""Making backups, listing them, and letting old ones go."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path

from memviz.actions.memory import Memory
from memviz.disk import delete, describe, move
from memviz.git.roots import first_commits
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, silent, tracked
from memviz.model.text import count, count_entries
from memviz.store.archive import Archive, Manifest, compress, read_manifest, write_compressed
from memviz.store.backups import Backups, is_daily
from memviz.store.config import config_bytes
from memviz.store.erasing import path_by_content
from memviz.store.layout import HISTORY
from memviz.store.packs import pack_bytes, read_pack
from memviz.store.restoring import lost_from
from memviz.store.user_settings import read_user_settings
from memviz.store.visit import Visit


@dataclass(frozen=True, slots=True)
class Backup:
    path: Path
    size: int
    daily: bool
    made: datetime | None = None
    entries: int | None = None
    damage: str | None = None


@dataclass(frozen=True, slots=True)
class BackedUp:
    backup: Backup
    written: bool
    """False if nothing has changed since that backup."""

    def __str__(self) -> str:
        if not self.written:
            return "Nothing has changed since the last backup."
        return f"Backed up {count_entries(self.backup.entries or 0)}, with all history."


class _Draft:
    """A backup in the making. Taking and keeping it need the store's lock, but not `prepare`."""

    def __init__(self, memory: Memory, roots: frozenset[str], visit: Visit) -> None:
        layout = visit.layout
        live = frozenset(i for i, record in visit.index.records().items() if not record.deleted)
        self.packs = dict(_sound_packs(visit))
        self._manifest = Manifest(memory.clock(), str(layout.owner.root), roots, live)
        self._config = config_bytes(layout.config)
        self._purged = visit.purges.entries
        self._backups = Backups(layout)
        self._files = self._backups.files()
        self._data = b""
        """Stays empty if the newest backup says the same."""
        self._surplus: dict[Path, Archive] = {}
        """Daily backups that are too old, each with what it has and this one lacks."""

    def prepare(self, progress: Progress, *, managed: bool = True, dailies: int = 0) -> None:
        """With `dailies`, keeping it removes the daily backups past that number."""
        packs = {
            path_by_content(data, personal=path.startswith(HISTORY[True])): data
            for path, data in tracked(self.packs.items(), "Reading history", progress)
        }
        archive = Archive(self._manifest, self._config, packs)
        if not (managed and self._is_newest(archive)):
            self._data = compress(archive, progress)
        older = list(filter(is_daily, self._files))[dailies - bool(self._data) :] if dailies else []
        for path, old in self._backups.read(older):
            if isinstance(old, Archive):
                own = {name: data for name, data in old.packs.items() if name not in packs}
                self._surplus[path] = replace(old, packs=own)

    def is_current(self, visit: Visit) -> bool:
        """Since it was taken, a purge may have erased what it holds, or another backup come."""
        return (visit.purges.entries, self._backups.files()) == (self._purged, self._files)

    def keep(self, visit: Visit, *, daily: bool) -> BackedUp:
        path = self._backups.next_path(self._manifest.made, daily=daily)
        if self._data:
            write_compressed(path, self._data)
        else:
            # Once a person has asked for it, retention must leave it alone.
            newest = self._files[0]
            path = move(newest, path) if is_daily(newest) and not daily else newest
        # One that holds what the store has lost may be the only copy, so it stays however old.
        for old, rest in self._surplus.items():
            if not (rest.packs and lost_from(visit, rest)):
                delete(old)
        return BackedUp(_describe(path, daily=is_daily(path)), written=bool(self._data))

    def keep_at(self, visit: Visit, path: Path) -> BackedUp:
        _check_target(visit, path)
        # First, so that no copy exists of which a later purge would not warn.
        notes = self._backups.notes()
        notes.elsewhere = sorted({*notes.elsewhere, str(path)})
        self._backups.save(notes)
        write_compressed(path, self._data)
        return BackedUp(_describe(path, daily=False), written=True)

    def _is_newest(self, archive: Archive) -> bool:
        return any(
            isinstance(last, Archive)
            and (last.packs, last.config) == (archive.packs, archive.config)
            and path.name not in self._backups.notes().set_aside
            for path, last in self._backups.read(self._files[:1])
        )


def back_up(memory: Memory, target: Path | None = None, progress: Progress = silent) -> BackedUp:
    """A backup that retention never removes: among the managed ones, or at `target`."""
    if done := _back_up(memory, progress, target=target):
        return done
    raise Refusal("This memory is empty, so there is nothing to back up.")


def back_up_daily(memory: Memory, keep: int, progress: Progress) -> None:
    _back_up(memory, progress, dailies=keep)


def back_up_again(memory: Memory, visit: Visit) -> None:
    """After an entry has changed its id, which erased it from the backups that there are."""
    if Backups(visit.layout).files():
        draft = _Draft(memory, first_commits(memory.checkout), visit)
        draft.prepare(silent)
        draft.keep(visit, daily=True)


def list_backups(memory: Memory) -> list[Backup]:
    """The managed ones, the newest first. Each is read to its end, to find any damage."""
    backups = Backups(memory.store.layout())
    return [
        _describe(path, daily=is_daily(path))
        if isinstance(archive, Archive)
        else Backup(path, path.lstat().st_size, is_daily(path), damage=str(archive))
        for path, archive in backups.read(backups.files())
        if path.exists()
    ]


def schedule(memory: Memory) -> str:
    if keep := read_user_settings(memory.user_settings).backups:
        return (
            "A backup is made on each day that the memory changes, while the window or a server "
            f"runs. Up to {count(keep, 'daily backup')} and all that you make yourself are kept."
        )
    return "Daily backups are off, since the setting backups is 0."


def out_of_reach(visit: Visit) -> Iterator[str]:
    """The backups from which nothing can be erased, a sentence each."""
    backups = Backups(visit.layout)
    for place in backups.notes().elsewhere:
        yield f"A backup was written to {place}. It may still hold it, as may any copy of that."
    for _, archive in backups.read(backups.files()):
        if isinstance(archive, Refusal):
            yield f"One backup cannot be cleaned, and may still hold it. Delete it: {archive}"


def _back_up(
    memory: Memory, progress: Progress, *, target: Path | None = None, dailies: int = 0
) -> BackedUp | None:
    """None if the memory is empty. Compressing takes longest, and others work on meanwhile."""

    def keep(draft: _Draft, visit: Visit) -> BackedUp | None:
        if not draft.is_current(visit):
            return None
        if target:
            return draft.keep_at(visit, target.resolve())
        return draft.keep(visit, daily=bool(dailies))

    take = partial(_Draft, memory, first_commits(memory.checkout))
    while (draft := memory.store.visit(take, progress)).packs:
        draft.prepare(progress, managed=not target, dailies=dailies)
        if done := memory.store.visit(partial(keep, draft), progress):
            return done
    return None


def _sound_packs(visit: Visit) -> Iterator[tuple[str, bytes]]:
    for path, (_, damage) in visit.index.packs().items():
        file = visit.layout.root / path
        if damage:
            data = pack_bytes((visit.mirror.read(path) or read_pack(file)).revisions)
        else:
            data = file.read_bytes()
        if data:
            yield path, data


def _check_target(visit: Visit, path: Path) -> None:
    layout = visit.layout
    if any(path.is_relative_to(own.resolve()) for own in (layout.memory, layout.backups)):
        raise Refusal(f"{path} is in a folder that memviz looks after. Choose another place.")
    try:
        if not path.parent.is_dir():
            raise Refusal(f"The folder {path.parent} does not exist.")
        taken = path.exists()
    except OSError as error:
        raise Refusal(f"Cannot write {describe(error)}.") from error
    if taken:
        raise Refusal(f"{path} exists already, and is left as it is. Choose a new file's name.")


def _describe(path: Path, *, daily: bool) -> Backup:
    manifest = read_manifest(path)
    return Backup(path, path.stat().st_size, daily, manifest.made, len(manifest.entries))
