"""Packs: immutable files of revisions, one JSON line each, named after what they hold."""

import codecs
import hashlib
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from memviz.disk import files_in, open_plain, path_signature, signature
from memviz.model.errors import Refusal
from memviz.model.limits import MAX_FILE_BYTES
from memviz.model.revision import Revision, RevisionId
from memviz.model.signing import canonical, verify
from memviz.store.layout import HISTORY

_NAME = re.compile("[0-9a-f]{32}")
_CLAIMED_ID = re.compile(rb'"id": *"([0-9a-f]{96})"')
_MAX_PACK_BYTES = 2**31
_MOST_FAULTS = 50_000
"""Past this many bad lines, a file is no pack with some damage, and the rest is not read."""


@dataclass(frozen=True, slots=True)
class Pack:
    revisions: tuple[Revision, ...]
    """Only those that verify."""
    faults: tuple[str, ...] = ()
    claimed: tuple[RevisionId, ...] = ()
    """The ids that its rejected lines give."""

    @property
    def damage(self) -> str | None:
        return self.faults[0] if self.faults else None


def pack_path(revisions: Sequence[Revision], *, personal: bool) -> str:
    name = pack_name(revision.id for revision in revisions)
    return f"{HISTORY[personal]}/{name[:2]}/{name}.jsonl"


def pack_bytes(revisions: Iterable[Revision]) -> bytes:
    return b"".join(canonical(revision.stored.fields) + b"\n" for revision in revisions)


def list_packs(root: Path, only: Iterable[str] | None = None) -> dict[str, str]:
    """The signature of each pack below a store or a mirror, by relative path."""
    found = files_in(root, HISTORY.values(), only)
    return {path: signature(status) for path, status in found if is_pack(path)}


def is_pack(path: str) -> bool:
    return path.endswith(".jsonl")


def history_signature(root: Path) -> list[str | None]:
    """Changes when a shared pack comes or goes, and costs the same however many there are."""
    return [path_signature(folder) for folder in sorted((root / HISTORY[False]).glob("??"))]


def read_pack(path: Path) -> Pack:
    try:
        with open_plain(path, _MAX_PACK_BYTES) as file:
            return _parse(file, path.stem)
    except Refusal as refusal:
        return Pack((), (str(refusal),))


def parse_pack(data: bytes, name: str = "") -> Pack:
    """With the file's `name`, lines that were removed or added are noticed too."""
    return _parse(io.BytesIO(data), name)


def _parse(file: BinaryIO, name: str) -> Pack:
    revisions, faults, claimed = [], list[str](), []
    for number, line in enumerate(_lines(file), 1):
        if len(line) > MAX_FILE_BYTES:
            faults.append(f"Line {number} is too long to be a revision.")
            break
        if len(faults) == _MOST_FAULTS:
            break
        if not line.strip():
            continue
        try:
            revisions.append(verify(json.loads(line)))
            continue
        except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
            faults.append(f"Line {number} is not valid JSON.")
        except (ValueError, OverflowError) as error:
            faults.append(f"Line {number} was rejected: {error}.")
        claimed += [RevisionId(found.decode()) for found in _CLAIMED_ID.findall(line)[:1]]
    if not faults and _NAME.fullmatch(name) and name != pack_name(r.id for r in revisions):
        faults.append("Lines were removed from it or added to it.")
    return Pack(tuple(revisions), tuple(faults), tuple(claimed))


def _lines(file: BinaryIO) -> Iterator[bytes]:
    while line := file.readline(MAX_FILE_BYTES + 1):
        yield from line.removeprefix(codecs.BOM_UTF8).splitlines()


def pack_name(ids: Iterable[str]) -> str:
    # Of the ids and not the bytes, so that a pack whose line ends were converted is still whole.
    return hashlib.sha256("\n".join(sorted(ids)).encode(errors="replace")).hexdigest()[:32]
