import pytest
from PySide6.QtCore import QPoint

from memviz.actions.members import revoke_member
from memviz.actions.voting import vote_on
from memviz.gui.inspector.lanes import Gutter
from memviz.gui.theme import theme
from tests.repository import AGENT
from tests.revisions import ENTRY, deliver, revision
from tests.team import sync


@pytest.fixture
def pair(hub, monkeypatch):
    """The window opens as the first."""
    devices = hub.team("first", "second")
    monkeypatch.setenv("MEMVIZ_HOME", str(devices[0].home))
    return devices


@pytest.fixture
def entry(pair):
    """It lacks only the vote of the first device."""
    first, second = pair
    first.store("Dates", "Dates are UTC.")
    entry = first.store("Money", "Amounts are cents.")
    sync(first, second)
    vote_on(second.memory, AGENT, entry, 0.8)
    sync(second, first)
    return entry


def test_without_a_team_nothing_speaks_of_one(launch, repo):
    user = launch(repo.root, select=repo.add("Money", "Amounts are cents."))
    assert "History" in user.reads()
    assert not {"Team", "Signed on this device"} & set(user.reads().splitlines())
    assert "Verified" not in [row.text for row in user.window.sidebar.rows]


def test_confirming_verifies_and_doubting_takes_that_away_until_undone(launch, pair, entry):
    user = launch(pair[0].root, select=entry)
    assert "1 of 2 voted. It needs 1 more vote" in user.reads()
    assert "second\nthrough test-agent\n80%" in user.reads()
    user.click("Confirm")
    assert {"Team verified", "Trimmed mean 90% · median 90%"} <= set(user.reads().splitlines())
    user.click("I doubt it")
    assert "Team verified" not in user.reads()
    assert not user.buttons()["I doubt it"].isEnabled()
    user.menu("Edit", "Undo Vote against")
    assert "Team verified" in user.reads().splitlines()
    user.sidebar("List")
    user.sidebar("Verified")
    assert user.rows == ["Money"]


def test_the_list_shows_a_badge_when_the_last_vote_arrives(launch, pair, entry):
    user = launch(pair[0].root)
    user.sidebar("List")
    before = user.table.grab().toImage()
    vote_on(pair[0].memory, AGENT, entry, 0.9)
    user.until(lambda: user.session.entries[entry].verified)
    user.until(lambda: user.table.grab().toImage() != before)


def test_the_graph_shows_a_tick_when_the_last_vote_arrives(launch, pair, entry):
    user = launch(pair[0].root)
    graph = user.window.graph

    def ticked():
        image, centre = graph.canvas.viewport().grab().toImage(), graph.position_of(entry)
        around = (centre + QPoint(x, -y) for x in range(14) for y in range(14))
        return theme().colours.accent in {image.pixelColor(point).name() for point in around}

    assert not ticked()
    vote_on(pair[0].memory, AGENT, entry, 0.9)
    user.until(ticked)


def test_history_shows_forks_and_whose_key_signed_what(launch, pair):
    first, second = pair
    deliver(first, revision(ENTRY, by="human"))
    second.receive(first)
    first.correct(ENTRY.id, "Refunds take two days.")
    second.correct(ENTRY.id, "Refunds take three days.")
    sync(second, first)
    user = launch(first.root, select=ENTRY.id)
    text = user.reads()
    assert text.splitlines().count("Concurrent") == 2
    for signer in "on this device", "by teammate second", "by unknown key":
        assert f"Signed {signer}" in text
    assert [gutter.crossing.lane for gutter in user.window.findChildren(Gutter)] == [0, 1, 0]
    user.click("second corrected it")
    assert "Concurrent with: first corrected it." in user.reads()
    assert "The name “second” is its own claim." in user.reads()
    revoke_member(first.memory, second.key)
    user.until(lambda: "Signed by revoked key" in user.reads())
