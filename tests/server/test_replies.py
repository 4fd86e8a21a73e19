"""What the server offers, what it refuses, what it logs, and how long its replies get."""

import json

import pytest

from memviz.actions import paging
from memviz.actions.purge import purge_entries
from memviz.actions.settings import set_setting
from memviz.actions.usage import note_read
from memviz.actions.writing import confirm_entries
from memviz.recall.tokens import count_tokens
from memviz.server.app import BRIEFING
from tests.credentials import TOKEN, store_unscreened
from tests.records import CACHE, RECORDS

pytestmark = pytest.mark.anyio

NOTE = {"topic": "gotchas", "title": "Cache", "content": "Cache keys ignore case."}


def calls(repo):
    return [(a.agent, a.tool, a.effect, a.detail, a.entries) for a in repo.memory.accesses()]


async def test_the_whole_tool_list_is_cheap_and_says_which_tools_only_read(agent):
    tools = (await agent.client.list_tools()).tools
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools]
    assert count_tokens(json.dumps(listed)) < 2500
    writing = {tool.name[7:] for tool in tools if not tool.annotations.read_only_hint}
    assert writing == {
        "validate",
        "store",
        "correct",
        "connect",
        "checkpoint",
        "session",
        "sync",
        "bootstrap",
    }


async def test_the_briefing_is_a_resource_too(repo, agent):
    entry = (await agent.call("store", **NOTE))["id"]
    (listed,) = (await agent.client.list_resources()).resources
    (read,) = (await agent.client.read_resource(listed.uri)).contents
    assert (listed.uri, read.text) == (BRIEFING.uri, "## gotchas\n- Cache: Cache keys ignore case.")
    assert calls(repo)[-1] == ("bot", "memory_briefing", "read", "", (entry,))


async def test_each_branch_has_its_own_checkpoint(repo, agent):
    first = await agent.call("checkpoint", summary="Porting the basket, and half done.")
    second = await agent.call("checkpoint", summary="Porting the basket, and nearly done.")
    repo.git("switch", "-c", "other")
    assert "basket" not in (await agent.call("briefing"))["briefing"]
    other = await agent.call("checkpoint", summary="Porting the basket, and nearly done.")
    assert first["id"] == second["id"] != other["id"]
    assert (second["warning"], other["conflicts"]) == (None, [])
    repo.git("switch", "-")
    assert (await agent.call("briefing"))["briefing"].endswith("basket, and nearly done.")
    found = (await agent.call("context", context="porting the basket"))["entries"]
    assert [one["id"] for one in found] == [first["id"]]
    assert "personal" in repo.file(first["id"]).parts
    assert "summary is empty" in await agent.refusal("checkpoint", summary=" ")


async def test_a_checkpoint_gives_way_to_the_next_unless_a_person_wrote_it(repo, agent):
    entry = (await agent.call("checkpoint", summary="Next, drop the table."))["id"]
    confirm_entries(repo.memory, [entry])
    assert (await agent.call("checkpoint", summary="Keep the table."))["stored"] is True
    assert (repo.content(entry), repo.view().conflicts) == ("Keep the table.", ())
    repo.correct(entry, "Ask me about the table.")
    assert (await agent.call("checkpoint", summary="Drop it."))["stored"] is False


async def test_a_write_takes_the_place_of_a_waiting_proposal_of_its_name(repo, agent):
    set_setting(repo.memory, "agents", "propose")
    await agent.call("checkpoint", summary="Next, drop the table.")
    set_setting(repo.memory, "agents", "write")
    entry = (await agent.call("checkpoint", summary="Keep the table."))["id"]
    assert (repo.content(entry), repo.view().conflicts) == ("Keep the table.", ())


async def test_a_repeated_request_to_delete_writes_once(repo, agent):
    entry = repo.add("Money", "Cents.")
    for _ in range(3):
        assert len((await agent.call("correct", id=entry, action="delete"))["conflicts"]) == 1
    assert repo.actions(entry) == ["store", "delete"]


async def test_a_summary_keeps_a_correction_that_was_added_at_the_end(agent):
    entry = (await agent.call("store", **NOTE | {"content": "Keys ignore case. " * 80}))["id"]
    await agent.call("correct", id=entry, correction="Wrong: they do not.")
    reply = await agent.call("context", context="cache keys")
    assert reply["entries"][0]["summary"].endswith("Wrong: they do not.")
    assert "whole text" in reply["suggestion"]


async def test_a_moved_file_is_known_by_its_new_name(repo, agent):
    repo.commit({"a.py": "def total(items):\n    return sum(items)\n"})
    entry = repo.store("Sums", "`total` adds them up.", sources=["a.py"])
    repo.git("mv", "a.py", "b.py")
    repo.commit()
    assert [one["id"] for one in (await agent.call("context", files=["b.py"]))["entries"]] == [
        entry
    ]


async def test_near_misses_are_pointed_out(agent):
    stored = await agent.call("store", **NOTE | {"topic": "preference"}, files=["README.md"])
    assert "Ignored: files. This tool takes topic, " in stored["warning"]
    assert "The topic preferences has" in stored["warning"]
    await agent.call("store", **NOTE | {"topic": "modules/payments"})
    assert "Try modules/payments." in (await agent.call("query", scope="payments"))["suggestion"]


async def test_a_call_that_is_logged_after_a_purge_leaves_no_trace(repo, agent):
    entry = (await agent.call("store", **NOTE))["id"]
    told = [repo.get(entry)]
    purge_entries(repo.memory, [entry])
    note_read(repo.memory, "bot", "memory_context", told, "cache keys")
    assert calls(repo)[-1] == ("bot", "memory_context", "read", "", ())


async def test_an_agent_syncs_unless_it_may_not_write(repo, agent):
    repo.commit(RECORDS)
    reply = await agent.call("sync")
    assert (reply["knowledge"]["added"], reply["team"]) == (3, None)
    (found, *_) = (await agent.call("context", context="cache the prices"))["entries"]
    assert (found["record"], found["summary"].startswith("Prices are cached")) == (CACHE, True)
    set_setting(repo.memory, "agents", "propose")
    assert "Ask the user to sync" in await agent.refusal("sync")


async def test_an_agent_bootstraps_once_unless_it_may_not_write(repo, agent):
    repo.commit({"package.json": '{"name": "shop", "scripts": {"test": "vitest run"}}'})
    assert [(await agent.call("bootstrap"))["added"] > 0 for _ in range(2)] == [True, False]
    set_setting(repo.memory, "agents", "read")
    assert "Ask the user to describe" in await agent.refusal("bootstrap")


async def test_a_task_gets_what_bears_on_it_and_the_preferences(repo, agent):
    entry = (await agent.call("store", **NOTE))["id"]
    reply = await agent.call("context", context="knit some socks")
    assert (reply["entries"], "Nothing is remembered" in reply["suggestion"]) == ([], True)
    taste = repo.add("Tabs", "Indent with tabs.", "preferences")
    reply = await agent.call("context", context="change a cache key", limit=1)
    assert [[one["id"] for one in reply[part]] for part in ("entries", "preferences")] == [
        [entry],
        [taste],
    ]
    assert "Give the task" in await agent.refusal("context")


async def test_reads_writes_and_refusals_are_logged(repo, agent):
    entry = (await agent.call("store", **NOTE))["id"]
    await agent.call("context", context="cache keys")
    message = await agent.refusal("correct", id=entry)
    await agent.call("correct", id=entry, action="delete")
    assert calls(repo) == [
        ("bot", "memory_store", "write", "Added", (entry,)),
        ("bot", "memory_context", "read", "cache keys", (entry,)),
        ("bot", "memory_correct", "refused", message, (entry,)),
        ("bot", "memory_correct", "write", "Deleted", (entry,)),
    ]


async def test_a_secret_is_neither_echoed_nor_logged_wherever_it_is_put(repo, agent):
    entry = (await agent.call("store", **NOTE))["id"]
    for tool, arguments in (
        ("store", NOTE | {"tags": [TOKEN]}),
        ("store", NOTE | {"content": TOKEN, "dryRun": True}),
        ("store", NOTE | {"trust": TOKEN}),
        ("correct", {"id": TOKEN, "correction": "Text."}),
        ("connect", {"from": entry, "to": entry, "type": TOKEN}),
        ("checkpoint", {"summary": f"Logged in with {TOKEN}"}),
        ("query", {"scope": TOKEN}),
    ):
        refusal = await agent.refusal(tool, **arguments)
        assert "GitHub token" in refusal
        assert TOKEN[4:14] not in refusal
    assert TOKEN[4:14] not in await agent.refusal("store", **NOTE | {"content": {"a": TOKEN}})
    found = await agent.call("context", context=f"cache keys fail with {TOKEN}")
    assert [one["id"] for one in found["entries"]] == [entry]
    files = [path for path in repo.root.rglob("*") if path.is_file()]
    assert not [path for path in files if TOKEN[4:14].encode() in path.read_bytes()]


async def test_a_secret_that_is_in_history_already_is_not_served(repo, agent, monkeypatch):
    entry = store_unscreened(repo, monkeypatch, "Deploys", f"Deploy with {TOKEN}.")
    assert "Deploy with [hidden]" in (await agent.call("briefing"))["briefing"]
    for tool, arguments in ("query", {"detail": "full"}), ("context", {"context": "deploys"}):
        await agent.call(tool, **arguments)
        assert (entry in agent.text, TOKEN[4:14] in agent.text) == (True, False)


async def test_a_misspelt_argument_is_refused_and_a_clients_own_is_not(repo, agent):
    assert "Did you mean dryRun?" in await agent.refusal("store", **NOTE, dry_run=True)
    assert "Did you mean sources?" in await agent.refusal("store", **NOTE, source=["README.md"])
    assert (await agent.call("stats", random_string="x"))["totalEntries"] == 0


async def test_an_endless_filter_or_list_of_arguments_is_refused(agent):
    assert (await agent.call("query", filter="x" * 10_000))["entries"] == []
    assert "the limit is 10,000" in await agent.refusal("query", filter="x" * 10_001)
    assert "1,001 arguments" in await agent.refusal("stats", **{f"a{n}": 1 for n in range(1001)})


async def test_pages_stay_within_the_limit_and_miss_nothing(repo, agent):
    ids = {repo.store(f"n{at}", f"word{at} " * 700) for at in range(12)}
    seen, reply = [], {"nextOffset": 0}
    while "nextOffset" in reply:
        reply = await agent.call("query", detail="full", offset=reply["nextOffset"])
        assert count_tokens(agent.text) <= paging.MAX_TOKENS
        assert len(reply["entries"]) < 12
        assert ("one page" in reply.get("suggestion", "")) == ("nextOffset" in reply)
        seen += [entry["id"] for entry in reply["entries"]]
    assert sorted(seen) == sorted(ids)


@pytest.mark.parametrize(
    "text", ['say "so"\n' * 7000, "订单缓存" * 5000], ids=["quotes", "chinese"]
)
async def test_one_long_entry_is_read_in_parts(repo, agent, text):
    entry = repo.store("Long", text + ".")
    read, part = "", {"nextContentOffset": 0}
    while "nextContentOffset" in part:
        asked = {"filter": entry, "detail": "full", "contentOffset": part["nextContentOffset"]}
        reply = await agent.call("query", **asked)
        assert count_tokens(agent.text) <= paging.MAX_TOKENS
        (part,) = reply["entries"]
        assert ("truncated" in reply) == ("nextContentOffset" in part)
        read += part["content"]
    assert read == text + "."


def test_what_has_no_pages_is_cut_and_says_so():
    entry = {"id": "one", "content": "x" * 20_000, "tags": [f"tag{at}" for at in range(9_000)]}
    report = {"byTopic": {f"topic{at}": 1 for at in range(9_000)}, "entries": [entry]}
    cut = paging.bounded(report)
    assert paging.cost(cut) <= paging.MAX_TOKENS
    assert cut["truncated"].endswith("byTopic, tags.")
    assert cut["entries"][0]["content"] == entry["content"]
