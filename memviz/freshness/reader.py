"""Reading the files of a checkout, and remembering what is costly to work out from them."""

import codecs
import errno
import hashlib
import stat
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from memviz.disk import decode, settled_signature
from memviz.freshness.memo import Memo
from memviz.freshness.outline.document import Document
from memviz.freshness.paths import locate
from memviz.git.checkout import Checkout
from memviz.model.errors import Refusal

MAX_READ_BYTES = 5 * 1024 * 1024
FOLDER = "folder"
"""Stands in for the hash of a source that is a folder or a glob."""


@dataclass(frozen=True, slots=True)
class Reading:
    hash: str | None = None
    absence: str = ""
    """Why there is no hash, as the end of a sentence."""
    missing: bool = False


def content_hash(data: bytes) -> str:
    """Blind to line ends and a byte-order mark, which differ between checkouts of one commit."""
    return hashlib.sha256(data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")).hexdigest()


@lru_cache(maxsize=32)
def parse(name: str, data: bytes) -> Document | None:
    """None for what is not text."""
    # An unchanged repository is judged without any parser.
    from memviz.freshness.outline.formats import outline

    try:
        text = decode(data)
    except Refusal:
        return None
    return None if "\0" in text or len(data) > MAX_READ_BYTES else outline(name, text)


class SourceReader:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self.memo = Memo(checkout.root)
        self.consulted: frozenset[str] = frozenset()
        """The paths, beyond the cited ones, on which the latest judgements depend."""

    def read(self, source: str) -> Reading:
        path = locate(self.checkout.root, source)
        if path is None:
            return Reading(absence="is outside the repository")
        try:
            return Reading(self._hash(path))
        except OSError as error:
            # Windows says this of a name that no file can have there, such as one with a `*`.
            impossible = sys.platform == "win32" and error.errno == errno.EINVAL
            if impossible or error.errno in (errno.ENOENT, errno.ENOTDIR):
                return Reading(absence="does not exist", missing=True)
            return Reading(absence=f"cannot be read ({error.strerror})")

    def content(self, source: str) -> bytes | None:
        """The bytes of a source that is an ordinary file of a readable size."""
        path = locate(self.checkout.root, source)
        try:
            readable = path and path.is_file() and path.stat().st_size <= MAX_READ_BYTES
            return path.read_bytes() if path and readable else None
        except OSError:
            # `read` says why.
            return None

    def real_path(self, source: str) -> str | None:
        """The source as git knows it: with no line numbers, and past any symlink."""
        path = locate(self.checkout.root, source)
        return self.checkout.relative(path) if path else None

    def _hash(self, path: Path) -> str:
        name = str(path)
        if known := self.memo.recall(name):
            return str(known[1])
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            return FOLDER
        if not stat.S_ISREG(status.st_mode):
            raise OSError(0, "it is not an ordinary file")
        settled = settled_signature(status)
        with path.open("rb") as file:
            if status.st_size > MAX_READ_BYTES:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            else:
                digest = content_hash(file.read())
        if settled:
            self.memo.keep(name, {name: settled}, digest)
        return digest
