"""Comparing the entry files with history. A survey only looks; it changes nothing.

Each file that has changed is one of:

    in step     it says what the merge of the heads says
    behind      it says what an earlier revision said, and wants rewriting
    edited      it says something new, which becomes a child of what it was written from
    unreadable  it is left alone and reported
"""

import hashlib
import os
import posixpath
import re
from collections.abc import Iterable, Set
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from memviz.disk import check_name, decode, files_in, read_plain, settled_signature, signature
from memviz.model.entry import DEFAULT_TOPIC, Entry, EntryId
from memviz.model.errors import Refusal
from memviz.model.history import History
from memviz.model.progress import Progress, tracked
from memviz.model.revision import ActorKind, Heads, Kind
from memviz.model.sealing import PLACEHOLDER
from memviz.model.text import short_hash
from memviz.store.entry_file import (
    blank_entry,
    declared_id,
    declared_names,
    file_name,
    named,
    parse_entry_file,
    read_entry,
    render,
)
from memviz.store.index import Index
from memviz.store.index_rows import FileRow
from memviz.store.layout import NODES
from memviz.store.markdown import Document
from memviz.store.secrets import SecretFound, screen_file

_MAX_FILE_BYTES = 2**20
_OWN_NAME = re.compile(r"-[0-9a-f]{12}\.md$")


@dataclass(frozen=True, slots=True)
class Edit:
    row: FileRow
    """Its `shows` are the parents of the revision to come."""
    entry: Entry
    base: Entry | None


@dataclass(frozen=True, slots=True)
class Unreadable:
    path: str
    reason: str
    entry: EntryId | None
    """The entry whose file it is, if that is known."""
    repairable: bool = True
    """Whether it may be set aside for its last good version. That would only hide a secret."""


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def list_entry_files(root: Path, only: Iterable[str] | None = None) -> dict[str, os.stat_result]:
    return {
        path: status
        for path, status in files_in(root, NODES.values(), only)
        if path.lower().endswith(".md") and not path.rpartition("/")[2].startswith("~$")
    }


class Survey:
    def __init__(
        self,
        root: Path,
        index: Index,
        touched: Set[EntryId],
        purged: Set[EntryId],
        now: datetime,
        progress: Progress,
        suspects: Set[str] | None = None,
    ) -> None:
        """Files of `touched` entries, whose history has changed, are read even if they have not.

        With `suspects`, all other files are taken to be as the index knows them.
        """
        self.seen: list[FileRow] = []
        """Files that are in step or behind, and whose rows need updating."""
        self.edits: list[Edit] = []
        self.unreadable: list[Unreadable] = []
        self.orphans: set[EntryId] = set()
        """Entries whose files name revisions that are not here, as while git is checking out."""

        self._root, self._index, self._touched, self._now = root, index, touched, now
        self._purged = purged
        self.known, self._filed = index.files(), index.filed()
        if suspects is not None:
            of_touched = (self._filed[entry].path for entry in touched if entry in self._filed)
            suspects = {*suspects, *of_touched, *self.known.where(_is_unsettled)}
        on_disk = list_entry_files(root, suspects)
        changed = {
            path: status
            for path, status in on_disk.items()
            if not (row := self.known.get(path))
            or row.signature != signature(status)
            or row.entry in touched
        }
        gone = (self.known.keys() if suspects is None else suspects) - on_disk.keys()
        self._doubted = {path: self.known[path] for path in (*gone, *changed) if path in self.known}
        self._claims: dict[EntryId, str] = {}
        # Of two files with one id, the one that had it first keeps it. With no index to say which,
        # that is the one that memviz named, or else the older.
        order = sorted(
            changed,
            key=lambda p: (p not in self.known, not _OWN_NAME.search(p), changed[p].st_mtime_ns),
        )
        for path in tracked(order, "Reading entries", progress):
            self._examine(path, changed[path])
        self.orphans -= purged

        doubted = (self._doubted[path] for path in sorted(self._doubted))
        self.stale_rows = [row for row in doubted if self._owner(row.entry) != row.path]
        self.missing = [
            row for row in self.stale_rows if not self._owner(row.entry) and row.entry not in purged
        ]
        """Files that were here, and whose entry now has none."""

    @property
    def entries(self) -> set[EntryId]:
        """Those whose files it had reason to look at."""
        return {*self._claims, *(row.entry for row in self._doubted.values())}

    def _owner(self, entry: EntryId) -> str | None:
        """The file that has been found to be the entry's, or else its own if that is unchanged."""
        row = self._filed.get(entry)
        unchanged = row.path if row and row.path not in self._doubted else None
        return self._claims.get(entry, unchanged)

    def _examine(self, path: str, status: os.stat_result) -> None:
        row = self.known.get(path)
        settled = settled_signature(status)
        text = ""
        try:
            data = read_plain(self._root / path, _MAX_FILE_BYTES)
            digest = digest_of(data)
            if row and row.digest == digest and row.entry not in self._touched:
                self._claims[row.entry] = path
                self.seen.append(replace(row, signature=settled))
                return
            text = decode(data)
            check_name(path)
            document = parse_entry_file(text)
            entry_id = declared_id(document) or self._implied_id(path)
            if twin := self._owner(entry_id):
                raise Refusal(
                    f"It has the same id, {entry_id}, as {twin}. "
                    "Remove its id line to make it an entry of its own, or delete it."
                )
            found = FileRow(path, entry_id, settled, digest, declared_names(document), ())
            self._compare(found, text, document)
            self._claims[entry_id] = path
        except Refusal as refusal:
            owner = row.entry if row else self._guess_owner(path, text)
            if owner and self._claims.setdefault(owner, self._owner(owner) or path) != path:
                owner = None
            self.unreadable.append(_unreadable(path, text, refusal, owner))

    def _implied_id(self, path: str) -> EntryId:
        """Without an id, a file is the entry that its path stands for, unless that has moved."""
        if (row := self.known.get(path)) and not row.names:
            return row.entry
        entry_id = EntryId(f"note-{short_hash(path)}")
        while self._owner(entry_id) or self._is_spent(entry_id):
            entry_id = EntryId(f"note-{short_hash(entry_id)}")
        return entry_id

    def _is_spent(self, entry: EntryId) -> bool:
        """Whether it is purged and erased, so that a file in its place is something new."""
        return entry in self._purged and entry not in self._index.records()

    def _admit(self, row: FileRow, text: str) -> None:
        """Refuse an edit that must not become a revision."""
        if row.entry in self._purged:
            raise Refusal(
                "It belongs to an entry that was purged, so it is not read. Delete it, "
                "or remove its id line to make it an entry of its own."
            )
        screen_file(row.path, text)

    def _compare(self, row: FileRow, text: str, document: Document) -> None:
        history = self._index.history(row.entry)
        current = history.state(history.heads)
        if current.entry and current.entry.private:
            # An older memviz gives the placeholder a file, which goes as any that is behind.
            if document.body.strip() != PLACEHOLDER:
                raise Refusal(
                    "It has the id of a private entry, so it is not read. Delete it, "
                    "or remove its id line to make it an entry of its own."
                )
            self.seen.append(row)
            return
        origin = self._written_from(row, history)
        base = history.state(origin).entry

        by_hand = all(history[head].actor.kind == ActorKind.OBSERVED for head in history.heads)
        if current.deleted and by_hand and row.path not in self.known:
            # Deleting the file deleted the entry, so putting it back restores it.
            self._admit(row, text)
            entry = read_entry(document, current.entry or self._blank(row))
            self.edits.append(Edit(replace(row, shows=history.heads), entry, current.entry))
            return
        candidates = [origin] if current.deleted else [history.heads, origin]
        if not (in_place := self._edited_in_place(row, history)):
            candidates.append(self._named(row, history))
        for heads in candidates:
            entry_then = history.state(heads).entry
            # What memviz wrote is no edit, even if some odd value does not read back the same.
            if entry_then and (
                _says(document, entry_then) or text.encode() == render(entry_then, heads)
            ):
                self.seen.append(replace(row, shows=heads))
                return
        if in_place and self.known[row.path].digest == row.digest:
            # Nobody touched it: an ancestor arrived late, and what it shows now merges differently.
            self.seen.append(row)
            return
        self._admit(row, text)
        entry = read_entry(document, base or self._blank(row))
        if not base and not entry.personal and row.path.startswith(NODES[True]):
            raise Refusal(
                f"It lies in personal/, but its topic {entry.topic} would be shared. "
                f"Make that user/{entry.topic} to keep it to yourself, or move the file to nodes/."
            )
        self.edits.append(Edit(replace(row, shows=origin), entry, base))

    def _written_from(self, row: FileRow, history: History) -> Heads:
        """The revisions that whoever saved the file was looking at."""
        if self._edited_in_place(row, history):
            return self.known[row.path].shows
        # An editor's buffer keeps its old names however often it is saved.
        earlier = [
            revision.id
            for revision in history.revisions
            if revision.kind == Kind.SNAPSHOT
            and revision.actor.kind == ActorKind.OBSERVED
            and revision.fields.get("names") == list(row.names)
        ]
        found = self._named(row, history)
        if len(found) < len(row.names):
            self.orphans.add(row.entry)
        return tuple(earlier[-1:]) or found or history.heads

    def _edited_in_place(self, row: FileRow, history: History) -> bool:
        """Whether it still names what it did when last seen: then even going back is an edit."""
        known = self.known.get(row.path)
        return (
            known is not None
            and (known.entry, known.names) == (row.entry, row.names)
            and all(revision in history for revision in known.shows)
        )

    def _named(self, row: FileRow, history: History) -> Heads:
        return tuple(sorted(r.id for name in row.names for r in named(history, name)))

    def _blank(self, row: FileRow) -> Entry:
        personal = row.path.startswith(NODES[True])
        folder, name = posixpath.split(row.path.removeprefix(f"{NODES[personal]}/"))
        topic = "user" if personal else folder or DEFAULT_TOPIC
        return blank_entry(row.entry, topic=topic, name=name[: -len(".md")], now=self._now)

    def _guess_owner(self, path: str, text: str) -> EntryId | None:
        """Whose damaged file this is, when the index has been lost too."""
        records = self._index.records()
        if (line := re.search(r"(?m)^id: *['\"]?(.+?)['\"]? *$", text)) and line[1] in records:
            return EntryId(line[1])
        name = posixpath.basename(path)
        return next((i for i, record in records.items() if file_name(record.entry) == name), None)


def _is_unsettled(row: FileRow) -> bool:
    return row.signature is None


def _unreadable(path: str, text: str, refusal: Refusal, owner: EntryId | None) -> Unreadable:
    """A secret comes before any other fault, whose message might quote a part of it."""
    try:
        screen_file(path, text)
    except SecretFound as found:
        return Unreadable(path, str(found), owner, repairable=False)
    return Unreadable(path, str(refusal), owner)


def _says(document: Document, entry: Entry) -> bool:
    try:
        return read_entry(document, entry) == entry
    except Refusal:
        # Against this version it is unreadable; if it is against its own, the caller reports it.
        return False
