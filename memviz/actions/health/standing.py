"""The plain answer, and freshness and trust by topic."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

from memviz.actions.health.figure import Figure, figure_of, in_doubt, open_topic, percent
from memviz.model.states import Backing, Freshness, Standing
from memviz.model.text import count_entries
from memviz.recall.served import Served, trust_of

MOST_WRONG = 0.25
"""With this share in doubt or disputed, the answer is no."""


class Grade(StrEnum):
    YES = "yes"
    MOSTLY = "mostly"
    NO = "no"
    UNKNOWN = "unknown"


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    grade: Grade
    headline: str
    reason: str
    total: int
    sound: Figure
    doubted: Figure
    disputed: Figure
    unchecked: Figure
    """Sound only in that nothing could show them wrong."""
    locked: Figure


@dataclass(frozen=True, slots=True, kw_only=True)
class Topic:
    name: str
    everything: Figure
    freshness: Mapping[Freshness, Figure]
    trust: Mapping[Standing, Figure]

    @property
    def doubted(self) -> int:
        return sum(len(figure) for state, figure in self.freshness.items() if not state.holds)


def answer(entries: Collection[Served]) -> Answer:
    known = [served for served in entries if not served.record.locked]
    sound = [served for served in known if served.freshness.holds and not served.disputed]
    doubted = in_doubt("In doubt", known)
    disputed = figure_of("Disputed", (s for s in known if s.disputed))
    unchecked = figure_of("With no source, and unconfirmed", filter(_is_unchecked, sound))
    wrong, total = len(known) - len(sound), len(known)
    reason = _reason(total, len(sound), len(doubted), len(disputed), len(unchecked))
    if not total:
        reason = "Every entry is locked." if entries else "The memory has no entries."
        grade, headline = Grade.UNKNOWN, "There is nothing to judge yet"
    elif wrong >= MOST_WRONG * total:
        grade, headline = Grade.NO, f"Not as it is: {percent(wrong, total)} of it needs a look"
    elif wrong:
        needs = "needs" if wrong == 1 else "need"
        grade, headline = Grade.MOSTLY, f"Mostly: {count_entries(wrong)} {needs} a look"
    elif 2 * len(unchecked) > total:
        grade, headline = Grade.UNKNOWN, "Hard to say: most of it cannot be checked"
    else:
        grade, headline = Grade.YES, "Yes: nothing in it is known to be wrong"
    return Answer(
        grade=grade,
        headline=headline,
        reason=reason,
        total=total,
        sound=figure_of("Sound", sound),
        doubted=doubted,
        disputed=disputed,
        unchecked=unchecked,
        locked=figure_of("Locked", (served for served in entries if served.record.locked)),
    )


def topics(entries: Iterable[Served]) -> list[Topic]:
    """Those with the most entries in doubt first."""
    members = defaultdict(list)
    for served in entries:
        if not served.record.locked:
            members[open_topic(served)].append(served)
    found = (topic(name, some) for name, some in members.items())
    return sorted(found, key=lambda one: (-one.doubted, -len(one.everything), one.name))


def topic(name: str, entries: Collection[Served]) -> Topic:
    by_state: dict[Freshness, list[Served]] = {state: [] for state in Freshness}
    by_trust: dict[Standing, list[Served]] = {standing: [] for standing in Standing}
    for served in entries:
        by_state[served.freshness].append(served)
        by_trust[_trust(served)].append(served)
    return Topic(
        name=name,
        everything=figure_of(f"All of {name}", entries),
        freshness={k: figure_of(f"{k.label} in {name}", v) for k, v in by_state.items()},
        trust={k: figure_of(f"{k.label} in {name}", v) for k, v in by_trust.items()},
    )


def _trust(served: Served) -> Standing:
    """The people who wrote a decision record stand behind its own words, until it is withdrawn."""
    return Standing.CONFIRMED if trust_of(served) is Backing.RECORD else served.standing


def _is_unchecked(served: Served) -> bool:
    return not served.entry.sources and _trust(served) is Standing.UNCONFIRMED


def _reason(total: int, sound: int, doubted: int, disputed: int, unchecked: int) -> str:
    def are(number: int) -> str:
        return f"{number:,} {'is' if number == 1 else 'are'}"

    sentences = [f"{sound:,} of {count_entries(total)} {'is' if sound == 1 else 'are'} sound."]
    if doubted:
        sentences.append(f"{are(doubted)} stale, broken or expired, which agents are warned of.")
    if disputed:
        both = doubted + disputed - (total - sound)
        overlap = f", of which {are(both)} also in doubt" if both else ""
        sentences.append(f"{are(disputed)} disputed{overlap}.")
    if unchecked:
        sentences.append(f"{are(unchecked)} backed by neither a source nor a person.")
    return " ".join(sentences)
