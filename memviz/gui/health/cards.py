"""The pieces that the overview is made of."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPointF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QWidget

from memviz.actions.health.figure import Figure
from memviz.gui.health.bars import ink
from memviz.gui.parts import (
    LEFT,
    Part,
    button,
    column,
    font,
    heading,
    icon,
    label,
    literal,
    row,
    tip,
)
from memviz.gui.theme import theme


class FigureButton(QPushButton):
    """A few words that open a figure's entries."""

    chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.figure = Figure("", ())
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(lambda: self.chosen.emit(self.figure))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.click()
        else:
            super().keyPressEvent(event)


class Link(FigureButton):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("quiet", True)
        self.hide()

    def show_figure(self, figure: Figure, text: str) -> None:
        self.figure = figure
        self.setText(literal(text))
        self.setVisible(bool(figure))


class Tile(FigureButton):
    """One large number. It wears its colour only while it is not zero."""

    def __init__(self, caption: str, colour: str, meaning: str) -> None:
        super().__init__()
        self._caption, self._colour, self._number = caption, colour, 0
        self.setToolTip(tip(meaning))
        self.setAccessibleDescription(meaning)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def show_figure(self, figure: Figure, number: int | None = None) -> None:
        self.figure, self._number = figure, len(figure) if number is None else number
        self.setAccessibleName(f"{self._caption}, {self._number:,}")
        self.update()

    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self._caption) + 30, 3 * metrics.height() + 22)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        colours, area = theme().colours, self.rect().adjusted(15, 9, -8, -10)
        line = self.fontMetrics().height()
        caption = self.fontMetrics().elidedText(
            self._caption, Qt.TextElideMode.ElideRight, area.width()
        )
        with QPainter(self) as painter:
            painter.setPen(QColor(colours.dim))
            painter.drawText(area.adjusted(0, area.height() - line, 0, 0), LEFT, caption)
            painter.setFont(font(1.9, bold=True))
            painter.setPen(QColor(ink(self._colour) if self._number else colours.dim))
            painter.drawText(area.adjusted(0, 0, 0, -line), LEFT, f"{self._number:,}")


class Dot(QWidget):
    def __init__(self, colour: str, size: int = 8) -> None:
        super().__init__()
        self.colour = colour
        self.setFixedSize(size + 2, size + 2)

    def paintEvent(self, event: QPaintEvent) -> None:
        middle = self.width() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(ink(self.colour)))
            painter.drawEllipse(QPointF(middle, middle), middle - 1, middle - 1)


def back_button(back: Callable[[], None]) -> QPushButton:
    result = button(" Health", back)
    result.setIcon(icon("arrow-left"))
    result.setAccessibleName("Back to Health")
    result.setToolTip("Back to the figures (Esc)")
    return result


def legend(key: Sequence[tuple[str, str]]) -> QWidget:
    """Each name with its colour."""
    result, layout = QWidget(), row(spacing=5)
    for name, colour in key:
        text = label(name, tone="dim")
        text.setFont(font(0.88))
        layout.addWidget(Dot(colour))
        layout.addWidget(text)
        layout.addSpacing(6)
    layout.addStretch()
    result.setLayout(layout)
    result.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return result


class Card(QFrame):
    """A heading, the finding in a sentence, what shows it, and how it is known."""

    def __init__(self, name: str, *parts: Part, action: QWidget | None = None) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(name)
        self._lead, self._note = label(wrap=True), label(tone="dim", wrap=True)
        self._note.setFont(font(0.88))
        caption = heading(name)
        caption.setMinimumHeight(self.fontMetrics().height() + 8)
        top = row(caption, None, *filter(None, [action]))
        self.setLayout(column(top, self._lead, *parts, None, self._note, margins=(16, 12)))
        self.say("")

    def say(self, lead: str, note: str = "") -> None:
        self._lead.setText(lead)
        self._note.setText(note)
        self._note.setVisible(bool(note))
