"""The question before an entry is made private, or ordinary again. Undo takes back neither."""

from PySide6.QtWidgets import QWidget

from memviz.actions.privacy import KEEP_THE_KEY, plan_privacy
from memviz.gui.dialogs.question import Question
from memviz.gui.edits import quoted
from memviz.gui.session import Session
from memviz.model.entry import Entry

_EFFECTS = {
    True: "It is encrypted with all its history and attachments, and its plain copies are erased. "
    "You can still read and search it. Agents cannot, unless you allow that in Settings.",
    False: "It is stored in plain text again, with all its history, and agents are told of it.",
}


class PrivacyDialog(Question):
    """Accepted, if the entry is to become what it is not."""

    def __init__(self, session: Session, entry: Entry, parent: QWidget) -> None:
        private, memory = not entry.private, session.memory
        state = "private" if private else "ordinary"
        limits = "It gets a new id, and links follow. Undo cannot take this back."
        super().__init__(
            f"Make {quoted(entry.title)} {state}?",
            parent,
            _EFFECTS[private],
            f"{limits} {KEEP_THE_KEY}" if private else limits,
            verb=f"Make {state}",
            grave=False,
        )
        self.warn_of_copies(
            session.lookups, lambda: plan_privacy(memory, entry.id, private=private)
        )
