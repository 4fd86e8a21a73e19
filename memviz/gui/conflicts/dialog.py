"""The one dialog in which every type of conflict is settled."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from memviz.actions.conflicts import resolve_conflict
from memviz.actions.details import excerpts_of
from memviz.actions.memory import Memory
from memviz.actions.writing import Draft, store_entry
from memviz.gui.conflicts.sheets import Sheet, Verdict
from memviz.gui.conflicts.successors import Successors
from memviz.gui.dialogs.base import Form
from memviz.gui.dialogs.drafts import DraftDialog, DraftText
from memviz.gui.edits import Deed, Edits, quoted
from memviz.gui.evidence import Opener, excerpt_cards
from memviz.gui.lookup import Lookup
from memviz.gui.parts import Button, box, column, label, make_action, row
from memviz.gui.session import Session
from memviz.gui.theme import theme
from memviz.gui.widgets import Badge, Caution, KeyButton, Slot, Snug
from memviz.model.conflict import Choice, Conflict, ConflictType, VersionConflict
from memviz.model.entry import LINK_TYPES
from memviz.recall.served import Served
from memviz.store.batch import Change

_WIDTH = 124
_PAUSE_MS = 700
"""A key that was already on its way down must not pass verdict on a text that has just appeared."""

_CHANGED = "This changed just now. It is shown as it now stands, so read it again."
_GONE = "This conflict is over: it was settled elsewhere, or an entry has changed or gone."


class ConflictDialog(DraftDialog):
    """Goes through some conflicts in turn, and closes when none is left."""

    def __init__(
        self,
        session: Session,
        edits: Edits,
        conflicts: Sequence[Conflict],
        open_path: Opener,
        parent: QWidget,
        start: int = 0,
    ) -> None:
        super().__init__("Conflict", parent, width=_WIDTH)
        self._session = session
        self._edits = edits
        self._conflicts = list(conflicts)
        self._now = Successors(())
        self._open: dict[int, Conflict] = {}
        """Those of `_conflicts` that are still open, by their place there."""
        self._open_path = open_path
        self._at = 0
        self._settled_at: list[int] = []
        self._over = False
        self._sheet = self._sheet_for(conflicts[start])
        self._excerpts = Lookup(
            session, "Reading the evidence", lambda m, _, s: excerpts_of(m, s.entry), self
        )
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)

        self._kind, self._counter = Badge("", "conflict"), label(tone="dim")
        self._advice = label(tone="dim", wrap=True)
        self._notice, self._sides, self._foot, self._choices = Caution(), Slot(), Slot(), Slot()
        self.title, self.text = QLineEdit(), DraftText("What is true")
        self._untouched = "", ""
        self._write = make_action(self, "", self._begin_writing, "M")
        self._later = make_action(self, "Later", self.reject, "Esc")
        self._skip = make_action(
            self, "Next", self._pass_over, "N", tip="Leave this one open, and show the next"
        )
        self._undo = make_action(self, "Undo", edits.undo, "Ctrl+Z")
        self.addActions([self._write, self._skip, self._later, self._undo])
        self._arrange()

        self._excerpts.found.connect(self._show)
        self.finished.connect(lambda: self._excerpts.want())
        self._pause.timeout.connect(self._enable)
        session.updated.connect(self._follow)
        edits.reverted.connect(self._step_back)
        theme().changed.connect(self._show)
        self._turn_to(start)

    @property
    def has_draft(self) -> bool:
        return (self.title.text(), self.text.text) != self._untouched

    def save_draft(self) -> None:
        if not self._over:
            self._settle(Verdict("", "", Choice.REPLACE))
            return
        topic = self._sheet.destination.topic
        draft = Draft(topic=topic, title=self.title.text(), content=self.text.text)
        self._perform(
            Deed("Add", "Added", quoted(self.title.text())),
            lambda memory: store_entry(memory, memory.person(), draft, overwrite=False).change,
        )

    def _arrange(self) -> None:
        form = Form()
        self._destination = label(tone="dim")
        form.add("&Title", self.title, self._destination)
        form.add("&Result", self.text)
        self._form, self._save = box(form), KeyButton(self.save, primary=True)
        self._scroll = Snug(column(self._sides))
        skip = [KeyButton(self._skip)] if len(self._conflicts) > 1 else []
        self.arrange(
            self._advice,
            self._notice,
            self._scroll,
            self._foot,
            self._form,
            None,
            above=row(self._kind, None, self._counter),
            buttons=row(self._choices, None, *skip, KeyButton(self._later), self._save),
        )

    def _sheet_for(self, conflict: Conflict) -> Sheet:
        return Sheet.of(conflict, self._session.view.reviewable)

    def _take_stock(self) -> None:
        self._now = Successors(self._session.view.conflicts if self._session.ready else ())
        found = enumerate(map(self._now.of, self._conflicts))
        self._open = {at: conflict for at, conflict in found if conflict}

    def _count(self) -> str:
        """Among those still open, since one verdict can settle several."""
        others = {one.id: at for at, one in self._open.items() if at != self._at}
        others.pop(self._sheet.conflict.id, None)
        if self._over:
            return f"{len(others):,} left" if others else ""
        return f"{sum(at < self._at for at in others.values()) + 1:,} of {len(others) + 1:,}"

    def _turn_to(self, start: int) -> None:
        """Show the first conflict from `start` round that is still open, or else close."""
        self._take_stock()
        if not self._open:
            self.accept()
            return
        self._at = next((at for at in self._open if at >= start), min(self._open))
        conflict = self._open[self._at]
        self._sheet, self._over = self._sheet_for(conflict), False
        self._start_draft()
        self._form.setVisible(conflict.type is ConflictType.CONCURRENT_EDIT)
        self._notice.say("")
        self.complain("")
        self._show()
        self.setFocus()

    def _start_draft(self) -> None:
        title, text = self._sheet.starting_point
        self.title.setText(title)
        self.text.setPlainText(text)
        lines = min(max(text.count("\n") + len(text) // _WIDTH + 2, 3), 10)
        self.text.setFixedHeight(round((lines + 1.5) * self.fontMetrics().lineSpacing()))
        self._untouched = self.title.text(), self.text.text

    def _follow(self) -> None:
        if self.writing or self.closed:
            return
        self._take_stock()
        earlier, conflict = self._sheet, self._now.of(self._sheet.conflict)
        was_over, self._over = self._over, conflict is None
        if conflict:
            self._sheet = self._sheet_for(conflict)
        if self._over != was_over or _wording(earlier) != _wording(self._sheet):
            self._notice.say(_GONE if self._over else _CHANGED)
            self._pause.start()
            if not self.has_draft:
                self._start_draft()
        self._show()

    def _show(self) -> None:
        sheet, conflict = self._sheet, self._sheet.conflict
        self._kind.setText(conflict.type.label)
        self._counter.setText(self._count())
        self.headline.setText(conflict.reason)
        self._advice.setText(f"{sheet.consequence} {sheet.advice.text}")
        self._excerpts.want(*conflict.entries[: len(sheet.verdicts)])
        evidence = [self._excerpts.get(entry) for entry in conflict.entries]
        self._sides.fill((sheet, evidence), lambda: sheet.build(self._evidence, self._button))
        self._foot.fill(
            len(sheet.verdicts) == 2 and sheet.verdicts, lambda: sheet.build_foot(self._button)
        )
        editing = not self._form.isHidden()
        self._choices.fill(
            (sheet.keep_all, sheet.rewrite, sheet.link, editing), self._other_choices
        )
        self._destination.setText(f"in {sheet.destination.topic}")
        self._save.setText("Save as a new entry" if self._over else "Save")
        self._save.setVisible(editing)
        self._enable()
        self.fit_height()

    def _evidence(self, served: Served) -> list[QWidget]:
        found = self._excerpts.get(served.id)
        doubt = [label(served.note or "", wrap=True)] if served.freshness.disproved else []
        return [
            *doubt,
            *([] if found is None else excerpt_cards(served, found[:1], self._open_path)),
        ]

    def _other_choices(self) -> QWidget:
        sheet = self._sheet
        if sheet.link:
            return box(row(self._link_types()))
        both = [self._button(sheet.keep_all)] if sheet.keep_all else []
        rewrite = sheet.rewrite if self._form.isHidden() else None
        write = [KeyButton(self._write, rewrite)] if rewrite else []
        return box(row(*both, *write))

    def _link_types(self) -> QWidget:
        button = Button("Accept as another type")
        menu = QMenu(button)
        for kind in LINK_TYPES:
            choose = partial(self._choose, Verdict("", "", Choice.ACCEPT, link_type=kind))
            menu.addAction(make_action(menu, kind.replace("_", " ").capitalize(), choose))
        button.setMenu(menu)
        # The style sheet draws the arrow inside the padding.
        button.setMinimumWidth(button.sizeHint().width() + 16)
        return button

    def _button(self, verdict: Verdict) -> QWidget:
        action = make_action(self, verdict.text, partial(self._choose, verdict), verdict.key)
        action.setAutoRepeat(False)
        button = KeyButton(action, primary=verdict.advised)
        if verdict.key.isdigit():
            # Only its place on the screen says which side it is for.
            button.setAccessibleName(f"{verdict.text}, side {verdict.key}")
        action.setParent(button)
        button.addAction(action)
        return button

    def _enable(self) -> None:
        ready = not (self._over or self.writing or self._pause.isActive())
        for slot in self._sides, self._foot, self._choices:
            for action in slot.findChildren(QAction):
                action.setEnabled(ready)
        self._write.setEnabled(ready and bool(self._sheet.rewrite))
        rescuing = self._over and not self.writing
        self.save.setEnabled((ready or rescuing) and not self._form.isHidden())
        self._skip.setEnabled(any(at != self._at for at in self._open) and not self.writing)
        self._undo.setEnabled(bool(self._settled_at) and not self.writing)

    def _pass_over(self) -> None:
        self.leave(lambda: self._turn_to(self._at + 1))

    def _begin_writing(self) -> None:
        self._form.show()
        self._show()
        self.text.focus_at_end()

    def _choose(self, verdict: Verdict) -> None:
        self.leave(lambda: self._settle(verdict))

    def _settle(self, verdict: Verdict) -> None:
        sheet, title, text = self._sheet, self.title.text(), self.text.text
        conflict, seen = sheet.conflict, {e: served.entry for e, served in sheet.sides.items()}
        self._perform(
            sheet.outcome(verdict),
            lambda memory: resolve_conflict(
                memory,
                conflict,
                verdict.choice,
                keep=verdict.keep,
                title=title,
                text=text,
                link_type=verdict.link_type,
                seen=seen,
            ),
        )

    def _perform(self, deed: Deed, work: Callable[[Memory], Change]) -> None:
        self.writing = True
        self._enable()
        self._edits.perform(deed, work, then=lambda _: self._settled(), failed=self._refused)

    def _settled(self) -> None:
        self.writing = False
        self._settled_at.append(self._at)
        self._turn_to(self._at + 1)

    def _refused(self, reason: str) -> None:
        self.writing = False
        self.complain(reason)
        self._follow()

    def _step_back(self) -> None:
        at = self._settled_at.pop() if self._settled_at else self._at
        if not self.has_draft:
            self._turn_to(at)
        self._enable()


def _wording(sheet: Sheet) -> object:
    other = sheet.conflict.other if isinstance(sheet.conflict, VersionConflict) else None
    offered = other and (other.text, other.paths, other.tags, sheet.new and other.links)
    return sheet.conflict.id, offered, [served.entry.text for served in sheet.sides.values()]
