"""Starting with no folder, as from a desktop's menu, and About."""

import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import QMenu, QPlainTextEdit

from memviz import __version__
from memviz.cli.main import main
from memviz.gui import app
from memviz.gui.dialogs import about
from memviz.store.error_log import error_log

# Prints the details of the first dialog to open, and leaves.
BROKEN_START = """
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QTextEdit
from memviz.cli.main import main
from memviz.gui import app, session

def read():
    if dialog := QApplication.activeModalWidget():
        print((dialog.findChild(QPlainTextEdit) or dialog.findChild(QTextEdit)).toPlainText())
        QApplication.exit()

def open_window(*arguments, real=app.open_window):
    QTimer(QApplication.instance(), interval=20, timeout=read).start()
    window = real(*arguments)
    window.session.jobs._worker.submit(int).result()  # The first job ends before the loop starts.
    return window

app.open_window = open_window
BROKEN = lambda *arguments, **options: 1 / 0
main()
"""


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


def test_a_folder_in_a_home_that_git_tracks_is_no_menu(monkeypatch, repo):
    started = []
    repo.write({"notes/a.txt": ""})
    monkeypatch.setattr(Path, "home", lambda: repo.root)
    monkeypatch.setattr(app, "run", started.append)
    monkeypatch.setattr(sys, "argv", ["memviz"])
    monkeypatch.chdir(repo.root / "notes")
    with pytest.raises(SystemExit):
        main()
    assert [start.folder for start in started] == [repo.root]


def test_a_screenshot_shows_the_folder_that_it_reports_on(monkeypatch, home):
    pictured = []
    monkeypatch.setattr(app, "take_screenshot", lambda start, _: pictured.append(start.folder))
    monkeypatch.setattr(sys, "argv", ["memviz", "--screenshot", "home.png"])
    monkeypatch.chdir(home)
    with pytest.raises(SystemExit):
        main()
    assert pictured == [home.resolve()]


@pytest.mark.parametrize("broken", ["app.Window", "session.Memory"])
def test_an_error_while_starting_is_shown_and_logged(repo, broken):
    command = [sys.executable, "-c", BROKEN_START.replace("BROKEN", broken), str(repo.root)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120)
    assert "ZeroDivisionError" in done.stdout
    assert "ZeroDivisionError" in error_log().read_text(encoding="utf-8")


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
