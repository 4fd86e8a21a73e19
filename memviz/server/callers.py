"""Telling who is calling, and in which conversation."""

from typing import Any

from mcp.server.mcpserver import Context
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from starlette.requests import Request

from memviz.actions.memory import Memory
from memviz.model.access import LONGEST_NAME, Denial
from memviz.model.lifetimes import Caller, check_conversation, new_conversation
from memviz.model.revision import Actor, ActorKind
from memviz.model.text import shorten
from memviz.store.access import AccessFile
from memviz.store.secrets import find_secret

Call = Context[Any, Any]

TOKEN_HOLDER = "memviz.token_holder"
"""In a request's ASGI scope, which no client can write to: the agent whose own token it bore."""


class FalseName(Denial):
    """The caller is not who it says, so it is not logged under that name."""


class Callers:
    """Each connection is in one conversation, which is a new one until it opens another."""

    def __init__(self) -> None:
        self._conversations: dict[tuple[str, str], str] = {}

    def of(self, call: Call | None, conversation: str = "") -> Caller:
        """`conversation` is one that the call names, and holds for that call alone."""
        if conversation:
            check_conversation(conversation)
        else:
            conversation = new_conversation()
            if connection := _connection(call):
                conversation = self._conversations.setdefault(connection, conversation)
        return Caller(agent_of(call), conversation)

    def enter(self, call: Call, conversation: str) -> None:
        if connection := _connection(call):
            self._conversations[connection] = conversation

    def leave(self, call: Call, conversation: str) -> None:
        if (connection := _connection(call)) and self._conversations.get(
            connection
        ) == conversation:
            self._conversations.pop(connection, None)


def agent_of(call: Call | None) -> Actor:
    if holder := _token_holder(call):
        return Actor(ActorKind.AGENT, holder)
    client = call and call.session.client_params
    name = client.client_info.name if client else ""
    name = "" if find_secret(name) else shorten(name, LONGEST_NAME)
    return Actor(ActorKind.AGENT, name or "an agent")


def admit(memory: Memory, call: Call | None) -> None:
    """Refuses while the rules are damaged, and the shared token under a name that has its own."""
    permissions, name = AccessFile(memory.checkout).read_for_agents(), agent_of(call).name
    shared = call and call.headers is not None and not _token_holder(call)
    if shared and permissions.has_token(name):
        raise FalseName(
            f"“{name}” has a token of its own, and this is the shared one. Ask the user for yours.",
            f"It sent the shared token as {name}, which has a token of its own.",
        )


def reminder(call: Call) -> dict[str, str]:
    """For a reply that names a conversation, to a client that has to repeat it."""
    advice = "Pass this conversation in each later call, or its notes are not seen."
    return {} if _connection(call) else {"suggestion": advice}


def _token_holder(call: Call | None) -> str | None:
    request = call.request_context.request if call else None
    return request.scope.get(TOKEN_HOLDER) if isinstance(request, Request) else None


def _connection(call: Call | None) -> tuple[str, str] | None:
    """None over HTTP without sessions, where nothing tells two clients of one name apart."""
    if call is None:
        return None
    if call.headers is None:
        return "", agent_of(call).name
    session = call.headers.get("mcp-session-id")
    if not session or call.protocol_version in MODERN_PROTOCOL_VERSIONS:
        return None
    return session, agent_of(call).name
