"""What a person does about agents' access: rules by topic, and a token for each agent."""

import secrets
from dataclasses import dataclass

from memviz.actions.memory import Memory
from memviz.model.access import ANY, Level, Rule, agent_name, rule_topic, same_agent
from memviz.model.errors import Refusal
from memviz.store.access import AccessFile, Permissions, digest
from memviz.store.config import AgentMode, read_config

UNKNOWN_CLIENT = "HTTP client"
"""In the access log, whoever was turned away before it had a name."""


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    rules: tuple[Rule, ...]
    has_token: bool
    calls: int
    """In the access log, which is rotated."""


@dataclass(frozen=True, slots=True)
class Overview:
    agents: tuple[Agent, ...]
    """`ANY` first, then each that has a rule or a token, or has called."""
    ceiling: AgentMode

    @property
    def ceiling_note(self) -> str:
        if self.ceiling is AgentMode.WRITE:
            return ""
        return f"Whatever the rules say, the agents setting lets agents only {self.ceiling}."


def overview(memory: Memory) -> Overview:
    permissions = AccessFile(memory.checkout).read()
    callers = [access.agent for access in memory.accesses() if access.agent != UNKNOWN_CLIENT]
    names = {name.casefold(): name for name in (*callers, *permissions.agents) if name != ANY}
    agents = (
        Agent(
            name,
            tuple(rule for rule in permissions.rules if same_agent(rule.agent, name)),
            permissions.has_token(name),
            sum(same_agent(caller, name) for caller in callers),
        )
        for name in (ANY, *(names[key] for key in sorted(names)))
    )
    return Overview(tuple(agents), read_config(memory.store.layout().config).agents)


def set_rule(memory: Memory, agent: str, topic: str, level: Level) -> Rule:
    agent, topic = agent_name(agent), rule_topic(topic)
    with AccessFile(memory.checkout).editing() as permissions:
        rule = Rule(_as_known(permissions, agent), topic, level)
        others = (other for other in permissions.rules if other.key != rule.key)
        permissions.rules = sorted([*others, rule], key=lambda one: one.key)
    return rule


def remove_rules(memory: Memory, agent: str, topic: str | None = None) -> list[Rule]:
    """The agent's rule for a topic, or else all of its rules."""
    agent, topic = agent_name(agent), None if topic is None else rule_topic(topic)
    with AccessFile(memory.checkout).editing() as permissions:
        own = (rule for rule in permissions.rules if same_agent(rule.agent, agent))
        going = [rule for rule in own if not topic or rule.topic.casefold() == topic.casefold()]
        if not going:
            where = f" for {topic}" if topic else ""
            raise Refusal(f"“{agent}” has no rule{where}. memviz access list shows the rules.")
        permissions.rules = [rule for rule in permissions.rules if rule not in going]
    return going


def make_token(memory: Memory, agent: str, *, replace: bool = False) -> str:
    """Only its digest is kept, so it cannot be shown again."""
    agent, token = agent_name(agent), f"memviz_{secrets.token_hex(24)}"
    if agent == ANY:
        raise Refusal("A token is for one agent. memviz token prints the shared one.")
    with AccessFile(memory.checkout).editing() as permissions:
        if permissions.has_token(agent) and not replace:
            raise Refusal(
                f"“{agent}” has a token, which cannot be shown again. Replace it with memviz "
                "access token --rotate, or in Agents → Access."
            )
        permissions.tokens[_as_known(permissions, agent)] = digest(token)
    return token


def revoke_token(memory: Memory, agent: str) -> None:
    agent = agent_name(agent)
    with AccessFile(memory.checkout).editing() as permissions:
        if not permissions.has_token(agent):
            raise Refusal(f"“{agent}” has no token. memviz access list shows who has.")
        permissions.tokens = {
            holder: kept
            for holder, kept in permissions.tokens.items()
            if not same_agent(holder, agent)
        }


def _as_known(permissions: Permissions, agent: str) -> str:
    return next((known for known in permissions.agents if same_agent(known, agent)), agent)
