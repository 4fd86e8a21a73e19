"""For each gist of an entry, the few entries with the nearest gist that could clash with it.

Nearness depends on the two entries alone, and never on how rare a word is among the rest. So the
neighbours are the same whatever the order in which entries arrived, except where all that two
entries share are words which thousands of others use too.
"""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from itertools import chain
from typing import TYPE_CHECKING, Any

from memviz.model.entry import Entry, EntryId
from memviz.model.table import Table
from memviz.recall.cache import CacheDamaged
from memviz.review.rules.gist import Gist, Ground

if TYPE_CHECKING:
    from numpy.typing import NDArray

_EACH = 4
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
_LONG, _SAMPLE = 2000, 16


@dataclass(slots=True)
class Neighbours:
    entries: set[EntryId] = field(default_factory=set)
    floors: list[int] = field(default_factory=list)
    """For each gist, the rank that another entry has to beat to become a neighbour."""


def as_read(entry: Entry) -> tuple[str, ...]:
    """All of an entry that bears on its clashes."""
    return *entry.text, "pointer" if entry.pointer else ""


def pack(gists: Iterable[Gist]) -> bytes:
    numbers = (n for ground, keys in gists for n in (ground, len(keys), *keys))
    return array("I", numbers).tobytes()


def _unpack(packed: bytes) -> Iterator[tuple[Ground, "array[int]"]]:
    try:
        numbers, at = array("I", packed), 0
        while at < len(numbers):
            end = at + 2 + numbers[at + 1]
            if not at + 2 < end <= len(numbers):
                raise ValueError("its length is wrong")
            yield Ground(numbers[at]), numbers[at + 2 : end]
            at = end
    except (IndexError, TypeError, ValueError) as error:
        raise CacheDamaged(f"a gist is not as it was written: {error}") from error


class GistIndex:
    """A row for each gist. One that fails half way through a change must be thrown away."""

    def __init__(self) -> None:
        self._entries: Table[EntryId, Entry] = Table()
        self._packed: dict[EntryId, bytes] = {}
        self._clear()

    def _clear(self) -> None:
        self._first_rows: dict[EntryId, int] = {}
        self._owners: list[EntryId] = []
        self._sizes, self._seats = array("q"), array("q")
        self._rows: dict[Ground, dict[int, array[int]]]
        self._rows = {ground: defaultdict(partial(array, "i")) for ground in Ground}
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

    def neighbours(self, entry: EntryId) -> Neighbours:
        found = Neighbours()
        for ground, keys in _unpack(self._packed[entry]):
            best: dict[EntryId, int] = {}
            # Most claims assert something, so it is left to the few denials to seek them.
            for row, rank in () if ground is Ground.FOR else self._ranked(entry, ground, keys):
                best.setdefault(self._owners[row], rank)
                if len(best) == _EACH:
                    break
            found.entries.update(best)
            found.floors.append(min(best.values()) if len(best) == _EACH else 0)
        return found

    def bids(self, entry: EntryId) -> Iterator[tuple[EntryId, int, int]]:
        """Each entry that this one is near to, with the number of its gist and the rank there."""
        for ground, keys in _unpack(self._packed[entry]):
            if ground is not Ground.AGAINST:
                for row, rank in self._ranked(entry, ground, keys, theirs=True):
                    owner = self._owners[row]
                    yield owner, row - self._first_rows[owner], rank

    def _ranked(
        self, entry: EntryId, ground: Ground, keys: Sequence[int], *, theirs: bool = False
    ) -> Iterator[tuple[int, int]]:
        """The rows that are near to a gist, best first, as it ranks them or as they rank it."""
        # Most processes only read, and need none of this loaded.
        import numpy as np

        using, own = self._rows[ground.opposite], self._first_rows[entry]
        rows, shared = _count([using[key] for key in keys if key in using], own)
        sizes = np.frombuffer(self._sizes, np.int64)[rows]
        nearness = shared * shared * _WHOLE // sizes // len(keys)
        ahead = np.frombuffer(self._seats, np.int64)[rows] - self._seats[own]
        near = np.flatnonzero((nearness >= _LEAST) & (ahead != 0))
        ranks = nearness[near] * _SEATS - (-ahead[near] if theirs else ahead[near]) % _SEATS
        order = np.argsort(-ranks)
        return zip(map(int, rows[near[order]]), map(int, ranks[order]), strict=True)

    def _add(self, entry: EntryId, packed: bytes) -> None:
        self._packed[entry], self._first_rows[entry] = packed, len(self._owners)
        seat = int.from_bytes(blake2b(entry.encode(), digest_size=_SEAT_BYTES).digest())
        for ground, keys in _unpack(packed):
            row, using = len(self._owners), self._rows[ground]
            for key in keys:
                using[key].append(row)
            self._owners.append(entry)
            self._sizes.append(len(keys))
            self._seats.append(seat)

    def _remove(self, entry: EntryId) -> None:
        for row, _ in enumerate(_unpack(self._packed.pop(entry)), self._first_rows.pop(entry)):
            self._sizes[row] = _GONE
            self._gone += 1


def _count(lists: list["array[int]"], own: int) -> tuple["NDArray[Any]", "NDArray[Any]"]:
    """The rows in these sorted lists, and in how many each is. Of a very long list only those
    round `own` are taken, or a store of like entries would take time by the square of its size."""
    import numpy as np

    long = [rows for rows in lists if len(rows) > _LONG]
    sampled = (
        rows[max((at := bisect_left(rows, own)) - _SAMPLE, 0) : at + _SAMPLE] for rows in long
    )
    sample = array("i", set(chain.from_iterable(sampled)))
    listed = b"".join([sample, *(rows for rows in lists if len(rows) <= _LONG)])
    found, times = np.unique(np.frombuffer(listed, np.int32), return_counts=True)
    if long:
        times[np.searchsorted(found, sample)] -= 1
    for rows in (np.frombuffer(rows, np.int32) for rows in long):
        times += rows.take(rows.searchsorted(found), mode="clip") == found
    return found, times
