"""The page that stands in for an empty window, from the keyboard."""

import pytest
from PySide6.QtWidgets import QApplication, QFileDialog


def focused():
    return QApplication.focusWidget().text()


@pytest.mark.parametrize("key", ["Return", "Space"])
def test_one_key_asks_for_a_repository_at_the_first_start(launch, key):
    user = launch(None)
    assert focused() == "Open a repository…"
    user.press(key)
    assert isinstance(user.front, QFileDialog)


def test_return_presses_the_button_that_has_the_focus(launch):
    user = launch(None)
    user.press("Tab")
    user.session.status_changed.emit()
    assert focused() == "Try the demo"
    user.press("Return")
    user.until(lambda: user.session.entries)


def test_the_focus_follows_the_page_as_it_changes(launch, tmp_path):
    user = launch(None)
    user.session.open(tmp_path / "gone")
    user.wait()
    assert focused() == "Try again"
    user.press("Return")
    assert focused() == "Try again"


def test_a_repository_with_no_memory_has_the_focus_on_its_page(launch, repo):
    user = launch(repo.root)
    assert QApplication.focusWidget() is user.window.welcome
    user.press("Tab")
    assert user.window.welcome.isAncestorOf(QApplication.focusWidget())


def test_a_new_page_leaves_the_focus_where_the_user_has_put_it(launch, tmp_path):
    user = launch(None)
    elsewhere = user.buttons()["Repository"]
    elsewhere.setFocus()
    user.session.open(tmp_path / "gone")
    user.wait()
    assert "could not be opened" in user.reads()
    assert elsewhere.hasFocus()
