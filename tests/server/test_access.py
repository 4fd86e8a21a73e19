"""Access rules and agents' own tokens, as the official client meets them."""

import json
import re
import shutil

import pytest
from mcp.shared.exceptions import MCPError

from memviz.actions import hook
from memviz.actions.access import make_token, remove_rules, revoke_token, set_rule
from memviz.actions.endpoint import endpoint_token
from memviz.actions.links import add_link
from memviz.actions.settings import set_setting
from memviz.model.access import Level
from memviz.model.errors import Refusal
from memviz.server.app import build_server
from memviz.server.http import HttpServer
from memviz.store.access import AccessFile
from memviz.store.access_log import Effect
from tests.agents import call, over_http, over_stdio, status
from tests.repository import AGENT, Repository
from tests.server.agent import Agent

pytestmark = pytest.mark.anyio


@pytest.fixture
def url(repo):
    server = HttpServer(repo.memory, 0)
    yield server.url
    server.stop()


@pytest.fixture
async def bot(repo):
    bot = Agent(build_server(repo.memory))
    async with bot.client:
        yield bot


def allow(repo, agent="bot", **levels):
    for topic, level in levels.items():
        set_rule(repo.memory, agent, "*" if topic == "all" else topic, Level(level))


async def refusal(client, tool, **arguments):
    result = await client.call_tool(f"memory_{tool}", arguments)
    assert result.is_error, result.content
    return result.content[0].text


def refusals(repo):
    return [(a.agent, a.detail) for a in repo.memory.accesses() if a.effect is Effect.REFUSED]


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["stdio", "http"])
async def test_each_level_on_each_transport(repo, url, transport, mode):
    ids = {level: repo.store(f"On {level}", f"About {level}ness.", level) for level in Level}
    allow(repo, **{level: level for level in Level})

    if transport == "stdio":
        connection = over_stdio(repo.root, "Bot", mode)
    else:
        connection = over_http(url, make_token(repo.memory, "bot"), "someone-else", mode)

    async with connection as client:
        listed = {entry["id"] for entry in (await call(client, "query"))["entries"]}
        assert listed == {ids["read"], ids["propose"], ids["write"]}
        new, fix = {"title": "New", "content": "Fresh words."}, {"correction": "Changed."}
        revisions = repo.revisions()
        assert "no access to the topic none" in await refusal(client, "store", topic="none", **new)
        assert "no entry with the id" in await refusal(client, "correct", id=ids["none"], **fix)
        for tool, arguments in [
            ("store", {"topic": "READ/below/", **new}),
            ("store", {"topic": "read", "dryRun": True, **new}),
            ("store", {"topic": "read", "layer": "ephemeral", **new}),
            ("correct", {"id": ids["read"], **fix}),
            ("correct", {"id": ids["read"], "action": "delete"}),
            ("connect", {"from": ids["read"], "to": ids["write"]}),
            ("validate", {"id": ids["read"], "confidence": 1}),
        ]:
            assert "may only read the topic" in await refusal(client, tool, **arguments)
        assert "cannot be proposed" in await refusal(
            client, "validate", id=ids["propose"], confidence=1
        )
        assert repo.revisions() == revisions

        for level, done in ("propose", False), ("write", True):
            rehearsal = await call(client, "store", topic=level, dryRun=True, **new)
            assert ("only be a proposal" in (rehearsal["warning"] or "")) is not done
            stored = await call(client, "store", topic=level, **new)
            assert stored["stored"] is done
            link = {"from": stored["id"], "to": ids["read"]}
            assert (await call(client, "connect", **link))["connected"] is done
            assert (await call(client, "correct", id=ids[level], **fix))["corrected"] is done
            assert ("Changed." in repo.content(ids[level])) is done
            await call(client, "correct", id=ids[level], action="delete")
            assert repo.get(ids[level]).record.deleted is done

    assert {agent.casefold() for agent, _ in refusals(repo)} == {"bot"}
    reasons = [reason for _, reason in refusals(repo)]
    assert reasons[:3] == ["No access to none."] * 2 + ["May only read read."]


async def test_a_hidden_topic_changes_no_answer(repo, bot):
    """The same questions are asked before the hidden entries exist, and after."""
    repo.commit({"vault.py": "LIMIT = 3\n"})
    port = repo.store("Port", "The server listens on port 8080.")
    allow(repo, vault="none")

    async def answers(missing):
        replies = [
            await bot.call("briefing"),
            await bot.call("context", context="zebra server port", files=["vault.py"]),
            await bot.call("query", detail="full"),
            await bot.call("query", scope="vaul"),
            await bot.call("query", filter="has:link"),
            await bot.call("query", filter="is:disputed"),
            await bot.call("validate"),
            await bot.call("stats"),
            await bot.call("session", action="expand", content="zebra port"),
            await bot.call("store", topic="x", title="Zebra", content="Zebra port.", dryRun=True),
            await bot.refusal("store", topic="vault", title="Zebra", content="Mine."),
            await bot.refusal("correct", id=missing, correction="No."),
            await bot.refusal("correct", id=missing[:-1], correction="No."),
            await bot.refusal("connect", to=missing, **{"from": port}),
            await bot.refusal("validate", id=missing, confidence=1),
            (await bot.client.read_resource("memory://briefing")).contents[0].text,
        ]
        text = json.dumps(replies).replace(missing[:-1], "ID")
        return re.sub(r'ID\w|x-\w{12}|"(timesServed|lastAccessed)": [^,]+', "", text)

    before = await answers("vaul-000000000000")
    zebra = repo.store("Zebra", "The server listens on port 9090.", "vault/keys")
    stale = repo.store("Zebra limit", "`LIMIT` is 3.", "Vault", sources=["vault.py"], kind="gotcha")
    repo.commit({"vault.py": "LIMIT = 4\n"})
    add_link(repo.memory, AGENT, port, zebra, "contradicts")
    add_link(repo.memory, AGENT, stale, port, "supersedes")
    repo.file(stale).write_text("---\n: broken [\n---\n")
    assert repo.view().conflicts
    assert repo.view().problems
    assert await answers(zebra) == before

    await bot.call("correct", id=port, correction="Or on 8081.")
    assert zebra not in bot.text
    assert "Zebra" not in bot.text
    assert [link.target for link in repo.get(port).entry.links] == [zebra]
    remove_rules(repo.memory, "bot")
    assert (await bot.call("stats"))["totalEntries"] == 3


async def test_a_write_pushes_out_only_what_its_agent_could_delete(repo, bot):
    kept = [repo.store(f"Zebra {t}", f"{t} " * 150, t, importance=0) for t in ("vault", "shelf")]
    own = repo.store("Spare", "spare " * 200, importance=1)
    set_setting(repo.memory, "budget_mb", "0.003")
    allow(repo, vault="none", shelf="read")
    for dry_run in True, False:
        await bot.call("store", topic="x", title="Big", content="big " * 200, dryRun=dry_run)
        assert "“Spare”" in bot.text
        assert "Zebra" not in bot.text
    assert set(kept) <= repo.view().entries.keys()
    assert own in repo.view().trash


@pytest.mark.parametrize("level", ["none", "read", "propose"])
async def test_sync_and_bootstrap_need_every_topic(repo, bot, level):
    repo.commit({"package.json": '{"name": "shop", "scripts": {"test": "jest"}}'})
    allow(repo, "*", vault=level)
    for tool in "sync", "bootstrap":
        assert "write access to every topic" in await bot.refusal(tool)
    assert not (repo.root / ".memory").exists()
    allow(repo, vault="write")
    assert (await bot.call("bootstrap"))["added"]


async def test_checkpoints_and_notes_obey_the_rule_for_their_topic(repo, bot):
    allow(repo, all="propose")
    assert not (await bot.call("checkpoint", summary="Half way."))["stored"]
    await bot.call("session", action="record", content="A turn. " * 50)
    allow(repo, all="read")
    assert "read-only for agents" in (await bot.call("briefing"))["suggestion"]
    assert "recent-work" in await bot.refusal("checkpoint", summary="Done.")
    for action, arguments in ("record", {"content": "More."}), ("prune", {"maxTokens": 5}):
        assert "only read the topic notes" in await bot.refusal(
            "session", action=action, **arguments
        )
    assert "may not change" in await bot.refusal("session", action="end")
    assert len((await bot.call("session", action="get"))["notes"]) == 1


async def test_the_agents_setting_is_a_ceiling(repo, bot):
    allow(repo, all="write")
    set_setting(repo.memory, "agents", "propose")
    assert not (await bot.call("store", topic="x", title="A", content="B."))["stored"]
    set_setting(repo.memory, "agents", "read")
    assert "read-only" in await bot.refusal("store", topic="x", title="C", content="D.")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_a_token_fixes_the_name_and_the_shared_one_cannot_borrow_it(repo, url, mode):
    repo.add("Zebra", "Only for one.", "vault")
    allow(repo, "*", vault="none")
    allow(repo, "trusted", vault="read")
    shared, trusted = endpoint_token(repo.root), make_token(repo.memory, "trusted")
    other = make_token(repo.memory, "other")
    for token, claim, sees in (trusted, "x", 1), (other, "trusted", 0), (shared, "x", 0):
        async with over_http(url, token, claim, mode) as client:
            assert (await call(client, "query"))["totalEntries"] == sees
            await call(
                client, "store", topic="x", title=token[-8:], content="A.", layer="contextual"
            )
    assert [r.actor.name for r in repo.revisions()[1:]] == ["trusted", "other", "x"]

    async with over_http(url, shared, " Trusted", mode) as client:
        assert "token of its own" in await refusal(client, "query")
        with pytest.raises(MCPError, match="token of its own"):
            await client.read_resource("memory://briefing")
    assert [agent for agent, _ in refusals(repo)] == ["HTTP client"] * 2

    rotated = make_token(repo.memory, "Trusted", replace=True)
    revoke_token(repo.memory, "OTHER")
    assert [status(url, t) for t in (trusted, other, rotated, shared)] == [401, 401, 200, 200]
    assert rotated not in AccessFile(repo.memory.checkout).path.read_text()


async def test_damaged_rules_refuse_every_agent_and_no_person(repo, url, bot):
    repo.add("Zebra", "Stripes.", "gotchas")
    token = make_token(repo.memory, "web")
    AccessFile(repo.memory.checkout).path.write_text('{"rules": [')
    for tool, arguments in ("query", {}), ("sync", {}), ("checkpoint", {"summary": "Done."}):
        assert "rules are damaged" in await bot.refusal(tool, **arguments)
    with pytest.raises(MCPError, match="rules are damaged"):
        await bot.client.read_resource("memory://briefing")
    with pytest.raises(Refusal, match="rules are damaged"):
        hook.answer(repo.root, hook.Event.SESSION_START, {})
    assert [agent for agent, _ in refusals(repo)] == ["bot"] * 4 + ["claude-code"]
    assert status(url, token) == 503
    assert repo.add("Still", "A person can write.")


async def test_a_copy_of_the_repository_has_neither_rules_nor_tokens(repo, tmp_path):
    repo.add("Zebra", "Stripes.")
    allow(repo, all="none")
    make_token(repo.memory, "bot")
    copy = Repository(shutil.copytree(repo.root, tmp_path / "copy"), git=False)
    permissions = AccessFile(copy.memory.checkout).read()
    assert not (permissions.rules)
    assert not (permissions.tokens)


async def test_hooks_obey_the_rules_and_follow_a_change(repo):
    repo.commit({"app.py": "x = 1\n"})
    repo.add("Zebra", "Stripes.", "gotchas", sources=["app.py"])
    touch = {"tool_input": {"file_path": "app.py"}}

    def told():
        return ["Zebra" in hook.answer(repo.root, event, touch) for event in hook.Event]

    allow(repo, "claude-code", gotchas="none")
    assert told() == [False, False]
    allow(repo, "claude-code", gotchas="read")
    assert told() == [True, True]
