"""A record as the index keeps it. A cache's format, which may change with `index_file.VERSION`."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import islice, starmap
from sys import intern
from typing import Any
from zlib import crc32

from memviz.model.conflict import ConflictType, VersionConflict
from memviz.model.entry import EntryId, Json, Link, Source
from memviz.model.entry_json import entry_from_json, entry_to_json
from memviz.model.record import Record
from memviz.model.revision import Actor
from memviz.model.times import format_time, parse_time
from memviz.model.vote import Vote

_AT_ONCE = 200

# Thousands of records hold the same few of these, and might as well hold the very same.
_actor = lru_cache(maxsize=256)(Actor)
_shared = lru_cache(maxsize=256)(frozenset[Any])


class _Evidence(Mapping[str, Any]):
    """Kept as text, which takes a fifth of the room. Of most, only the hash is ever looked at."""

    __slots__ = "_hash", "_text"

    def __init__(self, digest: object, text: str) -> None:
        self._hash, self._text = digest, text

    def __getitem__(self, key: str) -> Any:
        return self._hash if key == "hash" and self._hash else _parsed(self._text)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(_parsed(self._text))

    def __len__(self) -> int:
        return len(_parsed(self._text))

    def __repr__(self) -> str:
        return self._text


@lru_cache(maxsize=8)
def _parsed(text: str) -> Json:
    evidence: Json = json.loads(text)
    return evidence


def dump_record(record: Record) -> str:
    return json.dumps(
        {
            "entry": entry_to_json(replace(record.entry, sources=())),
            "sources": [_dump_source(source) for source in record.entry.sources],
            "heads": record.heads,
            "deleted": record.deleted,
            "author": [record.author.kind, record.author.name],
            "written": format_time(record.written),
            "updated": format_time(record.updated),
            "vouchers": sorted(record.vouchers),
            "pinners": sorted(record.pinners),
            "protected": record.protected,
            "corrected": record.corrected,
            "dismissed": sorted(record.dismissed),
            "unaccepted": record.unaccepted,
            "agents_alone": record.agents_alone,
            "removal": record.removal,
            "votes": [
                [v.key, v.confidence, v.actor.kind, v.actor.name, format_time(v.time), v.vouched]
                for v in record.votes
            ],
            "conflicts": [
                {
                    "id": conflict.id,
                    "type": conflict.type,
                    "other": conflict.other and entry_to_json(conflict.other),
                    "base": conflict.base and entry_to_json(conflict.base),
                    "actor": [conflict.actor.kind, conflict.actor.name],
                    "time": format_time(conflict.time),
                    "new": conflict.new,
                    "link": conflict.link and asdict(conflict.link),
                }
                for conflict in record.conflicts
            ],
        }
    )


def load_records(rows: Iterable[tuple[EntryId, str]]) -> Iterator[tuple[EntryId, Record]]:
    waiting = iter(rows)
    while some := list(islice(waiting, _AT_ONCE)):
        parsed = json.loads(f"[{','.join(text for _, text in some)}]")
        for (entry_id, _), data in zip(some, parsed, strict=True):
            yield entry_id, _record(entry_id, data)


def _dump_source(source: Source) -> list[object]:
    text = json.dumps(dict(source.evidence), separators=(",", ":"))
    digest = source.evidence.get("hash")
    fields = source.path, digest if isinstance(digest, str) else None, text
    return [*fields, _checksum(*fields)]


def _checksum(path: str, digest: object, text: str) -> int:
    return crc32(f"{path}{digest}{text}".encode(errors="replace"))


def _source(path: str, digest: object, text: str, checksum: int) -> Source:
    if _checksum(path, digest, text) != checksum:
        raise ValueError("some evidence is not as it was written")
    return Source(intern(path), _Evidence(digest, text))


def _record(entry_id: EntryId, data: dict[str, Any]) -> Record:
    return Record(
        entry=entry_from_json(entry_id, data["entry"], tuple(starmap(_source, data["sources"]))),
        heads=tuple(data["heads"]),
        deleted=data["deleted"],
        author=_actor(*data["author"]),
        written=parse_time(data["written"]),
        updated=parse_time(data["updated"]),
        vouchers=_shared(tuple(data["vouchers"])),
        pinners=_shared(tuple(data["pinners"])),
        protected=data["protected"],
        corrected=data["corrected"],
        dismissed=_shared(tuple(map(tuple, data["dismissed"]))),
        unaccepted=data["unaccepted"],
        agents_alone=data["agents_alone"],
        removal=data["removal"],
        votes=tuple(
            Vote(key, confidence, Actor(kind, name), parse_time(time), vouched)
            for key, confidence, kind, name, time, vouched in data["votes"]
        ),
        conflicts=tuple(
            VersionConflict(
                id=conflict["id"],
                type=ConflictType(conflict["type"]),
                entry_id=entry_id,
                other=conflict["other"] and entry_from_json(entry_id, conflict["other"]),
                base=conflict["base"] and entry_from_json(entry_id, conflict["base"]),
                actor=Actor(*conflict["actor"]),
                time=parse_time(conflict["time"]),
                new=conflict["new"],
                link=conflict["link"] and Link(**conflict["link"]),
            )
            for conflict in data["conflicts"]
        ),
    )
