"""The inspector: one entry in full, a summary of several, or a hint when none is selected."""

from collections import Counter
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QScrollArea, QWidget

from memviz.actions import details
from memviz.actions.details import Step
from memviz.actions.memory import Memory, View
from memviz.actions.usage import served_in_doubt
from memviz.freshness.explain import Explanation
from memviz.gui.agents.feed import Feed
from memviz.gui.agents.wording import served_since
from memviz.gui.catalogue import key_text
from memviz.gui.commands import Commands
from memviz.gui.flow import Flow
from memviz.gui.importing.write_back import standing
from memviz.gui.inspector import sections
from memviz.gui.inspector.agreement import agreement_section
from memviz.gui.inspector.attachments import attachments_section
from memviz.gui.inspector.doubts import conflicts_section, doubts_section
from memviz.gui.inspector.history import HistorySection
from memviz.gui.inspector.origin import origin_section
from memviz.gui.inspector.previews import Previewer
from memviz.gui.inspector.record import RecordSection, neighbour, read_record
from memviz.gui.lifetimes.keeping import Keeping
from memviz.gui.lifetimes.standing import LifetimeLine
from memviz.gui.lookup import Lookup
from memviz.gui.marks import fill_of
from memviz.gui.palette import PALETTE_KEY
from memviz.gui.parts import box, button, column, label, paging_keys, restyle, row, title
from memviz.gui.session import Page, Session
from memviz.gui.shortcuts import SHEET_KEY
from memviz.gui.theme import theme
from memviz.gui.widgets import Badge, KeyButton, Slot
from memviz.model.entry import EntryId
from memviz.model.states import Freshness, Standing
from memviz.model.text import count_entries
from memviz.recall.served import Served

Details = tuple[tuple[Explanation, ...], tuple[Step, ...]]

_MOST_LISTED = 30
_LONG_TEXT = 700


class Inspector(QScrollArea):
    def __init__(self, session: Session, commands: Commands, keeping: Keeping, feed: Feed) -> None:
        super().__init__(widgetResizable=True)
        self.setObjectName("inspector")
        self._session = session
        self._commands = commands
        self._feed = feed
        self._shown: EntryId | None = None
        self._details = Lookup(session, "Reading the entry's history", _look_up, self)
        self._details.found.connect(self._update)
        self._document = Lookup(session, "Reading the record", read_record, self)
        self._document.found.connect(self._update)
        self._file_edit = Lookup(
            session, "Reading its file", lambda memory, _, s: standing(memory, s.record), self
        )
        self._file_edit.found.connect(self._update)
        self._previews = Lookup(session, "Reading attachments", Previewer(), self)
        self._previews.found.connect(self._update)
        self.setAcceptDrops(True)
        commands.write_back.written.connect(self._file_edit.start_over)
        self.setAccessibleName("Inspector")
        self.setMinimumWidth(320)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.addActions(paging_keys(self, Qt.ShortcutContext.WindowShortcut))

        self._confirm, self._correct = KeyButton(commands.confirm), KeyButton(commands.correct)
        self._sync = KeyButton(commands.sync_record, "Sync", primary=True)
        self._verdicts = box(
            row(self._sync, self._confirm, self._correct, KeyButton(commands.delete), None)
        )
        self._restore = box(row(KeyButton(commands.restore, primary=True), None))
        self._head, self._content, self._others = Slot(), Slot(), Slot()
        self._conflicts, self._doubts, self._sources = Slot(), Slot(), Slot()
        self._exposure, self._links = Slot(), Slot()
        self._record, self._history = Slot(recolours=True), Slot(recolours=True)
        lifetime = LifetimeLine(session, keeping)
        top = column(self._head, self._verdicts, self._restore, lifetime, spacing=12)
        self._long_content, self._phrasings = Slot(), Slot()
        self._origin, self._agreement, self._attachments = Slot(), Slot(), Slot()
        self._sections = (
            self._content,
            self._conflicts,
            self._doubts,
            self._exposure,
            self._long_content,
            self._attachments,
            self._phrasings,
            self._record,
            self._origin,
            self._sources,
            self._agreement,
            self._links,
            self._history,
        )
        self.setWidget(
            box(
                column(top, *self._sections, self._others, None, spacing=18, margins=(20, 18)),
                "page",
            )
        )
        feed.changed.connect(self._update)
        commands.unsynced_changed.connect(self._update)
        for signal in session.selection_changed, session.page_changed, theme().changed:
            signal.connect(self._update)
        self._update()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        # What is not taken here goes on to the window, which imports it.
        event.setDropAction(Qt.DropAction.CopyAction)
        event.setAccepted(self._commands.attaching.can_take(event.mimeData()))

    def dropEvent(self, event: QDropEvent) -> None:
        if self._commands.attaching.can_take(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            self._commands.attaching.take(event.mimeData())

    def _update(self) -> None:
        session, entries = self._session, self._session.selected
        if not session.page.inspected:
            self._details.want()
            self._document.want()
            self._file_edit.want()
            self._previews.want()
            return
        served = entries[0] if len(entries) == 1 else None
        if (served and served.id) != self._shown:
            self._shown = served.id if served else None
            self.verticalScrollBar().setValue(0)
        self._details.want(*filter(None, [self._shown]))
        in_trash = session.page is Page.TRASH
        pointers = [served.id] if served and served.entry.pointer and not in_trash else []
        self._document.want(*pointers)
        self._file_edit.want(*([served.id] if served and served.entry.imported else []))
        self._previews.want(*([served.id] if served and served.entry.attachments else []))
        behind = self._commands.wants_sync
        self._sync.setVisible(behind)
        self._confirm.setVisible(not behind)
        locked = any(entry.record.locked for entry in entries)
        self._verdicts.setVisible(bool(entries) and not in_trash and not locked)
        self._restore.setVisible(bool(entries) and in_trash)
        disproved = any(entry.freshness.disproved for entry in entries)
        wanting = any(
            fill_of(entry) is Standing.UNCONFIRMED or not entry.freshness.holds for entry in entries
        )
        restyle(self._correct, "primary", disproved and not behind)
        restyle(self._confirm, "primary", wanting and not disproved)

        if served and locked:
            self._show_locked(served)
        elif served:
            self._show_entry(served)
        else:
            self._show_several(entries)

    def _show_locked(self, served: Served) -> None:
        for slot in self._sections:
            slot.clear()
        self._head.fill(served, lambda: sections.head(served))
        reason = served.entry.content
        self._others.fill(reason, lambda: _locked(reason, self._commands.import_key))

    def _show_entry(self, served: Served) -> None:
        session, commands, entry = self._session, self._commands, served.entry
        explanations, steps = self._details.get(served.id) or ((), ())
        links = [] if served.record.deleted else sections.links_of(served.id, session)
        self._head.fill(served, lambda: sections.head(served))
        # The reason for a doubt must not be pushed out of sight by a long text.
        brief = len(entry.content) < _LONG_TEXT
        for slot, wanted in (self._content, brief), (self._long_content, not brief):
            slot.fill(wanted and entry.content, lambda: sections.content(entry.content, commands))
        self._conflicts.fill(
            served.conflicts and (served.id, served.conflicts),
            lambda: conflicts_section(served, commands),
        )
        self._doubts.fill(
            served.note and (served.note, served.suggestion, explanations),
            lambda: doubts_section(served, explanations, commands),
        )
        exposure = not served.freshness.holds and served_since(
            served_in_doubt(self._feed.accesses, served), served.freshness
        )
        self._exposure.fill(exposure, lambda: label(exposure or "", tone="dim", wrap=True))
        self._phrasings.fill(entry.phrasings, lambda: sections.phrasings(entry.phrasings))
        previews = self._previews.get(served.id) or {}
        self._attachments.fill(
            entry.attachments and (served.id, served.record.deleted, entry.attachments, previews),
            lambda: attachments_section(served, previews, commands.attaching),
        )
        self._show_origin(served)
        paths = self._show_record(served)
        self._sources.fill(paths, lambda: sections.sources(paths, commands))
        self._show_agreement(served)
        self._links.fill(
            not served.record.deleted and (served.id, links),
            lambda: sections.links(links, commands),
        )
        self._history.fill(steps, lambda: self._history_of(served, steps))
        self._others.clear()

    def _show_agreement(self, served: Served) -> None:
        if not (agreement := served.agreement):
            self._agreement.clear()
            return
        self._agreement.fill(
            (served.id, served.entry.text, agreement, details.team_verdict(served, agreement)),
            lambda: agreement_section(served, agreement, self._commands),
        )

    def _show_origin(self, served: Served) -> None:
        if not (imported := served.entry.imported):
            self._origin.clear()
            return
        shown = served.id, imported, self._file_edit.get(served.id)
        self._origin.fill(shown, lambda: origin_section(*shown, self._commands.write_back))

    def _show_record(self, served: Served) -> list[str]:
        """Returns the sources that are left to be listed."""
        session, pointer = self._session, served.entry.pointer
        if not pointer or served.record.deleted:
            self._record.clear()
            return list(served.entry.paths)
        document = self._document.get(served.id)
        self._record.fill(
            (pointer, document, neighbour(pointer, pointer.superseded_by, session)),
            lambda: RecordSection(pointer, document, session, self._commands),
        )
        return [path for path in served.entry.paths if path != pointer.path]

    def _review(self) -> None:
        self._session.turn_to(Page.REVIEW)

    def _history_of(self, served: Served, steps: tuple[Step, ...]) -> QWidget:
        section = HistorySection(served, steps, self._commands)
        section.opened.connect(self.ensureWidgetVisible)
        return section

    def _show_several(self, entries: list[Served]) -> None:
        session = self._session
        for slot in self._sections:
            slot.clear()
        if entries:
            self._head.fill(entries, lambda: _several(entries))
            listed, name = entries, "Selected"
        else:
            listed = [] if session.page is Page.TRASH else list(session.doubted)
            name, state = "In doubt", (session.page, len(session.on_page), len(listed))
            self._head.fill(state, lambda: _nothing_selected(*state, self._review))
        self._others.fill(
            listed and (name, len(listed), listed[:_MOST_LISTED]),
            lambda: sections.entry_rows(name, listed, _MOST_LISTED, self._commands),
        )


def _look_up(memory: Memory, view: View, served: Served) -> Details:
    return details.explanations(memory, view, served), details.steps(memory, served.id)


def _locked(reason: str, import_key: Callable[[], None]) -> QWidget:
    hint = label("It is kept as it is, and agents are told nothing of it.", tone="dim", wrap=True)
    unlock = button("Import the key…", import_key, look="primary")
    return box(column(label(reason, wrap=True), hint, row(unlock, None), spacing=12))


def _several(entries: list[Served]) -> QWidget:
    counts = Counter(served.freshness for served in entries if not served.record.deleted)
    badges = (Badge(f"{counts[state]:,} {state}", state) for state in Freshness if counts[state])
    return box(column(title(count_entries(len(entries))), Flow(*badges, spacing=4)))


def _nothing_selected(page: Page, total: int, doubted: int, review: Callable[[], None]) -> QWidget:
    if page is Page.TRASH:
        headline = f"{count_entries(total)} in the trash" if total else "The trash is empty"
        hint = "Agents are not told of deleted entries. Select one to read it or restore it."
    elif doubted:
        headline = f"{doubted:,} of {count_entries(total)} may be wrong"
        hint = "Select one to see what changed, then confirm, correct or delete it."
    else:
        headline = "Nothing is in doubt"
        hint = "Select an entry to read it, with its sources, links and history."
    start = [row(button("Review them", review, look="primary"), None)] if doubted else []
    palette, sheet = (key_text(QKeySequence(key)) for key in (PALETTE_KEY, SHEET_KEY))
    hint += f" {palette} finds any command, and {sheet} lists the keys."
    return box(column(title(headline), label(hint, tone="dim", wrap=True), *start))
