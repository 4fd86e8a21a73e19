"""Laying out a history in lanes, as git clients do, and drawing one row's share of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from memviz.gui.theme import theme
from memviz.model.revision import Revision, RevisionId

_LANE = 13
_WIDEST = 6 * _LANE
_EDGE = 6
_BEND = 13


@dataclass(frozen=True, slots=True)
class Strand:
    """A line on its way down to a parent."""

    parent: RevisionId
    solid: bool
    """A version is at its top, and not only a vote, a verdict or a proposal."""


@dataclass(frozen=True, slots=True)
class Crossing:
    """What runs through one row. Each line is a lane, and whether it is solid."""

    lane: int
    passing: tuple[tuple[int, bool], ...]
    arriving: tuple[tuple[int, bool], ...]
    leaving: tuple[tuple[int, bool], ...]

    @property
    def width(self) -> int:
        lines = *self.passing, *self.arriving, *self.leaving
        return 1 + max([self.lane, *(lane for lane, _ in lines)])


def lay_lanes(revisions: Sequence[Revision]) -> Iterator[Crossing]:
    """Children come before their parents. A vote sits on a line to its version, if there is one."""
    versions = {revision.id for revision in revisions if revision.can_be_head}
    lanes: dict[int, Strand] = {}

    def free() -> int:
        return min(set(range(len(lanes) + 1)) - lanes.keys())

    for revision in revisions:
        solid = revision.can_be_head
        parents = [parent for parent in dict.fromkeys(revision.parents) if parent in versions]
        arriving = {at: lanes.pop(at) for at in sorted(lanes) if lanes[at].parent == revision.id}
        passing = tuple((at, strand.solid) for at, strand in lanes.items())
        ridden = [] if solid else [at for at in lanes if lanes[at].parent in parents]
        lane, leaving = min(arriving or ridden or [free()]), []
        for parent in parents:
            shared = (at for at, s in lanes.items() if s.parent == parent and s.solid >= solid)
            at = lane if lane not in lanes else min(shared, default=free())
            if at not in lanes or at != lane:
                leaving.append((at, solid))
            lanes.setdefault(at, Strand(parent, solid))
        lines = tuple((at, strand.solid) for at, strand in arriving.items())
        yield Crossing(lane, passing, lines, tuple(leaving))


class Gutter(QWidget):
    """As tall as its row, so that the lines run on past a row that is open."""

    def __init__(self, revision: Revision, crossing: Crossing, lanes: int, level: float) -> None:
        """`level` is how far down its node is."""
        super().__init__()
        self.crossing = crossing
        self._revision = revision
        self._level = level
        self._pitch = min(_LANE, _WIDEST / lanes)
        self.setFixedWidth(round(self._pitch * (lanes - 1)) + 2 * _EDGE + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Past both edges, or rows would show seams at fractional scales.
        crossing, top, bottom = self.crossing, -1, self.height() + 1
        node = QPointF(self._x(crossing.lane), self._level)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for lane, solid in crossing.passing:
                path = QPainterPath(QPointF(self._x(lane), top))
                path.lineTo(self._x(lane), bottom)
                painter.strokePath(path, _pen(lane, solid))
            for lines, bend, end in (
                (crossing.arriving, 0, top),
                (crossing.leaving, min(node.y() + _BEND, bottom), bottom),
            ):
                for lane, solid in reversed(lines):
                    path, x = QPainterPath(node), self._x(lane)
                    path.quadTo(x, node.y(), x, bend)
                    path.lineTo(x, end)
                    painter.strokePath(path, _pen(lane, solid))
            self._paint_node(painter, node)

    def _paint_node(self, painter: QPainter, node: QPointF) -> None:
        """Solid for a version, hollow for a deletion, and small for what changes no text."""
        colours, revision = theme().colours, self._revision
        ink = _ink(self.crossing.lane) if revision.can_be_head else QColor(colours.dim)
        radius = 3.8 if revision.can_be_head else 2.6
        painter.setPen(QPen(ink, 1.5))
        painter.setBrush(ink if revision.can_be_head and revision.entry else QColor(colours.panel))
        painter.drawEllipse(node, radius, radius)

    def _x(self, lane: int) -> float:
        return _EDGE + self._pitch * lane


def _ink(lane: int) -> QColor:
    colours = theme().colours
    inks = colours.accent, colours.fresh, colours.drifted, colours.conflict
    return QColor(inks[lane % len(inks)])


def _pen(lane: int, solid: bool) -> QPen:
    ink = _ink(lane) if solid else QColor(theme().colours.dim)
    if not solid:
        ink.setAlphaF(0.5)
    return QPen(ink, 2 if solid else 1.2, Qt.PenStyle.SolidLine, Qt.PenCapStyle.FlatCap)
