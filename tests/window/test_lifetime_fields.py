"""A note's or a core entry's line in the inspector, and its fields in the editor."""

from datetime import timedelta

from memviz.actions.conversations import end_conversation
from tests.window.notes import TALK, note, pass_time, pick


def write(user, title):
    user.press("Ctrl+N")
    editor = user.front
    for field, text in (editor.title, title), (editor.topic, "misc"), (editor.content, "So it is."):
        user.type(text, into=field)
    return editor


def test_the_inspector_counts_down_and_keeps_in_one_click(launch, repo, shop):
    freeze = note(repo, "Freeze")
    user = launch(repo.root, view="list", select=freeze)
    inspector = user.window.inspector
    assert "8 hours left" in user.reads(inspector)
    keep = user.buttons(inspector)["Keep for good"]
    pass_time(user, hours=5)
    user.until(lambda: "3 hours left" in user.reads(inspector))
    assert user.buttons(inspector)["Keep for good"] is keep
    user.click("Keep for good")
    assert repo.get(freeze).entry.lifetime is None
    assert "Keep for good" not in user.buttons(inspector)


def test_a_new_entry_can_be_a_note_or_core(user):
    write(user, "Freeze").lasts.setCurrentText("A note for a week")
    user.click("Save")
    assert timedelta(days=6) < user.session.selected[0].time_left <= timedelta(days=7)
    assert "Every agent is told this note" in user.reads(user.window.inspector)
    write(user, "Main").kind.setText("Core")
    user.click("Save")
    assert "Pinned" in user.reads(user.window.inspector)
    user.press("E")
    assert not user.front.lasts.isVisible()
    user.front.kind.clear()
    user.click("Save")
    assert user.session.selected[0].entry.kind == "knowledge"


def test_correcting_a_note_keeps_its_end_unless_it_is_given_another(launch, repo):
    freeze = note(repo, "Freeze", kind="task_state")
    before = repo.get(freeze).entry.lifetime
    user = launch(repo.root, view="list", select=freeze)
    user.press("E")
    user.type(" Until noon.")
    user.click("Save")
    assert repo.get(freeze).entry.lifetime == before
    user.press("E")
    user.front.lasts.setCurrentText("30 days from now")
    user.click("Save")
    served = repo.get(freeze)
    assert served.time_left > timedelta(days=29)
    assert (served.entry.kind, served.entry.lifetime.conversation) == ("task_state", TALK)


def test_a_note_that_ends_under_a_draft_comes_back_with_it(launch, repo):
    freeze = note(repo, "Freeze")
    user = launch(repo.root, view="list", select=freeze)
    user.press("E")
    user.type(" Until noon.")
    end_conversation(repo.memory, repo.memory.person(), TALK)
    user.until(lambda: "Saving brings it back" in user.reads())
    user.click("Save")
    assert user.session.entries[freeze].entry.content.endswith("Until noon.")


def test_an_offer_takes_no_other_verdict(launch, repo, shop):
    note(repo, "Freeze", importance=0.9)
    end_conversation(repo.memory, repo.memory.person(), TALK)
    user = launch(repo.root, view="review")
    pick(user, user.window.review.list, "Freeze")
    assert "Ended just now" in user.reads()
    assert "Deleted" not in user.reads()
    commands = user.window.commands
    refused = commands.confirm, commands.correct, commands.delete, commands.link, commands.open_file
    assert not any(action.isEnabled() for action in refused)
