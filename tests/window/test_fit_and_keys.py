"""Every page and dialog fits a small screen, and serves a keyboard and a screen reader."""

import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QAccessible
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QFileDialog,
    QLabel,
    QMenu,
    QPushButton,
    QScrollArea,
    QTabWidget,
    QWidget,
)

from memviz.actions.demo import build_demo
from memviz.gui.session import Page
from memviz.gui.tabbing import tab_stops
from memviz.gui.widgets import Badge, Elided
from tests.team import sync
from tests.window.team import open_on

ROOM = QSize(1272, 676)
"""What a frame leaves of 1280×720."""


def describe(widget):
    return f"{type(widget).__name__} “{widget.accessibleName() or widget.property('text') or ''}”"


def is_clipped(widget):
    if isinstance(widget, QLabel) and widget.wordWrap():
        return widget.height() < widget.heightForWidth(widget.width())
    if isinstance(widget, QScrollArea):
        return widget.widget().width() > widget.viewport().width()
    needs = widget.minimumSizeHint()
    return not isinstance(widget, Elided) and (
        widget.width() < needs.width() or widget.height() < needs.height()
    )


def settle(user):
    """Wrapped text takes a few rounds of layout to find its height."""
    before, now = None, []
    while now != before:
        user.wait()
        before, now = now, [one.geometry() for one in user.front.findChildren(QWidget)]


def look_over(user, name):
    front = user.front
    front.resize(front.size().boundedTo(ROOM))
    settle(user)
    if front.size().boundedTo(ROOM) != front.size():
        yield f"{name} needs {front.width()}×{front.height()}"
    for kind in QLabel, QPushButton, QCheckBox, QScrollArea:
        for one in front.findChildren(kind):
            if one.isVisible() and is_clipped(one):
                yield f"{name} clips {describe(one)}"
    stops, reached = tab_stops(front), set()
    for one in stops:
        if not QAccessible.queryAccessibleInterface(one).text(QAccessible.Text.Name):
            yield f"{name} does not name {describe(one)}"
        user.press("Tab", wait=False)
        reached.add(QApplication.focusWidget())
    buttons = [b for b in front.findChildren(QPushButton) if b.isVisible() and b.isEnabled()]
    for one in {*stops, *buttons} - reached:
        yield f"{name}: Tab does not reach {describe(one)}"


def look_over_dialog(user, name):
    dialog = user.front
    assert dialog is not user.window, f"{name} opens a dialog"
    if not isinstance(dialog, QFileDialog):
        tabs = dialog.findChild(QTabWidget)
        for at in range(tabs.count() if tabs else 1):
            if tabs:
                tabs.setCurrentIndex(at)
            yield from look_over(user, f"{name} {tabs.tabText(at)}" if tabs else name)
    user.press("Esc")
    assert user.front is not dialog, f"Esc closes {name}"


def asking_actions(user):
    for menu in map(QMenu.menuInAction, user.window.menuBar().actions()):
        for action in menu.actions():
            if action.text().endswith("…") and action.isEnabled() and action.isVisible():
                yield action


@pytest.fixture
def demo(launch, tmp_path):
    user = launch(build_demo(tmp_path / "shop"))
    user.window.resize(ROOM)
    titles = {served.entry.title: served.id for served in user.session.entries.values()}
    user.session.select([titles["Charge retries"]])
    user.wait()
    return user


def test_the_pages_and_whatever_the_menus_open(demo):
    faults, opened, selection = [], 0, demo.session.selection
    for action in asking_actions(demo):
        action.trigger()
        demo.wait()
        faults += look_over_dialog(demo, action.iconText())
        opened += 1
    assert opened > 15

    demo.press("Ctrl+4", "Return")
    for _ in demo.session.conflicts:
        faults += look_over(demo, demo.front.headline.text())
        demo.press("M")
        faults += look_over(demo, f"{demo.front.headline.text()}, written anew")
        demo.front.setFocus()
        demo.press("N")
    demo.press("Esc")

    for page in Page:
        demo.session.turn_to(page)
        demo.session.select(selection)
        faults += look_over(demo, page)
    demo.press("Ctrl+1", "Ctrl+J", "Ctrl+B")
    faults += look_over(demo, "Activity and the briefing")
    assert faults == []


def test_the_teams_dialogs(launch, hub):
    north, south = hub.team("north", "south")
    south.add("Vans", "Vans leave at noon.")
    sync(south, north)
    user = open_on(launch, north)
    user.menu("Team", "Members")
    user.front.members.list.setFocus()
    user.press("End")
    faults = []
    for name in "Roll back", "Review and accept":
        user.click(name)
        faults += look_over_dialog(user, name)
        if name == "Roll back":
            user.click("Revoke")
    faults += look_over_dialog(user, "Team")
    assert faults == []


def test_tab_goes_down_the_first_run(launch, repo):
    repo.commit({"CLAUDE.md": "# Money\nAmounts are whole cents.\n"})
    user = launch(repo.root)
    user.window.resize(ROOM)
    user.until(lambda: any("Bring in" in name for name in user.buttons()))
    tops = []
    for _ in range(7):
        user.press("Tab")
        focused = QApplication.focusWidget()
        assert user.window.welcome.isAncestorOf(focused)
        tops.append(focused.mapToGlobal(focused.rect().center()).y())
    assert tops == sorted(tops)
    assert list(look_over(user, "The first run")) == []


def test_a_busy_status_bar_does_not_widen_the_window(demo):
    demo.window.resize(1100, ROOM.height())
    demo.press("F5")
    status = demo.window.status
    status.say_undoable("Kept “Provider timeout” and trashed “Slow provider calls”")
    status.task.setText("Checking entries against the code…")
    status.progress.show()
    settle(demo)
    assert demo.window.width() == 1100


def test_the_badges_of_a_selection_wrap_in_a_narrow_inspector(demo):
    inspector = demo.window.inspector
    demo.window.side.setFixedWidth(inspector.minimumWidth())
    demo.session.select(demo.session.entries)
    settle(demo)
    badges = [badge for badge in inspector.findChildren(Badge) if badge.isVisible()]
    assert len(badges) == 5
    for badge in badges:
        assert badge.visibleRegion().boundingRect().size() == badge.sizeHint()
