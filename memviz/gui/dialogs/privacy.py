"""The question before an entry is made private, or ordinary again. Undo takes back neither."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from memviz.actions.privacy import KEEP_THE_KEY, plan_privacy
from memviz.gui.dialogs.base import Dialog
from memviz.gui.edits import quoted
from memviz.gui.jobs import Job
from memviz.gui.parts import box, button, column, label, row
from memviz.gui.session import Session
from memviz.model.entry import Entry

_MOST_WARNINGS = 5
_EFFECTS = {
    True: "It is encrypted with all its history and attachments, and its plain copies are erased. "
    "You can still read and search it. Agents cannot, unless you allow that in Settings.",
    False: "It is stored in plain text again, with all its history, and agents are told of it.",
}


class PrivacyDialog(Dialog):
    """Accepted, if the entry is to become what it is not."""

    def __init__(self, session: Session, entry: Entry, parent: QWidget) -> None:
        private = not entry.private
        state = "private" if private else "ordinary"
        super().__init__(f"Make {state}", parent, width=66)
        self.headline.setText(f"Make {quoted(entry.title)} {state}?")
        limits = (
            "It gets a new id, and links follow. Undo cannot take this back. "
            + KEEP_THE_KEY * private
        )
        self._warnings = label(wrap=True)
        self._warnings.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._notice = box(column(self._warnings, margins=(10, 8)), "banner")
        self._go = button(f"Make {state}", self.accept, look="primary")
        self._go.setEnabled(False)
        cancel = button("Cancel", self.reject)
        cancel.setDefault(True)
        self.arrange(
            label(_EFFECTS[private], wrap=True),
            label(limits.strip(), tone="dim", wrap=True),
            self._notice,
            buttons=row(None, cancel, self._go),
        )
        self._notice.hide()
        self.fit_height()
        cancel.setFocus()

        memory = session.memory
        planning = session.lookups.start(
            Job(
                "Looking for copies",
                lambda _: plan_privacy(memory, entry.id, private=private),
                self._show,
                self.complain,
            )
        )
        self.finished.connect(planning.cancel)

    def _show(self, warnings: tuple[str, ...]) -> None:
        lines = list(warnings[:_MOST_WARNINGS])
        if more := warnings[_MOST_WARNINGS:]:
            lines.append(f"And {len(more):,} more.")
        self._warnings.setText("\n\n".join(lines))
        self._notice.setVisible(bool(lines))
        self._go.setEnabled(True)
