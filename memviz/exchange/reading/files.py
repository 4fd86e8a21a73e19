"""Reading the files that were found, and those that they include."""

import os
import posixpath
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from memviz.disk import check_name, decode, legible, read_plain
from memviz.exchange.exporting import read_export
from memviz.exchange.note import NoteFile, Skipped
from memviz.exchange.reading import formats
from memviz.exchange.reading.documents import Document
from memviz.exchange.reading.entities import read_entities
from memviz.exchange.reading.fielded import read_fielded
from memviz.exchange.reading.formats import Found
from memviz.exchange.reading.places import place_of
from memviz.git.checkout import Checkout
from memviz.git.queries import visible_files
from memviz.model.entry import topic_family
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, silent

_MAX_MARKDOWN_BYTES = 10 * 2**20
_MAX_MARKDOWN_LINES = 250_000
_INCLUDABLE = (*formats.MARKDOWN_SUFFIXES, ".txt")


def read_found(
    checkout: Checkout, found: Sequence[Found], progress: Progress = silent
) -> tuple[list[NoteFile], list[Skipped]]:
    """What each file says, and why any could not be read. Skipped lines stay with their file."""
    reader = _Reader(checkout, found)
    files = []
    for done, (file, folder) in enumerate(reader.queue):
        progress("Reading notes", done, len(reader.queue))
        try:
            read = reader.read(file, folder)
        except Refusal as refusal:
            reader.skipped.append(Skipped(legible(file.path), str(refusal)))
        else:
            files.append(_personal(read) if file.personal else read)
    return files, list(dict.fromkeys(reader.skipped))


class _Reader:
    def __init__(self, checkout: Checkout, found: Sequence[Found]) -> None:
        self._checkout = checkout
        once = {file.path: file for file in found}
        self.queue = [(file, _folder(file)) for file in once.values()]
        """Files, each with the folder that it speaks for. Includes are added as they are met."""
        self.skipped: list[Skipped] = []
        self._queued = set(once)
        self._texts: set[tuple[str, str]] = set()

    def read(self, file: Found, folder: str) -> NoteFile:
        check_name(file.path)
        path = self._checkout.root / file.path
        if place_of(self._checkout, path) != file.path:
            raise Refusal("It is a symbolic link to somewhere else. Import that file by name.")
        if file.format not in formats.LABELS:
            if export := read_export(path):
                return replace(export, path=file.path)
            raise Refusal("It is no longer an export that can be read as notes.")
        if file.format == formats.SERVER_MEMORY:
            return read_entities(file.path, decode(read_plain(path)))
        text = decode(read_plain(path, _MAX_MARKDOWN_BYTES))
        if "\0" in text:
            raise Refusal(
                "It is not text, or is UTF-16 without a byte order mark. Save it as UTF-8."
            )
        if text.count("\n") > _MAX_MARKDOWN_LINES:
            raise Refusal(f"It is over the limit of {_MAX_MARKDOWN_LINES:,} lines a file.")
        if file.format == formats.MEMORY_MCP == formats.format_by_content(text):
            return read_fielded(file.path, text)
        if file.group == "instructions" and self._is_twin(file, folder, text.strip()):
            return NoteFile(path=file.path, format=file.format, notes=())
        document = Document(file, text, folder)
        return document.read([n for n in document.includes() if self._follow(file, folder, n)])

    def _is_twin(self, file: Found, folder: str, text: str) -> bool:
        """A copy, or a link as git checks it out where there are none: a file with a path in it."""
        is_copy = (folder, text) in self._texts
        self._texts.add((folder, text))
        target = posixpath.normpath(posixpath.join(posixpath.dirname(file.path), text))
        return is_copy or target in self._queued

    def _follow(self, file: Found, folder: str, name: str) -> bool:
        """Whether `@name` is an include. It may as well be a package, a person or a source file."""
        if not name.lower().endswith(_INCLUDABLE):
            return False
        root = self._checkout.root
        bases = [] if name.startswith("~") else [(root / file.path).parent, root]
        path = next((base / name for base in bases if os.path.isfile(base / name)), None)
        place = place_of(self._checkout, path) if path else name
        if path and place in self._queued:
            return True
        if name.startswith("~") or Path(place).is_absolute():
            why = "is outside the repository. Import it by name"
        elif not path:
            return False  # The line stays a note, whose path is then checked like any other.
        elif not place.lower().endswith(_INCLUDABLE) or not self._is_visible(place):
            why = "git ignores, or is not a note. Import it by name"
        else:
            self._queued.add(place)
            self.queue.append((replace(file, path=place), folder))
            return True
        self.skipped.append(Skipped(name, f"{file.path} includes this file, which {why}."))
        return True

    def _is_visible(self, place: str) -> bool:
        if self._visible is None:
            # Where git fails, there is no telling what it ignores.
            return self._checkout.git_dir is None
        return place in self._visible

    @cached_property
    def _visible(self) -> set[str] | None:
        listed = visible_files(self._checkout)
        return None if listed is None else set(listed)


def _folder(file: Found) -> str:
    return formats.governed_folder(file.path) if file.group == "instructions" else ""


def _personal(file: NoteFile) -> NoteFile:
    notes = (
        note if topic_family(note.topic) == "user" else replace(note, topic=f"user/{note.topic}")
        for note in file.notes
    )
    return replace(file, notes=tuple(notes))
