"""The banner for a memory that is gone while a backup of it exists."""

import pytest

from memviz.actions.backing_up import back_up, list_backups
from memviz.disk import delete_folder
from tests.backups import lose_store


@pytest.fixture
def backed_up(repo, shop):
    back_up(repo.memory)


def test_it_restores_a_memory_that_went_while_the_window_was_open(backed_up, user, repo, shop):
    assert "is gone" not in user.reads()
    lose_store(repo)
    user.until(lambda: "holds 4 entries" in user.reads())
    assert not (repo.root / ".memory").exists()
    user.click("Restore")
    assert set(user.session.entries) == set(shop.values())
    assert user.window.status.message.text().startswith("Restored 4 revisions")
    assert "is gone" not in user.reads()


def test_starting_afresh_lasts_and_keeps_the_backup(backed_up, launch, repo):
    lose_store(repo)
    user = launch(repo.root)
    user.click("Start afresh")
    assert "is gone" not in user.reads()
    assert "The backups are kept" in user.reads()
    assert "is gone" not in launch(repo.root).reads()
    assert len(list_backups(repo.memory)) == 1


def test_a_backup_that_cannot_be_read_is_not_offered(backed_up, launch, repo):
    list_backups(repo.memory)[0].path.write_text("gone")
    lose_store(repo)
    assert "Restore" not in launch(repo.root).buttons()


def test_the_copy_in_git_is_offered_instead_while_there_is_one(backed_up, launch, repo):
    delete_folder(repo.root / ".memory")
    buttons = launch(repo.root).buttons()
    assert "Recover" in buttons
    assert "Restore" not in buttons
