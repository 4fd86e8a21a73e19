"""Notes: the entries that end, and the conversations that they belong to."""

import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from memviz.model.entry import Entry, EntryId, Layer, Lifetime
from memviz.model.errors import Refusal
from memviz.model.kinds import TRACE, TURN
from memviz.model.revision import Actor
from memviz.model.text import count
from memviz.model.times import read_date

DEFAULT_TTL = timedelta(hours=24)
LONGEST_TTL = timedelta(days=365)
IMPORTANT = 0.7
OFTEN_SERVED = 3
ENDED = "ended"
"""The `Record.removal` that a view gives a note whose time is up. No revision says it."""

_UNITS = {"week": 7 * 86400, "day": 86400, "hour": 3600, "minute": 60, "second": 1}


@dataclass(frozen=True, slots=True)
class Caller:
    """An agent, and the conversation that it speaks in."""

    actor: Actor
    conversation: str = ""


def may_see(conversation: str, entry: Entry, now: datetime) -> bool:
    """A note that belongs to no conversation was left by a person, for every agent.

    A private entry is beyond an agent's writes, even where the person lets agents read it.
    """
    ours = conversation_of(entry) in ("", conversation)
    return ours and not (entry.private or has_ended(entry, now))


def conversation_of(entry: Entry) -> str:
    return entry.lifetime.conversation if entry.lifetime else ""


def time_left(entry: Entry, now: datetime) -> timedelta | None:
    """None for a persistent entry, and zero for a note that has ended."""
    return max(entry.lifetime.ends - now, timedelta()) if entry.lifetime else None


def has_ended(entry: Entry, now: datetime) -> bool:
    return time_left(entry, now) == timedelta()


def say_time_left(left: timedelta) -> str:
    """Such as “23 hours left”."""
    for unit, seconds in _UNITS.items():
        if (number := int(left.total_seconds() // seconds)) >= (1 if seconds == 1 else 2):
            return f"{count(number, unit)} left"
    return "ended"


def ending(entry: Entry, moment: datetime) -> Entry:
    return replace(entry, lifetime=entry.lifetime and replace(entry.lifetime, ends=moment))


def lifetime_for(
    layer: Layer | None, ttl: float | None, now: datetime, conversation: str = ""
) -> Lifetime | None:
    """`ttl` is in seconds, and by itself makes a note contextual."""
    if ttl is None and layer in (None, Layer.PERSISTENT):
        return None
    if layer is Layer.PERSISTENT:
        raise Refusal("A persistent entry does not end. Leave out the ttl, or the layer.")
    if ttl is not None and not 1 <= ttl <= LONGEST_TTL.total_seconds():
        raise Refusal("The ttl must be from one second to a year. Leave it out for 24 hours.")
    span = DEFAULT_TTL if ttl is None else timedelta(seconds=round(ttl))
    return Lifetime(layer or Layer.CONTEXTUAL, now + span, conversation)


def read_span(text: str) -> float:
    """The seconds in `90`, `30m`, `8h`, `2d` or `1w`."""
    if not (found := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *([smhdw]?)", text.strip().lower())):
        raise Refusal(f"“{text}” is not a length of time. Write seconds, or 30m, 8h, 2d or 1w.")
    return float(found[1]) * next(s for u, s in _UNITS.items() if u[0] == (found[2] or "s"))


def read_moment(text: str, now: datetime, *, end_of_day: bool = False) -> datetime:
    """A date, a date and time, or a length of time before `now`, such as `8h`."""
    if re.fullmatch(r"[\d.]+ *[smhdwSMHDW]", text.strip()):
        return now - timedelta(seconds=min(read_span(text), now.timestamp()))
    whole_day = end_of_day and ":" not in text
    return read_date(text) + timedelta(days=1, seconds=-1) * whole_day


def is_worth_keeping(entry: Entry, times_served: int) -> bool:
    # Every turn is served often, for being recent.
    return entry.importance >= IMPORTANT or (times_served >= OFTEN_SERVED and entry.kind != TURN)


def consolidated(entries: Iterable[Entry]) -> set[EntryId]:
    """The originals that these entries sum up."""
    return {link.target for entry in entries if entry.kind == TRACE for link in entry.links}


def new_conversation() -> str:
    return f"talk-{secrets.token_hex(8)}"


def check_conversation(conversation: str) -> None:
    if not re.fullmatch("talk-[0-9a-f]{16}", conversation):
        raise Refusal(
            "That is not a conversation's id. Give the one from an earlier reply, or leave it out."
        )
