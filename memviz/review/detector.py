"""Finding the entries that contradict or repeat one another.

An entry is looked up in the word index when it is new or its text has changed, and is compared
with the few candidates that come back. What was found is kept in a file, which holds no text.
Vectors add candidates and judge nothing: a sentence is as near to its denial as to its paraphrase.
"""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from memviz.model.conflict import ConflictType
from memviz.model.entry import Entry, EntryId
from memviz.model.progress import Progress, silent, tracked
from memviz.recall import search as word_index
from memviz.recall.cache import Cache, CacheDamaged, Digests, Work, storable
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

_SCHEMA = """
CREATE TABLE compared (entry TEXT PRIMARY KEY, digest BLOB, by_meaning INTEGER) WITHOUT ROWID;
CREATE TABLE clashes (one TEXT, other TEXT, json TEXT, PRIMARY KEY (one, other)) WITHOUT ROWID;
CREATE INDEX clashes_by_other ON clashes (other)
"""


@dataclass(frozen=True, slots=True)
class Clash:
    type: ConflictType
    entries: tuple[EntryId, EntryId]
    """Sorted."""
    reason: str
    marks: Marks
    """For each entry, the spans of its content that differ and matter."""


class Detector:
    """Threads can share one. Its file is in `folder`; with no folder, it keeps to memory."""

    def __init__(self, search: SearchIndex) -> None:
        self._search = search
        self._model = ""
        self._cache = self._new_cache()
        self._digests = Digests(lambda entry: entry.text)
        self._lock = threading.Lock()
        self._asked: tuple[dict[EntryId, Entry], Path | None, bool] | None = None
        self._answer: Sequence[Clash] = ()

    def clashes(
        self, entries: Mapping[EntryId, Entry], folder: Path | None, progress: Progress = silent
    ) -> Sequence[Clash]:
        """Every clash among `entries`, which are all the live ones, always in the same order."""
        now = dict(entries)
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
        entries: Mapping[EntryId, Entry],
        space: Space | None,
        folder: Path | None,
        progress: Progress,
    ) -> Sequence[Clash]:
        digests, stored = self._digests.of(entries), storable(entries)

        def among(some: Mapping[EntryId, Entry]) -> Work[Sequence[Clash]]:
            own, near = {i: digests[i] for i in some}, space and space.within(some)
            return lambda db: self._refresh(db, some, own, near, folder, progress)

        if len(stored) == len(entries):
            return self._cache.run(folder, among(entries))
        return self._cache.run_apart(folder, among(stored), among(entries))

    def _refresh(
        self,
        db: sqlite3.Connection,
        entries: Mapping[EntryId, Entry],
        digests: Mapping[EntryId, bytes],
        space: Space | None,
        folder: Path | None,
        progress: Progress,
    ) -> Sequence[Clash]:
        settled = _forget_outdated(db, digests)
        if space:
            query = "SELECT entry FROM compared WHERE NOT by_meaning"
            settled -= {entry for (entry,) in db.execute(query)}
        waiting = sorted(entries.keys() - settled)
        # Asked even when nothing waits, so that the words of deleted entries leave the index.
        candidates = self._search.candidates(waiting, entries, folder, progress)
        if space:
            for entry, near in space.nearest(waiting, _LEAST_COSINE, _MOST_BY_MEANING).items():
                candidates[entry] = list(dict.fromkeys([*candidates[entry], *near]))
        db.executemany(
            "REPLACE INTO clashes VALUES (?, ?, ?)",
            (
                (*clash.entries, json.dumps([clash.type, clash.reason, clash.marks]))
                for clash in _compare(candidates, entries, progress)
            ),
        )
        compared = ((entry, digests[entry], bool(space)) for entry in waiting)
        db.executemany("REPLACE INTO compared VALUES (?, ?, ?)", compared)
        rows = db.execute("SELECT one, other, json FROM clashes ORDER BY one, other").fetchall()
        if not all(one in entries and other in entries for one, other, _ in rows):
            raise CacheDamaged("a clash names an entry that was never compared")
        return tuple(_load(*row) for row in rows)


def _forget_outdated(db: sqlite3.Connection, digests: Mapping[EntryId, bytes]) -> set[EntryId]:
    """Drop what rests on a text that is no more, and return the entries that need no new look."""
    compared = dict(db.execute("SELECT entry, digest FROM compared"))
    outdated = {entry for entry, digest in compared.items() if digests.get(entry) != digest}
    # Their partners are looked up again, since an outdated entry may have crowded out another.
    partners: set[EntryId] = set()
    for entry in outdated:
        query = "FROM clashes WHERE one = ?1 OR other = ?1"
        partners.update(*db.execute(f"SELECT one, other {query}", (entry,)))
        db.execute(f"DELETE {query}", (entry,))
    db.executemany("DELETE FROM compared WHERE entry = ?", zip(outdated | partners))
    return compared.keys() - outdated - partners


def _compare(
    candidates: Mapping[EntryId, list[EntryId]],
    entries: Mapping[EntryId, Entry],
    progress: Progress,
) -> Iterator[Clash]:
    read = lru_cache(_READINGS_KEPT)(rules.read)
    seen: dict[tuple[EntryId, EntryId], bool] = {}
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


def _against_bans(entries: Mapping[EntryId, Entry]) -> Iterator[Clash]:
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
