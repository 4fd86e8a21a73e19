"""The share of entries in doubt, day by day."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from memviz.actions.health.figure import percent
from memviz.actions.health.past import Day
from memviz.actions.health.use import spoken
from memviz.gui.health.bars import round_up
from memviz.gui.health.chart import Chart, Spot
from memviz.gui.theme import blend, theme
from memviz.model.states import Freshness
from memviz.model.text import count_entries

DOUBTS = Freshness.STALE, Freshness.BROKEN, Freshness.EXPIRED


def describe_day(day: Day) -> str:
    share = percent(day.doubted, day.total)
    return f"{day.doubted:,} of {count_entries(day.total)} in doubt ({share})"


class Trend(Chart):
    """It is the day that is chosen."""

    def __init__(self, name: str, lines: int, ground: str = "raised") -> None:
        self.days: Sequence[Day] = ()
        super().__init__(name, ground)
        self._marked: int | None = None
        self._needle = pg.InfiniteLine()
        self.plot_item.vb.addItem(self._needle, ignoreBounds=True)
        self._needle.setZValue(5)
        self.setFixedHeight(lines * self.fontMetrics().height())

    def show_days(self, days: Sequence[Day]) -> None:
        if days != self.days:
            self.days = days
            self.redraw()

    def point_at(self, number: int | None) -> None:
        self._marked = number
        self._needle.setVisible(number is not None)
        self._needle.setPen(pg.mkPen(theme().colours.accent, width=2))
        self._needle.setPos(number or 0)

    def draw(self) -> list[list[Spot]]:
        colours, days = theme().colours, self.days
        totals = np.array([day.total or 1 for day in days])
        layers = np.cumsum([[day.counts[state] for day in days] for state in DOUBTS], axis=0)
        shares = 100 * layers / totals
        top = min(round_up(max(shares.max(initial=0), 10)), 100)
        edges, ground = np.arange(len(days) + 1) - 0.5, getattr(colours, self.ground)
        # The highest first, so that each covers the lower part of the one before.
        for state, share in list(zip(DOUBTS, shares, strict=True))[::-1] if days else ():
            self.plot_item.addItem(
                pg.PlotCurveItem(
                    edges,
                    share,
                    stepMode="center",
                    pen=pg.mkPen(colours.of(state)),
                    fillLevel=0,
                    brush=blend(colours.of(state), ground, 0.4),
                )
            )
        self.rule([(value, f"{value:g}%") for value in (0, top / 2, top)])
        across = -0.5, max(len(days), 1) - 0.5
        self.plot_item.setRange(xRange=across, yRange=(-0.02 * top, 1.1 * top), padding=0)
        self.point_at(self._marked)
        return [
            [Spot(QRectF(n - 0.5, 0, 1, top), f"{spoken(day.day)}: {describe_day(day)}", day.day)]
            for n, day in enumerate(days)
        ]

    def label_axes(self) -> None:
        self.date_axis([day.day for day in self.days])
