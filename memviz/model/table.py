"""A mapping that never changes, and from which a slightly different one is cheap to make.

A table is a large dict that it shares with its relatives, and a small one of its own changes. So
two tables can tell where they differ without looking at the rest, and whatever was worked out from
one of them can follow to the other. That is what keeps a call's cost apart from the store's size.
"""

import threading
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import (
    Callable,
    Hashable,
    ItemsView,
    Iterable,
    Iterator,
    KeysView,
    Mapping,
    Set,
    ValuesView,
)
from contextlib import contextmanager
from functools import cached_property
from itertools import filterfalse, islice
from math import isqrt
from operator import itemgetter
from typing import Any, Generic, Protocol, TypeVar, overload
from weakref import WeakKeyDictionary

K = TypeVar("K", bound=str)
V = TypeVar("V")
W = TypeVar("W")
F = TypeVar("F", bound="Follower")

_RANKING_COST = 30
"""How many keys can be passed over in the time that it takes to rank one value."""


class Follower(Protocol):
    """Something worked out from a table, which is told where the next one differs."""

    def follow(self, before: "Table[Any, Any]", after: "Table[Any, Any]", keys: Set[Any]) -> None:
        """The first call is from an empty table."""


class _Base(Generic[K, V]):
    def __init__(self, rows: dict[K, V]) -> None:
        self.rows = rows
        self.differences: WeakKeyDictionary[_Base[K, V], Set[K]] = WeakKeyDictionary()

    def differing(self, other: "_Base[K, V]") -> Set[K]:
        if other is self:
            return frozenset()
        if not other.rows:
            return self.rows.keys()
        if (known := self.differences.get(other)) is None:
            theirs = other.rows
            known = {key for key, value in self.rows.items() if theirs.get(key) is not value}
            known |= theirs.keys() - self.rows.keys()
            self.differences[other] = other.differences[self] = known
        return known


class _Family:
    """The followers of tables that were made from one another, each with the last that it saw."""

    def __init__(self) -> None:
        self.turns: dict[Hashable, threading.Lock] = {}
        self.followers: dict[Hashable, tuple[Any, _Base[Any, Any], dict[Any, Any], int]] = {}


class Table(Mapping[K, V]):
    """No value is None. Threads can share one.

    Of the methods that take a function, the first call with it goes through every value. Later
    ones, on this table or a relative, go through those that differ. So the function must depend on
    the value alone, and not be made anew for each call.
    """

    def __init__(self, rows: Mapping[K, V] | Iterable[tuple[K, V]] = ()) -> None:
        self._base = _Base(dict(rows))
        self._own: dict[K, V | None] = {}
        self._size = len(self._base.rows)
        self._family = _Family()

    @staticmethod
    def of(rows: Mapping[K, V]) -> "Table[K, V]":
        return rows if isinstance(rows, Table) else Table(rows)

    def __len__(self) -> int:
        return self._size

    def __iter__(self) -> Iterator[K]:
        return iter(self._whole)

    def __contains__(self, key: object) -> bool:
        return self.get(key) is not None  # type: ignore[call-overload]

    def __getitem__(self, key: K) -> V:
        if (value := self.get(key)) is None:
            raise KeyError(key)
        return value

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Table):
            return all(self.get(key) == other.get(key) for key in self.differing(other))
        return self._whole == other

    def __repr__(self) -> str:
        return f"Table({self._whole!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._whole,)

    @overload
    def get(self, key: K, /) -> V | None: ...
    @overload
    def get(self, key: K, default: V | W, /) -> V | W: ...
    def get(self, key: K, default: Any = None, /) -> Any:
        value = self._own[key] if key in self._own else self._base.rows.get(key)
        return default if value is None else value

    def keys(self) -> KeysView[K]:
        return self._whole.keys()

    def values(self) -> ValuesView[V]:
        return self._whole.values()

    def items(self) -> ItemsView[K, V]:
        return self._whole.items()

    def changed(self, changes: Mapping[K, V | None]) -> "Table[K, V]":
        """With these values, where None takes a key out. It is this table if nothing changes."""
        if not (self._base.rows or self._own):
            rows = {key: value for key, value in changes.items() if value is not None}
            return self._relative(_Base(rows), {}, len(rows)) if rows else self
        real = {key: value for key, value in changes.items() if self.get(key) is not value}
        if not real:
            return self
        size = self._size + sum((new is not None) - (key in self) for key, new in real.items())
        table = self._relative(self._base, self._own | real, size)
        if len(table._own) <= 16 + 2 * isqrt(self._size):
            return table
        base = _Base(table._whole)
        if self._base.rows:
            base.differences[self._base] = self._base.differences[base] = frozenset(table._own)
        return self._relative(base, {}, size)

    def without(self, keys: Iterable[K]) -> "Table[K, V]":
        return self.changed(dict.fromkeys(keys))

    def differing(self, other: "Table[K, V]") -> set[K]:
        """The keys for which the two do not have the very same value."""
        mine, theirs = self._own, other._own
        if mine is theirs and self._base is other._base:
            return set()
        keys = {key for key, value in mine.items() if theirs.get(key, self) is not value}
        keys.update(theirs.keys() - mine.keys(), self._base.differing(other._base))
        return {key for key in keys if self.get(key) is not other.get(key)}

    def having(self, labels: Callable[[V], Iterable[W]], *wanted: W) -> set[K]:
        """The keys of the values to which `labels` gives any of these."""
        with self.followed(_Groups, labels) as groups:
            return set().union(*(groups.keys.get(label, ()) for label in wanted))

    def labels(self, labels: Callable[[V], Iterable[W]]) -> list[W]:
        """Those that some value has."""
        with self.followed(_Groups, labels) as groups:
            return list(groups.keys)

    def tally(self, labels: Callable[[V], Iterable[W]]) -> Counter[W]:
        """How many values have each label."""
        with self.followed(_Groups, labels) as groups:
            return Counter({label: len(keys) for label, keys in groups.keys.items()})

    def where(self, test: Callable[[V], object]) -> set[K]:
        with self.followed(_Passing, test) as passing:
            return passing.keys.copy()

    def pick(self, keys: Iterable[K]) -> list[V]:
        """In the order of their keys."""
        return [self[key] for key in sorted(keys)]

    def first(
        self,
        rank: Callable[[V], tuple[Any, ...]],
        count: int,
        among: Set[K] | None = None,
        but: Set[K] = frozenset(),
    ) -> list[V]:
        """The lowest in rank, in order."""
        if among is not None and len(among) <= isqrt(count * self._size // _RANKING_COST):
            return sorted(self.pick(among - but), key=rank)[:count]
        with self.followed(_Sorted, rank) as ranked:
            keys: Iterable[K] = map(itemgetter(-1), ranked.rows)
            keys = keys if among is None else filter(among.__contains__, keys)
            keys = filterfalse(but.__contains__, keys)
            return [self[key] for key in islice(keys, min(count, self._size))]

    def mapped(self, convert: Callable[[V], W | None]) -> "Table[K, W]":
        """What becomes None is left out."""
        with self.followed(_Converted, convert) as converted:
            return converted.table

    def total(self, amount: Callable[[V], int]) -> int:
        with self.followed(_Total, amount) as total:
            return total.sum

    @contextmanager
    def followed(self, kind: Callable[..., F], *arguments: Hashable) -> Iterator[F]:
        """The family's one `kind(*arguments)`, brought up to this table, for this thread alone."""
        family, name = self._family, (kind, arguments)
        with family.turns.setdefault(name, threading.Lock()):
            # Taken out meanwhile, so that one which fails half way is begun again.
            last = family.followers.pop(name, None)
            follower, base, own, size = last or (kind(*arguments), _Base({}), {}, 0)
            if base is not self._base or own is not self._own:
                before = self._relative(base, own, size)
                if keys := self.differing(before) if before else self.keys():
                    follower.follow(before, self, keys)
            # Not the table itself, or the family would be a cycle that only the collector frees.
            family.followers[name] = follower, self._base, self._own, self._size
            yield follower

    @cached_property
    def _whole(self) -> dict[K, V]:
        if not self._own:
            return self._base.rows
        rows = self._base.rows.copy()
        for key, value in self._own.items():
            if value is None:
                rows.pop(key, None)
            else:
                rows[key] = value
        return rows

    def _relative(self, base: _Base[K, V], own: dict[K, V | None], size: int) -> "Table[K, V]":
        table: Table[K, V] = Table.__new__(Table)
        table._base, table._own, table._size, table._family = base, own, size, self._family
        return table


class _Groups:
    def __init__(self, labels: Callable[[Any], Iterable[Any]]) -> None:
        self._labels = labels
        self.keys: dict[Any, set[Any]] = defaultdict(set)

    def follow(self, before: Table[Any, Any], after: Table[Any, Any], keys: Set[Any]) -> None:
        for key in keys:
            if (old := before.get(key)) is not None:
                for label in set(self._labels(old)):
                    self.keys[label].discard(key)
                    if not self.keys[label]:
                        del self.keys[label]
            if (new := after.get(key)) is not None:
                for label in self._labels(new):
                    self.keys[label].add(key)


class _Passing:
    def __init__(self, test: Callable[[Any], object]) -> None:
        self._test = test
        self.keys: set[Any] = set()

    def follow(self, before: Table[Any, Any], after: Table[Any, Any], keys: Set[Any]) -> None:
        self.keys.difference_update(keys)
        self.keys.update(key for key, new in _values(after, keys) if self._test(new))


class _Converted(Generic[W]):
    def __init__(self, convert: Callable[[Any], W | None]) -> None:
        self._convert = convert
        self.table: Table[Any, W] = Table()

    def follow(self, before: Table[Any, Any], after: Table[Any, Any], keys: Set[Any]) -> None:
        converted = {key: self._convert(new) for key, new in _values(after, keys)}
        self.table = self.table.changed(dict.fromkeys(keys) | converted)


class _Total:
    def __init__(self, amount: Callable[[Any], int]) -> None:
        self._amount = amount
        self.sum = 0

    def follow(self, before: Table[Any, Any], after: Table[Any, Any], keys: Set[Any]) -> None:
        self.sum += sum(self._amount(new) for _, new in _values(after, keys))
        self.sum -= sum(self._amount(old) for _, old in _values(before, keys))


class _Sorted:
    def __init__(self, rank: Callable[[Any], tuple[Any, ...]]) -> None:
        self._rank = rank
        self.rows: list[tuple[Any, ...]] = []
        """Each is a rank, with its key added."""

    def follow(self, before: Table[Any, Any], after: Table[Any, Any], keys: Set[Any]) -> None:
        if 2 * len(keys) > len(after):
            self.rows = sorted((*self._rank(value), key) for key, value in after.items())
            return
        gone = {(*self._rank(old), key) for key, old in _values(before, keys)}
        come = {(*self._rank(new), key) for key, new in _values(after, keys)}
        for row in gone - come:
            del self.rows[bisect_left(self.rows, row)]
        for row in come - gone:
            insort(self.rows, row)


def _values(table: Table[K, V], keys: Set[K]) -> Iterable[tuple[K, V]]:
    if len(keys) >= len(table):
        return (item for item in table.items() if item[0] in keys)
    return ((key, value) for key in keys if (value := table.get(key)) is not None)
