"""Dragging and unpinning take their turn among the writes that Undo takes back."""

import pytest
from PySide6.QtCore import QPoint

from memviz.actions.trash import delete_entries, restore_entries
from memviz.gui.saved_places import load_places
from tests.graph.driver import Driver


def pins(user):
    diagram = user.window.graph.canvas.graph.diagram
    return {diagram.ids[row]: diagram.points[row] for row in diagram.pinned.nonzero()[0]}


@pytest.fixture
def pinned(user, shop):
    points = {shop["Money"]: 300 + 200j, shop["Cache"]: -250 + 40j}
    user.window.graph.canvas.dropped.emit(points)
    user.wait()
    return points


def test_undo_brings_back_the_pins_before_it_touches_an_earlier_verdict(user, shop, pinned):
    user.session.select([shop["Money"]])
    user.press("C")
    user.session.select([])
    user.menu("View", "Unpin All")
    assert not pins(user)
    assert "Unpinned 2 entries" in user.reads()
    user.click("Undo", user.window.status)
    assert pins(user) == pinned
    assert user.session.entries[shop["Money"]].confirmed
    user.menu("Edit", "Redo Unpin")
    assert not pins(user)
    user.press("Ctrl+Z", "Ctrl+Z")
    assert pins(user) == pinned
    assert not user.session.entries[shop["Money"]].confirmed


def test_an_entry_in_the_trash_finds_its_pin_when_it_comes_back(user, repo, shop, pinned):
    user.menu("View", "Unpin All")
    delete_entries(repo.memory, repo.memory.person(), [shop["Cache"]])
    user.until(lambda: shop["Cache"] in user.session.trash)
    user.press("Ctrl+Z")
    assert pins(user) == {shop["Money"]: pinned[shop["Money"]]}
    restore_entries(repo.memory, [shop["Cache"]])
    user.until(lambda: shop["Cache"] in user.session.entries)
    user.wait()
    assert pins(user) == pinned


def test_undo_pins_an_entry_that_a_large_graph_has_yet_to_draw(user, shop, pinned, monkeypatch):
    monkeypatch.setattr("memviz.gui.graph.drafter.MOST_AT_ONCE", 2)
    user.menu("View", "Unpin All")
    user.session.select([shop["Cache"]])
    user.press("Del")
    user.press("Ctrl+Z", "Ctrl+Z", wait=False)
    user.wait()
    assert pins(user) == pinned


def drag(user, entry, step):
    graph = Driver(user.qtbot, user.window.graph, user.window.layouts)
    graph.drag(graph.at(entry), graph.at(entry) + step)
    user.wait()


def places(user):
    return load_places(user.session.memory)


def test_undo_takes_back_each_drag_before_it_touches_an_earlier_verdict(user, shop):
    user.session.select([shop["Money"]])
    user.press("C")
    start = places(user)
    drag(user, shop["Money"], QPoint(40, 30))
    assert "Moved 1 entry" in user.reads()
    once = places(user)
    user.session.select([shop["Money"], shop["Cache"]])
    drag(user, shop["Cache"], QPoint(-30, 20))
    twice = places(user)
    assert set(pins(user)) == {shop["Money"], shop["Cache"]}

    user.press("Ctrl+Z")
    assert (places(user), set(pins(user))) == (once, {shop["Money"]})
    user.press("Ctrl+Z")
    assert (places(user), pins(user)) == (start, {})
    assert user.session.entries[shop["Money"]].confirmed
    for expected in once, twice:
        user.menu("Edit", "Redo Move")
        assert places(user) == expected


def test_an_undone_drag_does_not_land_on_an_entry_that_took_the_seat(user, shop):
    seat = places(user)[shop["Money"]]
    drag(user, shop["Money"], QPoint(90, 60))
    user.window.graph.put_back({shop["Dates"]: seat})
    user.press("Ctrl+Z")
    assert not pins(user)
    assert places(user)[shop["Dates"]] == seat
    assert abs(places(user)[shop["Money"]].point - seat.point) > 30
