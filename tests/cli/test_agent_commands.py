import json
import subprocess
import sys

import pytest

from memviz.actions import connect_clients
from tests.credentials import BODY, TOKEN
from tests.repository import files_below


def test_connect_shows_the_change_and_starts_what_it_wrote(repo, run):
    token = run("token").out.strip()
    out = run("connect", "cursor").out
    assert '+     "memviz": {' in out
    assert "The server starts, and offers" in out
    assert not any(token.encode() in data for data in files_below(repo.root).values())


def test_a_dry_run_writes_nothing(repo, ask):
    before = files_below(repo.root)
    report = ask("connect", "claude-code", "--hooks", "--dry-run")
    assert [file["changed"] for file in report["files"]] == [True, True]
    assert (report["tools"], files_below(repo.root)) == (None, before)


@pytest.mark.parametrize(
    ("program", "cause"),
    [([sys.executable, "-c", "exit('No module')"], "No module"), (["/absent/memviz"], "absent")],
)
def test_a_server_that_does_not_start_is_reported(ask, monkeypatch, program, cause):
    monkeypatch.setattr(connect_clients, "own_command", lambda: program)
    assert cause in ask("connect", "codex", code=1)["failure"]


def test_hooks_are_only_for_claude_code(run):
    assert "not Cursor" in run("connect", "cursor", "--hooks", code=2).err


def test_the_token_stays_until_it_is_rotated(ask):
    first, again, rotated = (ask("token", *more)["token"] for more in ((), (), ("--rotate",)))
    assert first == again != rotated == ask("token")["token"]


@pytest.mark.posix
def test_the_installed_hook_runs_from_anywhere(repo, run, home):
    repo.store("Rate limits", "The interceptor swallows 429s.", "gotchas")
    run("connect", "claude-code", "--hooks")
    settings = json.loads((repo.root / ".claude/settings.local.json").read_bytes())
    command = settings["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    bare = {
        "HOME": str(home),
        "PATH": "",
        "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
    }
    done = subprocess.run(command, shell=True, cwd=home, env=bare, input=b"{}", capture_output=True)
    assert b"429" in done.stdout


def test_connect_warns_of_a_tracked_file_and_keeps_its_secrets(repo, run, ask):
    repo.commit({".mcp.json": json.dumps({"mcpServers": {"hub": {"env": {"A": TOKEN}}}})})
    report, done = ask("connect", "claude-code", "--dry-run"), run("connect", "claude-code")
    assert "Git tracks .mcp.json" in report["warnings"][0] in done.err
    assert ".mcp.json (tracked by git)" in done.out
    assert BODY not in f"{report} {done}"


@pytest.mark.parametrize(
    "line",
    [
        "{}",
        "help {}",
        "--json={}",
        "connect {}",
        "config name {}",
        "config editor {}",
        "config {} 1",
    ],
)
def test_a_token_in_the_wrong_place_is_neither_echoed_nor_kept(run, ask, line):
    assert BODY not in str(run(*line.format(TOKEN).split(), code=2))
    assert ask("config", "name")["value"] == ""
