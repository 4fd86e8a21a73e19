"""Private entries and their key, in the window."""

from memviz.actions.key_files import export_keys
from memviz.actions.privacy import set_privacy
from memviz.store.user_settings import read_user_settings
from tests.privacy import TEXT, TITLE, key_file, leaks
from tests.window.notes import note


def select(user, entry):
    user.window.commands.go_to(entry)
    user.wait()


def test_writing_a_private_entry(user, repo):
    user.menu("Entry", "New Entry")
    editor = user.front
    editor.title.setText(TITLE)
    editor.topic.setText("deals")
    editor.content.setPlainText(TEXT)
    assert "no backup holds the key" not in user.reads()
    editor.private.click()
    assert "no backup holds the key" in user.reads()
    user.press("Ctrl+Return")
    (served,) = user.session.selected
    assert served.entry.private
    assert "Private" in user.reads()

    user.menu("Entry", "Correct")
    user.type(" Or June.")
    user.press("Ctrl+Return")
    assert repo.content(served.id) == f"{TEXT} Or June."
    assert leaks(repo, "wombat", "quetzal") == []


def test_making_one_private_and_ordinary_asks_first(user, repo, shop):
    select(user, shop["Cache"])
    user.menu("Entry", "Make Private")
    user.press("Return")
    assert not repo.get(shop["Cache"]).entry.private
    user.menu("Entry", "Make Private")
    assert "Undo cannot" in user.reads()
    user.click("Make private")
    assert [(s.entry.title, s.entry.private) for s in user.session.selected] == [("Cache", True)]
    assert leaks(repo, "ignore case") == []

    user.menu("Entry", "Make Ordinary")
    assert "shared too" in user.reads()
    user.click("Make ordinary")
    assert [(s.entry.title, s.entry.private) for s in user.session.selected] == [("Cache", False)]


def test_a_locked_entry_offers_to_import_the_key(launch, repo, tmp_path):
    entry = repo.add(TITLE, TEXT, private=True)
    export_keys(repo.memory, tmp_path / "key.json", "long enough")
    key_file().unlink()
    user = launch(repo.root)
    select(user, entry)
    assert "not on this computer" in user.reads()
    assert not user.window.commands.correct.isEnabled()
    assert not user.session.queue
    assert "not read or searched: 1 entry" in user.reads()
    user.press("Ctrl+2")
    assert [user.table.rows.index(0, at).data() for at in (2, 3)] == ["Locked", ""]

    user.click("Import the key…")
    user.front.file.setText(str(tmp_path / "key.json"))
    user.front.passphrase.setText("not the one")
    user.click("Import")
    assert "passphrase is wrong" in user.reads()
    user.front.passphrase.setText("long enough")
    user.click("Import")
    assert user.session.entries[entry].entry.content == TEXT
    assert user.window.commands.correct.isEnabled()
    assert "not read or searched" not in user.reads()


def test_a_key_that_is_imported_elsewhere_unlocks_the_open_window(launch, repo):
    entry = repo.add(TITLE, TEXT, private=True)
    key = key_file()
    away = key.rename(repo.root.with_name("away"))
    user = launch(repo.root)
    assert user.session.entries[entry].record.locked
    away.rename(key)
    user.until(lambda: user.session.entries[entry].entry.content == TEXT)
    assert not user.session.entries[entry].record.locked


def test_settings_export_the_key_and_let_agents_read(user, repo, home):
    repo.add(TITLE, TEXT, private=True)
    user.menu("File", "Settings")
    settings = user.front
    tabs = settings.tabs
    tabs.setCurrentIndex([tabs.tabText(at) for at in range(tabs.count())].index("Privacy"))
    user.click("Export the key…")
    user.front.passphrase.setText("long enough")
    user.click("Export")
    assert "differ" in user.reads()
    user.front.again.setText("long enough")
    user.click("Export")
    assert (home / "memviz-key.json").exists()
    user.click("Close")

    settings.controls.switches["private_for_agents"].click()
    user.click("Save")
    assert read_user_settings(repo.memory.user_settings).private_for_agents


def test_a_private_note_or_core_entry_is_not_said_to_reach_agents(launch, repo):
    brief = note(repo, "Freeze", conversation="")
    brief = set_privacy(repo.memory, brief, private=True).entry.id
    core = repo.add(TITLE, TEXT, private=True, kind="core")
    user = launch(repo.root)
    select(user, brief)
    assert "No agent is told this note" in user.reads()
    select(user, core)
    assert "in no briefing while it is private" in user.reads()


def test_a_task_finds_a_private_entry_for_the_person_alone(launch, repo):
    repo.add("Wombat merger", "The wombat merger closes in spring.", private=True)
    repo.add("Money", "Amounts are cents.")
    user = launch(repo.root, view="list")
    user.press("Ctrl+K")
    user.type("when will the wombat merger be signed")
    user.until(lambda: user.rows == ["Wombat merger"])
    assert "An agent gets nothing" in user.reads()
    assert "spring" not in user.reads()


def test_the_backups_say_that_they_lack_the_key(launch, repo):
    repo.add(TITLE, TEXT, private=True)
    user = launch(repo.root)
    user.menu("Memory", "Backups")
    assert "no backup holds the key" in user.reads()


def test_a_conversation_marks_its_private_note(launch, repo):
    set_privacy(repo.memory, note(repo, "Freeze"), private=True)
    user = launch(repo.root)
    user.sidebar("Conversations")
    assert user.window.conversations.notes.rows[0].detail.startswith("Private · ")
