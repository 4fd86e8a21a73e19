"""Telling that a memory which is gone could come back from a backup."""

from memviz.actions.memory import Memory
from memviz.actions.restoring import usable
from memviz.git.roots import first_commits
from memviz.store.archive import Archive, Manifest
from memviz.store.backups import Backups


def backup_to_offer(memory: Memory) -> Manifest | None:
    """Of the backup that `recover` would begin with, if there is no store. It writes nothing."""
    layout = memory.store.layout()
    if layout.exists():
        return None
    backups = Backups(layout)
    aside = backups.notes().set_aside
    for _, found in backups.read(path for path in backups.files() if path.name not in aside):
        archive = usable(found, first_commits(memory.checkout))
        if isinstance(archive, Archive) and archive.packs:
            return archive.manifest
    return None
