"""Damage to packs, the index and the settings, and the ways back."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from memviz.actions.settings import get_setting, set_setting
from memviz.actions.upkeep import examine, forget_lost, init_store, recover
from memviz.model.errors import Refusal, Remedy
from memviz.store import index_file
from memviz.store.index import Index
from memviz.store.index_file import IndexDamaged
from memviz.store.work_tree import MANY
from tests.repository import Repository, edit, files_below


@pytest.fixture
def entry(repo):
    return repo.add("Money", "Amounts are cents.", sources=["README.md"])


def remedies(repo):
    return [problem.remedy for problem in repo.view().problems]


def test_git_clean_loses_nothing(repo, entry):
    repo.delete(repo.store("Old", "Text."))
    repo.store("Mine", "Text.", "user")
    set_setting(repo.memory, "budget_mb", "5")
    before = repo.view()
    repo.git("clean", "-fdxq")
    assert remedies(repo) == [Remedy.RECOVER]
    assert not (repo.root / ".memory").exists()
    assert recover(repo.memory).packs == 4
    assert repo.view() == before
    assert repo.git("status", "--porcelain") == ""


def test_recovery_keeps_what_was_written_since(repo, entry):
    repo.git("clean", "-fdxq")
    later = repo.store("Later", "Text.")
    recover(repo.memory)
    assert set(repo.view().entries) == {entry, later}


def test_lost_history_can_be_set_aside(repo, entry):
    repo.git("clean", "-fdxq")
    (kept,) = forget_lost(repo.memory).rglob("*.jsonl")
    assert "Amounts are cents." in kept.read_text()
    assert (remedies(repo), repo.view().entries) == ([], {})


def test_files_that_outlive_their_history_are_not_taken_for_new(repo, entry):
    repo.write({"README.md": "# Bank\n"})
    shutil.rmtree(repo.root / ".memory/history")
    served = repo.get(entry)
    assert (served.freshness, served.confirmed) == ("stale", True)
    assert (repo.actions(), remedies(repo)) == (["store"], [])


@pytest.mark.parametrize("harm", [lambda file: file.write_text("---\n: [\n"), Path.unlink])
def test_a_process_that_has_long_known_of_the_harm_writes_the_files_again(repo, harm):
    for number in range(MANY):
        repo.store(f"Fact {number}", "Text.")
    files = {repo.root / served.file for served in repo.view().entries.values()}
    whole = {file: file.read_bytes() for file in files}
    for file in files:
        harm(file)
    assert remedies(repo) == remedies(repo) != []
    assert recover(repo.memory).files == MANY
    assert {file: file.read_bytes() for file in files} == whole


def test_recovering_a_sound_store_does_nothing(repo):
    assert recover(repo.memory).packs == 0
    assert not (repo.root / ".memory").exists()


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:100],
        lambda data: b"",
        lambda data: b"\0\xff" * 50,
        lambda data: data.replace(b"cents", b"euros"),
        lambda data: b"[" * 100_000,
    ],
    ids=["cut", "emptied", "noise", "altered", "nested"],
)
def test_a_damaged_pack_is_served_and_repaired_from_the_mirror(repo, entry, damage):
    (pack,) = repo.packs()
    whole = pack.read_bytes()
    pack.write_bytes(damage(whole))
    assert remedies(repo) == [Remedy.REPAIR]
    assert repo.get(entry).confirmed
    (kept,) = recover(repo.memory).kept
    assert (pack.read_bytes(), kept.read_bytes()) == (whole, damage(whole))
    assert (remedies(repo), repo.actions()) == ([], ["store"])


def test_with_no_mirror_the_sound_lines_of_a_pack_are_kept(tmp_path):
    repo = Repository(tmp_path, git=False)
    ids = repo.store("A", "First."), repo.store("B", "Second.")
    earlier = repo.packs()
    repo.delete(*ids)
    (pack,) = set(repo.packs()) - set(earlier)
    pack.write_bytes(pack.read_bytes()[:-20])
    assert "Line 2" in repo.view().problems[0].message
    recover(repo.memory)
    view = repo.view()
    assert ((*view.trash, *view.entries), view.problems) == (ids, ())


def test_with_no_mirror_the_file_saves_the_words_of_a_damaged_pack(tmp_path):
    repo = Repository(tmp_path, git=False)
    entry = repo.add("Money", "Amounts are cents.")
    repo.packs()[0].write_text("gone")
    assert (repo.content(entry), repo.get(entry).confirmed) == ("Amounts are cents.", False)


def test_a_pack_with_converted_line_ends_is_whole(repo, entry):
    (pack,) = repo.packs()
    pack.write_bytes(b"\xef\xbb\xbf" + pack.read_bytes().replace(b"\n", b"\r\n"))
    assert examine(repo.memory) == []


def test_a_damaged_index_is_rebuilt_whichever_page_is_hit(repo, entry):
    index, before = repo.memory.store.layout().index, repo.view()
    for start in range(0, index.stat().st_size, 4096):
        with index.open("r+b") as file:
            file.seek(start)
            file.write(b"\xa5" * 4096)
        assert repo.view() == before
        assert examine(repo.memory) == []
    assert repo.actions() == ["store"]


@pytest.mark.parametrize(
    "statement",
    [
        "DROP TABLE files",
        "UPDATE records SET json = '{'",
        "UPDATE records SET json = replace(json, 'commit', 'cummit')",
        "UPDATE meta SET value = '{' WHERE key != 'seal'",
        "UPDATE files SET names = NULL",
        "INSERT INTO access VALUES ('a', 'never', 1)",
    ],
)
def test_an_index_with_bad_values_is_rebuilt(repo, entry, statement):
    before = repo.view()
    with closing(sqlite3.connect(repo.memory.store.layout().index)) as db, db:
        db.execute(statement)
    assert repo.view() == before


def test_index_damage_met_after_the_pack_does_not_repeat_the_action(repo, entry, monkeypatch):
    add_pack = Index.add_pack

    def damaged_once(*arguments):
        monkeypatch.setattr(Index, "add_pack", add_pack)
        raise IndexDamaged("torn page")

    monkeypatch.setattr(Index, "add_pack", damaged_once)
    with pytest.raises(Refusal, match="safe in history"):
        repo.correct(entry, "Always.", append=True)
    assert repo.content(entry) == "Amounts are cents.\n\nAlways."


def test_a_running_process_follows_an_older_index_that_is_copied_back(repo, entry):
    index = repo.memory.store.layout().index
    older = index.read_bytes()
    for unit in "pence", "yen", "euros":
        repo.correct(entry, f"Amounts are {unit}.")
    index.write_bytes(older)
    later = Repository(repo.root, git=False).add("Dates", "Dates are in UTC.")
    assert repo.memory.view().entries.keys() == {entry, later}


def times_served(root):
    uses = Repository(root, git=False).memory.store.read().accessed
    return {entry: use.times for entry, use in uses.items()}


def test_the_record_of_use_outlasts_an_upgrade_and_a_move(repo, entry, tmp_path, monkeypatch):
    for _ in range(3):
        repo.memory.store.note_access([entry])
    monkeypatch.setattr(index_file, "VERSION", index_file.VERSION + 1)
    assert times_served(repo.root) == {entry: 3}
    assert times_served(repo.root.rename(tmp_path / "moved")) == {entry: 3}


def test_a_record_of_use_that_came_with_a_copy_is_not_believed(repo, entry, tmp_path):
    repo.memory.store.note_access([entry])
    assert times_served(shutil.copytree(repo.root, tmp_path / "copy")) == {}


def test_an_index_that_came_with_a_copy_is_not_believed(repo, entry, tmp_path):
    with closing(sqlite3.connect(repo.memory.store.layout().index)) as db, db:
        db.execute("UPDATE records SET json = replace(json, 'cents', 'euros')")
    shutil.copytree(repo.root, tmp_path / "copy")
    assert Repository(tmp_path / "copy", git=False).content(entry) == "Amounts are cents."


@pytest.mark.parametrize(
    "text",
    ["format = ", "budget_mb = 'lots'", "lifetime_days = 3", "format = 'one'", "a = " + "[" * 999],
    ids=["syntax", "amount", "table", "format", "nested"],
)
def test_a_damaged_config_is_reported_and_left_alone(repo, entry, text):
    repo.write({".memory/config.toml": text})
    repo.add("Later", "Text.")
    view = repo.view()
    assert [problem.path for problem in view.problems] == [".memory/config.toml"]
    assert (len(view.entries), (repo.root / ".memory/config.toml").read_text()) == (2, text)


def test_a_setting_keeps_the_comments_around_it(repo):
    init_store(repo.memory)
    config = repo.root / ".memory/config.toml"
    edit(config, "format = 1", "format = 1  # keep me")
    set_setting(repo.memory, "lifetime_days.modules/pay.v2", "3")
    assert get_setting(repo.memory, "lifetime_days.modules/pay.v2/api") == 3
    assert "# keep me" in config.read_text()


@pytest.mark.parametrize("text", ["format = 2\n", "format = 2\nbudget_mb = {new = 'shape'}\n"])
def test_a_newer_format_is_refused_untouched(repo, entry, text):
    repo.write({".memory/config.toml": text, ".memory/nodes/new.md": "Text."})
    before = files_below(repo.root)
    for attempt in (
        repo.view,
        lambda: repo.store("Later", "Text."),
        lambda: recover(repo.memory),
        lambda: examine(repo.memory),
        lambda: init_store(repo.memory, committed=True),
    ):
        with pytest.raises(Refusal, match=r"format 2.*Upgrade"):
            attempt()
    assert files_below(repo.root) == before


@pytest.mark.parametrize("text", ["# Ours\rformat = 1\r", 'format = "1"', "format\xa0= 1"])
def test_oddly_saved_settings_still_mark_the_folder_as_ours(repo, text):
    repo.write({".memory/config.toml": text})
    assert repo.get(repo.add("Money", "Cents.")).file.startswith(".memory/nodes/")
