"""Syncing with the team unasked."""

import threading
from datetime import timedelta
from queue import Queue

import pytest

from memviz.actions.remotes import add_remote
from memviz.actions.team_modes import PEEK_EVERY, POLL_EVERY, Schedule, keep_team_synced, set_mode
from memviz.model.errors import Refusal
from memviz.store.team import Mode
from tests.team import Hub, sync

HOUR = timedelta(hours=1)


@pytest.fixture
def pair(hub):
    pair = hub.team("north", "south")
    sync(*pair)
    return pair


def following(device, mode, every=None, **options):
    set_mode(device.memory, mode, every)
    schedule = Schedule(device.memory, **options)
    settle(schedule)
    return schedule


def settle(schedule):
    """The runs until nothing more is due."""
    runs = []
    while run := schedule.step():
        runs.append(run)
        assert len(runs) < 5
    return runs


def titles(device):
    return {served.entry.title for served in device.view().entries.values()}


def test_by_default_nothing_is_sent(hub, pair):
    pair[0].add("Labels", "Labels are printed at the bench.", importance=1.0)
    assert Schedule(pair[0].memory).step() is None
    assert b"Labels" not in hub.everything()


@pytest.mark.parametrize("mode", [Mode.STREAMING, Mode.BATCHED, Mode.CHECK_IN])
def test_a_mode_never_makes_the_first_push_and_says_so_once(hub, repo, mode):
    north, other = hub.clone("north"), Hub(repo, "other")
    north.add("Labels", "Labels are printed at the bench.", importance=1.0)
    north.sync(dry_run=True)
    set_mode(north.memory, mode)
    schedule = Schedule(north.memory)
    (run,) = settle(schedule)
    assert "team: a person makes the first push" in run.notices[0]
    north.skew += 24 * HOUR
    assert (settle(schedule), hub.git("branch", "--list", "memviz/*")) == ([], "")

    sync(north)
    add_remote(north.memory, "other", str(other.path))
    north.add("Vans", "Vans leave at noon.", importance=1.0)
    (notice,) = (notice for run in settle(schedule) for notice in run.notices)
    assert "with other:" in notice
    assert (b"Vans" in hub.everything(), other.git("branch", "--list", "memviz/*")) == (True, "")


def test_peeking_counts_what_waits_and_takes_nothing_in(pair):
    north, south = pair
    schedule = following(south, Mode.MANUAL, peek=True)
    north.add("Labels", "Labels are printed at the bench.")
    sync(north)
    assert settle(schedule) == []
    south.skew += PEEK_EVERY
    assert [run.received for run in settle(schedule)] == [1]
    assert titles(south) == set()


def test_streaming_sends_what_matters_at_once_and_the_rest_with_the_batch(pair):
    north, south = pair
    sender, receiver = (following(device, Mode.STREAMING, HOUR) for device in pair)
    north.add("Urgent", "The scale is off by a kilo.", importance=0.7)
    north.add("Minor", "The tape is brown.", importance=0.69)
    settle(sender), settle(receiver)
    assert titles(south) == {"Urgent"}
    north.skew += HOUR
    settle(sender), settle(receiver)
    assert titles(south) == {"Urgent", "Minor"}


def test_batches_go_on_their_interval(pair):
    north, _ = pair
    schedule = following(north, Mode.BATCHED, HOUR)
    north.add("Urgent", "The scale is off by a kilo.", importance=1.0)
    assert settle(schedule) == []
    north.skew += HOUR
    assert [run.sent for run in settle(schedule)] == [1]


def test_offline_work_is_tried_again_less_and_less_often(hub, pair):
    north, _ = pair
    schedule = following(north, Mode.STREAMING)
    away = hub.path.rename(hub.path.with_name("away"))
    north.add("Urgent", "The scale is off by a kilo.", importance=1.0)
    assert [run.failed for run in settle(schedule)] == [True]
    north.skew += POLL_EVERY
    assert [run.failed for run in settle(schedule)] == [True]
    away.rename(hub.path)
    north.skew += POLL_EVERY
    assert settle(schedule) == []
    north.skew += POLL_EVERY
    assert settle(schedule)[0].sent == 1


def test_a_check_in_is_remembered_across_restarts(pair):
    north, _ = pair
    following(north, Mode.CHECK_IN, HOUR)
    assert settle(Schedule(north.open())) == []
    north.skew += HOUR
    assert len(settle(Schedule(north.open()))) == 1


def test_a_check_in_warns_of_a_clock_far_from_the_median(hub):
    north, south, late = team = hub.team("north", "south", "late")
    late.skew = 3 * HOUR
    for device in (*team, *team):
        device.skew += timedelta(seconds=5)
        device.sync(thorough=True)
    (warning,) = north.sync(thorough=True).notices
    assert warning.startswith("late's clock is at least")
    assert warning.endswith("ahead of the team's median.")
    assert late.sync(thorough=True).notices[0].startswith("Your clock")
    assert south.sync().notices == []


def test_damaged_settings_are_reported_once_in_a_while(pair):
    north, _ = pair
    north.memory.team.path.write_text("{")
    (run,) = settle(Schedule(north.memory))
    assert "team.json" in run.failures[0].message


def test_an_interval_of_seconds_is_refused(pair):
    with pytest.raises(Refusal, match="a minute or more"):
        set_mode(pair[0].memory, Mode.BATCHED, timedelta(seconds=5))


def test_a_change_of_mode_is_followed_without_a_restart(pair):
    north, _ = pair
    north.add("Labels", "Labels are printed at the bench.")
    stopping, runs = threading.Event(), Queue()
    thread = threading.Thread(target=keep_team_synced, args=(north.open(), stopping, runs.put))
    thread.start()
    try:
        set_mode(north.memory, Mode.BATCHED)
        assert runs.get(timeout=60).sent == 1
    finally:
        stopping.set()
        thread.join()
