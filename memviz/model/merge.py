"""Three-way merging of two versions of an entry."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from typing import TypeVar

from memviz.model.entry import Entry, Trust
from memviz.model.limits import MAX_CONTENT_BYTES

K = TypeVar("K")
T = TypeVar("T")


def merge_entries(base: Entry | None, ours: Entry, theirs: Entry) -> Entry:
    """Both sides' changes since `base`. Where they overlap, ours are taken.

    So the two overlap exactly when swapping the sides gives a different text or value; see
    `overlap`.
    """
    base = base or replace(
        ours,
        topic="",
        title="",
        content="",
        tags=(),
        sources=(),
        links=(),
        phrasings=(),
        pointer=None,
        imported=None,
        attachments=(),
        frontmatter={},
        unknown={},
    )
    title = _pick(base.title, ours.title, theirs.title)
    content = merge_lines(base.content, ours.content, theirs.content)
    if content is None:
        title, content = ours.text
    claim = _claim(base, ours, theirs, (title, content))
    evidence = {source.path: source for side in (theirs, ours, claim) for source in side.sources}
    sides = base, ours, theirs
    return replace(
        claim,
        title=title,
        content=content,
        topic=_pick(*(side.topic for side in sides)),
        kind=_pick(*(side.kind for side in sides)),
        importance=_pick(*(side.importance for side in sides)),
        pointer=_pick(*(side.pointer for side in sides)),
        imported=_pick(*(side.imported for side in sides)),
        lifetime=_pick(*(side.lifetime for side in sides)),
        private=_pick(*(side.private for side in sides)),
        attachments=tuple(_merge_keyed(*(dict.fromkeys(side.attachments) for side in sides))),
        created=min(ours.created, theirs.created),
        tags=tuple(_merge_keyed(*({tag: tag for tag in side.tags} for side in sides))),
        sources=tuple(
            evidence[path]
            for path in _merge_keyed(*({path: path for path in side.paths} for side in sides))
        ),
        links=tuple(_merge_keyed(*({ln.key: ln for ln in side.links} for side in sides)).values()),
        phrasings=tuple(_merge_keyed(*(dict.fromkeys(side.phrasings) for side in sides)))
        if ours.content == theirs.content
        else claim.phrasings,
        frontmatter=_merge_keyed(*(side.frontmatter for side in sides)),
        unknown=_merge_keyed(*(side.unknown for side in sides)),
    )


def overlap(one: Entry, other: Entry) -> bool:
    """Whether two merges of the same pair, each favouring one side, say different things."""

    def said(entry: Entry) -> tuple[object, ...]:
        weights = {link.key: link.weight for link in entry.links}
        return entry.text, entry.topic, entry.kind, entry.importance, weights, entry.frontmatter

    return said(one) != said(other)


def merge_lines(base: str, ours: str, theirs: str) -> str | None:
    """Both sides' changes to the lines of a text, or None if they do not make one text."""
    if ours == theirs or base in (ours, theirs):
        return _pick(base, ours, theirs)
    if not base:
        return None
    lines = base.split("\n")
    merged: list[str] = []
    last = (-1, 0)
    for start, end, replacement in sorted(_edits(lines, ours) | _edits(lines, theirs)):
        # Two insertions at one point have no order that both writers meant.
        if start < last[1] or (start, end) == last:
            return None
        merged += [*lines[last[1] : start], *replacement]
        last = start, end
    text = "\n".join(merged + lines[last[1] :])
    return text if text.strip() and len(text.encode()) <= MAX_CONTENT_BYTES else None


def merge_words(base: str, ours: str, theirs: str) -> str | None:
    """Finer than is safe to serve unread, but a good start for a person's own merge."""
    if "\0" in base + ours + theirs:
        return None
    lines = (text.replace("\n", "\0").replace(" ", "\n") for text in (base, ours, theirs))
    merged = merge_lines(*lines)
    return merged and merged.replace("\n", " ").replace("\0", "\n")


def _edits(lines: list[str], text: str) -> set[tuple[int, int, tuple[str, ...]]]:
    changed = text.split("\n")
    return {
        (start, end, tuple(changed[first:last]))
        for tag, start, end, first, last in SequenceMatcher(None, lines, changed).get_opcodes()
        if tag != "equal"
    }


def _claim(base: Entry, ours: Entry, theirs: Entry, text: tuple[str, str]) -> Entry:
    """The side whose trust, confidence and evidence were given for `text`."""

    def given(entry: Entry) -> tuple[object, ...]:
        return entry.text, entry.trust, entry.confidence, entry.checked

    if ours.text == theirs.text:
        return theirs if given(ours) == given(base) else ours
    if text in (ours.text, theirs.text):
        return ours if text == ours.text else theirs
    # Nobody has seen this blend, so it gets the weaker of everything.
    return replace(
        min(ours, theirs, key=lambda side: side.checked),
        trust=min(ours.trust, theirs.trust, key=list(Trust).index),
        confidence=min(ours.confidence, theirs.confidence),
    )


def _pick(base: T, ours: T, theirs: T) -> T:
    return theirs if ours == base else ours


def _merge_keyed(base: Mapping[K, T], ours: Mapping[K, T], theirs: Mapping[K, T]) -> dict[K, T]:
    """Additions from both sides stay, and a removal holds unless the other side made a change."""
    merged = {}
    for key, value in {**base, **ours, **theirs}.items():
        if key in ours and key in theirs:
            merged[key] = theirs[key] if key in base and ours[key] == base[key] else ours[key]
        elif key not in base or value != base[key]:
            merged[key] = value
    return merged
