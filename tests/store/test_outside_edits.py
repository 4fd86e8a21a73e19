import os
import shutil
import sys
import time
from types import SimpleNamespace

import pytest

from memviz.actions.details import provenance
from memviz.actions.trash import restore_entries
from memviz.actions.upkeep import init_store, recover, trash_vanished
from memviz.actions.writing import confirm_entries
from memviz.model.errors import Remedy
from memviz.store import visit
from tests.repository import AGENT, edit

STEPS = "Build the image.\n\nRun the tests.\n\nTag it."


@pytest.fixture
def entry(repo):
    return repo.store("Release", STEPS)


@pytest.fixture(params=["with the index", "without the index"])
def maybe_drop_index(request, repo):
    return repo.drop_index if request.param == "without the index" else lambda: None


def test_an_edit_is_recorded_once_and_its_file_left_as_saved(repo, entry, maybe_drop_index):
    path = repo.file(entry)
    edit(path, "Tag it.", "Tag and push it.")
    saved = path.read_bytes()
    maybe_drop_index()
    assert repo.content(entry).endswith("Tag and push it.")
    maybe_drop_index()
    assert [r.actor.kind for r in repo.revisions()] == ["agent", "observed"]
    assert path.read_bytes() == saved


@pytest.mark.parametrize("by_renaming", [False, True])
def test_a_save_while_the_new_file_is_flushed_is_not_overwritten(
    repo, entry, monkeypatch, by_renaming
):
    path, fsync = repo.file(entry), os.fsync
    saves = [path.read_text(encoding="utf-8").replace("Tag it.", "Tag and push it.")]

    def save_meanwhile(descriptor):
        fsync(descriptor)
        if saves and any(path.parent.glob(".*.tmp")):
            if by_renaming:
                path.unlink()
            path.write_text(saves.pop(), encoding="utf-8")

    monkeypatch.setattr(os, "fsync", save_meanwhile)
    repo.correct(entry, STEPS.replace("Build", "Make"))
    assert repo.content(entry) == "Make the image.\n\nRun the tests.\n\nTag and push it."
    assert list(path.parent.iterdir()) == [path]


def test_an_edit_of_a_persons_text_is_unconfirmed_and_still_protected(repo):
    entry = repo.add("Release", STEPS)
    for old, new in ("Tag it.", "Tag that."), ("Build", "Make"):
        edit(repo.file(entry), old, new)
        served = repo.get(entry)
        assert (served.confirmed, provenance(served)) == (False, "Edited outside memviz")
    assert repo.correct(entry, "Just ship.", actor=AGENT).proposal


def test_an_edit_of_an_agents_text_is_not_protected(repo, entry):
    edit(repo.file(entry), "Tag it.", "Tag that.")
    assert repo.correct(entry, "Just ship.", actor=AGENT).proposal is None


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("cp1252"),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "  \n").encode(),
        lambda text: text.replace("title: Café", 'title: "Café"').encode(),
    ],
    ids=["crlf", "bom", "utf-16", "cp1252", "no last newline", "trailing space", "quoted"],
)
def test_saving_the_same_words_another_way_is_no_edit(repo, save):
    entry = repo.add("Café", STEPS)
    path = repo.file(entry)
    path.write_bytes(save(path.read_text(encoding="utf-8")))
    assert (repo.actions(), repo.view().problems) == (["store"], ())


def test_a_stale_buffer_saved_twice_drops_nothing(repo, entry, maybe_drop_index):
    path = repo.file(entry)
    buffer = path.read_text()
    repo.correct(entry, "Tell the team.", actor=AGENT, append=True)
    for words in "both images", "all three images":
        path.write_text(buffer.replace("the image", words))
        maybe_drop_index()
        assert repo.content(entry) == f"{STEPS}\n\nTell the team.".replace("the image", words)
    assert repo.get(entry).record.conflicts == ()
    assert "Tell the team." in path.read_text()


def test_a_stale_buffer_that_overlaps_a_correction_keeps_both(repo, entry):
    path = repo.file(entry)
    buffer = path.read_text()
    repo.correct(entry, STEPS.replace("Tag it.", "Sign it."))
    path.write_text(buffer.replace("Tag it.", "Name it."))
    served = repo.get(entry)
    assert served.entry.content.endswith("Sign it.")
    assert served.record.conflicts[0].other.content.endswith("Name it.")


def test_an_unchanged_stale_buffer_is_rewritten(repo, entry, maybe_drop_index):
    path = repo.file(entry)
    buffer = path.read_text()
    repo.correct(entry, "Just ship.")
    path.write_text(buffer)
    maybe_drop_index()
    assert repo.actions() == ["store", "correct"]
    assert "Just ship." in path.read_text()


def test_an_edit_saved_after_a_delete_brings_the_entry_back(repo, entry):
    path = repo.file(entry)
    buffer = path.read_text()
    repo.delete(entry)
    path.write_text(buffer.replace("Tag it.", "Name it."))
    assert repo.view().entries[entry].entry.content.endswith("Name it.")


def test_reverting_an_edit_is_an_edit(repo, entry):
    path = repo.file(entry)
    for old, new in ("Tag it.", "Name it."), ("Name it.", "Tag it."):
        edit(path, old, new)
        assert repo.content(entry).endswith(new)
    repo.drop_index()
    assert (repo.content(entry), repo.actions()) == (STEPS, ["store", "edit", "edit"])


@pytest.mark.parametrize(("old", "new"), [("Five", "Six"), ("[a.py]", "[]")])
def test_reverting_an_edit_does_not_freshen_a_stale_entry(repo, old, new):
    repo.commit({"a.py": "RETRIES = 5\n"})
    entry = repo.add("Retries", "Five tries.", sources=["a.py"])
    repo.commit({"a.py": "RETRIES = 6\n"})
    for change in (old, new), (new, old):
        edit(repo.file(entry), *change)
    served = repo.get(entry)
    assert (served.confirmed, served.freshness) == (True, "stale")


def test_editing_only_a_tag_keeps_the_evidence(repo):
    entry = repo.add("Name", "It is a shop.", sources=["README.md"], tags=["old"])
    repo.write({"README.md": "# Bank\n"})
    edit(repo.file(entry), "[old]", "[new]")
    served = repo.get(entry)
    assert (served.entry.tags, served.confirmed, served.freshness) == (("new",), True, "stale")


def test_a_renamed_file_keeps_its_entry_and_its_new_name(repo, entry):
    repo.file(entry).rename(repo.root / ".memory/nodes/how we release.md")
    repo.correct(entry, "Just ship.", title="Shipping")
    assert repo.get(entry).file == ".memory/nodes/how we release.md"
    assert repo.actions() == ["store", "correct"]


def test_saving_by_rename_is_not_a_deletion(repo, entry, monkeypatch):
    path = repo.file(entry)
    backup = path.rename(path.with_suffix(".md~"))

    def finish_saving(seconds):
        path.write_text(backup.read_text().replace("Tag it.", "Name it."))

    monkeypatch.setattr(visit, "time", SimpleNamespace(sleep=finish_saving))
    assert repo.actions() == ["store", "edit"]


def test_changing_the_topic_to_a_personal_one_moves_the_file(repo, entry):
    edit(repo.file(entry), "topic: conventions", "topic: preferences")
    assert repo.get(entry).file.startswith(".memory/personal/nodes/")
    assert list((repo.root / ".memory/nodes").iterdir()) == []


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.md", "# Ports\n\nUse 8080.\n", ("notes", "Ports", "Use 8080.")),
        ("ops/open-ports.md", "Use 8080.", ("ops", "open ports", "Use 8080.")),
        ("a.md", "---\ntopic: ops\ntitle: no\n---\nUse 8080.", ("ops", "no", "Use 8080.")),
        ("a.md", "---\nprose\n---\nMore.", ("notes", "a", "---\nprose\n---\nMore.")),
    ],
)
def test_a_hand_added_file_is_adopted_as_it_is(repo, name, text, expected):
    init_store(repo.memory)
    repo.write({f".memory/nodes/{name}": text})
    (served,) = repo.view().entries.values()
    assert (served.entry.topic, *served.entry.text) == expected
    assert not served.confirmed
    repo.drop_index()
    assert repo.actions(served.id) == repo.actions() == ["edit"]
    assert repo.file(served.id).read_text() == text


def test_a_hand_added_file_keeps_its_id(repo, entry):
    repo.write({".memory/nodes/a.md": "---\nid: 0123\n---\nUse 8080."})
    assert repo.content("0123") == "Use 8080."


def test_a_new_file_may_take_the_name_that_an_adopted_one_had(repo):
    init_store(repo.memory)
    repo.write({".memory/nodes/a.md": "First."})
    (first,) = repo.view().entries
    confirm_entries(repo.memory, [first])
    repo.file(first).rename(repo.root / ".memory/nodes/b.md")
    repo.view()
    repo.write({".memory/nodes/a.md": "Second."})
    view = repo.view()
    assert {served.entry.content for served in view.entries.values()} == {"First.", "Second."}
    assert view.problems == ()


def test_a_duplicate_id_is_reported_and_neither_file_touched(repo, entry, maybe_drop_index):
    path = repo.file(entry)
    copy = path.with_name("copy.md")
    copy.write_text(path.read_text().replace("Tag it.", "Other."))
    os.utime(copy, (0, time.time() - 60))
    maybe_drop_index()
    (problem,) = repo.view().problems
    assert problem.path == ".memory/nodes/copy.md"
    assert entry in problem.message
    assert (repo.content(entry), repo.actions()) == (STEPS, ["store"])
    edit(copy, f"id: {entry}\n", "")
    assert (len(repo.view().entries), repo.view().problems) == (2, ())


def test_a_missing_file_is_a_restorable_deletion(repo, entry):
    repo.file(entry).unlink()
    assert list(repo.view().trash) == [entry]
    restore_entries(repo.memory, [entry])
    assert STEPS in repo.file(entry).read_text()


def test_putting_a_file_back_restores_its_entry(repo):
    entry = repo.add("Release", STEPS)
    path = repo.file(entry)
    saved = path.read_bytes()
    path.unlink()
    repo.view()
    path.write_bytes(saved)
    assert repo.view().entries[entry].confirmed


def test_a_missing_file_that_no_index_saw_is_rewritten(repo, entry):
    path = repo.file(entry)
    path.unlink()
    repo.drop_index()
    assert repo.actions() == ["store"]
    assert path.exists()


@pytest.fixture
def vanished(repo):
    ids = [repo.store(f"Entry {number}", "Text.") for number in range(5)]
    for path in list((repo.root / ".memory/nodes").iterdir()):
        path.unlink()
    return ids


def test_many_missing_files_record_nothing_and_ask(repo, vanished):
    for _ in range(2):
        view = repo.view()
        assert [problem.remedy for problem in view.problems] == [Remedy.VANISHED]
        assert set(view.entries) == set(vanished)
    assert recover(repo.memory).files == 5
    assert all(repo.file(entry).exists() for entry in vanished)
    assert (repo.actions(), repo.view().problems) == (["store"] * 5, ())


def test_many_missing_files_can_be_agreed_to(repo, vanished):
    trash_vanished(repo.memory)
    assert (set(repo.view().trash), repo.view().problems) == (set(vanished), ())


def test_a_missing_folder_asks_even_for_two_files(repo, entry):
    repo.store("Other", "Text.")
    shutil.rmtree(repo.root / ".memory/nodes")
    assert [problem.remedy for problem in repo.view().problems] == [Remedy.VANISHED]


DAMAGE = {
    "not valid YAML": lambda data: data.replace(b"---\n", b"---\nx: [open\n", 1),
    "conflict markers": lambda data: data + b"<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n",
    "alias": lambda data: data.replace(b"---\n", b"---\na: &a [x]\nb: *a\n", 1),
    "twice": lambda data: data.replace(b"---\n", b"---\ntitle: Again\n", 1),
    "no closing": lambda data: data.replace(b"\n---\n", b"\n"),
    "nested": lambda data: data.replace(b"---\n", b"---\na: " + b"[" * 60 + b"]" * 60 + b"\n", 1),
    "confidence": lambda data: data.replace(b"confidence: 0.7", b"confidence: high"),
    "created": lambda data: data.replace(b"created: ", b"created: 1969-12-31T23:00+05:00 #"),
    "links": lambda data: data.replace(b"---\n", b"---\nlinks: [{target: a, why: Mine}]\n", 1),
    "UTF-8": lambda data: data + "é".encode() + b"\xff",
    "empty": lambda data: b"",
    "64 KB": lambda data: data + b"x" * 70_000,
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_a_damaged_file_is_reported_and_left_alone(repo, entry, cause, maybe_drop_index):
    path = repo.file(entry)
    damaged = DAMAGE[cause](path.read_bytes())
    path.write_bytes(damaged)
    maybe_drop_index()
    (problem,) = repo.view().problems
    assert (problem.path, problem.remedy) == (f".memory/nodes/{path.name}", Remedy.REPAIR)
    assert cause in problem.message
    assert repo.content(entry) == STEPS

    repo.correct(entry, "Just ship.")
    assert [file.read_bytes() for file in path.parent.iterdir()] == [damaged]
    (kept,) = recover(repo.memory).kept
    assert kept.read_bytes() == damaged
    assert "Just ship." in repo.file(entry).read_text()
    assert repo.actions() == ["store", "correct"]


def test_mending_a_damaged_file_merges_with_what_happened_meanwhile(repo, entry):
    path = repo.file(entry)
    edit(path, "title: Release", "title: [Releasing")
    repo.correct(entry, "Just ship.")
    edit(path, "[Releasing", "Releasing")
    assert repo.get(entry).entry.text == ("Releasing", "Just ship.")


@pytest.mark.posix
def test_a_symlinked_file_is_not_followed(repo, entry, tmp_path):
    (tmp_path / "secret.md").write_text("Not memory.")
    (repo.root / ".memory/nodes/link.md").symlink_to(tmp_path / "secret.md")
    view = repo.view()
    assert list(view.entries) == [entry]
    assert "symbolic link" in view.problems[0].message


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such a name")
@pytest.mark.parametrize("folder", ["nodes", "other"])
def test_a_file_name_that_is_not_unicode_is_reported(repo, entry, folder):
    repo.write({os.fsdecode(b".memory/%s/caf\xe9.md" % folder.encode()): "# Title\n\nText."})
    (problem,) = repo.view().problems
    assert "Rename it" in problem.message
