"""The graph's positions on disk. Like all of `local/`, they can be lost at no real cost."""

import json
import logging
from collections.abc import Mapping
from math import isfinite

from memviz.actions.memory import Memory
from memviz.actions.purge import purged_entries
from memviz.disk import read_plain, write_atomically
from memviz.gui.graph.places import Place
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal

_LOT = 500

log = logging.getLogger(__name__)


def load_places(memory: Memory) -> dict[EntryId, Place]:
    path = memory.store.layout().places
    if not path.exists():
        return {}
    try:
        saved = json.loads(read_plain(path)).items()
        places = {entry: Place(float(x), float(y), bool(pinned)) for entry, (x, y, pinned) in saved}
    except (Refusal, AttributeError, TypeError, ValueError) as error:
        log.warning("Laying out afresh, since %s cannot be used: %s", path, error)
        return {}
    return {entry: place for entry, place in places.items() if isfinite(place.x + place.y)}


def save_places(memory: Memory, places: Mapping[EntryId, Place]) -> None:
    layout, purged = memory.store.layout(), purged_entries(memory)
    kept = [(entry, place) for entry, place in places.items() if entry not in purged]
    # In lots, since the encoder holds the GIL, and so the window, until it is done.
    lots = (dict(kept[start : start + _LOT]) for start in range(0, len(kept), _LOT))
    text = "{" + ", ".join(json.dumps(lot)[1:-1] for lot in lots) + "}"
    try:
        if layout.local.is_dir():
            write_atomically(layout.places, text.encode())
    except OSError as error:
        # The banner already says that the store cannot be written.
        log.info("Positions were not saved: %s", error)
