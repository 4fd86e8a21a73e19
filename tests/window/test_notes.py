"""Layers, kinds and time left; keeping notes, and consolidating them."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMenu

from memviz.actions.conversations import end_conversation, promote
from memviz.model.errors import Refusal
from tests.window.notes import TALK, note, pass_time, pick, titles
from tests.window.user import CTRL


def sidebar(user):
    return [row.text for row in user.window.sidebar.rows]


def pills(user, title):
    index = user.table.rows.index(user.rows.index(title), 0)
    return index.data(Qt.ItemDataRole.AccessibleDescriptionRole)


@pytest.fixture
def offered(launch, repo):
    """In Review, with two offers and no other entry."""
    note(repo, "Freeze", importance=0.9)
    note(repo, "Owner", "Billing owns the ledger.", importance=0.8)
    note(repo, "Chatter", "Nothing much.")
    end_conversation(repo.memory, repo.memory.person(), TALK)
    return launch(repo.root, view="review")


def test_filters_appear_with_a_second_value_and_stay_while_chosen(user, repo):
    repo.store("Checkpoint: main", "Half done.", "recent-work", kind="checkpoint")
    user.until(lambda: len(user.session.entries) == 5)
    assert not {"Layer", "Kind", "Conversations"} & set(sidebar(user))
    note(repo, "Freeze", kind="task_state")
    user.until(lambda: "Layer" in sidebar(user))
    user.press("Ctrl+2")
    user.sidebar("Contextual")
    assert user.rows == ["Freeze"]
    user.sidebar("Contextual")
    user.sidebar("Task state")
    assert user.rows == ["Freeze"]
    user.click_row("Freeze")
    user.press("Del")
    assert "Layer" not in sidebar(user)
    user.sidebar("Task state")
    assert "Kind" not in sidebar(user)


def test_time_left_runs_down_and_the_note_leaves_with_no_file_changing(launch, repo, shop):
    freeze = note(repo, "Freeze")
    repo.add("Main", "Never push to main.", kind="core")
    repo.store("Plain", "Tabs are spaces.")
    repo.add("Diary", "Leaving in May.", private=True)
    user = launch(repo.root, view="list")
    shown = [pills(user, title) for title in ("Freeze", "Main", "Plain", "Diary")]
    assert shown == ["8 hours left", "Pinned", None, "Private"]
    pass_time(user, hours=5)
    assert pills(user, "Freeze") == "3 hours left"
    pass_time(user, hours=4)
    user.until(lambda: freeze in user.session.trash)
    assert "Freeze" not in user.rows


def test_one_key_promotes_only_the_notes_and_undo_takes_it_back(launch, repo, shop):
    freeze = note(repo, "Freeze")
    user = launch(repo.root, view="list")
    user.click_row("Money")
    assert not user.window.keeping.keep.isEnabled()
    user.click_row("Freeze", CTRL)
    user.press("K")
    assert "Kept “Freeze”" in user.reads()
    assert repo.get(freeze).entry.lifetime is None
    assert not repo.get(shop["Money"]).confirmed
    user.press("Ctrl+Z")
    assert repo.get(freeze).entry.lifetime.conversation == TALK


def test_a_note_that_changed_after_it_was_read_is_not_promoted(repo):
    freeze = note(repo, "Freeze")
    seen = {freeze: repo.get(freeze).entry}
    note(repo, "Freeze", "Staging is open.")
    with pytest.raises(Refusal, match="changed just now"):
        promote(repo.memory, seen, seen=seen)


def test_offers_are_kept_or_let_go_in_review(offered, repo):
    user, queue = offered, offered.window.review.list
    assert titles(queue) == ["Freeze", "Owner"]
    assert "Is this note worth keeping?" in user.reads()
    assert set(user.buttons(user.window.review.desk)) == {"Keep", "Let go", "Later"}
    user.click("Keep")
    user.press("G")
    assert "Nothing to review" in user.reads()
    assert [served.entry.title for served in repo.view().entries.values()] == ["Freeze"]
    user.press("Ctrl+Z")
    assert titles(queue) == ["Owner"]


def test_several_offers_take_one_verdict(offered, repo):
    pick(offered, offered.window.review.list, "Owner", CTRL)
    assert "One verdict for 2 entries" in offered.reads()
    assert "conflict" not in offered.reads()
    offered.press("K")
    assert len(repo.view().entries) == 2


def test_consolidating_shows_the_groups_and_writes_those_that_are_ticked(launch, repo):
    note(repo, "Retry", "The payment retry loop doubles its delay.")
    note(repo, "Jitter", "The payment retry loop adds jitter to its delay.")
    note(repo, "Fonts", "Invoice fonts are embedded in the PDF.")
    note(repo, "Logo", "Invoice logos are embedded in the PDF.")
    user = launch(repo.root)
    user.menu("Memory", "Consolidate Notes")
    assert "Links to Retry, Jitter" in user.reads()
    assert "Consolidate 2 groups" in user.buttons()
    assert len(repo.view().entries) == 4
    (fonts,) = (tick for name, tick in user.buttons().items() if name.startswith(("Fonts", "Logo")))
    fonts.click()
    user.click("Consolidate 1 group")
    (trace,) = (s for s in repo.view().entries.values() if s.entry.kind == "memory_trace")
    assert "jitter" in trace.entry.content
    assert user.session.selection == (trace.id,)
    user.click("Undo")
    assert len(repo.view().entries) == 4


@pytest.mark.parametrize(
    ("since", "until", "told"),
    [("soon", "", "soon"), ("1h", "2h", "ends before it begins"), ("9d", "8d", "No notes")],
)
def test_a_span_with_nothing_to_consolidate_says_why(launch, repo, since, until, told):
    note(repo, "Retry", "The payment retry loop doubles its delay.")
    note(repo, "Jitter", "The payment retry loop adds jitter to its delay.")
    user = launch(repo.root)
    user.menu("Memory", "Consolidate Notes")
    user.front.span.setCurrentText("Another span")
    user.type(since, into=user.front.since)
    user.type(until, into=user.front.until)
    user.wait()
    assert told in user.reads()
    assert not user.buttons()["Consolidate"].isEnabled()


def test_the_menus_speak_of_notes_only_once_there_is_one(user, repo):
    def listed():
        menus = (QMenu.menuInAction(menu) for menu in user.window.menuBar().actions())
        return {
            a.text().replace("&", "") for menu in menus for a in menu.actions() if a.isVisible()
        }

    for_notes = {"Keep for Good", "Let Go", "End Conversation", "Consolidate Notes…"}
    assert not for_notes & listed()
    note(repo, "Freeze")
    user.until(lambda: for_notes <= listed())
