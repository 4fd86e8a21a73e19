"""The graph with its controls: what the rest of the window talks to."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import compress

import numpy as np
from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QAction, QColor, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import QHBoxLayout, QMenu, QPushButton, QVBoxLayout, QWidget

from memviz.gui.graph.canvas import Canvas
from memviz.gui.graph.choices import ColourBy, Links, Neighbours
from memviz.gui.graph.colouring import colour_entries
from memviz.gui.graph.controls import MARGIN, Chooser, Legend, Notice
from memviz.gui.graph.diagram import Diagram
from memviz.gui.graph.drafter import Draft, Drafter
from memviz.gui.graph.geometry import as_points
from memviz.gui.graph.placer import Placer
from memviz.gui.graph.places import Place
from memviz.gui.graph.view import ZOOM_STEP
from memviz.gui.jobs import JobQueue
from memviz.gui.theme import theme
from memviz.gui.widgets import Elided
from memviz.model.entry import EntryId
from memviz.model.text import count, count_entries
from memviz.recall.edges import Edge
from memviz.recall.served import Served

_PATIENCE_MS = 300


class GraphPane(QWidget):
    selected = Signal(list)
    """The user changed the selection."""
    activated = Signal(str)
    conflict_chosen = Signal(str)
    menu_requested = Signal(QPoint)
    """At this global position, once what lies under the pointer is selected."""
    places_changed = Signal(object)
    """Every place, by entry, including those kept for entries that have gone."""
    unpinned = Signal(object)
    """The entries that the user has freed, each with the place that it had."""
    dragged = Signal(object, object)
    """The places of the entries that the user has moved, before and after."""

    def __init__(self, jobs: JobQueue, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._entries: Mapping[EntryId, Served] = {}
        self._edges: Sequence[Edge] = ()
        self._matches: Set[EntryId] | None = None
        self._related: Set[EntryId] = frozenset()
        self._awaited: EntryId | None = None
        self._placer = Placer(jobs, self)
        self._drafter = Drafter(jobs, self)
        # A quick layout must not flash a message.
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MS)

        self.canvas = Canvas()
        self.notice = Notice(self.canvas)
        self.legend = Legend()
        self._tally = Elided(tone="dim")
        self._tally.setToolTip(
            "Pale entries do not match, but the task reaches them.\n"
            "Select All and the lasso leave them out."
        )
        self._graph = self.canvas.graph
        self._colour = Chooser("Colour", ColourBy.FRESHNESS, "What the colour of an entry shows")
        self._links = Chooser(
            "Links", Links.ALL, "Stored links are arrows; inferred ones are faint"
        )
        self._neighbours = Chooser(
            "Neighbours", Neighbours.OFF, "Show only what is near the selection"
        )
        self._unpin = self._action("Unpin", self._unpin_selection)
        self.menu_items: list[QAction | QMenu] = [
            self._colour.choices,
            self._links.choices,
            self._neighbours.choices,
            self._action("Zoom In", lambda: self.canvas.zoom(ZOOM_STEP), "Ctrl++", "Ctrl+="),
            self._action("Zoom Out", lambda: self.canvas.zoom(1 / ZOOM_STEP), "Ctrl+-"),
            self._action("Fit", self.fit, "Ctrl+0"),
            self._unpin,
            self._action("Lay Out Again", self._start_over),
        ]
        self._arrange()
        self._connect()
        self._rebuild()

    def set_places(self, places: Mapping[EntryId, Place]) -> None:
        """Forget the repository on show, and take the saved places of the next."""
        self._entries, self._edges, self._matches = {}, (), None
        self._related = frozenset()
        self._placer.reset(places)
        self.canvas.set_selection([])
        self._rebuild(urgent=True)

    def set_entries(self, entries: Mapping[EntryId, Served], edges: Sequence[Edge]) -> None:
        """An entry that has no place yet appears when the layout job has found it one."""
        self._entries, self._edges = entries, edges
        self._rebuild()

    def set_matches(
        self,
        ids: Set[EntryId] | None,
        activation: Mapping[EntryId, float] | None = None,
        related: Set[EntryId] = frozenset(),
    ) -> None:
        """The `related` turn pale, and the rest fade. Activation, from 0 to 1, makes a glow."""
        self._matches, self._related, activation = ids, related, activation or {}
        if activation != self._graph.activation:
            self._graph.activation = activation
            self._graph.redraw()
        self._refilter()

    def pulse(self, ids: Sequence[EntryId]) -> None:
        self._graph.pulses.add(ids)

    def set_selection(self, ids: Sequence[EntryId]) -> None:
        self.canvas.set_selection(ids)
        self._refilter()

    def reveal(self, id: EntryId) -> None:
        """Pan to an entry if it is out of view. One that is being placed is revealed after."""
        self._awaited = id if self._placer.busy or self._drafter.busy else None
        if id in (diagram := self._graph.diagram).rows:
            self.canvas.reveal(diagram.points[diagram.rows[id]])

    def reveal_matches(self) -> None:
        """Move the view if it shows none of them."""
        if self._matches is not None:
            frame = self._graph.frame
            self.canvas.reveal_any(frame.diagram.points[frame.matching])

    def unpin(self, entries: Iterable[EntryId]) -> None:
        self._placer.unpin(entries)

    def put_back(self, places: Mapping[EntryId, Place]) -> None:
        """An unpinned entry gets another seat if its own has been taken since."""
        diagram = self._graph.diagram
        free = {entry: place.point for entry, place in places.items() if not place.pinned}
        others = diagram.points[~diagram.mask(places) & ~diagram.pinned]
        taken = np.isin(as_points(free.values()).round(-1), others.round(-1))
        self._put(places)
        if taken.any():
            self.unpin(compress(free, taken))

    def fit(self) -> None:
        self.canvas.fit()

    def position_of(self, id: EntryId) -> QPoint:
        """Where a placed entry is, in the coordinates of the canvas's viewport."""
        return self.canvas.position_of(id)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(theme().colours.canvas))

    def _action(self, text: str, run: Callable[[], None], *keys: str) -> QAction:
        action = QAction(text, self)
        action.setShortcuts([QKeySequence(key) for key in keys])
        action.triggered.connect(run)
        self.addAction(action)
        return action

    def _arrange(self) -> None:
        fit = QPushButton("Fit")
        fit.setToolTip("Show the whole graph")
        fit.clicked.connect(self.fit)
        row = QHBoxLayout()
        row.setContentsMargins(MARGIN, 8, MARGIN, 4)
        row.setSpacing(8)
        row.addWidget(self._colour)
        row.addWidget(self._links)
        row.addWidget(self._tally)
        row.addStretch()
        row.addWidget(self._neighbours)
        row.addWidget(fit)
        for button in self._colour, self._links, self._neighbours, fit:
            # A click on one leaves the arrow keys with the graph.
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(row)
        column.addWidget(self.canvas, stretch=1)
        column.addWidget(self.legend)
        self.setFocusProxy(self.canvas)

    def _connect(self) -> None:
        self.canvas.selected.connect(self._refilter)
        self.canvas.selected.connect(self.selected)
        self.canvas.activated.connect(self.activated)
        self.canvas.conflict_chosen.connect(self.conflict_chosen)
        self.canvas.menu_requested.connect(self.menu_requested)
        self.canvas.dropped.connect(self._pin)
        self._drafter.drafted.connect(self._adopt)
        self._drafter.failed.connect(self._placer.fail)
        self.notice.retried.connect(self._placer.run)
        self.notice.retried.connect(self._rebuild)
        self._placer.moved.connect(self._show_places)
        self._placer.status_changed.connect(self._patience.start)
        self._placer.status_changed.connect(self._explain)
        self._patience.timeout.connect(self._explain)
        self._colour.changed.connect(self._recolour)
        self._links.changed.connect(self._relink)
        self._neighbours.changed.connect(self._refilter)
        theme().changed.connect(self._recolour)

    def _pin(self, points: Mapping[EntryId, complex]) -> None:
        before = {entry: self._placer.places[entry] for entry in points}
        after = {
            entry: Place(round(point.real, 1), round(point.imag, 1), pinned=True)
            for entry, point in points.items()
        }
        if after:
            self._put(after)
            self.dragged.emit(before, after)

    def _put(self, places: Mapping[EntryId, Place]) -> None:
        diagram = self._graph.diagram
        drawn = {entry: place.point for entry, place in places.items() if entry in diagram.rows}
        # At once, or in a large graph they would jump back until its next diagram came.
        self._show(diagram.moved(drawn))
        self._placer.put(places)

    def _show_places(self) -> None:
        self._rebuild(urgent=True)
        self.places_changed.emit(self._placer.places)

    def _rebuild(self, *, urgent: bool = False) -> None:
        self._drafter.draft(self._entries, self._edges, self._placer.places, overtake=urgent)
        if self._drafter.busy and not self._graph.diagram.ids:
            self._patience.start()
            self._explain()

    def _adopt(self, draft: Draft) -> None:
        self._placer.set_entries(draft.topics, draft.edges)
        before, diagram = self._graph.diagram, draft.diagram
        self._show(diagram)
        self._relink()
        if not before.ids or len(draft.arrived) == len(diagram.ids):
            self.fit()
        else:
            self.canvas.keep_in_view(draft.arrived)
        if self._awaited:
            self.reveal(self._awaited)

    def _recolour(self) -> None:
        self._show(self._graph.diagram)
        self.update()

    def _show(self, diagram: Diagram) -> None:
        colouring = colour_entries(diagram, self._colour.choice)
        self._graph.set_diagram(diagram, colouring)
        self.legend.set_key(colouring.key)

    def _relink(self) -> None:
        self._graph.links = self._links.choice
        self._graph.redraw()
        self._refilter()

    def _refilter(self) -> None:
        matches, related, selection = self._matches, self._related, self._graph.selection
        depth = self._neighbours.choice.depth
        if depth and (near := self._near(selection, depth)):
            matches = near if matches is None else near.intersection(matches)
            related = near.intersection(related)
        # Each update of the memory comes here, often just ahead of the diagram that it brings.
        if matches is not self._graph.matches or related != self._graph.related:
            self._graph.matches, self._graph.related = matches, related
            self._graph.redraw()
        found = count(len(matches or ()), "match", "matches")
        self._tally.setText(f"{found} · {len(related):,} related (pale)")
        self._tally.setVisible(bool(related))
        self._unpin.setText("Unpin" if selection else "Unpin All")
        self._unpin.setEnabled(bool(self._pinned()))
        self._explain()

    def _near(self, ids: Sequence[EntryId], depth: int) -> set[EntryId]:
        diagram = self._graph.diagram
        followed = diagram.stored if self._links.choice is Links.STORED else slice(None)
        one, other, near = diagram.sources[followed], diagram.targets[followed], diagram.mask(ids)
        for _ in range(depth):
            near[np.append(other[near[one]], one[near[other]])] = True
        return {diagram.ids[row] for row in np.flatnonzero(near)}

    def _pinned(self) -> list[EntryId]:
        """The pinned entries of the selection, or with none selected, of the whole graph."""
        diagram, selection = self._graph.diagram, self._graph.selection
        pinned = diagram.pinned & diagram.mask(selection) if selection else diagram.pinned
        return [diagram.ids[row] for row in pinned.nonzero()[0]]

    def _unpin_selection(self) -> None:
        places = {entry: self._placer.places[entry] for entry in self._pinned()}
        self.unpin(places)
        self.unpinned.emit(places)

    def _start_over(self) -> None:
        self._placer.start_over()
        self.fit()

    def _nothing_matches(self) -> bool:
        return self._matches is not None and not any(m in self._entries for m in self._matches)

    def _explain(self) -> None:
        placer, shown = self._placer, len(self._graph.diagram.ids)
        if placer.trouble:
            missing = len(self._entries) - shown
            loss = f" {count_entries(missing)} cannot be shown yet." if missing > 0 else ""
            self.notice.say("The layout did not finish", placer.trouble + loss, retry=True)
        elif not self._entries:
            self.notice.say("Nothing to show yet", "Entries appear here as they are stored.")
        elif not shown and not self._patience.isActive():
            doing = "Laying out" if placer.busy else "Drawing"
            self.notice.say(f"{doing} the graph…", count_entries(len(self._entries)))
        elif not self._related and self._nothing_matches():
            self.notice.say(
                "No entry matches", "Try other words, or clear a filter in the sidebar."
            )
        else:
            self.notice.hide()
