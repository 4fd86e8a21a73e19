"""What narrows the entries on show: the search text and the sidebar's choices."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from enum import Enum, StrEnum

from memviz.model.checkpoint import is_checkpoint
from memviz.model.entry import EntryId
from memviz.model.states import Standing
from memviz.recall.filters import parse_filter
from memviz.recall.served import Served


class Group(Enum):
    FRESHNESS = "Freshness"
    TRUST = "Trust"
    TEAM = "Team"
    LAYER = "Layer"
    TOPIC = "Topics"
    KIND = "Kind"


class Backing(StrEnum):
    """What takes the place of a standing, for a pointer."""

    RECORD = "record"
    WITHDRAWN = "withdrawn"

    @property
    def label(self) -> str:
        return "From a record" if self is Backing.RECORD else "Withdrawn"


Facet = tuple[Group, str]
VERIFIED: Facet = Group.TEAM, "verified"
TRUSTS = Backing.RECORD, *Standing, Backing.WITHDRAWN
"""The most trusted first."""


def trust_of(served: Served) -> Standing | Backing:
    if served.withdrawal:
        return Backing.WITHDRAWN
    return Backing.RECORD if served.entry.pointer and not served.record.edited else served.standing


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

    def choices(self, group: Group, entries: Iterable[Served]) -> set[str]:
        """A chosen value stays after its last entry has gone, so that it can be unchosen."""
        return {*map(_VALUES[group], entries), *(v for of, v in self.facets if of is group)}

    def can_tell_apart(self, group: Group, entries: Iterable[Served]) -> bool:
        """Pointers and checkpoints do not count, since nobody chose their kinds."""
        plain = (s for s in entries if not (s.entry.pointer or is_checkpoint(s.entry)))
        return len(self.choices(group, plain)) > 1 or any(of is group for of, _ in self.facets)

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

    def apply(self, entries: Collection[Served]) -> tuple[set[EntryId], Counter[Facet]]:
        """The entries that pass, and how many each facet would show if it were chosen."""
        found = list(filter(parse_filter(self.words), entries))
        found = found or [served for served in entries if served.id in self.recalled]
        chosen = {group for group, _ in self.facets}
        passing: set[EntryId] = set()
        counts: Counter[Facet] = Counter()
        for served in found:
            facets = [(group, value(served)) for group, value in _VALUES.items()]
            against = [facet for facet in facets if facet[0] in chosen and facet not in self.facets]
            if not against:
                passing.add(served.id)
            if len(against) <= 1:
                counts.update(against or facets)
        return passing, counts
