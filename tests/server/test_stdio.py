import json
import subprocess

import pytest

from tests.agents import HELLO, MEMVIZ

LIMIT = 4 * 2**20
PARAMS = {"name": "memory_query", "arguments": {"id": 9, "filter": "x" * LIMIT}}


def replies_to(repo, *lines):
    command = [*MEMVIZ, "-C", str(repo.root), "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        replies = []
        for line in json.dumps(HELLO), *lines:
            server.stdin.write(line.encode() + b"\n")
            server.stdin.flush()
            replies.append(json.loads(server.stdout.readline()))
    assert server.returncode == 0
    return replies[1:]


@pytest.mark.parametrize(
    ("message", "request_id"),
    [
        ({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": PARAMS}, 7),
        ({"method": "tools/call", "params": PARAMS, "jsonrpc": "2.0", "id": "a-7"}, "a-7"),
        ({"params": {"filter": "x" * 3 * LIMIT, "id": 9}}, None),
    ],
)
def test_a_message_past_the_limit_is_refused_and_the_next_one_answered(repo, message, request_id):
    full = json.dumps({"jsonrpc": "2.0", "id": 8, "method": "ping"}).ljust(LIMIT)
    refusal, answer = replies_to(repo, json.dumps(message), full)
    assert refusal["id"] == request_id
    assert "limit of 4 MB" in refusal["error"]["message"]
    assert answer == {"jsonrpc": "2.0", "id": 8, "result": {}}
