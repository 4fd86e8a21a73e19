"""Races, crashes, and remotes that are rewritten, damaged or slow."""

import json
import os
import shutil
import signal
import time

import pytest

from memviz.actions.team_sync import sync_team
from memviz.git.depot import BRANCH
from memviz.model.progress import Cancelled
from memviz.sync.team.run import TeamOptions
from tests.repository import edit
from tests.team import sync


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def titles(device):
    return {served.entry.title for served in device.view().entries.values()}


def packs(root):
    return sorted(root.glob("history/*/*.jsonl"))


@pytest.mark.posix
def test_five_clones_push_at_once(hub):
    team = hub.team(*(f"bench{n}" for n in range(5)))
    hub.git("config", "receive.denyNonFastForwards", "true")
    # Each first push waits for the other four, so that four are sure to lose.
    arrivals = hub.path / "arrivals"
    barrier = f'echo >>"{arrivals}"; until [ $(wc -l <"{arrivals}") -ge 5 ]; do sleep 0.05; done'
    hub.hook("pre-receive", barrier)
    for device in team:
        device.add(device.root.name, f"Only {device.root.name} has a scale.")
    processes = [device.start("sync", "--only", "team", "--json") for device in team]
    reports = [json.loads(process.communicate(timeout=120)[0])["team"] for process in processes]
    assert [(report["sent"], report["failures"]) for report in reports] == [(1, [])] * 5
    assert len(arrivals.read_text()) >= 9
    sync(*team)
    assert all(len(titles(device)) == 5 for device in team)


@pytest.mark.posix
@pytest.mark.parametrize("moment", ["pre-receive", "post-receive"])
def test_a_kill_in_the_middle_of_a_push_loses_and_doubles_nothing(hub, pair, moment):
    north, south = pair
    south.add("Vans", "Vans leave at noon.")
    sync(south)
    north.add("Labels", "Labels are printed at the bench.")
    reached = hub.path / "reached"
    hook = hub.hook(moment, f'echo $$ >"{reached}.new"; mv "{reached}.new" "{reached}"; sleep 60')
    with north.start("sync", "--only", "team") as process:
        wait_for(reached.exists)
        process.kill()
        os.killpg(os.getpgid(int(reached.read_text())), signal.SIGKILL)
    hook.unlink()
    sync(north, south)
    assert titles(north) == titles(south) == {"Vans", "Labels"}
    assert len([path for path in hub.files() if path.startswith("history/")]) == 2
    assert not north.view().problems


@pytest.mark.parametrize(
    "left", ["refs/outgoing.lock", "shallow.lock", "objects", "../ledger.sqlite"]
)
def test_what_a_crash_leaves_of_the_fetched_copy_is_put_right(pair, left):
    north, south = pair
    north.add("Vans", "Vans leave at noon.")
    sync(north, south)
    path = south.root / ".git/memviz-team/.git" / left
    if path.is_dir():
        for file in path.glob("??/*"):
            file.chmod(0o600)
            file.write_bytes(b"")
    else:
        path.write_text("torn" * 100)
    north.add("Labels", "Labels are printed at the bench.")
    south.add("Tape", "The tape is brown.")
    sync(north, south, north)
    assert titles(north) == titles(south) == {"Vans", "Labels", "Tape"}


@pytest.mark.parametrize("fate", ["rewound", "replaced", "deleted"])
def test_a_rewritten_branch_is_filled_again_without_force(hub, pair, fate):
    north, south = pair
    north.add("Vans", "Vans leave at noon.")
    sync(north, south)
    earlier = hub.git("rev-parse", BRANCH)
    north.add("Labels", "Labels are printed at the bench.")
    sync(north)
    if fate == "deleted":
        hub.git("branch", "-D", BRANCH)
    else:
        hub.git("branch", "-f", BRANCH, earlier if fate == "rewound" else "main")
    hub.git("config", "receive.denyNonFastForwards", "true")
    hub.git("gc", "-q", "--prune=now")
    assert sync(north).sent == (1 if fate == "rewound" else 2)
    sync(south)
    assert titles(north) == titles(south) == {"Vans", "Labels"}


@pytest.mark.parametrize(
    "damage",
    [
        lambda pack: edit(pack, "at noon", "at dusk"),
        lambda pack: pack.write_bytes(pack.read_bytes()[:-200]),
        lambda pack: pack.write_bytes(pack.read_bytes().splitlines(keepends=True)[0]),
        lambda pack: pack.write_bytes(b"\0\xff"),
    ],
    ids=["altered", "cut off", "a line gone", "overwritten"],
)
def test_a_damaged_pack_is_reported_and_then_replaced_from_a_good_copy(hub, pair, damage):
    north, south = pair
    north.add("Labels", "Labels are printed at the bench.")
    entry = north.add("Vans", "Vans leave at noon.")
    sync(north)
    hub.meddle(lambda root: damage(*packs(root)))
    run = south.sync()
    assert (run.rejected, run.failed, entry in south.view().entries) == (1, True, False)
    assert sync(north).repaired == 1
    assert (sync(south).rejected, south.content(entry)) == (0, "Vans leave at noon.")


def test_a_pack_that_nobody_can_mend_fails_once_and_blocks_nothing(hub, pair):
    north, south = pair
    north.add("Vans", "Vans leave at noon.")
    sync(north)

    def plant(root):
        (pack,) = packs(root)
        edit(shutil.copy(pack, pack.with_name(f"{'0' * 32}.jsonl")), "noon", "dusk")

    hub.meddle(plant)
    assert south.sync().failed
    assert "damaged" in sync(south).notices[0]
    assert [served.entry.content for served in south.view().entries.values()] == [
        "Vans leave at noon."
    ]


@pytest.mark.posix
def test_a_push_that_the_host_refuses_gives_its_reason(hub, pair):
    pair[0].add("Vans", "Vans leave at noon.")
    hub.hook("pre-receive", "echo This branch is protected.; exit 1")
    (failure,) = pair[0].sync().failures
    assert "This branch is protected" in failure.message


@pytest.mark.posix
def test_a_remote_that_hangs_is_given_up_or_cancelled(hub, pair):
    north, _ = pair
    north.add("Vans", "Vans leave at noon.")
    reached = hub.path / "reached"
    hook = hub.hook("pre-receive", f'touch "{reached}"; sleep 600')

    def cancel(label, done, total):
        if reached.exists():
            raise Cancelled

    with pytest.raises(Cancelled):
        sync_team(north.memory, TeamOptions(), cancel)
    assert "did not answer" in north.sync(patience=1).failures[0].message
    hook.unlink()
    assert sync(north).sent == 1
