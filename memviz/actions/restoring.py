"""Restoring from a backup: one that a person names, or whichever a damaged store needs."""

from collections.abc import Iterator, Set
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from memviz.actions.memory import Memory
from memviz.git.roots import first_commits
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, silent
from memviz.model.text import count, count_entries
from memviz.store import recovery
from memviz.store.archive import Archive, Manifest, read_archive
from memviz.store.backups import Backups
from memviz.store.erasing import parse_lines
from memviz.store.recovery import Recovery
from memviz.store.restoring import Restored, held, lost_from, restore
from memviz.store.visit import Visit


def restore_backup(memory: Memory, path: Path, progress: Progress = silent) -> Recovery:
    archive, roots = read_archive(path), first_commits(memory.checkout)

    def work(visit: Visit) -> Recovery:
        _check_origin(visit, path, archive, roots)
        # Damaged packs are set aside first, since the backup's may have the same names.
        done = recovery.recover(visit, progress)
        restored = restore(visit, path, archive, memory.store.accepted_keys(), progress)
        return replace(done, restored=(restored,))

    return memory.store.visit(work, progress, create=True)


def recover_store(memory: Memory, progress: Progress) -> Recovery:
    """From the mirror, and then from the backups if that was not enough."""
    contents = memory.store.read(progress)
    ailing = any(problem.remedy for problem in contents.problems)
    backups = Backups(contents.layout)
    aside = backups.notes().set_aside
    files = [path for path in backups.files() if path.name not in aside]
    if not (ailing or files):
        return Recovery(0, 0, ())
    roots = first_commits(memory.checkout)
    if not (ailing or contents.exists):
        # No store is created unless there is something to put in it.
        found = (usable(one, roots) for _, one in backups.read(files))
        faults = list(takewhile(lambda one: isinstance(one, Refusal), found))
        if len(faults) == len(files):
            return Recovery(0, 0, (), notes=tuple(f"Passed over: {fault}" for fault in faults))

    def work(visit: Visit) -> Recovery:
        needy = not visit.index.records() or any(d for _, d in visit.index.packs().values())
        done = recovery.recover(visit, progress) if ailing else Recovery(0, 0, ())
        restored, notes = [], []
        for path, found in backups.read(files):
            if isinstance(archive := usable(found, roots), Refusal):
                notes.append(f"Passed over: {archive}")
            elif lost := set().union(*lost_from(visit, archive).values()):
                # Whole entries may be missing because someone chose to begin again.
                if not (needy or lost & visit.index.records().keys()):
                    notes.append(
                        f"A backup holds {count_entries(len(lost))} that this memory lacks. "
                        f"To add them, run memviz recover --from {path}"
                    )
                    break
                accepted = memory.store.accepted_keys()
                restored.append(restore(visit, path, archive, accepted, progress))
                needy = False
        return replace(done, restored=tuple(restored), notes=tuple(notes))

    return memory.store.visit(work, progress, create=True)


def set_backups_aside(memory: Memory) -> None:
    """After a fresh start, they are used only by name."""
    backups = Backups(memory.store.layout())
    if files := backups.files():
        backups.save(replace(backups.notes(), set_aside=[path.name for path in files]))


def describe_recovery(done: Recovery) -> Iterator[str]:
    """What backups had to do with it, a sentence each."""
    for restored in done.restored:
        yield from _describe(restored)
    yield from done.notes


def _describe(done: Restored) -> Iterator[str]:
    if done.revisions:
        yield (
            f"Restored {count(done.revisions, 'revision')} of {count_entries(done.entries)} "
            f"from {done.backup.name}."
        )
    else:
        yield f"Nothing needed restoring from {done.backup.name}."
    if done.settings:
        yield "Restored the settings."
    if done.present:
        yield f"The memory already had {count(done.present, 'revision')}."
    if done.purged:
        yield f"Left out {count(done.purged, 'revision')} of purged entries."
    if done.rejected:
        yield f"Left out {count(done.rejected, 'line')} that did not verify."


def usable(found: Archive | Refusal, roots: Set[str]) -> Archive | Refusal:
    if isinstance(found, Archive) and _other_repository(found.manifest, roots):
        made = found.manifest.made
        return Refusal(f"the backup of {made:%Y-%m-%d} is of another repository that was here.")
    return found


def _other_repository(manifest: Manifest, roots: Set[str]) -> bool:
    return bool(roots and manifest.roots and roots.isdisjoint(manifest.roots))


def _check_origin(visit: Visit, path: Path, archive: Archive, roots: Set[str]) -> None:
    """Two projects' memories, once mixed, could only be parted entry by entry."""
    manifest, have = archive.manifest, held(visit)
    if (
        have
        and _other_repository(manifest, roots)
        and manifest.folder != str(visit.layout.owner.root)
        and have.isdisjoint(
            str(line.get("id")) for pack in archive.packs.values() for line in parse_lines(pack)
        )
    ):
        raise Refusal(
            f"{path} is a backup of another repository, {manifest.folder[:200]!r}. To copy its "
            "entries here, restore it in an empty folder, and use export and import."
        )
