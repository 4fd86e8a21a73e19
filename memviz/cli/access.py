"""`memviz access`: what each agent may do, by topic, and its token."""

from collections.abc import Iterator

import click

from memviz.actions import access as actions
from memviz.actions.reports import Report
from memviz.cli.frame import Invocation, Result, bold, command, dim, plain, warn
from memviz.model.access import ANY, Level, Rule, same_agent
from memviz.model.errors import Refusal
from memviz.model.text import count


@command("list")
def list_access(invocation: Invocation) -> Result:
    """List the rules, the agents that have a token, and those that have called."""
    overview = actions.overview(invocation.memory)
    rules = [rule for agent in overview.agents for rule in agent.rules]

    def lines() -> Iterator[str]:
        for agent in overview.agents:
            facts = ["has a token"] * agent.has_token
            facts += [count(agent.calls, "call")] if agent.calls else []
            if agent.name != ANY or agent.rules:
                name = "Every agent" if agent.name == ANY else agent.name
                yield bold(name) + (dim(f"  {', '.join(facts)}") if facts else "")
            yield from (plain(f"  {rule.level:<8} {rule.topic}") for rule in agent.rules)
        if not rules:
            yield "There are no rules. Add one with memviz access set AGENT LEVEL [TOPIC]."
        yield overview.ceiling_note or dim("Where no rule applies, an agent may write.")

    report = {
        "rules": list(map(_rule_report, rules)),
        "agents": [
            {"name": agent.name, "hasToken": agent.has_token, "calls": agent.calls}
            for agent in overview.agents
            if agent.name != ANY
        ],
        "ceiling": overview.ceiling.value,
    }
    return Result(report, lines())


@command("set")
@click.argument("agent")
@click.argument("level", metavar="LEVEL", type=click.Choice([level.value for level in Level]))
@click.argument("topic", default=ANY)
def set_access(invocation: Invocation, agent: str, level: str, topic: str) -> Result:
    """Let AGENT do this much in TOPIC and below it, or else in all topics.

    LEVEL is none, read, propose or write. The agent '*' is every agent.
    """
    before = actions.overview(invocation.memory)
    rule = actions.set_rule(invocation.memory, agent, topic, Level(level))
    if not any(same_agent(known.name, rule.agent) for known in before.agents):
        warn(f"No agent has called as “{rule.agent}” lately. The rule holds for that name alone.")
    if before.ceiling_note and rule.level.rank > Level(before.ceiling).rank:
        warn(before.ceiling_note)
    return Result(_rule_report(rule), [plain(f"{rule}.")])


@command("remove")
@click.argument("agent")
@click.argument("topic", required=False)
def remove_access(invocation: Invocation, agent: str, topic: str | None) -> Result:
    """Remove the rule of AGENT for TOPIC, or else all of its rules. Its token stays."""
    removed = actions.remove_rules(invocation.memory, agent, topic)
    lines = (plain(f"Removed: {rule}.") for rule in removed)
    return Result({"removed": list(map(_rule_report, removed))}, lines)


@command("token")
@click.argument("agent")
@click.option("--rotate", is_flag=True, help="Replace it. The old one stops working at once.")
@click.option("--revoke", is_flag=True, help="End it at once, and make no other.")
def agent_token(invocation: Invocation, agent: str, rotate: bool, revoke: bool) -> Result:
    """Make the token by which AGENT is known over HTTP. It is printed this once."""
    if rotate and revoke:
        raise Refusal("Give --rotate or --revoke, not both.")
    if revoke:
        actions.revoke_token(invocation.memory, agent)
        return Result({"agent": agent, "token": None}, [plain(f"Revoked the token of {agent}.")])
    token = actions.make_token(invocation.memory, agent, replace=rotate)
    return Result({"agent": agent, "token": token}, [token])


def _rule_report(rule: Rule) -> Report:
    return {"agent": rule.agent, "topic": rule.topic, "level": rule.level.value}


access = click.Group(
    "access",
    [list_access, set_access, remove_access, agent_token],
    help="Say what each agent may read, propose or write, by topic, and give it a token.",
)
