"""`backup` and `recover`, and the daily backup of the servers."""

import subprocess
import sys
import time

import pytest

from memviz.actions.backing_up import list_backups
from tests.backups import lose_store


def test_recover_restores_from_the_newest_backup(repo, run, ask):
    entry = repo.add("Money", "Amounts are cents.")
    assert "no backups yet" in run("backup", "--list").out
    made = ask("backup")
    assert (made.pop("written"), made["entries"], made["daily"]) == (True, 1, False)
    assert "Nothing has changed" in run("backup").out
    assert ask("backup", "--list")["backups"] == [made]
    assert "1 entry" in run("backup", "--list").out
    lose_store(repo)
    assert "Restored 1 revision of 1 entry" in run("recover").out
    assert repo.get(entry).confirmed
    assert run("recover").out == "There is nothing to recover.\n"


def test_a_backup_elsewhere_is_restored_by_name(repo, run, ask):
    repo.add("Money", "Amounts are cents.")
    assert "purge will not reach" in run("backup", "-o", "../copy.tar.gz").err
    lose_store(repo)
    done = ask("recover", "--from", "../copy.tar.gz")
    assert (done["totalEntries"], done["restored"][0]["revisions"]) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["recover", "--from", "README.md"], "not a memviz backup"),
        (["recover", "--from", "absent"], "does not exist"),
        (["recover", "--from", "."], "is not a file"),
        (["recover", "--from", "README.md", "--trash"], "neither --trash"),
        (["backup", "--list", "-o", "x"], "one or the other"),
        (["backup"], "no memory yet"),
    ],
)
def test_mistakes_are_named(repo, run, arguments, cause):
    assert cause in run(*arguments, code=2).err
    assert not (repo.root / ".memory").exists()


@pytest.mark.parametrize("command", [["mcp"], ["serve", "--port", "0"]], ids=["mcp", "serve"])
def test_a_server_makes_the_daily_backup(repo, command):
    repo.add("Money", "Amounts are cents.")
    program = [sys.executable, "-m", "memviz", "-C", str(repo.root), *command]
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as server:
        try:
            deadline = time.monotonic() + 60
            while not list_backups(repo.memory) and time.monotonic() < deadline:
                time.sleep(0.1)
        finally:
            server.terminate()
    assert [(one.daily, one.entries) for one in list_backups(repo.memory)] == [(True, 1)]


@pytest.mark.parametrize("command", ["list", "status"])
def test_a_lost_memory_is_not_just_called_empty(repo, run, command):
    assert run(command).err == ""
    repo.add("Money", "Amounts are cents.")
    run("backup")
    lose_store(repo)
    assert "holds 1 entry. Run memviz recover" in run(command).err
    run("recover", "--forget")
    assert run(command).err == ""
