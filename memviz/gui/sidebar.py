"""The sidebar: the way between pages, and a legend that is also the filter."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QPainter
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from memviz.gui.facets import TRUSTS, VERIFIED, Facet, Group
from memviz.gui.lifetimes.wording import LAYERS, kind_name
from memviz.gui.marks import legend_of, mark_icon, verified_icon
from memviz.gui.parts import LEFT, RIGHT, font, heading_font, icon, tip
from memviz.gui.session import Page, Session
from memviz.gui.theme import blend, theme
from memviz.gui.widgets import paint_pill
from memviz.model.states import Backing, Freshness, Standing

_PILLS: dict[object, str] = {Page.REVIEW: "stale", Page.CONFLICTS: "conflict"}
_MEANINGS: dict[str, str] = {
    Freshness.FRESH: "Its sources are as they were",
    Freshness.DRIFTED: "A source changed or moved, but what it rests on still stands",
    Freshness.STALE: "What it rests on has changed",
    Freshness.BROKEN: "A source is gone",
    Freshness.EXPIRED: "Nobody has confirmed it within its topic's lifetime",
    Standing.PERSON: "A person wrote or corrected it",
    Standing.CONFIRMED: "An agent wrote it, and a person confirmed it",
    Standing.UNCONFIRMED: "No person has confirmed this text, whatever it claims",
    Backing.RECORD: "A pointer to a decision record, in that record's words",
    Backing.WITHDRAWN: "Its record was superseded, deprecated, rejected or removed",
    VERIFIED[1]: "More than two thirds of the team voted on this text, and they agree with it",
    **LAYERS,
}


@dataclass(frozen=True, slots=True)
class Row:
    text: str
    target: Page | Facet | None = None
    """A heading has none."""
    mark: QIcon | None = field(default=None, compare=False)
    count: int | None = None
    chosen: bool = False


class Sidebar(QListWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self._session = session
        self.rows: list[Row] = []
        self.setAccessibleName("Pages and filters")
        self.setMinimumWidth(170)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setItemDelegate(_RowPainter(self))
        self.itemPressed.connect(self._choose)
        for signal in (
            session.narrowed,
            session.page_changed,
            session.clock.changed,
            theme().changed,
        ):
            signal.connect(self._update)
        theme().changed.connect(self.viewport().update)
        self._update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose(self.currentItem())
        else:
            super().keyPressEvent(event)

    def _choose(self, item: QListWidgetItem) -> None:
        session, target = self._session, self.rows[self.row(item)].target
        if isinstance(target, Page):
            session.turn_to(target)
        elif target:
            if session.page in (Page.TRASH, Page.CONVERSATIONS):
                session.turn_to(Page.LIST)
            session.narrow(session.narrowing.toggled(target))

    def _update(self) -> None:
        """Items are reused, so that the scroll position and the keyboard's place hold."""
        before, self.rows = self.rows, self._pages() + self._facets()
        while self.count() > len(self.rows):
            self.takeItem(self.count() - 1)
        for number, row in enumerate(self.rows):
            if before[number : number + 1] == [row]:
                continue
            item = self.item(number) or QListWidgetItem(self)
            item.setText(row.text)
            item.setFlags(Qt.ItemFlag.ItemIsEnabled if row.target else Qt.ItemFlag.NoItemFlags)
            state = "" if row.count is None else f", {row.count}"
            item.setData(
                Qt.ItemDataRole.AccessibleTextRole, f"{row.text}{state}{', chosen' * row.chosen}"
            )
            facet = row.target if isinstance(row.target, tuple) else None
            free_text = facet and facet[0] in (Group.TOPIC, Group.KIND)
            meaning = facet and (row.text if free_text else _MEANINGS[facet[1]])
            item.setToolTip(tip(meaning) if meaning else "")
        if self.rows != before:
            # To update one row would lay out all the others, each time.
            self.viewport().update()

    def _pages(self) -> list[Row]:
        session = self._session
        passing = session.reviewable
        waiting = len(session.waiting & passing if session.narrowing else session.waiting)
        counts = {
            Page.LIST: len(session.matches),
            Page.REVIEW: waiting or None,
            Page.CONFLICTS: len(session.conflicts) or None,
            Page.TRASH: len(session.trash) or None,
            Page.CONVERSATIONS: len(session.clock.conversations) or None,
        }
        return [
            Row(page.capitalize(), page, icon(page), counts.get(page), page is session.page)
            for page in Page
            if page is not Page.CONVERSATIONS or counts[page] or page is session.page
        ]

    def _facets(self) -> list[Row]:
        session, colours = self._session, theme().colours
        narrowing, census, chosen = session.narrowing, session.census, session.narrowing.facets

        def choices(group: Group) -> set[str]:
            """A chosen value stays after its last entry has gone, so that it can be unchosen."""
            return census.values(group) | narrowing.chosen(group)

        topics, trusts = choices(Group.TOPIC), {*Standing, *choices(Group.TRUST)}
        in_team = VERIFIED in chosen or census.in_team

        def trust_mark(trust: Standing | Backing) -> QIcon:
            standing, shape = legend_of(trust)
            return mark_icon(colours.dim, standing, shape=shape)

        def facet(group: Group, value: str, text: str, mark: QIcon | None = None) -> Row:
            key = group, value
            return Row(text, key, mark, session.counts[key], key in chosen)

        def if_varied(
            group: Group, name: Callable[[str], str], *, reverse: bool = False
        ) -> list[Row]:
            if not (census.can_tell_apart(group) or narrowing.chosen(group)):
                return []
            ordered = sorted(choices(group), key=str.casefold, reverse=reverse)
            return [Row(group.value), *(facet(group, value, name(value)) for value in ordered)]

        return [
            Row(Group.FRESHNESS.value),
            *(
                facet(
                    Group.FRESHNESS,
                    state,
                    state.label,
                    mark_icon(colours.of(state), freshness=state),
                )
                for state in Freshness
            ),
            Row(Group.TRUST.value),
            *(facet(Group.TRUST, t, t.label, trust_mark(t)) for t in TRUSTS if t in trusts),
            *(
                [Row(Group.TEAM.value), facet(*VERIFIED, "Verified", verified_icon())]
                if in_team
                else []
            ),
            *if_varied(Group.LAYER, str.capitalize, reverse=True),
            *([Row(Group.TOPIC.value)] if topics else []),
            *(facet(Group.TOPIC, topic, topic) for topic in sorted(topics, key=str.casefold)),
            *if_varied(Group.KIND, kind_name),
        ]


class _RowPainter(QStyledItemDelegate):
    def __init__(self, sidebar: Sidebar) -> None:
        super().__init__(sidebar)
        self._sidebar = sidebar

    def sizeHint(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QSize:
        is_heading = not index.flags() & Qt.ItemFlag.ItemIsEnabled
        return QSize(0, option.fontMetrics.height() + (20 if is_heading else 10))

    def paint(
        self,
        painter: QPainter,
        option: QStyleOptionViewItem,
        index: QModelIndex | QPersistentModelIndex,
    ) -> None:
        row, colours = self._sidebar.rows[index.row()], theme().colours
        rect = option.rect.adjusted(9, 0, -9, 0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if row.target:
            self._paint_ground(painter, option, row)
            self._paint_content(painter, rect, row)
        else:
            painter.setPen(QColor(colours.dim))
            painter.setFont(heading_font())
            painter.drawText(rect.adjusted(0, 12, 0, 0), LEFT, row.text)
        painter.restore()

    def _paint_ground(self, painter: QPainter, option: QStyleOptionViewItem, row: Row) -> None:
        colours = theme().colours
        hovered = option.state & QStyle.StateFlag.State_MouseOver
        focused = option.state & QStyle.StateFlag.State_HasFocus
        if not (hovered or focused or row.chosen):
            return
        ground = blend(colours.text, colours.sidebar, 0.06 if hovered else 0)
        painter.setBrush(QColor(colours.selection if row.chosen else ground))
        if focused:
            painter.setPen(QColor(colours.accent))
        else:
            painter.setPen(Qt.PenStyle.NoPen)
        painter.drawRoundedRect(QRectF(option.rect).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def _paint_content(self, painter: QPainter, rect: QRect, row: Row) -> None:
        colours = theme().colours
        if row.mark:
            row.mark.paint(painter, QRect(rect.left() - 2, rect.center().y() - 7, 16, 16))
            rect.setLeft(rect.left() + 22)
        if row.count and (pill := _PILLS.get(row.target)):
            width = painter.fontMetrics().horizontalAdvance(f"{row.count:,}") + 15
            area = QRectF(rect.right() - width + 5, rect.top() + 4, width, rect.height() - 8)
            paint_pill(painter, area, f"{row.count:,}", getattr(colours, pill))
            rect.setRight(rect.right() - width)
        elif row.count is not None:
            painter.setPen(QColor(colours.dim))
            painter.drawText(rect, RIGHT, f"{row.count:,}")
            rect.setRight(rect.right() - painter.fontMetrics().horizontalAdvance(f" {row.count:,}"))
        painter.setFont(font(bold=row.chosen))
        painter.setPen(QColor(colours.dim if row.count == 0 and not row.chosen else colours.text))
        text = painter.fontMetrics().elidedText(
            row.text, Qt.TextElideMode.ElideMiddle, rect.width()
        )
        painter.drawText(rect, LEFT, text)
