from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from memviz.model.errors import Refusal
from tests.graph.driver import BLANK, LEFT
from tests.graph.samples import memory, served


def nearest_topic(graph, id):
    others = graph.entries.keys() - {id}
    nearest = min(others, key=lambda other: abs(graph.places[other].point - graph.places[id].point))
    return graph.entries[nearest].entry.topic


def all_in_view(graph):
    return all(graph.viewport.rect().contains(at) for at in graph.positions().values())


def test_a_newcomer_joins_its_topic_and_nothing_else_moves(graph):
    graph.click(graph.at("e00001"))
    graph.wheel(QPoint(300, 300), 240)
    before = graph.positions()
    graph.show(graph.entries | {"new": served("new", "gotchas")}, graph.edges)
    assert before.items() < graph.positions().items()
    assert nearest_topic(graph, "new") == "gotchas"
    assert graph.item.selection == ["e00001"]


def test_an_entry_follows_its_topic_unless_pinned(graph):
    graph.drag(graph.at("e00001"), graph.at("e00001") + QPoint(12, 12))
    pinned = graph.places["e00001"]
    graph.show(graph.entries | {id: served(id, "gotchas") for id in ("e00000", "e00001")})
    assert nearest_topic(graph, "e00000") == "gotchas"
    assert graph.places["e00001"] == pinned


def test_an_entry_that_comes_back_gets_its_old_place(graph):
    gone, place = graph.entries["e00003"], graph.places["e00003"]
    rest = {id: one for id, one in graph.entries.items() if one is not gone}
    graph.show(rest | {"new": served("new", gone.entry.topic)}, graph.edges)
    graph.show(graph.entries | {gone.id: gone}, graph.edges)
    assert graph.places[gone.id] == place
    assert abs(graph.places["new"].point - place.point) > 28


def test_a_flood_is_laid_out_afresh(empty):
    empty.show(*memory(5))
    empty.show(*memory(500))
    assert len(empty.item.diagram.islands) == 8
    assert all_in_view(empty)


def test_saved_places_need_no_layout(graph):
    before = graph.positions()
    graph.pane.set_places(graph.places)
    assert not graph.positions()
    graph.pane.set_entries(graph.entries, graph.edges)
    assert graph.jobs.idle
    assert graph.positions() == before


def test_laying_out_again_keeps_pins(graph):
    graph.drag(graph.at("e00001"), QPoint(20, 580))
    before = graph.places
    graph.choose("Lay Out Again")
    graph.settle()
    assert graph.places != before
    assert graph.places["e00001"] == before["e00001"]
    assert all_in_view(graph)


def test_a_newer_call_overtakes_an_older(empty):
    empty.pane.set_entries(*memory(300))
    empty.show({"a": served("a")})
    assert list(empty.places) == ["a"]
    assert not empty.pane.notice.isVisible()


def test_a_cancelled_layout_can_be_tried_again(empty):
    empty.pane.set_entries(*memory(60))
    empty.jobs.cancel()
    empty.settle()
    assert "60 entries" in empty.pane.notice.detail.text()
    QTest.mouseClick(empty.pane.notice.retry, LEFT)
    empty.settle()
    assert len(empty.positions()) == 60
    assert not empty.pane.notice.isVisible()


def test_a_failed_layout_says_why_and_leaves_the_rest_usable(graph, monkeypatch):
    def fail(*arguments):
        raise Refusal("Out of memory.")

    monkeypatch.setattr("memviz.gui.graph.placer.lay_out", fail)
    graph.show(graph.entries | {"new": served("new")})
    assert "Out of memory." in graph.pane.notice.detail.text()
    graph.press(Qt.Key.Key_Right)
    assert graph.selections


def test_it_keeps_fitting_until_the_user_pans(graph):
    graph.pane.resize(560, 400)
    assert all_in_view(graph)
    graph.drag(BLANK, QPoint(40, 40))
    before = graph.positions()
    graph.pane.resize(900, 900)
    assert graph.positions() == before


def test_reveal_pans_only_when_it_must(graph):
    before = graph.positions()
    graph.pane.reveal("e00005")
    assert graph.positions() == before
    graph.drag(BLANK, QPoint(2000, 0))
    graph.pane.reveal("e00005")
    assert graph.viewport.rect().contains(graph.at("e00005"))


def test_reveal_waits_for_an_entry_that_is_being_placed(graph):
    graph.drag(BLANK, QPoint(2000, 0))
    graph.pane.set_entries(graph.entries | {"new": served("new")}, ())
    graph.pane.reveal("new")
    graph.settle()
    assert graph.viewport.rect().contains(graph.at("new"))
