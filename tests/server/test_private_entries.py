"""What agents learn of private entries, through a real client."""

import pytest

from memviz.actions.hook_replies import briefing
from memviz.actions.links import add_link
from memviz.actions.settings import set_setting
from memviz.server.app import build_server
from tests.privacy import TEXT, TITLE, leaks
from tests.server.agent import Agent

pytestmark = pytest.mark.anyio


@pytest.fixture
def entry(repo):
    entry = repo.add(TITLE, TEXT, "gotchas", private=True, kind="core")
    money = repo.add("Contract", "The contract ends in June.", "gotchas")
    add_link(repo.memory, repo.memory.person(), money, entry, "contradicts")
    return entry


async def test_no_reply_tells_of_it(repo, entry):
    agent, replies = Agent(build_server(repo.memory)), []
    async with agent.client:
        for tool, arguments in (
            ("briefing", {}),
            ("context", {"context": "When does the contract end?"}),
            ("query", {"detail": "full"}),
            ("query", {"filter": "is:private"}),
            ("validate", {}),
            ("store", {"topic": "notes", "title": "Ends", "content": "A contract ends in May."}),
        ):
            await agent.call(tool, **arguments)
            replies.append(agent.text)
        assert (await agent.call("stats"))["totalEntries"] == 2
        replies.append(agent.text)
        replies.append(await agent.refusal("correct", id=entry[:-1] + "x", correction="No."))
        replies.append(await agent.refusal("correct", id="private", correction="No."))
    replies.append(briefing(repo.memory.checkout, new_session=False))
    assert [r for r in replies if "wombat" in r or "Quetzal" in r or entry in r] == []


@pytest.mark.parametrize("allowed", ["false", "true"])
async def test_no_agent_changes_it_by_id_or_by_title(repo, entry, allowed):
    set_setting(repo.memory, "private_for_agents", allowed)
    agent = Agent(build_server(repo.memory))
    async with agent.client:
        assert "no entry with the id" in await agent.refusal("correct", id=entry, correction="No.")
        stored = await agent.call("store", topic="gotchas", title=TITLE, content="Other words.")
        assert stored["stored"]
        assert stored["id"] != entry
    assert len(repo.revisions(entry)) == 1


async def test_once_allowed_they_read_it_and_the_log_does_not(repo, entry):
    set_setting(repo.memory, "private_for_agents", "true")
    agent = Agent(build_server(repo.memory))
    async with agent.client:
        await agent.call("context", context="the wombat contract")
    assert TEXT in agent.text
    assert leaks(repo, "wombat", "quetzal") == []
