"""The ways of Windows and macOS with files, imitated where memviz calls the system."""

import errno
import os
import re
import stat
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest

from memviz import disk
from memviz.actions import files
from memviz.actions.settings import set_setting
from memviz.freshness.paths import clean_source
from memviz.freshness.reader import SourceReader
from memviz.git import queries
from memviz.model.errors import Refusal
from memviz.store.entry_file import file_name


@pytest.fixture
def windows(monkeypatch, repo):
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(time, "sleep", lambda seconds: None)


def hold_open(monkeypatch, call, times):
    real, refusals = getattr(os, call), iter(range(times))

    def refuse(*arguments, **options):
        if next(refusals, None) is not None:
            raise PermissionError(errno.EACCES, "Access is denied")
        return real(*arguments, **options)

    monkeypatch.setattr(os, call, refuse)


def test_a_file_that_is_open_for_a_moment_is_replaced_and_deleted(windows, monkeypatch, tmp_path):
    hold_open(monkeypatch, "replace", 3)
    hold_open(monkeypatch, "unlink", 3)
    disk.write_atomically(tmp_path / "note", b"new")
    assert (tmp_path / "note").read_bytes() == b"new"
    disk.delete(tmp_path / "note")
    assert not (tmp_path / "note").exists()


def test_a_file_that_stays_open_is_named_and_left_whole(windows, monkeypatch, tmp_path):
    path = tmp_path / "notes" / "note"
    disk.write_atomically(path, b"old")
    hold_open(monkeypatch, "replace", 100)
    with pytest.raises(PermissionError) as caught:
        disk.write_atomically(path, b"new")
    assert (caught.value.filename, path.read_bytes()) == (str(path), b"old")
    assert list(path.parent.iterdir()) == [path]


def test_gits_read_only_objects_are_deleted(repo, windows, monkeypatch):
    def unlink(path, real=os.unlink, **options):
        if not os.lstat(path, **options).st_mode & stat.S_IWRITE:
            raise PermissionError(errno.EACCES, "Access is denied")
        real(path, **options)

    monkeypatch.setattr(os, "unlink", unlink)
    disk.delete_folder(repo.root)
    assert not repo.root.exists()


def test_a_share_that_cannot_flush_a_folder_takes_files(monkeypatch, tmp_path):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(os, "fsync", fsync)
    disk.write_atomically(tmp_path / "note", b"text")
    assert (tmp_path / "note").read_bytes() == b"text"


@pytest.mark.posix
def test_on_macos_history_is_flushed_to_the_drive_and_entry_files_are_not(repo, monkeypatch):
    import fcntl

    repo.store("First", "Makes the store.")
    flushed = set()
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
    monkeypatch.setattr(fcntl, "fcntl", lambda file, command: flushed.add(os.fstat(file).st_ino))
    before = set(repo.packs())
    entry = repo.store("Money", "Amounts are in cents.")
    (pack,) = set(repo.packs()) - before
    assert {pack.stat().st_ino, pack.parent.stat().st_ino} <= flushed
    assert repo.file(entry).stat().st_ino not in flushed


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("SRC\\app.py:10", "src/App.py:10"),
        ("SRC/*.PY", "src/*.PY"),
        ("src/cafe\u0301.py", "src/caf\u00e9.py"),
        ("src/Absent.py", "src/Absent.py"),
        (".", "."),
    ],
)
def test_a_source_is_stored_as_git_spells_it(repo, monkeypatch, typed, stored):
    repo.write({"src/App.py": "", "src/cafe\u0301.py": ""})

    def lstat(path, real=os.lstat):
        path = Path(path)
        names = os.listdir(path.parent) if path.parent.is_dir() else []
        name = next((name for name in names if name.lower() == path.name.lower()), path.name)
        return real(path.parent / name)

    monkeypatch.setattr(os, "lstat", lstat)
    monkeypatch.setattr(sys, "platform", "darwin")
    assert clean_source(repo.root, typed) == stored


def test_no_git_command_is_longer_than_windows_allows(repo, monkeypatch):
    repo.commit({".gitignore": "*.log\n", "gone.py": ""})
    (repo.root / "gone.py").unlink()
    repo.commit()
    lengths = []

    def run_git(folder, *arguments, real=queries.run_git, **options):
        lengths.append(len(" ".join(arguments)))
        return real(folder, *arguments, **options)

    monkeypatch.setattr(queries, "run_git", run_git)
    logs = [f"{'a' * 200}{number}.log" for number in range(400)]
    assert queries.ignored(repo.memory.checkout, logs) == set(logs)
    assert queries.once_tracked(repo.memory.checkout, [*logs, "gone.py"]) == {"gone.py"}
    assert max(lengths) < 32_767


def test_a_program_is_never_taken_from_the_current_folder(repo, windows, monkeypatch):
    names = "code.exe", "bin/code", "bin/code.cmd"
    repo.write(dict.fromkeys(names, ""))
    for name in names:
        (repo.root / name).chmod(0o755)
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("PATH", os.pathsep.join([".", str(repo.root / "bin")]))
    assert disk.find_program("code") == str(repo.root / "bin/code.cmd")


def test_windows_is_not_left_to_find_a_missing_editor(repo, monkeypatch):
    repo.write({"a.py": ""})
    set_setting(repo.memory, "editor", "absent-editor")
    monkeypatch.setattr(sys, "platform", "win32")
    with pytest.raises(Refusal, match="did not start: it was not found"):
        files.open_in_editor(repo.memory, "a.py")


@pytest.mark.parametrize(("system", "missing"), [("win32", True), ("linux", False)])
def test_only_on_windows_does_an_invalid_name_mean_no_file(repo, monkeypatch, system, missing):
    def refuse(*arguments):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(SourceReader, "_hash", refuse)
    reader = repo.memory.reader
    monkeypatch.setattr(sys, "platform", system)
    assert reader.read("a.py").missing is missing


def test_a_batch_file_is_given_no_name_that_cmd_would_run(repo):
    repo.write({"a&b.py": "", "editor.cmd": ""})
    (repo.root / "editor.cmd").chmod(0o755)
    set_setting(repo.memory, "editor", f'"{repo.root / "editor.cmd"}"')
    with pytest.raises(Refusal, match="is a batch file"):
        files.open_in_editor(repo.memory, "a&b.py")


def test_file_names_are_neither_reserved_nor_apart_by_case_alone(repo):
    entry = repo.get(repo.store("CON", "Text.")).entry
    names = {file_name(replace(entry, id=name)).casefold() for name in ("Note", "note", "nul")}
    assert len(names) == 3
    assert all(re.fullmatch(r"con-[0-9a-f]{12}\.md", name) for name in names)
