"""What the window shows in place of a page: with no repository open, or no memory in it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QWidget

from memviz.actions.connect_clients import CLIENTS
from memviz.gui.importing.control import Importing
from memviz.gui.importing.first_run import FirstRun
from memviz.gui.importing.picker import Ticks
from memviz.gui.parts import Part, box, button, column, icon, label, row, title
from memviz.gui.session import Page, Session
from memviz.gui.sync.pending import Pending
from memviz.gui.widgets import Slot
from memviz.model.text import count_entries


class Welcome(QFrame):
    def __init__(
        self,
        session: Session,
        pending: Pending,
        importing: Importing,
        *,
        new: QAction,
        choose: QAction,
        demo: QAction,
    ) -> None:
        super().__init__()
        self.setObjectName("canvas")
        self._session = session
        self._pending = pending
        self._importing = importing
        self._ticks = Ticks()
        self._new, self._choose, self._demo = new, choose, demo
        self._slot = Slot()
        self._slot.setFixedWidth(96 * self.fontMetrics().averageCharWidth())
        self._absent = label()
        self._notice = box(row(self._absent, margins=(16, 10)), "card")
        self._notice.setFixedWidth(self._slot.maximumWidth())
        middle = column(self._notice, self._slot, spacing=16)
        layout = column(None, row(None, middle, None), None, margins=(0, 12))
        layout.setStretch(0, 2)
        layout.setStretch(2, 3)
        area = QScrollArea(widgetResizable=True)
        area.setObjectName("scrolling")
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        area.setWidget(box(layout, "page"))
        self.setLayout(column(area))
        session.status_changed.connect(self._update)
        session.opened.connect(self._ticks.reset)
        for signal in session.status_changed, session.page_changed:
            signal.connect(self._explain_page)
        self._update()
        self._explain_page()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self.window().focusWidget():
            self.setFocus()

    def _explain_page(self) -> None:
        """Otherwise the key for a page would seem to do nothing."""
        page = self._session.page
        what = (
            "Health and its replay have"
            if page is Page.HEALTH
            else f"The {page.capitalize()} page has"
        )
        self._absent.setText(f"{what} nothing to show yet.")
        self._notice.setVisible(self._session.ready and page is not Page.GRAPH)

    def _update(self) -> None:
        session = self._session
        if session.entries:
            return
        state = session.folder, session.ready, session.failure, len(session.proposed)
        focused = self.window().focusWidget()
        had_focus = focused is self or self.isAncestorOf(focused)
        self._slot.fill(state, self._build)
        # A button that goes hands the focus to whatever is next in the window.
        if had_focus and (focused is self or not focused.isVisibleTo(self)):
            self.setFocus()

    def _build(self) -> QWidget:
        session, name = self._session, self._session.folder.name
        choose = button("Open another repository…", self._choose.trigger)
        if session.blank:
            first = button("Open a repository…", self._choose.trigger, look="primary")
            return self._page(
                "Welcome to memviz",
                "See what your coding agents believe about a repository, and put it right.",
                row(first, button("Try the demo", self._demo.trigger), None),
                focus=first,
            )
        if session.proposed:
            review = button("Review", lambda: session.turn_to(Page.REVIEW), look="primary")
            return self._page(
                f"Agents have proposed {count_entries(len(session.proposed))}",
                "Nothing is remembered until you accept it.",
                row(review, None),
                focus=review,
            )
        if session.ready:
            return self._page(
                f"{name} has no memory yet",
                "memviz shows what agents believe about the code, and flags what it has disproved.",
                column(
                    FirstRun(self._importing, self._pending, self._ticks),
                    self._how_to_connect(),
                    spacing=10,
                ),
                row(
                    button("Write the first entry", self._new.trigger),
                    button("Try the demo", self._demo.trigger),
                    choose,
                    None,
                ),
            )
        if session.failure:
            again = button("Try again", lambda: session.open(session.folder), look="primary")
            return self._page(
                f"{name} could not be opened",
                session.failure,
                row(again, choose, None),
                focus=again,
            )
        return self._page(
            f"Opening {name}…", "Reading its memory and checking it against the code."
        )

    def _page(self, headline: str, text: str, *more: Part, focus: QWidget | None = None) -> QWidget:
        logo = QLabel()
        logo.setPixmap(icon("memviz").pixmap(QSize(48, 48), self.devicePixelRatioF()))
        body = label(text, tone="dim", wrap=True, selectable=True)
        logo.setAlignment(Qt.AlignmentFlag.AlignTop)
        head = row(logo, column(title(headline, 1.6), body, spacing=4), spacing=16)
        head.setStretch(1, 1)
        page = box(column(head, *more, spacing=16))
        self.setFocusProxy(focus)  # type: ignore[arg-type]  # None clears it.
        return page

    def _how_to_connect(self) -> QWidget:
        connect = self.window().findChild(QAction, "connect_agent")
        assert connect, "the window has an endpoint"
        names = ", ".join(client.name for client in CLIENTS.values())
        words = label(f"Set up {names} or any other MCP client.", wrap=True)
        line = row(
            words, button("Connect an agent…", connect.trigger), spacing=16, margins=(16, 10)
        )
        line.setStretch(0, 1)
        return box(line, "card")
