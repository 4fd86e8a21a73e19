"""Putting right what a visit only works around. Whatever is replaced is kept as `*.damaged`."""

from dataclasses import dataclass
from pathlib import Path

from memviz.disk import move, write_atomically
from memviz.model.progress import Progress, silent, tracked
from memviz.store.config import NEW_CONFIG, config_bytes, read_config
from memviz.store.packs import pack_bytes, pack_path, read_pack
from memviz.store.restoring import Restored
from memviz.store.visit import Visit


@dataclass(frozen=True, slots=True)
class Recovery:
    packs: int
    """Packs brought back from the copy in git's folder, or rebuilt from their sound lines."""
    files: int
    """Entry files written again from history."""
    kept: tuple[Path, ...]
    """Where the damaged originals are now."""
    restored: tuple[Restored, ...] = ()
    notes: tuple[str, ...] = ()
    """About the backups that were not used, and might have been."""


def recover(visit: Visit, progress: Progress) -> Recovery:
    layout, root = visit.layout, visit.layout.root
    if config_bytes(layout.config) == NEW_CONFIG.encode() and (saved := visit.mirror.config()):
        write_atomically(layout.config, saved)
        layout.write_git_files(committed=read_config(layout.config).committed)

    known = visit.index.packs()
    damaged = [path for path, (_, damage) in known.items() if damage]
    kept, packs = [], 0
    for path in tracked([*damaged, *visit.lost_packs()], "Recovering history", progress):
        pack = visit.mirror.read(path)
        if path in damaged:
            kept.append(_set_aside(root / path))
            pack = pack or read_pack(kept[-1])
        elif not pack:
            pack = read_pack((visit.mirror.set_aside([path]) or root) / path)
        if pack.revisions:
            personal = path.startswith("personal/")
            if personal:
                layout.hide("personal")
            target = pack_path(pack.revisions, personal=personal) if pack.damage else path
            write_atomically(
                layout.inside(root / target), pack_bytes(pack.revisions), precious=True
            )
            packs += 1

    records = visit.index.records()
    unreadable = {
        file.entry: file.path
        for file in visit.tree.unreadable
        if file.repairable and file.entry and file.entry in records
    }
    kept += [_set_aside(root / path) for path in unreadable.values()]
    lacking = {*unreadable, *visit.tree.vanished}
    visit.tree.forget(lacking)
    visit.catch_up(silent)
    return Recovery(packs, len(lacking), tuple(kept))


def _set_aside(path: Path) -> Path:
    target = path
    while target.exists() or target.is_symlink():
        target = target.with_name(f"{target.name}.damaged")
    return move(path, target)
