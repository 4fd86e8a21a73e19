"""Which colour each entry gets, and the key that explains it."""

from typing import NamedTuple

import numpy as np
from PySide6.QtGui import QColor

from memviz.gui.graph.choices import ColourBy
from memviz.gui.graph.diagram import Diagram, confidence_band
from memviz.gui.graph.geometry import Indices
from memviz.gui.marks import Shape, freshness_colour, legend_of
from memviz.gui.theme import blend, theme
from memviz.model.states import Backing, Standing
from memviz.recall.served import trust_of

_HUES = 212, 28, 152, 330, 265, 52, 186, 2, 96, 298
_CONFIDENCE_BANDS = "Under 20%", "20–39%", "40–59%", "60–79%", "80% and over"


class Swatch(NamedTuple):
    label: str
    colour: str
    standing: Standing = Standing.CONFIRMED
    shape: Shape = Shape.ROUND


class Colouring(NamedTuple):
    inks: list[str]
    ink_of: Indices
    """Which of them each entry gets."""
    key: list[Swatch]
    """Empty for freshness, which the sidebar explains."""


def colour_entries(diagram: Diagram, by: ColourBy) -> Colouring:
    colours, samples = theme().colours, diagram.samples

    def by_kind(inks: list[str], key: list[Swatch]) -> Colouring:
        used = list(dict.fromkeys(inks))
        return Colouring(used, np.array([*map(used.index, inks)], np.intp)[diagram.kind_of], key)

    match by:
        case ColourBy.FRESHNESS:
            return by_kind([freshness_colour(served) for served in samples], [])
        case ColourBy.TRUST:
            trusts = list(map(trust_of, samples))
            inks: dict[Standing | Backing, str] = {
                Standing.PERSON: colours.accent,
                Standing.CONFIRMED: colours.fresh,
                Standing.UNCONFIRMED: colours.expired,
                Backing.RECORD: colours.drifted,
                Backing.WITHDRAWN: colours.expired,
            }
            shown = {*Standing, *trusts}
            key = [Swatch(t.label, ink, *legend_of(t)) for t, ink in inks.items() if t in shown]
            return by_kind([inks[trust] for trust in trusts], key)
        case ColourBy.TOPIC:
            # By age, so that a new topic leaves the colours of the others alone.
            oldest = np.full(len(diagram.topics), np.inf)
            np.minimum.at(oldest, diagram.topic_of, diagram.created)
            tints = [_topic_colour(at) for at in oldest.argsort(kind="stable").argsort().tolist()]
            largest = np.argsort(-np.bincount(diagram.topic_of), kind="stable")
            key = [Swatch(diagram.topics[at], tints[at]) for at in largest]
            return Colouring(tints, diagram.topic_of, key)
        case ColourBy.CONFIDENCE:
            low, middle, high = colours.broken, colours.stale, colours.fresh
            ramp = low, blend(low, middle, 0.5), middle, blend(middle, high, 0.5), high
            key = [Swatch(*band) for band in zip(_CONFIDENCE_BANDS, ramp, strict=True)]
            return by_kind([ramp[confidence_band(one)] for one in samples], key)


def _topic_colour(index: int) -> str:
    lap, at = divmod(index, len(_HUES))
    lightness = (0.64 if theme().dark else 0.44) + (0, -0.12, 0.12)[lap % 3]
    return QColor.fromHslF((_HUES[at] + 13 * lap) % 360 / 360, 0.66, lightness).name()
