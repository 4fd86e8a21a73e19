"""Private entries and their key, on the command line."""

import logging

from memviz.store.error_log import ErrorLog
from tests.privacy import TEXT, TITLE, key_file, leaks


def test_a_person_adds_finds_and_reads_one(run, ask, repo):
    added = run("add", "--private", "--topic", "deals", "--title", TITLE, TEXT)
    assert "memviz key export" in added.err
    (found,) = ask("list", "wombat")["entries"]
    assert (found["private"], found["locked"], found["file"]) == (True, False, None)
    assert TEXT in run("show", found["id"]).out
    assert TITLE in run("log").out
    assert ask("doctor")["problems"] == []
    assert leaks(repo, "wombat", "quetzal") == []


def test_making_one_private_and_ordinary(run, ask, repo):
    run("init", "--commit")
    old = repo.add(TITLE, TEXT)
    repo.commit()
    assert "Git's commits still hold it" in run("private", old, "--dry-run").out
    assert "Git's commits still hold it" in run("private", old).err
    (new,) = repo.view().entries
    assert "already private" in run("private", new, code=2).err
    assert not repo.get(ask("private", new, "--off")["id"]).entry.private


def test_the_key_travels_under_a_passphrase(run, repo):
    assert "no key yet" in run("key", "export", "k.json", stdin=b"long enough\n", code=2).err
    entry = repo.add(TITLE, TEXT, private=True)
    assert "at least 8" in run("key", "export", "k.json", stdin=b"short\n", code=2).err
    run("key", "export", "k.json", stdin=b"long enough\n")
    assert "exists" in run("key", "export", "k.json", stdin=b"long enough\n", code=2).err
    key_file().unlink()
    assert "memviz key import" in run("show", entry).out
    run("log", entry, "--json")
    assert "not a key" in run("key", "import", "README.md", stdin=b"long enough", code=2).err
    assert "Imported 1 key" in run("key", "import", "k.json", stdin=b"long enough").out
    assert TEXT in run("show", entry).out


def test_the_error_log_quotes_no_message_once_a_key_is_in_use(repo):
    entry = repo.add(TITLE, TEXT, private=True)
    try:
        int(repo.content(entry))
    except ValueError as error:
        record = logging.makeLogRecord({"msg": TEXT, "exc_info": (ValueError, error, None)})
    logged = ErrorLog().format(record)
    assert "ValueError" in logged
    assert "test_private.py" in logged
    assert "wombat" not in logged
