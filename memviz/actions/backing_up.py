"""Making backups, listing them, and letting old ones go."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memviz.actions.memory import Memory
from memviz.disk import delete, describe, move
from memviz.git.roots import first_commits
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, silent, tracked
from memviz.model.text import count, count_entries
from memviz.store.archive import Archive, Manifest, read_manifest, write_archive
from memviz.store.backups import Backups, is_daily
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


def back_up(memory: Memory, target: Path | None = None, progress: Progress = silent) -> BackedUp:
    """A backup that retention never removes: among the managed ones, or at `target`."""
    roots = first_commits(memory.checkout)

    def work(visit: Visit) -> BackedUp:
        archive, backups = _gather(memory, visit, roots, progress), Backups(visit.layout)
        if not archive.packs:
            raise Refusal("This memory is empty, so there is nothing to back up.")
        if not target:
            return _keep(backups, archive, progress, daily=False)
        path = target.resolve()
        _check_target(visit, path)
        # First, so that no copy exists of which a later purge would not warn.
        notes = backups.notes()
        notes.elsewhere = sorted({*notes.elsewhere, str(path)})
        backups.save(notes)
        write_archive(path, archive, progress)
        return BackedUp(_describe(path, daily=False), written=True)

    return memory.store.visit(work, progress)


def back_up_daily(memory: Memory, visit: Visit, keep: int, progress: Progress) -> None:
    archive = _gather(memory, visit, first_commits(memory.checkout), progress)
    if not archive.packs:
        return
    backups = Backups(visit.layout)
    _keep(backups, archive, progress, daily=True)
    # One that holds what the store has lost may be the only copy, so it stays however old.
    for path, old in backups.read(list(filter(is_daily, backups.files()))[keep:]):
        if isinstance(old, Archive) and not lost_from(visit, old):
            delete(path)


def back_up_again(memory: Memory, visit: Visit) -> None:
    """After an entry has changed its id, which erased it from the backups that there are."""
    if (backups := Backups(visit.layout)).files():
        archive = _gather(memory, visit, first_commits(memory.checkout), silent)
        _keep(backups, archive, silent, daily=True)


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


def _gather(memory: Memory, visit: Visit, roots: frozenset[str], progress: Progress) -> Archive:
    layout, packs = visit.layout, {}
    for path, (_, damage) in tracked(visit.index.packs().items(), "Reading history", progress):
        if damage:
            data = pack_bytes((visit.mirror.read(path) or read_pack(layout.root / path)).revisions)
        else:
            data = (layout.root / path).read_bytes()
        if data:
            packs[path_by_content(data, personal=path.startswith(HISTORY[True]))] = data
    live = frozenset(i for i, record in visit.index.records().items() if not record.deleted)
    manifest = Manifest(memory.clock(), str(layout.owner.root), roots, live)
    return Archive(manifest, layout.config.read_bytes(), packs)


def _keep(backups: Backups, archive: Archive, progress: Progress, *, daily: bool) -> BackedUp:
    path = backups.next_path(archive.manifest.made, daily=daily)
    for newest, last in backups.read(backups.files()[:1]):
        if (
            isinstance(last, Archive)
            and (last.packs, last.config) == (archive.packs, archive.config)
            and newest.name not in backups.notes().set_aside
        ):
            # Once a person has asked for it, retention must leave it alone.
            kept = move(newest, path) if is_daily(newest) and not daily else newest
            return BackedUp(_describe(kept, daily=is_daily(kept)), written=False)
    write_archive(path, archive, progress)
    return BackedUp(_describe(path, daily=daily), written=True)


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
