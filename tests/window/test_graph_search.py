"""What a search does to the graph."""

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QColor

from tests.graph.driver import SHIFT, Driver


@pytest.fixture
def graph(user):
    return Driver(user.qtbot, user.window.graph, user.window.layouts)


def search(user, words):
    user.press("Ctrl+K")
    user.type(words)
    user.wait()


@pytest.fixture
def related(user, shop, graph):
    """Cache is linked to Money, which alone has the word that is searched for."""
    user.click_node(shop["Cache"])
    user.click("Add link")
    user.type("money", user.front.search)
    user.press("Return")
    search(user, "floats")
    assert shop["Cache"] in graph.item.activation
    graph.pane.setFocus()
    return shop["Cache"]


def test_select_all_and_delete_spare_what_is_only_related(user, shop, related):
    user.press("Ctrl+A", "Del")
    assert set(user.session.trash) == {shop["Money"]}


def test_the_lasso_and_shift_arrows_take_only_matches(user, shop, graph, related):
    around = graph.viewport.rect().adjusted(1, 1, -1, -1)
    corners = around.topLeft(), around.topRight(), around.bottomRight(), around.bottomLeft()
    graph.drag(*corners, modifier=SHIFT)
    assert user.session.selection == (shop["Money"],)
    for key in Qt.Key.Key_Left, Qt.Key.Key_Right, Qt.Key.Key_Up, Qt.Key.Key_Down:
        graph.press(key, SHIFT)
    assert user.session.selection == (shop["Money"],)


def test_a_related_entry_is_pale_and_counted_apart_and_can_be_clicked(user, graph, related):
    def darkest():
        at = graph.at(related)
        return min(QColor(graph.colour_at(at + QPoint(x, 0))).lightness() for x in range(12))

    assert "1 match · 1 related" in user.reads()
    pale = darkest()
    user.click_node(related)
    assert user.session.selection == (related,)
    search(user, "keys")
    user.session.select([])
    assert darkest() < pale - 30


def test_a_filter_that_leaves_only_related_entries_has_nothing_to_select(user, shop, related):
    user.sidebar("gotchas")
    assert "0 matches · 1 related" in user.reads()
    user.window.graph.setFocus()
    user.press("Ctrl+A")
    assert user.session.selection == ()


def in_view(graph, entry):
    return graph.viewport.rect().contains(graph.at(entry))


@pytest.mark.parametrize("large", [False, True])
def test_a_search_brings_its_matches_into_view(user, shop, graph, monkeypatch, large):
    if large:
        monkeypatch.setattr("memviz.gui.sieve.MOST_AT_ONCE", 2)
    graph.pane.canvas.zoom(4)
    graph.pane.canvas.pan(5000)
    search(user, "floats|keys")
    assert in_view(graph, shop["Money"])
    assert in_view(graph, shop["Cache"])


def test_the_view_stays_for_a_match_in_view_and_for_a_change(user, repo, shop, graph):
    graph.pane.canvas.pan(5000)
    user.sidebar("Stale")
    assert in_view(graph, shop["Retries"])
    graph.pane.canvas.pan(40)
    before = graph.positions()
    search(user, "source:client")
    assert graph.positions() == before

    graph.pane.canvas.pan(5000)
    repo.store("Socks", "We knit socks.")
    user.until(lambda: len(user.session.entries) == 5)
    user.wait()
    assert not in_view(graph, shop["Retries"])
