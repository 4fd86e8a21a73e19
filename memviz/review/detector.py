"""Finding the entries that contradict or repeat one another.

An entry is compared with its few neighbours when it is new or its text has changed. What was found
is kept in a file, which holds no text. Vectors add neighbours and judge nothing: a sentence is as
near to its denial as to its paraphrase.
"""

import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from memviz.model.conflict import ConflictType
from memviz.model.entry import Entry, EntryId
from memviz.model.progress import Progress, silent, tracked
from memviz.model.table import Table
from memviz.recall.cache import Cache, Recollection, Work, storable
from memviz.recall.search import SearchIndex
from memviz.recall.vectors import Space
from memviz.review import rules
from memviz.review.bans import breaches
from memviz.review.comparisons import (
    BY_MEANING,
    SCHEMA,
    Clash,
    Comparisons,
    Near,
    Pair,
    check_known,
)
from memviz.review.rules.reading import Reading

if TYPE_CHECKING:
    from memviz.review.neighbours import GistIndex

_READINGS_KEPT = 20_000
_MOST_BY_MEANING = 4
_LEAST_COSINE = 0.5
_MANY = 0.1
"""With this share of the entries new, it is quicker to find everyone's neighbours again."""


@dataclass(frozen=True, slots=True)
class _Compared:
    """What the tables hold."""

    entries: Table[EntryId, Entry]
    clashes: Sequence[Clash]


class Detector:
    """Threads can share one. Its file is in `folder`; with no folder, it keeps to memory."""

    def __init__(self, search: SearchIndex) -> None:
        self._search = search
        self._model = ""
        self._cache = self._new_cache()
        self._lock = threading.Lock()
        self._known: Recollection[_Compared] = Recollection()
        self._gists: GistIndex | None = None
        self._asked: tuple[Table[EntryId, Entry], Path | None, bool] | None = None
        self._answer: Sequence[Clash] = ()

    def clashes(
        self, entries: Mapping[EntryId, Entry], folder: Path | None, progress: Progress = silent
    ) -> Sequence[Clash]:
        """Every clash among `entries`, which are all the live ones, always in the same order."""
        now = Table.of(entries)
        with self._lock:
            if (model := self._search.vectors.version()) != self._model:
                self._model, self._asked = model, None
                self._cache = self._new_cache()
            if self._asked == (now, folder, True):
                return self._answer
            space = self._search.vectors.space(now, folder, progress)
            # Whether nothing is to come from a backlog of vectors.
            final = bool(space) or not model
            if self._asked != (now, folder, final):
                self._answer = (*self._find(now, space, folder, progress), *_against_bans(now))
                self._asked = now, folder, final
            return self._answer

    def _new_cache(self) -> Cache:
        model = self._model
        return Cache("clashes.sqlite", SCHEMA, lambda: f"6 {rules.version()} {model}")

    def _find(
        self,
        entries: Table[EntryId, Entry],
        space: Space | None,
        folder: Path | None,
        progress: Progress,
    ) -> Sequence[Clash]:
        def among(some: Table[EntryId, Entry]) -> Work[Sequence[Clash]]:
            near = space and space.within(some)
            return lambda db: self._refresh(db, some, near, folder, progress)

        if len(stored := storable(entries)) == len(entries):
            return self._cache.run(folder, among(entries))
        return self._cache.run_apart(folder, among(stored), among(entries))

    def _refresh(
        self,
        db: sqlite3.Connection,
        entries: Table[EntryId, Entry],
        space: Space | None,
        folder: Path | None,
        progress: Progress,
    ) -> Sequence[Clash]:
        tables, written, known = Comparisons(db), db.total_changes, self._known.take(db)
        changed = entries.differing(known.entries) if known else None
        outdated, new = tables.changes(entries, changed)
        if changed or outdated or new or (not known and self._search.has_others(entries, folder)):
            self._search.follow(entries, folder, progress)
        waiting = tables.forget(outdated) | (tables.without_meaning() if space else set())
        check_known(waiting, entries)
        if new or waiting:
            read = lru_cache(_READINGS_KEPT)(lambda entry_id: _read(entries[entry_id]))
            for entry_id in tracked(sorted(new), "Reading entries", progress):
                tables.add(entries[entry_id], rules.gists(read(entry_id)))
            pairs = self._pair_up(tables, entries, new, waiting, space, progress)
            check_known(chain.from_iterable(pairs), entries)
            tables.note(_compare(pairs, entries, read, progress))
        clashes = tables.updated(known.clashes) if known else tables.clashes(entries)
        self._known.keep(db, _Compared(entries, clashes), wrote=db.total_changes != written)
        return clashes

    def _pair_up(
        self,
        tables: Comparisons,
        entries: Table[EntryId, Entry],
        new: Set[EntryId],
        waiting: Set[EntryId],
        space: Space | None,
        progress: Progress,
    ) -> set[Pair]:
        """Bring everyone's neighbours up to date. Returns the pairs that this makes."""
        # This brings numpy, which a process that only reads can do without.
        from memviz.review.neighbours import GistIndex

        index, self._gists = self._gists or GistIndex(), None
        index.follow(entries, tables.gists)
        due = entries.keys() if len(new) > _MANY * len(entries) else new | waiting
        looking = tracked(sorted(due), "Finding similar entries", progress)
        found = chain.from_iterable(map(index.neighbours, looking))
        if space:
            alike = space.nearest(due, _LEAST_COSINE, _MOST_BY_MEANING)
            found = chain(found, (Near(i, BY_MEANING, 0, other) for i in due for other in alike[i]))
        bidders = new if len(due) < len(entries) else ()
        bids = (bid for i in bidders for bid in index.bids(i) if bid.entry not in due)
        pairs = tables.pair(due, found, bids, by_meaning=bool(space))
        self._gists = index
        return pairs


def _read(entry: Entry) -> Reading:
    return rules.read(entry.title, entry.statement)


def _compare(
    pairs: Set[Pair],
    entries: Mapping[EntryId, Entry],
    read: Callable[[EntryId], Reading],
    progress: Progress,
) -> Iterator[Clash]:
    for pair in tracked(sorted(pairs), "Comparing entries", progress):
        pointers = all(entries[end].pointer for end in pair)
        if not pointers and (finding := rules.compare(*map(read, pair))):
            yield Clash(finding.type, pair, finding.reason, finding.marks)


def _against_bans(entries: Table[EntryId, Entry]) -> Iterator[Clash]:
    for record, entry, name, span in breaches(entries):
        reason = f"One uses {name}, which the record forbids"
        yield Clash(ConflictType.CONTRADICTION, (record, entry), reason, ((), (span,)))
