"""What happened to the entries between the end of one day and the end of the next."""

from collections.abc import Mapping
from dataclasses import dataclass

from memviz.model.entry import EntryId
from memviz.recall.served import Served


@dataclass(frozen=True, slots=True)
class DayChange:
    served: Served
    """As it ended the day or, if it left, as it last was."""
    what: str


def day_changes(
    before: Mapping[EntryId, Served], after: Mapping[EntryId, Served]
) -> list[DayChange]:
    """The worst first, and those that left last."""
    changes = [
        DayChange(served, what)
        for entry, served in after.items()
        if (old := before.get(entry)) is not served and (what := _what(old, served))
    ]
    changes.sort(key=lambda one: (-one.served.freshness.severity, one.served.entry.title))
    return changes + [DayChange(before[e], "Removed") for e in sorted(before.keys() - after.keys())]


def _what(old: Served | None, new: Served) -> str:
    if not old:
        return "Added"
    happened = {
        "reworded": old.entry.text != new.entry.text,
        "confirmed": new.confirmed and not old.confirmed,
        "links changed": old.entry.links != new.entry.links,
        f"became {new.freshness.value}": old.freshness is not new.freshness,
    }
    return ", ".join(what for what, did in happened.items() if did).capitalize()
