"""The HTTP endpoint, in a thread and as `memviz serve`."""

import json
import logging
import signal
import subprocess
import threading
from functools import partial

import anyio
import pytest

from memviz.actions.endpoint import endpoint_token
from memviz.model.errors import Refusal
from memviz.server import http
from memviz.server.http import HttpServer
from memviz.store.access_log import AccessReader, Effect
from tests.agents import (
    HELLO,
    MEMVIZ,
    attach,
    call,
    free_port,
    occupy,
    over_http,
    over_stdio,
    status,
)
from tests.repository import Repository


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def serve(repo):
    servers = []

    def serve(port=None, memory=repo.memory, **options):
        servers.append(HttpServer(memory, port, **options))
        return servers[-1]

    yield serve
    for server in servers:
        server.stop()


@pytest.fixture
def token(repo):
    return endpoint_token(repo.root)


@pytest.mark.anyio
@pytest.mark.parametrize(("mode", "stateless"), [("auto", True), ("legacy", False)])
async def test_both_transports_share_one_store_in_each_protocol(
    repo, serve, token, mode, stateless
):
    async def write(client, name):
        for n in range(3):
            await call(client, "store", topic="notes", title=f"{name} {n}", content=f"{name}{n}")

    async with (
        over_http(serve(0).url, token, mode=mode) as web,
        over_stdio(repo.root, mode=mode) as pipe,
    ):
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(write, web, "http-bot")
            tasks.start_soon(write, pipe, "stdio-bot")
        for client in web, pipe:
            assert (client.protocol_version >= "2026") == stateless
            assert (await call(client, "query"))["totalEntries"] == 6
    writers = {(one.entry.title.split()[0], one.actor.name) for one in repo.revisions()}
    assert writers == {("http-bot", "http-bot"), ("stdio-bot", "stdio-bot")}


def test_only_the_token_holder_on_this_host_is_admitted(repo, serve, token):
    server = serve(0)
    url, own = server.url, f"localhost:{server.port}"
    assert status(url, token) == status(url, token, Host=own, Origin=f"http://{own}") == 200
    assert {status(url, wrong) for wrong in (None, "wrong", token[:-1], "caf\xe9")} == {401}
    assert status(url, None, Authorization=f"Basic {token}") == 401
    assert status(url, token, Host="example.com") == 421
    for origin in "https://example.com", "http://localhost:3000", "null":
        assert status(url, token, Origin=origin) == 403
    assert not (repo.root / ".memory").exists()


def test_nobody_is_admitted_before_there_is_a_token(serve):
    assert status(serve(0).url, " ") == 401


def test_a_rotation_reaches_every_running_server(repo, serve, token):
    servers = serve(0), serve(0)
    new = endpoint_token(repo.root, rotate=True)
    assert [(status(s.url, token), status(s.url, new)) for s in servers] == [(401, 200)] * 2


def test_each_repository_has_its_own_port_and_token(repo, serve, token, tmp_path):
    first = serve()
    first.stop()
    other = serve(memory=Repository(tmp_path / "other").memory)
    assert other.port != first.port
    assert status(other.url, token) == 401


def test_a_passing_clash_is_reported_and_the_port_is_not_forgotten(serve, token):
    port = free_port()
    first, second = serve(port), serve()
    assert (first.trouble, status(second.url, token)) == (None, 200)
    assert f"Port {port} is in use" in second.trouble
    assert f"port {second.port} stands in" in second.trouble
    serve(0)
    assert status(first.url, token) == 200
    second.stop()
    first.stop()
    assert serve().port == port


@pytest.mark.anyio
async def test_the_usual_port_is_taken_back_and_the_stand_in_goes_on(serve, token):
    moved = threading.Event()
    first, second = serve(free_port()), serve(moved=lambda _: moved.set())
    stand_in = second.port
    async with over_http(second.url, token, mode="legacy") as client:
        first.stop()
        assert moved.wait(30)
        assert (second.url, second.trouble, status(first.url, token)) == (first.url, None, 200)
        assert (await call(client, "query"))["totalEntries"] == 0
    second.stop()
    for port in first.port, stand_in:
        occupy(port).close()


def test_a_client_that_retries_with_an_old_token_is_logged_once(repo, serve, token):
    repo.store("Queues", "Jobs are retried.")
    server, local = serve(0), repo.memory.store.layout().local
    endpoint_token(repo.root, rotate=True)
    assert {status(server.url, sent) for sent in [token, "other", None] * 5} == {401}
    server.stop()
    accesses = AccessReader().read(local)
    assert [(one.tool, one.effect) for one in accesses] == [("endpoint", Effect.REFUSED)] * 2
    assert {"rotated" in one.detail for one in accesses} == {True, False}
    assert token not in str(accesses)


def test_a_busy_port_that_was_asked_for_is_refused(serve):
    with occupy() as taken, pytest.raises(Refusal, match="is in use"):
        serve(taken.getsockname()[1])


@pytest.mark.anyio
async def test_it_stops_cleanly_with_clients_attached(serve, token, caplog):
    server = serve(0)
    with attach(server.url, token):
        async with over_http(server.url, token) as client:
            await call(client, "stats")
            await anyio.to_thread.run_sync(server.stop)
    assert not server.running
    assert [r.getMessage() for r in caplog.records if r.levelno >= logging.WARNING] == []
    occupy(server.port).close()


@pytest.mark.anyio
async def test_a_write_in_progress_outlives_the_stop(repo, serve, token, monkeypatch):
    monkeypatch.setattr(http, "_PATIENCE", 0.01)
    entered, release, write = threading.Event(), threading.Event(), repo.memory.store.visit

    def held(*arguments, **options):
        entered.set()
        release.wait(30)
        return write(*arguments, **options)

    monkeypatch.setattr(repo.memory.store, "visit", held)
    server = serve(0)
    async with over_http(server.url, token) as client, anyio.create_task_group() as tasks:
        tasks.start_soon(partial(call, client, "store", topic="t", title="Late", content="Text."))
        assert await anyio.to_thread.run_sync(entered.wait, 30)
        server.stop()
        tasks.cancel_scope.cancel()
    release.set()
    with anyio.fail_after(30):
        while server.running:
            await anyio.sleep(0.02)
    assert [served.entry.title for served in repo.view().entries.values()] == ["Late"]


@pytest.mark.posix
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM], ids=lambda one: one.name)
def test_a_signal_ends_serve_cleanly(repo, ending):
    command = [*MEMVIZ, "serve", "--port", "0", "--json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=repo.root, text=True, **pipes) as process:
        try:
            ready = json.loads(process.stdout.readline())
            with attach(ready["url"], ready["token"]):
                process.send_signal(ending)
                assert process.communicate(timeout=30) == ("", "")
        finally:
            process.kill()
    assert process.returncode == 0


def test_a_stdio_server_ends_when_its_input_closes(repo):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([*MEMVIZ, "mcp"], cwd=repo.root, text=True, **pipes) as process:
        try:
            print(json.dumps(HELLO), file=process.stdin, flush=True)
            assert "memviz" in process.stdout.readline()
            process.stdin.close()
            assert process.wait(30) == 0
        finally:
            process.kill()
