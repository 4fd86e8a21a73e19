"""The edges that are inferred from what entries share.

Pairs take their turns from the strongest down, and each is joined unless one of its ends has enough
inferred edges by then. After a change, only the pairs whose fate it can alter take a turn again.
"""

import heapq
from bisect import bisect_left, insort
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from functools import cache
from itertools import chain

from memviz.model.entry import Entry, EntryId
from memviz.model.sealing import LOCKED_TITLE
from memviz.recall.words import stem, words

_MIN_SHARED_WORDS = 2
_MIN_OVERLAP = 0.12
_SOURCE_WEIGHT = 0.4
_MOST_INFERRED = 3
# A word that more entries use than this says little about any two, and costs the square of it.
_TOO_COMMON = 24

Turn = tuple[float, EntryId, EntryId]
"""Minus the weight, and the two ends in order. The least goes first."""


class Inference:
    def __init__(self) -> None:
        self._entries: Mapping[EntryId, Entry] = {}
        self._stems: dict[EntryId, tuple[str, ...]] = {}
        self._using: dict[str, list[EntryId]] = defaultdict(list)
        self._citing: dict[str, list[EntryId]] = defaultdict(list)
        """In order."""
        self._joined: dict[EntryId, tuple[Turn, ...]] = {}

    def follow(
        self, before: Mapping[EntryId, Entry], after: Mapping[EntryId, Entry], keys: Set[EntryId]
    ) -> set[Turn]:
        """Returns the pairs that are parted, or whose reasons may have changed."""
        self._entries, affected = after, set()
        for entry_id in keys:
            old, new = before.get(entry_id), after.get(entry_id)
            if old and new and _basis(old) == _basis(new):
                continue
            affected.add(entry_id)
            self._reword(entry_id, tuple(_keywords(new)) if new else None, affected)
            self._recite(entry_id, old.paths if old else (), new.paths if new else (), affected)
        outdated = {turn for entry_id in affected for turn in self.at(entry_id)}
        return outdated.union(self._settle(affected))

    def at(self, entry_id: EntryId) -> tuple[Turn, ...]:
        return self._joined.get(entry_id, ())

    def all(self) -> list[Turn]:
        """Always in the same order. One long sort would hold up every other thread."""
        ends = sorted(self._joined)
        return [turn for end in ends for turn in sorted(self._joined[end]) if turn[1] == end]

    def reason(self, turn: Turn) -> str:
        minus_weight, one, other = turn
        if -minus_weight == _SOURCE_WEIGHT:
            for path in sorted(self._entries[one].paths):
                if other in self._beside(one, path):
                    return f"Both cite {path}"
        written = _keywords(self._entries[one])
        both = written.keys() & self._stems[other]
        rarest = sorted(both, key=lambda word: (len(self._using[word]) > _TOO_COMMON, word))[:3]
        return f"Both mention {', '.join(written[word] for word in rarest)}"

    def _reword(
        self, entry_id: EntryId, stems: tuple[str, ...] | None, affected: set[EntryId]
    ) -> None:
        """A word that becomes too common, or stops being so, affects all who use it."""
        for word in self._stems.pop(entry_id, ()):
            (using := self._using[word]).remove(entry_id)
            if len(using) == _TOO_COMMON:
                affected.update(using)
            elif not using:
                del self._using[word]
        if stems is not None:
            self._stems[entry_id] = stems
        for word in stems or ():
            if len(using := self._using[word]) == _TOO_COMMON:
                affected.update(using)
            using.append(entry_id)

    def _recite(
        self, entry_id: EntryId, old: Iterable[str], new: Iterable[str], affected: set[EntryId]
    ) -> None:
        for path in set(old).difference(new):
            affected.update(self._beside(entry_id, path))
            self._citing[path].remove(entry_id)
            if not self._citing[path]:
                del self._citing[path]
        for path in set(new).difference(old):
            insort(self._citing[path], entry_id)
            affected.update(self._beside(entry_id, path))

    def _beside(self, entry_id: EntryId, path: str) -> list[EntryId]:
        """Among many entries that cite one file, each is paired with only the nearest by id."""
        citing = self._citing[path]
        at = bisect_left(citing, entry_id)
        return citing[max(at - _MOST_INFERRED, 0) : at + 1 + _MOST_INFERRED]

    def _turns(self, entry_id: EntryId) -> list[Turn]:
        """Of each pair that the entry could be in."""
        if not (entry := self._entries.get(entry_id)):
            return []
        beside = (other for path in entry.paths for other in self._beside(entry_id, path))
        weights = dict.fromkeys(beside, _SOURCE_WEIGHT)
        for other, weight in self._overlaps(entry_id):
            weights[other] = max(weight, weights.get(other, 0))
        weights.pop(entry_id, None)
        return [
            (-weight, min(entry_id, other), max(entry_id, other))
            for other, weight in weights.items()
            if not (_links(entry, other) or _links(self._entries[other], entry_id))
        ]

    def _overlaps(self, entry_id: EntryId) -> Iterator[tuple[EntryId, float]]:
        own = set(self._stems[entry_id])
        users = (using for word in own if len(using := self._using[word]) <= _TOO_COMMON)
        for other, rare in Counter(chain.from_iterable(users)).items():
            if rare >= _MIN_SHARED_WORDS:
                both = len(own.intersection(theirs := self._stems[other]))
                if (jaccard := both / (len(own) + len(theirs) - both)) >= _MIN_OVERLAP:
                    yield other, round(jaccard, 2)

    def _settle(self, affected: Set[EntryId]) -> list[Turn]:
        """Returns the pairs that lose their places to others."""
        turns: Callable[[EntryId], list[Turn]] = cache(self._turns)
        unsettled = set(affected)
        for entry_id in affected:
            for turn in set(self.at(entry_id)).difference(turns(entry_id)):
                self._part(turn)
                unsettled.update(turn[1:])
        queued = {turn for entry_id in unsettled for turn in turns(entry_id)}
        queue, displaced = list(queued), []
        heapq.heapify(queue)
        while queue:
            turn = heapq.heappop(queue)
            _, one, other = turn
            joins = self._has_room(one, turn) and self._has_room(other, turn)
            if joins == (turn in self.at(one)):
                continue
            if joins:
                self._joined[one] = *self.at(one), turn
                self._joined[other] = *self.at(other), turn
            else:
                self._part(turn)
                displaced.append(turn)
            for end in {one, other} - unsettled:
                unsettled.add(end)
                for later in turns(end):
                    if later > turn and later not in queued:
                        queued.add(later)
                        heapq.heappush(queue, later)
        return displaced

    def _has_room(self, entry_id: EntryId, turn: Turn) -> bool:
        joined = self._joined.get(entry_id, ())
        return len(joined) < _MOST_INFERRED or sum(map(turn.__gt__, joined)) < _MOST_INFERRED

    def _part(self, turn: Turn) -> None:
        for end in turn[1:]:
            if rest := tuple(other for other in self._joined.pop(end) if other != turn):
                self._joined[end] = rest


def _basis(entry: Entry) -> object:
    return entry.text, entry.private, entry.paths, entry.links


def _links(entry: Entry, target: EntryId) -> bool:
    return bool(entry.links) and any(link.target == target for link in entry.links)


def _keywords(entry: Entry) -> dict[str, str]:
    """The stems of its text, each with a way in which it is written there."""
    if entry.private and entry.title == LOCKED_TITLE:
        return {}
    text = f"{entry.title} {entry.content}"
    telling = (word for word in words(text) if len(word) > 2 or not word.isascii())
    return {stem(word): word for word in telling if word.isalpha()}
