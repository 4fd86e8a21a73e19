"""A full or read-only disk. The error is injected, since root may write anywhere."""

import errno
import os
import sqlite3
from contextlib import contextmanager

import pytest

from memviz.model.errors import Refusal
from memviz.store import index
from memviz.store.index_file import in_memory
from tests.repository import edit


@contextmanager
def failing(code, folder):
    replace = os.replace

    def fail(source, target):
        if folder in str(target).replace(os.sep, "/"):
            raise OSError(code, os.strerror(code))
        replace(source, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "replace", fail)
        yield


@pytest.fixture(params=[errno.ENOSPC, errno.EROFS], ids=["full", "read-only"])
def code(request):
    return request.param


@pytest.fixture
def entry(repo):
    return repo.add("Money", "Amounts are cents.")


def test_a_write_is_refused_and_leaves_nothing(repo, entry, code):
    with failing(code, "/.memory/"), pytest.raises(Refusal, match=os.strerror(code)) as refusal:
        repo.correct(entry, "Amounts are euros.")
    assert ".memory" in str(refusal.value)
    assert repo.memory.view().find(entry).entry.content == "Amounts are cents."
    assert (repo.actions(), list(repo.root.rglob("*.tmp"))) == (["store"], [])


def test_a_change_that_reached_history_is_finished_later(repo, entry, code):
    with failing(code, "/nodes/"):
        with pytest.raises(Refusal, match="safe in history"):
            repo.correct(entry, "Amounts are euros.")
        assert repo.content(entry) == "Amounts are euros."
    assert "euros" in repo.file(entry).read_text()
    assert repo.actions() == ["store", "correct"]


def test_an_outside_edit_is_shown_now_and_recorded_later(repo, entry, code):
    edit(repo.file(entry), "cents", "euros")
    with failing(code, "/.memory/"):
        view = repo.memory.view()
    served = view.find(entry)
    assert (served.entry.content, served.confirmed) == ("Amounts are euros.", False)
    assert "shown but not recorded" in view.problems[0].message
    assert repo.memory.view().problems == ()
    assert repo.actions() == ["store", "edit"]


def test_the_index_that_stood_in_is_freed_once_there_is_room(repo, entry, code, monkeypatch):
    stand_in = in_memory()
    monkeypatch.setattr(index, "in_memory", lambda: stand_in)
    edit(repo.file(entry), "cents", "euros")
    with failing(code, "/.memory/"):
        repo.memory.view()
    assert stand_in.execute("SELECT count(*) FROM records").fetchone() == (1,)
    repo.memory.view()
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        stand_in.execute("SELECT 1")


def test_an_unwritable_git_folder_costs_only_the_mirror(repo, code):
    with failing(code, "/.git/"):
        repo.store("Money", "Amounts are cents.")
        assert "no second copy" in repo.view().problems[0].message
    assert repo.view().problems == ()
    assert len(list(repo.root.glob(".git/memviz/history/*/*.jsonl"))) == 1


def test_an_index_that_cannot_be_opened_does_not_stop_reading(repo, entry):
    index = repo.memory.store.layout().index
    index.unlink()
    index.mkdir()
    assert repo.get(entry).confirmed
    with pytest.raises(Refusal, match=r"index\.sqlite"):
        repo.store("Later", "Text.")


@pytest.mark.posix
def test_a_store_that_links_out_of_the_repository_is_refused(repo, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    repo.write({".memory/config.toml": "format = 1\n"})
    (repo.root / ".memory/nodes").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(Refusal, match="symbolic link"):
        repo.store("Money", "Text.")
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_a_file_in_place_of_the_folder_is_refused(repo):
    repo.write({".memory": "Not a folder."})
    with pytest.raises(Refusal, match="Rename it"):
        repo.view()


@pytest.mark.posix
def test_nothing_is_tidied_away_through_a_link(repo, entry):
    (repo.root / ".memory/personal").mkdir()
    (repo.root / ".memory/personal/pending").symlink_to("../history")
    with pytest.raises(Refusal, match="symbolic link"):
        repo.view()
    assert len(repo.packs()) == 1
