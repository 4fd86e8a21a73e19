"""Fonts, labels, actions and layouts. None of them reads the text it is given as markup."""

import html
from collections.abc import Callable
from functools import cache

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import (
    QAction,
    QFont,
    QFontDatabase,
    QIcon,
    QKeySequence,
)
from PySide6.QtWidgets import (
    QApplication,
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPlainTextEdit,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from memviz.bundled import RESOURCES

Part = QWidget | QLayout | None
"""In a row or a column, None is a stretch."""

Keys = str | QKeySequence.StandardKey

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@cache
def icon(name: str) -> QIcon:
    return QIcon(str(RESOURCES / "icons" / f"{name}.svg"))


def font(scale: float = 1, *, bold: bool = False, fixed: bool = False) -> QFont:
    """The system's font, at a multiple of its size."""
    base = QApplication.font()
    result = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont) if fixed else QFont(base)
    if base.pointSizeF() > 0:
        result.setPointSizeF(base.pointSizeF() * scale)
    else:
        result.setPixelSize(round(base.pixelSize() * scale))
    if bold:
        result.setWeight(QFont.Weight.DemiBold)
    return result


def heading_font() -> QFont:
    result = font(0.84, bold=True)
    result.setCapitalization(QFont.Capitalization.AllUppercase)
    result.setLetterSpacing(QFont.SpacingType.PercentageSpacing, 106)
    return result


def label(text: str = "", *, tone: str = "", wrap: bool = False) -> QLabel:
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setProperty("tone", tone)
    result.setWordWrap(wrap)
    if wrap:
        # One long word must not force its panel wider.
        result.setMinimumWidth(1)
    return result


def heading(text: str) -> QLabel:
    result = label(text, tone="heading")
    result.setFont(heading_font())
    return result


def title(text: str = "", scale: float = 1.4) -> QLabel:
    result = label(text, wrap=True)
    result.setFont(font(scale, bold=True))
    return result


def text_sheet(name: str, text: str = "") -> QPlainTextEdit:
    """Text to scroll through and copy from."""
    result = QPlainTextEdit(text, readOnly=True, tabChangesFocus=True)
    result.setAccessibleName(name)
    result.setFont(font(0.9, fixed=True))
    return result


def elision(*, middle: bool) -> Qt.TextElideMode:
    return Qt.TextElideMode.ElideMiddle if middle else Qt.TextElideMode.ElideRight


def tip(text: str) -> str:
    """A tooltip guesses whether it was given markup, so it is always given some."""
    return f"<qt>{html.escape(text).replace(chr(10), '<br>')}</qt>"


def literal(text: str) -> str:
    """For a button or a menu, where a lone ampersand would mark a mnemonic."""
    return text.replace("&", "&&")


def button(text: str, run: Callable[[], object], *, look: str = "") -> QPushButton:
    """`look` is `primary`, `quiet` or nothing."""
    result = QPushButton(literal(text))
    result.setAutoDefault(False)
    if look:
        result.setProperty(look, True)
    result.clicked.connect(lambda: run())
    return result


def remove_button(name: str, run: Callable[[], object]) -> QToolButton:
    result = QToolButton()
    result.setIcon(icon("close"))
    result.setToolTip(tip(name))
    result.setAccessibleName(name)
    result.setProperty("quiet", True)
    result.clicked.connect(lambda: run())
    return result


def make_action(
    parent: QObject,
    text: str,
    run: Callable[[], object],
    *keys: Keys,
    picture: str = "",
    tip: str = "",
) -> QAction:
    action = QAction(text, parent)
    action.setShortcuts(
        [
            binding
            for key in keys
            for binding in (
                [QKeySequence(key)] if isinstance(key, str) else QKeySequence.keyBindings(key)
            )
        ]
    )
    if picture:
        action.setIcon(icon(picture))
    action.setToolTip(tip)
    action.triggered.connect(lambda: run())
    return action


def row(*parts: Part, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, spacing, margins)


def column(*parts: Part, spacing: int = 8, margins: tuple[int, int] = (0, 0)) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, spacing, margins)


def box(layout: QLayout, name: str = "") -> QFrame:
    """A widget around a layout. `name` picks its look from the style sheet."""
    result = QFrame()
    result.setObjectName(name)
    result.setLayout(layout)
    return result


def scrolling(*parts: Part, spacing: int = 12) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setObjectName("scrolling")
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(box(column(*parts, None, spacing=spacing), "page"))
    return area


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet selects on."""
    widget.setProperty(name, value)
    widget.style().unpolish(widget)
    widget.style().polish(widget)
    widget.update()


def _fill(
    layout: QBoxLayout, parts: tuple[Part, ...], spacing: int, margins: tuple[int, int]
) -> QBoxLayout:
    layout.setSpacing(spacing)
    layout.setContentsMargins(*margins, *margins)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout
