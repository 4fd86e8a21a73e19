import sys
from dataclasses import replace

import pytest
from PySide6.QtCore import QUrl
from PySide6.QtGui import QColor

from memviz.actions.origins import change_origins
from memviz.actions.settings import set_setting
from memviz.gui.marks import served_icon
from memviz.gui.text_views import DiffView, MarkdownView
from memviz.gui.theme import blend, theme
from memviz.model.diff import diff
from memviz.model.revision import Action
from memviz.sync.knowledge.bridge import SYNC
from memviz.sync.knowledge.origins import specify
from tests.records import CACHE, POLICY, QUEUE, RECORDS, adr, pointers, policy, resolve_by, sync
from tests.repository import Repository
from tests.sync.test_resolutions import CAUSES

TWO_QUEUES = adr(1, "Queue the orders", "Orders wait in two queues.")
SUCCESSOR = adr(3, "Stream the orders", "Orders are streamed.", "Accepted\n\nSupersedes ADR 1")


@pytest.fixture
def ids(repo):
    repo.commit(RECORDS)
    sync(repo)
    return {path: served.id for path, served in pointers(repo).items()}


def record_views(user):
    views = user.window.inspector.findChildren(MarkdownView)
    return [view for view in views if view.isVisible() and view.accessibleName() == "Record"]


def test_pointers_are_squares_and_a_withdrawn_one_is_struck(launch, repo, ids):
    plain = repo.add("Dates", "Dates are stored in UTC.")
    repo.commit(SUCCESSOR)
    sync(repo)
    user = launch(repo.root)

    def inked(entry, x, y):
        image = served_icon(user.session.entries[entry]).pixmap(48, 48).toImage()
        return image.scaled(48, 48).pixelColor(x, y).alpha() > 128

    assert inked(ids[CACHE], 12, 12)
    assert not inked(plain, 12, 12)
    assert inked(ids[CACHE], 19, 19)
    assert not inked(ids[QUEUE], 19, 19)
    user.sidebar("Withdrawn")
    assert user.session.matches == {ids[QUEUE]}


def test_the_inspector_shows_the_record_and_leads_to_its_successor(launch, repo, ids):
    repo.commit(SUCCESSOR)
    sync(repo)
    user = launch(repo.root, select=ids[QUEUE])

    text = user.reads(user.window.inspector)
    for part in "Superseded record", "Decision · project layer", "Things are slow.", QUEUE:
        assert part in text
    user.click("superseded by Stream the orders")
    assert user.session.selected[0].entry.title == "Stream the orders"


def test_a_record_opens_in_the_editor_and_its_links_lead_to_pointers(launch, repo, ids, tmp_path):
    opened = tmp_path / "opened.md"
    copy = "import shutil, sys; shutil.copy(*sys.argv[1:])"
    set_setting(repo.memory, "editor", f'"{sys.executable}" -c "{copy}" {{file}} "{opened}"')
    user = launch(repo.root, select=ids[QUEUE])

    user.click(QUEUE)
    user.until(lambda: opened.exists() and opened.read_text() == RECORDS[QUEUE])
    record_views(user)[0].anchorClicked.emit(QUrl("../../policies/storage.md#why"))
    assert user.session.selection == (ids[POLICY],)


def test_a_long_record_comes_in_pages_and_its_markup_stays_text(launch, repo):
    tail = "\n\n".join(f"Paragraph {number} <img src='x.png'>" for number in range(5000))
    repo.commit(adr(1, "Queue the orders", f"Orders wait.\n\n## Notes\n\n{tail}"))
    sync(repo)
    user = launch(repo.root, select=pointers(repo)[QUEUE].id)

    (page,) = record_views(user)
    assert "Paragraph 0 <img src='x.png'>" in page.toPlainText()
    assert len(page.toPlainText()) < 10_000
    user.click("Show more")
    assert len(record_views(user)) == 2


def test_another_theme_keeps_the_pages_of_a_record_and_the_place_in_them(launch, repo):
    tail = "\n\n".join(f"Paragraph {number} of `code`" for number in range(900))
    repo.commit(adr(1, "Queue the orders", f"Orders wait.\n\n## Notes\n\n{tail}"))
    sync(repo)
    user = launch(repo.root, select=pointers(repo)[QUEUE].id, theme="light")
    user.click("Show more")
    user.qtbot.wait(300)
    bar = user.window.inspector.verticalScrollBar()
    bar.setValue(bar.maximum())
    place, light = bar.value(), record_views(user)[0].toHtml()

    user.menu("View", "Theme", "Dark")
    user.qtbot.wait(600)
    assert (bar.value(), len(record_views(user))) == (place, 2)
    assert record_views(user)[0].toHtml() != light


def test_a_record_in_another_folder_is_shown_until_that_goes(launch, repo, tmp_path):
    company = Repository(tmp_path / "company", git=False)
    company.write(policy())
    change_origins(repo.memory, add=[specify(repo.memory.checkout, str(company.root), "org")])
    sync(repo)
    user = launch(repo.root, select=pointers(repo)[POLICY].id)
    assert "Two are twice the work." in user.reads()
    assert f"company: {POLICY}" in user.buttons()

    company.root.rename(tmp_path / "elsewhere")
    user.press("F5")
    assert "company cannot be read" in user.reads(user.window.inspector)


@pytest.mark.parametrize("view", ["graph", "review"])
def test_sync_leads_for_a_pointer_whose_record_changed(launch, repo, ids, view):
    repo.commit({**TWO_QUEUES, **adr(3, "Retry the charges", "Charges are retried.")})
    user = launch(repo.root, view=view, select=ids[QUEUE])
    pane = user.window.inspector if view == "graph" else user.window.review

    assert [name for name, b in user.buttons(pane).items() if b.property("primary")] == ["Sync"]
    user.click("Sync", pane)

    assert "two queues" in repo.content(ids[QUEUE])
    assert len(pointers(repo)) == 3


TAKE, DELETE = "Take the record's words", "Delete the pointer"
QUESTIONS = {
    "hash_mismatch": ("Record changed", TAKE),
    "status_change": ("Status changed", TAKE),
    "layer_mismatch": ("Layer changed", TAKE),
    "orphaned_pointer": ("Record removed", DELETE),
    "duplicate_pointer": ("Second pointer", "Delete the second pointer"),
}


@pytest.mark.parametrize("kind", QUESTIONS)
def test_what_a_sync_asks_is_in_the_dialog_the_inbox_and_review(launch, repo, ids, kind):
    name, verdict = QUESTIONS[kind]
    resolve_by(repo, kind, "ask")
    CAUSES[kind](repo)
    user = launch(repo.root)

    user.press("F6")
    assert name in user.reads()
    (conflict,) = user.session.conflicts
    user.press("Esc")
    assert "1 needs you" in user.window.status.message.text()
    user.press("Ctrl+4")
    assert user.window.inbox.list.rows[0].detail.startswith(name)
    user.press("Ctrl+3")
    twin = kind == "duplicate_pointer"
    assert ("The pointer that stays" if twin else "What the record calls for") in user.reads()
    user.press("Return")
    user.click(verdict)

    settled = repo.get(conflict.entry_id)
    assert repo.view().conflicts == ()
    assert settled.record.deleted == (verdict != TAKE)
    assert settled.record.deleted or settled.entry.text == conflict.other.text


def test_a_persons_words_can_be_kept(launch, repo, ids):
    repo.correct(ids[QUEUE], "Orders wait, mostly.")
    repo.commit(TWO_QUEUES)
    user = launch(repo.root)

    user.press("F6")
    user.click("Keep mine")
    user.press("F6")

    assert repo.content(ids[QUEUE]) == "Orders wait, mostly."
    assert user.window.status.message.text() == "Up to date"


def test_a_record_is_suggested_over_an_entry_and_is_not_rewritten(launch, repo):
    repo.commit(adr(1, "Price cache", "Prices are cached for 60 minutes."))
    entry = repo.store("Price cache lifetime", "Prices are cached for 5 minutes.")
    user = launch(repo.root)

    user.press("F6")

    assert "Accepted record" in user.reads()
    assert user.buttons()["Follow the record, side 1"].property("primary")
    user.press("M")
    assert not user.front.text.isVisible()
    assert not any(name.startswith("Write") for name in user.buttons())
    user.click("Follow the record")
    assert repo.get(entry).record.deleted


@pytest.mark.parametrize("record_is_older", [True, False])
def test_the_record_is_the_first_side_whichever_is_older(launch, repo, record_is_older):
    repo.commit(adr(1, "Price cache", "Prices are cached for 60 minutes."))
    if record_is_older:
        sync(repo)
    entry = repo.store("Price cache lifetime", "Prices are cached for 5 minutes.")
    year = 2090 if record_is_older else 2001
    stored = repo.get(entry).entry
    dated = replace(stored, created=stored.created.replace(year=year))
    repo.memory.store.write(SYNC, lambda batch: batch.put(dated, Action.SYNC))
    sync(repo)
    user = launch(repo.root, view="review")

    text = user.reads(user.window.review.desk)
    assert text.index("Accepted record") < text.index("Price cache lifetime")
    user.press("Return")
    assert "stands behind the first" in user.reads()
    assert "stays deleted until you restore it" in user.reads()
    user.press("1")

    assert repo.get(entry).record.deleted
    assert set(pointers(repo)) == {QUEUE}


def test_a_second_pointer_is_shown_beside_the_one_that_stays(launch, repo, ids):
    resolve_by(repo, "duplicate_pointer", "ask")
    CAUSES["duplicate_pointer"](repo)
    repo.correct("rec-copy", "One engine, as a rule.")
    user = launch(repo.root)

    user.press("F6")

    for part in "One engine, as a rule.", "stores its data in PostgreSQL", "Stays either way":
        assert part in user.reads()


def test_a_conflict_names_the_origin_of_a_record_from_elsewhere(launch, repo, tmp_path):
    company = Repository(tmp_path / "company", git=False)
    company.write(adr(1, "Price cache", "Prices are cached for 60 minutes."))
    change_origins(repo.memory, add=[specify(repo.memory.checkout, str(company.root), "org")])
    repo.store("Price cache lifetime", "Prices are cached for 5 minutes.")
    user = launch(repo.root)

    user.press("F6")

    assert f"company: {QUEUE}" in user.reads()
    assert user.reads().count("No source cited") == 1


@pytest.mark.parametrize("view", ["graph", "review"])
def test_sync_leads_for_a_pointer_that_kept_its_words(launch, repo, ids, view):
    resolve_by(repo, "hash_mismatch", "keep")
    repo.commit(TWO_QUEUES)
    sync(repo)
    user = launch(repo.root, view=view, select=ids[QUEUE])
    pane = user.window.inspector if view == "graph" else user.window.review

    assert [name for name, b in user.buttons(pane).items() if b.property("primary")] == ["Sync"]
    user.click("Sync", pane)

    assert "two queues" in repo.content(ids[QUEUE])


def test_a_skipped_record_is_named_in_the_details_and_the_preview(launch, repo, ids):
    user = launch(repo.root, select=ids[QUEUE])
    user.press("Del", "F6")
    (skipped,) = user.window.sync.last.skipped

    user.click("Details", user.window.status)
    assert f"Skipped {QUEUE}: {skipped.reason}" in user.reads()
    user.click("Close")
    user.menu("Memory", "Preview Sync")
    assert f"Skipped {QUEUE}: {skipped.reason}" in user.reads()


def test_the_result_of_a_sync_waits_behind_its_dialog(launch, repo, ids):
    repo.correct(ids[QUEUE], "Orders wait, mostly.")
    repo.commit(TWO_QUEUES)
    user = launch(repo.root)
    status = user.window.status

    def run_out():
        status._expiry.stop()
        status._expiry.timeout.emit()

    user.press("F6")
    run_out()
    user.press("Esc")
    assert status.message.text() == "1 needs you"
    assert "Details" in user.buttons(status)
    run_out()
    assert "Details" not in user.buttons(status)


def test_an_open_diff_follows_the_theme(launch, repo):
    launch(repo.root, theme="dark")
    view = DiffView(diff("", "Orders wait.")[0].lines)
    text = view.toPlainText()

    theme().choose("light")

    colours = theme().colours
    tint = view.document().begin().blockFormat().background().color()
    assert tint == QColor(blend(colours.fresh, colours.raised, 0.17))
    assert view.toPlainText() == text
