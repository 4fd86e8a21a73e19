"""Standard streams that are missing, or in a legacy code page."""

import io
import json
import os
import subprocess
import sys

import anyio
from mcp import Client, StdioServerParameters

from memviz.cli.surroundings import settle

LEGACY = {"PYTHONIOENCODING": "cp437", "PYTHONUTF8": "0"}
TEXT = "価格は整数 — naïve"


def test_a_windowed_program_gets_streams(monkeypatch):
    for name in "stdin", "stdout", "stderr":
        monkeypatch.setattr(sys, name, None)
    settle()
    with sys.stdin, sys.stdout, sys.stderr:
        assert (sys.stdin.buffer.read(), sys.stderr.write(TEXT)) == (b"", len(TEXT))


def test_a_pipe_on_windows_carries_utf_8(monkeypatch):
    pipe = io.BytesIO()
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(pipe, "cp1252"))
    monkeypatch.setattr(sys, "stderr", io.TextIOWrapper(io.BytesIO(), "cp1252"))
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.delenv("PYTHONIOENCODING", raising=False)
    settle()
    print(TEXT, end="", flush=True)
    assert pipe.getvalue() == TEXT.encode()


def test_input_json_and_hooks_are_utf_8_in_any_code_page(repo):
    def memviz(*arguments, sent=""):
        command = [sys.executable, "-m", "memviz", *arguments]
        options = {"cwd": repo.root, "env": os.environ | LEGACY, "input": sent.encode()}
        return json.loads(subprocess.run(command, capture_output=True, **options).stdout)

    repo.commit({"価格.py": "PRICE = 1\n"})
    entry = memviz("add", "--json", "--topic", "t", "--title", "T", "-", sent=TEXT)["id"]
    assert memviz("show", "--json", entry)["content"] == TEXT
    repo.store("Prices", TEXT + "!", "gotchas", sources=["価格.py"])
    call = json.dumps({"tool_input": {"file_path": "価格.py"}}, ensure_ascii=False)
    told = memviz("hook", "PostToolUse", sent=call)["hookSpecificOutput"]
    assert TEXT in told["additionalContext"]


def test_mcp_is_utf_8_in_any_code_page(repo):
    arguments = ["-m", "memviz", "-C", str(repo.root), "mcp"]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=os.environ | LEGACY)

    async def round_trip():
        async with Client(server) as client:
            await client.call_tool("memory_store", {"topic": "t", "title": TEXT, "content": "C"})
            return (await client.call_tool("memory_query", {})).structured_content["entries"]

    (entry,) = anyio.run(round_trip)
    assert entry["title"] == repo.get(entry["id"]).entry.title == TEXT
