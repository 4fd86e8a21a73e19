"""The page of live conversations, with the official client on the window's endpoint."""

import pytest

from tests.window.notes import agent_on, note, pass_time, pick, titles


@pytest.fixture
def user(launch, repo):
    user = launch(repo.root, serve=True)
    user.press("Ctrl+7")
    return user


def record(agent, kind, title, **more):
    agent("session", action="record", type=kind, title=title, content=f"{title} text.", **more)


def test_notes_come_and_go_live_and_the_selection_holds(user):
    page = user.window.conversations
    assert "No conversation is going on" in user.reads()
    with agent_on(user, "first") as first, agent_on(user, "second") as second:
        record(first, "variable", "Port")
        user.until(lambda: titles(page.notes) == ["Port"])
        pick(user, page.notes, "Port")
        record(second, "state", "Plan")
        first("session", action="open", scope="probe")
        record(first, "variable", "Scratch")
        user.until(lambda: len(page.list.rows) == 2 and titles(page.notes) == ["Port", "Scratch"])
        assert "Port text." in user.reads(page)
        assert page.notes.rows[0].detail.startswith("Ephemeral · 2")
        pick(user, page.notes, "Scratch")
        first("session", action="end", scope="probe")
        user.until(lambda: titles(page.notes) == ["Port"])
        assert not user.window.keeping.keep.isEnabled()
        pick(user, page.list, "second")
        assert titles(page.notes) == ["Plan"]


def test_an_ephemeral_note_is_kept_even_where_there_is_no_memory_yet(user, repo):
    page = user.window.conversations
    with agent_on(user) as agent:
        record(agent, "variable", "Port")
        user.until(lambda: page.notes.rows)
        pick(user, page.notes, "Port")
        user.click("Keep for good")
    (kept,) = repo.view().entries.values()
    assert (kept.entry.content, kept.entry.lifetime, kept.confirmed) == ("Port text.", None, True)
    assert "No conversation is going on" in user.reads()


def test_an_ephemeral_note_leaves_on_time(user):
    page = user.window.conversations
    with agent_on(user) as agent:
        record(agent, "variable", "Port", ttl=3600)
        record(agent, "variable", "Host")
        user.until(lambda: len(page.notes.rows) == 2)
        pass_time(user, hours=2)
        user.until(lambda: titles(page.notes) == ["Host"])


def test_ending_asks_first_for_what_undo_cannot_bring_back(user):
    page = user.window.conversations
    with agent_on(user) as agent:
        record(agent, "state", "Plan")
        record(agent, "variable", "Port")
        user.until(lambda: len(page.notes.rows) == 2)
        user.click("End conversation")
        assert "1 ephemeral note" in user.reads()
        user.click("Cancel")
        assert len(agent("session", action="get")["notes"]) == 2
        user.click("End conversation")
        user.click("End")
        assert agent("session", action="get")["notes"] == []
        user.click("Undo")
        assert titles(page.notes) == ["Plan"]
        user.click("End conversation")
        assert "No conversation is going on" in user.reads()


def test_the_search_narrows_the_notes_and_the_sidebar_leads_here(launch, repo):
    note(repo, "Freeze")
    note(repo, "Owner", "Billing owns the ledger.")
    user = launch(repo.root)
    user.sidebar("Conversations")
    user.press("Ctrl+K")
    user.type("ledger")
    user.until(lambda: titles(user.window.conversations.notes) == ["Owner"])
    user.type("s of none")
    user.until(lambda: "No note matches" in user.reads())
