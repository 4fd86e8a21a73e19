"""The Sync button and the modes, with a team."""

import threading
from datetime import timedelta

import pytest
from PySide6.QtTest import QTest

from memviz.actions.remotes import add_remote
from memviz.actions.team_modes import set_mode
from memviz.git.depot import BRANCH, Depot
from memviz.gui.app import Start, take_screenshot
from memviz.model import times
from memviz.model.errors import Refusal
from memviz.store.team import Mode
from memviz.sync.knowledge.triggers import Trigger
from memviz.sync.team.run import TeamFailure, TeamRun
from tests.team import sync
from tests.team_sync.test_credentials import PASSWORD
from tests.window.team import banners, behind_a_password, open_on, said, sync_button
from tests.window.user import LEFT

RECORD = {"docs/adr/0001-queue.md": "# Queue orders\n\nStatus: accepted\n\nOrders wait in line.\n"}


@pytest.fixture
def pair(hub):
    north, south = hub.team("north", "south")
    entry = north.add("Vans", "Vans leave at noon.")
    sync(north, south, north)
    return north, south, entry


def keepers():
    return [thread for thread in threading.enumerate() if thread.name == "memviz-team"]


def test_the_button_counts_each_way_and_syncs_records_then_team(launch, hub, pair):
    north, south, _ = pair
    south.add("Bikes", "Bikes leave at one.")
    sync(south)
    north.commit(RECORD)
    user = open_on(launch, north)
    user.until(lambda: sync_button(user).arrows == "↓1")
    north.add("Boats", "Boats leave at two.")
    user.until(lambda: sync_button(user).arrows == "↑1 ↓1")

    user.click("Sync")
    assert said(user) == "Records: 1 added · Team: 2 sent, 1 received"
    assert (sync_button(user).arrows, len(user.session.entries)) == ("", 4)
    assert "Queue orders" in hub.git("grep", "-h", "queue", BRANCH)


def test_two_windows_settle_a_concurrent_edit(launch, pair):
    north, south, entry = pair
    users = {}
    for device, hour in (north, "nine"), (south, "five"):
        user = users[hour] = open_on(launch, device, select=entry)
        user.press("E")
        user.type(f"Vans leave at {hour}.", into=user.front.content)
        user.press("Ctrl+Return")
    first, second = users.values()
    first.click("Sync")
    second.click("Sync")

    for words in "Vans leave at nine.", "Vans leave at five.", "By north", "By south":
        assert words in second.reads()
    losing = second.session.view.conflicts[0].other.content
    second.until(lambda: all(button.isEnabled() for button in second.buttons().values()))
    second.press("2")
    second.click("Sync")
    first.click("Sync")

    for user in first, second:
        assert user.front is user.window
        assert user.session.entries[entry].entry.content == losing
        assert user.session.view.conflicts == ()


def test_the_team_is_synced_though_the_records_fail(launch, hub, pair, monkeypatch):
    def fail(*_):
        raise Refusal("The records are unreadable.")

    user = open_on(launch, pair[0])
    pair[0].add("Boats", "Boats leave at two.")
    monkeypatch.setattr("memviz.actions.sync.sync", fail)
    user.click("Sync")
    assert "The records are unreadable." in user.reads()
    assert said(user) == "Team: 1 sent"


def test_one_pointers_sync_leaves_the_team_out(launch, hub, pair):
    pair[0].commit(RECORD)
    user = open_on(launch, pair[0])
    user.click("Sync")
    pair[0].commit({path: f"{text}They wait an hour.\n" for path, text in RECORD.items()})
    user.session.select(i for i, served in user.session.entries.items() if served.entry.pointer)
    before = hub.everything()
    user.menu("Entry", "Sync Its Record")
    assert (said(user), hub.everything()) == ("1 updated", before)


def test_an_automatic_sync_of_the_records_leaves_the_team_out(launch, hub, pair):
    pair[0].commit(RECORD)
    user, before = open_on(launch, pair[0]), hub.everything()
    user.window.sync.pending.due.emit(Trigger.EVENT)
    user.wait()
    assert (said(user), hub.everything()) == ("Synced automatically: 1 added", before)


def test_a_forced_sync_of_the_records_leaves_the_team_out(launch, hub, pair):
    pair[0].commit(RECORD)
    user, before = open_on(launch, pair[0]), hub.everything()
    user.menu("Memory", "Preview Sync")
    user.front.force.setChecked(True)
    user.click("Sync")
    assert (said(user), hub.everything()) == ("1 added", before)


def test_accepting_a_key_opens_the_concurrent_edit_that_it_held(launch, hub):
    north, south = hub.clone("north"), hub.clone("south")
    entry = north.add("Vans", "Vans leave at noon.")
    south.accept(north)
    sync(north, south)
    north.correct(entry, "Vans leave at nine.")
    south.correct(entry, "Vans leave at five.")
    sync(south, north)
    user = open_on(launch, north)
    user.click("Review…")
    user.click("Accept")
    assert "Two changes were made" in user.reads()


def test_a_cancelled_push_keeps_what_arrived(launch, hub, pair, monkeypatch):
    north, south, _ = pair
    arriving = south.add("Bikes", "Bikes leave at one.")
    sync(south)
    north.add("Boats", "Boats leave at two.")
    user, reached = open_on(launch, north), threading.Event()

    def hang(self, address, commit, patience):
        reached.set()
        while not threading.Event().wait(0.01):
            patience.check()

    monkeypatch.setattr(Depot, "push", hang)
    QTest.mouseClick(sync_button(user), LEFT)
    user.until(reached.is_set)
    user.menu("Memory", "Cancel Sync")

    assert "whatever had arrived or left by then is kept" in said(user)
    assert (arriving in user.session.entries, sync_button(user).arrows) == (True, "↑1")


def test_an_unreachable_remote_is_named_and_tried_again(launch, hub, pair):
    pair[0].add("Boats", "Boats leave at two.")
    away = hub.path.rename(hub.path.with_name("away"))
    user = open_on(launch, pair[0])
    user.until(lambda: "team was not reached" in sync_button(user).accessibleDescription())
    assert banners(user) == ""

    user.click("Sync")
    assert "Cannot sync with team" in banners(user)
    away.rename(hub.path)
    user.click("Try again")
    assert (banners(user), said(user)) == ("", "Team: 1 sent")


def test_a_remote_that_wants_a_password_is_offered_a_token(launch, hub):
    north = hub.clone("north", join=False)
    north.add("Vans", "Vans leave at noon.")
    with behind_a_password(hub) as url:
        add_remote(north.memory, "team", url)
        user = open_on(launch, north)
        user.click("Sync")
        user.click("Share")
        user.click("Give a token…")
        user.type(PASSWORD, into=user.front.token)
        user.press("Return")
    assert (banners(user), said(user)) == ("", "Team: 1 sent")


def test_streaming_brings_changes_and_only_offers_the_dialog(launch, pair):
    north, south, entry = pair
    north.correct(entry, "Vans leave at nine.")
    south.correct(entry, "Vans leave at five.")
    sync(south)
    user = open_on(launch, north)
    set_mode(north.memory, Mode.STREAMING)
    user.until(lambda: "1 received" in said(user))
    assert user.front is user.window
    user.click("Resolve…")
    assert "Vans leave at five." in user.reads()


def test_a_failure_or_notice_that_repeats_is_shown_once(launch, pair):
    user = open_on(launch, pair[0])

    def ran(*failures, notices=()):
        failures = [TeamFailure("team", message) for message in failures]
        run = TeamRun(time=times.now(), remotes=["team"], failures=failures, notices=list(notices))
        user.window.team.runs.keeper.ran.emit(user.session.memory, run)
        user.wait()
        return banners(user)

    assert ran("No answer after 3 ms.") == "No answer after 3 ms."
    user.click("Dismiss")
    assert ran("No answer after 12 ms.") == ""
    assert ran("It is full.") == "It is full."
    assert ran(notices=["Mind the clock."]) == "Mind the clock."
    user.click("Dismiss")
    assert ran(notices=["Mind the clock."]) == ""
    assert ran("No answer after 3 ms.") == "No answer after 3 ms."


@pytest.fixture
def hanging(launch, pair, monkeypatch):
    """A window whose look at the remote gets no answer."""
    reached = threading.Event()

    def hang(self, address, patience):
        reached.set()
        while not threading.Event().wait(0.01):
            patience.check()

    monkeypatch.setattr(Depot, "fetch", hang)
    user = open_on(launch, pair[0], select=pair[2])
    user.until(reached.is_set)
    return user


def test_a_hanging_remote_holds_up_neither_a_purge_nor_its_own_removal(hanging, pair):
    hanging.menu("Entry", "Purge")
    hanging.click("Purge for good")
    assert hanging.session.entries == {}
    hanging.until(keepers)
    hanging.menu("Team", "Remotes")
    hanging.click("Remove team")
    hanging.click("Remove")
    assert pair[0].memory.team.read().remotes == {}


@pytest.mark.parametrize("leave", ["close", "switch"])
def test_a_hanging_mode_stops_with_its_repository(hanging, repo, leave):
    user = hanging
    assert keepers()
    if leave == "close":
        user.window.close()
    else:
        user.session.open(repo.root)
    user.until(lambda: not keepers())


def test_a_screenshot_reaches_no_remote(qapp, pair, tmp_path, monkeypatch):
    set_mode(pair[0].memory, Mode.BATCHED, timedelta(minutes=1))
    started = []
    monkeypatch.setenv("MEMVIZ_HOME", str(pair[0].home))
    monkeypatch.setattr("memviz.gui.app.start_application", lambda: qapp)
    monkeypatch.setattr("memviz.gui.team.keeper.Keeper.start", lambda *given: started.append(given))
    take_screenshot(Start(pair[0].root), tmp_path / "window.png")
    assert started == []
