"""Layers, kinds and time left, in the user's terms."""

from datetime import datetime, timedelta

from memviz.model.entry import Entry, Layer
from memviz.model.lifetimes import say_time_left, time_left
from memviz.recall.served import Served

PINNED = "Pinned"
LAYERS: dict[str, str] = {
    Layer.PERSISTENT: "It stays until it is deleted",
    Layer.CONTEXTUAL: "A note that moves to the trash when its time is up",
}

_SOON = timedelta(hours=1)

Pill = tuple[str, str]
"""A text, and the name of one of the theme's colours."""


def kind_name(kind: str) -> str:
    words = kind.replace("_", " ")
    return words[:1].upper() + words[1:]


def remaining(entry: Entry, now: datetime) -> str:
    left = time_left(entry, now)
    return "" if left is None else say_time_left(left)


def lifetime_pills(served: Served, now: datetime) -> list[Pill]:
    if served.record.deleted:
        return []
    pills = [(PINNED, "accent")] if served.pinned else []
    if (left := time_left(served.entry, now)) is not None:
        pills.append((say_time_left(left), "stale" if left < _SOON else "dim"))
    return pills
