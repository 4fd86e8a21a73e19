"""The files of one push: new packs, mended ones, and those with purged entries taken out."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from memviz.model.entry import EntryId
from memviz.model.history import History
from memviz.model.revision import Revision, RevisionId
from memviz.store.erasing import Erasure
from memviz.store.packs import Pack, pack_bytes, pack_name, pack_path
from memviz.sync.team.screen import read_remote_pack

_PACK_BYTES = 8 * 2**20
"""Well under what hosts take in one file."""


@dataclass(slots=True)
class Parcel:
    files: dict[str, bytes | None] = field(default_factory=dict)
    """By path. None deletes the file."""
    packs: dict[str, Pack] = field(default_factory=dict)

    def add(self, revisions: Sequence[Revision]) -> None:
        group: list[Revision] = []
        lines: list[bytes] = []
        size = 0
        for number, revision in enumerate(revisions, 1):
            group.append(revision)
            lines.append(pack_bytes([revision]))
            size += len(lines[-1])
            if size > _PACK_BYTES or number == len(revisions):
                path = pack_path(group, personal=False)
                self.files[path], self.packs[path] = b"".join(lines), Pack(tuple(group))
                group, lines, size = [], [], 0

    def restore(self, path: str, revisions: Sequence[Revision]) -> None:
        self.files[path], self.packs[path] = pack_bytes(revisions), Pack(tuple(revisions))

    def erase(self, path: str, data: bytes, purged: Set[EntryId]) -> None:
        """Repack without these entries, if it holds any."""
        kept = Erasure(dict.fromkeys(purged, History(()))).from_pack(data)
        if kept is None:
            return
        rest = read_remote_pack("", kept)
        if rest.faults:
            # It keeps its name, and with that its damage stays in sight.
            self.files[path], self.packs[path] = kept, read_remote_pack(path, kept)
        else:
            self.files[path] = None
            self.add(rest.revisions)


def original_ids(path: str, guesses: Iterable[Set[RevisionId]]) -> Set[RevisionId]:
    """A pack is named after its revisions, so the name proves which guess is right, if any is."""
    name = PurePosixPath(path).stem
    return next((ids for ids in guesses if ids and pack_name(ids) == name), frozenset())
