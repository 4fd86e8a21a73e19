"""The pills that say how an entry stands."""

from PySide6.QtWidgets import QWidget

from memviz.actions.details import provenance
from memviz.gui.sync import wording
from memviz.gui.widgets import Badge
from memviz.model.lifetimes import ENDED
from memviz.model.states import Freshness
from memviz.model.times import ago
from memviz.recall.served import Served

VERIFIED = "Team verified"
PRIVATE = "Private"


def verified_badge() -> QWidget:
    return Badge(VERIFIED, "accent")


def private_badge() -> QWidget:
    return Badge(PRIVATE, "accent")


def badges(served: Served) -> list[QWidget]:
    if served.record.locked:
        return [Badge("Locked", Freshness.STALE)]
    if served.record.deleted and not served.record.unaccepted:
        how = "Ended" if served.record.removal == ENDED else "Deleted"
        return [Badge(f"{how} {ago(served.record.updated)}")]
    state = Badge(served.freshness.label, served.freshness)
    if not (pointer := served.entry.pointer):
        return [state, Badge(provenance(served))]
    # “Fresh” beside “Superseded” would read as an all-clear.
    states = [] if pointer.withdrawn and served.freshness.holds else [state]
    edited = [Badge("Edited")] if served.record.edited else []
    return [*states, Badge(*wording.status(pointer)), *edited]
