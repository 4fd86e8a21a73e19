"""Dialogs in which a person writes, and which never drop what was written unasked."""

from collections.abc import Callable

from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from memviz.gui.dialogs.base import Dialog
from memviz.gui.parts import button, label, make_action, row
from memviz.model.secrets import secrets_in

_DISCARD = 2


class DraftText(QPlainTextEdit):
    def __init__(self, hint: str) -> None:
        super().__init__(placeholderText=hint)
        self.setTabChangesFocus(True)
        self.setMinimumHeight(5 * self.fontMetrics().lineSpacing())

    @property
    def text(self) -> str:
        # `toPlainText` would turn no-break spaces into ordinary ones.
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def focus_at_end(self) -> None:
        self.moveCursor(QTextCursor.MoveOperation.End)
        self.setFocus()

    def select_secret(self) -> None:
        """Point at what a refusal will not quote, if it is here."""
        text, cursor = self.text, self.textCursor()
        if secret := next(secrets_in(text), None):
            # Qt counts in UTF-16.
            start, end = (
                len(text[:at].encode("utf-16-le", "surrogatepass")) // 2
                for at in (secret.start, secret.end)
            )
            cursor.setPosition(start)
            cursor.setPosition(end, QTextCursor.MoveMode.KeepAnchor)
            self.setTextCursor(cursor)


class DraftDialog(Dialog):
    """It closes only once the draft is on disk, or the user has said to discard it."""

    def __init__(self, name: str, parent: QWidget, *, width: int) -> None:
        super().__init__(name, parent, width=width)
        self.save = make_action(
            self, "Save", self.save_draft, "Ctrl+Return", "Ctrl+Enter", "Ctrl+S"
        )
        self.addAction(self.save)
        self._question: Dialog | None = None

    @property
    def has_draft(self) -> bool:
        raise NotImplementedError

    def save_draft(self) -> None:
        raise NotImplementedError

    def reject(self) -> None:
        self.leave(lambda: self.done(Dialog.DialogCode.Rejected))

    def leave(self, then: Callable[[], object]) -> None:
        """Call `then` at once if there is no draft, or else when the user agrees to lose it."""
        if not self.has_draft:
            then()
            return
        if self._question and not self._question.closed:
            return
        question = self._question = Dialog("Save what you wrote?", self, width=56)
        discard = button("Discard", lambda: question.done(_DISCARD))
        save = button("Save", question.accept, look="primary")
        save.setEnabled(self.save.isEnabled())
        keep = button("Keep editing", question.reject)
        question.arrange(
            label("It is not in the memory yet.", tone="dim"),
            buttons=row(discard, None, keep, save),
        )
        (save if save.isEnabled() else keep).setFocus()

        # Not on a button's click, when the question is still open: it must close before this
        # dialog does, for the focus to find its way back.
        def answered(answer: int) -> None:
            if answer == _DISCARD:
                then()
            elif answer == Dialog.DialogCode.Accepted:
                self.save.trigger()

        question.finished.connect(answered)
        question.open()
