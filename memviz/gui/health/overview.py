"""The answer, and a card for each of its reasons."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QProgressBar, QScrollArea

from memviz.actions.health import churn
from memviz.actions.health.figure import percent
from memviz.actions.health.past import METHOD, Past
from memviz.actions.health.present import Health, size_text
from memviz.actions.health.standing import Grade
from memviz.actions.health.syncs import Syncs
from memviz.actions.health.use import spoken
from memviz.gui.health import plots
from memviz.gui.health.bars import Bars, DayBars
from memviz.gui.health.cards import Card, Dot, FigureButton, Link, Tile, legend
from memviz.gui.health.chart import Chart
from memviz.gui.health.trend import DOUBTS, Trend, describe_day
from memviz.gui.parts import box, button, column, heading, label, row, title
from memviz.model.states import Freshness
from memviz.model.text import count, count_entries
from memviz.model.times import ago

QUESTION = "Can my agents trust this memory?"

_GRADES = {Grade.YES: "fresh", Grade.MOSTLY: "stale", Grade.NO: "broken", Grade.UNKNOWN: "expired"}
_TWO_COLUMNS = 125
"""In characters."""
_WIDEST = 230
_MONTH = 30


class Overview(QScrollArea):
    chosen = Signal(object)
    """A figure, or a day of the trend."""
    review_requested = Signal()
    connect_requested = Signal()

    def __init__(self, replay: Callable[[], None], retry: Callable[[], None]) -> None:
        super().__init__(widgetResizable=True)
        self.setObjectName("scrolling")
        # The focus is never on the area itself, so its mark would mislead.
        self.setStyleSheet("#scrolling { border: none; }")
        self.setAccessibleName("Health")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._columns = 0
        self._grade = Dot("expired", 14)
        self._headline, self._reason = title(scale=1.7), label(tone="dim", wrap=True)
        self._review = button("Review", self.review_requested.emit, look="primary")
        self._locked = Link()
        self._tiles = (
            Tile("Sound", "fresh", "Fresh or drifted, and in no dispute"),
            Tile("In doubt", "stale", "Stale, broken or expired"),
            Tile("Disputed", "conflict", "Another entry or version says otherwise"),
            Tile("Unchecked", "text", "They cite no source, and no person has confirmed them"),
            Tile(
                "Entries served in doubt",
                "stale",
                "Told to an agent while in doubt, lately. Each counts once, however often it was",
            ),
        )
        self._build_cards(replay, retry)
        self._grid = QGridLayout()
        self._grid.setSpacing(14)
        answer = row(self._grade, spacing=10)
        answer.addWidget(self._headline, 1)
        words = column(heading(QUESTION), answer, self._reason, spacing=6)
        top = row(spacing=16)
        top.addLayout(words, 1)
        top.addLayout(row(self._locked, self._review))
        self._page = column(top, row(*self._tiles, spacing=14), self._grid, None, spacing=14)
        self.setWidget(box(self._page, "page"))
        self.setFocusProxy(self._tiles[0])
        self._arrange()
        for chart in self.findChildren(Chart):
            chart.chosen.connect(self.chosen)
        for figure in self.findChildren(FigureButton):
            figure.chosen.connect(self.chosen)

    def show_health(self, health: Health) -> None:
        answer = health.answer
        self._grade.colour = _GRADES[answer.grade]
        self._grade.update()
        self._headline.setText(answer.headline)
        self._reason.setText(answer.reason)
        self.setAccessibleDescription(f"{answer.headline}. {answer.reason}")
        self._review.setVisible(bool(answer.doubted or answer.disputed))
        self._locked.show_figure(answer.locked, f"{len(answer.locked):,} locked, and not counted")
        figures = answer.sound, answer.doubted, answer.disputed, answer.unchecked
        for tile, figure in zip(self._tiles, (*figures, health.use.doubted.figure), strict=True):
            tile.show_figure(figure)
        self._show_topics(health)
        self._show_use(health)
        self._show_reach(health)
        self._show_upkeep(health)

    def show_past(self, past: Past | None, failure: str) -> None:
        self.trend.setVisible(bool(past))
        self._no_trend.setVisible(not past)
        self._working.setVisible(not (past or failure))
        self._retry.setVisible(bool(failure))
        if not past:
            self._trend.say(failure or "Working out the past from history…", METHOD)
            return
        self.trend.show_days(past.days)
        lead = f"{describe_day(past.days[-1])} today"
        if earlier := next((day for day in past.days[-1 - _MONTH : -1] if day.total), None):
            lead += f", against {percent(earlier.doubted, earlier.total)} on {spoken(earlier.day)}"
        self._trend.say(f"{lead}.", f"{METHOD} {past.caveat}".strip())

    def show_progress(self, _: str, done: int, total: int) -> None:
        self._working.setRange(0, total)
        self._working.setValue(done)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._arrange()

    def _build_cards(self, replay: Callable[[], None], retry: Callable[[], None]) -> None:
        self.trend = Trend("Share of entries in doubt, by day", lines=9)
        self._working = QProgressBar(textVisible=False, maximum=0)
        self._working.setAccessibleName("Working out the past")
        rewind = button("Replay the graph", replay, look="quiet")
        self._retry = button("Try again", retry)
        self._no_trend = box(column(None, self._working, row(None, self._retry, None), None))
        # The cards below must not move when the plot arrives.
        self._no_trend.setFixedHeight(self.trend.height())
        self._trend = Card(
            "Stale share over time",
            self._no_trend,
            self.trend,
            legend([(state.label, state) for state in DOUBTS]),
            action=rewind,
        )
        self.served = DayBars("Entries served, by day")
        self._served_key = legend([("In doubt", "stale"), ("Not in doubt", "faint")])
        self._connect = button("Connect an agent…", self.connect_requested.emit)
        self._served = Card(
            "Served while stale", self.served, self._served_key, row(self._connect, None)
        )

        self.freshness, self.trust = Bars("Freshness by topic"), Bars("Trust by topic")
        states = legend([(state.label, state) for state in Freshness])
        trusts = legend([(one.label, colour) for one, colour in plots.TRUST_COLOURS.items()])
        self._freshness = Card("Freshness by topic", self.freshness, states)
        self._trust = Card("Trust by topic", self.trust, trusts)

        self.used, self._never = Bars("Most used entries"), Link()
        self._used = Card("Most and never used", self.used, action=self._never)
        self.groups, self.spots = Bars("Linked groups and orphans"), Bars("Folders with no memory")
        self._groups = Card("Orphans and components", self.groups)
        self._spots = Card("Much churn, no memory", self.spots)
        self.sizes, self.runs = Bars("Size by topic"), Bars("Sync runs")
        self._runs_key = legend([(f.capitalize(), ink) for f, ink in plots.FATE_COLOURS.items()])
        self._sizes = Card("Budget", self.sizes)
        self._runs = Card("Sync runs", self.runs, self._runs_key)
        self._cards = (
            *(self._trend, self._served, self._freshness, self._trust),
            *(self._used, self._spots, self._groups, self._sizes, self._runs),
        )

    def _arrange(self) -> None:
        character = self.fontMetrics().averageCharWidth()
        side = max((self.width() - _WIDEST * character) // 2, 22)
        self._page.setContentsMargins(side, 20, side, 22)
        columns = 2 if self.width() >= _TWO_COLUMNS * character else 1
        if columns == self._columns:
            return
        self._columns = columns
        for card in self._cards:
            self._grid.removeWidget(card)
        for number, card in enumerate(self._cards):
            span = columns if card is self._cards[-1] else 1
            self._grid.addWidget(card, *divmod(number, columns), 1, span)
        for number in range(2):
            self._grid.setColumnStretch(number, number < columns)

    def _show_topics(self, health: Health) -> None:
        topics, total = health.topics, health.answer.total
        self.freshness.show_bars(plots.freshness(health.top_topics))
        self.trust.show_bars(plots.trust(health.top_topics))
        troubled = sum(bool(topic.doubted) for topic in topics)
        self._freshness.say(
            f"Entries are in doubt in {troubled:,} of {count(len(topics), 'topic')}."
            if troubled
            else "No topic has an entry in doubt."
        )
        share = percent(sum(map(plots.backed, topics)), total)
        self._trust.say(f"A person or a decision record stands behind {share} of the entries.")

    def _show_use(self, health: Health) -> None:
        use = health.use
        self.served.show_days(plots.served(use))
        self._served_key.setVisible(bool(use.times))
        self._connect.setVisible(not use.times)
        if use.times:
            self._served.say(
                f"Entries were served {count(use.times, 'time')} since {spoken(use.days[0].day)}, "
                f"{use.in_doubt}.",
                "Exact, from this machine's access log. An entry in doubt comes with a warning.",
            )
        else:
            self._served.say(
                "No agent has read this memory lately.",
                "Each read will show here by day, with how much of it was in doubt.",
            )
        self.used.show_bars(plots.most_used(use))
        self._never.show_figure(use.never, f"{len(use.never):,} never used")
        total = health.answer.total
        self._used.say(
            f"Agents here have been told {total - len(use.never):,} of {count_entries(total)}."
            if use.most
            else "No entry has been served on this machine yet.",
            f"These counts are for all time. Those by day begin on {spoken(use.days[0].day)}."
            if use.most and use.times
            else "These counts are for all time." * bool(use.most),
        )

    def _show_reach(self, health: Health) -> None:
        shape, found = health.shape, health.churn
        self.groups.show_bars(plots.groups(shape))
        self._groups.say(
            f"{count(len(shape.groups), 'group')} of linked entries, "
            f"and {count(len(shape.orphans), 'orphan')}.",
            "Recall spreads along links. An orphan is found only by its own words.",
        )
        self.spots.show_bars(plots.blind_spots(found))
        lead = (
            "These folders change often, and no entry names them or a file in them."
            if found.spots
            else "No busy folder is without an entry."
        )
        rule = f"Busy is {churn.LEAST_COMMITS} commits or more in the last {churn.DAYS} days."
        self._spots.say(found.unknown or lead, "" if found.unknown else rule)

    def _show_upkeep(self, health: Health) -> None:
        usage = health.usage
        self.sizes.show_bars(plots.sizes(health))
        size = f"The entries hold {size_text(usage.bytes)} of text"
        rule = "A bar is a share of that text. Pointers, notes and private entries do not count"
        left_out = len(health.topics) - sum(one.topics for one in health.sizes)
        rule += f", which leaves out {count(left_out, 'topic')}." if left_out else "."
        if usage.limit:
            share = percent(usage.bytes, usage.limit)
            self._sizes.say(
                f"{size}, {share} of the {size_text(usage.limit)} budget.",
                f"{rule} Past the budget, agents' least valuable entries move to the trash.",
            )
        else:
            self._sizes.say(f"{size}. No budget is set.", rule)
        self.runs.show_bars(plots.sync_runs(health.syncs))
        self._runs_key.setVisible(bool(health.syncs.runs))
        self._runs.say(*_sync_words(health.syncs))


def _sync_words(syncs: Syncs) -> tuple[str, str]:
    lead = "Decision records have not been synced yet."
    if syncs.total:
        failed = f"{syncs.failed:,} had a failure" if syncs.failed else "none failed"
        lead = f"{count(syncs.total, 'sync')} with the decision records, of which {failed}."
    lines = [
        f"Team remote {remote.name}: "
        + (f"reached {ago(remote.last_seen)}" if remote.last_seen else "never reached")
        + f", with {remote.to_send:,} to send and {remote.to_receive:,} to receive."
        + (f" Its last sync failed: {remote.failure}" if remote.failure else "")
        for remote in syncs.remotes
    ]
    return "\n".join([lead, *lines]), syncs.unknown
