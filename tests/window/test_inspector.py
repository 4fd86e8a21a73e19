import json
import sys

import pytest
from PySide6.QtWidgets import QScrollArea, QTextBrowser

from memviz.actions.settings import set_setting
from tests.window.user import formatted


def test_a_stale_entry_shows_the_diff_and_the_commit(user, repo, shop):
    user.click_node(shop["Retries"])
    text = user.reads(user.window.inspector)
    assert "−\t    MAX_RETRIES = 3" in text
    assert "+\t    MAX_RETRIES = 5" in text
    assert f"{repo.git('rev-parse', '--short=7', 'HEAD')} Retry more often" in text


def test_markdown_is_rendered_and_markup_stays_text(launch, repo):
    content = "Use **bold**. <img src='README.md'> <b>raw</b> ![picture](README.md)"
    user = launch(repo.root, select=repo.store("<i>Title</i> & more", content))
    text = user.reads(user.window.inspector)
    assert "Use bold. <img src='README.md'> <b>raw</b>" in text
    assert "<i>Title</i> & more" in text
    (view,) = user.window.inspector.findChildren(QTextBrowser)
    assert "<img" not in view.toHtml()


def test_an_image_is_named_and_a_task_gets_a_box(launch, repo):
    content = (
        "![<b>plan](a.png) ![](img/b%20c.png) [![build](c.svg)](https://ci.example)\n\n"
        "- [x] Done\n- [ ] **Due**\n- [y] Plain\n- `[x] code`"
    )
    user = launch(repo.root, select=repo.store("Plan", content))
    (view,) = user.window.inspector.findChildren(QTextBrowser)
    assert "<img" not in view.toHtml()
    assert {text: look.anchorHref() for text, look in formatted(view) if look.isAnchor()} == {
        "[Image: <b>plan]": "a.png",
        "[Image: b c.png]": "img/b%20c.png",
        "[Image: build]": "https://ci.example",
    }
    items = map(view.document().findBlockByNumber, range(1, 5))
    assert [(item.text().strip(), item.blockFormat().marker().name) for item in items] == [
        ("Done", "Checked"),
        ("Due", "Unchecked"),
        ("[y] Plain", "NoMarker"),
        ("[x] code", "NoMarker"),
    ]


@pytest.mark.parametrize("view", ["graph", "review"])
def test_another_theme_keeps_the_place_in_a_long_entry(launch, repo, shop, view):
    text = "`MAX_RETRIES` is 5.\n\n" + "\n\n".join(f"Paragraph {at}." for at in range(150))
    entry = repo.store("Long", text, sources=["payments/client.py"])
    repo.commit({"payments/client.py": "class Client:\n    MAX_RETRIES = 7\n"})
    user = launch(repo.root, view=view, select=entry, theme="light")
    user.qtbot.wait(300)
    areas = [area for area in user.window.findChildren(QScrollArea) if area.isVisible()]
    bar = max((area.verticalScrollBar() for area in areas), key=lambda bar: bar.maximum())
    bar.setValue(place := bar.maximum())
    user.menu("View", "Theme", "Dark")
    user.qtbot.wait(600)
    assert bar.value() == place > 1000


def test_a_source_opens_in_the_editor_at_the_change(user, repo, shop, tmp_path):
    script, record = tmp_path / "editor.py", tmp_path / "opened.json"
    script.write_text(f"import json, sys\njson.dump(sys.argv[1:], open({str(record)!r}, 'w'))")
    set_setting(repo.memory, "editor", f'"{sys.executable}" "{script}" {{file}} {{line}}')
    user.click_node(shop["Retries"])
    user.click("payments/client.py")
    user.until(lambda: record.exists() and record.read_text())
    assert json.loads(record.read_text()) == [str(repo.root / "payments/client.py"), "1"]


def test_an_editor_that_does_not_start_is_named(user, repo, shop):
    set_setting(repo.memory, "editor", "no-such-editor")
    user.click_node(shop["Retries"])
    user.click("payments/client.py")
    assert "“no-such-editor” did not start" in user.reads(user.window.banners)
    user.click("Dismiss")
    assert user.reads(user.window.banners) == ""


def test_links_are_added_followed_and_removed(user, repo, shop):
    def links():
        return [(link.type, link.target) for link in repo.get(shop["Cache"]).entry.links]

    user.click_node(shop["Cache"])
    user.click("Add link")
    user.front.kind.setFocus()
    user.type("gotcha")
    user.type("retr", user.front.search)
    user.press("Return")
    assert links() == [("gotcha_for", shop["Retries"])]

    user.click("gotcha for Retries")
    assert user.session.selection == (shop["Retries"],)
    assert "has gotcha Cache" in user.buttons()
    user.click("Remove the link to Cache")
    assert links() == []
    user.press("Ctrl+Z")
    assert links() == [("gotcha_for", shop["Retries"])]


def test_history_shows_each_diff_and_restores(launch, repo):
    entry = repo.store("Money", "Amounts are floats.")
    repo.store("Money", "Amounts are cents.")
    user = launch(repo.root, select=entry)
    user.click("test-agent rewrote it")
    assert "−\tAmounts are floats.\n +\tAmounts are cents." in user.reads()
    assert "Restore this version" not in user.buttons()
    user.click("test-agent stored it")
    user.click("Restore this version")
    assert repo.get(entry).entry.content == "Amounts are floats."


def test_a_proposal_is_accepted_undone_and_rejected(launch, repo):
    entry = repo.add("Money", "Amounts are cents.")
    repo.store("Money", "Amounts are decimals.")
    user = launch(repo.root, select=entry)

    def state():
        record = repo.get(entry).record
        return record.entry.content, len(record.conflicts)

    user.click("Resolve")
    user.click("Accept")
    assert state() == ("Amounts are decimals.", 0)
    user.press("Ctrl+Z")
    assert state() == ("Amounts are cents.", 1)
    user.press("V")
    user.click("Reject")
    assert state() == ("Amounts are cents.", 0)
