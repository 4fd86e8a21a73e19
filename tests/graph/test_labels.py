from dataclasses import replace
from itertools import combinations, compress

import pytest
from PySide6.QtCore import QPoint, QRectF

from memviz.gui.graph.labels import Role
from memviz.gui.graph.picture import _marked
from memviz.gui.importing.naming import short_title
from memviz.model.imported import Imported
from memviz.model.states import Freshness
from memviz.recall.edges import Edge
from tests.graph.samples import TITLES, memory, served

AWKWARD = (
    "支払いは三回まで再試行され、その後キューに送られます",
    "a very long title " * 40,
    "unbroken_" * 30,
    "🎉 An emoji 🎉 takes two units of UTF-16",
    "two\nlines",
    " ",
)


@pytest.mark.parametrize(
    ("size", "topics", "titles"),
    [
        (1, 1, AWKWARD),
        (5, 3, TITLES),
        (50, 1, TITLES),
        (60, 8, AWKWARD),
        (400, 200, TITLES),
        (1000, 14, TITLES),
    ],
)
def test_no_label_covers_anything_or_leaves_the_view(empty, size, topics, titles):
    empty.show(*memory(size, topics, titles=titles))
    empty.pane.set_selection(list(empty.entries)[:4])
    for notches in 0, 2, 2, 2, 3, -12:
        empty.wheel(empty.at("e00000") + QPoint(9, 9), 120 * notches)
        frame, boxes = empty.item.frame, [label.box for label in empty.item.labels]
        marks = [
            QRectF(point.real - radius, point.imag - radius, 2 * radius, 2 * radius)
            for point, radius in zip(frame.points, frame.radii, strict=True)
        ]
        assert boxes
        assert all(QRectF(empty.viewport.rect()).contains(box) for box in boxes)
        assert all(label.block.width <= label.box.width() for label in empty.item.labels)
        assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
        for label in empty.item.labels:
            spared = compress(marks, frame.selected) if label.plate or frame.far else marks
            assert not any(map(label.box.intersects, spared))


@pytest.mark.parametrize("seed", range(3))
def test_sixty_entries_can_be_read_in_the_smallest_window(empty, seed):
    empty.show(*memory(60, seed=seed))
    assert sum(label.block.whole for label in empty.labels(Role.TITLE)) >= 45
    assert len(empty.labels(Role.CAPTION)) == 8


def test_doubted_entries_are_named_first(empty):
    empty.show(*memory(150))
    doubted = {id for id, one in empty.entries.items() if one.freshness.disproved}
    others, titled = empty.entries.keys() - doubted, empty.titled()
    assert len(doubted & titled) / len(doubted) > len(others & titled) / len(others)


def test_stored_links_are_named_while_selected(empty):
    entries = {id: served(id, topic=id) for id in "abc"}
    empty.show(entries, [Edge("a", "b", "gotcha_for", 1), Edge("a", "c", "related_to", 1, "Alike")])
    assert not empty.labels(Role.LINK)
    empty.click(empty.at("a"))
    assert [label.block.lines[0][0] for label in empty.labels(Role.LINK)] == ["gotcha for"]
    empty.choose("Links", "None")
    assert not empty.labels(Role.LINK)


def test_labels_follow_the_font(graph):
    before = graph.labels(Role.CAPTION)[0].box.height()
    font = graph.pane.font()
    font.setPointSize(18)
    graph.pane.canvas.setFont(font)
    assert graph.labels(Role.CAPTION)[0].box.height() > before


def imported(id, title, **state):
    one = served(id, id, title, **state)
    entry = replace(one.entry, imported=Imported(file="CLAUDE.md", format="markdown", wording=""))
    return replace(one, record=replace(one.record, entry=entry))


def test_imported_entries_are_labelled_by_the_end_of_their_title(empty):
    entries = (
        imported("a", "Core Workflow: Research: Features"),
        imported("b", "packages/core/src/model"),
        imported("c", "packages/core/src"),
        imported("d", "Tools: CI/CD"),
        served("e", "e", "Rule: cents"),
    )
    empty.show({one.id: one for one in entries}, [])
    shown = {" ".join(line for line, _ in one.block.lines) for one in empty.labels(Role.TITLE)}
    assert shown == {"Features", "model", "core/src", "CI/CD", "Rule: cents"}


def test_a_picture_keeps_the_doubt_before_a_shortened_title():
    stale = imported("a", "Workflow: Features", freshness=Freshness.STALE)
    assert short_title(_marked(stale).entry) == "STALE: Features"
