"""Light around marks: a steady glow for a task's activation, and a pulse for an agent's call."""

import time
from collections.abc import Iterable, Mapping
from heapq import nlargest

from PySide6.QtCore import QObject, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QPainter, QPen, QRadialGradient

from memviz.gui.graph.frame import Frame
from memviz.gui.graph.strokes import tint
from memviz.gui.theme import theme
from memviz.model.entry import EntryId

_MOST_LIT = 150
_PULSE_SECONDS = 2.4
_RIPPLES = 2
_FRAME_MS = 33


class Pulses(QObject):
    ticked = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.began: dict[EntryId, float] = {}
        self._timer = QTimer(self, interval=_FRAME_MS)
        self._timer.timeout.connect(self._tick)

    def add(self, entries: Iterable[EntryId]) -> None:
        began = self.began | dict.fromkeys(entries, time.monotonic())
        self.began = {e: began[e] for e in nlargest(_MOST_LIT, began, key=began.__getitem__)}
        self._timer.start()

    def paint(self, painter: QPainter, frame: Frame) -> None:
        now, accent = time.monotonic(), theme().colours.accent
        for entry, began in self.began.items():
            age = (now - began) / _PULSE_SECONDS
            if entry in frame.diagram.rows and age < 1:
                centre, radius = _place(frame, entry)
                phase = age * _RIPPLES % 1
                reach = radius + 3 + 16 * (1 - (1 - phase) ** 2)
                painter.setPen(QPen(tint(accent, 0.9 * (1 - phase)), 2))
                painter.setBrush(tint(accent, 0.2 * (1 - phase)))
                painter.drawEllipse(centre, reach, reach)

    def _tick(self) -> None:
        ended = time.monotonic() - _PULSE_SECONDS
        self.began = {entry: began for entry, began in self.began.items() if began > ended}
        if not self.began:
            self._timer.stop()
        self.ticked.emit()


def paint_glow(painter: QPainter, frame: Frame, activation: Mapping[EntryId, float]) -> None:
    accent, rows = theme().colours.accent, frame.diagram.rows
    lit = (entry for entry in activation if entry in rows and frame.active[rows[entry]])
    painter.setPen(Qt.PenStyle.NoPen)
    for entry in nlargest(_MOST_LIT, lit, key=activation.__getitem__):
        level, (centre, radius) = activation[entry], _place(frame, entry)
        reach = radius + 7 + 19 * level
        strength = (0.14 + 0.46 * level) * (0.5 if frame.related[rows[entry]] else 1)
        glow = QRadialGradient(centre, reach)
        # Clear in the middle, so that a hollow mark stays hollow.
        glow.setColorAt((radius - 1) / reach, tint(accent, 0))
        glow.setColorAt(radius / reach, tint(accent, strength))
        glow.setColorAt(1, tint(accent, 0))
        painter.setBrush(glow)
        painter.drawEllipse(centre, reach, reach)


def _place(frame: Frame, entry: EntryId) -> tuple[QPointF, float]:
    row = frame.diagram.rows[entry]
    return QPointF(frame.points[row].real, frame.points[row].imag), float(frame.radii[row])
