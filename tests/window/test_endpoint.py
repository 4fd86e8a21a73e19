"""The window's endpoint, and connecting an agent from it."""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import anyio
import pytest
from PySide6.QtWidgets import QApplication, QDialog

from memviz.gui.jobs import Job
from tests.agents import attach, call, occupy, over_http, over_stdio, status
from tests.repository import Repository


@pytest.fixture
def serving(launch, repo):
    def serving():
        user = launch(repo.root, serve=True)
        user.until(lambda: user.window.endpoint.address)
        return user

    return serving


def copied(user, item):
    user.menu("Agents", item)
    user.until(lambda: user.window.endpoint.jobs.idle)
    return QApplication.clipboard().text()


def store_through(user, agent, title):
    """The id of an entry that the agent stores while the window runs."""

    async def store():
        async with agent as client:
            return await call(client, "store", topic="notes", title=title, content=f"{title} text.")

    with ThreadPoolExecutor() as pool:
        stored = pool.submit(anyio.run, store)
        user.until(stored.done)
    return stored.result()["id"]


def choose(user, name):
    clients = user.front.clients
    clients.setCurrentRow([clients.item(n).text() for n in range(clients.count())].index(name))
    user.wait()


def test_what_agents_store_appears_in_the_graph_and_the_activity(serving, repo, shop):
    user = serving()
    user.menu("Agents", "Activity")
    url, token = copied(user, "Copy Address"), copied(user, "Copy Token")
    for agent, title in (over_http(url, token), "Queues"), (over_stdio(repo.root), "Invoices"):
        entry = store_through(user, agent, title)
        user.until(lambda entry=entry: entry in user.session.entries)
        user.wait()
        user.click_node(entry)
        assert title in user.reads(user.window.inspector)
    user.until(
        lambda: (
            user.activity
            == [
                ["Store", "stdio-bot", "Added: Invoices", ""],
                ["Store", "http-bot", "Added: Queues", ""],
            ]
        )
    )


def test_closing_stops_it_with_a_client_attached(serving, repo):
    user = serving()
    endpoint = user.window.endpoint
    with attach(endpoint.url, copied(user, "Copy Token")):
        assert user.window.close()
        occupy(int(endpoint.address.partition(":")[2])).close()
    assert not (repo.root / ".memory").exists()


def test_it_follows_the_window_to_another_repository(serving, tmp_path):
    user, other = serving(), Repository(tmp_path / "other")
    endpoint = user.window.endpoint
    user.session.open(other.root)
    assert endpoint.address is None
    user.until(lambda: endpoint.address)
    entry = store_through(user, over_http(endpoint.url, copied(user, "Copy Token")), "Queues")
    assert list(other.view().entries) == [entry]


def test_a_second_window_reports_the_clash_and_takes_the_port_once_it_is_free(serving):
    first, second = serving(), serving()
    usual, endpoint = first.window.endpoint.address, second.window.endpoint
    assert "is in use" in endpoint.trouble
    stand_in, token = endpoint.url, copied(second, "Copy Token")
    first.window.close()
    second.until(lambda: endpoint.address == usual)
    assert (endpoint.trouble, status(endpoint.url, token), status(stand_in, token)) == (
        None,
        200,
        200,
    )


def test_a_stand_in_port_can_be_kept(serving):
    _, second = serving(), serving()
    endpoint = second.window.endpoint
    stand_in = endpoint.address
    second.menu("Agents", "Keep This Port")
    second.until(lambda: endpoint.address)
    second.window.close()
    assert serving().window.endpoint.address == stand_in


def test_rotating_asks_first_and_copies_the_new_token(serving):
    user = serving()
    url, old = user.window.endpoint.url, copied(user, "Copy Token")
    user.menu("Agents", "Rotate Token")
    assert status(url, old) == 200
    user.click("Rotate")
    user.until(lambda: user.window.endpoint.jobs.idle)
    assert (status(url, old), status(url, QApplication.clipboard().text())) == (401, 200)


def test_the_empty_window_connects_claude_code_with_its_hooks(launch, repo):
    user = launch(repo.root)
    user.click("Connect an agent")
    assert all(text in user.reads() for text in (".mcp.json", '"memviz": {', "SessionStart"))
    assert not (repo.root / ".mcp.json").exists()
    user.press("Return")
    user.until(lambda: "The server starts" in user.reads())
    assert "memviz" in json.loads((repo.root / ".mcp.json").read_bytes())["mcpServers"]
    assert (repo.root / ".claude/settings.local.json").exists()


def test_a_broken_file_is_explained_and_can_be_tried_again(user, repo):
    repo.write({".cursor/mcp.json": "{oops"})
    user.menu("Agents", "Connect an Agent")
    choose(user, "Cursor")
    assert "not valid JSON" in user.reads()
    repo.write({".cursor/mcp.json": "{}"})
    user.click("Try again")
    assert "Will change" in user.reads()


def test_another_client_is_given_the_command(user, repo):
    user.menu("Agents", "Connect an Agent")
    choose(user, "Another client")
    user.click("Copy command")
    assert QApplication.clipboard().text().endswith(f"-C '{repo.root}' mcp")


def test_leaving_the_dialog_stops_its_test(user):
    user.menu("Agents", "Connect an Agent")
    user.press("Return", wait=False)
    user.until(lambda: "Saved" in user.reads())
    user.press("Escape")
    user.until(lambda: not user.window.findChildren(QDialog))


def test_a_silent_server_holds_up_neither_lookups_nor_the_endpoint(serving, monkeypatch):
    silent = [sys.executable, "-c", "import sys; sys.stdin.read()"]
    monkeypatch.setattr("memviz.actions.connect_clients.own_command", lambda: silent)
    user = serving()
    endpoint, looked = user.window.endpoint, []
    user.menu("Agents", "Connect an Agent")
    user.press("Return")
    user.session.lookups.start(Job("Looking", lambda _: True, looked.append))
    endpoint.retry.triggered.emit()
    user.until(lambda: looked and endpoint.address)
    assert not endpoint.probes.idle


@pytest.mark.parametrize("changed", [False, True], ids=["saved", "refused"])
def test_closing_the_dialog_at_once_still_saves_or_says_why_not(user, repo, changed):
    user.menu("Agents", "Connect an Agent")
    release = threading.Event()
    for queue in user.session.jobs, user.session.lookups:
        queue.start(Job("Busy", lambda _: release.wait(30)))
    user.press("Return", "Escape", wait=False)
    if changed:
        repo.write({".mcp.json": "{}"})
    release.set()
    user.wait()
    assert ("memviz" not in (repo.root / ".mcp.json").read_text(encoding="utf-8")) == changed
    assert ("Something else has changed it" in user.reads()) == changed


def test_the_dialog_says_what_stands_in_the_way_before_and_after(user, repo):
    settings = {"mcp": {"allowed": ["hub"]}, "mcpServers": {"hub": {"env": {"A": "private"}}}}
    repo.commit({".gemini/settings.json": json.dumps(settings)})
    user.menu("Agents", "Connect an Agent")
    choose(user, "Gemini CLI")
    before = user.reads()
    user.click("Connect")
    user.until(lambda: "Shut out" in user.reads())
    for text in before, user.reads():
        assert ("Git tracks" in text, "mcp.allowed" in text, "private" in text) == (
            True,
            True,
            False,
        )


def test_a_dialog_that_closes_with_its_question_hands_the_keyboard_back(user, monkeypatch):
    user.press("Ctrl+N")
    user.type("Draft")
    user.press("Escape")
    asked = []
    # Off screen there is no window manager to lose the focus, so only the request can be seen.
    monkeypatch.setattr(user.window, "activateWindow", lambda: asked.append(True))
    user.buttons()["Discard"].click()
    assert (user.front, asked) == (user.window, [True])
