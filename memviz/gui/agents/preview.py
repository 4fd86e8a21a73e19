"""What an agent would be told, for the task in the search box or as its briefing."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from memviz.actions import serving
from memviz.actions.access import overview
from memviz.actions.memory import Memory, View
from memviz.actions.serving import Reply
from memviz.gui.jobs import Job
from memviz.gui.session import Page, Session
from memviz.model.access import ANY
from memviz.model.entry import EntryId
from memviz.model.lifetimes import Caller
from memviz.model.revision import Actor, ActorKind
from memviz.recall.filters import is_plain
from memviz.recall.served import Served


@dataclass(frozen=True, slots=True)
class Task:
    words: str


@dataclass(frozen=True, slots=True)
class Briefing:
    tokens: int = serving.BRIEFING_TOKENS


@dataclass(frozen=True, slots=True)
class _Answer:
    reply: Reply
    agents: list[str]
    private: frozenset[EntryId] = frozenset()
    """What the task would also find, were it not kept from agents."""


class Preview(QObject):
    """It goes by the server's own code, and records nothing."""

    asked = Signal()
    """The user wants to see another `question`, or none."""
    changed = Signal()

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.question: Task | Briefing | None = None
        self.reply: Reply | None = None
        """While a task is being typed, the earlier reply stands until the new one has come."""
        self.agent = ANY
        """Whose view it is. `ANY` stands for an agent with no rules of its own."""
        self.agents: list[str] = []
        """Those with rules of their own."""
        self.failure = ""
        """Why there is no `reply`, as when the access rules are damaged."""
        self._session = session
        self._words = ""
        self._job: Job[_Answer] | None = None
        self._behind = False
        session.narrowed.connect(self._follow_search)
        session.page_changed.connect(self._follow_search)
        session.opened.connect(self.close)
        session.updated.connect(self._catch_up)
        session.reloaded.connect(self._catch_up)
        session.lookups.changed.connect(self._continue)

    @property
    def activation(self) -> Mapping[EntryId, float]:
        return self.reply.activation if self.reply else {}

    @property
    def matches(self) -> set[EntryId] | None:
        """What the search has found, or the briefing tells. None is everything."""
        if self.reply and isinstance(self.question, Briefing):
            return self._activated()
        return self._session.matches if self._session.narrowing else None

    @property
    def related(self) -> set[EntryId]:
        """What the task reached, though the search did not find it."""
        if not isinstance(self.question, Task):
            return set()
        return self._activated() - self._session.matches

    def show_briefing(self, tokens: int = serving.BRIEFING_TOKENS) -> None:
        session = self._session
        if session.page not in (Page.GRAPH, Page.LIST):
            session.turn_to(Page.GRAPH)
        session.narrow(replace(session.narrowing, words=""))
        self._ask(Briefing(tokens))

    def see_as(self, agent: str) -> None:
        self.agent = agent
        self._catch_up()

    def close(self) -> None:
        self._ask(None)

    def _activated(self) -> set[EntryId]:
        session = self._session
        reached = (session.entries.get(entry) for entry in self.activation)
        return {served.id for served in reached if served and session.narrowing.allows(served)}

    def _follow_search(self) -> None:
        words = self._session.narrowing.words.strip()
        words = words if self._session.page is not Page.TRASH and is_plain(words) else ""
        if words != self._words:
            self._words = words
            self._ask(Task(words) if words else None)

    def _ask(self, question: Task | Briefing | None) -> None:
        same_kind = type(question) is type(self.question)
        self.question = question
        if not same_kind:
            self._show(None)
        self.asked.emit()
        self._catch_up()

    def _catch_up(self) -> None:
        self._behind = True
        self._continue()

    def _continue(self) -> None:
        session, question = self._session, self.question
        if not (self._behind and question and session.ready) or self._job in session.lookups.jobs:
            return
        memory, view, self._behind = session.memory, session.view, False
        agent = self.agent

        def answer() -> _Answer:
            agents = [one.name for one in overview(memory).agents if one.rules and one.name != ANY]
            seen = memory.view_for(Caller(Actor(ActorKind.AGENT, agent)), view)
            if isinstance(question, Task):
                reply = serving.context_reply(memory, seen, question.words)
                return _Answer(reply, agents, _private_matches(memory, view, question))
            return _Answer(serving.briefing_reply(seen, question.tokens), agents)

        def done(result: _Answer) -> None:
            if (question, agent) == (self.question, self.agent):
                self.agents = result.agents
                self.agent = agent if agent in self.agents else ANY
                self._show(result.reply, private=result.private)

        def failed(reason: str) -> None:
            self._show(None, reason)

        self._job = Job("Asking the memory", lambda _: answer(), done, failed)
        session.lookups.start(self._job)

    def _show(
        self, reply: Reply | None, failure: str = "", private: frozenset[EntryId] = frozenset()
    ) -> None:
        self.reply, self.failure, session = reply, failure, self._session
        told = _reached(reply) if reply and isinstance(self.question, Task) else []
        recalled = private.union(served.id for served in told)
        if recalled != session.narrowing.recalled:
            session.narrow(replace(session.narrowing, recalled=recalled))
        self.changed.emit()


def _reached(reply: Reply) -> list[Served]:
    """Without the preferences, which every task is told."""
    return [served for served in reply.told if reply.activation.get(served.id)]


def _private_matches(memory: Memory, view: View, task: Task) -> frozenset[EntryId]:
    if view.private_for_agents or not any(s.entry.private for s in view.entries.values()):
        return frozenset()
    opened = replace(view, private_for_agents=True).for_agents()
    reply = serving.context_reply(memory, opened, task.words)
    return frozenset(served.id for served in _reached(reply) if served.entry.private)
