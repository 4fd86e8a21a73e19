"""Making one entry of several, with nothing left behind."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from memviz.model.entry import Entry, EntryId, Link, Source
from memviz.model.record import Record
from memviz.model.revision import Action
from memviz.store.batch import Batch


def absorb(
    batch: Batch, groups: Sequence[tuple[Entry, Sequence[Record]]], *, keep_phrasings: bool
) -> list[Entry]:
    """Trash all but the survivor of each group, and turn the links to them towards it.

    Returns the survivors with all that they inherit, for the caller to put in the batch.
    """
    heirs = {record.entry.id: survivor.id for survivor, records in groups for record in records}
    for record in batch.records.values():
        entry = record.entry
        if heirs.get(entry.id, entry.id) != entry.id:
            batch.delete(record, Action.MERGE)
        elif entry.id not in heirs and not record.deleted:
            links = _redirected(entry.id, entry.links, heirs)
            if links != entry.links:
                batch.put(replace(entry, links=links), Action.LINK)
    return [
        _inheriting(survivor, [record.entry for record in records], heirs, keep_phrasings)
        for survivor, records in groups
    ]


def _inheriting(
    survivor: Entry, group: list[Entry], heirs: Mapping[EntryId, EntryId], keep_phrasings: bool
) -> Entry:
    # Nothing of a personal entry passes to a shared one.
    group = [side for side in group if survivor.personal or not side.personal]
    sides = [survivor, *group]
    sources: dict[str, Source] = {}
    for source in (source for side in sides for source in side.sources):
        sources.setdefault(source.path, source)
    said = [text for side in group for text in side.phrasings]
    said += (side.text for side in group if side.text != survivor.text)
    return replace(
        survivor,
        created=min(side.created for side in sides),
        importance=max(side.importance for side in sides),
        tags=tuple(dict.fromkeys(tag for side in sides for tag in side.tags)),
        sources=tuple(sources.values()),
        attachments=tuple(dict.fromkeys(one for side in sides for one in side.attachments)),
        links=_redirected(survivor.id, (link for side in sides for link in side.links), heirs),
        phrasings=tuple(dict.fromkeys(said)) if keep_phrasings else (),
        frontmatter={k: v for side in reversed(sides) for k, v in side.frontmatter.items()},
    )


def _redirected(
    owner: EntryId, links: Iterable[Link], heirs: Mapping[EntryId, EntryId]
) -> tuple[Link, ...]:
    kept: dict[tuple[EntryId, str], Link] = {}
    for link in links:
        moved = replace(link, target=heirs.get(link.target, link.target))
        if moved.target != owner:
            kept.setdefault(moved.key, moved)
    return tuple(kept.values())
