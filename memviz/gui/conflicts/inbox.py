"""The page that lists every open conflict."""

from collections.abc import Mapping

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QFrame

from memviz.actions.details import proposed_links
from memviz.actions.proposals import independent_proposals
from memviz.gui.commands import Commands
from memviz.gui.conflicts.proposals import ProposalsDialog
from memviz.gui.marks import conflict_icon
from memviz.gui.parts import column, label, make_action, row, title
from memviz.gui.row_list import Row, RowList
from memviz.gui.session import Page, Session
from memviz.gui.theme import theme
from memviz.gui.widgets import KeyButton
from memviz.model.conflict import Conflict, VersionConflict
from memviz.model.entry import EntryId
from memviz.model.text import count, summary
from memviz.model.times import ago
from memviz.recall.served import Served

_MOST_NAMED = 4


class Inbox(QFrame):
    def __init__(self, session: Session, commands: Commands) -> None:
        super().__init__()
        self.setObjectName("canvas")
        self._session = session
        self._commands = commands
        self._headline, self._hint = title(scale=1.5), label(tone="dim", wrap=True)
        self.list = RowList("Conflicts")
        self._open = make_action(self, "Resolve…", self._open_current, "Return", "Enter")
        self._answer = make_action(
            self,
            "Answer proposals…",
            self._open_proposals,
            "P",
            tip="Accept or reject many at once",
        )
        for action in self._open, self._answer:
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            self.addAction(action)
        self._buttons = (
            KeyButton(self._answer, "Answer proposals…"),
            KeyButton(commands.consolidate, "Merge all duplicates"),
            KeyButton(self._open, "Resolve…", primary=True),
        )
        head = row(column(self._headline, self._hint, spacing=4), *self._buttons, margins=(8, 0))
        head.setStretch(0, 1)
        self.setLayout(column(head, self.list, spacing=14, margins=(22, 24)))
        self.setFocusProxy(self.list)

        self.list.clicked.connect(self._open_at)
        for signal in session.narrowed, session.page_changed, theme().changed:
            signal.connect(self._fill)

    def _fill(self) -> None:
        session = self._session
        if session.page is not Page.CONFLICTS:
            return
        conflicts, entries = session.conflicts, session.view.reviewable if session.ready else {}
        self.list.fill([self._row(conflict, entries) for conflict in conflicts])
        if conflicts and not self.list.selection:
            self.list.select([conflicts[0].id])
        self._open.setEnabled(bool(conflicts))
        self._answer.setEnabled(len(independent_proposals(conflicts)) > 1)
        for button in self._buttons:
            button.setVisible(button.isEnabled())
        if conflicts:
            headline = count(len(conflicts), "conflict")
            hint = "Agents are told of each wherever its entries are served, until you settle it."
            if session.view.proposed:
                hint += " They are not told a proposed entry."
        elif session.narrowing:
            headline, hint = "No conflict matches", "Change the search, or clear a filter."
        else:
            headline = "No conflicts"
            hint = (
                "Entries that contradict or repeat each other come here, and so do agents' "
                "proposals and whatever a sync leaves to you."
            )
        self._headline.setText(headline)
        self._hint.setText(hint)

    def _row(self, conflict: Conflict, entries: Mapping[EntryId, Served]) -> Row:
        titles = [entries[e].entry.title for e in conflict.entries[:_MOST_NAMED]]
        detail = f"{conflict.type.label} · {conflict.reason}"
        if isinstance(conflict, VersionConflict):
            detail += f" · {ago(conflict.time)}"
            if conflict.link:
                detail += "".join(f" · {link}" for link in proposed_links(conflict, entries))
            elif conflict.other:
                detail += f" · {summary(conflict.other.content).replace('`', '')}"
        return Row(conflict.id, "  ↔  ".join(titles), detail, conflict_icon())

    def _open_proposals(self) -> None:
        proposals = independent_proposals(self._session.conflicts)
        ProposalsDialog(self._session, self._commands.edits, proposals, self.window()).open()

    def _open_current(self) -> None:
        self._open_at(self.list.currentIndex())

    def _open_at(self, index: QModelIndex) -> None:
        self._commands.open_conflict(
            *(row.key for row in self.list.rows), start=max(index.row(), 0)
        )
