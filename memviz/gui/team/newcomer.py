"""The question whether to accept a key, with the changes that it has waiting."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from memviz.actions.details import version_changes
from memviz.actions.team_overview import Member, Status, waiting_changes
from memviz.gui.dialogs.base import Dialog
from memviz.gui.jobs import Job
from memviz.gui.parts import box, button, font, heading, label, row
from memviz.gui.session import Session
from memviz.gui.team import wording
from memviz.gui.team.changes import ChangeList, Shown
from memviz.gui.team.chores import Chores
from memviz.model.entry import Entry, EntryId
from memviz.model.revision import Action, Kind, Revision
from memviz.model.text import count
from memviz.model.times import ago

_KINDS: dict[str, tuple[str, str]] = {
    Kind.TOMBSTONE: ("Deletes it", "expired"),
    Kind.PURGE: ("Erases it for good", "broken"),
    Kind.PROPOSAL: ("Proposes a change", "conflict"),
    Kind.VOTE: ("Votes on it", "dim"),
    Kind.VERDICT: ("Passes a verdict", "dim"),
}


def fingerprint_label(member: Member) -> QLabel:
    result = label(member.fingerprint, selectable=True)
    result.setFont(font(1, fixed=True))
    return result


class NewcomerDialog(Dialog):
    put_off = Signal()

    def __init__(self, session: Session, chores: Chores, member: Member, parent: QWidget) -> None:
        super().__init__("A new key", parent, width=116)
        self._session = session
        self._chores = chores
        self._member = member
        self.headline.setText(f"Accept {wording.name(member)} as a teammate?")
        about = label(
            "Anyone who can push to the remote can claim a name. Compare the fingerprint with the "
            "one in your teammate's own Team ▸ Members. Once you accept, your agents are told what "
            "this key writes.",
            tone="dim",
            wrap=True,
        )
        facts = QGridLayout()
        facts.setContentsMargins(14, 10, 14, 10)
        facts.setVerticalSpacing(4)
        facts.setColumnStretch(0, 1)
        name = label(member.name or "No name", wrap=True)
        cells = heading("Calls itself"), heading("Fingerprint"), name, fingerprint_label(member)
        for at, cell in enumerate(cells):
            facts.addWidget(cell, *divmod(at, 2))
        self._waiting, self.changes = heading("Waiting"), ChangeList("Their changes")
        self._accept = button("Accept", lambda: chores.accept(member.key, "", self), look="primary")
        ignore = button("Ignore this key", self._ignore)
        ignore.setToolTip("Take nothing from it, and ask no more. Team ▸ Members can undo that")
        # Return must not be enough to trust someone.
        later = button("Not now", self._put_off)
        later.setDefault(True)
        self.arrange(
            about,
            box(facts, "card"),
            self._waiting,
            self.changes,
            buttons=row(ignore, None, later, self._accept),
        )
        ignore.setVisible(member.status is Status.NEW)
        self.keep_room_for(self.changes, lines=34)
        later.setFocus()
        self._read = False
        self._enable()
        chores.jobs.changed.connect(self._enable)
        self.changes.say("Reading their changes…")
        memory = session.memory
        reading = Job("Reading their changes", lambda _: waiting_changes(memory, member.key))
        reading.done, reading.failed = self._show, self._refused
        self.fetch(session.lookups, reading)

    def _show(self, revisions: list[Revision]) -> None:
        known: dict[EntryId, Entry | None] = {}
        items = []
        for revision in revisions:
            served = self._session.find(revision.entry_id)
            before = known.get(revision.entry_id) or (served.entry if served else None)
            items.append(_shown(revision, before))
            known[revision.entry_id] = revision.entry or before
        # What cannot be undone must not be lost in a long list.
        items.reverse()
        items.sort(key=lambda item: item.colour != "broken")
        self._waiting.setText(f"{count(len(items), 'change')} waiting" if items else "Waiting")
        self.changes.show_items(items, "Nothing of theirs is waiting.")
        self._read = True
        self._enable()

    def _refused(self, reason: str) -> None:
        self.changes.say("")
        self.complain(reason)

    def _enable(self) -> None:
        self._accept.setEnabled(self._read and self._chores.jobs.idle)

    def _ignore(self) -> None:
        self._chores.revoke(self._member, None)
        self.reject()

    def _put_off(self) -> None:
        self.put_off.emit()
        self.reject()


def _shown(revision: Revision, before: Entry | None) -> Shown:
    if revision.kind != Kind.SNAPSHOT:
        deed, colour = _KINDS.get(revision.kind, (revision.action.capitalize(), "dim"))
    elif not before:
        deed, colour = "Adds it", "fresh"
    elif not revision.entry or revision.entry.text != before.text:
        deed, colour = "Changes it", "drifted"
    elif revision.action == Action.CONFIRM:
        deed, colour = "Confirms it", "fresh"
    elif version_changes(before, revision.entry):
        deed, colour = "Changes its details", "drifted"
    else:
        deed, colour = "Has the same words", "dim"
    entry = revision.entry or before
    detail = f"{deed} · {revision.actor.name}, {ago(revision.time)}"
    return Shown(
        entry.title if entry else "An entry that is not here", detail, colour, entry, before
    )
