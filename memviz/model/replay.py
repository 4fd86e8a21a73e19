"""What an entry would be if some of its revisions had never been written.

Every other revision is taken as a change to what it was written from, and made again:

    A ── x ── B        without x: A, with the change from x to B
"""

from collections.abc import Iterable, Set
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from memviz.model.entry import Entry
from memviz.model.history import History, State
from memviz.model.merge import merge_entries, merge_lines, overlap
from memviz.model.revision import Action, Heads, Revision, RevisionId

_UNDOING = Action.UNDO, Action.REDO


@dataclass(frozen=True, slots=True)
class Replayed:
    entry: Entry | None
    """None if it would be deleted, or would never have existed."""
    heads: Heads
    """The latest of the revisions that remain."""
    entangled: bool
    """Some of what was left out stays, since a later revision reworked or confirmed it."""


def replay_without(history: History, unwanted: Set[RevisionId]) -> Replayed:
    replay = _Replay(history)
    for revision in history.revisions:
        if revision.can_be_head:
            replay.add(revision, wanted=revision.id not in unwanted)
    heads = replay.remaining(history.heads)
    state = replay.state(heads)
    entangled = not replay.entangled.isdisjoint(heads)
    return Replayed(None if state.deleted else state.entry, heads, entangled)


class _Replay:
    def __init__(self, history: History) -> None:
        self.entangled: set[RevisionId] = set()
        self._history = history
        self._remade: dict[RevisionId, Revision] = {}
        self._stand_ins: dict[RevisionId, Heads] = {}

    def add(self, revision: Revision, *, wanted: bool) -> None:
        origin = self._origin(revision) if wanted else revision.parents
        parents = self.remaining(origin)
        undoes = revision.action in _UNDOING and origin != revision.parents
        if not wanted or (undoes and not revision.entry):
            self._stand_ins[revision.id] = parents
            return
        entry, entangled = revision.entry, False
        if entry:
            entry, entangled = _remake(
                revision, entry, self._history.state(origin), self.state(parents)
            )
            if not entry:
                self._stand_ins[revision.id] = parents
                return
        self._remade[revision.id] = replace(revision, entry=entry, parents=parents, restores=())
        self._stand_ins[revision.id] = (revision.id,)
        if entry and (entangled or not self.entangled.isdisjoint(parents)):
            self.entangled.add(revision.id)

    def remaining(self, heads: Heads) -> Heads:
        found = {one for head in heads for one in self._stand_ins.get(head, ())}
        return tuple(sorted(found - self._behind(found) if len(found) > 1 else found))

    def state(self, heads: Heads) -> State:
        if len(heads) == 1 and (entry := self._remade[heads[0]].entry):
            return State(entry)
        return History(self._remade.values()).state(heads)

    def _origin(self, revision: Revision) -> Heads:
        """What it was written from. For an undo, that is what it went back to."""
        if revision.action not in _UNDOING:
            return revision.parents
        if revision.entry:
            return revision.lineage
        undone = (self._history[one] for one in revision.parents if one in self._history)
        before = tuple(parent for one in undone for parent in one.parents)
        return before if self._history.state(before).deleted else revision.parents

    def _behind(self, heads: Iterable[RevisionId]) -> set[RevisionId]:
        found: set[RevisionId] = set()
        waiting = list(heads)
        while waiting:
            parents = set(self._remade[waiting.pop()].parents) - found
            found |= parents
            waiting += parents
        return found


def _remake(revision: Revision, entry: Entry, was: State, now: State) -> tuple[Entry | None, bool]:
    """A snapshot, had it been written from `now`, and whether it holds on to more than that."""
    base, instead = was.entry, now.entry
    if not base or (base, was.deleted) == (instead, now.deleted):
        return entry, False
    adopts = revision.vouches and revision.action in (Action.CONFIRM, Action.RESOLVE)
    if not instead or (now.deleted and not was.deleted):
        own = adopts or was.deleted or entry.text != base.text
        return (entry, True) if own else (None, False)
    if entry in (base, instead) and not adopts:
        return instead, False
    if adopts and entry.text != instead.text != base.text:
        kept = replace(instead, title=base.title, content=base.content, sources=base.sources)
        return merge_entries(base, entry, kept), True
    separable = replace(instead, content=_separable(base.content, entry.content, instead.content))
    merged = merge_entries(base, entry, separable)
    clash = separable != instead or overlap(merged, merge_entries(base, separable, entry))
    return merged, clash


def _separable(base: str, ours: str, theirs: str) -> str:
    """`theirs`, with only those of its changes that leave ours alone."""
    if merge_lines(base, ours, theirs) is not None:
        return theirs
    old, new = base.split("\n"), theirs.split("\n")
    lines: list[str] = []
    for tag, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        alone = "\n".join([*old[:start], *new[first:last], *old[end:]])
        fits = tag != "equal" and merge_lines(base, ours, alone) is not None
        lines += new[first:last] if fits else old[start:end]
    return "\n".join(lines)
