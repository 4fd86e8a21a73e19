"""Memory reaches a teammate before the commits that it was read from."""

from datetime import timedelta

import pytest

from memviz.actions.importing import import_paths
from memviz.actions.rollback import plan_rollback
from memviz.actions.sync import SyncOptions, run_sync
from tests.records import POLICY, pointers, policy
from tests.team import Hub, sync

VANS, TAPE = "## Vans\n\nVans leave the yard at noon.\n\n", "## Tape\n\nThe tape is brown.\n\n"
SCALE = "## Scale\n\nThe scale is off by a kilo.\n\n"


def read_files(device):
    run_sync(device.memory, SyncOptions())
    return import_paths(device.memory, [])


def said(device):
    return " ".join(served.entry.content for served in device.view().entries.values())


@pytest.fixture
def pair(repo, monkeypatch):
    with monkeypatch.context() as long_ago:
        long_ago.setenv("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z")
        repo.commit({**policy(summary="Use Postgres."), "CLAUDE.md": VANS + TAPE})
    north, south = pair = Hub(repo).team("north", "south")
    north.skew = south.skew = -timedelta(minutes=1)
    read_files(north)
    sync(north, south)
    north.commit(
        {**policy(summary="Use SQLite."), "CLAUDE.md": VANS.replace("noon", "dusk") + TAPE + SCALE}
    )
    read_files(north)
    sync(north, south)
    return pair


def test_a_checkout_that_is_behind_takes_nothing_back(pair):
    _, south = pair
    (skipped,) = read_files(south).skipped
    assert (skipped.path, "Pull" in skipped.reason, sync(south).sent) == ("CLAUDE.md", True, 0)
    assert all(word in said(south) for word in ("SQLite", "dusk", "kilo"))
    assert not pointers(south)[POLICY].freshness.holds


def test_an_edit_to_another_section_takes_nothing_back_either(pair):
    _, south = pair
    south.write({"CLAUDE.md": VANS + TAPE.replace("brown", "clear")})
    assert read_files(south).updated == 1
    assert all(word in said(south) for word in ("clear", "dusk", "kilo"))


def test_after_pulling_a_real_revert_is_followed(pair):
    north, south = pair
    south.git("pull", "-q", str(north.root), "main")
    south.git("revert", "--no-edit", "HEAD")
    read_files(south)
    assert [word for word in ("Postgres", "noon", "kilo") if word in said(south)] == [
        "Postgres",
        "noon",
    ]


def test_importing_the_same_file_is_nothing_to_roll_back(repo):
    repo.commit({"CLAUDE.md": VANS + TAPE})
    north, south = Hub(repo).team("north", "south")
    south.skew = timedelta(hours=1)
    read_files(north), read_files(south)
    sync(north, south, north)
    since = north.memory.clock() - timedelta(days=1)
    assert plan_rollback(north.memory, south.key, since).steps == ()
    assert plan_rollback(south.memory, north.key, since).steps == ()
