"""A row that wraps."""

from collections.abc import Iterator

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget


class Flow(QWidget):
    """Small widgets whose size does not change, on as many lines as they need."""

    def __init__(self, *parts: QWidget, spacing: int = 6) -> None:
        super().__init__()
        self._parts, self._spacing = parts, spacing
        for part in parts:
            part.setParent(self)

    def hasHeightForWidth(self) -> bool:
        return True

    def heightForWidth(self, width: int) -> int:
        return max((box.bottom() + 1 for box in self._boxes(width)), default=0)

    def sizeHint(self) -> QSize:
        width = sum(part.sizeHint().width() + self._spacing for part in self._parts)
        return QSize(width, self.heightForWidth(width))

    def resizeEvent(self, event: QResizeEvent) -> None:
        for part, box in zip(self._parts, self._boxes(self.width()), strict=True):
            part.setGeometry(box)

    def _boxes(self, width: int) -> Iterator[QRect]:
        sizes = [part.sizeHint() for part in self._parts]
        line, left, top = max((size.height() for size in sizes), default=0), 0, 0
        for size in sizes:
            if left and left + size.width() > width:
                left, top = 0, top + line + self._spacing
            yield QRect(QPoint(left, top + (line - size.height()) // 2), size)
            left += size.width() + self._spacing
