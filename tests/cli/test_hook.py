import json
import subprocess
import sys

import pytest

from memviz.actions.checkpoint import save_checkpoint
from memviz.actions.links import add_link
from memviz.store.error_log import error_log
from tests.repository import AGENT


@pytest.fixture
def hook(run, repo):
    def hook(event, **call):
        done = run("hook", event, stdin=json.dumps({"session_id": "one"} | call).encode())
        assert done.err == ""
        if not done.out:
            return ""
        output = json.loads(done.out)["hookSpecificOutput"]
        assert output["hookEventName"].lower() == event.lower().replace("-", "")
        return output["additionalContext"]

    return hook


@pytest.fixture
def read(hook, repo):
    def read(path="pay/client.py", **call):
        file = {"file_path": str(repo.root / path)}
        return hook("PostToolUse", tool_name="Read", tool_input=file, **call)

    return read


@pytest.fixture
def gotcha(repo):
    repo.commit({"pay/client.py": "MAX_RETRIES = 3\n", "pay/refund.py": "", "ui/cart.js": ""})
    return repo.store("Retries", "`MAX_RETRIES` is 3.", "gotchas", sources=["pay/client.py"])


@pytest.mark.parametrize("event", ["SessionStart", "session-start"])
def test_a_session_starts_with_the_briefing(repo, hook, gotcha, event):
    assert "MAX_RETRIES" in hook(event, source="startup")
    (access,) = repo.memory.accesses()
    assert (access.agent, access.entries) == ("claude-code", (gotcha,))


def test_a_file_gets_the_gotchas_that_cite_it_or_are_linked_to_it(repo, read, gotcha):
    module = repo.store("Client", "It talks to the bank.", "modules/pay", sources=["pay/client.py"])
    linked = repo.store("Sandbox", "Declines everything on Sundays.")
    add_link(repo.memory, AGENT, linked, module, "gotcha_for")
    folder = repo.store("Cents", "Never use floats here.", "gotchas", sources=["pay"])
    glob = repo.store("Scripts", "They are bundled.", "gotchas", sources=["*.js"])
    text = read()
    told = [entry in text for entry in (gotcha, linked, folder, module, glob)]
    assert told == [True, True, True, False, False]
    assert glob in read("ui/cart.js")
    assert repo.memory.accesses()[0].detail == "pay/client.py"


def test_a_gotcha_is_told_once_to_each_context(hook, read, gotcha):
    assert [bool(read()) for _ in range(2)] == [True, False]
    assert read(session_id="two")
    assert read(agent_id="subagent")
    hook("SessionStart", source="resume")
    assert not read()
    hook("SessionStart", source="compact")
    assert read()


def test_it_is_told_again_when_it_falls_into_doubt_or_is_corrected(repo, read, gotcha):
    assert "verify" not in read()
    repo.write({"pay/client.py": "MAX_RETRIES = 5\n"})
    assert "[STALE: verify]" in read()
    repo.correct(gotcha, "`MAX_RETRIES` is 5.")
    assert "- Retries: `MAX_RETRIES` is 5." in read()


def test_a_linked_work_tree_is_judged_by_its_own_files(repo, read, gotcha, tmp_path):
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    (tmp_path / "tree/pay/client.py").write_text("MAX_RETRIES = 9\n")
    assert "STALE" in read(tmp_path / "tree/pay/client.py")


def test_a_session_in_a_linked_work_tree_gets_that_branchs_checkpoint(repo, hook, gotcha, tmp_path):
    save_checkpoint(repo.memory, AGENT, "Half done.")
    repo.git("worktree", "add", "-q", str(tmp_path / "tree"))
    assert "Half done." in hook("SessionStart", cwd=str(repo.root))
    assert "Half done." not in hook("SessionStart", cwd=str(tmp_path / "tree"))


def test_a_renamed_file_keeps_its_gotchas(repo, read, gotcha):
    assert read("ui/cart.js") == ""
    repo.git("mv", "pay/client.py", "pay/bank.py")
    assert gotcha in read("pay/bank.py")


def test_a_file_with_no_gotcha_is_answered_without_the_store(repo, read, gotcha):
    assert read("ui/cart.js") == ""
    call = {"cwd": str(repo.root), "tool_input": {"file_path": "pay/refund.py"}}
    command = sys.executable, "-X", "importtime", "-m", "memviz", "hook", "PostToolUse", "--verbose"
    done = subprocess.run(command, input=json.dumps(call), capture_output=True, text=True)
    assert (done.stdout, "failed" in done.stderr) == ("", False)
    assert "memviz.actions.hook" in done.stderr
    assert "memviz.store.store" not in done.stderr
    repo.store("Cart", "It is cached.", "gotchas", sources=["ui/cart.js"])
    assert "cached" in read("ui/cart.js")


def test_what_does_not_fit_waits_for_the_next_read(repo, read, gotcha):
    for n in range(10):
        repo.store(f"Trap {n}", f"{chr(0x1F600 + n) * 9} " * 200, "gotchas", sources=["pay"])
    first, second = read(), read()
    assert len(first.encode("utf-16-le")) / 2 < 10_000
    assert "left out" in first
    assert (first + second).count("Trap") == 10


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ((), b""),
        (("Stop", "--new-option", "more"), b"{}"),
        (("PostToolUse",), b"\xff not JSON"),
        (("PostToolUse",), b"[]"),
        (("PostToolUse",), b'{"tool_input": {"file_path": 5}}'),
        (("PostToolUse",), b'{"tool_input": {"file_path": "../outside.py"}}'),
    ],
)
def test_it_is_silent_on_any_failure(run, gotcha, arguments, stdin):
    done = run("hook", *arguments, stdin=stdin)
    assert (done.out, done.err) == ("", "")


def test_an_unexpected_error_is_logged_though_the_hook_says_nothing(repo):
    broken = "from memviz.cli import hook, main; hook.answer = lambda *_: 1 / 0; main.main()"
    command = [sys.executable, "-c", broken, "-C", str(repo.root), "hook", "SessionStart"]
    done = subprocess.run(command, input=b"", capture_output=True, check=True)
    assert (done.stdout, done.stderr) == (b"", b"")
    assert "ZeroDivisionError" in error_log().read_text()


def test_with_no_memory_it_says_and_creates_nothing(repo, run, hook, read):
    assert hook("SessionStart") == read("README.md") == ""
    assert run("hook", "SessionStart", folder=repo.root / "gone").out == ""
    assert not (repo.root / ".memory").exists()
