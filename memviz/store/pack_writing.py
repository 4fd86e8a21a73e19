"""Putting an action's packs on disk, all or none.

An action that touches both personal and shared entries has two packs. The shared one first waits
in `personal/pending/` under the personal one's name, so writing the personal one decides for both.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from memviz.disk import delete, walk, write_atomically
from memviz.model.errors import Refusal
from memviz.model.revision import Revision
from memviz.store.layout import HISTORY, Layout
from memviz.store.packs import pack_bytes, pack_path, read_pack

PENDING = "personal/pending"

Packs = Mapping[str, Sequence[Revision]]
"""By path, a personal one first. Once the first is on disk, the action has happened."""


def as_packs(revisions: Mapping[bool, Sequence[Revision]]) -> Packs:
    return {
        pack_path(revisions[personal], personal=personal): revisions[personal]
        for personal in (True, False)
        if revisions[personal]
    }


def write_packs(layout: Layout, packs: Packs) -> None:
    if not packs:
        return
    first, *others = packs
    if first.startswith(HISTORY[True]):
        layout.hide("personal")
    for other in others:
        waiting = _pending(layout) / Path(first).name
        write_atomically(waiting, pack_bytes(packs[other]))
    write_atomically(layout.inside(layout.root / first), pack_bytes(packs[first]), precious=True)
    finish_pending(layout)


def finish_pending(layout: Layout) -> None:
    """Move on the waiting packs whose action happened, and drop the rest."""
    folder = _pending(layout)
    for name, _ in walk(folder):
        waiting = folder / name
        happened = (layout.root / HISTORY[True] / name[:2] / name).exists()
        if happened and (revisions := read_pack(waiting).revisions):
            target = layout.inside(layout.root / pack_path(revisions, personal=False))
            write_atomically(target, pack_bytes(revisions), precious=True)
        delete(waiting)


def _pending(layout: Layout) -> Path:
    folder = layout.inside(layout.root / PENDING)
    # What is found here may be deleted, so not even a link within the store will do.
    if folder.is_symlink():
        raise Refusal(f"{folder} is a symbolic link. Delete the link.")
    return folder
