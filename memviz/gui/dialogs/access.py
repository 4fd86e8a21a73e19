"""What each agent may do, by topic, and its token for HTTP."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit, QWidget

from memviz.actions import access
from memviz.actions.access import Agent, Overview
from memviz.gui.dialogs.base import Dialog
from memviz.gui.dialogs.fields import CompletingField
from memviz.gui.dialogs.question import Question
from memviz.gui.jobs import Job
from memviz.gui.marks import mark_icon
from memviz.gui.parts import (
    Part,
    box,
    button,
    column,
    heading,
    label,
    remove_button,
    row,
    scrolling,
    title,
    well,
)
from memviz.gui.row_list import Row, RowList
from memviz.gui.session import Session
from memviz.gui.theme import theme
from memviz.gui.widgets import Elided, Slot
from memviz.model.access import ANY, Level, Rule, agent_name
from memviz.model.errors import Refusal
from memviz.model.text import count

T = TypeVar("T")

_LEVELS = {
    Level.NONE: "No access",
    Level.READ: "Read",
    Level.PROPOSE: "Propose",
    Level.WRITE: "Write",
}
_ABOUT = (
    "A rule holds for its topic and all below it, and the most specific wins. Over HTTP, an "
    "agent's own token proves its name. An agent that starts memviz itself can claim any name."
)


class AccessDialog(Dialog):
    """Each change is saved at once."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Access", parent, width=112)
        self._session, self._memory = session, session.memory
        self._overview: Overview | None = None
        self._agents: dict[str, Agent] = {}
        self._named: dict[str, Agent] = {}
        """Those typed in here. Nothing is saved about one until it has a rule or a token."""

        self.agents = RowList("Agents")
        self.name = QLineEdit(placeholderText="Another agent's name")
        self.name.setAccessibleName("Another agent's name")
        left = box(column(well(self.agents), row(self.name, button("Add", self._add_agent))))
        left.setFixedWidth(36 * self.fontMetrics().averageCharWidth())

        self._title, self._rules, self._token = title(scale=1.15), Slot(), Slot()
        self.topic = CompletingField("Topic", "Topic (empty for all)")
        self.topic.offer(sorted({served.entry.topic for served in session.entries.values()}))
        self.level = _levels("Level", Level.READ)
        adding = row(self.topic, self.level, button("Add rule", self._add_rule))
        parts = self._title, scrolling(self._rules), adding, self._token
        card = box(column(*parts, spacing=12, margins=(18, 16)), "card")
        self._body = box(row(left, card, spacing=14))
        self._body.setEnabled(False)
        self._news = label(wrap=True)
        self._news.hide()
        self.arrange(
            label(_ABOUT, tone="dim", wrap=True),
            self._body,
            self._news,
            buttons=row(None, button("Close", self.accept)),
        )
        self.keep_room_for(self._body, lines=38)
        self.agents.chosen.connect(self._show_chosen)
        self.name.returnPressed.connect(self._add_agent)
        self.topic.returnPressed.connect(self._add_rule)
        self._load()

    def _load(self) -> None:
        memory = self._memory
        job = Job("Reading the rules", lambda _: access.overview(memory), self._show, self.complain)
        self.fetch(self._session.lookups, job)

    def _show(self, overview: Overview) -> None:
        first, self._overview = not self._overview, overview
        self._agents = {agent.name.casefold(): agent for agent in overview.agents}
        self._agents |= {key: one for key, one in self._named.items() if key not in self._agents}
        self.agents.fill([_row(key, agent) for key, agent in self._agents.items()])
        self.agents.select(self.agents.selection or [ANY])
        self._body.setEnabled(True)
        if first:
            self._say(overview.ceiling_note)
            self.agents.setFocus()
        self._show_chosen()

    @property
    def _chosen(self) -> Agent:
        return self._agents[(self.agents.selection or [ANY])[0]]

    def _show_chosen(self) -> None:
        agent = self._chosen
        self._title.setText(_name(agent))
        self._rules.fill(agent, lambda: self._list_rules(agent))
        self._token.fill(agent.name != ANY and agent, lambda: self._offer_token(agent))

    def _list_rules(self, agent: Agent) -> QWidget:
        parts: list[Part] = [heading("Rules"), *map(self._rule_row, agent.rules)]
        if all(rule.topic != ANY for rule in agent.rules):
            where = "In other topics" if agent.rules else "In all topics"
            usual = "agents may write" if agent.name == ANY else "the rules for every agent hold"
            parts.append(label(f"{where}, {usual}.", tone="dim", wrap=True))
        if agent.name != ANY:
            common = self._agents[ANY].rules
            parts += [label(f"{rule}.", tone="dim", wrap=True) for rule in common]
        return box(column(*parts, spacing=6))

    def _rule_row(self, rule: Rule) -> QWidget:
        topic = "All topics" if rule.topic == ANY else rule.topic
        level = _levels(f"Level for {topic}", rule.level)
        level.activated.connect(lambda: self._set(rule.agent, rule.topic, level))
        remove = partial(access.remove_rules, self._memory, rule.agent, rule.topic)
        remover = remove_button(f"Remove the rule for {topic}", lambda: self._change(remove))
        return box(row(Elided(topic, middle=True), None, level, remover))

    def _offer_token(self, agent: Agent) -> QWidget:
        def copy(token: str) -> None:
            QApplication.clipboard().setText(token)
            self._say(f"Copied the token of {agent.name}. It cannot be shown again.")

        make = partial(access.make_token, self._memory, agent.name, replace=agent.has_token)
        issue = partial(self._change, make, copy)
        revoke = partial(self._change, partial(access.revoke_token, self._memory, agent.name))
        if agent.has_token:
            state = "It has its own."
            buttons = [
                button("Replace…", lambda: self._ask("Replace", agent, issue)),
                button("Revoke…", lambda: self._ask("Revoke", agent, revoke)),
            ]
        else:
            state, buttons = "It has none of its own.", [button("Make and copy a token", issue)]
        line = row(label(state, tone="dim"), None, *buttons)
        return box(column(heading("Token for HTTP"), line, spacing=4))

    def _ask(self, verb: str, agent: Agent, run: Callable[[], object]) -> None:
        effect = f"The token that {agent.name} has now stops working at once, and for good."
        Question(f"{verb} the token?", self, effect, verb=verb).ask(run)

    def _add_agent(self) -> None:
        try:
            name = agent_name(self.name.text())
        except Refusal as refusal:
            self.complain(str(refusal))
            return
        self.complain("")
        self.name.clear()
        self._named[name.casefold()] = Agent(name, (), has_token=False, calls=0)
        assert self._overview, "the field is disabled until then"
        self._show(self._overview)
        self.agents.select([name.casefold()])
        self._show_chosen()
        self.topic.setFocus()

    def _add_rule(self) -> None:
        topic = self.topic.text().strip() or ANY
        self._set(self._chosen.name, topic, self.level, self.topic.clear)

    def _set(
        self, agent: str, topic: str, levels: QComboBox, then: Callable[[], object] = lambda: None
    ) -> None:
        level = Level(levels.currentData())

        def saved(_: Rule) -> None:
            if not self.closed:
                then()

        self._change(partial(access.set_rule, self._memory, agent, topic, level), saved)

    def _change(self, work: Callable[[], T], then: Callable[[T], object] = lambda _: None) -> None:
        """It is carried out even if the dialog is closed first."""
        session, name = self._session, "Change access"

        def done(result: T) -> None:
            then(result)
            session.refresh()
            if not self.closed:
                self._load()

        def failed(reason: str) -> None:
            if not self.closed:
                self.complain(reason)
                # A level that was not saved must not stay on show.
                self._rules.clear()
                self._show_chosen()
            else:
                session.jobs.failed.emit(name, reason)

        self.complain("")
        self._say(self._overview.ceiling_note if self._overview else "")
        session.jobs.start(Job(name, lambda _: work(), done, failed, cancellable=False))

    def _say(self, news: str) -> None:
        if not self.closed:
            self._news.setText(news)
            self._news.setVisible(bool(news))


def _levels(name: str, level: Level) -> QComboBox:
    levels = QComboBox()
    levels.setAccessibleName(name)
    for one, text in _LEVELS.items():
        levels.addItem(text, one.value)
    levels.setCurrentIndex(level.rank)
    return levels


def _name(agent: Agent) -> str:
    return "Every agent" if agent.name == ANY else agent.name


def _row(key: str, agent: Agent) -> Row:
    facts = [count(len(agent.rules), "rule") if agent.rules else "No rules"]
    facts += ["token"] * agent.has_token + [count(agent.calls, "call")] * bool(agent.calls)
    colours = theme().colours
    mark = mark_icon(colours.accent if agent.rules else colours.expired)
    return Row(key, _name(agent), " · ".join(facts), mark)
