"""The open conflicts of a whole memory."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from memviz.model.checkpoint import is_checkpoint
from memviz.model.conflict import Conflict, ConflictType, EntryConflict
from memviz.model.entry import Entry, EntryId
from memviz.model.record import Record
from memviz.review.comparisons import Clash

DISPUTING_LINKS = ("contradicts", "supersedes")

Records = Mapping[EntryId, Record]


def gather_conflicts(
    live: Records, clashes: Iterable[Clash], proposed: Records | None = None
) -> list[Conflict]:
    """What the rules found, what links declare and what histories hold, less what was dismissed.

    A note is never one of a pair: it would cast doubt on an entry for those who cannot read it.
    """
    pairs = {
        frozenset(clash.entries): _from_clash(clash, live)
        for clash in clashes
        if _matters(clash, [live[entry].entry for entry in clash.entries])
    }
    for linked in _from_links(live):
        found = pairs.get(key := frozenset(linked.entries))
        # The rules say it better, where they agree.
        agreed = found and found.type is linked.type
        superseding = linked.superseding or (found and found.superseding) or None
        pairs[key] = replace(found if found and agreed else linked, superseding=superseding)
    contradictions = [
        pair
        for pair in pairs.values()
        if pair.type is ConflictType.CONTRADICTION
        and not set.intersection(*(_dismissals(live[e], pair.type) for e in pair.entries))
    ]
    duplicates = [
        pair
        for pair in pairs.values()
        # Merging these would publish what is personal, or withdraw what is shared.
        if pair.type is ConflictType.DUPLICATE and len({s.personal for s in pair.sides}) == 1
    ]
    apart = {e: _dismissals(live[e], pair.type) for pair in duplicates for e in pair.entries}
    for pair in contradictions:
        for entry in apart.keys() & pair.entries:
            apart[entry].add(pair.id)
    return [
        *contradictions,
        *_from_histories({**(proposed or {}), **live}),
        *_grouped(duplicates, apart),
    ]


def _matters(clash: Clash, sides: Sequence[Entry]) -> bool:
    # A checkpoint speaks of one branch at one moment, and is soon replaced.
    if any(map(is_checkpoint, sides)):
        return False
    # Records are settled where they are written, and only an accepted one can overrule an entry.
    pointers = [side.pointer for side in sides if side.pointer]
    overruling = len(pointers) == 1 and pointers[0].binding
    return not pointers or (overruling and clash.type is ConflictType.CONTRADICTION)


def _from_histories(records: Records) -> Iterator[Conflict]:
    """A link is not worth asking about while its target is in the trash, or was rejected."""
    for record in records.values():
        yield from (c for c in record.conflicts if not c.link or c.link.target in records)


def _dismissals(record: Record, kind: ConflictType) -> set[str]:
    return {conflict for dismissed, conflict in record.dismissed if dismissed == kind}


def _from_clash(clash: Clash, live: Records) -> EntryConflict:
    return EntryConflict(
        type=clash.type,
        sides=_oldest_first(live[entry].entry for entry in clash.entries),
        reason=clash.reason,
        marks=dict(zip(clash.entries, clash.marks, strict=True)),
    )


def _from_links(live: Records) -> Iterator[EntryConflict]:
    for entry in (record.entry for record in live.values() if not record.entry.lifetime):
        for link in entry.links:
            if link.type in DISPUTING_LINKS and link.target in live and link.target != entry.id:
                replaces, other = link.type == "supersedes", live[link.target].entry
                if other.lifetime:
                    continue
                if replaces and other.pointer and (entry.pointer or other.pointer.withdrawn):
                    continue
                yield EntryConflict(
                    type=ConflictType.CONTRADICTION,
                    sides=_oldest_first([entry, other]),
                    reason="One of these is said to replace the other"
                    if replaces
                    else "These two are said to contradict each other",
                    superseding=entry.id if replaces else None,
                )


@dataclass(eq=False)
class _Group:
    sides: list[Entry]
    apart: set[str]
    pair: EntryConflict


def _grouped(
    pairs: list[EntryConflict], apart: Mapping[EntryId, set[str]]
) -> Iterator[EntryConflict]:
    """Join overlapping pairs. Entries that share a token in `apart` never end up together."""
    groups: dict[EntryId, _Group] = {}
    for pair in sorted(pairs, key=lambda pair: pair.entries):
        for side in pair.sides:
            groups.setdefault(side.id, _Group([side], apart[side.id], pair))
        small, large = sorted((groups[e] for e in pair.entries), key=lambda one: len(one.sides))
        if small is not large and small.apart.isdisjoint(large.apart):
            large.sides += small.sides
            large.apart |= small.apart
            large.pair = pair
            groups.update((side.id, large) for side in small.sides)
    for group in dict.fromkeys(groups.values()):
        if len(group.sides) == 2:
            yield group.pair
        elif len(group.sides) > 2:
            reason = f"These {len(group.sides):,} say the same thing"
            yield replace(group.pair, sides=_oldest_first(group.sides), reason=reason, marks={})


def _oldest_first(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple(sorted(entries, key=lambda entry: (entry.created, entry.id)))
