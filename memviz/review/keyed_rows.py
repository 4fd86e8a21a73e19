"""Which rows have which keys, in eight bytes for each."""

from array import array
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]

_ROW_BITS = 31
_ROW = 2**_ROW_BITS - 1
_MOST_RECENT = 4000
_LONG, _SAMPLE = 2000, 16


class KeyedRows:
    """Keys have 32 bits. Each is joined with its row into one number, and these are kept sorted.

    The recent ones are apart, so that adding a few does not move them all.
    """

    def __init__(self) -> None:
        self._settled = self._recent = np.empty(0, np.int64)
        self._keys, self._rows = array("I"), array("I")

    def add(self, row: int, keys: Sequence[int]) -> None:
        self._keys.extend(keys)
        self._rows += array("I", [row]) * len(keys)

    def sharing(self, keys: Sequence[int], around: int) -> tuple[Numbers, Numbers]:
        """The rows that have any of the keys, and how many each has.

        Of those with a very common key, only a few `around` one row are taken for that alone.
        Otherwise a store of like entries would take time by the square of its size.
        """
        self._sort()
        starts = np.array(keys, np.int64) << _ROW_BITS
        runs = [*_runs(self._settled, starts), *_runs(self._recent, starts)]
        long = [run for run in runs if len(run) > _LONG]
        short = np.concatenate([starts[:0], *(run for run in runs if len(run) <= _LONG)]) & _ROW
        if not long:
            return np.unique(short, return_counts=True)
        sample = np.unique(np.concatenate([_sample(run, around) for run in long]))
        rows, times = np.unique(np.concatenate([short, sample]), return_counts=True)
        times[rows.searchsorted(sample)] -= 1
        for run in long:
            wanted = run[0] & ~_ROW | rows
            times += run.take(run.searchsorted(wanted), mode="clip") == wanted
        return rows, times

    def _sort(self) -> None:
        if not self._keys:
            return
        added = np.array(self._keys, np.int64) << _ROW_BITS | np.array(self._rows, np.int64)
        self._keys, self._rows = array("I"), array("I")
        self._recent = _merged(self._recent, added)
        if len(self._recent) > _MOST_RECENT or not len(self._settled):
            self._settled, self._recent = _merged(self._settled, self._recent), added[:0].copy()


def _runs(numbers: Numbers, starts: Numbers) -> list[Numbers]:
    if not len(numbers):
        return []
    firsts, ends = numbers.searchsorted(starts), numbers.searchsorted(starts | _ROW)
    return [numbers[a:b] for a, b in zip(firsts.tolist(), ends.tolist(), strict=True) if a < b]


def _sample(run: Numbers, row: int) -> Numbers:
    at = int(run.searchsorted(run[0] & ~_ROW | row))
    rows: Numbers = run[max(at - _SAMPLE, 0) : at + _SAMPLE] & _ROW
    return rows


def _merged(one: Numbers, other: Numbers) -> Numbers:
    both = np.concatenate([one, other])
    both.sort(kind="stable")
    return both
