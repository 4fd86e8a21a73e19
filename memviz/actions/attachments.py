"""Files that belong to an entry. Attaching one changes no text and confirms nothing."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from memviz.actions.memory import Memory, live
from memviz.disk import describe, read_plain, write_atomically
from memviz.model.attached import attached_bytes, attached_digest, digest_of
from memviz.model.entry import Attachment, Entry, EntryId
from memviz.model.errors import Refusal
from memviz.model.limits import (
    MAX_ATTACHMENT_TEXT,
    MAX_ATTACHMENTS,
    NOT_IN_FILE_NAMES,
    check_attachment,
    check_attachment_count,
    check_attachment_size,
)
from memviz.model.revision import Action
from memviz.model.secrets import redact
from memviz.model.text import count
from memviz.store.attached_text import text_in
from memviz.store.batch import Batch, Change
from memviz.store.secrets import screen_attachment

_SHORTEST_DIGEST = 6


class Missing(Refusal):
    """An entry lists an attachment whose bytes are not here, or are not sound."""


@dataclass(frozen=True, slots=True)
class File:
    name: str
    data: bytes


def read_files(paths: Sequence[Path]) -> list[File]:
    """Too many are refused before any is read."""
    once = dict.fromkeys(paths)
    check_attachment_count(len(once), MAX_ATTACHMENTS)
    return [read_file(path) for path in once]


def read_file(path: Path) -> File:
    name = redact(path.name)
    try:
        check_attachment_size(name, path.stat().st_size if path.is_file() else 0)
    except OSError as error:
        raise Refusal(f"Cannot read {redact(describe(error))}.") from error
    try:
        # Whoever names a link means what it leads to.
        return File(path.name, read_plain(Path(os.path.realpath(path))))
    except Refusal as refusal:
        raise Refusal(f"“{name}” was not attached. {refusal}") from refusal


def attach(memory: Memory, entry_id: str, files: Sequence[File], *, caption: str = "") -> Change:
    """All of the files or none. Each takes the place of an attachment with its name."""
    new: dict[str, Attachment] = {}
    for one in (_described(file, caption) for file in files):
        if new.setdefault(one.name, one) != one:
            raise Refusal(f"Two of the files are called “{one.name}”. Rename one.")

    def fill(batch: Batch) -> None:
        old = live(batch.records, entry_id).entry
        listed = dict.fromkeys(new.get(one.name, one) for one in (*old.attachments, *new.values()))
        entry = replace(old, attachments=tuple(listed))
        if len(listed) > len(old.attachments):
            check_attachment_count(len(listed), MAX_ATTACHMENTS)
        lacking = batch.lacking(entry, personal=entry.personal)
        if entry != old or any(one in lacking for one in new.values()):
            for file in files:
                batch.supply(file.data)
            batch.put(entry, Action.ATTACH)

    return memory.store.write(memory.person(), fill)


def detach(memory: Memory, entry_id: str, attachments: Sequence[Attachment]) -> Change:
    """The bytes stay in history, for Undo. Only a purge erases them."""

    def fill(batch: Batch) -> None:
        entry = live(batch.records, entry_id).entry
        kept = tuple(one for one in entry.attachments if one not in attachments)
        if kept != entry.attachments:
            batch.put(replace(entry, attachments=kept), Action.DETACH)

    return memory.store.write(memory.person(), fill)


def find_attachment(entry: Entry, name: str) -> Attachment:
    """By its name or, since a merge can leave two with one name, the start of its digest."""
    listed = entry.attachments
    found = [one for one in listed if one.name == name] or [
        one for one in listed if len(name) >= _SHORTEST_DIGEST and one.digest.startswith(name)
    ]
    if not found:
        others = f"It has: {', '.join(one.name for one in listed)}." if listed else "It has none."
        raise Refusal(f"“{entry.title}” has no attachment “{redact(name)}”. {others}")
    if len(digests := dict.fromkeys(one.digest[:12] for one in found)) > 1:
        raise Refusal(
            f"{len(found)} attachments are called “{name}”. "
            f"Name one by its digest: {', '.join(digests)}."
        )
    return found[0]


def read_attachment(memory: Memory, entry_id: EntryId, attachment: Attachment) -> bytes:
    """As of the last view."""
    revisions = memory.store.history(entry_id).revisions
    holding = [r.id for r in revisions if attached_digest(r) == attachment.digest]
    cause = "its bytes have not reached this memory. Sync, or attach it again"
    for revision in memory.store.revisions(holding[:1]):
        try:
            return attached_bytes(revision)
        except ValueError:
            cause = "the index has a damaged copy. Run memviz doctor"
    raise Missing(f"“{attachment.name}” is missing: {cause}.")


def missing_attachments(memory: Memory, entry: Entry) -> list[Attachment]:
    held = set(map(attached_digest, memory.store.history(entry.id).revisions))
    return [one for one in entry.attachments if one.digest not in held]


def save_attachment(
    memory: Memory, entry_id: EntryId, attachment: Attachment, path: Path, *, force: bool = False
) -> Path:
    """In a folder, it gets its own name. Returns where it is."""
    data = read_attachment(memory, entry_id, attachment)
    try:
        target = path / attachment.name if path.is_dir() else path
        if os.path.lexists(target) and not force:
            raise Refusal(f"{target} exists. Choose another name, or add --force to replace it.")
        write_atomically(target, data)
    except OSError as error:
        raise Refusal(f"Cannot write {describe(error)}. Choose another place.") from error
    return target


def size_in_words(size: int) -> str:
    if size < 2**10:
        return count(size, "byte")
    return f"{size / 2**10:,.0f} KB" if size < 2**20 else f"{size / 2**20:.1f} MB"


def _described(file: File, caption: str) -> Attachment:
    check_attachment_size(redact(file.name), len(file.data))
    text = text_in(file.data) or ""
    screen_attachment(file.name, text)
    name, caption = NOT_IN_FILE_NAMES.sub("_", file.name), caption.strip()
    described = Attachment(name, digest_of(file.data), len(file.data), caption)
    check_attachment(described)
    words = f"{caption}\n{text}".strip()[:MAX_ATTACHMENT_TEXT]
    return replace(described, text=words.rstrip())
