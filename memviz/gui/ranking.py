"""Entries in the order of one of the list's columns."""

from collections.abc import Callable, Mapping
from itertools import compress, filterfalse
from operator import is_not
from typing import Any

from memviz.model.entry import EntryId
from memviz.recall.served import Served

Key = Callable[[Served], Any]


class Ranking:
    """Ties go by title. It keeps its keys and its last order, so a few changes cost little."""

    def __init__(self) -> None:
        self._entries: Mapping[EntryId, Served] = {}
        self._titles: dict[EntryId, str] = {}
        self._by_title: list[EntryId] = []
        self._way: tuple[Key, bool] | None = None
        self._keys: dict[EntryId, Any] = {}
        self._order: list[EntryId] = []

    def of(self, entries: Mapping[EntryId, Served], key: Key, *, reverse: bool) -> list[EntryId]:
        if entries is self._entries and self._way == (key, reverse):
            return self._order
        before, self._entries = self._entries, entries
        changed = list(compress(entries, map(is_not, entries.values(), map(before.get, entries))))
        titles = {entry: f"{entries[entry].entry.title.casefold()}\0{entry}" for entry in changed}
        if len(entries) != len(before) or not titles.items() <= self._titles.items():
            for entry in filterfalse(entries.__contains__, before):
                del self._titles[entry], self._keys[entry]
            added = filterfalse(before.__contains__, changed)
            self._titles |= titles
            kept = filter(entries.__contains__, self._by_title)
            self._by_title = sorted([*kept, *added], key=self._titles.__getitem__)
        same_key = self._way and self._way[0] is key
        self._keys |= {entry: key(entries[entry]) for entry in (changed if same_key else entries)}
        self._way = key, reverse
        self._order = sorted(self._by_title, key=self._keys.__getitem__, reverse=reverse)
        return self._order
