"""Where the window shows how syncing stands: the button, the status bar and a banner."""

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QAction, QColor, QFontMetrics, QPainter, QPaintEvent
from PySide6.QtWidgets import QPushButton, QStyle, QStyleOptionButton, QWidget

from memviz.gui.banners import strip
from memviz.gui.catalogue import key_text
from memviz.gui.parts import LEFT, button, font, tip
from memviz.gui.sync.control import Sync
from memviz.gui.team import wording as team_wording
from memviz.gui.theme import theme
from memviz.gui.widgets import Elided, Slot, paint_pill
from memviz.model.times import ago

_EDGE = 8


class SyncButton(QPushButton):
    """With what waits for the team each way, and the pending pointers in a pill.

    A right click offers the rest of the menu.
    """

    def __init__(self, sync: Sync) -> None:
        super().__init__(sync.now.icon(), " Sync")
        self._sync = sync
        self.pill = self.arrows = ""
        self.setAccessibleName("Sync")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.addActions(list[QAction](sync.menu_items))
        self.clicked.connect(sync.now.trigger)
        sync.changed.connect(self._follow)
        self._follow()

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(self._arrows_width() + self._pill_width(), 0)

    def minimumSizeHint(self) -> QSize:
        return self.sizeHint()

    def paintEvent(self, event: QPaintEvent) -> None:
        option, element = QStyleOptionButton(), QStyle.ControlElement
        self.initStyleOption(option)
        width, height = self._pill_width(), self.fontMetrics().height() + 1
        with QPainter(self) as painter:
            self.style().drawControl(element.CE_PushButtonBevel, option, painter, self)
            option.rect = self.rect().adjusted(0, 0, -width - self._arrows_width(), 0)
            self.style().drawControl(element.CE_PushButtonLabel, option, painter, self)
            painter.setPen(QColor(theme().colours.dim))
            painter.drawText(
                self.rect().adjusted(option.rect.width() - _EDGE, 0, 0, 0), LEFT, self.arrows
            )
            if self.pill:
                colours = theme().colours
                area = QRectF(
                    self.width() - width - _EDGE, (self.height() - height) / 2, width, height
                )
                colour = colours.broken if self.pill == "!" else colours.accent
                paint_pill(painter, area, self.pill, colour)

    def _arrows_width(self) -> int:
        return self.fontMetrics().horizontalAdvance(f"{self.arrows} ") if self.arrows else 0

    def _pill_width(self) -> int:
        width = QFontMetrics(font(0.88, bold=True)).horizontalAdvance(self.pill)
        return width + 14 if self.pill else 0

    def _follow(self) -> None:
        sync, overview = self._sync, self._sync.pending.overview
        pending = overview and overview.pending
        troubled = overview is not None and (not pending or pending.failed)
        self.pill = f"{len(sync.pending.items):,}" if sync.pending.items else "!" * troubled
        if not sync.jobs.idle:
            state = "Syncing…"
        else:
            state = pending.line if pending else overview.refusal if overview else ""
        team = sync.team.state.overview if sync.team.state.shared else None
        self.arrows = team_wording.arrows(team) if team else ""
        if team and sync.jobs.idle:
            state = f"{state}\n{team_wording.waiting(team)}".strip()
        others = "the decision records" + ", then the team" * bool(team)
        key = key_text(sync.now.shortcut())
        self.setToolTip(tip(f"Sync with {others} ({key})\n{state}".strip()))
        self.setAccessibleDescription(state)
        self.setEnabled(sync.now.isEnabled())
        self.updateGeometry()
        self.update()


class SyncAge(Elided):
    def __init__(self, sync: Sync) -> None:
        super().__init__(tone="dim")
        self._pending, self._team = sync.pending, sync.team.state
        # That comes at least once a minute.
        sync.pending.changed.connect(self._follow)
        self._team.changed.connect(self._follow)
        self.hide()

    def _follow(self) -> None:
        moment = self._pending.overview and self._pending.overview.state.last_sync
        synced = "Records synced" if self._team.shared else "Synced"
        self.setText(f"{synced} {ago(moment)}" if moment else "")
        self.setVisible(bool(moment))


class SyncBanner(Slot):
    def __init__(self, sync: Sync) -> None:
        super().__init__()
        self._sync = sync
        sync.changed.connect(self._follow)

    def _follow(self) -> None:
        sync = self._sync
        self.fill(sync.failure and (sync.failure, sync.last is None), self._build)

    def _build(self) -> QWidget:
        sync = self._sync
        return strip(
            sync.failure,
            button("Try again", sync.try_again),
            *([button("Details", sync.details.trigger)] if sync.last else []),
            button("Dismiss", sync.dismiss),
            failure=True,
        )
