"""Small widgets that are used throughout the window."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QColor, QFontMetrics, QIcon, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import (
    QFrame,
    QLabel,
    QLayout,
    QScrollArea,
    QSizePolicy,
    QStackedWidget,
    QStyle,
    QStyleOptionButton,
    QWidget,
)

from memviz.gui.catalogue import key_text
from memviz.gui.parts import (
    LEFT,
    RIGHT,
    Button,
    box,
    column,
    elision,
    font,
    label,
    paging_keys,
)
from memviz.gui.theme import theme

_SETTLING_MS = 300


def paint_pill(painter: QPainter, rect: QRectF, text: str, colour: str) -> None:
    tint = QColor(colour)
    tint.setAlphaF(0.17)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(tint)
    painter.drawRoundedRect(rect, rect.height() / 2, rect.height() / 2)
    painter.setPen(QColor(theme().ink(colour)))
    painter.setFont(font(0.88, bold=True))
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
    painter.restore()


class Badge(QLabel):
    """A word in a tinted pill. `colour` names one of the theme's."""

    def __init__(self, text: str, colour: str = "dim") -> None:
        super().__init__(text)
        self._colour = colour
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setFont(font(0.88, bold=True))
        self.setContentsMargins(8, 3, 8, 3)
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            colour = getattr(theme().colours, self._colour)
            paint_pill(painter, QRectF(self.rect()), self.text(), colour)


class Meter(QWidget):
    """A short bar, filled to a share. `colour` names one of the theme's."""

    def __init__(self, share: float, colour: str = "accent") -> None:
        super().__init__()
        self._share, self._colour = share, colour
        self.setFixedSize(44, 16)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme().colours
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for ink, share in (colours.line, 1), (getattr(colours, self._colour), self._share):
                painter.setBrush(QColor(ink))
                painter.drawRoundedRect(QRectF(0, 6, max(4, self.width() * share), 4), 2, 2)


class Caution(QFrame):
    """A warning on an amber ground. With nothing to say, it takes no room."""

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("caution")
        self._words = label(wrap=True, selectable=True)
        self.setLayout(column(self._words, margins=(10, 8)))
        self.hide()

    def say(self, text: str) -> None:
        self._words.setText(text)
        self.setVisible(bool(text))


class Elided(QLabel):
    """One line that gives up its end, or its middle, when there is no room."""

    def __init__(self, text: str = "", *, tone: str = "", middle: bool = False) -> None:
        super().__init__()
        self._mode = elision(middle=middle)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setProperty("tone", tone)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            _paint_elided(painter, self.contentsRect(), self.text(), self._mode)


def _paint_elided(
    painter: QPainter, rect: QRect, text: str, mode: Qt.TextElideMode = Qt.TextElideMode.ElideRight
) -> None:
    text = painter.fontMetrics().elidedText(text, mode, rect.width() + 1)
    painter.drawText(rect, LEFT | Qt.TextFlag.TextSingleLine, text)


class KeyButton(Button):
    """A button for an action, with the action's key shown faintly beside its name."""

    _GAP = 7

    def __init__(self, action: QAction, text: str = "", *, primary: bool = False) -> None:
        super().__init__(text or action.iconText())
        key = action.shortcut()
        self._key = key_text(key)
        self.setProperty("primary", primary)
        self.setToolTip(action.toolTip())
        self.setEnabled(action.isEnabled())
        self.clicked.connect(action.trigger)
        action.enabledChanged.connect(self.setEnabled)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(self._key_width(), 0)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        option = QStyleOptionButton()
        self.initStyleOption(option)
        colours = theme().colours
        ink = colours.on_accent if self.property("primary") else colours.text
        width = self.fontMetrics().horizontalAdvance(self.text()) + self._key_width()
        rect = QRectF((self.width() - width) / 2, 0, width + 1, self.height())
        with QPainter(self) as painter:
            self.style().drawControl(
                QStyle.ControlElement.CE_PushButtonBevel, option, painter, self
            )
            painter.setPen(QColor(ink if self.isEnabled() else colours.dim))
            painter.drawText(rect, LEFT, self.text())
            painter.setOpacity(0.72)
            painter.setFont(font(0.86))
            painter.drawText(rect.translated(0, 0.5), RIGHT, self._key)

    def _key_width(self) -> int:
        width = QFontMetrics(font(0.86)).horizontalAdvance(self._key)
        return width + self._GAP if self._key else 0


class RowButton(Button):
    """A whole row that can be clicked: a text and its icon, between a dim prefix and suffix.

    It paints them itself, since rows come by the dozen and each label would have to be styled.
    """

    _MARGIN, _GAP, _MARK = 5, 6, 16

    def __init__(
        self,
        text: str,
        *,
        prefix: str = "",
        suffix: str = "",
        mark: QIcon | None = None,
        dim: bool = False,
        middle: bool = False,
    ) -> None:
        super().__init__()
        self.words = prefix, text, suffix
        self._mark, self._dim = mark, dim
        self._mode = elision(middle=middle or "/" in text)
        self.setAccessibleName(f"{prefix} {text}".strip())
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        (prefix, text, suffix), colours = self.words, theme().colours
        room = self.rect().adjusted(self._MARGIN, 0, -self._MARGIN, 0)
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.dim))
            if prefix:
                width = self.fontMetrics().horizontalAdvance("superseded by ")
                _paint_elided(painter, QRect(room.topLeft(), QSize(width, room.height())), prefix)
                room.setLeft(room.left() + width + self._GAP)
            if self._mark:
                self._mark.paint(painter, QRect(room.topLeft(), QSize(self._MARK, room.height())))
                room.setLeft(room.left() + self._MARK + self._GAP)
            if suffix:
                painter.setFont(font(0.9))
                painter.drawText(room, RIGHT, suffix)
                room.adjust(0, 0, -painter.fontMetrics().horizontalAdvance(suffix) - self._GAP, 0)
                painter.setFont(self.font())
            if self.isEnabled() and not self._dim:
                painter.setPen(QColor(colours.text))
            _paint_elided(painter, room, text, self._mode)

    def sizeHint(self) -> QSize:
        return QSize(0, max(self.fontMetrics().height(), self._MARK) + 9)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()


class Slot(QWidget):
    """A place whose content is built anew only when what it shows has changed.

    So a live update leaves focus, selected text and open rows alone wherever it can.
    """

    def __init__(self, *, recolours: bool = False) -> None:
        """Content that `recolours` itself is kept when the theme changes."""
        super().__init__()
        self._recolours = recolours
        self._colours = theme().colours
        self._layout = column()
        self._shown: object = None
        self._content: QWidget | None = None
        self.setLayout(self._layout)
        self.hide()

    def clear(self) -> None:
        self.fill(None, QWidget)

    def fill(self, shown: object, build: Callable[[], QWidget]) -> None:
        """With nothing to be `shown`, the slot takes no room."""
        shown, colours = shown or None, theme().colours
        same = shown is self._shown or shown == self._shown
        if same and (self._recolours or colours == self._colours):
            return
        self._shown, self._colours = shown, colours
        # New content takes a moment to find its height, and the page would scroll meanwhile.
        self.setMinimumHeight(self.height() if same and shown else 0)
        if self.isVisible():
            self._release_height()
        focused = [_name(one) for one in self._stops() if one.hasFocus()]
        if self._content:
            self._content.hide()
            self._content.deleteLater()
        self._content = build() if shown else None
        if self._content:
            self._layout.addWidget(self._content)
            self._content.show()
        self.setVisible(bool(shown))
        stops = self._stops() if focused else []
        if heir := next((one for one in stops if _name(one) and _name(one) in focused), None):
            heir.setFocus()

    def showEvent(self, event: QShowEvent) -> None:
        self._release_height()

    def _release_height(self) -> None:
        if self.minimumHeight():
            QTimer.singleShot(_SETTLING_MS, self, lambda: self.setMinimumHeight(0))

    def _stops(self) -> list[QWidget]:
        """Where Tab stops in the content."""
        return [
            one
            for one in (self._content.findChildren(QWidget) if self._content else ())
            if one.focusPolicy() & Qt.FocusPolicy.TabFocus and self.isAncestorOf(one)
        ]


def _name(widget: QWidget) -> str:
    return widget.accessibleName() or widget.property("text") or ""


class Stack(QStackedWidget):
    """It needs only the room of the page on show. Qt's own needs that of its largest."""

    def turn_to(self, page: QWidget) -> None:
        for other in filter(None, map(self.widget, range(self.count()))):
            policy = QSizePolicy.Policy.Preferred if other is page else QSizePolicy.Policy.Ignored
            other.setSizePolicy(policy, policy)
        self.setCurrentWidget(page)


class Snug(QScrollArea):
    """As tall as its content, so that what follows stays close. It scrolls where it must."""

    def __init__(self, content: QLayout) -> None:
        super().__init__(widgetResizable=True)
        self.setObjectName("scrolling")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self._page = box(content, "page")
        self.setWidget(self._page)
        self.keys = paging_keys(self, Qt.ShortcutContext.WidgetWithChildrenShortcut)
        """For whoever holds the focus to add."""

    def sizeHint(self) -> QSize:
        wrapped = self._page.heightForWidth(self.viewport().width())
        return QSize(0, wrapped if wrapped > 0 else self._page.sizeHint().height())

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Resize):
            self.updateGeometry()
        return super().eventFilter(watched, event)
