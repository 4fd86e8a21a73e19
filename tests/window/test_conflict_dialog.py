import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QFont
from PySide6.QtTest import QTest

from memviz.gui.conflicts.dialog import ConflictDialog
from memviz.gui.text_views import MarkdownView
from tests.repository import AGENT, edit
from tests.window.user import LEFT, PLAIN, formatted

CENTS = "Prices are stored as whole cents in the database."


def contradiction(repo):
    repo.commit({"auth.py": "IDLE_MINUTES = 10\n"})
    repo.store("Sessions", "An idle session expires after 30 minutes.")
    text = "An idle session expires after 10 minutes (`IDLE_MINUTES`)."
    repo.store("Expiry", text, sources=["auth.py"])


def duplicate(repo):
    repo.store("Prices", CENTS, tags=["money"])
    repo.store("Cents", CENTS)


def proposal(repo):
    repo.correct(repo.add("Money", "Use cents."), "Use floats.", actor=AGENT)


def concurrent_edit(repo):
    entry = repo.add("Port", "The shop is on port 80 of the host.")
    base = repo.get(entry).record.heads
    repo.correct(entry, "The shop is on port 81 of the host.")
    repo.correct(entry, "The shop is on port 80 of the proxy.", base=base)


def told(repo):
    return sorted(served.entry.content for served in repo.view().entries.values())


def key_for(user, title):
    (conflict,) = user.session.view.conflicts
    return str([side.title for side in conflict.sides].index(title) + 1)


@pytest.fixture
def facing(launch, repo):
    """Sets up some conflicts, and opens the dialog on them from the Conflicts page."""

    def facing(*set_ups):
        for set_up in set_ups:
            set_up(repo)
        user = launch(repo.root, view="conflicts")
        user.press("Return")
        assert isinstance(user.front, ConflictDialog)
        return user

    return facing


@pytest.mark.parametrize(
    ("set_up", "key", "expected"),
    [
        (contradiction, "Sessions", ["An idle session expires after 30 minutes."]),
        (contradiction, "B", None),
        (duplicate, "Cents", [CENTS]),
        (duplicate, "B", None),
        (proposal, "A", ["Use floats."]),
        (proposal, "R", None),
        (concurrent_edit, "1", None),
        (concurrent_edit, "2", ["The shop is on port 81 of the host."]),
        (concurrent_edit, "Ctrl+Return", ["The shop is on port 81 of the proxy."]),
    ],
)
def test_each_verdict_takes_a_key_and_can_be_undone(facing, repo, set_up, key, expected):
    user = facing(set_up)
    before = told(repo), repo.view().conflicts
    user.press(key_for(user, key) if key in ("Sessions", "Cents") else key)
    assert user.front is user.window
    assert (told(repo), repo.view().conflicts) == (expected or before[0], ())
    assert "No conflicts" in user.reads()
    user.press("Ctrl+Z")
    assert (told(repo), repo.view().conflicts) == before


def test_each_side_shows_its_difference_author_trust_and_evidence(facing):
    user = facing(contradiction)
    shown = user.reads()
    for text in "Agent inferred", "By test-agent", "No source cited", "IDLE_MINUTES = 10":
        assert text in shown
    bold = [
        text
        for view in user.front.findChildren(MarkdownView)
        if view.isVisible()
        for text, style in formatted(view)
        if style.fontWeight() == QFont.Weight.Bold
    ]
    assert sorted(text.split()[0] for text in bold) == ["10", "30"]


def test_one_text_replaces_both_and_is_not_dropped_unasked(facing, repo):
    user = facing(contradiction)
    user.press("M")
    dialog = user.front
    user.type("Idle for 20 minutes ends it: 1 2 B.", into=dialog.text)
    user.press("Esc")
    user.click("Keep editing")
    user.press("Ctrl+Return")
    assert told(repo) == ["Idle for 20 minutes ends it: 1 2 B."]


def test_it_goes_through_the_inbox_and_undo_steps_back(facing, repo):
    user = facing(contradiction, proposal)
    assert "1 of 2" in user.reads()
    user.press("B")
    assert "1 of 1" in user.reads()
    user.press("Ctrl+Z")
    assert "1 of 2" in user.reads()
    user.click("Both are true")
    user.click("Reject")
    assert (user.front, repo.view().conflicts) == (user.window, ())


def test_the_counter_leaves_out_whatever_was_settled(facing, repo):
    def three_ways(repo):
        for minutes in 10, 30, 45:
            repo.store(f"Idle {minutes}", f"An idle session expires after {minutes} minutes.")

    user = facing(three_ways, proposal)
    assert "1 of 4" in user.reads()
    user.press("N")
    assert "2 of 4" in user.reads()
    user.press("1")
    assert len(user.session.conflicts) == 2
    assert " of 2" in user.reads()
    user.press("Ctrl+Z")
    assert "2 of 4" in user.reads()
    repo.delete(next(e for e, s in repo.view().entries.items() if s.entry.title == "Money"))
    user.until(lambda: " of 3" in user.reads())


def test_next_leaves_a_conflict_open(facing, repo):
    user = facing(contradiction, proposal)
    user.press("N")
    assert "2 of 2" in user.reads()
    assert len(repo.view().conflicts) == 2


def test_a_change_underneath_is_shown_and_keeps_the_draft(facing, repo):
    user = facing(contradiction)
    dialog = user.front
    user.press("M")
    user.type("My words.", into=dialog.text)
    repo.store("Sessions", "An idle session expires after 45 minutes.")
    user.until(lambda: "changed just now" in user.reads())
    assert not dialog.save.isEnabled()
    assert "45 minutes" in user.reads()
    user.until(dialog.save.isEnabled)
    user.press("Ctrl+Return")
    assert told(repo) == ["My words."]


def test_a_conflict_that_ends_elsewhere_takes_no_verdict(facing, repo):
    user = facing(contradiction)
    repo.delete(next(iter(repo.view().entries)))
    user.until(lambda: "This conflict is over" in user.reads())
    before = repo.packs()
    user.press("1", "2", "B", "Esc")
    assert (repo.packs(), user.front) == (before, user.window)


def test_it_opens_from_the_inspector_and_from_the_edge(launch, repo):
    contradiction(repo)
    user = launch(repo.root)
    user.click_node(next(iter(repo.view().entries)))
    user.click("Resolve")
    assert isinstance(user.front, ConflictDialog)
    user.press("Esc")

    canvas = user.window.graph.canvas
    user.press("Esc")
    points = canvas.graph.frame.curves([0], 12)[0]
    spots = [QPointF(point.real, point.imag) for point in points[3:-3]]
    free = next(s for s in spots if not any(label.box.contains(s) for label in canvas.graph.labels))
    QTest.mouseClick(canvas.viewport(), LEFT, PLAIN, free.toPoint())
    user.wait()
    assert isinstance(user.front, ConflictDialog)


def test_all_duplicates_are_merged_in_one_click(launch, repo):
    duplicate(repo)
    user = launch(repo.root, view="conflicts")
    user.click("Merge all duplicates")
    (merged,) = repo.view().entries.values()
    assert merged.entry.tags == ("money",)
    user.press("Ctrl+1")
    user.click_node(merged.id)
    assert "Merged from" in user.reads()


def test_an_untouched_result_follows_the_entry(facing, repo):
    user = facing(concurrent_edit)
    (entry,) = repo.view().entries
    edit(repo.file(entry), "of the proxy.", "of the proxy.\n\nAsk before changing it.")
    user.until(lambda: "Ask before" in user.front.text.text)
    user.until(user.front.save.isEnabled)
    user.press("Ctrl+Return")
    assert told(repo) == ["The shop is on port 81 of the proxy.\n\nAsk before changing it."]


def test_a_draft_outlives_its_conflict_as_a_new_entry(facing, repo):
    user = facing(contradiction)
    user.press("M")
    user.type("My words.", into=user.front.text)
    repo.delete(*repo.view().entries)
    user.until(lambda: "This conflict is over" in user.reads())
    user.click("Save as a new entry")
    assert told(repo) == ["My words."]


def test_a_difference_in_a_links_target_is_shown(launch, repo):
    entry = repo.add("Docs", "Read [the guide](docs/guide.md) before anything else.")
    base = repo.get(entry).record.heads
    for name in "old", "new":
        repo.correct(entry, f"Read [the guide](docs/{name}.md) before anything else.", base=base)
    user = launch(repo.root, view="review")
    user.press("C", "Return")
    assert "(docs/old.md)" in user.reads()
    assert repo.actions()[-1] == "correct"
