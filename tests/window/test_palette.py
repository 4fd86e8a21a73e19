"""The command palette and the sheet of shortcuts."""

from collections import Counter
from itertools import pairwise

from PySide6.QtTest import QTest

from memviz.gui.catalogue import catalogue
from memviz.gui.session import Page
from memviz.gui.theme import theme
from tests.window.user import LEFT, PLAIN


def find(user, words):
    user.press("Ctrl+P")
    user.type(words)
    return [command.name for command in user.front.found]


def test_a_command_is_found_and_run_by_keys_alone(user, repo, shop):
    user.click_node(shop["Money"])
    assert find(user, "CONF")[:3] == ["Conflicts", "Confidence", "Confirm"]
    user.press("Down", "Down", "Return")
    assert user.front is user.window
    assert repo.get(shop["Money"]).confirmed
    assert find(user, "undo") == ["Undo Confirm “Money”"]
    user.press("Esc")
    assert repo.get(shop["Money"]).confirmed


def test_it_has_a_second_key(user):
    user.press("Ctrl+Shift+P")
    user.type("unpin")
    assert ("Unpin All", "") in [(one.name, one.keys) for one in user.front.found]


def test_it_searches_submenus_and_tips_and_takes_a_click(user):
    assert find(user, "dark theme") == ["Dark"]
    rows = user.front.list
    QTest.mouseClick(rows.viewport(), LEFT, PLAIN, rows.visualItemRect(rows.item(0)).center())
    user.wait()
    assert theme().dark
    assert find(user, "still true") == ["Confirm"]


def test_the_focus_goes_where_the_command_puts_it(user):
    find(user, "search")
    user.press("Return")
    assert user.window.topbar.search.hasFocus()
    find(user, "new entry")
    user.press("Return")
    assert user.front.windowTitle().lower() == "new entry"


def test_return_runs_nothing_that_is_unavailable_hidden_or_absent(user):
    user.menu("Help", "Commands")
    for words, hint in (
        ("delete", "Not available now"),
        ("end conversation", "No command"),
        ("<b>&", "No command"),
    ):
        user.type(words, user.front.words)
        user.press("Return")
        assert hint in user.reads()
    assert user.session.page is Page.GRAPH


def test_the_sheet_has_every_key_of_the_menus_and_no_entrys_words(user, shop):
    user.click_node(shop["Money"])
    user.press("C", "F1")
    lines = user.reads().splitlines()
    keyed = [command for command in catalogue(user.window.menuBar()) if command.keys]
    assert {command.keys for command in keyed} <= set(lines)
    assert {"F6", "Ctrl+Shift+P", "Alt+Down", "Shift+Arrows", "PgUp", "P"} <= set(lines)
    assert ("Use the suggestion, or resolve", "Enter") in pairwise(lines)
    assert {("Undo", "Ctrl+Z"), ("Keep for Good", "K")} <= set(pairwise(lines))
    assert "Money" not in user.reads()


def test_no_two_commands_share_a_key(user):
    actions = {command.action for command in catalogue(user.window.menuBar())}
    keys = Counter(key for action in actions for key in {k.toString() for k in action.shortcuts()})
    assert [key for key, times in keys.items() if times > 1] == []
