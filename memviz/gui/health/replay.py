"""The graph as it was on any day. Every entry keeps one place throughout, so only changes move."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QAction, QFocusEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QSlider, QWidget

from memviz.actions.health.changes import DayChange, day_changes
from memviz.actions.health.past import Past
from memviz.actions.health.use import spoken
from memviz.gui.commands import Commands
from memviz.gui.graph.layout import lay_out
from memviz.gui.graph.pane import GraphPane
from memviz.gui.graph.places import Place
from memviz.gui.health.cards import back_button
from memviz.gui.health.then import Then
from memviz.gui.health.trend import Trend, describe_day
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.marks import served_icon
from memviz.gui.parts import box, button, column, font, heading, label, row
from memviz.gui.row_list import Row, RowList
from memviz.gui.session import Page, Session
from memviz.gui.widgets import Caution
from memviz.model.entry import EntryId
from memviz.model.progress import Progress
from memviz.model.text import count
from memviz.recall.edges import Edge
from memviz.recall.served import Served

_FRAME_MS = 120
_MOST_FRAMES = 120


@dataclass(frozen=True, slots=True)
class Frame:
    past: Past
    day: date
    entries: Mapping[EntryId, Served]
    drawn: Mapping[EntryId, Served]
    """The same, each under its latest topic, which is where its place is."""
    edges: Sequence[Edge]
    places: Mapping[EntryId, Place]
    """For the entries of every day."""
    live_places: Mapping[EntryId, Place]
    """The graph's own, which `places` add to."""
    changes: Mapping[str, DayChange]


class Changes(RowList):
    def focusInEvent(self, event: QFocusEvent) -> None:
        """A row is all that can show where the keyboard is."""
        super().focusInEvent(event)
        tabbed = event.reason() in (
            Qt.FocusReason.TabFocusReason,
            Qt.FocusReason.BacktabFocusReason,
        )
        if tabbed and not self.selection:
            self.setCurrentIndex(self.model().index(0, 0))


class Replay(QWidget):
    listed = Signal(object)
    """The day whose entries in doubt are wanted."""

    def __init__(self, session: Session, commands: Commands, back: Callable[[], None]) -> None:
        super().__init__()
        self.frame: Frame | None = None
        self._session = session
        self._commands = commands
        self._past: Past | None = None
        self._live_places: Mapping[EntryId, Place] = {}
        self._chosen: EntryId | None = None
        self._asked: tuple[Past, date] | None = None
        self._jobs = JobQueue(self)
        self._player = QTimer(self, interval=_FRAME_MS)
        self.graph = GraphPane(self._jobs)
        self.graph.canvas.movable = False
        for action in self.graph.findChildren(QAction):
            # They would be ambiguous with the menu's. The canvas has keys of its own.
            action.setShortcuts([])
        self._then = Then(session, self._show_today)
        self._day, self._tally = label(), label(tone="dim", wrap=True)
        self._day.setFont(font(1.4, bold=True))
        self._list = button("List those in doubt", lambda: self.listed.emit(self.day), look="quiet")
        self._play = button("Play", self._toggle)
        self._play.setFixedWidth(self.fontMetrics().horizontalAdvance("Pause") + 34)
        self._failure = Caution()
        self._happened, self.changes = heading(""), Changes("What changed on this day")
        self.trend = Trend("Share of entries in doubt, by day", lines=4, ground="canvas")
        self.trend.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(7)
        self.slider.setAccessibleName("Day")
        self.trend.plot_item.hideAxis("left")
        self._arrange(back)

        self.slider.valueChanged.connect(self._show_day)
        self.slider.sliderPressed.connect(self._pause)
        self.trend.chosen.connect(self.go_to)
        self.graph.selected.connect(self._choose)
        self.changes.chosen.connect(self._choose)
        self.graph.activated.connect(self._show_today)
        self._player.timeout.connect(self._advance)
        self._jobs.changed.connect(self._continue)
        self._jobs.failed.connect(lambda _, why: self._failure.say(f"It cannot be drawn: {why}"))

    @property
    def idle(self) -> bool:
        return self._jobs.idle

    @property
    def day(self) -> date:
        assert self._past, "there is no past to show"
        return self._past.days[self.slider.value()].day

    def show_past(self, past: Past | None) -> None:
        """The slider stays on its day, or at the end."""
        at_end = not self._past or self.slider.value() == self.slider.maximum()
        day, self._past = date.max if at_end else self.day, past
        if not past:
            self._pause()
            self._jobs.cancel()
            self.frame = self._asked = None
            self.graph.set_places({})
            self.changes.fill([])
            self._choose([])
            return
        self.trend.show_days(past.days)
        self.slider.blockSignals(True)
        self.slider.setMaximum(len(past.days) - 1)
        self.slider.blockSignals(False)
        for control in self.slider, self._play:
            control.setEnabled(len(past.days) > 1)
        self.setFocusProxy(self.slider if len(past.days) > 1 else self.graph)
        self.go_to(day)

    def follow_places(self, places: Mapping[EntryId, Place]) -> None:
        """Put each entry where the live graph has it."""
        self._live_places, self._asked = places, None
        self._continue()

    def go_to(self, day: date) -> None:
        if self._past:
            self.slider.setValue((day - self._past.days[0].day).days)
            self._show_day()

    def stop(self) -> None:
        self._pause()
        self._jobs.close()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._continue()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._pause()

    def _arrange(self, back: Callable[[], None]) -> None:
        aside = label("The sidebar and status bar keep today's counts.", tone="dim", wrap=True)
        aside.setFont(font(0.88))
        words = column(self._day, self._tally, aside, spacing=4)
        top = row(back_button(back), None, self._list)
        # The entry that is being read gets its room first.
        self.changes.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.changes.setMinimumHeight(8 * self.fontMetrics().height())
        changes = column(self._happened, self.changes, spacing=4)
        changes.setStretchFactor(self.changes, 1)
        layout = column(top, words, self._failure, changes, self._then, spacing=14, margins=(12, 8))
        layout.setStretchFactor(changes, 1)
        panel = box(layout, "queue")
        panel.setFixedWidth(46 * self.fontMetrics().averageCharWidth())
        clock = row(self._play, column(self.trend, self.slider, spacing=0), margins=(12, 6))
        clock.setAlignment(self._play, Qt.AlignmentFlag.AlignBottom)
        picture = column(self.graph, clock, spacing=0)
        picture.setStretch(0, 1)
        self.setLayout(row(panel, picture, spacing=0))

    def _show_day(self) -> None:
        if not self._past:
            return
        number = self.slider.value()
        day = self._past.days[number]
        name = "Today" if number == self.slider.maximum() else spoken(day.day)
        self._day.setText(name)
        self._tally.setText(describe_day(day))
        self._list.setVisible(bool(day.doubted))
        self.slider.setAccessibleDescription(f"{name}: {describe_day(day)}")
        self.trend.point_at(number)
        self._continue()

    def _continue(self) -> None:
        """One day at a time, and then the one that the slider has reached."""
        past, last = self._past, self.frame
        if not (past and self.isVisible() and self._jobs.idle) or self._asked == (past, self.day):
            return
        self._asked = past, self.day
        day, edges, live = self.day, self._session.edges, self._live_places

        def work(progress: Progress) -> Frame:
            places = _places(past, edges, live, last, progress)
            return _frame(past, day, edges, places, live)

        self._jobs.start(Job("Drawing the day", work, self._draw))

    def _draw(self, frame: Frame) -> None:
        if not self.frame or frame.places is not self.frame.places:
            self.graph.set_places(frame.places)
        self.frame = frame
        self._failure.say("")
        self.graph.set_entries(frame.drawn, frame.edges)
        changes = frame.changes
        self._happened.setText(
            f"{count(len(changes), 'change') if changes else 'No change'} this day"
        )
        self.changes.setFocusPolicy(
            Qt.FocusPolicy.StrongFocus if changes else Qt.FocusPolicy.NoFocus
        )
        self.changes.fill_lazily(list(changes), lambda entry: _row(changes[entry]))
        self._choose([self._chosen] if self._chosen else [])

    def _choose(self, entries: list[EntryId]) -> None:
        self._chosen = entries[-1] if entries else None
        self.changes.select(entries[-1:])
        if self.frame and self._chosen:
            self.graph.set_selection([self._chosen])
            self._then.show_entry(self._chosen, self.frame.entries)
        else:
            self._then.clear()

    def _show_today(self, entry: str) -> None:
        self._session.turn_to(Page.GRAPH)
        self._commands.go_to(entry)

    def _toggle(self) -> None:
        if self._player.isActive():
            self._pause()
            return
        if self.slider.value() == self.slider.maximum():
            self.slider.setValue(0)
        self._play.setText("Pause")
        self._player.start()

    def _pause(self) -> None:
        self._player.stop()
        self._play.setText("Play")

    def _advance(self) -> None:
        """At one pace for any memory. A large one's graph passes over some of the days."""
        slider = self.slider
        slider.setValue(slider.value() + 1 + slider.maximum() // _MOST_FRAMES)
        if slider.value() == slider.maximum():
            self._pause()


def _places(
    past: Past,
    todays: Sequence[Edge],
    live: Mapping[EntryId, Place],
    last: Frame | None,
    progress: Progress,
) -> Mapping[EntryId, Place]:
    """The last frame's, for as long as they hold."""
    topics = past.latest_topics
    if (
        last
        and last.live_places is live
        and (last.past is past or last.past.latest_topics == topics)
    ):
        return last.places
    if topics.keys() <= live.keys():
        return dict(live)
    edges = [edge for edge in todays if edge.source in topics and edge.target in topics]
    return {**live, **lay_out(topics, edges, live, progress)}


def _frame(
    past: Past,
    day: date,
    todays: Sequence[Edge],
    places: Mapping[EntryId, Place],
    live: Mapping[EntryId, Place],
) -> Frame:
    topics, entries = past.latest_topics, past.on(day)
    drawn = {entry: _under(topics[entry], served) for entry, served in entries.items()}
    changes = day_changes(past.on(day - timedelta(days=1)), entries)
    edges = past.edges_among(entries, todays)
    return Frame(past, day, entries, drawn, edges, places, live, {c.served.id: c for c in changes})


def _row(change: DayChange) -> Row:
    served = change.served
    middle = bool(served.entry.imported)
    return Row(served.id, served.entry.title, change.what, served_icon(served), middle=middle)


def _under(topic: str, served: Served) -> Served:
    if served.entry.topic == topic:
        return served
    return replace(served, record=replace(served.record, entry=replace(served.entry, topic=topic)))
