"""Bringing in what files say, and what the repository shows of itself."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from memviz.actions.memory import Memory
from memviz.actions.portable import import_portable
from memviz.actions.reports import Report
from memviz.actions.writer import check_may_import
from memviz.exchange import intake, reading
from memviz.exchange.bootstrap import describe
from memviz.exchange.following import Fate
from memviz.exchange.intake import Intake, Plan
from memviz.exchange.lag import Lag
from memviz.exchange.note import NoteFile, Skipped
from memviz.exchange.presence import Presence
from memviz.exchange.reading import Found
from memviz.model.entry import EntryId
from memviz.model.progress import Progress, silent
from memviz.model.record import Record
from memviz.model.revision import Actor, ActorKind
from memviz.model.secrets import redact
from memviz.model.text import tally
from memviz.store.batch import Change
from memviz.store.erasing import purged_ids
from memviz.store.visit import Visit

IMPORT = Actor(ActorKind.SYNC, "An import")


@dataclass(frozen=True, slots=True, kw_only=True)
class Brought:
    added: int
    updated: int
    deleted: int
    proposed: int
    """Changed in their files, where someone had corrected them here."""
    unchanged: int
    entries: tuple[EntryId, ...]
    """Those that were added or updated."""
    skipped: tuple[Skipped, ...]
    by_file: Mapping[str, int]
    change: Change
    dry_run: bool

    @property
    def line(self) -> str:
        verbs = ("to add", "to update", "to delete") if self.dry_run else tuple(Fate)[:3]
        counts = [
            *zip((self.added, self.updated, self.deleted), verbs, strict=True),
            (self.proposed, "needs you" if self.proposed == 1 else "need you"),
        ]
        line = tally(counts)
        line = line or ("Up to date" if self.unchanged else "Nothing to bring in")
        return line + f", {len(self.skipped):,} skipped" * bool(self.skipped)

    @property
    def report(self) -> Report:
        return {
            **{fate.value: getattr(self, fate) for fate in Fate},
            "skipped": [{"path": one.path, "reason": one.reason} for one in self.skipped],
            "files": {path: notes for path, notes in self.by_file.items() if path},
            "dryRun": self.dry_run,
        }


def bring_in(
    memory: Memory,
    found: Sequence[Found],
    *,
    bootstrap: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Brought:
    """Entries follow their files, also those that have gone since an earlier import."""
    portable = [one for one in found if one.format == "portable"]
    ordinary = [one for one in found if one.format != "portable"]
    files, skipped = reading.read_found(memory.checkout, ordinary, progress)
    if bootstrap:
        files = [*files, describe(memory.checkout, progress)]
    plan, change = _take(
        memory, files, dry_run, progress, prune=bool(ordinary) or not (bootstrap or portable)
    )
    fates = Counter(step.fate for step in plan.steps)
    news = (Fate.ADDED, Fate.UPDATED)
    entries = [step.entry.id for step in plan.steps if step.entry and step.fate in news]
    by_file = {file.path: len(file.notes) for file in files}
    for one in portable:
        came, refused = import_portable(
            memory, memory.root / one.path, dry_run=dry_run, progress=progress
        )
        alive = [entry for entry, record in came.after.items() if not record.deleted]
        for entry, record in came.after.items():
            if _was_there(came.before[entry]):
                fates[Fate.DELETED if record.deleted else Fate.UPDATED] += 1
            elif not record.deleted:
                fates[Fate.ADDED] += 1
        entries += alive
        by_file[one.path] = len(alive)
        skipped, change = [*skipped, *refused], change if dry_run else join(change, came)
    return Brought(
        added=fates[Fate.ADDED],
        updated=fates[Fate.UPDATED],
        deleted=fates[Fate.DELETED],
        proposed=fates[Fate.PROPOSED],
        unchanged=fates[Fate.UNCHANGED],
        entries=tuple(entries),
        skipped=tuple(Skipped(redact(s.path), redact(s.reason)) for s in (*skipped, *plan.skipped)),
        by_file=by_file,
        change=change,
        dry_run=dry_run,
    )


def import_paths(
    memory: Memory,
    paths: Sequence[Path],
    *,
    personal: bool = False,
    dry_run: bool = False,
    progress: Progress = silent,
) -> Brought:
    """With no paths, what is found in the usual places: the user's own only if `personal`."""
    if paths:
        found = [one for path in paths for one in reading.identify(memory.checkout, path)]
    else:
        found = [one for one in reading.find(memory.checkout) if personal or not one.personal]
    return bring_in(memory, found, dry_run=dry_run, progress=progress)


def bootstrap_for_agent(memory: Memory) -> Brought:
    check_may_import(memory, "describe the repository")
    return bring_in(memory, (), bootstrap=True)


def join(*changes: Change) -> Change:
    """Changes that followed each other, to be undone as one."""
    return Change(
        tuple(revision for change in changes for revision in change.revisions),
        before={e: record for change in changes[::-1] for e, record in change.before.items()},
        after={e: record for change in changes for e, record in change.after.items()},
        files={e: file for change in changes for e, file in change.files.items()},
    )


def _take(
    memory: Memory, files: Sequence[NoteFile], dry_run: bool, progress: Progress, *, prune: bool
) -> tuple[Plan, Change]:
    described = any(not file.path for file in files)
    entries = memory.view(progress).entries.values() if described else ()
    doubted = {served.id for served in entries if not served.freshness.holds}
    store, presence = memory.store, Presence(memory.checkout)
    planner = Intake(
        files=files,
        is_gone=lambda path: prune and presence.is_gone(path),
        lag=Lag(memory.checkout, memory.team.teammates()),
        doubted=doubted,
        now=memory.clock(),
    )
    contents = store.read(progress)
    purged = purged_ids(contents.layout.local)
    plan = planner.plan(contents.records, store.history, purged, progress)
    change = Change()

    def commit(visit: Visit) -> tuple[Plan, Change]:
        # Another process may have written since, so the plan is made again under the lock.
        batch = visit.begin(IMPORT)
        plan = planner.plan(batch.records, batch.history, batch.purged, progress)
        intake.write(batch, plan.steps, progress)
        return plan, visit.commit(batch)

    if not dry_run:
        if any(step.entry or step.offer for step in plan.steps):
            plan, change = store.visit(commit, progress, create=True)
        presence.note(file.path for file in files)
    return plan, change


def _was_there(record: Record | None) -> bool:
    return bool(record and not record.deleted)
