"""A repository's access rules and agents' tokens. They are per user: a clone must grant nothing."""

import hashlib
import hmac
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from filelock import FileLock

from memviz.disk import decode, describe, read_plain, write_atomically
from memviz.git.checkout import Checkout
from memviz.model.access import Denial, Level, Rule, agent_name, rule_topic, same_agent
from memviz.model.errors import Refusal
from memviz.store.home import home


@dataclass(slots=True)
class Permissions:
    rules: list[Rule] = field(default_factory=list)
    tokens: dict[str, str] = field(default_factory=dict)
    """By agent, the SHA-256 of its token. The token itself is kept nowhere."""

    @property
    def agents(self) -> list[str]:
        """As they are spelt here, with repeats."""
        return [*self.tokens, *(rule.agent for rule in self.rules)]

    def has_token(self, agent: str) -> bool:
        return any(same_agent(agent, holder) for holder in self.tokens)

    def holder_of(self, token: str) -> str | None:
        given = digest(token)
        return next(
            (a for a, kept in self.tokens.items() if hmac.compare_digest(kept, given)), None
        )


class AccessFile:
    def __init__(self, checkout: Checkout) -> None:
        self.path = home() / "access" / checkout.digest / "access.json"

    def read(self) -> Permissions:
        """A file that cannot be read is refused, and does not pass for having no rules."""
        try:
            try:
                self.path.lstat()
            except (FileNotFoundError, NotADirectoryError):
                return Permissions()
            return _from_json(json.loads(decode(read_plain(self.path))))
        except (Refusal, OSError, RecursionError, ValueError) as error:
            cause = describe(error) if isinstance(error, OSError) else str(error).rstrip(".")
            raise Refusal(
                f"The access rules are damaged ({cause}), so every agent is refused. "
                f"Fix or delete {self.path}"
            ) from error

    def read_for_agents(self) -> Permissions:
        """An agent is not told what the damage is, as that may quote a rule."""
        try:
            return self.read()
        except Refusal as damage:
            cause = "The access rules are damaged, so every agent is refused."
            where = "memviz access list, which says what is wrong."
            raise Denial(f"{cause} Ask the user to run {where}", f"{cause} Run {where}") from damage

    @contextmanager
    def editing(self) -> Iterator[Permissions]:
        """The permissions, which are saved afterwards."""
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock")):
                permissions = self.read()
                yield permissions
                text = json.dumps(asdict(permissions), indent=2)
                write_atomically(self.path, text.encode(), mode=0o600)
        except OSError as error:
            raise Refusal(f"Cannot write {describe(error)}.") from error


def digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()


def _from_json(saved: Any) -> Permissions:
    match saved:
        case {"rules": list(listed), "tokens": dict(tokens)}:
            rules = list(map(_rule, listed))
        case _:
            raise ValueError("it should have a list of rules and a table of tokens")
    if len({rule.key for rule in rules}) < len(rules):
        raise ValueError("two rules are for the same agent and topic")
    if not all(
        type(kept) is str and re.fullmatch("[0-9a-f]{64}", kept) for kept in tokens.values()
    ):
        raise ValueError("each token should be a SHA-256")
    return Permissions(rules, {agent_name(agent): kept for agent, kept in tokens.items()})


def _rule(saved: Any) -> Rule:
    match saved:
        case {"agent": str(agent), "topic": str(topic), "level": str(level)}:
            return Rule(agent_name(agent), rule_topic(topic), Level(level))
    raise ValueError("each rule should have an agent, a topic and a level")
