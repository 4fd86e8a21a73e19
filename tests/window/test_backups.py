"""Backing up and restoring, in the window."""

from PySide6.QtWidgets import QFileDialog

from memviz.actions import daily
from memviz.actions.backing_up import back_up, list_backups
from tests.backups import lose_store


def test_back_up_now_says_what_it_did(user, repo):
    user.menu("Memory", "Back Up Now")
    assert "Backed up 4 entries" in user.reads()
    user.menu("Memory", "Back Up Now")
    assert "Nothing has changed" in user.reads()
    assert len(list_backups(repo.memory)) == 1


def test_a_lost_memory_is_restored_from_the_list(launch, repo, shop):
    back_up(repo.memory)
    lose_store(repo)
    user = launch(repo.root)
    user.menu("Memory", "Backups")
    assert "Made by you · 4 entries" in user.front.list.rows[0].detail
    user.click("Restore")
    assert "Restored 4 revisions of 4 entries" in user.reads()
    assert set(user.session.entries) == set(shop.values())


def test_a_damaged_backup_is_marked_and_a_file_that_is_none_is_refused(user, repo):
    user.menu("Memory", "Backups")
    dialog = user.front
    assert "no backups yet" in user.reads()
    user.click("Back up now")
    assert user.buttons()["Restore"].isEnabled()
    list_backups(repo.memory)[0].path.write_text("gone")
    user.click("Back up now")
    assert "Cannot be read" in dialog.list.rows[1].detail
    assert not user.buttons()["Restore"].isEnabled()

    user.click("Restore from a file…")
    chooser = dialog.findChild(QFileDialog)
    chooser.fileSelected.emit(str(repo.root / "README.md"))
    chooser.reject()
    user.wait()
    assert "not a memviz backup" in user.reads(dialog)


def test_the_window_makes_the_daily_backup(launch, repo, shop, monkeypatch):
    monkeypatch.setattr(daily, "FIRST_LOOK", 0)
    user = launch(repo.root)
    user.until(lambda: [one.daily for one in list_backups(repo.memory)] == [True])
