"""Notes for the window's tests, and an agent that stays connected while a person acts."""

from contextlib import contextmanager
from datetime import timedelta

from anyio.from_thread import start_blocking_portal
from PySide6.QtTest import QTest

from memviz.actions.endpoint import endpoint_token
from memviz.model.lifetimes import lifetime_for
from tests.agents import call, over_http
from tests.window.user import LEFT, PLAIN

TALK = "talk-0123456789abcdef"


def note(repo, title, content="Staging is frozen.", *, hours=8.5, conversation=TALK, **fields):
    lifetime = lifetime_for(None, hours * 3600, repo.memory.clock(), conversation)
    return repo.store(title, content, "notes", lifetime=lifetime, **fields)


def pass_time(user, **span):
    """For the window's view and for its ephemeral notes."""
    memory = user.session.memory
    later = memory.clock() + timedelta(**span)
    memory.clock = memory.ephemera._clock = lambda: later


def titles(rows):
    return [row.title for row in rows.rows]


def pick(user, rows, title, modifier=PLAIN):
    index = rows.model().index(titles(rows).index(title), 0)
    QTest.mouseClick(rows.viewport(), LEFT, modifier, rows.visualRect(index).center())
    user.wait()


@contextmanager
def agent_on(user, name="http-bot"):
    """Yields a function that calls a tool on the window's endpoint."""
    endpoint = user.window.endpoint
    user.until(lambda: endpoint.address)
    agent = over_http(endpoint.url, endpoint_token(user.session.folder), name, mode="legacy")
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(agent) as client:
        yield lambda tool, **arguments: portal.call(lambda: call(client, tool, **arguments))
