"""The Access dialog, refusals in Activity, and the preview of one agent's view."""

from concurrent.futures import ThreadPoolExecutor

import anyio
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox, QLineEdit

from memviz.actions.access import set_rule
from memviz.actions.usage import note_call
from memviz.model.access import Level, Rule
from memviz.server.app import build_server
from memviz.store.access import AccessFile
from memviz.store.access_log import Effect
from tests.server.agent import Agent


def saved(repo):
    return AccessFile(repo.memory.checkout).read()


def find(within, kind, name):
    (found,) = (
        w for w in within.findChildren(kind) if w.isVisible() and w.accessibleName() == name
    )
    return found


def test_rules_are_added_changed_and_removed(user, repo):
    note_call(repo.memory, "<b>cursor</b>", "memory_stats", Effect.READ)
    user.menu("Agents", "Access")
    dialog = user.front
    assert [row.title for row in dialog.agents.rows] == ["Every agent", "<b>cursor</b>"]
    user.press("Down")
    user.type("a//b", dialog.topic)
    user.click("Add rule")
    assert "is not a topic" in user.reads()
    assert not saved(repo).rules
    user.type("vault", dialog.topic)
    user.press("Return")
    assert saved(repo).rules == [Rule("<b>cursor</b>", "vault", Level.READ)]
    QTest.keyClick(find(dialog, QComboBox, "Level for vault"), Qt.Key.Key_Up)
    user.wait()
    assert saved(repo).rules == [Rule("<b>cursor</b>", "vault", Level.NONE)]
    user.click("Remove the rule for vault")
    assert not saved(repo).rules


def test_a_new_agent_gets_a_token_which_is_replaced_and_revoked(user, repo):
    user.menu("Agents", "Access")
    user.type("reviewer", user.front.name)
    user.press("Return")
    user.click("Make and copy a token")
    first = QApplication.clipboard().text()
    assert saved(repo).holder_of(first) == "reviewer"
    assert first not in user.reads()
    user.click("Replace…")
    user.click("Cancel")
    assert saved(repo).holder_of(first)
    user.click("Replace…")
    user.click("Replace")
    assert saved(repo).holder_of(QApplication.clipboard().text())
    assert not saved(repo).holder_of(first)
    user.click("Revoke…")
    user.click("Revoke")
    assert not saved(repo).tokens


def test_connect_hands_out_an_agents_own_token(user, repo):
    user.menu("Agents", "Connect an Agent")
    user.front.clients.setCurrentRow(user.front.clients.count() - 1)
    user.wait()
    user.type("reviewer", find(user.front, QLineEdit, "The agent's name"))
    for news in "Copied the token of reviewer", "has a token":
        user.click("Copy its own token")
        user.until(lambda news=news: news in user.reads())
        assert saved(repo).holder_of(QApplication.clipboard().text()) == "reviewer"


def test_activity_gives_the_reason_for_a_refusal_and_words_for_notes(user, repo, shop):
    set_rule(repo.memory, "bot", "gotchas", Level.NONE)

    async def work():
        bot = Agent(build_server(repo.memory))
        async with bot.client:
            await bot.refusal("correct", id=shop["Cache"], correction="No.")
            await bot.call("session", action="open")
            await bot.call("session", action="record", type="step", content="Think.")
            await bot.call("session", action="summarize")
            await bot.call("session", action="end")

    user.menu("Agents", "Activity")
    with ThreadPoolExecutor() as pool:
        pool.submit(anyio.run, work).result()
    user.until(lambda: len(user.activity) == 5)
    assert user.activity[::-1] == [
        ["Correction", "bot", "Refused: No access to gotchas.", ""],
        ["Notes", "bot", "Opened a conversation", ""],
        ["Notes", "bot", "Wrote an ephemeral note", ""],
        ["Notes", "bot", "Read a summary of its notes", ""],
        ["Notes", "bot", "Ended its conversation", ""],
    ]


def test_the_preview_shows_one_agents_view(user, repo):
    user.menu("Agents", "Preview the Briefing")
    pane, preview = user.window.side.told, user.window.preview
    assert not pane.agent.isVisible()
    user.menu("Agents", "Access")
    user.type("bot", user.front.name)
    user.press("Return")
    user.type("Gotchas", user.front.topic)
    user.front.level.setCurrentText("No access")
    user.click("Add rule")
    user.click("Close")
    assert pane.agent.isVisible()
    assert pane.agent.width() > pane.agent.fontMetrics().horizontalAdvance("As any other agent")
    assert "Keys ignore case" in preview.reply.text
    QTest.keyClick(pane.agent, Qt.Key.Key_Down)
    user.wait()
    assert pane.agent.currentText() == "As bot"
    assert "Keys ignore case" not in preview.reply.text


def test_damaged_rules_are_named_in_the_dialog_and_the_preview(user, repo):
    set_rule(repo.memory, "bot", "*", Level.READ)
    AccessFile(repo.memory.checkout).path.write_text("{")
    for item in "Preview the Briefing", "Access":
        user.menu("Agents", item)
        assert "The access rules are damaged" in user.reads()
    assert not user.front.topic.isEnabled()
