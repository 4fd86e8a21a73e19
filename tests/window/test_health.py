"""The Health page: its figures, the entries behind them, and the replay."""

import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from memviz.actions.demo import build_demo
from memviz.actions.health import past, present
from memviz.actions.purge import purge_entries
from memviz.actions.usage import note_read
from memviz.gui.health.chart import Chart
from memviz.gui.session import Page
from memviz.model.errors import Refusal
from tests.diary import Diary, day, live_a_month
from tests.graph.driver import Driver
from tests.repository import Repository
from tests.window.user import LEFT, PLAIN


@pytest.fixture
def diary(repo, monkeypatch):
    return Diary(repo, monkeypatch)


@pytest.fixture
def ids(diary):
    return live_a_month(diary)


@pytest.fixture
def user(launch, repo, ids):
    return launch(repo.root, view="health")


def listed(user):
    assert user.window.health.listing.isVisible()
    return [row.title for row in user.window.health.listing.list.rows]


def changes(user):
    return {row.title: row.detail for row in user.window.health.replay.changes.rows}


def click_spot(user, chart, spot):
    user.window.health.overview.ensureWidgetVisible(chart)
    QTest.mouseClick(chart.viewport(), LEFT, PLAIN, chart.position_of(spot).toPoint())
    user.wait()


def go_back(user, days):
    user.press("End")
    user.press(*["Left"] * days, wait=False)
    user.wait()


def test_every_bar_of_the_demo_opens_its_entries(launch, tmp_path):
    user = launch(build_demo(tmp_path / "shop"), view="health")
    health = user.window.health
    charts = [c for c in health.overview.findChildren(Chart) if c is not health.overview.trend]
    assert len(charts) == 8
    for chart in charts:
        spots = [spot for whole, *parts in chart.spots for spot in parts or [whole]]
        assert spots, chart.accessibleName()
        for spot in spots[0], spots[len(spots) // 2], spots[-1]:
            click_spot(user, chart, spot)
            assert spot.target.name in user.reads()
            assert listed(user) == [user.session.find(e).entry.title for e in spot.target.entries]
            user.press("Esc")
            assert QApplication.focusWidget() is chart


def test_a_figure_is_opened_and_judged_by_keys_alone(user, repo, ids):
    assert "Not as it is: 75% of it needs a look" in user.reads()
    user.press("Tab", "Return")
    assert listed(user) == ["Tax", "Retries", "Sprint"]
    assert user.window.inspector.isVisible()
    user.press("Del", "C")
    assert ids["Tax"] in repo.view().trash
    assert repo.get(ids["Retries"]).freshness.holds
    user.press("Esc")
    assert QApplication.focusWidget().accessibleName() == "In doubt, 1"
    # Nothing is selected out of sight.
    user.press("Del")
    assert len(repo.view().entries) == 3


def test_each_verdict_moves_on_and_the_heading_counts_what_is_left(user, repo, ids):
    user.click("In doubt")
    user.press("C", "C")
    assert user.session.selection == (ids["Sprint"],)
    assert "1 of 3 entries left" in user.reads()
    assert [row.faded for row in user.window.health.listing.list.rows] == [True, True, False]
    user.press("Ctrl+Z")
    assert "2 of 3 entries left" in user.reads()
    assert user.session.selection == (ids["Retries"],)
    user.press("E")
    user.type("Retry limit", user.front.title)
    user.press("Ctrl+Return")
    assert user.session.selection == (ids["Sprint"],)
    user.press("C")
    assert "0 of 3 entries left" in user.reads()
    assert user.session.selection == ()
    assert all(served.freshness.holds for served in repo.view().entries.values())


def test_the_past_is_worked_out_again_only_once_the_list_is_left(user):
    trend = user.window.health.overview.trend
    user.click("In doubt")
    user.press("C")
    assert trend.days[-1].doubted == 3
    user.press("Esc")
    assert trend.days[-1].doubted == 2


def test_servings_in_doubt_are_told_apart_from_their_entries(launch, repo, ids):
    for _ in range(3):
        note_read(repo.memory, "bot", "memory_query", [repo.get(ids[t]) for t in ("Tax", "Dates")])
    user = launch(repo.root, view="health")
    assert "3 times while in doubt (1 entry)." in user.reads()
    assert "These counts are for all time." in user.reads()
    user.click("Entries served in doubt, 1")
    assert "served 3 times in doubt" in user.window.health.listing.list.rows[0].detail


def test_the_budget_has_one_scale_and_says_what_it_leaves_out(launch, tmp_path):
    user = launch(build_demo(tmp_path / "shop"), view="health")
    bars = user.window.health.overview.sizes.bars
    assert {bar.full for bar in bars} == {sum(bar.parts[0].value for bar in bars)}
    assert "do not count, which leaves out 2 topics." in user.reads()


def test_the_arrows_reach_each_part_of_a_bar(user):
    user.window.health.overview.freshness.setFocus()
    user.press("Right", "Right", "Return")
    assert "Broken in payments" in user.reads()
    assert listed(user) == ["Tax"]


def test_a_day_of_the_trend_lists_what_was_then_in_doubt(user):
    trend = user.window.health.overview.trend
    (spot,) = (spot for (spot,) in trend.spots if spot.target == day(18))
    click_spot(user, trend, spot)
    assert listed(user) == ["Retries", "Sprint"]
    assert user.window.health.listing.list.rows[0].detail.startswith("Stale then, stale now")


def test_an_agents_read_shows_while_the_page_is_open(user, repo, ids):
    assert "No agent has read this memory lately." in user.reads()
    before = user.window.health.overview.trend.days
    note_read(repo.memory, "bot", "memory_query", [repo.get(ids["Retries"])])
    user.until(lambda: {"Entries served in doubt, 1", "3 never used"} <= set(user.buttons()))
    user.click("3 never used")
    assert sorted(listed(user)) == ["Dates", "Sprint", "Tax"]
    assert user.window.health.overview.trend.days is before


def test_the_slider_draws_each_day_as_the_memory_then_showed_it(user, diary):
    user.menu("View", "Replay")
    replay, places = user.window.health.replay, {}
    for when, seen in diary.seen.items():
        if not seen:
            continue
        go_back(user, (day(0) - when).days)
        assert replay.frame.day == when
        assert set(replay.graph.canvas.graph.diagram.ids) == set(seen)
        for entry, served in seen.items():
            drawn = replay.frame.drawn[entry]
            assert (drawn.entry.text, drawn.freshness) == (served.entry.text, served.freshness)
            place = replay.graph.position_of(entry)
            assert places.setdefault(entry, place) == place
    assert len(places) == 5


def test_the_replay_says_what_changed_and_what_an_entry_said(user, ids):
    user.click("Replay the graph")
    go_back(user, 5)
    assert changes(user) == {"Retries": "Became stale", "Cache": "Removed"}
    go_back(user, 10)
    assert changes(user) == {"Tax": "Became broken", "Dates": "Added"}
    go_back(user, 15)
    assert changes(user)["Retries"] == "Reworded, confirmed, links changed, became fresh"
    go_back(user, 20)
    user.window.health.replay.changes.setFocus(Qt.FocusReason.TabFocusReason)
    user.wait()
    assert "MAX_RETRIES is 3." in user.reads()
    assert "Today it is stale, with other words." in user.reads()
    assert user.session.selection == ()
    user.click("Show it today")
    assert (user.session.page, user.session.selection) == (Page.GRAPH, (ids["Retries"],))


def drawn(pane):
    diagram = pane.canvas.graph.diagram
    return {id: (diagram.points[row], diagram.pinned[row]) for id, row in diagram.rows.items()}


def test_today_in_the_replay_follows_the_graphs_pins_and_places(user, repo, ids):
    live, replay = user.window.graph, user.window.health.replay.graph
    user.click("Replay the graph")
    user.press("Ctrl+1")
    live.canvas.dropped.emit({ids["Tax"]: 300 + 200j})
    user.press("Ctrl+Shift+R")
    assert drawn(replay) == drawn(live)
    assert drawn(replay)[ids["Tax"]] == (300 + 200j, True)

    user.menu("View", "Unpin All")
    assert drawn(replay) == drawn(live)
    new = repo.store("Socks", "We knit socks.", "knitting")
    user.until(lambda: new in drawn(replay))
    user.wait()
    assert drawn(replay) == drawn(live)

    graph = Driver(user.qtbot, replay, None)
    graph.drag(graph.at(new), graph.at(new) + QPoint(40, 30))
    assert drawn(replay) == drawn(live)


def test_play_runs_from_the_first_day_to_today(user):
    user.click("Replay the graph")
    slider, passed = user.window.health.replay.slider, []
    slider.valueChanged.connect(passed.append)
    user.click("Play")
    user.until(lambda: "Play" in user.buttons())
    assert passed == list(range(30))


def test_a_purged_entry_leaves_the_replay(user, repo, ids):
    user.click("Replay the graph")
    go_back(user, 5)
    purge_entries(repo.memory, [ids["Cache"]])
    user.until(lambda: not user.session.trash)
    user.wait()
    go_back(user, 5)
    assert changes(user) == {"Retries": "Became stale"}


def test_a_search_turns_to_the_list_and_keeps_the_typing(user):
    user.press("Ctrl+K")
    user.type("tax")
    user.until(lambda: user.session.page is Page.LIST)
    user.wait()
    assert user.rows == ["Tax"]
    assert user.window.topbar.search.hasFocus()


def test_the_sidebars_filter_turns_to_the_list(user):
    user.sidebar("Broken")
    assert (user.session.page, user.rows) == (Page.LIST, ["Tax"])


@pytest.mark.parametrize(
    ("module", "step", "waiting", "failed"),
    [
        (present, "churn", "Summing up the memory…", "The memory could not be summed up"),
        (past, "versions", "Working out the past", "The past could not be worked out"),
    ],
)
def test_it_says_that_it_works_and_why_it_failed(
    launch, repo, ids, monkeypatch, module, step, waiting, failed
):
    user, go_on = launch(repo.root), threading.Event()

    def fail(*_):
        go_on.wait(20)
        raise Refusal("The disk has gone.")

    with monkeypatch.context() as broken:
        broken.setattr(module, step, fail)
        user.press("Ctrl+Shift+R" if module is past else "Ctrl+5", wait=False)
        user.until(lambda: waiting in user.reads())
        go_on.set()
        user.wait()
    assert f"{failed}\nThe disk has gone." in user.reads()
    user.press("Return")
    assert "3 of 4 entries in doubt" in user.reads()


def test_a_first_entry_outside_git(launch, tmp_path):
    plain = Repository(tmp_path / "plain", git=False)
    plain.add("Dates", "Dates are stored in UTC.")
    user = launch(plain.root, view="health")
    assert "Yes: nothing in it is known to be wrong" in user.reads()
    assert "This folder is not a git repository." in user.reads()
    user.click("Connect an agent")
    assert user.front.windowTitle() == "Connect an agent"
    user.press("Esc")
    user.click("Disputed")
    assert "No entries here." in user.reads()
    assert "Write an entry" not in user.buttons()
    user.press("Esc")
    user.click("Replay the graph")
    assert not user.window.health.replay.slider.isEnabled()
    user.press("Esc")
    assert user.window.health.overview.isVisible()


def test_with_no_memory_it_offers_first_steps(launch, repo):
    user = launch(repo.root)
    assert "nothing to show" not in user.reads()
    for key in "Ctrl+5", "Ctrl+Shift+R":
        user.press("Ctrl+1", key)
        assert "Health and its replay have nothing to show yet." in user.reads()
        assert "has no memory yet" in user.reads()
