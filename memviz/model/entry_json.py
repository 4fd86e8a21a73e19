"""An entry as it is stored in a revision. `docs/format.md` is the contract."""

from collections.abc import Callable
from dataclasses import asdict
from sys import intern
from typing import Any, TypeVar

from memviz.model.entry import (
    Attachment,
    Entry,
    EntryId,
    Json,
    Layer,
    Lifetime,
    Link,
    Source,
    Trust,
)
from memviz.model.imported import Imported
from memviz.model.pointer import Pointer, Status
from memviz.model.times import format_time, parse_time

T = TypeVar("T")

_NOTHING: Json = {}
"""Most entries and links have no further fields, and might as well share the lack."""
_POINTER_TEXTS = "path", "source_id", "type", "layer", "title", "content_hash", "wording"
_POINTER_DEFAULTS: dict[str, Any] = {
    "origin": "",
    "superseded_by": "",
    "commit": "",
    "reader": 0,
    "orphaned": False,
    "spare": False,
    "blocks": False,
    "bans": [],
    "tags": [],
    "supersedes": [],
}


def entry_to_json(entry: Entry) -> dict[str, Any]:
    return {
        **entry.unknown,
        "topic": entry.topic,
        "title": entry.title,
        "content": entry.content,
        "created": format_time(entry.created),
        "checked": format_time(entry.checked),
        "trust": entry.trust.value,
        "confidence": entry.confidence,
        "importance": entry.importance,
        "kind": entry.kind,
        "tags": list(entry.tags),
        "sources": [{**source.evidence, "path": source.path} for source in entry.sources],
        "links": [
            {**link.unknown, "target": link.target, "type": link.type, "weight": link.weight}
            for link in entry.links
        ],
        "frontmatter": dict(entry.frontmatter),
        **({"phrasings": phrasings_to_json(entry)} if entry.phrasings else {}),
        **({"pointer": _pointer_to_json(entry.pointer)} if entry.pointer else {}),
        **({"imported": imported_to_json(entry.imported)} if entry.imported else {}),
        **({"lifetime": _lifetime_to_json(entry.lifetime)} if entry.lifetime else {}),
        **({"private": True} if entry.private else {}),
        **({"attachments": list(map(asdict, entry.attachments))} if entry.attachments else {}),
    }


def phrasings_to_json(entry: Entry) -> list[dict[str, str]]:
    return [{"title": title, "content": content} for title, content in entry.phrasings]


def entry_from_json(entry_id: EntryId, data: Json, sources: tuple[Source, ...] = ()) -> Entry:
    """Raises `ValueError` if the data has the wrong shape. `sources` are those kept apart."""
    rest = {"phrasings": [], "private": False, "attachments": [], **data}
    return Entry(
        id=entry_id,
        topic=intern(take(rest, "topic", str)),
        title=take(rest, "title", str),
        content=take(rest, "content", str),
        created=parse_time(take(rest, "created", str)),
        checked=parse_time(take(rest, "checked", str)),
        trust=Trust(take(rest, "trust", str)),
        confidence=take(rest, "confidence", float),
        importance=take(rest, "importance", float),
        kind=intern(take(rest, "kind", str)),
        tags=take_each(rest, "tags", str),
        sources=_read_each(rest, "sources", _source) + sources,
        links=_read_each(rest, "links", _link),
        phrasings=_read_each(rest, "phrasings", _phrasing),
        pointer=_pointer(dict(take(rest, "pointer", dict))) if "pointer" in rest else None,
        imported=_imported(dict(take(rest, "imported", dict))) if "imported" in rest else None,
        lifetime=_lifetime(dict(take(rest, "lifetime", dict))) if "lifetime" in rest else None,
        private=take(rest, "private", bool),
        attachments=_read_each(rest, "attachments", _attachment),
        frontmatter={
            key: _typed(key, lines, str) for key, lines in take(rest, "frontmatter", dict).items()
        }
        or _NOTHING,
        unknown=rest or _NOTHING,
    )


def take(data: dict[str, Any], key: str, kind: type[T]) -> T:
    """Remove a field from `data` and return it, checking its type."""
    value = data.pop(key, None)
    return value if type(value) is kind else _typed(key, value, kind)


def take_each(data: dict[str, Any], key: str, kind: type[T]) -> tuple[T, ...]:
    items = take(data, key, list)
    return tuple([_typed(key, item, kind) for item in items]) if items else ()


def _read_each(
    data: dict[str, Any], key: str, read: Callable[[dict[str, Any]], T]
) -> tuple[T, ...]:
    items = take(data, key, list)
    return tuple([read(dict(_typed(key, item, dict))) for item in items]) if items else ()


def _typed(key: str, value: object, kind: type[T]) -> T:
    # Canonical JSON writes 1.0 as 1.
    if kind is float and isinstance(value, int):
        value = float(value)
    if not isinstance(value, kind):
        raise ValueError(f"“{key}” is missing or has the wrong type")
    return value


def _source(rest: dict[str, Any]) -> Source:
    return Source(take(rest, "path", str), rest)


def _pointer_to_json(pointer: Pointer) -> dict[str, Any]:
    optional = {name: getattr(pointer, name) for name in _POINTER_DEFAULTS}
    return {
        **pointer.unknown,
        **{name: getattr(pointer, name) for name in _POINTER_TEXTS},
        **{name: list(v) if isinstance(v, tuple) else v for name, v in optional.items() if v},
        "status": pointer.unknown.get("status", pointer.status.value),
        "synced": format_time(pointer.synced),
    }


def _pointer(data: dict[str, Any]) -> Pointer:
    rest = _POINTER_DEFAULTS | data
    texts = {name: take(rest, name, str) for name in _POINTER_TEXTS}
    if any(part in ("", ".", "..") for part in texts["path"].split("/")) or "\0" in texts["path"]:
        raise ValueError("a pointer's path is not within its origin")
    if (status := take(rest, "status", str)) not in list(Status):
        rest["status"] = status
    return Pointer(
        origin=take(rest, "origin", str),
        path=texts["path"],
        source_id=texts["source_id"],
        type=texts["type"],
        layer=texts["layer"],
        title=texts["title"],
        status=Status(status) if status in list(Status) else Status.UNKNOWN,
        superseded_by=take(rest, "superseded_by", str) or None,
        content_hash=texts["content_hash"],
        orphaned=take(rest, "orphaned", bool),
        spare=take(rest, "spare", bool),
        wording=texts["wording"],
        blocks=take(rest, "blocks", bool),
        bans=take_each(rest, "bans", str),
        tags=take_each(rest, "tags", str),
        supersedes=take_each(rest, "supersedes", str),
        reader=take(rest, "reader", int),
        commit=take(rest, "commit", str) or None,
        synced=parse_time(take(rest, "synced", str)),
        unknown=rest,
    )


def imported_to_json(imported: Imported) -> dict[str, Any]:
    return {
        **imported.unknown,
        "file": imported.file,
        "format": imported.format,
        "section": imported.section,
        "lines": list(imported.lines or ()),
        "wording": imported.wording,
        "applies_to": list(imported.applies_to),
    }


def _imported(rest: dict[str, Any]) -> Imported:
    lines = take_each(rest, "lines", int)
    if "\0" in (file := take(rest, "file", str)) or ".." in file.split("/"):
        raise ValueError("an import's file is not a plain path")
    return Imported(
        file=file,
        format=take(rest, "format", str),
        section=take(rest, "section", str),
        lines=(lines[0], lines[-1]) if lines else None,
        wording=take(rest, "wording", str),
        applies_to=take_each(rest, "applies_to", str),
        unknown=rest,
    )


def _lifetime_to_json(lifetime: Lifetime) -> dict[str, str]:
    return {**asdict(lifetime), "layer": lifetime.layer.value, "ends": format_time(lifetime.ends)}


def _lifetime(rest: dict[str, Any]) -> Lifetime:
    layer, ends = Layer(take(rest, "layer", str)), parse_time(take(rest, "ends", str))
    return Lifetime(layer, ends, take(rest, "conversation", str))


def _attachment(rest: dict[str, Any]) -> Attachment:
    name, digest = take(rest, "name", str), take(rest, "digest", str)
    return Attachment(name, digest, take(rest, "size", int), take(rest, "text", str))


def _phrasing(rest: dict[str, Any]) -> tuple[str, str]:
    return take(rest, "title", str), take(rest, "content", str)


def _link(rest: dict[str, Any]) -> Link:
    target, kind = EntryId(intern(take(rest, "target", str))), intern(take(rest, "type", str))
    return Link(target, kind, take(rest, "weight", float), rest or _NOTHING)
