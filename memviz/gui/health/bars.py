"""Stacked bars, lying for things and standing for days."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QFontMetrics

from memviz.actions.health.figure import Figure
from memviz.gui.health.chart import Chart, Spot
from memviz.gui.parts import font
from memviz.gui.theme import blend, theme

_LEAST_SHARE = 0.02
"""One entry among thousands must still be seen, and hit."""
_THICKNESS = 0.5
_WIDEST_DAY = 0.08
"""As a share of the plot, so that a first day is a bar and not a wall."""


@dataclass(frozen=True, slots=True)
class Part:
    figure: Figure
    value: float
    colour: str
    """One of the theme's, or `faint`."""
    words: str


@dataclass(frozen=True, slots=True)
class Bar:
    label: str
    note: str
    figure: Figure
    parts: tuple[Part, ...]
    full: float = 0
    """The value that fills the whole width. Without it, the largest bar's does."""


def ink(colour: str) -> str:
    colours = theme().colours
    faint = blend(colours.dim, colours.raised, 0.45)
    return faint if colour == "faint" else str(getattr(colours, colour))


class Bars(Chart):
    upright = False

    def __init__(self, name: str) -> None:
        self.bars: Sequence[Bar] = ()
        super().__init__(name)
        self.plot_item.hideAxis("bottom")
        self.plot_item.showAxis("right")
        self.plot_item.invertY()

    def show_bars(self, bars: Sequence[Bar]) -> None:
        self.setVisible(bool(bars))
        if bars != self.bars:
            self.bars = bars
            self.setFixedHeight(len(bars) * (self.fontMetrics().height() + 9) + 2)
            self.redraw()

    def draw(self) -> list[list[Spot]]:
        colours, spots = theme().colours, []
        largest = max((sum(part.value for part in bar.parts) for bar in self.bars), default=0)
        areas, inks = [], []
        for row, bar in enumerate(self.bars):
            whole = Spot(QRectF(0, row - 0.45, 1, 0.9), f"{bar.label}: {bar.note}", bar.figure)
            areas.append(QRectF(0, row - _THICKNESS / 2, 1, _THICKNESS))
            inks.append(blend(colours.dim, colours.raised, 0.12))
            parts = []
            for part, start, size in _stacked(bar.parts, bar.full or largest):
                areas.append(QRectF(start, row - _THICKNESS / 2, size, _THICKNESS))
                inks.append(ink(part.colour))
                parts.append(Spot(QRectF(start, row - 0.45, size, 0.9), part.words, part.figure))
            spots.append([whole, *(part for part in parts if part.target != bar.figure)])
        _add_bars(self, areas, inks)
        self.plot_item.setRange(xRange=(-0.004, 1.004), yRange=(-0.5, len(spots) - 0.5), padding=0)
        self.plot_item.getAxis("left").setTextPen(colours.text)
        return spots

    def label_axes(self) -> None:
        metrics = QFontMetrics(font(0.93))
        labels, notes = [bar.label for bar in self.bars], [bar.note for bar in self.bars]
        for side, texts, share in ("left", labels, 0.38), ("right", notes, 0.42):
            room = round(self.width() * share)
            shown = [metrics.elidedText(text, Qt.TextElideMode.ElideRight, room) for text in texts]
            axis = self.plot_item.getAxis(side)
            axis.setStyle(tickFont=font(0.93), tickTextOffset=8)
            axis.setTicks([list(enumerate(shown))])
            axis.setWidth(max(map(metrics.horizontalAdvance, shown), default=0) + 12)


class DayBars(Chart):
    def __init__(self, name: str) -> None:
        self.days: dict[date, Bar] = {}
        super().__init__(name)
        self.setFixedHeight(9 * self.fontMetrics().height())

    def show_days(self, days: dict[date, Bar]) -> None:
        self.setVisible(bool(days))
        if days != self.days:
            self.days = days
            self.redraw()

    def draw(self) -> list[list[Spot]]:
        totals = (sum(part.value for part in bar.parts) for bar in self.days.values())
        top = round_up(max(totals, default=0))
        spots, areas, inks = [], [], []
        half = min(0.36, _WIDEST_DAY * len(self.days) / 2)
        for day, bar in enumerate(self.days.values()):
            spots.append([Spot(QRectF(day - 0.5, 0, 1, 1), f"{bar.label}: {bar.note}", bar.figure)])
            for part, start, size in _stacked(bar.parts, top):
                areas.append(QRectF(day - half, start, 2 * half, size))
                inks.append(ink(part.colour))
                spots[-1].append(Spot(QRectF(day - 0.5, start, 1, size), part.words, part.figure))
        _add_bars(self, areas, inks)
        self.rule([(share, f"{top * share:,.0f}") for share in (0, 0.5, 1)])
        across = -0.5, len(spots) - 0.5
        self.plot_item.setRange(xRange=across, yRange=(-0.02, 1.08), padding=0)
        return spots

    def label_axes(self) -> None:
        self.date_axis(list(self.days))


def round_up(value: float) -> int:
    """To a number that ends a scale well, and whose half is whole."""
    scale = 10 ** max(len(str(int(value))) - 1, 0)
    tops = (step * scale for step in (2, 3, 4, 5, 6, 8, 10))
    return int(next(top for top in tops if top >= value and top % 2 == 0))


def _stacked(parts: Sequence[Part], full: float) -> list[tuple[Part, float, float]]:
    """Each part that has a value, with where it starts and its size, out of one."""
    sizes = [(part, max(part.value / full, _LEAST_SHARE)) for part in parts if part.value]
    squeeze, start, placed = max(sum(size for _, size in sizes), 1), 0.0, []
    for part, size in sizes:
        placed.append((part, start, size / squeeze))
        start += size / squeeze
    return placed


def _add_bars(chart: Chart, areas: Sequence[QRectF], inks: Sequence[str]) -> None:
    if areas:
        x0, y0, x1, y1 = zip(*(area.getCoords() for area in areas), strict=True)
        gap = pg.mkPen(theme().colours.raised)
        chart.plot_item.addItem(pg.BarGraphItem(x0=x0, y0=y0, x1=x1, y1=y1, brushes=inks, pen=gap))
