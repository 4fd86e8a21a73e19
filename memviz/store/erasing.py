"""Taking purged entries out of files. Each step can be repeated, and so finished after a crash."""

import codecs
import json
import logging
import os
import re
from collections.abc import Collection, Iterable, Mapping, Set
from pathlib import Path
from typing import TypeVar

from memviz.disk import delete, read_plain, write_atomically
from memviz.freshness.evidence import from_json
from memviz.freshness.memo import PURGED
from memviz.model.entry import EntryId, Json
from memviz.model.errors import Refusal
from memviz.model.history import History
from memviz.model.revision import Kind
from memviz.store import access_log
from memviz.store.layout import HISTORY, NODES, Layout
from memviz.store.pack_writing import PENDING
from memviz.store.packs import pack_name

T = TypeVar("T")

_OPENING = 24
"""Characters of a text by which it is known in a line that was cut off before its entry's id."""
_ID_LINE = re.compile(rb"""(?<![^\n\r\0])id: *['"]?([^\n\r\0]+?)['"]? *(?![^\n\r\0])""")
_OWN_LEFTOVERS = ".damaged", ".tmp"
_CACHES = "*.sqlite", "*.sqlite-*", "freshness-*.json", "sync/records.json", ".*.tmp"

log = logging.getLogger(__name__)


class Erasure:
    def __init__(self, histories: Mapping[EntryId, History]) -> None:
        self.entries = frozenset(histories)
        versions = [r.entry for h in histories.values() for r in h.revisions if r.entry]
        self._traces = {
            *(_as_stored("entry", entry) for entry in self.entries),
            *(_as_stored("content", version.content[:_OPENING])[:-1] for version in versions),
        }
        self.source_hashes = {
            cited.hash
            for version in versions
            for evidence in (from_json(source.evidence) for source in version.sources)
            for cited in (evidence, *evidence.members.values())
            if cited.hash
        }

    def from_packs(self, root: Path, dispensable: Set[str] = frozenset()) -> None:
        """Repack what lies below a store or a mirror. A `dispensable` pack is dropped whole."""
        for path in _files(root / folder for folder in (*HISTORY.values(), PENDING)):
            data = path.read_bytes()
            if (kept := self.from_pack(data)) is None:
                continue
            target = None
            if kept and path.relative_to(root).as_posix() not in dispensable:
                # A damaged pack keeps its name, and with that its damage stays in sight.
                name = _file_name(kept)
                sound = path.name == _file_name(data)
                target = path.parent.parent / name[:2] / name if sound else path
                if target.parent.is_symlink():
                    target = path.with_name(name)
                write_atomically(target, kept, precious=True)
            if target != path:
                delete(path)

    def from_pack(self, data: bytes) -> bytes | None:
        """What is left of a pack, or None if it holds nothing of theirs."""
        lines = _lines(data)
        kept = [line + b"\n" for line in lines if not self._owns(line, _parse(line))]
        return b"".join(kept) if len(kept) < len(lines) else None

    def from_nodes(self, root: Path, files: Mapping[EntryId, str], *, only_leftovers: bool) -> None:
        """Remove stray copies of their files. Other than leftovers, those may hold new words."""
        own = tuple(str(root / path) for entry, path in files.items() if entry in self.entries)
        others = {root / path for entry, path in files.items() if entry not in self.entries}
        for path in _files(root / folder for folder in NODES.values()):
            if path in others or (only_leftovers and path.suffix not in _OWN_LEFTOVERS):
                continue
            declared = _ID_LINE.search(path.read_bytes())
            if str(path).startswith(own) or (declared and os.fsdecode(declared[1]) in self.entries):
                delete(path)

    def from_local(self, layout: Layout, purged: Collection[EntryId], cited: Set[str]) -> None:
        """Everything but the index. `cited` are the copies of sources that other entries need."""
        # First, since it is what stops a process with an older view from filling a cache again.
        write_atomically(layout.local / PURGED, json.dumps(sorted(purged)).encode())
        for pattern in _CACHES:
            for path in layout.local.glob(pattern):
                if not path.name.startswith(layout.index.name):
                    delete(path)
        for path in _files([layout.local / "hooks"]):
            delete(path)
        for path in _files([layout.copies]):
            if path.name in self.source_hashes - cited or path.suffix == ".tmp":
                delete(path)
        if places := _read_json(layout.places, dict):
            kept = {entry: place for entry, place in places.items() if entry not in self.entries}
            write_atomically(layout.places, json.dumps(kept).encode())
        access_log.erase(layout.local, self.entries)

    def _owns(self, line: bytes, fields: Json) -> bool:
        if isinstance(entry := fields.get("entry"), str):
            return entry in self.entries and (fields.get("kind") != Kind.PURGE or "data" in fields)
        return any(trace in line for trace in self._traces)


def purged_ids(local: Path) -> frozenset[str]:
    """For whoever writes to `local/` without the store's lock, and must leave these out."""
    return frozenset(map(str, _read_json(local / PURGED, list) or ()))


def parse_lines(pack: bytes) -> list[Json]:
    """Without verifying them. One that cannot be read is empty."""
    return [_parse(line) for line in _lines(pack)]


def path_by_content(pack: bytes, *, personal: bool) -> str:
    name = _file_name(pack)
    return f"{HISTORY[personal]}/{name[:2]}/{name}"


def _files(folders: Iterable[Path]) -> list[Path]:
    """Hidden ones too. No link is followed."""
    paths = (
        Path(parent, name)
        for folder in folders
        if not folder.is_symlink()
        for parent, _, names in os.walk(folder)
        for name in names
    )
    return [path for path in paths if path.is_file() and not path.is_symlink()]


def _parse(line: bytes) -> Json:
    try:
        fields = json.loads(line)
    except (ValueError, RecursionError):
        return {}  # Reading the pack reports it.
    return fields if isinstance(fields, dict) else {}


def _lines(pack: bytes) -> list[bytes]:
    return [line for line in pack.removeprefix(codecs.BOM_UTF8).splitlines() if line.strip()]


def _file_name(pack: bytes) -> str:
    return f"{pack_name(str(line.get('id')) for line in parse_lines(pack))}.jsonl"


def _as_stored(key: str, text: str) -> bytes:
    return f'"{key}":{json.dumps(text, ensure_ascii=False)}'.encode(errors="replace")


def _read_json(path: Path, kind: type[T]) -> T | None:
    try:
        value = json.loads(read_plain(path)) if path.exists() else None
    except (Refusal, ValueError, RecursionError) as error:
        log.info("%s is passed over: %s", path, error)
        return None
    return value if isinstance(value, kind) else None
