"""The order of the cards, which holds still while a person works through them."""

from collections.abc import Iterable, Sequence
from itertools import count, filterfalse

from memviz.model.entry import EntryId


class Order:
    def __init__(self) -> None:
        self.postponed: dict[EntryId, int] = {}
        self._ranks: dict[EntryId, int] = {}
        self._next = count(1)

    def arrange(self, entries: Sequence[EntryId]) -> list[EntryId]:
        """A new card goes last, and one that an undo brings back goes where it was."""
        new = list(filterfalse(self._ranks.__contains__, entries))
        self._ranks.update(zip(new, self._next, strict=False))
        now = sorted(filterfalse(self.postponed.__contains__, entries), key=self._ranks.__getitem__)
        later = filter(self.postponed.__contains__, entries)
        return now + sorted(later, key=self.postponed.__getitem__)

    def postpone(self, entries: Iterable[EntryId]) -> None:
        self.postponed.update(zip(entries, self._next, strict=False))

    def loosen(self) -> None:
        """Let the most harmful come first again. What was postponed stays so."""
        self._ranks.clear()
