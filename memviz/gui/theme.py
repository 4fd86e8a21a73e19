"""Colours, and the palette and style sheet that follow from them."""

import tomllib
from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from memviz.bundled import RESOURCES
from memviz.model.states import Freshness

_THEMES = RESOURCES / "themes"


@dataclass(frozen=True, slots=True)
class Colours:
    canvas: str
    sidebar: str
    panel: str
    raised: str
    line: str
    text: str
    dim: str
    accent: str
    on_accent: str
    selection: str
    fresh: str
    drifted: str
    stale: str
    broken: str
    expired: str
    conflict: str

    def of(self, freshness: Freshness) -> str:
        return str(getattr(self, freshness.value))


def blend(top: str, bottom: str, share: float) -> str:
    """The colour of `top` laid over `bottom` with an opacity of `share`."""
    one, other = QColor(top), QColor(bottom)
    channels = (one.red(), other.red()), (one.green(), other.green()), (one.blue(), other.blue())
    red, green, blue = (round(a * share + b * (1 - share)) for a, b in channels)
    return QColor(red, green, blue).name()


class Theme(QObject):
    """The application's look. Widgets that paint read `colours`, and repaint on `changed`."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        tables = tomllib.loads((_THEMES / "colours.toml").read_text(encoding="utf-8"))
        self._colours = {name: Colours(**table) for name, table in tables.items()}
        self._sheet = Template((_THEMES / "window.qss").read_text(encoding="utf-8"))
        self.choice = "system"
        QApplication.setStyle("Fusion")
        QApplication.styleHints().colorSchemeChanged.connect(self._apply)
        self._apply()

    @property
    def dark(self) -> bool:
        if self.choice == "system":
            return QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        return self.choice == "dark"

    @property
    def colours(self) -> Colours:
        return self._colours["dark" if self.dark else "light"]

    def ink(self, colour: str) -> str:
        """A mark's colour, made dark enough for small text on a light or tinted ground."""
        return colour if self.dark else blend(colour, "#000000", 0.74)

    def choose(self, choice: str) -> None:
        """Switch to `light`, `dark` or `system`."""
        if choice != self.choice:
            self.choice = choice
            self._apply()

    def _apply(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        colours = self.colours
        application.setPalette(_palette(colours))
        application.setStyleSheet(
            self._sheet.substitute(
                asdict(colours),
                hover=blend(colours.text, colours.sidebar, 0.07),
                faint=blend(colours.dim, colours.sidebar, 0.55),
                warning=blend(colours.stale, colours.canvas, 0.14),
                danger=blend(colours.broken, colours.canvas, 0.14),
                dispute=blend(colours.conflict, colours.panel, 0.1),
                tick=(_THEMES / f"tick-{'dark' if self.dark else 'light'}.svg").as_posix(),
                icons=(RESOURCES / "icons").as_posix(),
            )
        )
        self.changed.emit()


@cache
def theme() -> Theme:
    return Theme()


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.raised), QColor(colours.sidebar))
    for roles, colour in (
        ((role.Base,), colours.canvas),
        ((role.AlternateBase, role.ToolTipBase), colours.raised),
        ((role.Text, role.WindowText, role.ButtonText, role.ToolTipText), colours.text),
        ((role.PlaceholderText,), colours.dim),
        ((role.Highlight, role.Link, role.Accent), colours.accent),
        ((role.HighlightedText,), colours.on_accent),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in role.Text, role.WindowText, role.ButtonText:
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(colours.dim))
    return palette
