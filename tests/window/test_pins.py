"""Unpinning takes its turn among the writes that Undo takes back."""

import pytest

from memviz.actions.trash import delete_entries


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


def test_undo_passes_over_an_entry_that_has_gone_since(user, repo, shop, pinned):
    user.menu("View", "Unpin All")
    delete_entries(repo.memory, repo.memory.person(), [shop["Cache"]])
    user.until(lambda: shop["Cache"] in user.session.trash)
    user.press("Ctrl+Z")
    assert pins(user) == {shop["Money"]: pinned[shop["Money"]]}
