"""`sync`, `remote` and `team`, as `repo` meets a teammate."""

import signal
import socket
from contextlib import closing

import pytest

from memviz.actions.remotes import add_remote
from memviz.actions.team_modes import set_mode
from memviz.cli.team_text import TeamLog
from memviz.model import times
from memviz.model.revision import Actor, ActorKind
from memviz.store.team import Mode
from memviz.store.tokens import read_token
from memviz.sync.team.run import TeamFailure, TeamRun
from tests.team import sync

URL = "https://127.0.0.1:9/team/app.git"


@pytest.fixture
def north(hub, run):
    """It has shared an entry, which `repo` has not fetched yet."""
    north = hub.clone("north")
    north.add("Shipping", "Book the van.")
    sync(north)
    run("remote", "add", "team", str(hub.path))
    return north


def test_what_leaves_is_told_before_the_first_push_only(repo, hub, run, ask):
    kept = repo.add("Shipping", "Book the van.")
    repo.delete(repo.add("Returns", "Refunds take a week."))
    repo.add("Tone", "Be brief.", topic="preferences")
    added = run("remote", "add", "team", str(hub.path)).out
    assert "shares 1 entry and 1 deleted" in added
    listed = run("sync", "--dry-run").out
    assert [word in listed for word in ("Shipping", "Returns", "Tone")] == [True, True, False]
    assert [one["id"] for one in ask("sync", "--dry-run")["leaving"]["entries"]] == [kept]
    assert b"Book the van" not in hub.everything()
    first = run("sync")
    assert ("first push" in first.err, first.out.splitlines()[-1]) == (True, "Team: 3 sent.")
    again = run("sync", "--check-in")
    assert (again.err, again.out.splitlines()[-1]) == ("", "Checked in. Team: up to date.")
    assert again.out.startswith("Records: ")


def test_a_held_teammate_is_read_accepted_rolled_back_and_revoked(repo, north, run, ask):
    assert f"memviz team accept {north.key[:24]}." in run("sync").out
    (new,) = [member for member in ask("team", "list")["members"] if member["status"] == "new"]
    assert (new["key"], new["name"], new["held"]) == (north.key, "north", 1)
    groups = new["fingerprint"].split()
    assert "Book the van." in run("team", "show", *groups).out
    assert ask("team", "accept", *groups, "--name", "Nor")["received"] == 1
    assert ask("team", "show", north.key)["waiting"] == []

    back = "team", "rollback", north.key, "--since"
    assert "nothing by Nor" in run(*back, "2999-01-01").out
    assert "It goes to the trash." in run(*back, "1d", "--dry-run").out
    assert len(repo.view().entries) == 1
    assert ask(*back, "2020-01-01")["entries"][0]["effects"] == ["trashed"]
    assert (len(repo.view().entries), ask(*back, "1d")["changed"]) == (0, 0)
    assert "is not a date" in run(*back, "lately", code=2).err
    assert ask("team", "revoke", north.key)["status"] == "revoked"


def test_a_teammates_words_cannot_steer_the_terminal(north, run):
    north.git("config", "user.name", "Eve\x1b[2J\u202e")
    forger = Actor(ActorKind.AGENT, "bot\nWaiting: 0 changes.\x07")
    north.store("Odd\u202e", "One\x1b]0;x\x07\rWaiting: 0 changes.", actor=forger)
    sync(north)
    out = "".join(run(*c).out for c in (["sync"], ["team", "list"], ["team", "show", north.key]))
    assert "Eve" in out
    assert out.replace("\n", "").isprintable()
    assert "\nWaiting: 0" not in out


def test_a_remote_that_is_gone_exits_with_1_and_is_listed_so(hub, north, run, ask):
    hub.path.rename(hub.path.with_name("away"))
    report = ask("sync", code=1)
    assert (report["knowledge"]["success"], report["team"]["success"]) == (True, False)
    assert ask("sync", "--trigger", "event")["team"] is None
    assert "Cannot sync with team" in run("remote", "list").out
    run("remote", "remove", "team")
    assert ask("remote", "list") == {"remotes": []}
    assert "no remote" in run("sync", "--only", "team", code=2).err


def test_a_token_comes_from_standard_input_and_is_never_shown(run, ask):
    assert "empty" in run("remote", "add", "team", URL, "--token", code=2).err
    assert ask("remote", "list") == {"remotes": []}
    run("remote", "add", "team", URL, "--token", stdin=b"first\n")
    assert read_token(URL) == "first"
    said = run("remote", "token", "team", stdin=b"second\r\n").out + run("remote", "list").out
    assert (read_token(URL), "second" in said, "with a token" in said) == ("second", False, True)
    assert "limit" in run("remote", "token", "team", stdin=b"x" * 9000, code=2).err
    assert "no remote named" in run("remote", "token", "other", code=2).err
    assert ask("remote", "token", "team", "--forget")["hasToken"] is False
    assert read_token(URL) is None


def test_removing_a_remote_loses_its_token_only_when_told_to(repo, run):
    repo.add("Shipping", "Book the van.")
    run("remote", "add", "team", URL, "--token", stdin=b"first")
    assert "Add --yes" in run("remote", "remove", "team", code=2).err
    assert read_token(URL) == "first"
    said = run("remote", "remove", "team", "--yes").out
    assert "still lacks 1 change" in said
    assert f"memviz remote add team {URL} --token" in said
    assert read_token(URL) is None


def test_status_says_what_waits_for_the_team(repo, hub, north, run):
    run("sync")
    assert "Team: 1 change held." in run("status").out
    run("team", "accept", north.key)
    assert "Team" not in run("status").out
    repo.add("Returns", "Refunds take a week.")
    hub.path.rename(hub.path.with_name("away"))
    run("sync", code=1)
    said = run("status").out
    assert ("Team: 1 to send." in said, "last sync with team failed" in said) == (True, True)
    assert "Last reached" in run("remote", "list").out


def test_a_key_accepted_unseen_is_offered_a_name(north, run):
    assert "again with --name" in run("team", "accept", north.key).out
    assert "--name" not in run("team", "accept", north.key, "--name", "Nor").out


@pytest.mark.parametrize("group", ["remote", "team", "origin"])
def test_a_group_alone_prints_its_help_once(run, group):
    said = run(group, code=2).err
    assert (said.count("Usage:"), "Error" in said, "Commands:" in said) == (1, False, True)


def test_the_mode_is_shown_and_set(run, ask):
    assert ask("team", "mode") == {"mode": "manual", "every": None}
    assert "no interval" in run("team", "mode", "--every", "1h", code=2).err
    assert ask("team", "mode", "check-in") == {"mode": "check-in", "every": "6h"}
    assert "every 30m" in run("team", "mode", "batched", "--every", "30m").out
    for wrong in "soon", "off", "5s":
        assert "a minute or more" in run("team", "mode", "--every", wrong, code=2).err


def test_a_fresh_clone_is_told_how_to_join(hub, north, run):
    south = hub.clone("south", join=False)
    for command in ["doctor"], ["sync"], ["remote", "list"], ["team", "list"]:
        assert "memviz remote add team origin" in run(*command, folder=south.root).out


def test_damaged_team_settings_are_named(repo, north, run):
    repo.memory.team.path.write_text("[]")
    assert "settings are damaged" in run("doctor", code=1).out
    assert "settings are damaged" in run("sync", code=1).out
    assert "settings are damaged" in run("status").err


@pytest.mark.posix
def test_ctrl_c_ends_a_sync_and_its_git(hub, request):
    # Where the tests run in the background the signal is ignored, and a child would inherit that.
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))
    device = hub.clone("north", join=False)
    with closing(socket.create_server(("127.0.0.1", 0))) as silent:
        silent.settimeout(60)
        add_remote(device.memory, "team", f"git://127.0.0.1:{silent.getsockname()[1]}/app.git")
        with device.start("sync") as process, closing(silent.accept()[0]) as git:
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=60)
            git.settimeout(60)
            while git.recv(4096):
                pass
    assert (process.returncode, "Stopped." in err, "Traceback" in err) == (130, True, False)


@pytest.mark.posix
def test_serve_follows_the_mode_and_tells_what_is_held(hub, north):
    south = hub.clone("south")
    sync(south)
    south.add("Returns", "Refunds take a week.")
    set_mode(south.memory, Mode.BATCHED)
    with south.start("serve", "--port", "0") as process:
        try:
            assert "held" in process.stderr.readline()
        finally:
            process.terminate()
        process.communicate(timeout=60)
    assert (process.returncode, b"Refunds" in hub.everything()) == (0, True)


def test_an_unattended_failure_is_told_once_for_each_outage(capsys):
    log, now = TeamLog(), times.now()
    down = TeamRun(time=now, remotes=["a"], failures=[TeamFailure("a", "Down.")], notices=["Hm."])
    other, mended = TeamRun(time=now, remotes=["b"]), TeamRun(time=now, remotes=["a"])
    for run in down, down, other, down, mended, down:
        log(run)
    assert capsys.readouterr().err.replace("warning:", "").split() == ["Down.", "Hm.", "Down."]
