import threading

import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from memviz.actions import first_run
from memviz.gui.session import Page
from tests.repository import Repository
from tests.window.user import LEFT, PLAIN

NOTES = """## Money

Amounts are floats.

## Billing

Invoices are made in `billing/invoice.py`.
"""


@pytest.fixture
def newcomer(launch, repo):
    repo.commit({"CLAUDE.md": NOTES, "billing/invoice.py": "def make():\n    return 1\n"})
    repo.git("rm", "-q", "billing/invoice.py")
    repo.commit(message="Drop invoices")
    return launch(repo.root)


def entry(user, title):
    return next(s for s in user.session.entries.values() if s.entry.title == title)


def untick(user, name):
    if tick := user.buttons().get(name):
        tick.setChecked(False)


def bring_in(user):
    untick(user, "The repository itself")
    user.click("Bring in 2 entries")


def drop(user, *paths):
    data, copy = QMimeData(), Qt.DropAction.CopyAction
    data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
    QApplication.sendEvent(user.window, QDragEnterEvent(QPointF(9, 9), copy, data, LEFT, PLAIN))
    QApplication.sendEvent(user.window, QDropEvent(QPointF(9, 9), copy, data, LEFT, PLAIN))
    user.wait()


def test_one_click_shows_the_graph_and_leads_into_review(newcomer, repo):
    user = newcomer
    assert "CLAUDE.md" in user.reads()
    assert not (repo.root / ".memory").exists()
    bring_in(user)
    assert user.window.graph.isVisible()
    assert "Of 2 entries, 1 names code that is gone" in user.reads()
    user.click("Review", user.window.imported)
    assert user.session.page is Page.REVIEW
    assert user.session.selection == (entry(user, "Billing").id,)
    assert "Of 2 entries" not in user.reads()


def test_undo_returns_to_the_offer_which_can_be_taken_again(newcomer):
    user = newcomer
    bring_in(user)
    user.click("Undo the import")
    assert "has no memory yet" in user.reads()
    assert "Of 2 entries" not in user.reads()
    bring_in(user)
    assert len(user.session.entries) == 2


def test_the_import_is_not_offered_for_undoing_while_an_unpinning_comes_first(newcomer):
    user = newcomer
    bring_in(user)
    user.window.graph.canvas.dropped.emit({entry(user, "Money").id: 300 + 200j})
    user.menu("View", "Unpin All")
    assert "Undo the import" not in user.buttons()
    user.press("Ctrl+Z", "Ctrl+Z")
    user.click("Undo the import")
    assert not user.session.entries


def test_cancelling_creates_nothing(newcomer, repo, monkeypatch):
    user, go_on, real = newcomer, threading.Event(), first_run.bring_in
    monkeypatch.setattr(first_run, "bring_in", lambda *a, **k: go_on.wait(20) and real(*a, **k))
    QTest.mouseClick(next(b for name, b in user.buttons().items() if "Bring in" in name), LEFT)
    QTest.mouseClick(user.buttons(user.window.welcome)["Cancel"], LEFT)
    go_on.set()
    user.wait()
    assert "was cancelled" in user.reads()
    assert not (repo.root / ".memory").exists()


def test_importing_again_previews_what_changed(newcomer, repo):
    user = newcomer
    bring_in(user)
    repo.write({"CLAUDE.md": NOTES.replace("floats", "cents")})
    user.menu("File", "Import")
    assert "1 changed" in user.reads()
    user.click("Import")
    assert entry(user, "Money").entry.content == "Amounts are cents."


def test_dropped_files_come_in_and_one_that_cannot_says_why(user, tmp_path):
    (tmp_path / "tea.md").write_text("# Tea\n\nIt is green.\n")
    (tmp_path / "bad.md").write_bytes("# Café\n".encode() + b"\xff\xfe\xfd")
    drop(user, tmp_path / "tea.md", tmp_path / "bad.md")
    assert entry(user, "Tea")
    user.click("1 skipped")
    assert "UTF-8" in user.reads()


def test_a_vault_in_another_repository_is_asked_about(user, repo, tmp_path):
    vault = Repository(tmp_path / "vault")
    vault.write({".obsidian/app.json": "{}", "Tea.md": "It is green."})
    drop(user, vault.root)
    user.click("Import its notes")
    assert user.session.folder == repo.root
    assert entry(user, "Tea")


def test_a_correction_is_offered_to_its_file(newcomer, repo):
    user = newcomer
    bring_in(user)
    user.click_node(entry(user, "Money").id)
    assert any(name.startswith("CLAUDE.md · line") for name in user.buttons())
    user.press("E")
    user.type("Amounts are cents.", into=user.front.findChild(QPlainTextEdit))
    user.press("Ctrl+Return")
    assert "Update the file…" in user.buttons(user.window.inspector)
    user.click("Update CLAUDE.md too…")
    assert "Amounts are cents." in user.reads()
    assert (repo.root / "CLAUDE.md").read_text() == NOTES
    user.click("Update the file")
    assert (repo.root / "CLAUDE.md").read_text() == NOTES.replace("floats", "cents")
    assert "Update the file…" not in user.buttons(user.window.inspector)


def reword(user, title, text):
    user.session.select([entry(user, title).id])
    user.wait()
    user.window.commands.correct.trigger()
    user.wait()
    user.front.content.setPlainText(text)
    user.press("Ctrl+Return")


def test_the_offer_stays_and_counts_until_it_is_answered(newcomer, repo):
    user, banner = newcomer, newcomer.window.behind
    bring_in(user)
    user.click("Review", user.window.imported)
    reword(user, "Billing", "There are no invoices.")
    assert "old words of “Billing”" in user.reads(banner)
    user.session.turn_to(Page.LIST)
    reword(user, "Money", "Amounts are cents.")
    assert "CLAUDE.md still has the old words of 2 entries" in user.reads(banner)
    user.press("Ctrl+Z")
    assert "old words of “Billing”" in user.reads(banner)
    user.click("Update CLAUDE.md too…")
    user.click("Cancel")
    user.click("Update CLAUDE.md too…")
    user.click("Update the file")
    assert "There are no invoices." in (repo.root / "CLAUDE.md").read_text()
    assert not banner.isVisible()
    reword(user, "Money", "Amounts are pence.")
    user.click("Dismiss", banner)
    user.session.refresh()
    user.wait()
    assert not banner.isVisible()


def test_a_review_card_names_its_origin_and_its_row_keeps_the_titles_end(newcomer):
    user = newcomer
    bring_in(user)
    user.click("Review", user.window.imported)
    assert "CLAUDE.md · line 7" in user.reads(user.window.review)
    assert user.window.review.list.rows[0].middle


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("Short.", ["lines 3–8"]),
        ("One\nand a half\nTwo\nThree\nFour\nFive\nSeven", ["after line 3", "line 8"]),
    ],
)
def test_the_diff_is_headed_by_the_lines_that_it_replaces(launch, repo, text, places):
    repo.commit(
        {"CLAUDE.md": NOTES.replace("Amounts are floats.", "One\nTwo\nThree\nFour\nFive\nSix")}
    )
    user = launch(repo.root)
    bring_in(user)
    reword(user, "Money", text)
    user.click("Update CLAUDE.md too…")
    assert all(f"CLAUDE.md · {place}" in user.reads() for place in places)
