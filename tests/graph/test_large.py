"""A graph too large to be drafted, or drawn, at every change."""

from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint

from memviz.gui.graph.labels import Role
from memviz.gui.theme import theme
from memviz.model.states import Freshness
from tests.graph.driver import BLANK
from tests.graph.samples import memory, served


@pytest.fixture
def large(empty):
    empty.show(*memory(4000, 6))
    return empty


def words(block):
    return " ".join(line for line, _ in block.lines)


def middle_of(graph, topic):
    points = [graph.at(id) for id, one in graph.entries.items() if one.entry.topic == topic]
    return sum(points, QPoint()) / len(points)


def test_from_afar_each_topic_is_named_with_its_share_of_stale_entries(large):
    assert large.item.frame.far
    assert not large.titled()
    captions = {
        large.item.diagram.entries[label.row].entry.topic: label
        for label in large.labels(Role.CAPTION)
    }
    assert len(captions) == 6
    for topic, label in captions.items():
        own = [one for one in large.entries.values() if one.entry.topic == topic]
        share = sum(not one.freshness.holds for one in own) / len(own)
        assert topic.upper().endswith(words(label.block))
        assert words(label.below) == f"{share:.0%} stale"


def test_hemmed_in_topics_keep_their_names_shares_and_arcs_among_marks(empty):
    empty.show(*memory(1000, 19))
    empty.pane.canvas.zoom(0.175 / empty.item.frame.scale)
    empty.settle()
    frame, captions = empty.item.frame, empty.labels(Role.CAPTION)
    assert frame.crowded
    assert not frame.far
    assert len([label for label in captions if label.below]) == len(frame.hulls) == 19
    image = empty.viewport.grab().toImage()
    hull = max(frame.hulls, key=lambda hull: hull.stale)
    # Each arc starts at the top of its hull, where only a caption could hide it.
    around = [(x, y) for x in range(-2, 12) for y in range(-2, 6)]
    top = hull.outline[-len(hull.outline) // 4]
    inks = {image.pixelColor(int(top.real) + x, int(top.imag) + y).name() for x, y in around}
    assert theme().colours.stale in inks


def test_a_speck_has_its_entry_s_colour_and_is_no_target(large):
    large.show({id: replace(s, freshness=Freshness.BROKEN) for id, s in large.entries.items()})
    image = large.viewport.grab().toImage()
    near = [large.at("e00000") + QPoint(x, y) for x in (-1, 0) for y in (-1, 0)]
    assert theme().colours.broken in {image.pixelColor(point).name() for point in near}
    large.click(large.at("e00000"))
    assert not large.selections


def test_closer_in_the_topic_keeps_its_name_and_then_entries_get_theirs(large):
    at = middle_of(large, "architecture")
    large.pane.canvas.pan(complex(large.viewport.width() / 2 - at.x(), 40 - at.y()))
    large.pane.canvas.zoom(0.35 / large.item.frame.scale, complex(large.viewport.width() / 2, 40))
    assert "ARCHITECTURE" in [words(label.block) for label in large.labels(Role.CAPTION)]
    assert not large.titled()
    large.pane.canvas.zoom(4)
    assert len(large.titled()) > 10


def test_the_few_that_a_search_finds_are_named_from_afar(large):
    large.pane.set_matches({"e00000", "e00001"})
    assert large.titled() == {"e00000", "e00001"}
    large.click(large.at("e00001"))
    assert large.selections == [["e00001"]]


def test_a_pan_moves_the_kept_picture_and_rest_sharpens_it(large):
    point, step = middle_of(large, "gotchas") + QPoint(0, 30), QPoint(30, 20)
    before = large.colour_at(point)
    large.drag(BLANK, BLANK + step)
    assert large.colour_at(point + step) == before
    assert not large.item.sharp
    large.qtbot.waitUntil(lambda: large.item.sharp)


def test_an_edit_moves_no_other_entry(large):
    before = large.positions()
    large.show(large.entries | {"new": served("new", "gotchas")}, large.edges)
    after = large.positions()
    assert after.pop("new")
    assert after == before


def test_of_changes_that_come_faster_than_they_are_drafted_the_last_is_shown(large):
    for freshness in Freshness.BROKEN, Freshness.FRESH, Freshness.EXPIRED:
        entries = {id: replace(one, freshness=freshness) for id, one in large.entries.items()}
        large.pane.set_entries(entries, large.edges)
    large.settle()
    assert {look.freshness for look in large.item.diagram.looks} == {Freshness.EXPIRED}


def test_a_verdict_is_drawn_as_a_fresh_start_would_draw_it(large):
    changed = {
        id: replace(one, freshness=Freshness.STALE, confirmed=True)
        for id, one in large.entries.items()
        if one.freshness is Freshness.BROKEN
    }
    before, islands = large.viewport.grab().toImage(), large.item.diagram.islands
    large.show(large.entries | changed, large.edges)
    revised = large.viewport.grab().toImage()
    assert large.item.diagram.islands is islands
    assert Freshness.BROKEN not in {look.freshness for look in large.item.diagram.looks}
    large.show(large.entries, list(large.edges))
    assert before != revised == large.viewport.grab().toImage()


def test_the_last_picture_stays_until_the_next_is_whole_even_if_hidden_meanwhile(large):
    before = large.viewport.grab().toImage()
    large.pane.set_matches({"e00000"})
    assert large.viewport.grab().toImage() == before
    assert large.item.busy
    large.pane.hide()
    assert not large.item.busy
    large.pane.show()
    large.settle()
    assert large.viewport.grab().toImage() != before


def test_the_picture_is_drawn_again_only_for_a_filter_or_a_selection_that_differs(large):
    large.pane.set_matches(None)
    large.pane.set_selection([])
    assert large.item.sharp
    large.pane.set_selection(["e00003"])
    assert not large.item.sharp
