"""The dialog that accepts or rejects many proposals at one stroke."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from memviz.actions.details import proposed_links
from memviz.actions.proposals import settle_proposals
from memviz.gui.conflicts.sides import proposed_details, version_change
from memviz.gui.dialogs.base import Dialog
from memviz.gui.dialogs.checklist import Checklist
from memviz.gui.edits import Deed, Edits
from memviz.gui.parts import Part, button, label, row
from memviz.gui.session import Session
from memviz.gui.text_views import MarkdownView
from memviz.model.conflict import VersionConflict
from memviz.model.text import count
from memviz.model.times import ago
from memviz.store.batch import Change

_ABOUT = (
    "Accepting a text confirms it in your name. What you untick goes on waiting, and one Undo "
    "takes back the rest."
)


class ProposalsDialog(Dialog):
    """It shows them as they were when it opened. If one has changed since, nothing is written."""

    def __init__(
        self, session: Session, edits: Edits, proposals: Sequence[VersionConflict], parent: QWidget
    ) -> None:
        super().__init__("Proposals", parent, width=104)
        self._edits = edits
        self._entries = session.view.reviewable
        self.list = Checklist(self._describe)
        self._reject = button("Reject", lambda: self._settle(accept=False))
        self._accept = button("Accept", lambda: self._settle(accept=True), look="primary")
        cancel = button("Cancel", self.reject)
        self.arrange(
            label(_ABOUT, tone="dim", wrap=True),
            self.list,
            buttons=row(self._reject, None, cancel, self._accept),
        )
        self.keep_room_for(self.list, lines=42)
        self.list.changed.connect(self._enable)
        self.list.offer(proposals)

    def _describe(self, proposal: VersionConflict) -> tuple[str, list[Part]]:
        served = self._entries[proposal.entry_id]
        entry, who = served.entry, f"{proposal.about(served.id)}, {ago(proposal.time)}"
        parts: list[Part] = [label(f"{who} · {entry.topic}", tone="dim", wrap=True)]
        if proposal.new:
            parts += MarkdownView(entry.content), *proposed_details(proposal, self._entries)
            parts += (label(f"Source: {path}", tone="dim", wrap=True) for path in entry.paths)
        elif proposal.link:
            links = proposed_links(proposal, self._entries)
            parts += (label(f"→ {link}", wrap=True) for link in links)
        else:
            parts += version_change(entry, proposal)
        return entry.title, parts

    def _enable(self) -> None:
        ticked = len(self.list.ticked)
        for one, verb in (self._accept, "Accept"), (self._reject, "Reject"):
            one.setText(f"{verb} {count(ticked, 'proposal')}" if ticked else verb)
            one.setEnabled(ticked > 0 and not self.writing)

    def _settle(self, *, accept: bool) -> None:
        proposals = self.list.ticked
        seen = {one.entry_id: self._entries[one.entry_id].entry for one in proposals}
        verbs = ("Accept", "Accepted") if accept else ("Reject", "Rejected")
        self.writing = True
        self._enable()
        self._edits.perform(
            Deed(*verbs, count(len(proposals), "proposal")),
            lambda memory: settle_proposals(memory, proposals, accept=accept, seen=seen),
            then=self._settled,
            failed=self._refused,
        )

    def _settled(self, _: Change) -> None:
        self.writing = False
        self.accept()

    def _refused(self, reason: str) -> None:
        self.writing = False
        self._enable()
        self.complain(f"{reason} Open this list again to see them as they now stand.")
