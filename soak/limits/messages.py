"""Arguments and messages, as a faulty client would send them."""

import http.client
import json
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import repeat
from urllib.parse import urlsplit

from soak.limits.capped import Child
from soak.limits.case import HUGE, MB, Case

Chunks = Callable[[], Iterable[bytes]]

_HELLO = (
    b'{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18",'
    b'"capabilities":{},"clientInfo":{"name":"soak","version":"1"}}}'
)
_READY = b'{"jsonrpc":"2.0","method":"notifications/initialized"}'
_PING = b'{"jsonrpc":"2.0","id":3,"method":"ping"}'
_STORE = {"topic": "conventions", "title": "Limits", "content": "Text."}


def cases() -> Iterator[Case]:
    many = [f"name{number}" for number in range(200_000)]
    for name, cause, tool, arguments in (
        ("content", "limit of 64 KB", "store", {"content": "word " * 600_000}),
        ("content of spaces", "limit of 64 KB", "store", {"content": f"a{' ' * 3 * MB}b"}),
        ("title", "limit is 200", "store", {"title": "t" * 3 * MB}),
        ("topic", "limit is 200", "store", {"topic": "a/" * MB + "b"}),
        ("kind", "limit is 200", "store", {"kind": "k" * 3 * MB}),
        ("tags", "limit is 1,000", "store", {"tags": many}),
        ("sources", "limit is 1,000", "store", {"sources": many}),
        ("source path", "limit is 1000", "store", {"sources": ["a/" * MB + "b"]}),
        ("importance", "importance", "store", {"importance": 1e308}),
        ("ttl", "ttl|365", "store", {"layer": "contextual", "ttl": 1e308}),
        ("conversation", "conversation", "briefing", {"conversation": "c" * 3 * MB}),
        ("id", "no entry", "correct", {"id": "i" * 3 * MB, "correction": "Text."}),
        ("checkpoint", "limit", "checkpoint", {"summary": "word " * 600_000}),
        ("note", "limit", "session", {"action": "record", "content": "word " * 600_000}),
        ("filter", "limit is 10,000", "query", {"filter": " ".join(many)}),
        ("unknown ones", "limit is 1,000", "query", dict.fromkeys(many, 1)),
        # A task is answered as far as it is read.
        ("task", '"entries"', "context", {"context": " ".join(many)}),
        ("files", '"entries"', "context", {"files": many}),
    ):
        line = _call(tool, _STORE | arguments if tool == "store" else arguments)
        yield Case(f"argument: {name}", cause, ["mcp"], talk=partial(_stdio, partial(list, [line])))

    serve = ["serve", "--port", "0", "--json"]
    nested = _call("query", {"filter": "HERE"}).replace(b'"HERE"', b"[" * MB + b"]" * MB)
    digits = _call("query", {"limit": "HERE"}).replace(b'"HERE"', b"9" * MB)
    for name, cause, chunks in (
        ("1.5 GB", "limit of 4 MB", lambda: repeat(b"x" * MB, HUGE // MB)),
        ("nesting", "[Pp]arse error|recursion limit", lambda: [nested]),
        ("digits", "[Pp]arse error|out of range", lambda: [digits]),
    ):
        yield Case(f"stdio message: {name}", cause, ["mcp"], talk=partial(_stdio, chunks))
        cause = "^413" if name == "1.5 GB" else "^400"
        yield Case(f"HTTP message: {name}", cause, serve, talk=partial(_http, chunks, {}))
    header = {"X-Long": "h" * 8 * MB}
    yield Case("HTTP message: header", "^400|^closed", serve, talk=partial(_http, list, header))
    yield Case(
        "standard input: 1.5 GB",
        "limit of 64 KB",
        ["add", "--topic", "conventions", "--title", "Limits", "-"],
        talk=_flood,
    )


def _call(tool: str, arguments: object) -> bytes:
    params = {"name": f"memory_{tool}", "arguments": arguments}
    call = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": params}
    return json.dumps(call, separators=(",", ":")).encode()


def _stdio(chunks: Chunks, child: Child) -> bytes:
    """The reply, provided that the server still answers afterwards."""
    assert child.stdin
    assert child.stdout
    with open(child.stdin.fileno(), "wb", closefd=False) as wire:
        for parts in [_HELLO], [_READY], chunks(), [_PING]:
            wire.writelines(parts)
            wire.write(b"\n")
    with open(child.stdout.fileno(), "rb", closefd=False) as wire:
        replies = [wire.readline() for _ in range(3)]
    child.stdin.close()
    return b"".join(replies[1:]) if all(replies) else b"The server ended."


def _http(chunks: Chunks, extra: dict[str, str], child: Child) -> bytes:
    assert child.stdout
    ready = json.loads(child.stdout.readline())
    address = urlsplit(ready["url"])
    headers = {
        "Authorization": f"Bearer {ready['token']}",
        "Content-Type": "application/json",
        "Accept": "application/json, text/event-stream",
    }

    def post(body: Iterable[bytes], more: dict[str, str]) -> bytes:
        with closing(http.client.HTTPConnection(address.netloc)) as connection:
            # A server may answer, and hang up, before it has been sent everything.
            with suppress(ConnectionError):
                connection.request("POST", address.path, body, headers | more)
            try:
                response = connection.getresponse()
                return b"%d %s" % (response.status, response.read())
            except (ConnectionError, http.client.ResponseNotReady):
                return b"closed"

    reply, after = post(chunks(), extra), post([_HELLO], {})
    os.kill(child.pid, signal.SIGTERM)
    return reply if after.startswith(b"200") else b"The server no longer answers."


def _flood(child: Child) -> bytes:
    assert child.stdin
    assert child.stdout
    with suppress(BrokenPipeError):
        child.stdin.writelines(repeat(b"x" * MB, HUGE // MB))
    child.stdin.close()
    return child.stdout.read()
