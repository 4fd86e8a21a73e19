"""Entries in the order of one of the list's columns."""

from collections.abc import Callable
from itertools import filterfalse
from typing import Any

from memviz.model.entry import EntryId
from memviz.model.table import Table
from memviz.recall.served import Served

Key = Callable[[Served], Any]


class Ranking:
    """Ties go by title. It keeps its keys and its last order, so a few changes cost little."""

    def __init__(self) -> None:
        self._entries: Table[EntryId, Served] = Table()
        self._titles: dict[EntryId, str] = {}
        self._by_title: list[EntryId] = []
        self._way: tuple[Key, bool] | None = None
        self._keys: dict[EntryId, Any] = {}
        self._order: list[EntryId] = []

    def of(self, entries: Table[EntryId, Served], key: Key, *, reverse: bool) -> list[EntryId]:
        if entries is self._entries and self._way == (key, reverse):
            return self._order
        before, self._entries = self._entries, entries
        differing = entries.differing(before) if before else entries.keys()
        changed = {entry: served for entry, served in entries.items() if entry in differing}
        titles = {entry: f"{one.entry.title.casefold()}\0{entry}" for entry, one in changed.items()}
        gone = differing - changed.keys()
        if gone or not titles.items() <= self._titles.items():
            for entry in gone:
                del self._titles[entry], self._keys[entry]
            added = list(filterfalse(self._titles.__contains__, changed))
            self._titles |= titles
            kept = filterfalse(gone.__contains__, self._by_title)
            self._by_title = sorted([*kept, *added], key=self._titles.__getitem__)
        due = changed if self._way and self._way[0] is key else entries
        self._keys |= {entry: key(served) for entry, served in due.items()}
        self._way = key, reverse
        self._order = sorted(self._by_title, key=self._keys.__getitem__, reverse=reverse)
        return self._order
