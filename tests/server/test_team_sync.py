import pytest

from memviz.git.depot import BRANCH
from memviz.server.app import build_server
from tests.server.agent import Agent
from tests.team import sync

pytestmark = pytest.mark.anyio


@pytest.fixture
def pair(hub):
    devices = hub.team("first", "second")
    devices[0].store("Money", "Amounts are cents.")
    return devices


@pytest.fixture
async def agent(pair):
    agent = Agent(build_server(pair[0].memory))
    async with agent.client:
        yield agent


async def test_an_agent_never_makes_the_first_push(hub, agent):
    report = await agent.call("sync")
    assert (report["knowledge"]["success"], report["team"]) == (True, None)
    assert "first push" in report["note"]
    assert "first push" in await agent.refusal("sync", only="team")
    assert hub.git("branch", "--list", BRANCH) == ""


async def test_it_runs_the_parts_that_are_asked_for(pair, agent):
    first, second = pair
    sync(first)
    entry = first.store("Dates", "Dates are UTC.")
    assert (await agent.call("sync", only="knowledge"))["team"] is None
    report = await agent.call("sync", only="team")
    assert (report["knowledge"], report["team"]["sent"]) == (None, 1)
    sync(second)
    second.correct(entry, "Dates are local.")
    sync(second)
    report = await agent.call("sync")
    assert (report["knowledge"]["success"], report["team"]["received"]) == (True, 1)
    assert first.content(entry) == "Dates are local."
    assert "only" in await agent.refusal("sync", only="everything")


async def test_a_read_only_agent_sends_nothing(hub, pair, agent):
    device = pair[0]
    sync(device)
    device.store("Dates", "Dates are UTC.")
    before = hub.git("rev-parse", BRANCH)
    device.memory.store.visit(lambda visit: visit.configure(("agents",), "read"))
    for arguments in {}, {"only": "team"}:
        assert "Ask the user" in await agent.refusal("sync", **arguments)
    assert hub.git("rev-parse", BRANCH) == before
