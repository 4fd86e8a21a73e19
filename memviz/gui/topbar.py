"""The bar across the top: which repository this is, the search box, and the main buttons."""

from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QColor, QKeyEvent, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QMenu, QPushButton

from memviz.gui.catalogue import key_text
from memviz.gui.facets import Narrowing
from memviz.gui.parts import RIGHT, font, icon, literal, row, tip
from memviz.gui.session import Session
from memviz.gui.theme import theme
from memviz.gui.widgets import Elided
from memviz.model.text import shorten

SEARCH_KEY = "Ctrl+K"

_TRIMMINGS = 42
"""The width of the search box's icon and margins."""
_SYNTAX = (
    'A task in plain words, or a filter:\nwords  a|b  -word  "a phrase"\n'
    "topic:  tag:  source:  trust:user  is:stale  since:7d  until:1d  link:ID"
)


class SearchBox(QLineEdit):
    left = Signal()
    """The user is done here, and wants the results."""

    def __init__(self, session: Session) -> None:
        super().__init__(placeholderText="Search, or describe a task to see what an agent gets")
        self.setObjectName("search")
        self._session = session
        self.setAccessibleName("Search")
        self.setToolTip(tip(_SYNTAX))
        self.setClearButtonEnabled(True)
        self.setAcceptDrops(False)
        self.addAction(icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.textEdited.connect(self._narrow)
        session.narrowed.connect(self._follow)

    def take_focus(self) -> None:
        self.setFocus()
        self.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._session.narrow(Narrowing())
            self.left.emit()
        elif event.key() in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.left.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        key = key_text(QKeySequence(SEARCH_KEY))
        needed = self.fontMetrics().horizontalAdvance(f"{self.placeholderText()} {key}")
        if not self.text() and not self.hasFocus() and needed + _TRIMMINGS <= self.width():
            with QPainter(self) as painter:
                painter.setPen(QColor(theme().colours.dim))
                painter.setFont(font(0.86))
                painter.drawText(self.rect().adjusted(0, 0, -12, 0), RIGHT, key)

    def _narrow(self, words: str) -> None:
        self._session.narrow(replace(self._session.narrowing, words=words))

    def _follow(self) -> None:
        if self.text() != self._session.narrowing.words:
            self.setText(self._session.narrowing.words)


class TopBar(QFrame):
    def __init__(
        self, session: Session, repositories: QMenu, buttons: dict[str, QAction], sync: QPushButton
    ) -> None:
        super().__init__()
        self.setObjectName("topbar")
        self._session = session
        self._name = QPushButton()
        self._name.setObjectName("repository")
        self._name.setProperty("quiet", True)
        self._name.setAccessibleName("Repository")
        self._name.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._name.setMenu(repositories)
        self._branch = Elided(tone="dim")
        self.search = SearchBox(session)

        layout = row(spacing=12, margins=(10, 7))
        layout.addLayout(row(self._name, self._branch, None, spacing=5), 1)
        layout.addWidget(self.search, 1)
        layout.addLayout(row(None, *(_button(*pair) for pair in buttons.items()), sync), 1)
        self.setLayout(layout)
        session.status_changed.connect(self._update)
        self._update()

    def _update(self) -> None:
        session = self._session
        name = "No repository" if session.blank else session.folder.name or str(session.folder)
        self._name.setText(literal(shorten(name, 32)))
        self._name.setToolTip(tip(str(session.folder)))
        self._branch.setText(session.view.branch or "" if session.ready else "")
        self.search.setEnabled(session.ready)


def _button(text: str, action: QAction) -> QPushButton:
    button = QPushButton(action.icon(), f" {text}")
    button.setAccessibleName(text)
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.setToolTip(f"{action.toolTip()} ({key_text(action.shortcut())})")
    button.setEnabled(action.isEnabled())
    button.clicked.connect(action.trigger)
    action.enabledChanged.connect(button.setEnabled)
    return button
