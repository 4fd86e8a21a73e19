"""What an agent should know before it starts, within a budget."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import groupby

from memviz.model.checkpoint import is_checkpoint
from memviz.model.entry import EntryId, topic_family
from memviz.model.table import Table
from memviz.model.text import count_entries, shorten
from memviz.recall.served import Served
from memviz.recall.tokens import ASCII_A_TOKEN, count_tokens, within_tokens

MIN_CONFIDENCE = 0.2
"""Below this an entry is served only on request."""

_SHORTEST_LINE = 40
_LONGEST_SHARE = 300
_FRAME_TOKENS = 40
"""For headings, marks and the footer."""
_TOPICS_NAMED = 3


class Reason(Enum):
    """Why an entry has its place in a briefing, in the order of the text."""

    CORE = "A core entry, which is pinned"
    CORRECTION = "A correction, which comes first"
    GOTCHA = "A gotcha, which comes first"
    CONSTRAINT = "An accepted record with a blocking constraint"
    CHECKPOINT = "This branch's checkpoint"
    PREFERENCE = "One of the user's preferences"
    OTHER = "Among the most trusted and important of the rest"
    WITHDRAWN = "A record that is no longer in force, which comes last"


_SHARES = {Reason.CHECKPOINT: 0.3, Reason.CORRECTION: 0.25, Reason.GOTCHA: 0.15}
_USUAL_SHARE = 0.04
"""Of the budget, for one line."""
_CORE_SHARE = 0.6
"""Of the budget, for all the core entries. Their lines are cut before any of them is left out."""
_SHORTEST_CORE_LINE = 14
_RANKS = {
    Reason.CORE: -1,
    Reason.CHECKPOINT: 0,
    Reason.CORRECTION: 1,
    Reason.GOTCHA: 1,
    Reason.CONSTRAINT: 2,
    Reason.PREFERENCE: 3,
}


@dataclass(frozen=True, slots=True)
class Line:
    served: Served
    reason: Reason
    text: str

    @property
    def heading(self) -> str:
        own = {
            Reason.CORE: "core",
            Reason.CORRECTION: "corrections",
            Reason.GOTCHA: "gotchas",
            Reason.CONSTRAINT: "constraints",
            Reason.CHECKPOINT: "where work stopped",
            Reason.WITHDRAWN: "withdrawn records",
        }
        return f"## {own.get(self.reason, self.served.entry.topic)}"


@dataclass(frozen=True, slots=True)
class Briefing:
    text: str
    lines: tuple[Line, ...]


def brief(entries: Table[EntryId, Served], max_tokens: int) -> Briefing:
    """A doubted entry is marked, and what is left out is counted."""
    unsound = entries.where(_is_unsound)
    even_share = (max_tokens - _FRAME_TOKENS) // max(len(entries) - len(unsound), 1)
    core_share = int(max_tokens * _CORE_SHARE) // max(len(entries.where(_is_pinned)), 1)
    lines = (
        _line(served, max(core_share, _SHORTEST_CORE_LINE))
        if served.pinned
        else _line(served, _room(served, max_tokens, even_share))
        for served in entries.first(_priority, max_tokens + 1, but=unsound)
    )
    chosen, families = _choose(lines, max_tokens), entries.tally(_family)
    while True:
        shown = _arranged(chosen)
        left_out = families - Counter(family for line in shown for family in _family(line.served))
        text = "\n".join([*_sections(shown), *([_footer(left_out)] if left_out else [])])
        if count_tokens(text) <= max_tokens:
            return Briefing(text, shown)
        if not chosen:
            return Briefing(within_tokens(text, max_tokens), ())
        chosen.pop()


def marks(served: Served) -> str:
    """What goes before the words of an entry that may be wrong."""
    doubts = [] if served.freshness.holds else [served.freshness.upper()]
    if served.disputed:
        doubts.append("DISPUTED")
    return f"[{', '.join(doubts)}: verify] " if doubts else ""


def _room(served: Served, max_tokens: int, even_share: int) -> int:
    """Lines grow with the budget."""
    share = _SHARES.get(_reason(served), _USUAL_SHARE)
    return max(min(int(max_tokens * share), _LONGEST_SHARE), even_share, _SHORTEST_LINE)


def _line(served: Served, room: int) -> Line:
    """One that is cut gives the id by which to read the rest."""
    entry, reason = served.entry, _reason(served)
    name = "" if reason is Reason.CHECKPOINT else f"{within_tokens(entry.title, room // 2)}: "
    text = whole = served.gist(len(entry.content))
    length = min(len(whole), room * ASCII_A_TOKEN)
    while (excess := count_tokens(name + text) - room) > 0 and length > 1:
        length = max(length - excess if text != whole else length - 1, 1)
        text = f"{served.gist(length)} ({entry.id})"
    return Line(served, reason, f"- {marks(served)}{name}{text}")


def _reason(served: Served) -> Reason:
    if served.pinned:
        return Reason.CORE
    if is_checkpoint(served.entry):
        return Reason.CHECKPOINT
    if served.withdrawal:
        return Reason.WITHDRAWN
    if served.record.corrected:
        return Reason.CORRECTION
    if served.entry.pointer and served.entry.pointer.blocks and served.authoritative:
        return Reason.CONSTRAINT
    if served.entry.is_gotcha:
        return Reason.GOTCHA
    return Reason.PREFERENCE if served.entry.is_preference else Reason.OTHER


def _priority(served: Served) -> tuple[object, ...]:
    """The checkpoint's share is set aside first, or enough gotchas would always crowd it out."""
    reason = _reason(served)
    # Any agent can say that it relays a correction; only a person's outranks a gotcha.
    hearsay = reason is Reason.CORRECTION and not (served.confirmed or served.entry.is_gotcha)
    return (
        bool(served.withdrawal),
        _RANKS.get(reason, len(_RANKS)),
        hearsay,
        not served.freshness.holds,
        not served.verified,
        -served.confidence * (0.5 + served.entry.importance),
        -served.record.updated.timestamp(),
        served.id,
    )


def _choose(lines: Iterable[Line], room: int) -> list[Line]:
    """The first lines, up to a little more than fits. A lesser one never jumps the queue."""
    chosen = []
    for line in lines:
        if room < 0:
            break
        chosen.append(line)
        room -= count_tokens(line.text) - 1
    return chosen


def _arranged(lines: Sequence[Line]) -> tuple[Line, ...]:
    reasons, headings = list(Reason), list(dict.fromkeys(line.heading for line in lines))
    return tuple(
        sorted(lines, key=lambda line: (reasons.index(line.reason), headings.index(line.heading)))
    )


def _sections(lines: Iterable[Line]) -> Iterable[str]:
    for heading, section in groupby(lines, key=lambda line: line.heading):
        yield heading
        yield from (line.text for line in section)


def _is_unsound(served: Served) -> bool:
    return not served.pinned and served.confidence < MIN_CONFIDENCE


def _is_pinned(served: Served) -> bool:
    return served.pinned


def _family(served: Served) -> tuple[str]:
    return (topic_family(served.entry.topic),)


def _footer(families: Counter[str]) -> str:
    order = sorted(families, key=lambda family: (family != "gotchas", -families[family], family))
    named = [f"{families[family]:,} in {shorten(family, 20)}" for family in order[:_TOPICS_NAMED]]
    topics = ", ".join(named) + " and more" * (len(order) > _TOPICS_NAMED)
    return f"({count_entries(families.total())} left out: {topics}. Use memory_context.)"
