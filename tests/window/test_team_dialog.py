"""The Team dialog: members, remotes and the mode."""

from datetime import timedelta

import pytest
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from memviz.actions.remotes import add_remote
from memviz.store.team import Mode
from tests.team import sync
from tests.team_sync.test_credentials import PASSWORD
from tests.window.team import behind_a_password, open_on, said, status_of, titles
from tests.window.user import LEFT, PLAIN


@pytest.fixture
def pair(hub):
    north, south = hub.team("north", "south")
    entry = north.add("Vans", "Vans leave at noon.")
    sync(north, south, north)
    return north, south, entry


def choose(user, name):
    rows = user.front.members.list
    index = rows.model().index([row.title for row in rows.rows].index(name), 0)
    QTest.mouseClick(rows.viewport(), LEFT, PLAIN, rows.visualRect(index).center())


def test_members_show_what_they_have_seen_and_can_be_revoked_and_accepted(launch, pair):
    north = pair[0]
    north.add("Boats", "Boats leave at two.")
    user = open_on(launch, north)
    user.menu("Team", "Members")
    assert titles(user.front.members) == [("north", "You"), ("south", "Accepted")]
    choose(user, "south")
    assert "All but 1 of the changes here" in user.reads()

    user.click("Revoke")
    assert titles(user.front.members)[1] == ("south", "Revoked")
    user.click("Review and accept…")
    user.click("Accept")
    assert titles(user.front.members)[1] == ("south", "Accepted")


def test_keys_are_copied_and_pasted_before_any_sync(launch, hub):
    north, south = hub.clone("north", join=False), hub.clone("south", join=False)
    giver, taker = open_on(launch, north), open_on(launch, south)
    giver.menu("Team", "Members")
    giver.click("Copy my key")
    giver.click("Close")

    taker.menu("Team", "Accept a Key")
    taker.type("north", into=taker.front.key)
    taker.press("Return")
    assert "is not a key" in taker.front.error.text()
    taker.type(QApplication.clipboard().text(), into=taker.front.key)
    taker.press("Return")
    assert status_of(south, north) == "accepted"


def test_a_rollback_is_previewed_and_can_be_undone(launch, pair):
    north, south, entry = pair
    south.correct(entry, "Vans never leave.")
    south.add("Bikes", "Bikes leave at one.")
    sync(south, north)
    user = open_on(launch, north)
    user.menu("Team", "Members")
    choose(user, "south")
    user.click("Roll back…")
    dialog, usual = user.front, user.front.since.text()
    for text, told in ("soon", "is not a date"), ("8000-01-01", "changed nothing since"):
        user.type(text, into=dialog.since)
        user.wait()
        assert told in user.reads()
        assert [name for name, one in user.buttons().items() if one.isEnabled()] == ["Cancel"]
    user.type(usual, into=dialog.since)
    user.wait()
    assert [title for title, _ in titles(dialog.changes)] == ["Bikes", "Vans"]

    user.click("Roll back 2 entries")
    assert [s.entry.content for s in user.session.entries.values()] == ["Vans leave at noon."]
    assert said(user) == "Rolled back the changes of south"
    user.click("Undo")
    assert (north.content(entry), len(user.session.entries)) == ("Vans never leave.", 2)


def test_remotes_are_added_with_a_preview_and_removed(launch, pair, tmp_path):
    north, drive = pair[0], tmp_path / "drive"
    drive.mkdir()
    user = open_on(launch, north)
    user.menu("Team", "Remotes")
    user.click("Add a remote…")
    assert "What will leave this machine" in user.reads()
    user.type(str(drive), into=user.front.location)
    user.click("Share")
    assert user.reads().count("holds 1 change") == 2

    user.click("Remove team")
    assert "only remote" not in user.reads()
    user.click("Remove")
    assert north.memory.team.read().remotes == {"team-2": str(drive)}
    assert user.reads().count("holds 1 change") == 1


def test_removing_a_remote_asks_first_and_says_what_is_lost(launch, hub):
    north = hub.clone("north", join=False)
    north.add("Vans", "Vans leave at noon.")
    with behind_a_password(hub) as url:
        add_remote(north.memory, "team", url, token=PASSWORD)
        user = open_on(launch, north)
        user.menu("Team", "Remotes")
        user.click("Remove team")
        for loss in "token is forgotten", "still lacks 1 change", "only remote":
            assert loss in user.reads()
        user.press("Return")
        assert north.memory.team.read().remotes == {"team": url}
        assert "with a token" in user.reads()

        user.click("Remove team")
        user.click("Remove")
    assert "This memory is not shared" in user.reads()


def test_tab_reaches_a_members_buttons_in_order_and_an_update_keeps_the_focus(launch, pair):
    north, south, _ = pair
    south.add("Bikes", "Bikes leave at one.")
    sync(south, north)
    user = open_on(launch, north)
    user.menu("Team", "Members")
    user.front.members.list.setFocus()
    user.press("Down")
    stops = []
    for _ in range(3):
        user.press("Tab")
        stops.append(QApplication.focusWidget().text())
    assert stops == ["Accept a key…", "Revoke", "Roll back…"]

    north.add("Boats", "Boats leave at two.")
    user.until(lambda: "All but 1" in user.reads())
    assert QApplication.focusWidget() is user.buttons()["Roll back…"]


def test_the_mode_changes_only_when_applied(launch, pair):
    north = pair[0]
    user = open_on(launch, north)
    user.menu("Team", "Mode")
    page = user.front.mode
    page.mode.setFocus()
    user.press("Down", "Down")
    user.type("soon", into=page.every)
    user.click("Apply")
    assert "The interval is “soon”" in user.front.error.text()
    assert north.memory.team.read().mode is Mode.MANUAL

    user.type("90 min", into=page.every)
    user.click("Apply")
    team = north.memory.team.read()
    assert (team.mode, team.batch_every) == (Mode.BATCHED, timedelta(minutes=90))
    assert (page.every.text(), user.buttons()["Apply"].isEnabled()) == ("90m", False)


def test_a_check_in_reports_a_far_clock(launch, hub):
    north, south = hub.clone("north"), hub.clone("south", skew=timedelta(hours=3))
    north.accept(south)
    sync(north, south)
    user = open_on(launch, north)
    user.menu("Team", "Mode")
    user.click("Check in now")
    assert "Checked in" in user.reads()
    assert "south's clock is at least" in user.reads()
