"""What agents have asked and been told, from every server process. It is rotated, and local."""

import json
import logging
import threading
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass, fields, replace
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from filelock import FileLock

from memviz.disk import move, write_atomically
from memviz.model.entry import EntryId
from memviz.model.entry_json import take, take_each

NAME = "access.jsonl"

_NAMES = f"{NAME}.2", f"{NAME}.1", NAME
"""The oldest first."""
_ROTATE_BYTES = 512 * 1024
_PATIENCE = 2.0

log = logging.getLogger(__name__)


class Effect(StrEnum):
    READ = "read"
    WRITE = "write"
    REFUSED = "refused"


@dataclass(frozen=True, slots=True, kw_only=True)
class Access:
    """One call. Entries appear by id alone."""

    time: datetime
    agent: str
    tool: str
    effect: Effect
    detail: str = ""
    """What was asked for."""
    entries: tuple[EntryId, ...] = ()
    doubted: tuple[EntryId, ...] = ()
    """Those of `entries` that were stale, broken or expired at the time."""

    @property
    def serves(self) -> bool:
        """Whether its entries were told as knowledge, not written, or listed for being in doubt."""
        return self.effect is Effect.READ and self.tool != "memory_validate"


def append(folder: Path, access: Access, purged: Callable[[], Set[str]] = frozenset) -> None:
    """Where there is no memory, or the disk takes nothing, the call is served but not logged.

    A call may have been answered before a purge, and be logged after it.
    """
    if not folder.is_dir():
        return
    try:
        with _lock(folder):
            path = folder / NAME
            if path.is_symlink():
                path.unlink()
            if path.exists() and path.stat().st_size > _ROTATE_BYTES:
                for older, newer in pairwise(_NAMES):
                    if (folder / newer).exists():
                        move(folder / newer, folder / older)
            with path.open("a+b") as file:
                file.seek(max(file.tell() - 1, 0))
                torn = file.read(1) not in (b"", b"\n")
                file.write(b"\n" * torn + _line(_without(access, purged())))
    except OSError as error:
        log.warning("The access log was not written: %s", error)


def erase(folder: Path, entries: Set[EntryId]) -> None:
    """Take out these entries, and whatever was asked in a call that involved them."""
    with _lock(folder):
        for path in (folder / name for name in _NAMES if (folder / name).is_file()):
            write_atomically(
                path, b"".join(_line(_without(a, entries)) for a in _parse(path.read_bytes()))
            )


class AccessReader:
    """Parses only what has been added since the last time. Safe to share between threads."""

    def __init__(self) -> None:
        self._turn = threading.Lock()
        self._known: dict[Path, tuple[bytes, tuple[Access, ...]]] = {}

    def read(self, folder: Path) -> tuple[Access, ...]:
        """The oldest first."""
        with self._turn:
            self._known = {folder / name: self._follow(folder / name) for name in _NAMES}
            return sum((accesses for _, accesses in self._known.values()), ())

    def _follow(self, path: Path) -> tuple[bytes, tuple[Access, ...]]:
        try:
            with path.open("rb") as file:
                data = file.read(4 * _ROTATE_BYTES)
        except OSError as error:
            log.debug("No access log: %s", error)
            return b"", ()
        # Another process may be half way through a line.
        data = data[: data.rfind(b"\n") + 1]
        seen, accesses = self._known.get(path, (b"", ()))
        if not data.startswith(seen):
            seen, accesses = b"", ()
        return data, accesses + tuple(_parse(data[len(seen) :]))


def _without(access: Access, entries: Set[str]) -> Access:
    if entries.isdisjoint(access.entries):
        return access
    return replace(
        access,
        detail="",
        entries=tuple(entry for entry in access.entries if entry not in entries),
        doubted=tuple(entry for entry in access.doubted if entry not in entries),
    )


@lru_cache(maxsize=8)
def _lock(folder: Path) -> FileLock:
    return FileLock(folder / "access.lock", timeout=_PATIENCE, poll_interval=0.005)


def _line(access: Access) -> bytes:
    values = {field.name: getattr(access, field.name) for field in fields(access)}
    return json.dumps(values | {"time": access.time.isoformat()}).encode() + b"\n"


def _parse(data: bytes) -> Iterator[Access]:
    for line in data.splitlines():
        try:
            values = dict(json.loads(line))
            yield Access(
                time=datetime.fromisoformat(take(values, "time", str)).astimezone(),
                agent=take(values, "agent", str),
                tool=take(values, "tool", str),
                effect=Effect(take(values, "effect", str)),
                detail=take(values, "detail", str),
                entries=tuple(map(EntryId, take_each(values, "entries", str))),
                doubted=tuple(map(EntryId, take_each(values, "doubted", str))),
            )
        except (OSError, TypeError, ValueError, OverflowError, RecursionError) as error:
            log.debug("A damaged line of the access log is passed over: %s", error)
