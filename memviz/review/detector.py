"""Finding the entries that contradict or repeat one another.

An entry is looked up in the word index when it is new or its text has changed, and is compared
with the few candidates that come back. What was found is kept in a file, which holds no text.
Vectors add candidates and judge nothing: a sentence is as near to its denial as to its paraphrase.
"""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from memviz.model.conflict import ConflictType
from memviz.model.entry import Entry, EntryId
from memviz.model.progress import Progress, silent, tracked
from memviz.model.table import Table
from memviz.recall import search as word_index
from memviz.recall.cache import Cache, CacheDamaged, Recollection, Work, storable, text_digest
from memviz.recall.search import SearchIndex
from memviz.recall.vectors import Space
from memviz.review import rules
from memviz.review.bans import breaches
from memviz.review.rules.finding import Marks

# Among thousands of near-identical entries, a few clashes each are enough to tie them together.
_MOST_CLASHES = 5
_READINGS_KEPT = 20_000
_MOST_BY_MEANING = 4
_LEAST_COSINE = 0.5

_Pair = tuple[EntryId, EntryId]

_SCHEMA = """
CREATE TABLE compared (entry TEXT PRIMARY KEY, digest BLOB, by_meaning INTEGER) WITHOUT ROWID;
CREATE TABLE clashes (one TEXT, other TEXT, json TEXT, PRIMARY KEY (one, other)) WITHOUT ROWID;
CREATE INDEX clashes_by_other ON clashes (other)
"""


@dataclass(frozen=True, slots=True)
class Clash:
    type: ConflictType
    entries: _Pair
    """Sorted."""
    reason: str
    marks: Marks
    """For each entry, the spans of its content that differ and matter."""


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
        return Cache(
            "clashes.sqlite", _SCHEMA, lambda: f"2 {word_index.VERSION} {rules.version()} {model}"
        )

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
        written, known = db.total_changes, self._known.take(db)
        changed = entries.differing(known.entries) if known else None
        waiting, dropped = _forget_outdated(db, entries, changed)
        if space:
            query = "SELECT entry FROM compared WHERE NOT by_meaning"
            waiting |= {entry for (entry,) in db.execute(query)}
        # Asked even when nothing waits, so that the words of deleted entries leave the index.
        candidates = self._search.candidates(sorted(waiting), entries, folder, progress)
        if space:
            for entry, near in space.nearest(candidates, _LEAST_COSINE, _MOST_BY_MEANING).items():
                candidates[entry] = list(dict.fromkeys([*candidates[entry], *near]))
        found = list(_compare(candidates, entries, progress))
        db.executemany(
            "REPLACE INTO clashes VALUES (?, ?, ?)",
            ((*c.entries, json.dumps([c.type, c.reason, c.marks])) for c in found),
        )
        compared = ((entry, text_digest(entries[entry]), bool(space)) for entry in candidates)
        db.executemany("REPLACE INTO compared VALUES (?, ?, ?)", compared)
        clashes = known.clashes if known else _load_all(db, entries)
        if found or dropped:
            by_pair = {c.entries: c for c in (*clashes, *found) if c.entries not in dropped}
            by_pair |= {clash.entries: clash for clash in found}
            clashes = tuple(by_pair[pair] for pair in sorted(by_pair))
        self._known.keep(db, _Compared(entries, clashes), wrote=db.total_changes != written)
        return clashes


def _forget_outdated(
    db: sqlite3.Connection, entries: Table[EntryId, Entry], changed: Set[EntryId] | None
) -> tuple[set[EntryId], set[_Pair]]:
    """Drop what rests on a text that is no more. Returns the entries to look up, and the pairs
    that were dropped. Unless it is known which entries have `changed`, any may have."""
    query = "SELECT entry, digest FROM compared"
    if changed is None:
        compared, changed = dict(db.execute(query)), entries.keys()
    else:
        query += " WHERE entry = ?"
        compared = dict(row for entry in changed for row in db.execute(query, (entry,)))
    outdated = {
        entry
        for entry, digest in compared.items()
        if entry not in entries or text_digest(entries[entry]) != digest
    }
    dropped: set[_Pair] = set()
    for entry in outdated:
        query = "FROM clashes WHERE one = ?1 OR other = ?1"
        dropped.update(db.execute(f"SELECT one, other {query}", (entry,)))
        db.execute(f"DELETE {query}", (entry,))
    # Their partners are looked up again, since an outdated entry may have crowded out another.
    unsettled = outdated.union(*dropped)
    db.executemany("DELETE FROM compared WHERE entry = ?", zip(unsettled))
    waiting = unsettled | (changed - compared.keys())
    return {entry for entry in waiting if entry in entries}, dropped


def _load_all(db: sqlite3.Connection, entries: Table[EntryId, Entry]) -> Sequence[Clash]:
    rows = db.execute("SELECT one, other, json FROM clashes ORDER BY one, other").fetchall()
    if not all(one in entries and other in entries for one, other, _ in rows):
        raise CacheDamaged("a clash names an entry that was never compared")
    return tuple(_load(*row) for row in rows)


def _compare(
    candidates: Mapping[EntryId, list[EntryId]],
    entries: Mapping[EntryId, Entry],
    progress: Progress,
) -> Iterator[Clash]:
    read = lru_cache(_READINGS_KEPT)(rules.read)
    seen: dict[_Pair, bool] = {}
    for entry in tracked(candidates, "Comparing entries", progress):
        found = 0
        for candidate in candidates[entry]:
            pair = min(entry, candidate), max(entry, candidate)
            sides = [entries[end] for end in pair]
            if all(side.pointer for side in sides):
                continue
            if pair not in seen:
                finding = rules.compare(*(read(side.title, side.statement) for side in sides))
                seen[pair] = finding is not None
                if finding:
                    yield Clash(finding.type, pair, finding.reason, finding.marks)
            found += seen[pair]
            if found == _MOST_CLASHES:
                break


def _against_bans(entries: Table[EntryId, Entry]) -> Iterator[Clash]:
    for record, entry, name, span in breaches(entries):
        reason = f"One uses {name}, which the record forbids"
        yield Clash(ConflictType.CONTRADICTION, (record, entry), reason, ((), (span,)))


def _load(one: EntryId, other: EntryId, text: str) -> Clash:
    try:
        kind, reason, marks = json.loads(text)
        first, second = (tuple((int(start), int(end)) for start, end in side) for side in marks)
        return Clash(ConflictType(kind), (one, other), str(reason), (first, second))
    except (TypeError, ValueError) as error:  # SQLite does not notice damage inside a value.
        raise CacheDamaged(str(error)) from error
