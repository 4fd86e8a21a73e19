"""Making backups, restoring from them, and purging from them."""

import gzip
import io
import shutil
import stat
import tarfile
from dataclasses import replace

import pytest

from memviz.actions.backing_up import back_up, list_backups
from memviz.actions.purge import purge_entries
from memviz.actions.restoring import restore_backup
from memviz.actions.settings import get_setting, set_setting
from memviz.actions.upkeep import examine, forget_lost, init_store, recover
from memviz.model.errors import Refusal
from memviz.store import archive, backups
from tests.backups import backed_up_bytes, lose_store
from tests.credentials import holders
from tests.repository import Repository, files_below


@pytest.fixture
def entry(repo):
    return repo.add("Money", "Amounts are cents.", sources=["README.md"])


@pytest.fixture
def file(repo, entry, tmp_path):
    return back_up(repo.memory, tmp_path / "copy.tar.gz").backup.path


def test_a_backup_outlives_the_clone_and_recover_brings_everything_back(repo, entry, tmp_path):
    repo.correct(entry, "Amounts are whole cents.")
    repo.delete(repo.store("Old", "Text."))
    mine = repo.store("Mine", "Text.", "user")
    set_setting(repo.memory, "budget_mb", "5")
    before, revisions = repo.view(), repo.revisions()
    back_up(repo.memory)
    repo.git("clone", "-q", ".", str(tmp_path / "again"))
    repo.root.rename(tmp_path / "thrown away")
    (tmp_path / "again").rename(repo.root)
    assert repo.view().entries == {}

    (restored,) = recover(repo.memory).restored
    assert (restored.revisions, restored.entries, restored.settings) == (5, 3, True)
    assert (repo.view(), repo.revisions()) == (before, revisions)
    assert repo.get(entry).confirmed
    assert "/personal/" in repo.get(mine).file
    assert (examine(repo.memory), repo.git("status", "--porcelain")) == ([], "")
    assert recover(repo.memory).restored == ()


@pytest.mark.posix
def test_only_the_owner_can_read_a_backup(repo, file):
    managed = back_up(repo.memory).backup.path
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (file, managed, managed.parent)]
    assert modes == [0o600, 0o600, 0o700]


def test_nothing_is_written_unless_something_changed_or_the_last_is_damaged(repo, entry):
    first = back_up(repo.memory)
    assert back_up(repo.memory) == replace(first, written=False)
    set_setting(repo.memory, "budget_mb", "5")
    second = back_up(repo.memory).backup.path
    second.write_bytes(second.read_bytes()[:-9])
    assert back_up(repo.memory).written
    assert [bool(one.damage) for one in list_backups(repo.memory)] == [False, True, False]


def test_no_memory_is_no_backup_and_creates_nothing(repo):
    with pytest.raises(Refusal, match="no memory yet"):
        back_up(repo.memory)
    assert list_backups(repo.memory) == []
    assert not (repo.root / ".memory").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [("README.md", "exists already"), ("no/b.gz", "does not exist"), (".memory/b", "looks after")],
)
def test_a_bad_place_for_a_backup_is_refused(repo, entry, name, cause):
    with pytest.raises(Refusal, match=cause):
        back_up(repo.memory, repo.root / name)
    assert repo.git("status", "--porcelain") == ""


def test_restoring_rolls_nothing_back(repo, entry, tmp_path):
    gone = repo.store("Old", "Text.")
    set_setting(repo.memory, "budget_mb", "5")
    path = back_up(repo.memory).backup.path
    repo.correct(entry, "Amounts are euros.")
    repo.delete(gone)
    set_setting(repo.memory, "budget_mb", "6")
    before = repo.view()
    (restored,) = restore_backup(repo.memory, path).restored
    assert (restored.revisions, restored.present) == (0, 2)
    assert (repo.view(), get_setting(repo.memory, "budget_mb")) == (before, 6)


@pytest.mark.parametrize("harm", ["garbled", "deleted"])
def test_history_that_no_mirror_holds_comes_from_the_backup(tmp_path, harm):
    repo = Repository(tmp_path / "plain", git=False)
    entry = repo.add("Money", "Amounts are cents.")
    back_up(repo.memory)
    (pack,) = repo.packs()
    pack.write_text("gone") if harm == "garbled" else pack.unlink()
    assert not repo.get(entry).confirmed
    recover(repo.memory)
    assert repo.get(entry).confirmed
    assert (repo.view().problems, repo.view().conflicts) == ((), ())


def test_the_mirror_comes_first_since_it_is_newer(repo, entry):
    back_up(repo.memory)
    later = repo.store("Later", "Text.")
    repo.git("clean", "-fdxq")
    done = recover(repo.memory)
    assert (done.packs, done.restored, set(repo.view().entries)) == (2, (), {entry, later})


def test_a_damaged_backup_is_named_and_the_one_before_is_used(repo, entry):
    back_up(repo.memory)
    repo.store("Later", "Text.")
    newest = back_up(repo.memory).backup.path
    newest.write_bytes(newest.read_bytes()[:-30])
    lose_store(repo)
    (note,) = recover(repo.memory).notes
    assert "cut short" in note
    assert set(repo.view().entries) == {entry}


def test_a_memory_that_was_begun_again_is_only_told_of_the_backup(repo, entry):
    path = back_up(repo.memory).backup.path
    lose_store(repo)
    later = repo.store("Later", "Text.")
    (note,) = recover(repo.memory).notes
    assert f"--from {path}" in note
    assert set(repo.view().entries) == {later}
    restore_backup(repo.memory, path)
    assert set(repo.view().entries) == {entry, later}


def test_a_fresh_start_stays_one(repo, entry):
    back_up(repo.memory)
    repo.git("clean", "-fdxq")
    forget_lost(repo.memory)
    recover(repo.memory)
    assert not (repo.root / ".memory").exists()


def test_another_branch_of_a_committed_store_is_not_lost_history(repo, entry):
    init_store(repo.memory, committed=True)
    repo.commit()
    repo.git("switch", "-qc", "topic")
    repo.correct(entry, "Amounts are euros.")
    repo.commit()
    back_up(repo.memory)
    repo.git("switch", "-q", "main")
    done = recover(repo.memory)
    assert (done.restored, done.notes, repo.content(entry)) == ((), (), "Amounts are cents.")


def test_a_committed_store_is_restored_as_git_knows_it(repo, entry):
    repo.store("Other", "Text.")
    init_store(repo.memory, committed=True)
    repo.commit()
    path = back_up(repo.memory).backup.path
    lose_store(repo)
    restore_backup(repo.memory, path)
    assert repo.git("status", "--porcelain") == ""


def test_another_repository_in_the_same_folder_gets_nothing_unasked(repo, entry, tmp_path):
    back_up(repo.memory)
    repo.root.rename(tmp_path / "moved")
    other = Repository(repo.root)
    other.commit({"bank.py": ""})
    assert "another repository" in recover(other.memory).notes[0]
    assert not (other.root / ".memory").exists()


def test_a_backup_goes_into_any_clone_but_not_another_projects_memory(repo, entry, file, tmp_path):
    repo.git("clone", "-q", ".", str(tmp_path / "clone"))
    clone, other = Repository(tmp_path / "clone"), Repository(tmp_path / "other")
    other.commit({"bank.py": ""})
    for one in clone, other:
        one.store("Own", "Text.")
    restore_backup(clone.memory, file)
    assert clone.get(entry).confirmed
    with pytest.raises(Refusal, match="another repository"):
        restore_backup(other.memory, file)
    assert len(other.view().entries) == 1


def repacked(data, change):
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        members = {one.name: tar.extractfile(one).read() for one in tar}
    result = io.BytesIO()
    with tarfile.open(fileobj=result, mode="w:gz") as tar:
        for name, content in change(members).items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return result.getvalue()


def replacing(old, new):
    return lambda data: repacked(data, lambda m: {n: c.replace(old, new) for n, c in m.items()})


def adding(name, content):
    return lambda data: repacked(data, lambda members: members | {name: content})


BAD_FILES = {
    "cut": (lambda data: data[: len(data) // 2], "cut short"),
    "checksum": (lambda data: data[:-8] + b"\0" * 8, "is damaged"),
    "empty": (lambda data: b"", "not a memviz backup"),
    "text": (lambda data: gzip.compress(b"words" * 500), "not a memviz backup"),
    "other tar": (lambda data: repacked(data, lambda _: {"a": b""}), "not a memviz backup"),
    "newer": (replacing(b'"format": 1', b'"format": 2'), "Upgrade memviz"),
    "manifest": (replacing(b'"made"', b'"mode"'), "is damaged"),
    "path": (adding("../out", b"x"), "which no backup does"),
    "cut inside": (lambda data: gzip.compress(gzip.decompress(data)[:1540]), "cut short"),
    "settings": (adding("config.toml", b"\n" * 2**17), "config.toml is too large"),
    "line": (adding(f"history/00/{'0' * 32}.jsonl", bytes(2**17)), "too long to be a revision"),
    "long name": (adding("a" * 2**17, b""), "which no backup does"),
    "huge": (lambda data: data + gzip.compress(bytes(2**21)), "over the limit of 1 MB"),
}


@pytest.mark.parametrize("name", BAD_FILES)
def test_a_bad_archive_is_refused_and_nothing_is_written(repo, file, tmp_path, monkeypatch, name):
    harm, cause = BAD_FILES[name]
    monkeypatch.setattr(archive, "MAX_BYTES", 2**20)
    monkeypatch.setattr(archive, "MAX_FILE_BYTES", 2**16)
    file.write_bytes(harm(file.read_bytes()))
    lose_store(repo)
    before = files_below(tmp_path)
    with pytest.raises(Refusal, match=cause):
        restore_backup(repo.memory, file)
    assert files_below(tmp_path) == before


def test_an_altered_revision_is_left_out_and_counted(repo, entry):
    other = repo.store("Other", "Text.")
    path = back_up(repo.memory).backup.path
    path.write_bytes(replacing(b"cents", b"euros")(path.read_bytes()))
    lose_store(repo)
    (restored,) = restore_backup(repo.memory, path).restored
    assert (restored.revisions, restored.rejected, set(repo.view().entries)) == (1, 1, {other})


def test_an_archive_cannot_make_a_personal_entry_shared(repo):
    repo.store("Mine", "Text.", "user")
    path = back_up(repo.memory).backup.path
    moved = repacked(path.read_bytes(), lambda m: {n.removeprefix("personal/"): m[n] for n in m})
    path.write_bytes(moved)
    lose_store(repo)
    restore_backup(repo.memory, path)
    assert [pack.parts[-4] for pack in repo.packs()] == ["personal"]


def test_a_purge_erases_from_backups_and_holds_against_copies_elsewhere(repo, entry, file):
    kept = repo.store("Kept", "Other words.")
    back_up(repo.memory)
    assert b"Amounts are cents" in backed_up_bytes(repo)
    (warning,) = purge_entries(repo.memory, [entry]).remains
    assert str(file) in warning
    assert b"Amounts are cents" not in backed_up_bytes(repo)
    assert [one.entries for one in list_backups(repo.memory)] == [1]

    assert restore_backup(repo.memory, file).restored[0].purged == 1
    lose_store(repo)
    assert restore_backup(repo.memory, file).restored[0].purged == 1
    assert holders(repo, "Amounts are cents") == []
    lose_store(repo)
    recover(repo.memory)
    assert set(repo.view().entries) == {kept}


def test_a_purge_names_a_backup_that_it_cannot_read(repo, entry):
    path = back_up(repo.memory).backup.path
    path.write_bytes(path.read_bytes()[:-4])
    (warning,) = purge_entries(repo.memory, [entry]).remains
    assert str(path) in warning


def test_a_purge_that_could_not_write_a_backup_is_finished_later(repo, entry, monkeypatch):
    def full(path, _):
        raise OSError(28, "No space left on device", str(path))

    back_up(repo.memory)
    with monkeypatch.context() as patch:
        patch.setattr(backups, "write_archive", full)
        with pytest.raises(Refusal, match=r"not finished.*No space"):
            purge_entries(repo.memory, [entry])
    assert b"Amounts are cents" in backed_up_bytes(repo)
    assert repo.view().problems == ()
    assert b"Amounts are cents" not in backed_up_bytes(repo)


def test_a_teammates_purge_reaches_the_backups(hub):
    one, other = hub.team("one", "other")
    entry = one.add("Money", "Amounts are cents.")
    one.sync(), other.sync()
    back_up(other.memory)
    purge_entries(one.memory, [entry])
    one.sync(), other.sync()
    assert b"Amounts are cents" not in backed_up_bytes(other)


def test_a_backup_of_a_damaged_store_takes_the_mirrors_copy(repo, entry):
    repo.packs()[0].write_text("gone")
    back_up(repo.memory)
    lose_store(repo)
    shutil.rmtree(repo.root / ".git")
    recover(Repository(repo.root, git=False).memory)
    assert repo.get(entry).confirmed


def test_settings_past_their_limit_are_neither_mirrored_nor_backed_up(repo, entry):
    repo.write({".memory/config.toml": "#" * (2**20 + 1)})
    path = back_up(repo.memory).backup.path
    assert archive.read_archive(path).config == b""
    assert repo.memory.store.visit(lambda visit: visit.mirror.config()) is None
