"""For each gist of an entry, the few entries with the nearest gist that could clash with it.

Nearness depends on the two entries alone, and never on how rare a word is among the rest. So the
neighbours are the same whatever the order in which entries arrived, except where all that two
entries share are words which thousands of others use too.
"""

from array import array
from collections.abc import Callable, Iterator
from hashlib import blake2b

import numpy as np

from memviz.model.entry import Entry, EntryId
from memviz.model.table import Table
from memviz.review.comparisons import NEAREST, Near, as_read, unpack
from memviz.review.keyed_rows import KeyedRows
from memviz.review.rules.gist import Gist, Ground

_WHOLE = 2**20
_LEAST = int(0.45**2 * _WHOLE)
"""Nearness is the square of the cosine of two sets of keys, in parts of `_WHOLE`."""
_SEAT_BYTES = 5
_SEATS = 256**_SEAT_BYTES
"""Each entry has a seat on a ring. Of those equally near, it takes the next ones round, which
keeps a crowd of copies joined and gives none of them more neighbours than the others."""
_GONE = 2**40
"""A size that makes a row too far from any other."""
_SPARE_ROWS = 1000


class GistIndex:
    """A row for each gist. One that fails half way through a change must be thrown away."""

    def __init__(self) -> None:
        self._entries: Table[EntryId, Entry] = Table()
        self._packed: dict[EntryId, bytes] = {}
        self._clear()

    def _clear(self) -> None:
        self._first_rows: dict[EntryId, int] = {}
        self._owners: list[EntryId] = []
        self._sizes, self._seats, self._verdicts = array("q"), array("q"), array("I")
        self._rows = {ground: KeyedRows() for ground in Ground}
        self._gone = 0

    def follow(self, entries: Table[EntryId, Entry], load: Callable[[EntryId], bytes]) -> None:
        for entry_id in entries.differing(self._entries):
            old, new = self._entries.get(entry_id), entries.get(entry_id)
            if old and new and as_read(old) == as_read(new):
                continue
            if old:
                self._remove(entry_id)
            if new:
                self._add(entry_id, load(entry_id))
        self._entries = entries
        if 2 * self._gone > len(self._owners) + _SPARE_ROWS:
            self._clear()
            for entry_id, packed in self._packed.items():
                self._add(entry_id, packed)

    def neighbours(self, entry: EntryId) -> Iterator[Near]:
        for number, gist in enumerate(unpack(self._packed[entry])):
            best: dict[EntryId, int] = {}
            # Most claims assert something, so it is left to the few denials to seek them.
            for row, rank in () if gist.ground is Ground.FOR else self._ranked(entry, gist):
                best.setdefault(self._owners[row], rank)
                if len(best) == NEAREST:
                    break
            yield from (Near(entry, number, rank, other) for other, rank in best.items())

    def bids(self, entry: EntryId) -> Iterator[Near]:
        """How near it is to each gist of another that might take it for a neighbour."""
        best: dict[int, int] = {}
        for gist in unpack(self._packed[entry]):
            if gist.ground is not Ground.AGAINST:
                for row, rank in self._ranked(entry, gist, theirs=True):
                    best[row] = max(rank, best.get(row, 0))
        for row, rank in best.items():
            owner = self._owners[row]
            yield Near(owner, row - self._first_rows[owner], rank, entry)

    def _ranked(
        self, entry: EntryId, gist: Gist, *, theirs: bool = False
    ) -> Iterator[tuple[int, int]]:
        """The rows that are near to a gist, best first, as it ranks them or as they rank it."""
        own, (ground, keys, verdict) = self._first_rows[entry], gist
        rows, shared = self._rows[ground.opposite].sharing(keys, own)
        sizes = np.frombuffer(self._sizes, np.int64)[rows]
        nearness = shared * shared * _WHOLE // sizes // len(keys)
        ahead = np.frombuffer(self._seats, np.int64)[rows] - self._seats[own]
        agreeing = bool(verdict) & (np.frombuffer(self._verdicts, np.uint32)[rows] == verdict)
        near = np.flatnonzero((nearness >= _LEAST) & (ahead != 0) & ~agreeing)
        ranks = nearness[near] * _SEATS - (-ahead[near] if theirs else ahead[near]) % _SEATS
        order = np.argsort(-ranks)
        return zip(map(int, rows[near[order]]), map(int, ranks[order]), strict=True)

    def _add(self, entry: EntryId, packed: bytes) -> None:
        self._packed[entry], self._first_rows[entry] = packed, len(self._owners)
        seat = int.from_bytes(blake2b(entry.encode(), digest_size=_SEAT_BYTES).digest())
        for ground, keys, verdict in unpack(packed):
            self._rows[ground].add(len(self._owners), keys)
            self._owners.append(entry)
            self._sizes.append(len(keys))
            self._seats.append(seat)
            self._verdicts.append(verdict)

    def _remove(self, entry: EntryId) -> None:
        for row, _ in enumerate(unpack(self._packed.pop(entry)), self._first_rows.pop(entry)):
            self._sizes[row] = _GONE
            self._gone += 1
