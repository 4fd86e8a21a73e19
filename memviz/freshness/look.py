"""One look at a checkout. Git is asked each question once, and every path consulted is noted."""

import os
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, cached_property, lru_cache, partial
from itertools import islice
from pathlib import Path

from memviz.disk import legible, settled_signature, walk
from memviz.freshness.evidence import Evidence
from memviz.freshness.outline.document import Document
from memviz.freshness.paths import fixed_part, is_glob, selects
from memviz.freshness.reader import FOLDER, Reading, SourceReader, content_hash, parse
from memviz.git import queries
from memviz.model.entry import Entry

UNSETTLED = "unsettled"
"""The stamp of a file so new that it could change again unseen. No signature equals it."""

_MOST_ASKED_SINGLY = 4
_MOST_FILES_OUTSIDE_GIT = 100_000


class Look:
    def __init__(self, reader: SourceReader, copies: Path | None = None) -> None:
        self.reader = reader
        self.checkout = checkout = reader.checkout
        self.copies = copies
        self.stamps: dict[str, str | None] = {}
        self.real_path = cache(reader.real_path)
        self.commits = cache(partial(queries.commits, checkout))
        self.renames = cache(partial(queries.renames, checkout))
        self.renamed_by = cache(partial(queries.renamed_by, checkout))
        self.removal = cache(partial(queries.removal, checkout))
        self.changed_since = cache(partial(queries.changed_since, checkout))
        self.files_with = cache(partial(queries.files_with, checkout))
        self.contains = cache(partial(queries.contains, checkout))
        self.once_tracked = cache(partial(queries.once_tracked, checkout))
        self._file_at = lru_cache(maxsize=128)(partial(queries.file_at, checkout))
        self._visible: dict[str, bool] = {}
        self._read = cache(reader.read)
        # None of these holds `self`, or the parsed files would wait for the garbage collector.
        self._parsed = lru_cache(maxsize=256)(partial(_parse, reader))
        self._words = cache(partial(_list_words, reader))
        self._stamp = cache(partial(_take_stamp, checkout.root))
        self._selected: dict[str, tuple[list[str], set[str]]] = {}

    def for_entry(self, entry: Entry) -> "Look":
        """For a private entry, one that leaves no trace: a reader's cache names the paths that it
        has read, and a look keeps copies."""
        return Look(SourceReader(self.checkout)) if entry.private else self

    def depend_on(self, path: str) -> None:
        self.stamps[path] = self._stamp(path)

    def depend_on_git(self) -> None:
        """For an answer that a commit, a checkout or `git add` could change."""
        if git_dir := self.checkout.git_dir:
            for name in "HEAD", "index", "logs/HEAD":
                self.depend_on(self.checkout.relative(git_dir / name))
        if shallow := self.checkout.shallow_file():
            self.depend_on(self.checkout.relative(shallow))

    def read(self, path: str) -> Reading:
        self.depend_on(path)
        return self._read(path)

    def is_group(self, source: str) -> bool:
        """Whether a source is a folder or a glob."""
        digest = self._read(source).hash
        return digest == FOLDER or (digest is None and is_glob(source))

    def members(self, source: str) -> list[str]:
        if source not in self._selected:
            self._selected[source] = self._select(source)
        members, folders = self._selected[source]
        for path in (*folders, ".gitignore"):
            self.depend_on(path)
        return members

    def document(self, path: str) -> Document | None:
        """None for a file that may only be hashed."""
        real = self.real_path(path)
        self.depend_on(path)
        if not real or not self.may_excerpt(real):
            return None
        return self._parsed(real)

    def may_excerpt(self, path: str) -> bool:
        """Ignored files hold secrets. Outside git, hidden ones are taken for ignored."""
        self.depend_on(".gitignore")
        if not self.checkout.git_dir:
            return not any(part.startswith(".") for part in path.split("/"))
        if path not in self._visible:
            # Listing a large tree takes far longer than asking about a path or two.
            few = len(self._visible) < _MOST_ASKED_SINGLY
            files = queries.visible_files(self.checkout, path) if few else self.files
            self._visible[path] = path in (files or ())
        return self._visible[path]

    def saying(self, word: str, files: Collection[str]) -> list[str]:
        """Those of the files in which a word occurs."""
        # Git searches the whole tree sooner than these are read, but does so for each word.
        few = self.files_with.cache_info().currsize < _MOST_ASKED_SINGLY
        if few or not (word.isascii() and word.isidentifier()):
            return list(filter(set(self.files_with(word)).__contains__, files))
        spaced = f" {word} ".encode()
        return [file for file in files if spaced in self._words(file)]

    def document_at(self, commit: str, path: str) -> Document | None:
        data = self._file_at(commit, path)
        return None if data is None else parse(posixpath.basename(path), data)

    def hash_at(self, commit: str, path: str) -> str | None:
        data = self._file_at(commit, path)
        return None if data is None else content_hash(data)

    def is_committed(self, path: str, digest: str) -> bool:
        """Whether HEAD holds a file as it is now."""
        if not self.head:
            return False
        # As in `may_excerpt`, one question about all files is quicker than many about one.
        if len(self._visible) > _MOST_ASKED_SINGLY:
            changes = self.changed_since(self.head)
            if changes is not None and path in self.tracked and path not in changes:
                return True
        return self.hash_at(self.head, path) == digest

    def cited_document(self, path: str, evidence: Evidence) -> Document | None:
        """A file as it was when it was cited, if that version can still be found."""
        if not evidence.hash or not re.fullmatch("[0-9a-f]{64}", evidence.hash):
            return None
        versions = self._versions(path, evidence.hash, evidence.commit)
        data = next(
            (v for v in versions if v is not None and content_hash(v) == evidence.hash), None
        )
        return None if data is None else parse(posixpath.basename(path), data)

    @cached_property
    def head(self) -> str | None:
        return queries.head(self.checkout)

    @cached_property
    def tracked(self) -> frozenset[str]:
        return frozenset(queries.tracked_files(self.checkout))

    @cached_property
    def files(self) -> frozenset[str]:
        """Those that are not ignored, without the memory itself."""
        if self.checkout.git_dir:
            paths = queries.visible_files(self.checkout) or []
        else:
            paths = [path for path, _ in islice(walk(self.checkout.root), _MOST_FILES_OUTSIDE_GIT)]
        return frozenset(p for p in paths if not p.startswith(".memory/") and legible(p) == p)

    def _versions(self, path: str, digest: str, commit: str | None) -> Iterator[bytes | None]:
        if self.copies and (self.copies / digest).is_file():
            yield (self.copies / digest).read_bytes()
        if commit:
            yield self._file_at(commit, path)
        # The cited commit may have been rebased away, or the version committed only later.
        for other in self.commits((path,)):
            yield self._file_at(other.id, path)

    def _select(self, source: str) -> tuple[list[str], set[str]]:
        """The files of a folder or glob, and the folders in which another could appear."""
        base = fixed_part(source)
        below = [path for path in self.files if not base or path.startswith(f"{base}/")]
        folders = {base or ".", *(up for path in below for up in _parents(path, base))}
        folders |= {child for folder in folders for child in self._subfolders(folder)}
        wanted: Callable[[str], bool] = partial(selects, source) if is_glob(source) else bool
        return sorted(p for p in below if wanted(p) and self._stamp(p)), folders

    def _subfolders(self, folder: str) -> list[str]:
        """Git lists no empty folder, though a file may appear in one."""
        found = next(os.walk(self.checkout.root / folder), None)
        names = (name for name in found[1] if not name.startswith(".")) if found else ()
        return [posixpath.normpath(f"{folder}/{name}") for name in names]


def _parse(reader: SourceReader, path: str) -> Document | None:
    data = reader.content(path)
    return None if data is None else parse(posixpath.basename(path), data)


def _list_words(reader: SourceReader, path: str) -> bytes:
    return b" ".join([b"", *set(re.findall(rb"\w+", reader.content(path) or b"")), b""])


def _take_stamp(root: Path, path: str) -> str | None:
    try:
        return settled_signature(os.stat(os.path.join(root, path))) or UNSETTLED
    except OSError:
        return None


def _parents(path: str, base: str) -> Iterator[str]:
    while len(path := posixpath.dirname(path)) > len(base):
        yield path
