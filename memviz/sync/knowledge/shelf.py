"""The records that an origin holds now. One that has not changed is not parsed again."""

import logging
import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from memviz.disk import (
    check_name,
    decode,
    describe,
    legible,
    read_plain,
    settled_signature,
    signature,
    walk,
    write_atomically,
)
from memviz.freshness.reader import MAX_READ_BYTES, content_hash
from memviz.git import queries
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, tracked
from memviz.model.schemas import TypeAdapter, ValidationError
from memviz.model.secrets import find_secret
from memviz.sync.knowledge import reading
from memviz.sync.knowledge.errors import Code, SyncError
from memviz.sync.knowledge.origin import Origin
from memviz.sync.knowledge.past import Past
from memviz.sync.knowledge.record import DecisionRecord
from memviz.sync.knowledge.run import Failure

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Parsed:
    signature: str | None
    hash: str
    record: DecisionRecord | None
    """None for a template or an index."""


_CACHE = TypeAdapter(dict[str, dict[str, dict[str, Parsed]]])
"""By the version of the reader, then as in `RecordCache`."""


class RecordCache:
    """By origin and path. It lives on in memory, so that a preview need write nothing."""

    def __init__(self) -> None:
        self.origins: dict[str, dict[str, Parsed]] = {}
        self._saved: dict[str, dict[str, Parsed]] | None = None

    def load(self, path: Path) -> None:
        if self._saved is not None:
            return
        try:
            self.origins = _CACHE.validate_json(read_plain(path))[reading.VERSION]
        except (Refusal, KeyError, ValidationError) as error:
            log.info("Every record is read again: %s", type(error).__name__)
        self._saved = dict(self.origins)

    def save(self, path: Path) -> None:
        if self.origins != self._saved or not path.exists():
            write_atomically(path, _CACHE.dump_json({reading.VERSION: self.origins}))
            self._saved = dict(self.origins)


@dataclass(kw_only=True)
class Shelf:
    origin: Origin
    commit: str | None
    files: Mapping[str, Parsed]
    failures: Sequence[Failure]

    @cached_property
    def past(self) -> Past:
        return Past(self.origin)

    @cached_property
    def records(self) -> dict[str, DecisionRecord]:
        return {path: parsed.record for path, parsed in self.files.items() if parsed.record}

    @cached_property
    def succession(self) -> list[tuple[str, str]]:
        """Pairs of a newer record's path and that of the older one which it supersedes."""
        return sorted(reading.succession(self.records.values()))

    def called(self, name: str) -> list[str]:
        """The records that a person may mean by the end of a path, or by a name such as ADR-7."""
        name = name.removeprefix("./").casefold()
        names = {name, re.sub(r"^(?:adr[- ]?)?0*(?=\d+$)", "", name)}
        return [
            path
            for path, record in self.records.items()
            if f"/{path}".casefold().endswith(f"/{name}")
            or any(own.casefold().removeprefix("adr-") in names for own in record.names)
        ]

    def holds(self, path: str) -> bool:
        return os.path.lexists(self.origin.root / path)


def read_shelf(
    origin: Origin,
    folders: Sequence[str] | None,
    known: Mapping[str, Parsed],
    *,
    since: str | None,
    now: datetime,
    progress: Progress,
) -> Shelf:
    """A file is read if it looks changed, or if a commit after `since` has touched it.

    `folders` hold records besides the usual ones. With None, the origin was named for its records,
    so if it has no usual folder, all its documents count.
    """
    commit = queries.head(origin.checkout) if origin.checkout else None
    touched = _touched(origin, since, commit)
    files, failures = {}, []
    visible = list(_visible(origin))
    paths = reading.find_records(origin.root, visible, folders or ())
    if folders is None and not paths:
        paths = reading.find_records(origin.root, visible, ["."])
    for path in tracked(paths, "Reading records", progress):
        try:
            _check_link(origin.root, path, visible)
            if parsed := _read(origin.root, path, known.get(path), path in touched):
                files[path] = parsed
        except (Refusal, OSError) as error:
            message = describe(error) if isinstance(error, OSError) else str(error)
            failure = Failure(
                code=Code.PARTIAL_FAILURE,
                message=legible(message),
                time=now,
                origin=origin.key,
                path=legible(path),
            )
            failures.append(failure)
    return Shelf(origin=origin, commit=commit, files=files, failures=failures)


def read_file(root: Path, path: str) -> bytes:
    """A record's bytes. A link is followed only while it stays below `root`."""
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(os.path.realpath(root)):
        raise Refusal("It is a link that leads out of its repository, so it was not read.")
    return read_plain(real, MAX_READ_BYTES)


def _check_link(root: Path, path: str, visible: Collection[str]) -> None:
    if os.path.islink(f"{root}/{path}"):
        real, top = Path(os.path.realpath(root / path)), Path(os.path.realpath(root))
        if real.is_relative_to(top) and real.relative_to(top).as_posix() not in visible:
            raise Refusal("It is a link to a file that is missing or ignored, so it was not read.")


def _read(root: Path, path: str, known: Parsed | None, touched: bool) -> Parsed | None:
    try:
        status = os.stat(f"{root}/{path}")
    except FileNotFoundError:
        # Git lists a tracked file that has been deleted.
        return None
    if known and not touched and known.signature == signature(status):
        return known
    check_name(path)
    data = read_file(root, path)
    digest = content_hash(data)
    if known and known.hash == digest:
        return Parsed(settled_signature(status), digest, known.record)
    if "\0" in (text := decode(data)):
        raise Refusal("It is not a text file. Save it as UTF-8.")
    record = reading.read_record(path, text)
    if record and (kind := find_secret(_all_words(record))):
        raise Refusal(f"What would go into its pointer holds {kind}. Take that out of the record.")
    return Parsed(settled_signature(status), digest, record)


def _all_words(record: DecisionRecord) -> str:
    rules = (text for rule in record.constraints for text in astuple(rule))
    said = record.title, record.summary, record.declared_id or "", *record.tags
    return "\n".join((record.path, *said, *record.supersedes, *record.superseded_by, *rules))


def _visible(origin: Origin) -> Iterator[str]:
    checkout, prefix = origin.checkout, origin.prefix
    if not origin.root.is_dir():
        raise SyncError(Code.KNOWLEDGE_UNAVAILABLE, f"The folder {origin.root} cannot be reached.")
    listed = checkout and queries.visible_files(checkout, *filter(None, [prefix]))
    if listed:
        return (path.removeprefix(prefix) for path in listed)
    return (path for path, _ in walk(origin.root, skip=lambda path: "node_modules" in path))


def _touched(origin: Origin, since: str | None, commit: str | None) -> set[str]:
    if not (origin.checkout and (since := queries.as_object_id(since))) or since == commit:
        return set()
    changed = queries.changed_since(origin.checkout, since) or ()
    return {path.removeprefix(origin.prefix) for path in changed}
