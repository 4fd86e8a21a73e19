"""Private entries: what reaches the disk, what a missing key does, and changing an entry's mind."""

import base64
import json
import os
import shutil
from dataclasses import replace

import pytest

from memviz.actions.attachments import File, attach, read_attachment
from memviz.actions.backing_up import back_up
from memviz.actions.conflicts import resolve_conflict
from memviz.actions.exporting import plan_export, write_export
from memviz.actions.importing import import_paths
from memviz.actions.key_files import export_keys, import_keys
from memviz.actions.links import add_link
from memviz.actions.memory import Memory
from memviz.actions.portable import import_portable
from memviz.actions.privacy import set_privacy
from memviz.actions.purge import purge_entries
from memviz.actions.restoring import restore_backup
from memviz.actions.trash import restore_entries, restore_revision
from memviz.actions.undo import revert
from memviz.actions.upkeep import examine, recover
from memviz.actions.voting import vote_on
from memviz.exchange.exporting.formats import Format
from memviz.model.conflict import Choice
from memviz.model.errors import Refusal
from memviz.model.signing import sign
from memviz.model.vote import text_hash
from memviz.recall.edges import find_edges
from memviz.store import keychain
from memviz.store.entry_file import render
from memviz.store.erasing import Erasure
from memviz.store.packs import pack_bytes, pack_path, read_pack
from tests.backups import lose_store
from tests.privacy import TEXT, TITLE, key_file, leaks
from tests.repository import AGENT, files_below
from tests.team import sync

WORDS = "quetzal", "wombat"
PASSPHRASE = "correct horse"


@pytest.fixture
def entry(repo):
    return repo.add(TITLE, TEXT, private=True)


def write_pack(repo, *revisions, personal=True):
    repo.write({f".memory/{pack_path(revisions, personal=personal)}": pack_bytes(revisions)})


def signed_again(repo, revision, **changes):
    body = {k: v for k, v in revision.fields.items() if k not in ("id", "sig")}
    return sign(body | changes, repo.memory.identity.signing_key())


def assert_locked_and_kept(repo, entry, reason):
    repo.memory = Memory(repo.root)
    packs = {path: path.read_bytes() for path in repo.packs()}
    served = repo.get(entry)
    assert served.record.locked
    assert reason in served.entry.content
    for change in lambda: repo.correct(entry, "Other words."), lambda: repo.delete(entry):
        with pytest.raises(Refusal, match="locked"):
            change()
    with pytest.raises(Refusal, match="locked"):
        set_privacy(repo.memory, entry, private=False)
    assert {path: path.read_bytes() for path in repo.packs()} == packs
    assert repo.content(repo.add("Money", "Amounts are cents.")) == "Amounts are cents."


def test_nothing_that_it_says_or_that_hashes_it_reaches_a_file(repo):
    repo.commit({"numbat.py": "LIMIT = 3\n"})
    repo.write({"numbat.py": "LIMIT = 4\n"})
    text = "The wombat LIMIT is 4."
    entry = repo.add(TITLE, text, "okapi", tags=["ibex"], sources=["numbat.py"], private=True)
    attach(repo.memory, entry, [File("tapir.txt", b"A dugong lives here.")])
    vote_on(repo.memory, repo.memory.person(), entry, 0.9)
    repo.write({"numbat.py": "LIMIT = 55\n"})
    os.utime(repo.root / "numbat.py", (1, 1))
    served = repo.get(entry)
    back_up(repo.memory)

    assert (served.entry.content, served.file, served.freshness) == (text, None, "stale")
    (attachment,) = served.entry.attachments
    assert read_attachment(Memory(repo.root), entry, attachment) == b"A dugong lives here."
    encoded = base64.b64encode(b"A dugong lives here.").decode().lower()
    hashes = attachment.digest, text_hash(served.entry)
    assert (
        leaks(repo, *WORDS, "okap", "ibex", "tapir", "dugong", "limit = ", encoded, *hashes) == []
    )
    assert [path for path in leaks(repo, "numbat") if ".memory" in path.parts] == []


def test_history_undo_and_the_trash_work_as_for_any_entry(repo, entry):
    first = repo.revisions(entry)[0].id
    revert(repo.memory, repo.correct(entry, "The wombat contract ends in June.").change)
    assert repo.content(entry) == TEXT
    repo.correct(entry, "The wombat has gone.")
    repo.delete(entry)
    restore_entries(repo.memory, [entry])
    restore_revision(repo.memory, entry, first)
    assert leaks(repo, *WORDS) == []
    repo.drop_index()
    assert repo.content(entry) == TEXT


def test_the_keyring_holds_the_key_and_is_asked_only_for_a_private_entry(repo, monkeypatch):
    repo.add("Money", "Amounts are cents.")
    held, asked = {}, []
    monkeypatch.setattr(keychain, "set_secret", held.__setitem__)
    monkeypatch.setattr(keychain, "get_secret", lambda name: asked.append(name) or held.get(name))
    repo.view()
    assert asked == []
    entry = repo.add(TITLE, TEXT, private=True)
    assert repo.content(entry) == TEXT
    assert len(held) == 1
    assert leaks(repo, *held.values()) == []

    def silent(name):
        raise keychain.KeyringSilent("locked")

    monkeypatch.setattr(keychain, "get_secret", silent)
    assert_locked_and_kept(repo, entry, "did not answer")
    with pytest.raises(Refusal, match="No private entry can be written"):
        repo.add("Another", "Words.", private=True)
    assert len(held) == 1


def test_a_missing_key_locks_it_even_in_the_trash(repo, entry):
    repo.delete(entry)
    key_file().unlink()
    assert_locked_and_kept(repo, entry, "not on this computer")
    assert repo.view().trash == {}
    purge_entries(repo.memory, [entry])
    assert entry not in repo.view().entries


def test_a_wrong_key_locks_it(repo, entry):
    key_file().write_text(json.dumps({"holder": "file", "key": "ab" * 32}))
    assert_locked_and_kept(repo, entry, "not the right one")


@pytest.mark.parametrize("fault", ["flipped", "cut", "shapeless", "another entry's"])
def test_altered_ciphertext_locks_it(repo, entry, fault):
    (stored,) = read_pack(repo.packs()[0]).revisions
    sealed = stored.fields["sealed"]
    box = bytearray(base64.b64decode(sealed["box"]))
    box[20] ^= 1
    other = repo.add("Other", "Other words.", private=True)
    altered = {
        "flipped": sealed | {"box": base64.b64encode(box).decode()},
        "cut": sealed | {"box": ""},
        "shapeless": 7,
        "another entry's": repo.revisions(other)[0].stored.fields["sealed"],
    }[fault]
    write_pack(repo, signed_again(repo, stored, sealed=altered, parents=[stored.id], lamport=9))
    assert_locked_and_kept(repo, entry, "altered")
    assert repo.content(other) == "Other words."


def test_ciphertext_damaged_on_disk_is_read_from_the_mirror(repo, entry):
    (pack,) = repo.packs()
    pack.write_bytes(pack.read_bytes().replace(b'"box":"', b'"box":"AAAA'))
    view = repo.view()
    assert view.entries[entry].entry.content == TEXT
    assert "A good copy" in view.problems[0].message


def test_a_seal_in_the_shared_history_locks_nothing(repo):
    entry = repo.add("Money", "Amounts are cents.")
    (first,) = repo.revisions(entry)
    sealed = signed_again(repo, first, sealed={"key": "0" * 24, "box": ""}, parents=[first.id])
    write_pack(repo, sealed, personal=False)
    assert repo.content(entry) == "Amounts are cents."


def test_what_an_older_memviz_does_with_the_placeholder_changes_nothing(repo, entry):
    (stored,) = read_pack(repo.packs()[0]).revisions
    file = ".memory/personal/nodes/placeholder.md"
    repo.write({file: render(stored.entry, (stored.id,))})
    body = {k: v for k, v in stored.fields.items() if k != "sealed"}
    write_pack(repo, signed_again(repo, replace(stored, fields=body), parents=[stored.id]))
    assert repo.content(entry) == TEXT
    assert not (repo.root / file).exists()
    assert repo.view().problems == ()


def test_an_imported_key_unlocks_it_and_replaces_no_other(repo, entry, tmp_path):
    file = tmp_path / "key.json"
    export_keys(repo.memory, file, PASSPHRASE)
    assert json.loads(key_file().read_text())["key"] not in file.read_text()
    key_file().unlink()
    repo.memory = Memory(repo.root)
    later = repo.add("Later", "Under a second key.", private=True)
    assert repo.memory.view().entries[entry].record.locked
    with pytest.raises(Refusal, match="passphrase is wrong"):
        import_keys(repo.memory, file, "wrong horse")

    done = import_keys(Memory(repo.root), file, PASSPHRASE)
    assert (done.added, done.still_locked) == (1, 0)
    assert repo.memory.view().entries[entry].entry.content == TEXT
    assert repo.content(later) == "Under a second key."


@pytest.mark.parametrize("format", [Format.MARKDOWN, Format.PORTABLE, Format.CSV])
def test_exports_leave_it_out_and_say_so(repo, entry, tmp_path, format):
    repo.add("Money", "Amounts are cents.")
    export = plan_export(repo.memory, repo.view(), format, tmp_path / "out", personal=True)
    assert export.omissions == "Left out: 1 private."
    assert b"wombat" not in export.data


def test_making_it_private_keeps_its_history_and_erases_the_plain_one(repo):
    memory, person = repo.memory, repo.memory.person()
    old = repo.add(TITLE, "The wombat contract ends in April.")
    repo.correct(old, TEXT)
    attach(memory, old, [File("tapir.txt", b"A dugong lives here.")])
    repo.correct(old, "The wombat is refused.", actor=AGENT)
    resolve_conflict(memory, repo.view().conflicts[0], Choice.REJECT)
    repo.correct(old, "The wombat is waiting.", actor=AGENT)
    money = repo.add("Money", "Amounts are cents.")
    add_link(memory, person, money, old, "uses")
    back_up(memory)
    before = [(r.action, r.actor, r.time, r.entry and r.entry.text) for r in repo.revisions(old)]
    assert leaks(repo, *WORDS)

    new = set_privacy(memory, old, private=True).entry.id
    assert leaks(repo, *WORDS, "tapir") == []
    view = repo.view()
    assert view.entries.keys() == {new, money}
    assert view.problems == ()
    served = view.entries[new]
    assert (served.entry.content, served.confirmed) == (TEXT, True)
    assert [c.other.content for c in view.conflicts] == ["The wombat is waiting."]
    assert [link.target for link in view.entries[money].entry.links] == [new]
    after = [(r.action, r.actor, r.time, r.entry and r.entry.text) for r in repo.revisions(new)]
    assert after == before

    again = set_privacy(memory, new, private=False).entry
    assert TEXT in repo.file(again.id).read_text()
    key_file().unlink()
    assert read_attachment(Memory(repo.root), again.id, again.attachments[0]).startswith(b"A dug")
    assert len(repo.revisions(again.id)) == len(before)


def test_a_crash_after_the_sealed_copy_is_finished_by_the_next_look(repo, monkeypatch):
    old = repo.add(TITLE, TEXT)
    with monkeypatch.context() as patch:
        patch.setattr(Erasure, "from_packs", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            set_privacy(repo.memory, old, private=True)
    (served,) = repo.view().entries.values()
    assert (served.entry.private, served.entry.content) == (True, TEXT)
    assert leaks(repo, *WORDS) == []


def test_no_import_or_backup_brings_the_plain_text_back(repo, tmp_path):
    # An imported entry's id comes from its first wording, so the purged id does not bar the second.
    for text in "The wombat contract ends in April.", TEXT:
        repo.write({"CLAUDE.md": f"# Notes\n\n## {TITLE}\n\n{text}\n"})
        import_paths(repo.memory, [repo.root / "CLAUDE.md"])
    (old,) = repo.view().entries
    write_export(plan_export(repo.memory, repo.view(), Format.PORTABLE, tmp_path / "all.json"))
    back_up(repo.memory, tmp_path / "old.tar.gz")

    done = set_privacy(repo.memory, old, private=True)
    assert "imported from CLAUDE.md" in " ".join(done.warnings)
    import_paths(repo.memory, [repo.root / "CLAUDE.md"])
    import_portable(repo.memory, tmp_path / "all.json")
    restore_backup(repo.memory, tmp_path / "old.tar.gz")
    assert leaks(repo, *WORDS) == []
    repo.write({"CLAUDE.md": "# Notes\n"})
    import_paths(repo.memory, [repo.root / "CLAUDE.md"])
    assert done.entry.id in repo.view().entries


def test_a_backup_restores_it(repo, entry, tmp_path):
    back_up(repo.memory, tmp_path / "all.tar.gz")
    for folder in repo.root / ".memory", repo.memory.store.layout().mirror:
        shutil.rmtree(folder)
    restore_backup(Memory(repo.root), tmp_path / "all.tar.gz")
    assert repo.content(entry) == TEXT
    assert leaks(repo, *WORDS) == []


def test_the_team_gets_nothing_of_it_and_cannot_bring_it_back(hub):
    ann, ben = hub.team("ann", "ben")
    old = ben.add(TITLE, TEXT)
    sync(ben, ann)
    done = set_privacy(ann.memory, old, private=True)
    assert "teammates lose it" in done.warnings[0]
    assert leaks(ann, *WORDS) == []
    ben.correct(old, "The wombat contract ends in June.")
    sync(ben, ann, ben)

    assert ben.view().entries == {}
    (served,) = ann.view().entries.values()
    # Ben's word must not become Ann's by being signed again.
    assert (served.entry.content, served.confirmed) == (TEXT, False)
    assert not any(b"wombat" in data for data in files_below(ann.root / ".memory").values())


@pytest.mark.parametrize("private", [True, False])
def test_an_entry_that_was_backed_up_still_is_after_it_changes_sides(repo, private):
    entry = repo.add(TITLE, TEXT, private=not private)
    back_up(repo.memory)
    entry = set_privacy(repo.memory, entry, private=private).entry.id
    lose_store(repo)
    recover(Memory(repo.root))
    assert repo.content(entry) == TEXT


def test_an_entry_that_quotes_it_is_named(repo):
    entry = repo.add(TITLE, TEXT)
    quoting, silent = repo.add("Digest", f"- {TEXT}\n- More."), repo.add("Other", "It rains.")
    for other in quoting, silent:
        add_link(repo.memory, repo.memory.person(), other, entry, "related_to")
    (warning,) = set_privacy(repo.memory, entry, private=True).warnings
    assert quoting in warning


def test_locked_entries_are_a_problem_and_not_alike(repo, entry):
    other = repo.add("Tea", "It is brewed at four.", private=True)
    key_file().unlink()
    assert {problem.path for problem in examine(Memory(repo.root))} == {entry, other}
    assert find_edges([served.entry for served in repo.view().entries.values()]) == []
