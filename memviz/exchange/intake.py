"""What to write so that the entries follow the files that they are imported from."""

import os
import posixpath
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from memviz.exchange.drafts import Draft, Names, NewIds
from memviz.exchange.following import (
    Fate,
    Past,
    Step,
    as_last_read,
    follow,
    remove,
    visit,
)
from memviz.exchange.lag import BEHIND, Lag
from memviz.exchange.matching import Wording, match
from memviz.exchange.note import NoteFile, Skipped
from memviz.freshness.auditing import audit
from memviz.model.entry import Entry, EntryId
from memviz.model.errors import Refusal
from memviz.model.history import History
from memviz.model.imported import WITHHELD
from memviz.model.limits import check_entry
from memviz.model.progress import Progress, silent, tracked
from memviz.model.record import Record
from memviz.model.revision import Action
from memviz.store.batch import Batch
from memviz.store.secrets import screen_entry

_MOST_SOUGHT = 200


@dataclass(slots=True)
class Plan:
    steps: list[Step] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Intake:
    files: Sequence[NoteFile]
    is_gone: Callable[[str], bool]
    """Whether a file that was once imported, and is not among `files`, has been removed."""
    lag: Lag
    doubted: Set[EntryId] = frozenset()
    """Where bootstrap finds the words of one of these again, it has checked them anew."""
    now: datetime

    def plan(
        self,
        records: Mapping[EntryId, Record],
        history: Callable[[EntryId], History],
        purged: Set[str],
        progress: Progress = silent,
    ) -> Plan:
        plan = Plan(skipped=[one for file in self.files for one in file.skipped])
        drafts = [Draft.of(file, note) for file in self.files for note in file.notes]
        earlier = self._earlier(records, history)
        ids = self._identify(drafts, earlier, records, purged)
        own = {entry: drafts[at] for at, entry in ids.items()}
        names = Names(own, {i: r.entry for i, r in records.items() if not r.deleted})
        for at, draft in enumerate(tracked(drafts, "Comparing notes", progress)):
            if (entry := ids.get(at)) is None or entry in purged:
                plan.steps.append(Step(Fate.UNCHANGED, draft.file.path))
                continue
            new = draft.entry(entry, names.links(entry, draft), self.now)
            try:
                check_entry(new)
                screen_entry(new)
            except Refusal as refusal:
                plan.skipped.append(Skipped(draft.place, str(refusal)))
                continue
            if draft.redacted:
                plan.skipped.append(Skipped(draft.place, "A secret was left out of its entry."))
            plan.steps.append(self._step(records.get(entry), new, draft, partial(history, entry)))
        unsure = {file.path for file in self.files if file.skipped}
        for entry in earlier.keys() - own.keys():
            if earlier[entry].file not in unsure and (step := remove(records[entry])):
                plan.steps.append(step)
        if self.lag:
            self._spare_later_versions(plan, records, history)
        return plan

    def _spare_later_versions(
        self, plan: Plan, records: Mapping[EntryId, Record], history: Callable[[EntryId], History]
    ) -> None:
        behind = set()
        for at, step in enumerate(plan.steps):
            record = step.entry and records.get(step.entry.id)
            if (
                record
                and not os.path.isabs(step.file)
                and self._lags(step, record, history(record.entry.id))
            ):
                plan.steps[at] = Step(Fate.UNCHANGED, step.file)
                behind |= {step.file} if step.fate is not Fate.UNCHANGED else set()
        plan.skipped += [Skipped(file or "The repository", BEHIND) for file in sorted(behind)]

    def _lags(self, step: Step, record: Record, history: History) -> bool:
        if self.lag.is_behind(step.file, history, Action.IMPORT):
            return True
        # The file has changed here too, though perhaps in another part.
        new = None if step.fate is Fate.DELETED else step.offer or step.entry
        goes_back = not new or any(r.entry and r.entry.text == new.text for r in history.revisions)
        theirs = as_last_read(record.entry, lambda: history).content.splitlines()
        lost = [line.strip() for line in theirs if line.strip() not in (new.content if new else "")]
        words = max(lost, key=len, default="")[:_MOST_SOUGHT]
        sought = step.file and goes_back and words
        return bool(sought) and self.lag.never_had(step.file, history, Action.IMPORT, words)

    def _step(self, record: Record | None, new: Entry, draft: Draft, past: Past) -> Step:
        file = draft.file.path
        if not record:
            return Step(Fate.ADDED, file, new)
        if self._is_visitor(draft, record):
            return visit(record, new, file, past)
        step = follow(record, new, file, past)
        checked = not file and new.id in self.doubted and step.fate is Fate.UNCHANGED
        if checked and not (record.deleted or record.reworded):
            entry = replace(step.entry or record.entry, sources=new.sources, checked=self.now)
            return Step(Fate.UPDATED, file, entry)
        return step

    def _is_visitor(self, draft: Draft, record: Record) -> bool:
        """Whether it has the id of an entry that does not come from its file."""
        home = record.entry.imported
        settled = not home or (home.file != draft.file.path and not self.is_gone(home.file))
        return draft.note.id == record.entry.id and settled

    def _earlier(
        self, records: Mapping[EntryId, Record], history: Callable[[EntryId], History]
    ) -> dict[EntryId, Wording]:
        """As they were last read, the live ones first."""
        paths = {r.entry.imported.file for r in records.values() if r.entry.imported}
        read = {file.path for file in self.files}
        followed = {path for path in paths if path in read or self.is_gone(path)}
        earlier = {}
        for record in sorted(records.values(), key=lambda record: record.deleted):
            entry, origin = record.entry, record.entry.imported
            if origin and origin.file in followed:
                then = as_last_read(entry, partial(history, entry.id)) if record.reworded else entry
                left = bool(origin.file) and (record.deleted or not origin.lines)
                earlier[entry.id] = Wording(
                    origin.file, origin.section, *then.text, entry.personal, left
                )
        return earlier

    def _identify(
        self,
        drafts: Sequence[Draft],
        earlier: dict[EntryId, Wording],
        records: Mapping[EntryId, Record],
        purged: Set[str],
    ) -> dict[int, EntryId]:
        """Each draft's entry, by its place. One that repeats another file's note has none."""
        declared, visitors = dict[EntryId, int](), dict[EntryId, int]()
        for at, draft in enumerate(drafts):
            record = records.get(entry := EntryId(draft.note.id or ""))
            # Personal words must never be written to an entry that is shared.
            if entry and not (record and draft.personal and not record.entry.personal):
                visiting = record and self._is_visitor(draft, record)
                (visitors if visiting else declared).setdefault(entry, at)
        ids = {at: entry for entry, at in declared.items()}
        settled = {*ids, *visitors.values()}
        rest = [at for at in range(len(drafts)) if at not in settled]
        wordings = [
            Wording(d.file.path, d.note.section, d.note.title, d.note.content, d.personal)
            for d in map(drafts.__getitem__, rest)
        ]
        unclaimed = {entry: wording for entry, wording in earlier.items() if entry not in declared}
        ids |= {rest[at]: entry for at, entry in match(wordings, unclaimed).items()}
        said = _said_elsewhere(records, earlier) | {
            drafts[a].saying: drafts[a].file.path for a in ids
        }
        new = NewIds((*(entry for entry in records if entry not in purged), *ids.values()))
        withheld = {str(record.entry.unknown.get(WITHHELD)) for record in records.values()}
        fresh = (at for at in rest if at not in ids and drafts[at].saying[0] not in withheld)
        for at, draft in ((at, drafts[at]) for at in fresh):
            # What is said of the whole repository need not be said again of a part.
            everywhere = said.get((draft.saying[0], ()), draft.file.path)
            if everywhere == said.setdefault(draft.saying, draft.file.path) == draft.file.path:
                ids[at] = new.take(draft)
        claimed = set(ids.values())
        return ids | {at: entry for entry, at in visitors.items() if entry not in claimed}


def _said_elsewhere(
    records: Mapping[EntryId, Record], followed: Collection[EntryId]
) -> dict[tuple[object, ...], str]:
    """What the files that were not read this time say, each with its file."""
    return {
        (origin.wording, origin.applies_to): origin.file
        for entry, record in records.items()
        if (origin := record.entry.imported)
        and entry not in followed
        and (not record.deleted or record.stays_deleted(Action.IMPORT))
    }


def write(batch: Batch, steps: Sequence[Step], progress: Progress) -> None:
    def reads_anew(step: Step) -> Entry | None:
        return step.entry if step.fate in (Fate.ADDED, Fate.UPDATED) else step.offer

    fresh = [(entry, step.file) for step in steps if (entry := reads_anew(step))]
    cited = _with_evidence(batch, fresh, progress)
    for step in tracked(steps, "Writing entries", progress):
        if not (entry := step.entry or step.offer):
            continue
        record, origin = batch.records.get(entry.id), step.file or "the repository"
        if record and step.fate is Fate.DELETED:
            batch.delete(record, Action.IMPORT)
            continue
        if step.entry:
            written = entry if step.offer else cited.get(entry.id, entry)
            head = batch.put(written, Action.IMPORT, origin=origin).id
            record = record and replace(record, heads=(head,))
        if record and step.offer:
            batch.propose(record, cited[entry.id], Action.IMPORT, origin=origin)


def _with_evidence(
    batch: Batch, entries: Sequence[tuple[Entry, str]], progress: Progress
) -> dict[EntryId, Entry]:
    """What a file says was written long ago. What bootstrap says is true of the code now."""
    old = [
        (e, "" if os.path.isabs(file) else posixpath.dirname(file)) for e, file in entries if file
    ]
    sources = dict(
        zip((entry.id for entry, _ in old), audit(batch.look, old, progress), strict=True)
    )
    return {
        entry.id: replace(entry, sources=sources[entry.id] if file else batch.cite(entry))
        for entry, file in entries
    }
