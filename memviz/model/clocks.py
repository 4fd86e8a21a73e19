"""Vector clocks of one entry's revisions, derived from their parents.

A clock counts, for each key, the versions that a revision rests on. That orders them only while
each key's versions form a line, and one device can fork: in two clones, or from a stale editor.
So a version that follows none of its key's lines starts another, which is counted apart:

    A ── B        A {k: 1}    B {k: 2}
     └── C        C {k: 1, k/2: 1}
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import count

from memviz.model.revision import Revision, RevisionId

Clock = Mapping[str, int]


class Clocks:
    """Votes, verdicts and proposals are nobody's parents. Each has the clock of what it saw."""

    def __init__(self, revisions: Iterable[Revision]) -> None:
        self.revisions = _parents_first(revisions)
        self._clocks: dict[RevisionId, Clock] = {}
        self._lines: dict[str, list[Revision]] = {}
        self._line_of: dict[RevisionId, str] = {}
        for revision in self.revisions:
            clock: dict[str, int] = {}
            for parent in filter(self._line_of.__contains__, revision.parents):
                for line, ticks in self._clocks[parent].items():
                    clock[line] = max(ticks, clock.get(line, 0))
            if revision.can_be_head:
                line = self._line_of[revision.id] = self._line_for(revision.key, clock)
                self._lines.setdefault(line, []).append(revision)
                clock[line] = len(self._lines[line])
            self._clocks[revision.id] = clock

    def __getitem__(self, revision: RevisionId) -> Clock:
        return self._clocks[revision]

    def concurrent(self, revision: RevisionId) -> Iterator[Revision]:
        """The versions that neither knew of this one nor were known to it."""
        if (own := self._line_of.get(revision)) is None:
            return
        clock = self._clocks[revision]
        for line, versions in self._lines.items():
            for at in range(clock.get(line, 0), len(versions)):
                if self._clocks[versions[at].id].get(own, 0) >= clock[own]:
                    break
                yield versions[at]

    def _line_for(self, key: str, seen: Clock) -> str:
        names = (key if number == 1 else f"{key}/{number}" for number in count(1))
        return next(name for name in names if seen.get(name, 0) == len(self._lines.get(name, ())))


def _parents_first(revisions: Iterable[Revision]) -> list[Revision]:
    """In their usual order, except where a signer has numbered a child below its parent."""
    unplaced = {revision.id: revision for revision in revisions}
    waiting = sorted(unplaced.values(), key=lambda revision: revision.order, reverse=True)
    placed = []
    while waiting:
        if parents := [unplaced[parent] for parent in waiting[-1].parents if parent in unplaced]:
            waiting += parents
        elif revision := unplaced.pop(waiting.pop().id, None):
            placed.append(revision)
    return placed
