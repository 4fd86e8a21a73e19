"""The question before a purge, which cannot be undone."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from memviz.actions.purge import plan_purge
from memviz.gui.dialogs.question import Question
from memviz.gui.edits import name_of
from memviz.gui.session import Session
from memviz.model.entry import EntryId
from memviz.model.text import count_entries


class PurgeDialog(Question):
    def __init__(self, session: Session, ids: Sequence[EntryId], parent: QWidget) -> None:
        known = [served for i in ids if (served := session.entries.get(i) or session.trash.get(i))]
        name = name_of(known) if len(known) == len(ids) else count_entries(len(ids))
        super().__init__(
            f"Purge {name}?",
            parent,
            "Every version is erased from this memory's files, history, indexes and logs. "
            "It does not go to the trash, and this cannot be undone.",
            "Backups, git commits and what agents have already read are out of reach. "
            "If a secret got in, replace it as well.",
            verb="Purge for good",
        )
        memory = session.memory
        self.warn_of_copies(session.lookups, lambda: plan_purge(memory, ids).remains)
