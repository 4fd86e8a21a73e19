"""Telling who is calling, and in which conversation."""

from typing import Any

from mcp.server.mcpserver import Context
from mcp_types.version import MODERN_PROTOCOL_VERSIONS

from memviz.model.lifetimes import Caller, check_conversation, new_conversation
from memviz.model.revision import Actor, ActorKind
from memviz.model.text import shorten
from memviz.store.secrets import find_secret

Call = Context[Any, Any]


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
    client = call and call.session.client_params
    name = client.client_info.name if client else ""
    return Actor(ActorKind.AGENT, ("" if find_secret(name) else shorten(name, 60)) or "an agent")


def reminder(call: Call) -> dict[str, str]:
    """For a reply that names a conversation, to a client that has to repeat it."""
    advice = "Pass this conversation in each later call, or its notes are not seen."
    return {} if _connection(call) else {"suggestion": advice}


def _connection(call: Call | None) -> tuple[str, str] | None:
    """None over HTTP without sessions, where nothing tells two clients of one name apart."""
    if call is None:
        return None
    if call.headers is None:
        return "", agent_of(call).name
    session = call.headers.get("mcp-session-id")
    return (
        (session, "") if session and call.protocol_version not in MODERN_PROTOCOL_VERSIONS else None
    )
