"""The server, through the official client."""

import os
import sys

import pytest
from mcp import StdioServerParameters

from tests.server.agent import Agent

pytestmark = pytest.mark.anyio

NAME = {"topic": "gotchas", "title": "Café", "content": "It is a shop.", "sources": ["README.md"]}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_over_stdio_an_agent_gets_a_persons_correction_at_once(repo, mode):
    command = ["-m", "memviz", "-C", str(repo.root), "mcp"]
    server = StdioServerParameters(command=sys.executable, args=command, env=dict(os.environ))
    agent = Agent(server, mode)
    async with agent.client:
        entry = (await agent.call("store", **NAME))["id"]
        repo.commit({"README.md": "# Bank\n"})
        (found,) = (await agent.call("query"))["entries"]
        assert (found["title"], found["fresh"]) == ("Café", False)
        repo.correct(entry, "It is a bank.")
        (found,) = (await agent.call("query"))["entries"]
        assert (found["summary"], found["fresh"], found["trust"]) == ("It is a bank.", True, "user")
        assert "no entry" in await agent.refusal("correct", id="nothing", correction="Text.")
    assert repo.revisions()[0].actor.name == "bot"


async def test_the_tools_have_their_public_names(agent):
    tools = (await agent.client.list_tools()).tools
    assert {tool.name: " ".join(tool.input_schema["properties"]) for tool in tools} == {
        "memory_briefing": "maxTokens conversation",
        "memory_query": "scope detail filter limit offset minConfidence contentOffset conversation",
        "memory_context": "context files limit conversation",
        "memory_checkpoint": "summary",
        "memory_sync": "only",
        "memory_bootstrap": "",
        "memory_validate": "scope offset id confidence conversation",
        "memory_stats": "",
        "memory_store": "topic title content sources trust tags importance kind layer ttl dryRun "
        "conversation",
        "memory_session": "action type title content scope importance ttl maxTokens conversation",
        "memory_correct": "id correction action conversation",
        "memory_connect": "from to type weight conversation",
    }


async def test_reading_and_dry_runs_create_nothing(repo, agent):
    assert (await agent.call("briefing"))["entryCount"] == 0
    assert (await agent.call("query"))["entries"] == (await agent.call("validate"))["entries"] == []
    assert "empty" in (await agent.call("stats"))["suggestion"]
    assert (await agent.call("store", **NAME, dryRun=True))["stored"] is False
    assert not (repo.root / ".memory").exists()


async def test_each_detail_adds_fields_and_serving_rewrites_nothing(repo, agent):
    entry = (await agent.call("store", **NAME, trust="user"))["id"]
    before = repo.file(entry).read_bytes()
    brief, standard, full = [
        (await agent.call("query", detail=detail))["entries"][0]
        for detail in ("brief", "standard", "full")
    ]
    assert set(brief) == {"id", "title", "summary", "confidence", "trust", "fresh"}
    assert set(standard) - set(brief) == {"topic", "content"}
    assert (full["trust"], full["confirmed"], bool(full["lastAccessed"])) == ("user", False, True)
    assert (repo.file(entry).read_bytes(), repo.actions()) == (before, ["store"])


async def test_a_query_scopes_filters_and_pages(repo, agent):
    ids = {repo.store(title, f"About {title}.", "modules/pay") for title in ("x", "y", "zed")}
    repo.store("Elsewhere", "About zed.")
    pages = [await agent.call("query", scope="modules", limit=2, offset=at) for at in (0, 2)]
    assert [len(page["entries"]) for page in pages] == [2, 1]
    assert {found["id"] for page in pages for found in page["entries"]} == ids
    assert (await agent.call("query", filter="zed"))["totalEntries"] == 2
    withheld = await agent.call("query", minConfidence=0.9)
    assert (withheld["entries"], withheld["belowMinConfidence"]) == ([], 4)


async def test_a_stale_entry_is_flagged_by_every_tool(repo, agent):
    await agent.call("store", **NAME)
    repo.write({"README.md": "# Bank\n"})
    briefing = await agent.call("briefing", maxTokens=50)
    assert (briefing["staleEntries"], "[STALE: verify]" in briefing["briefing"]) == (1, True)
    for tool in "query", "validate":
        assert "README.md" in (await agent.call(tool))["entries"][0]["stalenessNote"]
    assert (await agent.call("stats"))["byFreshness"]["stale"] == 1


async def test_an_agent_corrects_connects_and_deletes(repo, agent):
    entry, other = repo.store("Money", "Floats."), repo.store("Other", "Text.")
    await agent.call("correct", id=entry, correction="Cents.", action="replace")
    assert (await agent.call("correct", id=entry, correction="Always."))["corrected"] is True
    await agent.call("connect", **{"from": entry, "to": other, "type": "uses"})
    await agent.call("correct", id=other, action="delete")
    (served,) = repo.view().entries.values()
    assert (served.entry.content, served.entry.links[0].key) == (
        "Cents.\n\nAlways.",
        (other, "uses"),
    )


async def test_a_change_to_a_persons_text_answers_with_the_proposal(repo, agent):
    entry = repo.add("Café", "Mine.", "gotchas")
    stored = await agent.call("store", **NAME)
    deleted = await agent.call("correct", id=entry, action="delete")
    assert (stored["stored"], deleted["corrected"]) == (False, False)
    (found,) = (await agent.call("query"))["entries"]
    assert found["conflicts"] == [reply["conflicts"][0]["id"] for reply in (stored, deleted)]
    assert found["summary"] == "Mine."


async def test_a_refusal_names_its_cause(repo, agent):
    entry = repo.store("Money", "Cents.")
    for tool, arguments, cause in (
        ("store", NAME | {"content": " "}, "content is empty"),
        ("store", NAME | {"sources": ["../x"]}, "outside the repository"),
        ("store", NAME | {"trust": "total"}, "agent-inferred"),
        ("correct", {"id": entry}, "correction is empty"),
        ("connect", {"from": entry, "to": "x", "type": "likes"}, "related_to"),
        ("query", {"limit": 0}, "limit"),
    ):
        assert cause in await agent.refusal(tool, **arguments)
    repo.write({".memory/config.toml": "format = 2\n"})
    assert "Upgrade memviz" in await agent.refusal("briefing")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
async def test_a_file_name_that_is_not_unicode_does_not_break_a_reply(repo, agent):
    path = repo.file(repo.store("Money", "Cents."))
    path.rename(path.with_name(os.fsdecode(b"caf\xe9.md")))
    (found,) = (await agent.call("query", detail="full"))["entries"]
    assert found["file"] == ".memory/nodes/caf?.md"


async def test_an_agent_is_shown_close_entries_and_can_say_that_they_conflict(agent):
    def stored(title, content):
        return agent.call("store", topic="conventions", title=title, content=content)

    old = await stored("Deploying the shop", "The shop is deployed from a laptop, with a script.")
    new = await stored("Shop deploys", "A merge is all it takes, and the shop gets deployed.")
    assert [entry["id"] for entry in new["related"]] == [old["id"]]
    assert (new["conflicts"], "supersedes" in new["suggestion"]) == ([], True)

    link = {"from": new["id"], "to": old["id"], "type": "supersedes"}
    (conflict,) = (await agent.call("connect", **link))["conflicts"]
    assert conflict["suggestion"]["keep"] == new["id"]
    served = {entry["id"]: entry for entry in (await agent.call("query"))["entries"]}
    assert [entry["conflicts"] for entry in served.values()] == [[conflict["id"]]] * 2
    assert served[old["id"]]["conflictNote"] == f"Replaced by “Shop deploys” ({new['id']})."
    assert (await agent.call("briefing"))["briefing"].count("DISPUTED") == 2
    assert (await agent.call("validate"))["conflicts"] == [conflict]
