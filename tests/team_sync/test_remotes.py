"""Adding, joining and removing remotes."""

import pytest

from memviz.actions.remotes import (
    add_remote,
    decline_invitation,
    invitation,
    remove_remote,
    unused_remotes,
)
from memviz.actions.team_sync import sync_team
from memviz.actions.upkeep import init_store
from memviz.model.errors import Refusal
from memviz.store.tokens import has_token
from memviz.sync.team.run import TeamOptions
from tests.team import sync

URL = "https://127.0.0.1:9/team/app.git"


@pytest.mark.parametrize("name", ["", "-f", "two words", "a/b", "a\n", "x" * 51, "\x1b[2J"])
def test_a_bad_name_is_refused(repo, name):
    with pytest.raises(Refusal, match="cannot name"):
        add_remote(repo.memory, name, URL)


@pytest.mark.parametrize(
    "url",
    [
        "https://me:tiger-lily@127.0.0.1/app.git",
        "me:tiger-lily@127.0.0.1:app.git",
        "https://127.0.0.1/app.git?key=tiger-lily",
        "ext::true",
        "ssh://-oFlag/app.git",
        "ftp://127.0.0.1/app.git",
        "no-such-folder",
        " ",
    ],
)
def test_a_bad_address_is_refused_and_its_password_not_repeated(repo, url):
    with pytest.raises(Refusal) as refusal:
        add_remote(repo.memory, "team", url)
    assert ("tiger-lily" in str(refusal.value), repo.memory.team.read().remotes) == (False, {})


def test_a_git_remote_is_taken_without_its_password(repo):
    repo.git("remote", "add", "origin", "https://me:tiger-lily@127.0.0.1/app.git")
    assert add_remote(repo.memory, "team", "origin") == "https://me@127.0.0.1/app.git"


def test_a_name_and_an_address_are_each_used_once(repo):
    for _ in range(2):
        add_remote(repo.memory, "team", URL)
    with pytest.raises(Refusal, match="is already"):
        add_remote(repo.memory, "team", f"{URL}2")
    with pytest.raises(Refusal, match="named team"):
        add_remote(repo.memory, "other", URL)


def test_an_empty_folder_becomes_a_hub_and_a_full_one_is_left_alone(hub, tmp_path):
    north, south = (hub.clone(name, join=False) for name in ("north", "south"))
    (folder := tmp_path / "drive").mkdir()
    (folder / "photo.png").touch()
    with pytest.raises(Refusal, match="nor empty"):
        add_remote(north.memory, "drive", str(folder))
    (folder / "photo.png").unlink()
    for device in north, south:
        add_remote(device.memory, "drive", "drive", start=tmp_path)
    north.add("Shipping", "Book the van.")
    assert unused_remotes(north.memory) == ["drive"]
    assert (sync(north, south).held, unused_remotes(north.memory)) == (1, [])


def test_each_clone_needs_its_own_first_sync_and_again_after_removing_the_remote(hub):
    north, second = hub.clone("north"), hub.clone("second", join=False)
    second.home = north.home
    add_remote(twin := second.open(), "team", str(hub.path))
    north.add("Shipping", "Book the van.")
    sync(north)
    sync_team(twin, TeamOptions(dry_run=True))
    assert (unused_remotes(north.memory), unused_remotes(twin)) == ([], ["team"])
    remove_remote(north.memory, "team")
    add_remote(north.memory, "team", str(hub.path))
    assert unused_remotes(north.memory) == ["team"]


@pytest.mark.posix
def test_a_member_who_may_only_read_is_asked_once(hub):
    north = hub.clone("north")
    hub.hook("pre-receive", "exit 1")
    north.sync()
    assert unused_remotes(north.memory) == []


def test_a_token_is_only_for_https_and_goes_with_its_remote(repo):
    with pytest.raises(Refusal, match="only over https"):
        add_remote(repo.memory, "team", "git@127.0.0.1:app.git", token="abc")
    add_remote(repo.memory, "team", URL, token="abc")
    assert has_token(URL)
    remove_remote(repo.memory, "team")
    assert not has_token(URL)


def test_a_clone_is_invited_until_it_joins_or_declines(hub):
    north = hub.clone("north")
    assert invitation(hub.clone("early", join=False).memory) is None
    north.add("Shipping", "Book the van.")
    sync(north)
    joining, declining = (hub.clone(name, join=False).memory for name in ("south", "west"))
    assert invitation(joining).name == invitation(declining).name == "origin"
    add_remote(joining, "team", "origin")
    decline_invitation(declining)
    assert (invitation(joining), invitation(declining)) == (None, None)
    remove_remote(joining, "team")
    assert invitation(joining) is None


def test_a_store_is_committed_or_synced_and_never_both(repo):
    init_store(repo.memory, committed=True)
    with pytest.raises(Refusal, match="--no-commit"):
        add_remote(repo.memory, "team", URL)
    init_store(repo.memory, committed=False)
    add_remote(repo.memory, "team", URL)
    with pytest.raises(Refusal, match="remote remove team"):
        init_store(repo.memory, committed=True)
