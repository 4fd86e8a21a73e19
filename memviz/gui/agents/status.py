"""The status bar's word on agents: where they are served, and the last call."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QAction, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QStyle, QStyleOptionButton, QWidget

from memviz.gui.agents.feed import Feed
from memviz.gui.agents.wording import deed
from memviz.gui.endpoint import Endpoint
from memviz.gui.marks import mark_icon
from memviz.gui.parts import Button, literal, row, tip
from memviz.gui.session import Session
from memviz.gui.theme import theme
from memviz.model.text import shorten
from memviz.model.times import ago
from memviz.store.config import AgentMode

_TICK_MS = 20_000
_LONGEST_NAME = 24
_MODES = {AgentMode.READ: " · read-only", AgentMode.PROPOSE: " · proposals only"}


class AgentStatus(QWidget):
    def __init__(self, session: Session, endpoint: Endpoint, feed: Feed, activity: QAction) -> None:
        super().__init__()
        self._session = session
        self._endpoint = endpoint
        self._feed = feed
        self.last_call = _Item(activity)
        self.last_call.setToolTip("Show or hide the activity")
        self.serving = _Item(endpoint.connect_agent)
        self.setLayout(row(self.last_call, self.serving, spacing=2))
        clock = QTimer(self, interval=_TICK_MS)
        for signal in endpoint.changed, feed.changed, theme().changed, clock.timeout:
            signal.connect(self._update)
        session.updated.connect(self._update)
        clock.start()
        self._update()

    def _update(self) -> None:
        address, trouble, colours = self._endpoint.address, self._endpoint.trouble, theme().colours
        if address:
            text, colour = f"Serving agents on {address}", colours.fresh
        else:
            text, colour = "Not serving agents" if trouble else "Connect an agent", colours.expired
        mode = _MODES.get(self._session.view.config.agents, "") if self._session.ready else ""
        self.serving.setText(literal(text + mode))
        self.serving.setIcon(mark_icon(colours.stale if trouble else colour))
        self.serving.setToolTip(tip(trouble or "Connect an agent"))
        self.last_call.setVisible(bool(self._feed.accesses))
        for last in self._feed.accesses[-1:]:
            agent = shorten(last.agent, _LONGEST_NAME)
            self.last_call.setText(literal(f"{agent} {deed(last)} {ago(last.time)}"))


class _Item(Button):
    """It gives up its end to a message or a job's progress, which must not widen the window."""

    def __init__(self, action: QAction) -> None:
        super().__init__()
        self.setObjectName("statusItem")
        self.setProperty("quiet", True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.clicked.connect(action.trigger)

    def minimumSizeHint(self) -> QSize:
        return QSize(3 * self.fontMetrics().height(), self.sizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        option, metrics = QStyleOptionButton(), self.fontMetrics()
        self.initStyleOption(option)
        if (lack := self.sizeHint().width() - self.width()) > 0:
            room = metrics.horizontalAdvance(self.text()) - lack
            option.text = metrics.elidedText(self.text(), Qt.TextElideMode.ElideRight, room)
        with QPainter(self) as painter:
            self.style().drawControl(QStyle.ControlElement.CE_PushButton, option, painter, self)
