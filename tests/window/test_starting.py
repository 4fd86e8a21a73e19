"""Starting with no folder, as from a desktop's menu, and About."""

import sys

import pytest
from PySide6.QtWidgets import QMenu, QPlainTextEdit

from memviz import __version__
from memviz.cli.main import main
from memviz.gui import app
from memviz.gui.dialogs import about


def test_the_first_start_asks_for_a_repository(launch):
    user = launch(None)
    assert "Welcome to memviz" in user.reads()
    user.click("Try the demo")
    user.until(lambda: user.session.entries)


def test_every_menu_item_is_safe_with_no_repository(launch):
    user = launch(None)
    menus = [QMenu.menuInAction(action) for action in user.window.menuBar().actions()]
    leaving = "&Quit", "Open the &Demo"
    for action in (action for menu in menus for action in menu.actions()):
        if action.isEnabled() and action.text() not in leaving:
            action.trigger()
            user.wait()
            if user.front is not user.window:
                user.front.reject()
    assert user.session.blank


def test_a_later_start_reopens_the_last_repository(launch, user, repo):
    assert launch(None).session.folder == repo.root


@pytest.mark.parametrize(
    ("where", "arguments", "resumes"),
    [("home", [], True), ("home", ["open"], True), ("home", ["."], False), ("repo", [], False)],
)
def test_only_a_start_in_no_project_resumes(monkeypatch, home, repo, where, arguments, resumes):
    started, folder = [], {"home": home.resolve(), "repo": repo.root}[where]
    monkeypatch.setattr(app, "run", started.append)
    monkeypatch.setattr(sys, "argv", ["memviz", *arguments])
    monkeypatch.chdir(folder)
    with pytest.raises(SystemExit):
        main()
    assert [start.folder for start in started] == [None if resumes else folder]


def test_about_gives_the_version(user):
    user.menu("Help", "About")
    assert f"memviz {__version__}" in user.reads()
    assert list(user.buttons()) == ["Close"]


def test_about_shows_an_installers_licences(user, tmp_path, monkeypatch):
    notices = tmp_path / "notices.txt"
    notices.write_text("Copyright © its authors", encoding="utf-8")
    monkeypatch.setattr(about, "NOTICES", notices)
    user.menu("Help", "About")
    user.click("Third-party licences")
    assert user.front.findChild(QPlainTextEdit).toPlainText() == "Copyright © its authors"
