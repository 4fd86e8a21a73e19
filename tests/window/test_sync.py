import threading

import pytest
from PySide6.QtTest import QTest

from memviz.actions import sync as sync_action
from memviz.actions import watch_records
from memviz.actions.settings import set_setting
from memviz.actions.sync import past_runs
from memviz.sync.knowledge.triggers import Trigger
from tests.records import CACHE, POLICY, QUEUE, RECORDS, adr, pointers, sync
from tests.repository import Repository
from tests.window.user import LEFT

RETRY = adr(3, "Retry the charges", "A failed charge is tried again.")


@pytest.fixture
def user(launch, repo):
    repo.commit(RECORDS)
    return launch(repo.root)


@pytest.fixture
def held(monkeypatch):
    """Holds a real sync back, `before` or `after` its work, as a slow network or disk would."""
    real, reached, released = sync_action.sync, threading.Event(), threading.Event()

    def hold(moment):
        def slow(memory, options, progress):
            def pause(now):
                if now == moment and not options.dry_run:
                    reached.set()
                    assert released.wait(20)

            pause("before")
            result = real(memory, options, progress)
            pause("after")
            return result

        monkeypatch.setattr(sync_action, "sync", slow)
        return reached, released

    yield hold
    released.set()


def button(user):
    return user.buttons(user.window.topbar)["Sync"]


def click_sync(user):
    user.click("Sync", user.window.topbar)


def said(user):
    return user.window.status.message.text()


def test_a_click_on_sync_makes_the_pointers_and_undo_takes_them_back(user, repo):
    assert button(user).pill == "3"
    assert not (repo.root / ".memory").exists()

    click_sync(user)

    assert set(pointers(repo)) == {QUEUE, CACHE, POLICY}
    assert said(user) == "3 added"
    assert button(user).pill == ""
    assert "Synced just now" in user.reads(user.window.status)

    user.click("Undo", user.window.status)

    assert pointers(repo) == {}
    assert button(user).pill == "3"
    assert "Synced" not in user.reads(user.window.status)


def test_the_empty_window_offers_the_records(user, repo):
    assert "3 records" in user.reads()
    user.click("Bring in")

    assert user.window.graph.isVisible()
    user.press("F6")
    assert said(user) == "Up to date"
    assert "Undo" not in user.buttons(user.window.status)


def test_the_count_follows_records_and_branches(user, repo):
    click_sync(user)
    repo.git("checkout", "-q", "-b", "idea")

    repo.write(RETRY)
    user.until(lambda: button(user).pill == "1")
    repo.write(adr(1, "Queue the orders", "Orders wait in two queues."))
    user.until(lambda: button(user).pill == "2")
    (repo.root / CACHE).unlink()
    repo.git("add", "docs")
    repo.git("commit", "-q", "-m", "Rethink")
    user.until(lambda: button(user).pill == "3")
    assert button(user).accessibleDescription() == "1 to add, 1 to update, 1 to delete"

    repo.git("checkout", "-q", "-")
    user.until(lambda: button(user).pill == "")


def test_a_slow_sync_holds_up_no_verdict_and_can_be_cancelled(launch, repo, held):
    repo.commit(RECORDS)
    entry = repo.store("Money", "Amounts are cents.")
    user, (reached, released) = launch(repo.root, select=entry), held("before")
    QTest.mouseClick(button(user), LEFT)
    user.until(lambda: reached.is_set() and user.window.status.cancel.isVisible())

    user.press("C", wait=False)
    user.until(lambda: user.session.entries[entry].confirmed)
    QTest.mouseClick(user.window.status.cancel, LEFT)
    released.set()
    user.wait()

    assert pointers(repo) == {}
    assert "cancelled" in said(user)
    assert button(user).isEnabled()


@pytest.mark.parametrize("view", ["graph", "list", "review"])
def test_escape_cancels_a_sync_as_the_menu_does(launch, repo, held, view):
    repo.commit(RECORDS)
    repo.store("Money", "Amounts are cents.")
    user, (reached, released) = launch(repo.root, view=view), held("before")
    user.press("F6", wait=False)
    user.until(reached.is_set)

    user.press("Esc", wait=False)
    released.set()
    user.wait()

    assert pointers(repo) == {}
    assert "cancelled" in said(user)
    assert not user.window.sync.cancel.isEnabled()


def test_a_cancel_that_comes_too_late_leaves_the_sync_to_undo(user, repo, held):
    reached, released = held("after")
    QTest.mouseClick(button(user), LEFT)
    user.until(lambda: reached.is_set() and user.window.status.cancel.isVisible())
    QTest.mouseClick(user.window.status.cancel, LEFT)
    released.set()
    user.wait()

    assert said(user) == "3 added"
    user.press("Ctrl+Z")
    assert pointers(repo) == {}


def test_a_sync_that_wrote_as_the_window_closed_is_undone_from_the_history(
    user, launch, repo, held
):
    reached, released = held("after")
    QTest.mouseClick(button(user), LEFT)
    assert reached.wait(20)
    released.set()
    user.until(user.window.close)

    user = launch(repo.root)
    user.menu("Memory", "Sync History")
    assert "1 sync so far" in user.reads()
    assert [row.title for row in user.front.view.list.rows] == [
        "Queue the orders",
        "Cache the prices",
        "One engine",
    ]
    user.click("Undo the last sync")

    assert pointers(repo) == {}
    user.menu("Memory", "Sync History")
    assert not user.buttons()["Undo the last sync"].isEnabled()


def test_a_failure_is_named_and_can_be_tried_again(user, repo):
    repo.write({CACHE: b"\0\1"})
    click_sync(user)

    assert said(user) == "2 added, 1 failed"
    assert f"Not everything was synced. {CACHE}: It is not a text file" in user.reads()
    user.click("Details", user.window.status)
    assert f"{CACHE}: It is not a text file" in user.reads()
    user.click("Close")

    repo.write(RECORDS)
    user.click("Try again")
    assert said(user) == "1 added"
    assert "Try again" not in user.buttons()


def test_the_menu_leads_to_the_sync_settings(user):
    user.menu("Memory", "Sync Settings")

    assert "Sync" in user.front.tabs.tabText(user.front.tabs.currentIndex())


def test_damaged_settings_are_named(launch, repo):
    repo.commit(RECORDS)
    repo.store("Money", "Amounts are cents.")
    repo.write({".memory/config.toml": "[sync"})
    user = launch(repo.root)
    assert button(user).pill == "!"

    click_sync(user)

    assert "The sync failed. Nothing was synced, since config.toml is damaged" in user.reads()


def test_the_preview_narrows_a_sync_and_writes_nothing_itself(user, repo):
    user.menu("Memory", "Preview Sync")
    dialog = user.front
    assert "3 to add" in user.reads()

    dialog.types.setFocus()
    user.press("Down", "Down")
    assert [row.detail for row in dialog.view.list.rows] == [f"To add · {POLICY}"]
    dialog.layers.setFocus()
    user.press("Down")
    assert "No record matches" in user.reads()
    user.press("Up")
    assert not (repo.root / ".memory").exists()

    dialog.force.click()
    user.click("Sync")
    assert set(pointers(repo)) == {POLICY}
    assert button(user).pill == "2"


def test_an_automatic_sync_only_offers_the_dialog(launch, repo):
    repo.commit(RECORDS)
    sync(repo)
    repo.correct(pointers(repo)[QUEUE].id, "Orders wait, mostly.")
    set_setting(repo.memory, "sync.auto", "true")
    user = launch(repo.root)
    assert said(user) == "3 entries"

    repo.write(adr(1, "Queue the orders", "Orders wait in two queues."))
    user.until(lambda: said(user) == "Synced automatically: 1 needs you")

    assert user.front is user.window
    assert past_runs(repo.memory)[0].trigger is Trigger.EVENT
    user.click("Resolve…", user.window.status)
    assert "Keep mine, side 1" in user.buttons()


def test_an_undone_sync_is_not_redone_until_a_record_changes(launch, repo):
    repo.commit(RECORDS)
    sync(repo)
    set_setting(repo.memory, "sync.auto", "true")
    repo.write(RETRY)
    user = launch(repo.root)
    assert said(user) == "Synced automatically: 1 added"
    user.press("Ctrl+Z")

    repo.write(RETRY)
    user.window.sync.pending.clock.timeout.emit()
    user.wait()
    user.session.open(repo.root)
    user.wait()
    assert len(pointers(repo)) == 3

    repo.write(adr(3, "Retry the charges", "A failed charge is tried twice more."))
    user.until(lambda: len(user.session.entries) == 4)


def test_the_clock_starts_an_overdue_sync(launch, repo):
    repo.commit(RECORDS)
    repo.store("Money", "Amounts are cents.")
    set_setting(repo.memory, "sync.auto", "true")

    user = launch(repo.root)

    assert said(user) == "Synced automatically: 3 added"
    assert [run.trigger for run in past_runs(repo.memory)] == [Trigger.SCHEDULED]


def test_opening_another_repository_drops_a_sync_that_has_not_written(user, repo, held, tmp_path):
    other, (reached, released) = Repository(tmp_path / "other"), held("before")
    QTest.mouseClick(button(user), LEFT)
    assert reached.wait(20)

    user.session.open(other.root)
    released.set()
    user.wait()

    assert pointers(repo) == pointers(other) == {}
    assert (button(user).pill, said(user)) == ("", "0 entries")


def test_a_first_record_is_noticed_and_a_rewritten_copy_is_not(repo, monkeypatch):
    monkeypatch.setattr(watch_records, "RELIST_SECONDS", 0)
    watch = watch_records.RecordWatch(repo.memory)
    assert not watch.changed(())

    repo.write({"deep/down/adr/0001-first.md": "# First\n", "notes/plan.md": "# Plan\n"})
    assert watch.changed(())
    repo.write({"deep/down/adr/0001-first.md": "# First\n", "notes/plan.md": "# Other\n"})
    assert not watch.changed(())
    assert watch.changed(("notes",))
