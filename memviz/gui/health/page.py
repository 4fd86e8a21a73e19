"""The Health page: the figures, the entries behind one of them, or the replay."""

from collections.abc import Callable, Mapping, Set
from datetime import date

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QHideEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QProgressBar, QWidget

from memviz.actions.health.figure import Figure
from memviz.actions.health.past import replay
from memviz.actions.health.present import assess
from memviz.actions.memory import View
from memviz.freshness.past import day_of
from memviz.gui.commands import Commands
from memviz.gui.health.gauge import Gauge
from memviz.gui.health.listing import Listing
from memviz.gui.health.overview import QUESTION, Overview
from memviz.gui.health.replay import Replay
from memviz.gui.parts import box, button, column, label, row, title
from memviz.gui.session import Page, Session
from memviz.gui.widgets import Stack
from memviz.model.entry import EntryId
from memviz.recall.served import Served


class Waiting(QFrame):
    """In place of what is still being worked out, or could not be."""

    def __init__(self, retry: Callable[[], None]) -> None:
        super().__init__()
        self._title, self._detail = title(), label(tone="dim", wrap=True, selectable=True)
        self._bar = QProgressBar(textVisible=False, maximum=0)
        self._bar.setAccessibleName("Progress")
        self._retry = button("Try again", retry, look="primary")
        words = box(
            column(self._title, self._detail, self._bar, row(self._retry, None), spacing=12)
        )
        words.setFixedWidth(64 * self.fontMetrics().averageCharWidth())
        self.setLayout(column(None, row(None, words, None), None, None))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)

    def say(self, heading: str, detail: str, *, failed: bool) -> None:
        self._title.setText(heading)
        self._detail.setText(detail)
        self._bar.setVisible(not failed)
        self._retry.setVisible(failed)
        self.setFocusProxy(self._retry if failed else None)  # type: ignore[arg-type]

    def show_progress(self, _: str, done: int, total: int) -> None:
        self._bar.setRange(0, total)
        self._bar.setValue(done)


class HealthPage(Stack):
    menu_requested = Signal(QPoint)
    connect_requested = Signal()
    turned = Signal()
    """`inspected` may have changed."""

    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self.setObjectName("canvas")
        self._session = session
        self._present = Gauge(session, "Summing up the memory", assess, self)
        self._past = Gauge(
            session, "Reading history", lambda m, view, _, told: replay(m, view, told), self
        )
        self._replaying = False
        self._narrowing = session.narrowing
        self._view: View | None = None
        self._today = date.min
        self._opener: QWidget | None = None
        self._waiting = Waiting(self._retry)
        self.overview = Overview(self.show_replay, self._past.forget)
        self.listing = Listing(session, commands, self.back)
        self.replay = Replay(session, commands, self.back)
        for part in self._waiting, self.overview, self.listing, self.replay:
            self.addWidget(part)

        self.overview.chosen.connect(self._open)
        self.overview.review_requested.connect(lambda: session.turn_to(Page.REVIEW))
        self.overview.connect_requested.connect(self.connect_requested)
        self.replay.listed.connect(self._open)
        self.listing.menu_requested.connect(self.menu_requested)
        self._present.changed.connect(self._show_present)
        self._past.changed.connect(self._show_past)
        for gauge in self._present, self._past:
            gauge.jobs.progressed.connect(self._waiting.show_progress)
        self._past.jobs.progressed.connect(self.overview.show_progress)
        session.opened.connect(self._forget)
        session.reloaded.connect(self._follow)
        for signal in session.logged, session.updated:
            signal.connect(self._present.refresh)
        session.selection_changed.connect(self.turned)
        session.narrowed.connect(self._follow_filter)
        self._follow()
        self._show_past()

    @property
    def idle(self) -> bool:
        return self._present.idle and self._past.idle and self.replay.idle

    @property
    def inspected(self) -> bool:
        """A key must not act on an entry that is out of sight."""
        return self.listing.figure is not None or bool(self._session.selection)

    def show_replay(self) -> None:
        self._leave_listing()
        self._replaying = True
        self._turn()

    def back(self) -> None:
        if self.listing.figure is None:
            self._replaying = False
        opener, self._opener = self._opener, None
        self._leave_listing()
        self._turn()
        if opener and opener.isVisible():
            opener.setFocus()

    def successor(self, leaving: Set[EntryId]) -> EntryId | None:
        return self.listing.successor(leaving)

    def stop(self) -> None:
        self._present.close()
        self._past.close()
        self.replay.stop()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not event.spontaneous() and self.listing.figure is None:
            self._session.select(())
        self._watch()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._watch()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.back()
        else:
            super().keyPressEvent(event)

    def _follow(self) -> None:
        session = self._session
        if not session.ready:
            return
        before, view, today = self._view, session.view, day_of(session.now)
        changes = _changes(before, view) if before else []
        # The words of what was purged, made private or locked go now, not with the next reading.
        if any(_readable(old) and not _readable(new) for old, new in changes):
            self._forget()
        self._present.refresh()
        # An agent's read changes the view, but not the past.
        same = before and (before.config, self._today) == (view.config, today)
        if not same or any(_standing(old) != _standing(new) for old, new in changes):
            self._past.refresh()
        self._view, self._today = view, today

    def _follow_filter(self) -> None:
        """The figures are about the whole memory, so a search shows its results in the list."""
        before, self._narrowing = self._narrowing, self._session.narrowing
        if self.isVisible() and self._narrowing and self._narrowing != before:
            self._session.turn_to(Page.LIST)

    def _forget(self) -> None:
        self._leave_listing()
        self._view = None
        self._past.forget()
        self._present.forget()

    def _retry(self) -> None:
        (self._present if self._present.failure else self._past).forget()

    def _watch(self) -> None:
        self._present.watch(self.isVisible())
        # The figures come first, since the past takes far longer.
        self._past.watch(self.isVisible() and self._present.value is not None)

    def _show_present(self) -> None:
        if health := self._present.value:
            self.overview.show_health(health)
        self._watch()
        self._turn()

    def _show_past(self) -> None:
        self.overview.show_past(self._past.value, self._past.failure)
        self.replay.show_past(self._past.value)
        self._turn()

    def _open(self, target: Figure | date) -> None:
        then: Mapping[EntryId, Served] = {}
        if isinstance(target, date):
            if not (past := self._past.value):
                return
            then = past.on(target) if target != past.days[-1].day else {}
            target = past.doubted_on(target)
        self._opener = self.focusWidget()
        self._session.select(())
        self.listing.show_figure(target, then)
        self._turn()
        self.listing.begin()

    def _leave_listing(self) -> None:
        self.listing.clear()
        if self.isVisible():
            self._session.select(())

    def _turn(self) -> None:
        present, past = self._present, self._past
        # A list shows nothing of the past, and each verdict there would have it worked out again.
        past.hold(self.listing.figure is not None)
        part: QWidget = self._waiting
        if self.listing.figure is not None:
            part = self.listing
        elif present.failure:
            self._waiting.say("The memory could not be summed up", present.failure, failed=True)
        elif not self._replaying:
            self._waiting.say(QUESTION, "Summing up the memory…", failed=False)
            part = self.overview if present.value else part
        elif past.failure:
            self._waiting.say("The past could not be worked out", past.failure, failed=True)
        else:
            detail = "Checking each day's entries against that day's code…"
            self._waiting.say("Working out the past", detail, failed=False)
            part = self.replay if past.value else part
        focused = self.isAncestorOf(self.window().focusWidget()) or self.hasFocus()
        changed = part is not self.currentWidget()
        self.turn_to(part)
        self.setFocusProxy(part)
        if focused and changed:
            part.setFocus()
        self.turned.emit()


def _changes(before: View, after: View) -> list[tuple[Served | None, Served | None]]:
    ids = after.entries.differing(before.entries) | after.trash.differing(before.trash)
    return [
        (before.entries.get(e) or before.trash.get(e), after.entries.get(e) or after.trash.get(e))
        for e in ids
    ]


def _readable(served: Served | None) -> bool:
    return bool(served and not served.record.locked)


def _standing(served: Served | None) -> object:
    return served and (served.record.heads, served.freshness, served.confirmed, _readable(served))
