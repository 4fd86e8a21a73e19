"""What narrows the entries on show: the search text and the sidebar's choices."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import lru_cache
from itertools import compress

from memviz.model.checkpoint import is_checkpoint
from memviz.model.entry import EntryId
from memviz.model.states import Backing, Standing
from memviz.model.table import Table
from memviz.recall.filters import parse_filter
from memviz.recall.served import Served, trust_of


class Group(StrEnum):
    FRESHNESS = "Freshness"
    TRUST = "Trust"
    TEAM = "Team"
    LAYER = "Layer"
    TOPIC = "Topics"
    KIND = "Kind"


Facet = tuple[Group, str]
VERIFIED: Facet = Group.TEAM, "verified"
TRUSTS = Backing.RECORD, *Standing, Backing.WITHDRAWN
"""The most trusted first."""


_VALUES: dict[Group, Callable[[Served], str]] = {
    Group.FRESHNESS: lambda served: served.freshness,
    Group.TRUST: trust_of,
    Group.TEAM: lambda served: VERIFIED[1] if served.verified else "",
    Group.LAYER: lambda served: served.entry.layer,
    Group.TOPIC: lambda served: served.entry.topic,
    Group.KIND: lambda served: served.entry.kind,
}


@dataclass(frozen=True, slots=True)
class Narrowing:
    """Choices within a group widen the result, and each group narrows it."""

    words: str = ""
    facets: frozenset[Facet] = frozenset()
    recalled: frozenset[EntryId] = frozenset()
    """What `words` recall as a task, private entries too. It stands in when no entry has them."""

    def __bool__(self) -> bool:
        return bool(self.words.strip() or self.facets)

    def toggled(self, facet: Facet) -> "Narrowing":
        return replace(self, facets=self.facets ^ {facet})

    def chosen(self, group: Group) -> set[str]:
        return {value for of, value in self.facets if of is group}

    def allows(self, served: Served) -> bool:
        """Whether the sidebar's choices let it pass, whatever the words."""
        return all((group, _VALUES[group](served)) in self.facets for group, _ in self.facets)

    def best(self, entries: Iterable[Served]) -> Served | None:
        """The one that the words most likely name. A task names none."""
        words = self.words.casefold()

        def rank(served: Served) -> tuple[bool, str]:
            title = served.entry.title.casefold()
            return words not in title, title

        return min(filter(parse_filter(self.words), entries), key=rank, default=None)

    def apply(self, entries: Mapping[EntryId, Served]) -> set[EntryId]:
        """Those that pass, of a few. For many there is `Sieve`."""
        found = list(filter(parse_filter(self.words), entries.values()))
        found = found or [served for served in entries.values() if served.id in self.recalled]
        return {served.id for served in found if self.allows(served)}


@dataclass(frozen=True, slots=True, eq=False)
class _Profile:
    """Entries that are alike share one."""

    facets: tuple[Facet, ...]
    """One for each group."""
    plain: bool
    """It is neither a pointer nor a checkpoint, whose kinds nobody chose."""
    in_team: bool


class Census:
    """Entries grouped by their facets, so that a choice costs a step for each group of them."""

    def __init__(self, entries: Table[EntryId, Served]) -> None:
        self.entries = entries
        self._profiles = entries.mapped(_profile)
        self._everyone = set(entries)
        self._sizes = self._profiles.tally(_itself)
        self._plain = {facet for one in self._sizes if one.plain for facet in one.facets}
        self.in_team = any(profile.in_team for profile in self._sizes)
        self.totals = _tally(frozenset(), self._sizes)[1]

    def values(self, group: Group) -> set[str]:
        return {value for of, value in self.totals if of is group}

    def can_tell_apart(self, group: Group) -> bool:
        return sum(of is group for of, _ in self._plain) > 1

    def sift(
        self, chosen: Set[Facet], among: Set[EntryId] | None
    ) -> tuple[set[EntryId], Counter[Facet]]:
        """The entries that pass, and how many each facet would show if it were chosen."""
        if among is None and not chosen:
            return self._everyone, self.totals
        ids: Iterable[EntryId] = self._profiles.keys()
        profiles: Iterable[_Profile] = self._profiles.values()
        if among is not None:
            inside = list(map(among.__contains__, ids))
            ids, profiles = compress(ids, inside), list(compress(profiles, inside))
        passing, counts = _tally(chosen, self._sizes if among is None else Counter(profiles))
        return set(compress(ids, map(passing.__contains__, profiles))), counts


def _tally(
    chosen: Set[Facet], sizes: Mapping[_Profile, int]
) -> tuple[set[_Profile], Counter[Facet]]:
    groups, passing, counts = {group for group, _ in chosen}, set(), Counter[Facet]()
    for profile, size in sizes.items():
        against = [facet for facet in profile.facets if facet[0] in groups and facet not in chosen]
        if not against:
            passing.add(profile)
        if len(against) <= 1:
            for facet in against or profile.facets:
                counts[facet] += size
    return passing, counts


def _profile(served: Served) -> _Profile:
    plain = not (served.entry.pointer or is_checkpoint(served.entry))
    values = tuple([value(served) for value in _VALUES.values()])
    return _shared(values, plain, bool(served.agreement))


@lru_cache(maxsize=20_000)
def _shared(values: tuple[str, ...], plain: bool, in_team: bool) -> _Profile:
    return _Profile(tuple(zip(_VALUES, values, strict=True)), plain, in_team)


def _itself(profile: _Profile) -> tuple[_Profile]:
    return (profile,)
