"""The Team dialog's list of members, and what can be done about the chosen one."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QFrame, QWidget

from memviz.actions.team_overview import Member, Overview, Status
from memviz.gui.marks import mark_icon
from memviz.gui.parts import Part, box, button, column, label, row, title, well
from memviz.gui.row_list import Row, RowList
from memviz.gui.team import wording
from memviz.gui.team.newcomer import fingerprint_label
from memviz.gui.theme import theme
from memviz.gui.widgets import Badge, Slot
from memviz.model.states import Standing
from memviz.model.text import tally

_ABOUT = {
    Status.YOU: "Teammates accept this key. Each of your devices has its own.",
    Status.NEW: "The name is their own claim. Nothing is taken from this key until you accept it.",
    Status.ACCEPTED: "Revoking stops their changes and votes, for you alone. What came in stays.",
    Status.REVOKED: "Nothing more is taken from this key, and its votes do not count.",
}


class MembersPage(QFrame):
    copy_key = Signal()
    paste_key = Signal()
    review = Signal(object)
    revoke = Signal(object)
    roll_back = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._members: dict[str, Member] = {}
        self.list, self._card = RowList("Members"), Slot()
        left = column(well(self.list, width=36), button("Accept a key…", self.paste_key.emit))
        self.setLayout(row(left, box(column(self._card, margins=(18, 16)), "card"), spacing=14))
        self.list.chosen.connect(self._show_chosen)

    def show_team(self, overview: Overview) -> None:
        self._members = {member.key: member for member in overview.members}
        self.list.fill(list(map(_row, overview.members)))
        self.list.select(self.list.selection or list(self._members)[:1])
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen = [self._members[key] for key in self.list.selection]
        self._card.fill(chosen, lambda: self._build(chosen[0]))

    def _build(self, member: Member) -> QWidget:
        facts = QFormLayout(horizontalSpacing=18, verticalSpacing=8)
        changes = tally([(member.revisions, "in this memory"), (member.held, "held")])
        facts.addRow(label("Fingerprint", tone="dim"), fingerprint_label(member))
        texts = {"Changes": changes or "None"}
        if member.status is Status.YOU:
            texts["Last synced"] = wording.last_seen(member)
        else:
            texts |= {"Last seen": wording.last_seen(member), "Had then seen": wording.seen(member)}
        for name, text in texts.items():
            facts.addRow(label(name, tone="dim"), label(text, wrap=True))
        head = row(title(member.label, 1.15), Badge(*wording.STATUSES[member.status]))
        about = label(_ABOUT[member.status], tone="dim", wrap=True)
        return box(column(head, facts, None, about, row(*self._buttons(member), None), spacing=12))

    def _buttons(self, member: Member) -> list[Part]:
        if member.status is Status.YOU:
            return [button("Copy my key", self.copy_key.emit)]
        buttons: list[Part] = []
        if member.status is not Status.ACCEPTED:
            buttons.append(button("Review and accept…", lambda: self.review.emit(member)))
        if member.status is not Status.REVOKED:
            text = "Ignore this key" if member.status is Status.NEW else "Revoke"
            buttons.append(button(text, lambda: self.revoke.emit(member)))
        if member.revisions:
            buttons.append(button("Roll back…", lambda: self.roll_back.emit(member)))
        return buttons


def _row(member: Member) -> Row:
    status, colour = wording.STATUSES[member.status]
    standing = Standing.UNCONFIRMED if member.status is Status.NEW else Standing.CONFIRMED
    mark = mark_icon(getattr(theme().colours, colour), standing)
    detail = f"{status} · {member.fingerprint[:9]}"
    return Row(member.key, member.label, detail, mark, faded=member.status is Status.REVOKED)
