"""A backup's file: a gzipped tar of a manifest, the settings and the packs.

Nothing is ever extracted. A member's name only says whether its pack is personal.
"""

import gzip
import io
import json
import re
import tarfile
import zlib
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from memviz.disk import write_atomically
from memviz.model.entry_json import take, take_each
from memviz.model.errors import Refusal
from memviz.model.limits import MAX_FILE_BYTES
from memviz.model.progress import Progress, silent, tracked
from memviz.model.times import format_time, parse_time
from memviz.store.erasing import path_by_content
from memviz.store.layout import HISTORY

FORMAT = 1
MAX_BYTES = 2**31
"""Once unpacked."""

_MANIFEST = "memviz-backup.json"
_CONFIG = "config.toml"
_PACK = re.compile(r"(personal/)?history/[0-9a-f]{2}/[0-9a-f]{32}\.jsonl")
_MAX_MANIFEST_BYTES = 2**26
_FOREIGN = "is not a memviz backup. Those are made by memviz backup."


@dataclass(frozen=True, slots=True)
class Manifest:
    made: datetime
    folder: str
    roots: frozenset[str]
    """The repository's first commits, by which its clones know it. Empty if not known."""
    entries: frozenset[str]
    """Those that were not in the trash."""


@dataclass(frozen=True, slots=True)
class Archive:
    manifest: Manifest
    config: bytes
    packs: Mapping[str, bytes]
    """By a path worked out from the contents, which are not verified yet."""


def write_archive(path: Path, archive: Archive, progress: Progress = silent) -> None:
    write_compressed(path, compress(archive, progress))


def write_compressed(path: Path, data: bytes) -> None:
    write_atomically(path, data, mode=0o600, precious=True)


def compress(archive: Archive, progress: Progress = silent) -> bytes:
    manifest = archive.manifest
    fields = {
        "format": FORMAT,
        "made": format_time(manifest.made),
        "folder": manifest.folder,
        "roots": sorted(manifest.roots),
        "entries": sorted(manifest.entries),
    }
    members = {_MANIFEST: json.dumps(fields).encode(), _CONFIG: archive.config, **archive.packs}
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=6) as stream:
        with tarfile.open(fileobj=stream, mode="w", format=tarfile.USTAR_FORMAT) as tar:
            for name, data in tracked(members.items(), "Backing up", progress):
                member = tarfile.TarInfo(name)
                member.size, member.mode = len(data), 0o600
                member.mtime = max(0, int(manifest.made.timestamp()))
                tar.addfile(member, io.BytesIO(data))
        if stream.tell() > MAX_BYTES:
            raise Refusal(f"This memory's history is {_too_large()}")
    return packed.getvalue()


def read_manifest(path: Path) -> Manifest:
    """Reads only the start of the file, so damage further on goes unnoticed."""
    with _opened(path) as stream:
        return _manifest(path, stream)


def read_archive(path: Path) -> Archive:
    with _opened(path) as stream:
        manifest = _manifest(path, stream)
        # To the end first: that checks the checksum, and the sizes before any of it is kept.
        for _, blocks in _members(path, stream):
            deque(blocks, maxlen=0)
        while stream.read(2**20):
            _check_size(path, stream.tell())
        config, packs = b"", {}
        for name, blocks in _members(path, stream):
            data = b"".join(blocks)
            if name == _CONFIG:
                config = data
            elif name != _MANIFEST:
                packs[path_by_content(data, personal=name.startswith(HISTORY[True]))] = data
        return Archive(manifest, config, packs)


def _members(path: Path, stream: gzip.GzipFile) -> Iterator[tuple[str, Iterator[bytes]]]:
    """Each name with its contents, which must be read before the next.

    tarfile's own reader would hold all of an extended header, however long.
    """
    stream.seek(0)
    while (header := stream.read(tarfile.BLOCKSIZE)).strip(b"\0"):
        member = tarfile.TarInfo.frombuf(header, "utf-8", "replace")
        is_pack = _PACK.fullmatch(member.name)
        if member.type != tarfile.REGTYPE or not (is_pack or member.name in (_CONFIG, _MANIFEST)):
            raise Refusal(f"{path} holds {member.name[:80]!a}, which no backup does.")
        _check_size(path, stream.tell() + member.size)
        if not is_pack and member.size > MAX_FILE_BYTES:
            raise ValueError(f"its {member.name} is too large to be one")
        yield member.name, _blocks(stream, member.size)
        stream.read(-member.size % tarfile.BLOCKSIZE)


def _blocks(stream: gzip.GzipFile, size: int) -> Iterator[bytes]:
    while size > 0:
        if not (block := stream.read(min(size, MAX_FILE_BYTES))):
            raise EOFError
        # A little gzip can stand for gigabytes of one byte.
        if len(block) == MAX_FILE_BYTES and b"\n" not in block:
            raise ValueError("a line in it is too long to be a revision")
        size -= len(block)
        yield block


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise Refusal(f"{path} unpacks to a size {_too_large()}")


@contextmanager
def _opened(path: Path) -> Iterator[gzip.GzipFile]:
    try:
        if not path.is_file():
            raise Refusal(f"{path} {'is not a file' if path.exists() else 'does not exist'}.")
        with path.open("rb") as file:
            if file.read(2) != b"\x1f\x8b":
                raise Refusal(f"{path} {_FOREIGN}")
            file.seek(0)
            with gzip.GzipFile(fileobj=file) as stream:
                yield stream
    except EOFError as error:
        raise Refusal(f"{path} is cut short, as by a copy that did not finish.") from error
    except (gzip.BadGzipFile, zlib.error, tarfile.TarError, ValueError, RecursionError) as error:
        raise Refusal(f"{path} is damaged: {error}.") from error
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from error


def _manifest(path: Path, stream: gzip.GzipFile) -> Manifest:
    header = stream.read(tarfile.BLOCKSIZE)
    if not header.startswith(f"{_MANIFEST}\0".encode()):
        raise Refusal(f"{path} {_FOREIGN}")
    size = tarfile.TarInfo.frombuf(header, "utf-8", "replace").size
    fields = json.loads(stream.read(size)) if 0 <= size <= _MAX_MANIFEST_BYTES else None
    if not isinstance(fields, dict):
        raise ValueError("its manifest cannot be read")
    if (version := take(fields, "format", int)) != FORMAT:
        raise Refusal(f"{path} is a backup in format {version}. Upgrade memviz to read it.")
    return Manifest(
        parse_time(take(fields, "made", str)),
        take(fields, "folder", str),
        frozenset(take_each(fields, "roots", str)),
        frozenset(take_each(fields, "entries", str)),
    )


def _too_large() -> str:
    return f"over the limit of {MAX_BYTES // 2**20:,} MB a backup."
