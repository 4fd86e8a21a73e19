"""What members say of themselves on a remote, and what that shows about their clocks."""

import json
import statistics
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from memviz.model.entry_json import take
from memviz.model.revision import FORMAT
from memviz.model.secrets import redact
from memviz.model.signing import canonical, sign, verify
from memviz.model.times import format_time, parse_time

MAX_CARD_BYTES = 2**20
FAR = timedelta(minutes=5)

_KIND = "member"
_NAME_LENGTH = 100


@dataclass(frozen=True, slots=True)
class Card:
    key: str
    name: str
    """Their own claim. Only the key is proven."""
    time: datetime
    """By their clock."""
    seen: Mapping[str, int]
    """A vector clock: how many shared revisions they hold from each key."""

    def lacks(self, seen: Mapping[str, int]) -> int:
        """How many revisions, at least, of those that `seen` counts."""
        return sum(max(0, number - self.seen.get(key, 0)) for key, number in seen.items())


def card_path(key: str) -> str:
    return f"members/{key}.json"


def write_card(
    key: Ed25519PrivateKey, name: str, time: datetime, seen: Mapping[str, int]
) -> tuple[Card, bytes]:
    fields = {"name": as_name(name), "time": format_time(time), "seen": dict(seen)}
    signed = sign({"format": FORMAT, "kind": _KIND, **fields}, key)
    data = canonical(signed.fields) + b"\n"
    return read_card(card_path(signed.key), data), data


def read_card(path: str, data: bytes) -> Card:
    """Raises `ValueError` unless it is signed by the key that it is filed under."""
    try:
        signed = verify(json.loads(data))
    except (RecursionError, OverflowError) as error:
        raise ValueError("it is not valid JSON") from error
    fields = dict(signed.fields)
    seen = take(fields, "seen", dict)
    if signed.kind != _KIND or path != card_path(signed.key):
        raise ValueError("it is not that member's card")
    if not all(type(number) is int for number in seen.values()):
        raise ValueError("its counts are not numbers")
    name, time = as_name(take(fields, "name", str)), parse_time(take(fields, "time", str))
    return Card(signed.key, name, time, seen)


def as_name(claimed: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in claimed[: 10 * _NAME_LENGTH])
    return " ".join(redact(printable).split())[:_NAME_LENGTH]


def clock_lead(card: Card, absent: datetime | None, present: datetime) -> timedelta:
    """How far their clock must at least be ahead of ours, or if negative behind.

    The card was written after we last saw the remote without it, and before we saw it there.
    """
    if card.time > present:
        return card.time - present
    return card.time - absent if absent and card.time < absent else timedelta()


def far_clocks(leads: Mapping[str, timedelta]) -> dict[str, timedelta]:
    """Those far from the median, and by how much. `leads` includes our own, which is zero."""
    median = timedelta(seconds=statistics.median(map(timedelta.total_seconds, leads.values())))
    return {key: lead - median for key, lead in leads.items() if abs(lead - median) > FAR}
