"""Evidence as a revision stores it. `docs/format.md` is the contract.

Anyone may have written a revision, so whatever has the wrong shape is read as if it were absent.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from memviz.freshness.anchors import MAX_TEXT, Anchor, Aspect
from memviz.git.queries import as_object_id
from memviz.model.entry import Json, Source
from memviz.model.text import one_line

VERSION = 2
MAX_NAMED = 20
MAX_MEMBERS = 10
MAX_ANCHORS = 40

_ASPECTS = {aspect.value: aspect for aspect in Aspect}
_UNPRINTABLE = re.compile("[\0-\x1f\x7f\ud800-\udfff]")


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    hash: str | None = None
    commit: str | None = None
    branch: str | None = None
    absent: bool = False
    named: bool = False
    """Whether it is a source only because the text names it."""
    words: str | None = None
    """A digest of the text that the anchors were found for."""
    form: str | None = None
    """A digest of all the tokens of a file, or of all the files of a folder or glob."""
    anchors: tuple[Anchor, ...] | None = None
    """None where none were looked for. Empty where the entry needs the source only to exist."""
    members: Mapping[str, "Evidence"] = field(default_factory=dict)
    """The files of a folder or glob in which anchors were found."""
    uncommitted: bool = False
    """Whether a folder or glob differed from `commit`."""


def is_named(source: Source) -> bool:
    return source.evidence.get("named") is True


def to_json(evidence: Evidence) -> dict[str, Any]:
    found = _present(
        words=evidence.words,
        form=evidence.form,
        members={path: to_json(member) for path, member in evidence.members.items()},
        uncommitted=evidence.uncommitted,
    )
    if evidence.anchors is not None:
        found["anchors"] = [anchor_to_json(anchor) for anchor in evidence.anchors]
    return _present(
        hash=evidence.hash,
        commit=evidence.commit,
        branch=evidence.branch,
        absent=evidence.absent,
        named=evidence.named,
        found=found and {"version": VERSION, **found},
    )


def from_json(data: Json, *, is_member: bool = False) -> Evidence:
    found = data.get("found")
    if not isinstance(found, dict) or found.get("version") != VERSION:
        found = {}
    listed, members = found.get("anchors"), found.get("members")
    anchors = None
    if isinstance(listed, list) and len(listed) <= MAX_ANCHORS:
        read = [anchor for item in listed if (anchor := anchor_from_json(item))]
        anchors = tuple(read) if len(read) == len(listed) else None
    if is_member or not isinstance(members, dict) or len(members) > MAX_MEMBERS:
        members = {}
    return Evidence(
        hash=None if data.get("hash") is None else _text(data["hash"]) or "unreadable",
        commit=as_object_id(data.get("commit")),
        branch=_text(data.get("branch")),
        absent=bool(data.get("absent")),
        named=data.get("named") is True,
        words=_text(found.get("words")),
        form=_text(found.get("form")),
        anchors=anchors,
        members={
            path: from_json(member, is_member=True)
            for path, member in members.items()
            if _text(path, 1000) and isinstance(member, dict)
        },
        uncommitted=bool(found.get("uncommitted")),
    )


def anchor_to_json(anchor: Anchor) -> dict[str, Any]:
    return _present(
        aspect=anchor.aspect.value,
        symbol=list(anchor.symbol),
        detail=anchor.detail,
        digest=anchor.digest,
        text=anchor.text,
    )


def anchor_from_json(data: object) -> Anchor | None:
    if not isinstance(data, dict) or (name := _text(data.get("aspect"))) not in _ASPECTS:
        return None
    aspect, symbol = _ASPECTS[name], data.get("symbol", [])
    if not isinstance(symbol, list) or not all(map(_text, symbol)):
        return None
    if bool(symbol) == (aspect in (Aspect.FILE, Aspect.LINES)):
        return None
    detail, digest, text = (_text(data.get(key)) or "" for key in ("detail", "digest", "text"))
    return Anchor(aspect, tuple(symbol), detail, digest, text)


def _text(value: object, limit: int = MAX_TEXT) -> str | None:
    sound = isinstance(value, str) and len(value) <= limit and not _UNPRINTABLE.search(value)
    return str(value) if sound and one_line(str(value)) else None


def _present(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
