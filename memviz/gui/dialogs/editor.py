"""Writing a new entry, or correcting one entry after another."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import chain

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from memviz.actions.files import list_files
from memviz.actions.memory import Memory
from memviz.actions.privacy import KEEP_THE_KEY
from memviz.actions.writing import Draft, correct_entry, store_entry
from memviz.gui.dialogs.base import Dialog, Form
from memviz.gui.dialogs.drafts import DraftDialog, DraftText
from memviz.gui.dialogs.fields import CompletingField, SourcesField
from memviz.gui.edits import Deed, Edits, quoted
from memviz.gui.jobs import Job
from memviz.gui.lifetimes.fields import KindField, LifetimeField
from memviz.gui.parts import box, button, column, label, row
from memviz.gui.session import Session
from memviz.gui.text_views import DiffView
from memviz.gui.widgets import KeyButton, Slot
from memviz.model.diff import diff
from memviz.model.entry import USUAL_TOPICS, EntryId
from memviz.model.secrets import find_secret
from memviz.recall.served import Served
from memviz.store.batch import Change

_MOST_LINES = 4


class Editor(DraftDialog):
    saved = Signal(str)

    def __init__(
        self, session: Session, edits: Edits, entries: Sequence[EntryId], parent: QWidget
    ) -> None:
        """With no `entries`, it writes a new one."""
        super().__init__("Correct" if entries else "New entry", parent, width=84)
        self._session = session
        self._edits = edits
        self._total = len(entries)
        self._waiting = list(entries)
        self._base: Served | None = None

        self.title = QLineEdit(placeholderText="What it is about, in a few words")
        self.topic = CompletingField("Topic", "conventions, gotchas, modules/payments…")
        self.content = DraftText("What agents should know. Markdown works.")
        self.sources = SourcesField()
        self.tags = QLineEdit(placeholderText="Optional, with commas between")
        self.private = QCheckBox("&Private: encrypted, and kept from agents")
        self.kind, self.lasts = KindField(), LifetimeField()
        self.notice = Slot()
        self._arrange()

        topics = {served.entry.topic for served in session.entries.values()}
        self.topic.offer(sorted(topics.union(USUAL_TOPICS)))
        memory = session.memory
        listing = Job("Listing files", lambda _: list_files(memory), self.sources.field.offer)
        self.fetch(session.lookups, listing)
        self.title.returnPressed.connect(self.topic.setFocus)
        session.updated.connect(self._watch_base)
        if entries:
            self._next()
        else:
            self.topic.setText(next((s.entry.topic for s in session.selected), ""))
            self._untouched = self._draft()

    @property
    def has_draft(self) -> bool:
        return self._draft() != self._untouched

    def _arrange(self) -> None:
        form = Form()
        form.add("&Title", self.title)
        form.add("T&opic", self.topic)
        form.add("Te&xt", self.content)
        form.add("&Sources", self.sources)
        form.add("Ta&gs", self.tags)
        form.add("&Kind", self.kind, self.lasts)
        if not self._total:
            # An entry with a history becomes private through the Entry menu, which warns first.
            form.addRow("", self.private)
        caution = label(KEEP_THE_KEY, tone="dim", wrap=True)
        caution.hide()
        self.private.toggled.connect(caution.setVisible)
        skip = [button("Skip", lambda: self.leave(self._next))] if self._total > 1 else []
        save = KeyButton(self.save, primary=True)
        self.arrange(
            self.notice,
            form,
            caution,
            buttons=row(None, button("Cancel", self.reject), *skip, save),
        )

    def _next(self) -> None:
        entries = self._session.entries
        self._waiting = [entry for entry in self._waiting if entry in entries]
        if not self._waiting:
            self.done(Dialog.DialogCode.Accepted)
            return
        self._base = entries[self._waiting.pop(0)]
        entry = self._base.entry
        place = f" ({self._total - len(self._waiting)} of {self._total})" if self._total > 1 else ""
        self.headline.setText(f"Correct {quoted(entry.title)}{place}")
        self.title.setText(entry.title)
        self.topic.setText(entry.topic)
        self.content.setPlainText(entry.content)
        self.sources.set_paths(entry.paths)
        self.tags.setText(", ".join(entry.tags))
        self.kind.show_kind(entry.kind)
        self.lasts.show_entry(entry, self._session.now)
        self._untouched = self._draft()
        self.complain("")
        self._watch_base()
        self.content.focus_at_end()

    def _draft(self) -> Draft:
        return Draft(
            topic=self.topic.text(),
            title=self.title.text(),
            content=self.content.text,
            sources=self.sources.paths,
            tags=tuple(self.tags.text().split(",")),
            kind=self.kind.kind,
            private=self.private.isChecked(),
        )

    def save_draft(self) -> None:
        base, draft = self._base, self._draft()
        # A field that was left alone stays exactly as it is, whatever the widget made of it.
        changes = {k: v for k, v in asdict(draft).items() if v != getattr(self._untouched, k)}
        gone = base is not None and base.id not in self._session.entries
        changes["lifetime"] = lifetime = self.lasts.lifetime(self._session.now, gone=gone)
        draft = replace(draft, lifetime=lifetime)

        def write(memory: Memory) -> Change:
            if base is None:
                return store_entry(memory, memory.person(), draft, overwrite=False).change
            heads = base.record.heads
            return correct_entry(
                memory, memory.person(), base.id, Draft(**changes), base=heads
            ).change

        verbs = ("Correct", "Corrected") if base else ("Add", "Added")
        self.setEnabled(False)
        self._edits.perform(
            Deed(*verbs, quoted(self.title.text())), write, then=self._saved, failed=self._refused
        )

    def _saved(self, change: Change) -> None:
        self.setEnabled(True)
        self._untouched = self._draft()
        # Any that follow the first left to make room for it.
        for entry in list(change.after)[:1]:
            self.saved.emit(entry)
        self._next()

    def _refused(self, reason: str) -> None:
        self.setEnabled(True)
        self.complain(reason)
        empty = (field for field in (self.title, self.topic) if not field.text().strip())
        fields = self.title, self.topic, self.tags
        with_secret = (field for field in fields if find_secret(field.text()))
        next(chain(empty, with_secret), self.content).setFocus()
        self.content.select_secret()

    def _watch_base(self) -> None:
        base, session = self._base, self._session
        if base is None or not self.isEnabled():
            return
        now = session.entries.get(base.id)
        changed = now is None or now.entry.text != base.entry.text
        self.notice.fill(
            (base.id, now and now.entry.text) if changed else base.note,
            lambda: (
                _changed_notice(base, now)
                if changed
                else label(base.note or "", tone="dim", wrap=True)
            ),
        )


def _changed_notice(base: Served, now: Served | None) -> QWidget:
    if now is None:
        text, lines = "This entry was deleted while you were writing. Saving brings it back.", []
    else:
        text = (
            f"This entry was changed while you were writing ({now.record.author.name}). "
            "Saving keeps both: they are merged, or the other waits for your verdict."
        )
        lines = [
            line for hunk in diff(base.entry.content, now.entry.content, 0) for line in hunk.lines
        ]
    below = [DiffView(lines[:_MOST_LINES], prose=True)] if lines else []
    return box(
        column(row(label(text, wrap=True), margins=(10, 0)), *below, margins=(0, 8)), "caution"
    )
