"""Keeping the entry files in step with history."""

import os
import posixpath
from collections.abc import Callable, Collection, Iterable, Set
from dataclasses import replace
from functools import cache
from pathlib import Path

from memviz.disk import delete, move, write_atomically
from memviz.model.entry import EntryId
from memviz.model.errors import Problem, Remedy
from memviz.model.progress import Progress, tracked
from memviz.model.record import Record
from memviz.model.revision import Action
from memviz.model.table import Table
from memviz.model.text import count
from memviz.store.batch import Batch, MemoryFull
from memviz.store.entry_file import file_name, names_for, render
from memviz.store.index import Index
from memviz.store.index_rows import FileRow
from memviz.store.layout import NODES, Layout
from memviz.store.secrets import SecretFound
from memviz.store.survey import Edit, Survey, Unreadable, digest_of

MANY = 5
"""This many files gone at once is more likely an accident than a decision."""


class WorkTree:
    """The entry files during one visit to the store."""

    def __init__(self, layout: Layout, index: Index) -> None:
        self._layout = layout
        self._index = index
        self.unreadable: list[Unreadable] = []
        self.vanished: set[EntryId] = set()
        """Entries whose files went missing together, and that wait for a person's word."""

    def has_new_absences(self, survey: Survey) -> bool:
        return not {row.entry for row in survey.missing} <= self._already_vanished()

    def record(self, survey: Survey, batch: Batch) -> None:
        """Put the outside edits and deletions that a survey found into the batch."""
        self.unreadable = survey.unreadable
        deletions = [row for row in survey.missing if self._was_deleted(row, batch)]
        self.vanished = {row.entry for row in deletions}
        if len(deletions) < MANY and (len(deletions) == 1 or self._folders_stand(deletions)):
            self.vanished &= self._already_vanished()
        if self.vanished != self._already_vanished():
            self._index.put("vanished", sorted(self.vanished))

        for row in survey.stale_rows:
            if row.entry not in self.vanished:
                self._index.drop_file(row.path)
        for row in deletions:
            if row.entry not in self.vanished:
                batch.delete(batch.records[row.entry], Action.DELETE, parents=row.shows)
        for row in survey.seen:
            if row != survey.known.get(row.path):
                self._index.set_file(row)
        for edit in survey.edits:
            self._record_edit(edit, batch)

    def write(self, progress: Progress, only: Collection[EntryId] | None = None) -> None:
        """Write, move or remove every file that is not in step. Unreadable ones are left alone."""
        records = self._index.records()
        rows = self._index.filed()
        blocked = {file.entry for file in self.unreadable}
        behind = [
            entry
            for entry in (records if only is None else only)
            if entry in records
            and entry not in blocked
            and not _in_step(records[entry], rows.get(entry))
        ]
        for entry in tracked(behind, "Writing entries", progress):
            self._write(records[entry], rows.get(entry))

    def forget(self, entries: Iterable[EntryId]) -> None:
        """Have the next `write` treat these entries as ones that never had a file."""
        entries = set(entries)
        for row in self._index.files().values():
            if row.entry in entries:
                self._index.drop_file(row.path)
        self.vanished -= entries
        self.unreadable = [file for file in self.unreadable if file.entry not in entries]

    def remove(self, entries: Set[EntryId]) -> None:
        """Delete these entries' files, other than those that hold what history does not."""
        root = self._layout.root
        for row in self._index.files().values():
            if row.entry in entries:
                path = root / row.path
                if path.is_file() and digest_of(path.read_bytes()) == row.digest:
                    delete(path)
                self._index.drop_file(row.path)
        self.vanished -= entries
        self.unreadable = [file for file in self.unreadable if os.path.lexists(root / file.path)]

    def paths(self, prefix: str = "") -> Table[EntryId, str]:
        """Each entry's file, relative to the store."""
        unreadable = {file.entry: prefix + file.path for file in self.unreadable if file.entry}
        return self._index.filed().mapped(_path_with(prefix)).changed(unreadable)

    def troubled(self) -> list[str]:
        """The files that are unreadable or have vanished, of which the index does not say so."""
        filed = self._index.filed()
        vanished = (filed[entry].path for entry in self.vanished if entry in filed)
        return [*vanished, *(file.path for file in self.unreadable)]

    def problems(self) -> list[Problem]:
        problems = [
            Problem(
                file.path,
                f"{file.reason} Its last good version is served.",
                Remedy.REPAIR if file.repairable else None,
            )
            if file.entry in self._index.records()
            else Problem(file.path, file.reason)
            for file in self.unreadable
        ]
        if self.vanished:
            message = (
                f"{count(len(self.vanished), 'entry file')} vanished at once. "
                "Nothing was deleted, and the entries are still served."
            )
            problems.append(Problem(NODES[False], message, Remedy.VANISHED))
        return problems

    def _record_edit(self, edit: Edit, batch: Batch) -> None:
        row = edit.row
        try:
            revision = batch.observe(
                edit.entry, edit.base, Action.EDIT, parents=row.shows, names=list(row.names)
            )
        except (MemoryFull, SecretFound) as refusal:
            self.unreadable.append(Unreadable(row.path, str(refusal), row.entry, repairable=False))
        else:
            self._index.set_file(replace(row, shows=(revision.id,)))

    def _already_vanished(self) -> set[EntryId]:
        return set(self._index.get("vanished") or ())

    def _folders_stand(self, rows: list[FileRow]) -> bool:
        return all((self._layout.root / row.path).parent.is_dir() for row in rows)

    def _was_deleted(self, row: FileRow, batch: Batch) -> bool:
        """A file that left together with its revisions was checked out away, not deleted."""
        record = batch.records.get(row.entry)
        if not record or _has_no_file(record):
            return False
        if row.shows == record.heads:
            return True
        history = batch.history(row.entry)
        return all(revision in history for revision in row.shows)

    def _write(self, record: Record, row: FileRow | None) -> None:
        entry, root = record.entry, self._layout.root
        old = root / row.path if row and (root / row.path).exists() else None
        expected = row.digest if row and old else None
        if old and _digest_at(old) != expected:
            return  # It was saved a moment ago. The next survey merges that edit.
        self.vanished.discard(entry.id)
        if _has_no_file(record):
            if old:
                delete(old)
            if row:
                self._index.drop_file(row.path)
            return

        # A file keeps its name when the title changes, since an editor may have it open.
        path = row.path if row and _well_placed(record, row) else self._free_path(record)
        target = self._layout.inside(root / path)
        if entry.personal:
            self._layout.hide("personal")
        if old and old != target:
            target.parent.mkdir(parents=True, exist_ok=True)
            move(old, target)
        if row and row.path != path:
            self._index.drop_file(row.path)
        data = render(entry, record.heads)
        # Flushing takes long enough for an editor to save meanwhile.
        if not write_atomically(target, data, unless=lambda: _digest_at(target) != expected):
            return
        self._index.set_file(
            FileRow(
                path, entry.id, None, digest_of(data), names_for(entry, record.heads), record.heads
            )
        )

    def _free_path(self, record: Record) -> str:
        path = posixpath.join(NODES[record.entry.personal], file_name(record.entry))
        while os.path.lexists(self._layout.root / path):
            path = path.removesuffix(".md") + "-.md"
        return path


@cache
def _path_with(prefix: str) -> Callable[[FileRow], str]:
    return lambda row: prefix + row.path


def _digest_at(path: Path) -> str | None:
    try:
        return digest_of(path.read_bytes())
    except FileNotFoundError:
        return None


def _has_no_file(record: Record) -> bool:
    return record.deleted or record.entry.private


def _in_step(record: Record, row: FileRow | None) -> bool:
    if _has_no_file(record) or row is None:
        return _has_no_file(record) and row is None
    return row.shows == record.heads and _well_placed(record, row)


def _well_placed(record: Record, row: FileRow) -> bool:
    return row.path.startswith(NODES[record.entry.personal])
