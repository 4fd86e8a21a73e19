"""The review page: the queue on the left, and the card for what is selected on the right."""

from collections.abc import Sequence, Set
from itertools import compress, filterfalse

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QListView

from memviz.actions.details import served_times
from memviz.gui.commands import Commands
from memviz.gui.lifetimes.keeping import Keeping
from memviz.gui.marks import conflict_icon, served_icon
from memviz.gui.parts import box, column, heading, make_action, row
from memviz.gui.review.desk import Desk
from memviz.gui.review.order import Order
from memviz.gui.row_list import Row, RowList
from memviz.gui.session import Page, Session
from memviz.gui.theme import theme
from memviz.model.entry import EntryId
from memviz.review.queue import Item


class ReviewPane(QFrame):
    """There is always a card while the queue has any. Verdicts act on the shared selection."""

    menu_requested = Signal(QPoint)

    def __init__(self, session: Session, commands: Commands, keeping: Keeping) -> None:
        super().__init__()
        self.setObjectName("canvas")
        self._session = session
        self._commands = commands
        self._order = Order()
        self._ids: list[EntryId] = []
        self._items: Sequence[Item] = ()
        self._place = 0
        self.later = make_action(self, "La&ter", self._postpone, "L", tip="Put it at the end")
        self.list = RowList("Review queue")
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.routine = QCheckBox()
        self.routine.setToolTip("What agents inferred, where nothing speaks against it")
        self.desk = Desk(session, commands, keeping, self.later)
        self.addActions(self.desk.keys)

        top, bottom = (
            row(part, margins=(9, 6)) for part in (heading("Most harmful first"), self.routine)
        )
        queue = box(column(top, self.list, bottom, spacing=0, margins=(8, 10)), "queue")
        queue.setMinimumWidth(34 * self.fontMetrics().averageCharWidth())
        queue.setMaximumWidth(48 * self.fontMetrics().averageCharWidth())
        layout = row(spacing=0)
        for part in queue, self.desk:
            layout.addWidget(part, 1)
        self.setLayout(layout)
        self.setFocusProxy(self.list)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)

        self.list.customContextMenuRequested.connect(
            lambda position: self.menu_requested.emit(self.list.mapToGlobal(position))
        )
        self.list.chosen.connect(session.select)
        self.routine.toggled.connect(self._rearrange)
        self.routine.clicked.connect(self.list.setFocus)
        session.opened.connect(self._reset)
        session.page_changed.connect(self._rearrange)
        session.narrowed.connect(self._fill)
        session.selection_changed.connect(self._show)
        session.jobs.changed.connect(self._deal)
        commands.leaving_changed.connect(self._fill)
        theme().changed.connect(self._fill)

    def successor(self, leaving: Set[EntryId]) -> EntryId | None:
        ids = self._ids
        return next((e for e in ids[self._place :] + ids[: self._place] if e not in leaving), None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # As a shortcut it would clash with the one that cancels a sync, and neither would fire.
        if event.key() == Qt.Key.Key_Escape:
            self._session.select(self._session.selection[:1])
        else:
            super().keyPressEvent(event)

    def _reset(self) -> None:
        self._order, self._place = Order(), 0

    def _rearrange(self) -> None:
        self._order.loosen()
        self._place = 0
        self._fill()

    def _fill(self) -> None:
        session = self._session
        self.later.setEnabled(False)
        if session.page is not Page.REVIEW:
            return
        cards, leaving = session.cards, self._commands.leaving
        ids = list(filterfalse(leaving.__contains__, cards))
        if session.narrowing:
            ids = list(filter(session.reviewable.__contains__, ids))
        pressing = list(filter(session.waiting.__contains__, ids))
        routine = len(ids) - len(pressing)
        self.routine.setText(f"Also {routine:,} unconfirmed")
        self.routine.setVisible(routine > 0)
        self._ids = self._order.arrange(ids if self.routine.isChecked() else pressing)
        self._items = list(map(cards.__getitem__, self._ids))
        self.list.fill_lazily(self._ids, lambda key: self._row(cards[EntryId(key)]))
        self._show()
        self._deal()

    def _row(self, item: Item) -> Row:
        served = item.served
        later = served.id in self._order.postponed
        notes = [
            *["Later"] * later,
            item.headline,
            *[served_times(served.times_served)] * bool(served.times_served),
        ]
        mark = conflict_icon() if item.conflict else served_icon(served)
        title, imported = served.entry.title, bool(served.entry.imported)
        return Row(served.id, title, " · ".join(notes), mark, faded=later, middle=imported)

    def _show(self) -> None:
        session = self._session
        if session.page is not Page.REVIEW:
            return
        chosen = set(session.selection)
        places = list(compress(range(len(self._ids)), map(chosen.__contains__, self._ids)))
        if len(places) < len(chosen):
            # A key must not act on an entry that has no card.
            session.select(self._ids[at] for at in places)
            return
        self._place = places[0] if places else self._place
        self.list.select(chosen)
        self.later.setEnabled(bool(places))
        self.desk.show_cards(self._items, places)

    def _deal(self) -> None:
        session = self._session
        if session.page is Page.REVIEW and self._items and not session.selection:
            session.select([self._ids[min(self._place, len(self._ids) - 1)]])

    def _postpone(self) -> None:
        chosen = self._session.selection
        following = self.successor(set(chosen))
        self._order.postpone(chosen)
        self._fill()
        self._session.select([following] if following else chosen)
