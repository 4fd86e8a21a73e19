"""Notes and conversations, through real clients."""

import logging

import pytest

from memviz.actions import serving
from memviz.actions.endpoint import endpoint_token
from memviz.actions.hook_replies import briefing
from memviz.actions.paging import cost
from memviz.review.queue import review_queue
from memviz.server.app import build_server
from memviz.server.http import HttpServer
from memviz.store.home import home
from tests.agents import call, over_http, over_stdio
from tests.server.agent import Agent

pytestmark = pytest.mark.anyio

NOTE = {"topic": "gotchas", "title": "Quokka", "content": "The quokka queue retries 3 times."}


def on_disk(repo, word):
    files = [f for folder in (repo.root, home()) for f in folder.rglob("*") if f.is_file()]
    return [f for f in files if word.encode() in (f.name.encode() + f.read_bytes()).lower()]


async def contents(agent, action="get", **more):
    return [
        note["content"] for note in (await agent.call("session", action=action, **more))["notes"]
    ]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("layer", ["contextual", "ephemeral"])
async def test_two_http_clients_of_one_name_see_nothing_of_each_other(repo, mode, layer):
    lasting = repo.store("Retries", "The mail queue retries 5 times.")
    server, token = HttpServer(repo.memory, 0), endpoint_token(repo.root)
    try:
        async with (
            over_http(server.url, token, mode=mode) as one,
            over_http(server.url, token, mode=mode) as other,
        ):
            stored = await call(one, "store", **NOTE, layer=layer)
            note = stored["id"]
            named = {"conversation": stored["conversation"]} if mode == "auto" else {}
            assert ("Pass this" in stored.get("suggestion", "")) == bool(named)
            await call(one, "connect", **{"from": note}, to=lasting, type="contradicts", **named)
            for tool, arguments in [
                ("briefing", {}),
                ("context", {"context": "quokka queue"}),
                ("query", {"detail": "full"}),
                ("session", {"action": "get"}),
            ]:
                assert "quokka" in str(await call(one, tool, **arguments, **named))
                told = str(await call(other, tool, **arguments))
                assert "quokka" not in told.lower()
                assert note not in told
            assert "uokka" not in str(await other.read_resource("memory://briefing"))
            assert (await call(other, "stats"))["totalEntries"] == 1
            assert (await call(other, "validate"))["conflicts"] == []
            for tool, arguments in [
                ("correct", {"id": note, "correction": "No."}),
                ("correct", {"id": note, "action": "delete"}),
                ("connect", {"from": lasting, "to": note}),
                ("validate", {"id": note, "confidence": 1}),
            ]:
                refused = await other.call_tool(f"memory_{tool}", arguments)
                assert "There is no entry" in refused.content[0].text
            again = await call(other, "store", **NOTE, layer=layer)
            assert again["id"] != note
            assert note not in str(again)
    finally:
        server.stop()
    assert "uokka" not in briefing(repo.memory.checkout, new_session=False)


async def test_a_conversation_is_resumed_after_a_restart_and_offers_its_best_at_the_end(repo):
    async with over_stdio(repo.root) as first:
        talk = (await call(first, "session", action="open"))["conversation"]
        await call(first, "session", action="record", content="Asked for tea.")
        await call(first, "session", action="record", content="No sugar.", importance=0.9)
        await call(first, "session", action="record", type="step", content="Boil.")
    assert review_queue(repo.view().reviewable) == []
    async with over_stdio(repo.root) as second:
        assert (await call(second, "query"))["entries"] == []
        notes = (await call(second, "session", action="open", conversation=talk))["notes"]
        assert [note["title"] for note in notes] == ["Turn 1", "Turn 2"]
        assert (await call(second, "query"))["totalEntries"] == 2
        assert await call(second, "session", action="end") == {"ended": 2, "offered": 1}
        assert (await call(second, "query", conversation=talk))["entries"] == []
    (item,) = review_queue(repo.view().reviewable)
    assert (item.served.entry.content, item.routine) == ("No sugar.", False)


async def test_a_scope_ends_with_those_inside_it(agent):
    for scope in "task", "search", "compare":
        await agent.call("session", action="open", scope=scope)
        await agent.call("session", action="record", type="variable", title="x", content=scope)
    await agent.call("session", action="record", type="state", content="Half done.")
    ended = await agent.call("session", action="end", scope="search")
    assert (ended["dropped"], ended["scopes"]) == (2, ["task"])
    await agent.call("session", action="record", type="variable", title="x", content="again")
    assert sorted(await contents(agent)) == ["Half done.", "again"]
    assert "Open now: task" in await agent.refusal("session", action="end", scope="search")


async def test_the_least_recently_used_ephemeral_note_makes_room(repo, agent):
    repo.memory.user_settings.parent.mkdir(parents=True, exist_ok=True)
    repo.memory.user_settings.write_text("ephemeral_mb = 0.005\n")
    note = {"topic": "notes", "content": "x" * 2000, "layer": "ephemeral"}
    await agent.call("store", title="first", **note)
    await agent.call("store", title="second", **note)
    await agent.call("query", filter="first")
    version = repo.memory.ephemera.version
    assert "make room" in (await agent.call("store", title="third", **note))["warning"]
    assert {e["title"] for e in (await agent.call("query"))["entries"]} == {"first", "third"}
    assert repo.memory.ephemera.version > version
    assert "ephemeral_mb" in await agent.refusal(
        "store", title="t", **note | {"content": "x" * 6000}
    )


async def test_no_word_of_an_ephemeral_note_reaches_a_file(repo, agent, monkeypatch, caplog):
    repo.commit({"queue.py": "RETRIES = 3\n"})
    lasting = repo.store("Retries", "The mail queue retries 5 times.")
    bad = NOTE | {"topic": "quokka/..", "layer": "ephemeral"}
    assert "quokka" in await agent.refusal("store", **bad)
    note = (await agent.call("store", **bad | {"topic": "quokka"}, sources=["queue.py"]))["id"]
    await agent.call("correct", id=note, correction="A quokka never waits.")
    await agent.call("connect", **{"from": note}, to=lasting)
    assert "outlast" in await agent.refusal("connect", **{"from": lasting}, to=note)
    assert (await agent.call("context", context="quokka"))["entries"][0]["id"] == note
    assert "never waits" in str(await agent.call("query", filter="quokka", detail="full"))
    await agent.call("session", action="expand")
    await agent.call("store", topic="notes", title="Queue", content="The queue retries.")
    await agent.refusal("correct", id="quokka", correction="No.")
    monkeypatch.setattr(serving, "passing", lambda *_, words, **__: {}[words])
    with caplog.at_level(logging.ERROR):
        await agent.refusal("query", filter=NOTE["title"].lower())
    assert "KeyError" in caplog.text
    assert "quokka" not in caplog.text
    assert on_disk(repo, "quok") == []
    await agent.call("correct", id=note, action="delete")
    assert await contents(agent) == []


async def test_each_layer_has_titles_of_its_own(repo, agent):
    layers = [{}, {"ttl": 60}, {"layer": "ephemeral"}]
    ids = [(await agent.call("store", **NOTE, **layer))["id"] for layer in layers]
    assert [(await agent.call("store", **NOTE, **layer))["id"] for layer in layers] == ids
    told = {entry["id"]: entry for entry in (await agent.call("query", detail="full"))["entries"]}
    assert [told[i]["layer"] for i in ids] == ["persistent", "contextual", "ephemeral"]
    assert 0 < told[ids[1]]["secondsLeft"] <= 60
    assert repo.view().conflicts == ()
    assert "does not end" in await agent.refusal("store", **NOTE, layer="persistent", ttl=5)
    assert "one second" in await agent.refusal("store", **NOTE, ttl=0)


async def test_the_working_context_keeps_to_its_budget(repo):
    related = repo.store("Invoices", "Invoices are rounded to cents.")
    agent = Agent(build_server(repo.memory))
    async with agent.client:
        await agent.call("session", action="record", type="state", content="Fixing invoices.")
        for n in range(4):
            text = (
                f"Invoices of shop {n} are rounded twice. " + f"Then more talk followed {n}. " * 9
            )
            await agent.call("session", action="record", content=text)
        got = await agent.call("session", action="get", maxTokens=200)
        assert [note["title"] for note in got["notes"]].count("Task state") == 1
        assert (got["leftOut"], cost(got["notes"]) <= 200) == (2, True)
        small = await agent.call("session", action="compress", maxTokens=200)
        assert (small["leftOut"], cost(small["notes"]) <= 200) == (0, True)
        summary = (await agent.call("session", action="summarize", maxTokens=30))["summary"]
        assert "rounded twice" in summary
        assert len(summary) <= 120
        more = await agent.call("session", action="expand", content="invoices rounded")
        assert [entry["id"] for entry in more["related"]] == [related]
        assert (await agent.call("session", action="prune", maxTokens=200))["pruned"] == 2
        assert len(await contents(agent)) == 3
    assert len(repo.view().trash) == 2


async def test_read_only_agents_keep_no_notes_and_proposing_ones_need_no_leave(repo, agent):
    repo.store("Money", "Amounts are cents.")
    config = repo.memory.store.layout().config
    config.write_text('agents = "propose"\n')
    assert (await agent.call("store", **NOTE, ttl=60))["stored"] is True
    assert repo.view().conflicts == ()
    config.write_text('agents = "read"\n')
    for layer in "contextual", "ephemeral":
        assert "read-only" in await agent.refusal("store", **NOTE, layer=layer)
