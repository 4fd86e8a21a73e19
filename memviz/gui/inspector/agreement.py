"""Who on the team voted what on an entry, and what that comes to."""

from PySide6.QtWidgets import QWidget

from memviz.actions import details
from memviz.actions.voting import DOUBT, vote_on
from memviz.gui.commands import Commands
from memviz.gui.edits import Deed, name_of
from memviz.gui.inspector.sections import section
from memviz.gui.parts import RIGHT, Part, box, button, column, label, rest, row, tip
from memviz.gui.widgets import Elided, Meter
from memviz.model.agreement import THRESHOLD, Agreement
from memviz.model.signing import fingerprint
from memviz.model.times import ago
from memviz.model.vote import Vote
from memviz.recall.served import Served

_MOST_VOTES = 50


def agreement_section(served: Served, agreement: Agreement, commands: Commands) -> QWidget:
    def doubt() -> None:
        seen = {served.id: served.entry}
        commands.edits.perform(
            Deed("Vote against", "Voted against", name_of([served])),
            lambda memory: vote_on(memory, memory.person(), served.id, DOUBT, seen=seen).change,
        )

    votes, own = agreement.votes, agreement.roster.own
    doubter = button("I doubt it", doubt, look="quiet")
    doubter.setToolTip(tip("Vote 0% on this text, and leave it as it is. Confirming votes 100%."))
    doubter.setEnabled(
        not any(v.key in own and v.by_person and v.confidence == DOUBT for v in votes)
    )
    parts: list[Part] = [label(details.team_verdict(served, agreement), wrap=True)]
    if averages := details.averages(agreement):
        votes.sort(
            key=lambda vote: (vote.key not in own, agreement.roster.name(vote.key).casefold())
        )
        rows = [_vote_row(agreement, vote) for vote in votes[:_MOST_VOTES]]
        rows += rest(len(votes), _MOST_VOTES)
        parts.append(box(column(*rows, spacing=6, margins=(10, 8)), "card"))
        parts.append(summary := label(averages, tone="dim", wrap=True))
        summary.setToolTip(tip("The trimmed mean leaves out the highest and lowest fifth."))
    return section("Team", *parts, beside=doubter, spacing=6)


def _vote_row(agreement: Agreement, vote: Vote) -> QWidget:
    number = label(details.percent(vote.confidence))
    number.setAlignment(RIGHT)
    number.setFixedWidth(number.fontMetrics().horizontalAdvance("88.8%"))
    name, how = Elided(agreement.roster.name(vote.key)), Elided(details.how_cast(vote), tone="dim")
    meter = Meter(vote.confidence, "accent" if vote.confidence >= THRESHOLD else "stale")
    layout = row(name, how, meter, number, spacing=6)
    layout.setStretch(1, 1)
    line = box(layout)
    line.setToolTip(tip(f"{how.text()}, {ago(vote.time)}\nKey {fingerprint(vote.key)}"))
    return line
