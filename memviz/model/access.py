"""What each agent may do, by topic."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from memviz.model.entry import within_topic
from memviz.model.errors import Refusal
from memviz.model.limits import check_topic
from memviz.model.secrets import redact
from memviz.model.text import one_line

ANY = "*"
"""In a rule, every agent or every topic."""
LONGEST_NAME = 60


class Level(StrEnum):
    """Each allows all that those before it do."""

    NONE = "none"
    READ = "read"
    PROPOSE = "propose"
    WRITE = "write"

    @property
    def rank(self) -> int:
        return list(Level).index(self)

    @property
    def changes(self) -> bool:
        return self in (Level.PROPOSE, Level.WRITE)


_LIMITS = {
    Level.NONE: "No access to",
    Level.READ: "May only read",
    Level.PROPOSE: "May propose changes to",
    Level.WRITE: "May write to",
}


@dataclass(frozen=True, slots=True)
class Rule:
    agent: str
    topic: str
    level: Level

    @property
    def key(self) -> tuple[str, str]:
        """There is at most one rule with this key."""
        return self.agent.casefold(), self.topic.casefold()

    @property
    def depth(self) -> int:
        return 0 if self.topic == ANY else 1 + self.topic.count("/")

    @property
    def reason(self) -> str:
        """For a refusal in the access log, which names the agent beside it."""
        whose = ", as for every agent" * (self.agent == ANY)
        return f"{_LIMITS[self.level]} {self._where}{whose}."

    @property
    def _where(self) -> str:
        return "all topics" if self.topic == ANY else self.topic

    def __str__(self) -> str:
        who, has = ("Agents", "have") if self.agent == ANY else (self.agent, "has")
        verb = f"{has} " * (self.level is Level.NONE)
        return f"{who} {verb}{_LIMITS[self.level].lower()} {self._where}"


_UNRULED = Rule(ANY, ANY, Level.WRITE)


@dataclass(frozen=True, slots=True)
class Grant:
    """The rules that bear on one agent. Without any, it may write everywhere."""

    own: tuple[Rule, ...] = ()
    common: tuple[Rule, ...] = ()

    def rule_for(self, topic: str) -> Rule:
        """The most specific. One for every agent never gives more than the agent's own does."""
        own, common = _closest(self.own, topic), _closest(self.common, topic)
        if own and common and common.depth > own.depth:
            return min(own, common, key=lambda rule: rule.level.rank)
        return own or common or _UNRULED

    def level(self, topic: str) -> Level:
        return self.rule_for(topic).level

    def sees(self, topic: str) -> bool:
        return self.level(topic) is not Level.NONE

    @property
    def strictest(self) -> Rule:
        return min(self._in_force(), key=lambda rule: rule.level.rank)

    @property
    def widest(self) -> Rule:
        return max(self._in_force(), key=lambda rule: rule.level.rank)

    def _in_force(self) -> list[Rule]:
        return [self.rule_for(rule.topic) for rule in (*self.own, *self.common, _UNRULED)]


class Denial(Refusal):
    """A refusal whose `reason` is for the user, and may say more than the agent is told."""

    def __init__(self, message: str, reason: str) -> None:
        super().__init__(message)
        self.reason = reason


def grant_of(rules: Iterable[Rule], agent: str) -> Grant:
    rules = tuple(rules)
    return Grant(
        own=tuple(rule for rule in rules if same_agent(rule.agent, agent)),
        common=tuple(rule for rule in rules if rule.agent == ANY),
    )


def same_agent(one: str, other: str) -> bool:
    return one.casefold() == other.casefold()


def agent_name(text: str) -> str:
    name = one_line(text)
    if not 0 < len(name) <= LONGEST_NAME or not name.isprintable() or redact(name) != name:
        raise Refusal(
            f"An agent's name is 1 to {LONGEST_NAME} printable characters, and no secret. "
            "Give the name that Activity shows for it."
        )
    if ANY in name and name != ANY:
        raise Refusal(f"“{name}” is a pattern. Give one agent's name, or * for every agent.")
    return name


def rule_topic(text: str) -> str:
    """`modules`, `modules/` and `modules/*` are the same."""
    if (topic := text.strip()) == ANY:
        return ANY
    topic = topic.removesuffix("/*").removesuffix("/")
    check_topic(topic)
    if ANY in topic:
        raise Refusal(f"“{topic}” is a pattern. A rule for a topic holds for all that is below it.")
    return topic


def _closest(rules: Iterable[Rule], topic: str) -> Rule | None:
    covering = (rule for rule in rules if within_topic(topic, rule.topic))
    return max(covering, key=lambda rule: rule.depth, default=None)
