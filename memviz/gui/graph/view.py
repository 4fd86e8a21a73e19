"""The window onto the graph: panning, zooming and fitting."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QHideEvent, QNativeGestureEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from memviz.gui.graph.frame import Sight
from memviz.gui.graph.geometry import Mask, Points, bounds
from memviz.gui.graph.item import GraphItem

ZOOM_STEP = 1.25

_NOTCH = 120
_CLOSEST = 4.0
_CLOSEST_FIT = 1.7
_FIT_PADDING = complex(48, 30)
_FIT_MARGIN = complex(10, 16)
_REVEAL_MARGIN = 12


def as_point(position: QPointF) -> complex:
    return complex(position.x(), position.y())


class GraphView(pg.GraphicsView):  # type: ignore[misc]
    """A point of the diagram appears at `point * scale + origin` in the viewport."""

    def __init__(self) -> None:
        # The base class calls resizeEvent before there is anything to show.
        self._ready = False
        super().__init__(background=None)
        self._scale, self._origin = 1.0, 0j
        self._fitting = True
        self._extent: tuple[Points, complex, complex] | None = None
        self.graph = GraphItem(QApplication.font())
        # With no view box, the scene's units are pixels.
        self.addItem(self.graph)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.viewport().setAutoFillBackground(False)
        self.setAcceptDrops(False)
        self.viewport().setAcceptDrops(False)
        self._ready = True
        self.fit()

    def fit(self) -> None:
        """Show everything, now and after each resize, until the user pans or zooms."""
        self._fitting = True
        middle = sum(self._bounds()) / 2
        scale = self._fitting_scale(self._bounds())
        self._look(scale, self._size / 2 - middle * scale)

    def keep_in_view(self, points: Points) -> None:
        """Fit again if that shows `points`, unless the user has chosen a view of their own."""
        if self._fitting and len(points) and not self._shows(points).all():
            self.fit()

    def pan(self, pixels: complex) -> None:
        self._fitting = False
        self._look(self._scale, self._origin + pixels)

    def zoom(self, factor: float, about: complex | None = None) -> None:
        about = self._size / 2 if about is None else about
        furthest = min(self._fitting_scale(self._bounds()) / 2, self._scale)
        scale = min(max(self._scale * factor, furthest), _CLOSEST)
        self._fitting = False
        self._look(scale, about - (about - self._origin) * scale / self._scale)

    def reveal(self, point: complex) -> None:
        if not self._shows(point):
            self.pan(self._size / 2 - (point * self._scale + self._origin))

    def reveal_any(self, points: Points) -> None:
        """If none of them is in view, show them all, from no closer than now."""
        if len(points) and not self._shows(points).any():
            corners = bounds(points)
            scale = min(self._scale, self._fitting_scale(corners))
            self._fitting = False
            self._look(scale, self._size / 2 - sum(corners) / 2 * scale)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if not self._ready:
            return
        if self._fitting:
            self.fit()
        else:
            self._look(self._scale, self._origin)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.graph.stop_drawing()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if self._ready and event.type() == QEvent.Type.FontChange:
            self.graph.set_font(self.font())

    def wheelEvent(self, event: QWheelEvent) -> None:
        # A trackpad sends many small fractions of a notch, and sideways ones too.
        turn = event.angleDelta()
        if abs(turn.x()) > abs(turn.y()):
            self.pan(event.pixelDelta().x() or turn.x() / 2)
        elif turn.y():
            self.zoom(ZOOM_STEP ** (turn.y() / _NOTCH), as_point(event.position()))

    def viewportEvent(self, event: QEvent) -> bool:
        if (
            isinstance(event, QNativeGestureEvent)
            and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture
        ):
            self.zoom(1 + event.value(), as_point(event.position()))
            return True
        return bool(super().viewportEvent(event))

    @property
    def _size(self) -> complex:
        return complex(max(self.width(), 1), max(self.height(), 1))

    def _shows(self, points: Points | complex) -> Mask:
        pixels = np.asarray(points) * self._scale + self._origin
        to_far_corner = self._size - pixels
        gaps = pixels.real, pixels.imag, to_far_corner.real, to_far_corner.imag
        return np.asarray(np.min(gaps, axis=0) >= _REVEAL_MARGIN)

    def _bounds(self) -> tuple[complex, complex]:
        points = self.graph.diagram.points
        if not self._extent or self._extent[0] is not points:
            self._extent = points, *(bounds(points) if len(points) else (0j, 0j))
        return self._extent[1:]

    def _fitting_scale(self, corners: tuple[complex, complex]) -> float:
        top_left, bottom_right = corners
        needed = bottom_right - top_left + 2 * _FIT_PADDING
        room = self._size - 2 * _FIT_MARGIN
        return min(max(room.real, 1) / needed.real, max(room.imag, 1) / needed.imag, _CLOSEST_FIT)

    def _look(self, scale: float, origin: complex) -> None:
        self._scale, self._origin = scale, origin
        self.graph.look(Sight(round(self._size.real), round(self._size.imag), scale, origin))
