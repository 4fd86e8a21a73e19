"""What becomes of one entry when its file is read again."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum

from memviz.freshness.evidence import is_named
from memviz.model.entry import Entry, Link
from memviz.model.history import History
from memviz.model.record import Record
from memviz.model.revision import Action, Kind

Past = Callable[[], History]
"""The entry's history, which most entries can do without."""


class Fate(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    DELETED = "deleted"
    PROPOSED = "proposed"
    UNCHANGED = "unchanged"


@dataclass(frozen=True, slots=True)
class Step:
    fate: Fate
    file: str
    entry: Entry | None = None
    """What to write, if anything. An entry that is unchanged may still have moved in its file."""
    offer: Entry | None = None
    """The file's new words, where someone has corrected the old."""


def follow(record: Record, new: Entry, file: str, past: Past) -> Step:
    old = record.entry
    if record.deleted:
        if record.stays_deleted(Action.IMPORT):
            return Step(Fate.UNCHANGED, file)
        return Step(Fate.ADDED, file, _reworded(old, new, past))
    moved = replace(old, imported=new.imported, links=_relinked(old, new, past))
    # A correction that was carried into the file may get another title there.
    agreed = record.reworded and old.content == new.content
    if agreed or (old.imported and old.imported.is_worded(new.text)):
        return Step(Fate.UNCHANGED, file, moved if moved != old else None)
    if record.reworded:
        return Step(Fate.PROPOSED, file, moved, _reworded(old, new, past))
    return Step(Fate.UPDATED, file, _reworded(old, new, past))


def visit(record: Record, new: Entry, file: str, past: Past) -> Step:
    """For a copy, as in an export, of an entry that has a life of its own here."""
    old = record.entry
    if record.deleted or old.text == new.text or _was_offered(past(), new):
        return Step(Fate.UNCHANGED, file)
    return Step(Fate.PROPOSED, file, offer=replace(old, title=new.title, content=new.content))


def remove(record: Record) -> Step | None:
    """Words that someone has corrected or confirmed are theirs now, and stay."""
    entry, origin = record.entry, record.entry.imported
    if record.deleted or not origin:
        return None
    if not (record.reworded or record.protected):
        return Step(Fate.DELETED, origin.file, entry)
    kept = replace(entry, imported=replace(origin, lines=None))
    return Step(Fate.UNCHANGED, origin.file, kept) if origin.lines else None


def as_last_read(entry: Entry, past: Past) -> Entry:
    origin, versions = entry.imported, (revision.entry for revision in past().revisions)
    return next((v for v in versions if v and origin and origin.is_worded(v.text)), entry)


def _reworded(old: Entry, new: Entry, past: Past) -> Entry:
    """The file's words, with whatever anyone has set or added since it was last read."""
    base = as_last_read(old, past)
    added = [s for s in old.sources if not is_named(s) and s.path not in (*base.paths, *new.paths)]
    dropped = set(base.tags) - set(new.tags)
    return replace(
        old,
        topic=new.topic if new.personal and not old.personal else old.topic,
        title=new.title,
        content=new.content,
        checked=new.checked,
        trust=new.trust,
        confidence=new.confidence,
        importance=new.importance if old.importance == base.importance else old.importance,
        kind=new.kind if old.kind == base.kind else old.kind,
        tags=tuple(tag for tag in dict.fromkeys((*old.tags, *new.tags)) if tag not in dropped),
        sources=(*new.sources, *added),
        links=_relinked(old, new, past),
        imported=new.imported,
    )


def _relinked(old: Entry, new: Entry, past: Past) -> tuple[Link, ...]:
    """The file's links as they are now, less those that a person removed, and with any added."""
    had = dict.fromkeys(link.key for link in old.links)
    links = {link.key: link for link in new.links}
    if links.keys() - had:
        history = past()
        for revision in (r for r in history.revisions if r.action == Action.UNLINK):
            before = history.state(revision.parents).entry
            kept = {link.key for link in revision.entry.links} if revision.entry else set()
            for link in before.links if before else ():
                if link.key not in kept and link.key not in had:
                    links.pop(link.key, None)
    links |= {link.key: link for link in old.links if not link.unknown.get("imported")}
    return tuple(links[key] for key in had | dict.fromkeys(links) if key in links)


def _was_offered(history: History, entry: Entry) -> bool:
    proposals = (r.entry for r in history.revisions if r.kind == Kind.PROPOSAL)
    return any(other and other.text == entry.text for other in proposals)
