"""The backups that memviz looks after, in the per-user folder. Changed under the store's lock."""

import json
import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path

from memviz.disk import delete, read_plain, write_atomically
from memviz.model.entry_json import take, take_each
from memviz.model.errors import Refusal
from memviz.model.revision import Revision
from memviz.store.archive import Archive, read_archive, write_archive
from memviz.store.erasing import Erasure, path_by_content
from memviz.store.layout import HISTORY, Layout
from memviz.store.packs import list_packs, pack_bytes

_NAME = re.compile(r"(\d+)-[\d-]+-(daily|manual)\.tar\.gz")

log = logging.getLogger(__name__)


@dataclass(slots=True)
class Notes:
    """What is remembered between runs. Losing it loses no backup and erases nothing early."""

    last_run: str = ""
    overdue: list[str] = field(default_factory=list)
    """What the last daily run found to have been in the trash too long."""
    elsewhere: list[str] = field(default_factory=list)
    """Where backups were written on request, out of a purge's reach."""
    set_aside: list[str] = field(default_factory=list)
    """The backups from before a fresh start, which only a person who names one gets back."""


class Backups:
    def __init__(self, layout: Layout) -> None:
        self.folder = layout.backups
        self._notes = self.folder / "notes.json"
        self._purges = self.folder / "purges"

    def files(self) -> list[Path]:
        """The newest first, by their numbers, which no wrong clock can put out of order."""
        found = (path for path in self.folder.glob("*.tar.gz") if _NAME.fullmatch(path.name))
        return sorted(found, key=_number, reverse=True)

    def read(self, paths: Iterable[Path]) -> Iterator[tuple[Path, Archive | Refusal]]:
        for path in paths:
            try:
                yield path, read_archive(path)
            except Refusal as refusal:
                yield path, refusal

    def next_path(self, made: datetime, *, daily: bool) -> Path:
        self.create()
        number = max(map(_number, self.files()), default=0) + 1
        return self.folder / f"{number:04}-{made:%Y-%m-%d}-{'daily' if daily else 'manual'}.tar.gz"

    def create(self) -> None:
        for folder in self.folder.parent.parent, self.folder.parent, self.folder:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def notes(self) -> Notes:
        if not self._notes.exists():
            return Notes()
        try:
            saved = dict(json.loads(read_plain(self._notes)))
            lists = (take_each(saved, key, str) for key in ("overdue", "elsewhere", "set_aside"))
            return Notes(take(saved, "last_run", str), *map(list, lists))
        except (Refusal, TypeError, ValueError) as error:
            log.warning("%s is passed over: %s", self._notes, error)
            return Notes()

    def save(self, notes: Notes) -> None:
        self.create()
        write_atomically(self._notes, json.dumps(asdict(notes)).encode(), mode=0o600)

    def purges(self) -> dict[str, bytes]:
        """Packs of the purges, which hold good against any backup even once the store is lost."""
        return {path: read_plain(self._purges / path) for path in list_packs(self._purges)}

    def keep_purges(self, purges: Mapping[bool, Sequence[Revision]]) -> None:
        """`purges` are by whether they are personal."""
        if not self.folder.is_dir():
            return
        for personal, revisions in purges.items():
            data = pack_bytes(revisions)
            path = self._purges / path_by_content(data, personal=personal)
            if revisions and not path.exists():
                write_atomically(path, data, mode=0o600, precious=True)

    def erase(self, erasure: Erasure) -> None:
        """One that cannot be read is left as it is, for the caller to warn of."""
        for leftover in self.folder.glob(".*.tmp"):
            delete(leftover)
        for path, archive in self.read(self.files()):
            if isinstance(archive, Archive) and (rest := _without(archive, erasure)) != archive:
                write_archive(path, rest)


def is_daily(path: Path) -> bool:
    return path.name.endswith("-daily.tar.gz")


def _number(path: Path) -> int:
    return int(path.name.partition("-")[0])


def _without(archive: Archive, erasure: Erasure) -> Archive:
    packs = {}
    for path, data in archive.packs.items():
        if (kept := erasure.from_pack(data)) is None:
            packs[path] = data
        elif kept:
            packs[path_by_content(kept, personal=path.startswith(HISTORY[True]))] = kept
    manifest = replace(archive.manifest, entries=archive.manifest.entries - erasure.entries)
    return replace(archive, manifest=manifest, packs=packs)
