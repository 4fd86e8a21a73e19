"""The dialog that takes back one teammate's changes since a date."""

from datetime import timedelta

from PySide6.QtWidgets import QLineEdit, QWidget

from memviz.actions.rollback import Effect, Rollback, Step, plan_rollback, roll_back
from memviz.actions.team_overview import Member, Status
from memviz.gui.dialogs.base import Dialog, Form
from memviz.gui.edits import Deed, Edits
from memviz.gui.jobs import Job
from memviz.gui.parts import button, label, row
from memviz.gui.session import Session
from memviz.gui.team import wording
from memviz.gui.team.changes import ChangeList, Shown
from memviz.model import times
from memviz.model.errors import Refusal
from memviz.model.text import count_entries

_USUAL_REACH = timedelta(days=7)
_COLOURS = {Effect.TRASHED: "expired", Effect.RESTORED: "fresh"}


class RollbackDialog(Dialog):
    """Accepted, once the window shows the result."""

    def __init__(self, session: Session, edits: Edits, member: Member, parent: QWidget) -> None:
        super().__init__("Roll back", parent, width=116)
        self._session = session
        self._edits = edits
        self._member = member
        self._plan: Rollback | None = None
        self.headline.setText(f"Roll back the changes of {wording.name(member)}")
        accepted = " Their key stays accepted." * (member.status is Status.ACCEPTED)
        about = label(
            "Other people's later edits are kept. The next sync carries the rollback to the "
            f"team, and Undo takes it back.{accepted}",
            tone="dim",
            wrap=True,
        )
        self.since, form = QLineEdit(f"{times.now() - _USUAL_REACH:%Y-%m-%d}"), Form()
        self.since.setFixedWidth(24 * self.fontMetrics().averageCharWidth())
        form.add("&Since", self.since, label("a date or a time, in UTC", tone="dim"), None)
        self.changes = ChangeList("What would change")
        self._act = button("Roll back", self._roll_back, look="primary")
        buttons = row(None, button("Cancel", self.reject), self._act)
        self.arrange(about, form, self.changes, buttons=buttons)
        self.keep_room_for(self.changes, lines=31)
        self.since.textChanged.connect(self._look)
        session.updated.connect(self._look)
        self._look()

    def _look(self) -> None:
        self.stop_fetching()
        if self.writing or self.closed:
            return
        self._plan = None
        self._act.setEnabled(False)
        try:
            since = times.read_date(self.since.text())
        except Refusal as refusal:
            self.changes.say(str(refusal))
            return
        memory, key = self._session.memory, self._member.key
        job = Job("Preview", lambda _: plan_rollback(memory, key, since), self._show, self.complain)
        self.fetch(self._session.lookups, job)

    def _show(self, plan: Rollback) -> None:
        self._plan = plan
        steps = sorted(plan.steps, key=lambda step: step.changes)
        self.changes.show_items(list(map(_shown, steps)), "They have changed nothing since then.")
        self._act.setText(
            f"Roll back {count_entries(plan.changes)}" if plan.changes else "Roll back"
        )
        self._act.setEnabled(bool(plan.changes))

    def _roll_back(self) -> None:
        plan = self._plan
        assert plan, "the button is enabled only then"
        self.writing = True
        self._act.setEnabled(False)
        self._edits.perform(
            Deed("Roll back", "Rolled back", f"the changes of {wording.name(self._member)}"),
            lambda memory: roll_back(memory, plan.key, plan.since),
            then=lambda _: self._finish(),
            failed=self._refused,
        )

    def _finish(self) -> None:
        self.writing = False
        self.accept()

    def _refused(self, reason: str) -> None:
        self.writing = False
        self.complain(reason)


def _shown(step: Step) -> Shown:
    colour = _COLOURS.get(step.effects[0], "drifted") if step.changes else "stale"
    return Shown(step.title, step.words, colour, step.after or step.before, step.before)
