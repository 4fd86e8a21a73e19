"""Fonts, labels, actions and layouts. None of them reads the text it is given as markup."""

import html
from collections.abc import Callable
from functools import cache, partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import (
    QAction,
    QFont,
    QFontDatabase,
    QIcon,
    QKeyEvent,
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
    QScrollBar,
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


def label(
    text: str = "", *, tone: str = "", wrap: bool = False, selectable: bool = False
) -> QLabel:
    result = QLabel()
    result.setTextFormat(Qt.TextFormat.PlainText)
    result.setText(text)
    result.setProperty("tone", tone)
    result.setWordWrap(wrap)
    if wrap:
        # One long word must not force its panel wider.
        result.setMinimumWidth(1)
    if selectable:
        result.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return result


def rest(total: int, shown: int) -> list[QWidget]:
    """The line that ends a list, if it was cut short."""
    return [label(f"and {total - shown:,} more", tone="dim")] if total > shown else []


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


class Button(QPushButton):
    """While it has the focus, Return presses it, and not the default or a page's own Return.

    A click leaves the focus where it was, so only someone who has tabbed here meets that.
    """

    def __init__(self, text: str = "") -> None:
        super().__init__(text, autoDefault=False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def event(self, event: QEvent) -> bool:
        if not (isinstance(event, QKeyEvent) and _is_return(event)):
            return super().event(event)
        event.accept()
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            self.click()
        return True


def _is_return(event: QKeyEvent) -> bool:
    plain = not event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier
    return plain and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)


def button(text: str, run: Callable[[], object], *, look: str = "") -> QPushButton:
    """`look` is `primary`, `grave` for what cannot be undone, `quiet` or nothing."""
    result = Button(literal(text))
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


def well(rows: QWidget, *, width: int = 0) -> QFrame:
    """A frame around a list. `width` is in characters."""
    result = box(column(rows, margins=(4, 4)), "well")
    if width:
        result.setFixedWidth(width * rows.fontMetrics().averageCharWidth())
    return result


def scrolling(*parts: Part, spacing: int = 12) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setObjectName("scrolling")
    area.setAccessibleName("Scrolling page")
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(box(column(*parts, None, spacing=spacing), "page"))
    bar = area.verticalScrollBar()

    def follow() -> None:
        """Tab stops here only if there is something to scroll to."""
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus if bar.maximum() else Qt.FocusPolicy.NoFocus)

    bar.rangeChanged.connect(follow)
    follow()
    return area


def paging_keys(area: QScrollArea, context: Qt.ShortcutContext) -> list[QAction]:
    """For an area that the focus may be outside of."""
    bar, turn = area.verticalScrollBar(), QScrollBar.SliderAction
    steps = {"Alt+Down": turn.SliderPageStepAdd, "Alt+Up": turn.SliderPageStepSub}
    keys = [make_action(area, "", partial(bar.triggerAction, steps[key]), key) for key in steps]
    for action in keys:
        action.setShortcutContext(context)
    return keys


def restyle(widget: QWidget, name: str, value: object) -> None:
    """Change a property that the style sheet selects on."""
    if widget.property(name) == value:
        return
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
