"""Knowledge and team in one sync, for a person and for an agent."""

import pytest

from memviz.actions.remotes import add_remote
from memviz.actions.settings import set_setting
from memviz.actions.sync_reports import whole_sync_report
from memviz.actions.whole_sync import sync_everything, sync_everything_for_agent
from memviz.model.errors import Refusal
from memviz.sync.knowledge.run import SyncOptions
from memviz.sync.knowledge.triggers import Trigger
from tests.records import adr
from tests.team import Hub, sync


@pytest.fixture
def north(hub):
    north = hub.clone("north")
    north.commit(adr(1, "Queues", "Orders wait."))
    north.add("Shipping", "Book the van.")
    return north


def test_a_new_pointer_goes_out_in_the_same_sync(north):
    report = whole_sync_report(sync_everything(north.memory))
    assert (report["knowledge"]["added"], report["team"]["sent"]) == (1, 2)


def test_with_no_remote_the_team_is_left_out_or_refused(repo):
    assert whole_sync_report(sync_everything(repo.memory))["team"] is None
    for asked in {"only": "team"}, {"check_in": True}:
        with pytest.raises(Refusal, match="no remote"):
            sync_everything(repo.memory, **asked)


@pytest.mark.parametrize(
    "option",
    [{"types": ["adr"]}, {"force": True}, {"max_items": 1}, {"trigger": Trigger.EVENT}],
)
def test_what_concerns_only_records_never_reaches_the_team(hub, north, option):
    assert sync_everything(north.memory, SyncOptions(**option)).team is None
    with pytest.raises(Refusal, match="two syncs"):
        sync_everything(north.memory, SyncOptions(**option), only="team")
    assert b"Book the van" not in hub.everything()


def test_damaged_team_settings_do_not_stop_the_records(north):
    north.memory.team.path.write_text("{")
    done = sync_everything(north.memory)
    assert (done.failed, done.knowledge.line) == (True, "1 added")
    assert "damaged" in done.team.failures[0].message


def test_damaged_store_settings_do_not_stop_the_team(north):
    north.write({".memory/config.toml": "format = 1\n[sync"})
    done = sync_everything(north.memory)
    assert (done.knowledge.failed, done.team.sent) == (True, 1)


def test_an_agent_never_makes_the_first_push_to_a_remote(repo, hub, north):
    north.sync(dry_run=True)
    report = whole_sync_report(sync_everything_for_agent(north.memory))
    assert (report["knowledge"]["added"], report["team"]) == (1, None)
    assert "first push" in report["note"]
    with pytest.raises(Refusal, match="first push"):
        sync_everything_for_agent(north.memory, "team")
    assert b"Book the van" not in hub.everything()

    sync(north)
    other = Hub(repo, "other")
    add_remote(north.memory, "other", str(other.path))
    north.store("Returns", "Refunds take a week.")
    done = sync_everything_for_agent(north.memory, "team")
    assert (done.knowledge, done.team.remotes, done.team.sent) == (None, ["team"], 1)
    assert b"Refunds" not in other.everything()


@pytest.mark.parametrize("mode", ["read", "propose"])
def test_an_agent_that_may_not_write_may_not_sync(hub, north, mode):
    sync(north)
    north.add("Returns", "Refunds take a week.")
    set_setting(north.memory, "agents", mode)
    for only in None, "team":
        with pytest.raises(Refusal, match="Ask the user"):
            sync_everything_for_agent(north.memory, only)
    assert b"Refunds" not in hub.everything()
