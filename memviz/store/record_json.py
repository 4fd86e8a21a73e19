"""A record as the index keeps it. A cache's format, which may change with `index_file.VERSION`."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from functools import lru_cache
from itertools import islice
from typing import Any

from memviz.model.conflict import ConflictType, VersionConflict
from memviz.model.entry import EntryId, Link
from memviz.model.entry_json import entry_from_json, entry_to_json
from memviz.model.record import Record
from memviz.model.revision import Actor
from memviz.model.times import format_time, parse_time
from memviz.model.vote import Vote

_AT_ONCE = 200

# Thousands of records hold the same few of these, and might as well hold the very same.
_actor = lru_cache(maxsize=256)(Actor)
_shared = lru_cache(maxsize=256)(frozenset[Any])


def dump_record(record: Record) -> str:
    return json.dumps(
        {
            "entry": entry_to_json(record.entry),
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


def load_records(texts: Mapping[EntryId, str]) -> Iterator[tuple[EntryId, Record]]:
    waiting = iter(texts)
    while some := list(islice(waiting, _AT_ONCE)):
        # Within one document, the parser makes each key only once.
        parsed = json.loads(f"[{','.join(texts[entry_id] for entry_id in some)}]")
        for entry_id, data in zip(some, parsed, strict=True):
            yield entry_id, _record(entry_id, data)


def _record(entry_id: EntryId, data: dict[str, Any]) -> Record:
    return Record(
        entry=entry_from_json(entry_id, data["entry"]),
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
