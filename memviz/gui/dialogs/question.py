"""The question before something that Undo cannot take back."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from memviz.gui.dialogs.base import Dialog
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.parts import button, label, row
from memviz.gui.widgets import Caution

_MOST_WARNINGS = 4


class Question(Dialog):
    """Accepted, if the answer is yes. Return alone is never enough for that."""

    def __init__(
        self, question: str, parent: QWidget, effect: str, *more: str, verb: str, grave: bool = True
    ) -> None:
        """It is `grave` if something is lost by it."""
        super().__init__(verb, parent, width=66)
        self.headline.setText(question)
        self._caution = Caution()
        self._yes = button(verb, self.accept, look="grave" if grave else "primary")
        cancel = button("Cancel", self.reject)
        cancel.setDefault(True)
        self.arrange(
            label(effect, wrap=True),
            *(label(text, tone="dim", wrap=True) for text in more),
            self._caution,
            buttons=row(None, cancel, self._yes),
        )
        self.fit_height()
        cancel.setFocus()

    def ask(self, then: Callable[[], object]) -> None:
        self.accepted.connect(then)
        self.open()

    def warn_of_copies(self, queue: JobQueue, find: Callable[[], Sequence[str]]) -> None:
        """There is no saying yes until they have been found."""
        self._yes.setEnabled(False)
        self.fetch(queue, Job("Looking for copies", lambda _: find(), self._warn, self.complain))

    def _warn(self, warnings: Sequence[str]) -> None:
        lines = list(warnings[:_MOST_WARNINGS])
        if more := warnings[_MOST_WARNINGS:]:
            lines.append(f"And {len(more):,} more.")
        self._caution.say("\n\n".join(lines))
        self._yes.setEnabled(True)
