import base64
import random
import shutil
from dataclasses import replace
from datetime import timedelta

import pytest

from memviz.actions import details
from memviz.actions.attachments import (
    File,
    Missing,
    attach,
    detach,
    find_attachment,
    missing_attachments,
    read_attachment,
    read_file,
    read_files,
    save_attachment,
)
from memviz.actions.conflicts import consolidate, duplicate_groups
from memviz.actions.exporting import plan_export, write_export
from memviz.actions.links import add_link
from memviz.actions.portable import import_portable
from memviz.actions.purge import purge_entries
from memviz.actions.rollback import roll_back
from memviz.actions.trash import restore_entries
from memviz.actions.undo import revert
from memviz.actions.writing import confirm_entries
from memviz.exchange.exporting.formats import Format
from memviz.model import times
from memviz.model.attached import attachment_fields, digest_of
from memviz.model.entry import Attachment
from memviz.model.errors import Refusal
from memviz.model.limits import MAX_ATTACHMENT_BYTES, MAX_ATTACHMENT_TEXT, MAX_ATTACHMENTS
from memviz.model.revision import Action
from memviz.model.signing import verify
from tests.credentials import BODY, TOKEN, holders
from tests.repository import Repository, edit
from tests.revisions import ENTRY, deliver, revision
from tests.team import sync

PICTURE = File("flow.png", b"\x89PNG\0" + random.Random(1).randbytes(3000))
NOTES = File("notes.txt", b"The ledger closes at midnight.\n")
STORED = base64.b64encode(PICTURE.data).decode()[:60]


def files(repo, entry_id):
    entry = repo.get(entry_id).entry
    return [File(a.name, read_attachment(repo.memory, entry_id, a)) for a in entry.attachments]


def with_picture(repo, topic="conventions"):
    entry = repo.store("Refunds", "Refunds take three days.", topic)
    attach(repo.memory, entry, [PICTURE])
    return entry


def carrier(snapshot, data, **fields):
    fields = {**attachment_fields(data), **fields}
    return revision(None, snapshot, kind="attachment", action="attach", **fields)


def listing(file):
    listed = Attachment(file.name, digest_of(file.data), len(file.data))
    return replace(ENTRY, attachments=(listed,))


def test_attaching_changes_no_text_and_confirms_nothing(repo):
    entry = repo.store("Refunds", "Refunds take three days.")
    before = repo.get(entry)
    attach(repo.memory, entry, [PICTURE, NOTES], caption="How money moves")
    repo.drop_index()
    after = repo.get(entry)
    assert replace(after.entry, attachments=()) == before.entry
    assert not after.confirmed
    assert after.record.author == before.record.author
    assert files(repo, entry) == [PICTURE, NOTES]
    assert [one.text for one in after.entry.attachments] == [
        "How money moves",
        "How money moves\nThe ledger closes at midnight.",
    ]
    assert repo.actions(entry) == ["store", "attach"]
    newest, _ = details.steps(repo.memory, entry)
    assert newest.changes == ("Attached flow.png", "Attached notes.txt")


def test_the_bytes_are_written_once_and_stay_out_of_what_records_derive_from(repo):
    entry = with_picture(repo)
    assert not attach(repo.memory, entry, [PICTURE]).revisions
    attach(repo.memory, entry, [File("copy.png", PICTURE.data)])
    confirm_entries(repo.memory, [entry])
    assert sum(pack.read_text().count(STORED) for pack in repo.packs()) == 1
    assert STORED not in str([r.fields for r in repo.memory.store.history(entry).revisions])


def test_a_file_takes_the_place_of_its_namesake_and_undo_brings_that_back(repo):
    entry, newer = with_picture(repo), File(PICTURE.name, b"\0newer")
    change = attach(repo.memory, entry, [newer])
    assert files(repo, entry) == [newer]
    undone = revert(repo.memory, change)
    assert files(repo, entry) == [PICTURE]
    revert(repo.memory, undone, Action.REDO)
    change = detach(repo.memory, entry, repo.get(entry).entry.attachments)
    assert files(repo, entry) == []
    revert(repo.memory, change)
    assert files(repo, entry) == [newer]


def test_attachments_outlast_overwrites_hand_edits_and_the_trash(repo):
    entry = with_picture(repo)
    repo.store("Refunds", "Refunds take four days.")
    edit(repo.file(entry), "four", "five")
    repo.delete(entry)
    restore_entries(repo.memory, [entry])
    assert repo.content(entry) == "Refunds take five days."
    assert files(repo, entry) == [PICTURE]


@pytest.mark.parametrize(
    ("given", "caption", "told"),
    [
        ([File("big.bin", bytes(MAX_ATTACHMENT_BYTES + 1))], "", "“big.bin” is 5,242,881 bytes"),
        ([File(f"{n}.txt", b"") for n in range(MAX_ATTACHMENTS + 1)], "", "21 attachments.* 20"),
        ([NOTES, File(NOTES.name, b"other")], "", "Two of the files are called “notes.txt”"),
        ([NOTES], "x" * (MAX_ATTACHMENT_TEXT + 1), "caption of “notes.txt” has 2,001"),
        ([PICTURE], TOKEN, "attachments holds"),
        ([File(f"{TOKEN}.txt", b"")], "", "name holds"),
        ([File("a.log", b"line\n" * 999 + TOKEN.encode())], "", "Line 1000 of “a.log” holds"),
        ([File("a.log", f"key {TOKEN}".encode("utf-16"))], "", "Line 1 of “a.log” holds"),
        ([File("a.log", f"é\n{TOKEN}\n".encode() + b"\x81")], "", "Line 2 of “a.log” holds"),
    ],
)
def test_what_is_refused_is_named_and_nothing_is_written(repo, given, caption, told):
    entry = repo.store("Refunds", "Refunds take three days.")
    with pytest.raises(Refusal, match=told) as refusal:
        attach(repo.memory, entry, given, caption=caption)
    assert BODY not in str(refusal.value)
    assert repo.actions() == ["store"]


def test_only_ordinary_files_are_read(tmp_path):
    for path in tmp_path, tmp_path / "absent.png":
        with pytest.raises(Refusal, match=f"“{path.name}” was not attached"):
            read_file(path)


def test_a_name_that_some_system_forbids_is_made_plain(repo):
    entry = repo.store("Refunds", "Refunds take three days.")
    attach(repo.memory, entry, [File("at 10:30?.txt", b""), File("con.txt", b"")])
    assert [file.name for file in files(repo, entry)] == ["at 10_30_.txt", "_con.txt"]


@pytest.mark.parametrize("name", ["../up", "/etc/x", "a\\b", "C:x", "..", "NUL", "a\u202egnp.exe"])
def test_a_name_that_is_not_plain_is_rejected_on_arrival(name):
    with pytest.raises(ValueError, match="not a plain file name"):
        verify(dict(revision(listing(File(name, b""))).fields))


@pytest.mark.parametrize(
    ("size", "fields", "told"),
    [
        (1, {"digest": "0" * 64}, "does not match its digest"),
        (1, {"bytes": 7}, "not in Base64"),
        (MAX_ATTACHMENT_BYTES + 1, {}, "5,242,881 bytes"),
    ],
)
def test_bad_bytes_are_rejected_on_arrival(size, fields, told):
    with pytest.raises(ValueError, match=told):
        verify(dict(carrier(revision(ENTRY), bytes(size), **fields).fields))


def test_a_secret_that_arrives_in_an_attachment_calls_for_a_purge(repo):
    repo.store("Other", "Something else.")
    file = File("a.log", b"line\n" * 999 + TOKEN.encode())
    snapshot = revision(listing(file))
    deliver(repo, snapshot, carrier(snapshot, file.data))
    assert [problem.purge for problem in repo.view().problems] == [ENTRY.id]


def test_agents_are_not_told_a_secret_in_an_attachments_name_or_text(repo):
    repo.store("Other", "Something else.")
    entry = listing(PICTURE)
    tainted = replace(entry.attachments[0], name=f"{TOKEN}.png", text=f"Use {TOKEN}")
    deliver(repo, revision(replace(entry, attachments=(tainted,))))
    (told,) = repo.memory.view_for(None).entries[ENTRY.id].entry.attachments
    assert TOKEN not in told.name + told.text


def test_a_missing_attachment_is_said_to_be_and_attaching_it_again_mends_it(repo):
    repo.store("Other", "Something else.")
    deliver(repo, revision(listing(PICTURE)))
    entry = repo.get(ENTRY.id).entry
    assert missing_attachments(repo.memory, entry) == list(entry.attachments)
    with pytest.raises(Missing, match="png” is missing"):
        files(repo, entry.id)
    attach(repo.memory, entry.id, [PICTURE])
    assert files(repo, entry.id) == [PICTURE]


def test_saving_replaces_a_file_only_when_told_to(repo, tmp_path):
    entry = repo.get(with_picture(repo)).entry
    chosen = find_attachment(entry, "flow.png")
    (tmp_path / "flow.png").write_text("mine")
    with pytest.raises(Refusal, match="exists"):
        save_attachment(repo.memory, entry.id, chosen, tmp_path)
    saved = save_attachment(repo.memory, entry.id, chosen, tmp_path, force=True)
    assert (saved, saved.read_bytes()) == (tmp_path / "flow.png", PICTURE.data)


def test_a_purge_erases_even_what_was_detached(repo):
    entry = with_picture(repo)
    detach(repo.memory, entry, repo.get(entry).entry.attachments)
    assert any(path.startswith(".git/") for path in holders(repo, STORED))
    purge_entries(repo.memory, [entry])
    assert holders(repo, STORED) == []


def test_they_come_back_from_the_mirror(repo):
    entry = with_picture(repo)
    shutil.rmtree(repo.root / ".memory/history")
    repo.drop_index()
    assert files(repo, entry) == [PICTURE]


def test_they_travel_to_a_teammate_merge_and_can_be_rolled_back(hub):
    one, other = hub.team("one", "other")
    entry = with_picture(one)
    sync(one, other)
    ours, theirs = File("a.txt", b"ours"), File("a.txt", b"theirs")
    attach(one.memory, entry, [ours])
    attach(other.memory, entry, [theirs])
    sync(one, other, one)
    assert set(files(one, entry)) == set(files(other, entry)) == {PICTURE, ours, theirs}
    merged = one.get(entry).entry
    with pytest.raises(Refusal, match="2 attachments are called"):
        find_attachment(merged, "a.txt")
    assert find_attachment(merged, digest_of(b"ours")[:8]).size == len(b"ours")
    roll_back(one.memory, other.key, times.now() - timedelta(days=1))
    assert files(one, entry) == [PICTURE, ours]


def test_they_stay_personal_until_their_entry_is_shared(hub):
    one, other = hub.team("one", "other")
    entry = with_picture(one, "user")
    attach(one.memory, entry, [NOTES])
    detach(one.memory, entry, [find_attachment(one.get(entry).entry, NOTES.name)])
    one.store("Other", "Something else.")
    sync(one)
    assert STORED.encode() not in hub.everything()
    one.correct(entry, topic="conventions")
    sync(one, other)
    assert files(other, entry) == [PICTURE]
    assert base64.b64encode(NOTES.data) not in hub.everything()


@pytest.mark.parametrize(("topic", "passes"), [("gotchas", True), ("user", False)])
def test_a_shared_entry_gets_the_bytes_of_a_shared_one_only(repo, topic, passes):
    listed = repo.get(with_picture(repo, topic)).entry.attachments
    heir = replace(repo.get(repo.store("Heir", "Something else.")).entry, attachments=listed)
    repo.memory.store.write(repo.memory.person(), lambda batch: batch.put(heir, Action.MERGE))
    assert missing_attachments(repo.memory, heir) == ([] if passes else list(listed))


@pytest.mark.parametrize("personal", [False, True])
def test_they_travel_in_a_portable_export(repo, tmp_path, personal):
    shared, own = repo.store("Ledger", "It closes daily."), with_picture(repo, "user")
    add_link(repo.memory, repo.memory.person(), shared, own, "uses")
    attach(repo.memory, shared, [NOTES])
    path = tmp_path / "memory.json"
    write_export(plan_export(repo.memory, repo.view(), Format.PORTABLE, path, personal=personal))
    assert (STORED in path.read_text()) == personal
    other = Repository(tmp_path / "other")
    assert import_portable(other.memory, path)[1] == []
    assert files(other, shared) == [NOTES]
    assert not import_portable(other.memory, path)[0].revisions
    if personal:
        assert files(other, own) == [PICTURE]
        assert not [path for path in holders(other, STORED) if path.startswith(".memory/history")]


def test_merged_duplicates_keep_every_attachment(repo):
    with_picture(repo)
    attach(repo.memory, repo.store("Refund time", "Refunds take three days."), [NOTES])
    consolidate(repo.memory, duplicate_groups(repo.view()))
    (heir,) = repo.view().entries
    assert set(files(repo, heir)) == {PICTURE, NOTES}


def test_too_many_files_are_refused_before_any_is_read(tmp_path):
    with pytest.raises(Refusal, match="21 attachments; the limit is 20"):
        read_files([tmp_path / f"absent{number}" for number in range(21)])
