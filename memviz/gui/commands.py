"""Everything that can be done to entries from the window, each with its label, key and icon.

Menus, buttons and context menus all trigger these actions, so they cannot disagree.
"""

from collections.abc import Callable, Sequence, Set

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from memviz.actions.conflicts import consolidate, duplicate_groups
from memviz.actions.files import open_in_editor
from memviz.actions.links import add_link, remove_link
from memviz.actions.suggestions import use_suggestions
from memviz.actions.trash import delete_entries, restore_entries, restore_revision
from memviz.actions.writing import confirm_entries
from memviz.gui.conflicts.dialog import ConflictDialog
from memviz.gui.dialogs.editor import Editor
from memviz.gui.dialogs.keys import KeyDialog
from memviz.gui.dialogs.link import LinkDialog
from memviz.gui.dialogs.privacy import PrivacyDialog
from memviz.gui.dialogs.purge import PurgeDialog
from memviz.gui.edits import Deed, Edits, name_of, quoted
from memviz.gui.importing.write_back import WriteBack
from memviz.gui.inspector.attaching import Attaching
from memviz.gui.jobs import Job
from memviz.gui.parts import literal, make_action
from memviz.gui.session import Page, Session
from memviz.model.conflict import ConflictType
from memviz.model.entry import EntryId
from memviz.model.revision import RevisionId
from memviz.model.text import count
from memviz.recall.edges import Edge
from memviz.recall.served import Served

MOST_SUGGESTIONS = 40
"""Used at one stroke, since each must have been on show."""

_PRIVACY = {False: "&Make Private…", True: "&Make Ordinary…"}


class Commands(QObject):
    revealed = Signal(str)
    """An entry was selected on the user's behalf, and should be brought into view."""
    corrected = Signal(object)
    """The entries that the editor was opened on, once it has saved the last."""
    leaving_changed = Signal()
    unsynced_changed = Signal()
    sync_requested = Signal(object)
    """For this one pointer."""

    def __init__(self, session: Session, window: QWidget) -> None:
        super().__init__(window)
        self._session = session
        self._window = window
        self.edits = Edits(session)
        self.write_back = WriteBack(session, window)
        self.attaching = Attaching(session, self.edits, window)
        self.successor: Callable[[Set[EntryId]], EntryId | None] = lambda _: None
        """What to select once the selection has left the page."""
        self.in_turn: Callable[[], bool] = lambda: False
        """Whether the page is a queue, where a verdict moves on to the next entry."""
        self.leaving: set[EntryId] = set()
        """Those whose verdict has been passed and is still being written."""
        self.unsynced: Set[EntryId] = frozenset()
        """The pointers that a sync would change."""

        standard = QKeySequence.StandardKey
        self.new = make_action(
            self, "&New Entry…", self._new, standard.New, picture="add", tip="Write an entry"
        )
        self.confirm = make_action(
            self, "&Confirm", self._confirm, "C", picture="confirm", tip="Say that it is still true"
        )
        self.correct = make_action(
            self, "Corr&ect…", self._correct, "E", picture="correct", tip="Say what is true instead"
        )
        self.use_suggestion = make_action(
            self, "Use &Suggestion", self._use_suggestion, "S", tip="Correct it as the code has it"
        )
        self.resolve = make_action(
            self, "Resol&ve Conflict…", self._resolve, "V", picture="conflicts"
        )
        self.sync_record = make_action(
            self, "S&ync Its Record", self._sync_record, "Y", picture="sync"
        )
        self.consolidate = make_action(
            self,
            "&Merge All Duplicates",
            self._consolidate,
            tip="Make one entry of each group, keeping every source, tag, link and wording",
        )
        self.delete = make_action(
            self,
            "&Delete",
            self._delete,
            "Del",
            "Backspace",
            picture="trash",
            tip="Move it to the trash",
        )
        self.restore = make_action(
            self,
            "&Restore",
            self._restore,
            "R",
            picture="restore",
            tip="Bring it back from the trash",
        )
        self.purge = make_action(
            self,
            "&Purge…",
            self._purge,
            "Shift+Del",
            "Shift+Backspace",
            tip="Erase it and its history for good",
        )
        self.privacy = make_action(self, _PRIVACY[False], self._change_privacy)
        self.link = make_action(self, "Add &Link…", self._link, "Ctrl+L", picture="link")
        self.open_file = make_action(self, "Open Its &File", self._open_file, "O", picture="file")
        self.copy_id = make_action(self, "Copy &Id", self._copy_id, "Ctrl+Shift+C")
        self.undo = make_action(self, "&Undo", self.edits.undo, standard.Undo, picture="undo")
        self.redo = make_action(self, "&Redo", self.edits.redo, standard.Redo, picture="redo")
        # Their labels go on to name a deed, which a list of keys must not.
        self.undo.setIconText("Undo")
        self.redo.setIconText("Redo")
        self.for_selection = (
            self.confirm,
            self.correct,
            self.use_suggestion,
            self.resolve,
            self.sync_record,
            self.delete,
            self.restore,
            self.purge,
            self.privacy,
            self.link,
            self.attaching.choose,
            self.attaching.paste,
            self.open_file,
            self.copy_id,
        )
        for action in self.for_selection:
            # A key that is held down must not pass verdict on one entry after another.
            action.setAutoRepeat(False)
        self.undo.triggered.connect(self._forget_leaving)
        session.selection_changed.connect(self._enable)
        session.narrowed.connect(self._enable)
        session.page_changed.connect(self._enable)
        session.jobs.changed.connect(self._enable)
        self._enable()

    @property
    def judged(self) -> list[Served]:
        """What a verdict acts on. The card of a conflict or of an offer takes none of these."""
        session = self._session
        cards = map(session.cards.get, session.selection) if session.page is Page.REVIEW else ()
        apart = {one.served.id for one in cards if one and (one.conflict or one.served.offered)}
        return [served for served in session.selected if served.id not in apart]

    @property
    def wants_sync(self) -> bool:
        """Whether the selection is one pointer, and its record has changed."""
        judged = self.judged
        return len(judged) == 1 and (judged[0].id in self.unsynced or judged[0].record.outdated)

    def set_unsynced(self, entries: Set[EntryId]) -> None:
        if entries != self.unsynced:
            self.unsynced = entries
            self.unsynced_changed.emit()

    def go_to(self, entry: str) -> None:
        session = self._session
        if entry not in session.on_page:
            session.turn_to(Page.TRASH if entry in session.trash else Page.GRAPH)
        session.select([entry])
        self.revealed.emit(entry)

    def unlink(self, edge: Edge) -> None:
        subject = f"a link from {name_of([self._session.view.find(edge.source)])}"
        self.edits.perform(
            Deed("Remove", "Removed", subject),
            lambda memory: remove_link(memory, edge.source, edge.target, edge.type),
        )

    def restore_revision(self, served: Served, revision: RevisionId) -> None:
        self.edits.perform(
            Deed("Restore", "Restored", f"an earlier version of {name_of([served])}"),
            lambda memory: restore_revision(memory, served.id, revision),
            then=lambda _: self.go_to(served.id),
        )

    def open_conflict(self, *ids: str, start: int = 0) -> None:
        """Open the dialog on these conflicts, one after another."""
        session = self._session
        by_id = {conflict.id: conflict for conflict in session.view.conflicts}
        if conflicts := [by_id[one] for one in ids if one in by_id]:
            ConflictDialog(
                session, self.edits, conflicts, self.open_path, self._window, start
            ).open()

    def ask_to_purge(self, *entries: EntryId) -> None:
        dialog = PurgeDialog(self._session, entries, self._window)
        dialog.accepted.connect(lambda: self.edits.purge(entries))
        dialog.open()

    def import_key(self) -> None:
        KeyDialog(self._session, self._window, export=False).open()

    def open_path(self, path: str, line: int | None = None) -> None:
        memory = self._session.memory
        self._session.lookups.start(
            Job(f"Open {path}", lambda _: open_in_editor(memory, path, line))
        )

    def _enable(self) -> None:
        session = self._session
        chosen, in_trash = len(session.selection), session.page is Page.TRASH
        offered = any(served.offered for served in session.selected)
        if session.jobs.idle:
            self._forget_leaving()
        self.new.setEnabled(session.ready)
        judged = self.judged
        frozen = in_trash or any(served.record.locked for served in session.selected)
        for action in self.confirm, self.correct, self.delete:
            action.setEnabled(bool(judged) and not frozen)
        private = any(served.entry.private for served in session.selected)
        self.privacy.setText(_PRIVACY[private])
        stored = [not (s.record.deleted or s.entry.pointer) for s in session.selected] == [True]
        self.privacy.setEnabled(stored and not frozen)
        self.use_suggestion.setEnabled(any(served.suggestion for served in judged))
        self.resolve.setEnabled(any(served.conflicts for served in session.selected))
        self.consolidate.setEnabled(
            any(conflict.type is ConflictType.DUPLICATE for conflict in session.conflicts)
        )
        self.sync_record.setEnabled(
            len(judged) == 1 and bool(judged[0].entry.pointer) and not in_trash
        )
        self.restore.setEnabled(chosen > 0 and in_trash)
        self.purge.setEnabled(bool(judged))
        self.link.setEnabled(
            chosen in (1, 2) and not offered and not frozen and len(session.entries) > 1
        )
        self.open_file.setEnabled(chosen == 1 and not offered and not (in_trash or private))
        for action in self.attaching.choose, self.attaching.paste:
            action.setEnabled(
                [s.record.deleted or s.record.locked for s in session.selected] == [False]
            )
        self.copy_id.setEnabled(chosen > 0)
        for action, name, deed in (
            (self.undo, "&Undo", self.edits.undoable),
            (self.redo, "&Redo", self.edits.redoable),
        ):
            action.setText(f"{name} {literal(str(deed))}" if deed else name)
            action.setEnabled(session.ready and (deed is not None or not session.jobs.idle))

    def _new(self) -> None:
        editor = Editor(self._session, self.edits, (), self._window)
        editor.saved.connect(self.go_to)
        editor.open()

    def _correct(self) -> None:
        entries = self.judged

        def announce_last(entry: EntryId) -> None:
            if entry == entries[-1].id:
                self.corrected.emit(entries)

        editor = Editor(self._session, self.edits, [one.id for one in entries], self._window)
        editor.saved.connect(announce_last)
        editor.open()

    def _confirm(self) -> None:
        entries = self.judged
        seen = {served.id: served.entry for served in entries}
        self.edits.perform_with_progress(
            Deed("Confirm", "Confirmed", name_of(entries)),
            lambda memory, progress: confirm_entries(memory, seen, seen=seen, progress=progress),
        )
        if self.in_turn():
            self.move_on(entries)

    def _use_suggestion(self) -> None:
        entries = [served for served in self.judged if served.suggestion][:MOST_SUGGESTIONS]
        self.edits.perform(
            Deed("Correct", "Corrected", name_of(entries)),
            lambda memory: use_suggestions(memory, entries),
        )
        if self.in_turn():
            self.move_on(entries)

    def _resolve(self) -> None:
        ids = (conflict.id for served in self._session.selected for conflict in served.conflicts)
        self.open_conflict(*dict.fromkeys(ids))

    def _sync_record(self) -> None:
        self.sync_requested.emit(self.judged[0])

    def _consolidate(self) -> None:
        shown = {conflict.id for conflict in self._session.conflicts}
        groups = [group for group in duplicate_groups(self._session.view) if group[0].id in shown]
        self.edits.perform(
            Deed("Merge", "Merged", f"{count(len(groups), 'group')} of duplicates"),
            lambda memory: consolidate(memory, groups),
        )

    def _delete(self) -> None:
        entries = self.judged
        seen = {served.id: served.entry for served in entries}
        self.edits.perform(
            Deed("Delete", "Deleted", name_of(entries)),
            lambda memory: delete_entries(memory, memory.person(), seen, seen=seen),
        )
        self.move_on(entries)

    def _restore(self) -> None:
        ids, entries = self._session.selection, self._session.selected
        self.edits.perform(
            Deed("Restore", "Restored", name_of(entries)),
            lambda memory: restore_entries(memory, ids),
        )
        self.move_on(entries)

    def _purge(self) -> None:
        self.ask_to_purge(*(served.id for served in self.judged))

    def _change_privacy(self) -> None:
        entry = self._session.selected[0].entry
        dialog = PrivacyDialog(self._session, entry, self._window)
        dialog.accepted.connect(lambda: self.edits.set_privacy(entry, self.go_to))
        dialog.open()

    def move_on(self, entries: Sequence[Served]) -> None:
        """At once, so that the key can be pressed again before the write has ended."""
        self.leaving.update(served.id for served in entries)
        self._session.select(filter(None, [self.successor(self.leaving)]))
        self.leaving_changed.emit()

    def _forget_leaving(self) -> None:
        if self.leaving:
            self.leaving.clear()
            self.leaving_changed.emit()

    def _link(self) -> None:
        source, *others = self._session.selected

        def add(target: str, kind: str) -> None:
            self.edits.perform(
                Deed("Add", "Added", f"a link from {quoted(source.entry.title)}"),
                lambda memory: add_link(memory, memory.person(), source.id, target, kind).change,
            )

        dialog = LinkDialog(
            source, self._session.entries, others[0].id if others else None, self._window
        )
        dialog.chosen.connect(add)
        dialog.open()

    def _open_file(self) -> None:
        if path := self._session.selected[0].file:
            self.open_path(path)

    def _copy_id(self) -> None:
        QApplication.clipboard().setText("\n".join(self._session.selection))
