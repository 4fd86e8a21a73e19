"""Adding to a store what a backup holds and it lacks. Nothing is rolled back or overwritten."""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from pathlib import Path

from memviz.disk import delete, write_atomically
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.history import History
from memviz.model.limits import MAX_ENTRIES
from memviz.model.progress import Progress, tracked
from memviz.model.purge import is_purged
from memviz.model.revision import Kind, Revision
from memviz.store.archive import Archive
from memviz.store.backups import Backups
from memviz.store.config import NEW_CONFIG, config_bytes, read_config
from memviz.store.erasing import parse_lines
from memviz.store.layout import HISTORY
from memviz.store.mirror import never_committed
from memviz.store.pack_writing import as_packs, write_packs
from memviz.store.packs import pack_path, parse_pack
from memviz.store.visit import Visit


@dataclass(frozen=True, slots=True)
class Restored:
    backup: Path
    revisions: int
    entries: int
    """Those that gained a revision."""
    present: int
    """Revisions that the store had already."""
    purged: int
    """Revisions left out because their entry has been purged."""
    rejected: int
    """Lines that did not verify."""
    settings: bool


def held(visit: Visit) -> Set[str]:
    return visit.index.inventory(HISTORY[False]).keys() | visit.index.inventory(HISTORY[True])


def lost_from(visit: Visit, archive: Archive) -> dict[str, set[str]]:
    """The packs with revisions that the store has lost, and the entries that those speak of."""
    have, lost = held(visit), defaultdict(set)
    for path, data in archive.packs.items():
        for line in parse_lines(data):
            entry = str(line.get("entry"))
            if str(line.get("id")) not in have and entry not in visit.purges.entries:
                lost[path].add(entry)
    paths = never_committed(visit.layout, frozenset(lost)) if lost else ()
    return {path: lost[path] for path in paths}


def restore(
    visit: Visit, path: Path, archive: Archive, accepted: Set[str], progress: Progress
) -> Restored:
    have = held(visit)
    packs = {
        name: parse_pack(data)
        for name, data in tracked(archive.packs.items(), "Verifying the backup", progress)
    }
    offered = {r.id: r for pack in packs.values() for r in pack.revisions}
    rejected = sum(len(pack.faults) for pack in packs.values())
    purges = {name: parse_pack(data) for name, data in Backups(visit.layout).purges().items()}
    sources = {name: pack.revisions for name, pack in (purges | packs).items()}
    purged = _purged(visit, (r for pack in sources.values() for r in pack), accepted)

    def wanted(revision: Revision) -> bool:
        return revision.entry_id not in purged or revision.kind == Kind.PURGE

    missing = [r for r in offered.values() if r.id not in have]
    added = [r for r in missing if wanted(r)]
    entries = {r.entry_id for r in added} - purged
    if entries and len(entries | visit.index.records().keys()) > MAX_ENTRIES:
        raise Refusal(f"Restoring {path} would pass the limit of {MAX_ENTRIES:,} entries.")

    settings = _restore_settings(visit, archive.config)
    committed = read_config(visit.layout.config).committed
    together: dict[bool, dict[str, Revision]] = {True: {}, False: {}}
    whole = []
    for name, revisions in sources.items():
        kept = [r for r in revisions if wanted(r)]
        # Whatever the archive says, a personal entry's words stay out of the shared history.
        personal = name.startswith(HISTORY[True]) or any(r.entry and r.entry.personal for r in kept)
        if personal or not committed:
            together[personal] |= {r.id: r for r in kept if r.id not in have}
        elif any(r.id not in have for r in kept):
            whole.append(kept)
    write_packs(visit.layout, as_packs({key: list(together[key].values()) for key in together}))
    # Those of a committed store keep their names, by which git knows them.
    for pack in tracked(whole, "Restoring history", progress):
        write_packs(visit.layout, {pack_path(pack, personal=False): pack})
    visit.catch_up(progress)
    return Restored(
        backup=path,
        revisions=len(added),
        entries=len(entries),
        present=len(offered) - len(missing),
        purged=len(missing) - len(added),
        rejected=rejected,
        settings=settings,
    )


def _purged(visit: Visit, offered: Iterable[Revision], accepted: Set[str]) -> Set[EntryId]:
    by_entry = defaultdict(list)
    for revision in offered:
        by_entry[revision.entry_id].append(revision)
    return visit.purges.entries | {
        entry
        for entry, revisions in by_entry.items()
        if any(revision.kind == Kind.PURGE for revision in revisions)
        and is_purged(History([*visit.index.history(entry).revisions, *revisions]), accepted)
    }


def _restore_settings(visit: Visit, saved: bytes) -> bool:
    """Only in place of those that a new store starts with."""
    layout = visit.layout
    if saved in (b"", NEW_CONFIG.encode()) or config_bytes(layout.config) != NEW_CONFIG.encode():
        return False
    trial = layout.local / "backed-up-config.toml"
    write_atomically(trial, saved)
    try:
        config = read_config(trial)
    finally:
        delete(trial)
    if config.damage:
        return False
    write_atomically(layout.config, saved)
    layout.write_git_files(committed=config.committed)
    return True
