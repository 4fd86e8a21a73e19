"""One visit to the store, under its lock: the write path, step by step.

1. Follow the packs that are on disk.
2. Record what was edited outside memviz, and erase what is purged.
3. Write and fsync the caller's pack. From here on the change cannot be lost.
4. Replace the entry files.
5. Commit the index.

A crash anywhere leaves either no pack, or a pack that steps 1 and 4 of the next visit finish.
"""

import time
from collections.abc import Callable, Collection, Iterable, Set
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from memviz.disk import describe, legible, signature
from memviz.freshness.look import Look
from memviz.freshness.reader import SourceReader
from memviz.model.entry import Entry, EntryId, Source
from memviz.model.errors import Problem, Remedy
from memviz.model.progress import Progress, silent, tracked
from memviz.model.record import Record
from memviz.model.revision import Actor, ActorKind, Kind, Revision
from memviz.model.table import Table
from memviz.model.text import count
from memviz.store.batch import Batch, Change
from memviz.store.config import Config, write_value
from memviz.store.foreign import copy_foreign
from memviz.store.holdings import Holdings
from memviz.store.index import Index
from memviz.store.index_rows import Use
from memviz.store.layout import HISTORY, Layout
from memviz.store.lookout import Lookout
from memviz.store.mirror import Mirror
from memviz.store.pack_writing import Packs, as_packs, finish_pending, write_packs
from memviz.store.packs import is_pack, list_packs, read_pack
from memviz.store.purging import Purges
from memviz.store.survey import Survey
from memviz.store.work_tree import WorkTree

SECOND_LOOK = 0.2
"""Seconds. Some editors save by renaming, so a missing file gets a second look."""

_OUTSIDE = Actor(ActorKind.OBSERVED, "outside memviz")
_IMPORT = Actor(ActorKind.SYNC, "another tool")
_COURIER = Actor(ActorKind.SYNC, "team sync")


@dataclass(frozen=True, slots=True, kw_only=True)
class Contents:
    """The store as one visit found it. Paths are relative to the checkout."""

    layout: Layout
    config: Config
    exists: bool
    records: Table[EntryId, Record]
    files: Table[EntryId, str]
    accessed: Table[EntryId, Use]
    problems: tuple[Problem, ...]


class Visit:
    def __init__(
        self,
        layout: Layout,
        config: Config,
        index: Index,
        *,
        reader: SourceReader,
        key: Callable[[], Ed25519PrivateKey] | None,
        accepted: Callable[[], Set[str]],
        now: datetime,
        lookout: Lookout | None,
    ) -> None:
        """With no `key` and no `lookout`, it writes nothing: what it finds lives in the index."""
        self.layout = layout
        self.config = config
        self.index = index
        self.mirror = Mirror(layout)
        self.tree = WorkTree(layout, index)
        self.purges = Purges(layout, index, self.tree, self.mirror, accepted)
        self.saved = False
        """Whether the caller's pack has reached the disk."""
        self._reader = reader
        self._on_disk = key is not None
        self._key = key or Ed25519PrivateKey.generate
        self._now = now
        self._foreign: list[Problem] = []
        self._mirror_failure: str | None = None
        self._lookout = lookout
        self._suspects: Set[str] | None = None
        """The files that may have changed, or None if any may."""

    @cached_property
    def _look(self) -> Look:
        return Look(self._reader, self.layout.copies if self._on_disk else None)

    def catch_up(self, progress: Progress) -> None:
        if self._on_disk:
            finish_pending(self.layout)
        touched = self._follow_packs(progress)
        survey = self._survey(touched, progress)
        unsettled = (touched or survey.edits) and self.layout.owner.busy()
        if unsettled or survey.orphans or self.tree.has_new_absences(survey):
            time.sleep(SECOND_LOOK)
            self.layout.owner.wait_for_git()
            if survey.orphans and self._on_disk:
                # Taken for new, their files would lose their past and count as freshly checked.
                self.mirror.bring_back(survey.orphans)
            touched |= self._follow_packs(progress)
            survey = self._survey(touched, progress)

        outside = self.begin(_OUTSIDE)
        self.tree.record(survey, outside)
        self._save(as_packs(outside.revisions))
        erased = self._erase_purged()
        copies = self.begin(_IMPORT)
        self._foreign = copy_foreign(self.layout, self.index, copies, progress)
        self._save(as_packs(copies.revisions))
        if self._lookout:
            self._finish(self._lookout, survey, progress)
        if erased:
            self._distrust()  # Erasing took the news of what was saved since the survey.

    def begin(self, actor: Actor) -> Batch:
        return Batch(
            self.index,
            actor,
            key=self._key,
            cite=self._cite,
            look=self._look,
            now=self._now,
            purged=self.purges.entries,
        )

    def commit(self, batch: Batch) -> Change:
        packs = as_packs(batch.revisions)
        try:
            self._save(packs)
        finally:
            self.saved = any((self.layout.root / path).exists() for path in packs)
        revisions = sorted((*batch.revisions[True], *batch.revisions[False]), key=lambda r: r.order)
        entries = dict.fromkeys(revision.entry_id for revision in revisions)
        self._keep_in_mirror(packs)
        if any(revision.kind == Kind.PURGE for revision in revisions):
            self.purges.follow()
            self._erase_purged(on_request=batch.actor.kind == ActorKind.HUMAN)
            self._keep_in_mirror(self._sound_packs())
        self.tree.write(silent, only=entries)
        records = self.index.records()
        return Change(
            tuple(revisions),
            before={entry: batch.records.get(entry) for entry in entries},
            after={entry: records[entry] for entry in entries if entry in records},
            files=self._files(),
        )

    def receive(self, revisions: Collection[Revision], progress: Progress) -> Change:
        """Write teammates' revisions. The visit need not have caught up.

        A file that was edited since the last survey is left alone, and merged by the next.
        """
        self.purges.follow()
        records, filed = self.index.records(), self.tree.paths()
        # An entry with no known file may have an unreadable one, which only a survey finds.
        unfiled = {
            r.entry_id for r in revisions if r.entry_id in records and r.entry_id not in filed
        }
        if any(not records[entry].deleted for entry in unfiled):
            self.catch_up(progress)
        batch = self.begin(_COURIER)
        for revision in revisions:
            batch.receive(revision)
        return self.commit(batch)

    def verify(self, progress: Progress) -> None:
        """Check the index and every pack again, even those that look unchanged."""
        self.index.check()
        self._distrust()
        for path in self.index.packs():
            self.index.drop_pack(path)
        self.catch_up(progress)

    def configure(self, key: tuple[str, ...], value: object) -> None:
        write_value(self.layout.config, key, value)
        self._keep_in_mirror(())

    def lost_packs(self) -> frozenset[str]:
        return self.mirror.lost(self.index.packs())

    def contents(self) -> Contents:
        relative = self._reader.checkout.relative
        store = relative(self.layout.root)
        problems = [
            *_below(store, self._problems()),
            *_below(relative(self.layout.memory), self._foreign),
        ]
        if self.purges.problem:
            problems.append(self.purges.problem)
        elif self._mirror_failure:
            message = f"History has no second copy, since {self._mirror_failure}."
            problems.append(Problem(relative(self.layout.mirror or Path()), message))
        return Contents(
            layout=self.layout,
            config=self.config,
            exists=self.layout.exists(),
            records=self.index.records(),
            files=self._files(),
            accessed=self.index.accessed(),
            problems=tuple(problems),
        )

    def holdings(self) -> Holdings:
        self.purges.follow()
        records, shared = self.index.records(), self.index.inventory(HISTORY[False])
        private = self.index.inventory(HISTORY[True])
        once_personal = {entry for entry, _ in private.values() if entry in records}
        return Holdings(
            ids=(shared | private).keys(),
            shared=shared,
            records=records,
            personal={entry for entry in once_personal if records[entry].entry.personal},
            purged=self.purges.entries,
            tainted=self.index.secrets().keys(),
        )

    def _finish(self, lookout: Lookout, survey: Survey, progress: Progress) -> None:
        """Bring the entry files and the mirror up to the history that has been followed."""
        suspects = self._suspects
        entries = None if suspects is None else survey.entries | lookout.stirred(self.index)
        self.tree.write(progress, entries)
        self._keep_in_mirror(self._sound_packs(suspects))
        # Nothing reports on the mirror, so while anything is amiss there, all is looked at.
        amiss = self._mirror_failure or (suspects is None and self.lost_packs())
        lookout.settle(self.index, None if amiss else self.tree.troubled())

    def _distrust(self) -> None:
        self._suspects = None
        if self._lookout:
            self._lookout.distrust()

    def _files(self) -> Table[EntryId, str]:
        return self.tree.paths(f"{self._reader.checkout.relative(self.layout.root)}/")

    def _problems(self) -> list[Problem]:
        damaged = self.index.damaged_packs()
        problems = [Problem(path, damage, Remedy.REPAIR) for path, damage in damaged.items()]
        if self._suspects is None and (lost := self.lost_packs()):
            message = (
                f"{count(len(lost), 'change')} to this memory went missing, as after git clean. "
                "A copy was kept."
            )
            problems.append(Problem("", message, Remedy.RECOVER))
        if self.config.damage:
            problems.append(Problem(self.layout.config.name, self.config.damage))
        return [*problems, *self.tree.problems(), *self.purges.called_for()]

    def _survey(self, touched: Set[EntryId], progress: Progress) -> Survey:
        self.purges.follow()
        root, purged = self.layout.root, self.purges.entries
        return Survey(root, self.index, touched, purged, self._now, progress, self._suspects)

    def _erase_purged(self, *, on_request: bool = False) -> bool:
        if not self._on_disk:
            self.purges.hide()
        elif self.purges.erase(on_request=on_request):
            self._follow_packs(silent)
            self._distrust()
            return True
        return False

    def _sound_packs(self, only: Iterable[str] | None = None) -> list[str]:
        return [path for path, (_, damage) in self.index.packs(only).items() if not damage]

    def _follow_packs(self, progress: Progress) -> set[EntryId]:
        root, only = self.layout.root, None
        if self._lookout:
            self._suspects = only = self._lookout.suspects(self.layout, self.index.era())
        on_disk, known = list_packs(root, only), self.index.packs(only)
        if only and any(is_pack(path) and path not in on_disk for path in only):
            # Whoever noticed first has taken it out of the index, but it may count as lost.
            self._distrust()
            on_disk, known = list_packs(root), self.index.packs()
        for path, (indexed, _) in known.items():
            if indexed and path not in on_disk:
                self.index.drop_pack(path)
        changed = [path for path in on_disk if path not in known or known[path][0] != on_disk[path]]
        for path in tracked(changed, "Verifying history", progress):
            pack = read_pack(root / path)
            revisions, damage = pack.revisions, pack.damage
            if damage and (copy := self.mirror.read(path)):
                revisions, damage = copy.revisions, f"{damage} A good copy is used in its place."
            elif damage:
                damage = f"{damage} Only the revisions that verify are used."
            self.index.add_pack(path, on_disk[path], revisions, damage)
        return self.index.derive(progress)

    def _save(self, packs: Packs) -> None:
        if self._on_disk:
            write_packs(self.layout, packs)
        for path, revisions in packs.items():
            stamp = signature((self.layout.root / path).stat()) if self._on_disk else ""
            self.index.add_pack(path, stamp, revisions)
        self.index.derive()

    def _keep_in_mirror(self, packs: Iterable[str]) -> None:
        # An agent's sandbox may make .git read-only, which is no reason to refuse its memory.
        try:
            self.mirror.keep(packs)
        except OSError as error:
            self._mirror_failure = describe(error)

    def _cite(self, entry: Entry) -> tuple[Source, ...]:
        # Most visits only read, and need none of this loaded.
        from memviz.freshness.citing import cite

        return cite(self._look.for_entry(entry), entry)


def _below(folder: str, problems: Iterable[Problem]) -> list[Problem]:
    return [replace(p, path=legible(f"{folder}/{p.path}".rstrip("/"))) for p in problems]
