"""Each error code, a sync that is killed or cancelled, rolling back, and what is logged."""

import json
import signal
import subprocess
import sys

import pytest

from memviz.actions.sync import SyncOptions, past_runs, run_sync, sync_state, undo_last_sync
from memviz.actions.sync_reports import metrics_report
from memviz.disk import delete_folder
from memviz.model import times
from memviz.model.errors import Refusal
from memviz.model.progress import Cancelled
from memviz.store.store import Store, Unwritable
from memviz.sync.knowledge import bridge, origins
from memviz.sync.knowledge.errors import Code, SyncError
from tests.records import CACHE, QUEUE, RECORDS, adr, pointers, run, sync
from tests.repository import Repository

CHANGES = {**adr(1, "Queue everything", "All of it waits."), **adr(3, "Trace", "We trace calls.")}


@pytest.fixture(autouse=True)
def naps(monkeypatch):
    """The waits between attempts, which are noted and not taken."""
    taken = []
    monkeypatch.setattr(bridge, "sleep", taken.append)
    return taken


@pytest.fixture
def synced(repo):
    repo.commit(RECORDS)
    sync(repo)
    return repo


@pytest.fixture
def company(repo, tmp_path):
    other = Repository(tmp_path / "company")
    other.commit(adr(9, "Encrypt disks", "Every disk is encrypted."))
    with origins.editing(repo.memory.checkout) as specs:
        specs.append(origins.specify(repo.memory.checkout, str(other.root), "company"))
    return other


def codes(result):
    return [failure.code for failure in result.failures]


def texts(repo):
    return {path: served.entry.text for path, served in pointers(repo).items()}


def state_file(repo, name="state.json"):
    return repo.root / ".memory/local/sync" / name


def test_an_unreachable_origin_is_tried_thrice_and_deletes_nothing(synced, company, naps):
    assert list(sync(synced).values()) == ["added"]
    last = sync_state(synced.memory).last_sync
    company.root.rename(company.root.with_name("away"))
    synced.commit(CHANGES)
    result = run(synced)
    assert (codes(result), result.line) == (
        [Code.KNOWLEDGE_UNAVAILABLE],
        "1 added, 1 updated, 1 failed",
    )
    assert (round(sum(naps)), len(pointers(synced))) == (1 + 2, 5)
    assert sync_state(synced.memory).last_sync == last


def test_another_origins_history_tells_what_was_removed(synced, company):
    sync(synced)
    (path,) = (p for p, served in pointers(synced).items() if served.entry.pointer.origin)
    assert pointers(synced)[path].entry.topic == "decisions/company"
    (company.root / path).unlink()
    assert sync(synced) == {}
    company.commit()
    assert sync(synced) == {path: "deleted"}


def test_a_folder_with_no_history_asks_before_anything_is_deleted(synced, company):
    delete_folder(company.root / ".git")
    company.write(CHANGES)
    sync(synced)
    (company.root / QUEUE).unlink()
    assert sync(synced) == {QUEUE: "asked"}


def test_a_timeout_is_tried_again(synced, company, monkeypatch):
    failures, reach = [SyncError(Code.TIMEOUT, "Too slow.")] * 4, origins.reach

    def slow(*arguments, **options):
        if failures:
            raise failures.pop()
        return reach(*arguments, **options)

    monkeypatch.setattr(origins, "reach", slow)
    assert codes(run(synced)) == [Code.TIMEOUT]
    assert run(synced).line == "1 added"


def test_a_memory_that_cannot_be_written(synced, monkeypatch, naps):
    def refuse(*arguments, **options):
        raise Unwritable("The disk is full.")

    synced.commit(CHANGES)
    monkeypatch.setattr(Store, "visit", refuse)
    result = run(synced)
    assert (codes(result), result.items, round(sum(naps))) == ([Code.MEMORY_UNAVAILABLE], (), 3)


def test_one_bad_record_fails_alone_and_is_tried_again(synced):
    before = texts(synced)[CACHE]
    synced.commit({**CHANGES, CACHE: b"\0\1\2" * 9})
    for retries, line in enumerate(["1 added, 1 updated, 1 failed", "1 failed"]):
        result = run(synced)
        (failure,) = result.failures
        assert (failure.code, failure.path, failure.retries) == ("PARTIAL_FAILURE", CACHE, retries)
        assert (result.line, texts(synced)[CACHE]) == (line, before)
    synced.commit(adr(2, "Cache nothing", "Prices are read each time."))
    assert sync(synced) == {CACHE: "updated"}


@pytest.mark.parametrize("junk", [b"", b"{", b"[]", b'{"counters": 3}', b"\xff\0"])
def test_damaged_state_is_rebuilt(synced, junk):
    for path in state_file(synced).parent.iterdir():
        path.write_bytes(junk)
    reopened = Repository(synced.root, git=False)
    result = run(reopened)
    assert (result.line, [n.code for n in result.notices]) == ("Up to date", ["STATE_CORRUPTED"])
    assert (run(reopened).notices, len(past_runs(reopened.memory))) == ((), 2)


def test_with_no_checkpoint_nothing_is_written(synced):
    before = texts(synced)
    state_file(synced, "checkpoint.json").unlink()
    state_file(synced, "checkpoint.json").mkdir()
    synced.commit(CHANGES)
    assert (codes(run(synced)), texts(synced)) == ([Code.CHECKPOINT_FAILED], before)


def test_state_that_cannot_be_saved_takes_the_pointers_back_with_it(synced, monkeypatch):
    before = texts(synced)
    state_file(synced).unlink()
    state_file(synced).mkdir()
    synced.commit(CHANGES)
    assert (codes(run(synced)), texts(synced)) == ([Code.MEMORY_UNAVAILABLE], before)

    def refuse(*arguments, **options):
        raise Unwritable("The disk is full.")

    with monkeypatch.context() as patch:
        patch.setattr(Store, "write", refuse)
        assert codes(run(synced)) == [Code.ROLLBACK_FAILED]
    state_file(synced).rmdir()
    assert (sync(synced), len(texts(synced))) == ({}, 4)


def test_undo_rolls_back_pointers_and_state_together(synced):
    before, commits = texts(synced), sync_state(synced.memory).commits
    synced.git("rm", "-q", CACHE)
    synced.commit(CHANGES)
    done = sync(synced)
    sync(synced)
    assert sync_state(synced.memory).commits != commits
    undo_last_sync(Repository(synced.root, git=False).memory)
    assert (texts(synced), sync_state(synced.memory).commits) == (before, commits)
    with pytest.raises(Refusal, match="no sync to undo"):
        undo_last_sync(synced.memory)
    assert sync(synced) == done


def test_undo_never_takes_a_persons_later_words(synced):
    synced.correct(pointers(synced)[QUEUE].id, "Mine.")
    with pytest.raises(SyncError, match="has changed since") as raised:
        undo_last_sync(synced.memory)
    assert (raised.value.code, len(pointers(synced))) == (Code.ROLLBACK_FAILED, 3)


def test_a_cancelled_sync_writes_nothing(synced):
    def progress(label, done, total):
        if (label, done) == ("Writing pointers", 1):
            raise Cancelled

    before = synced.actions()
    synced.commit(CHANGES)
    with pytest.raises(Cancelled):
        run_sync(synced.memory, SyncOptions(), progress)
    assert synced.actions() == before


KILLED = """
import os, signal, sys
from pathlib import Path
from memviz.actions.memory import Memory
from memviz.actions.sync import SyncOptions, run_sync

def replace(source, target, real=os.replace):
    if sys.argv[2] in Path(target).as_posix():
        os.kill(os.getpid(), signal.SIGKILL)
    real(source, target)

os.replace = replace
run_sync(Memory(Path(sys.argv[1])), SyncOptions())
"""


@pytest.mark.posix
@pytest.mark.parametrize(
    ("at", "happened"),
    [
        ("checkpoint.json", False),
        ("/history/", False),
        ("/nodes/trace", True),
        ("state.json", True),
    ],
)
def test_a_killed_sync_has_happened_wholly_or_not_at_all(synced, at, happened):
    synced.commit(CHANGES)
    killed = subprocess.run([sys.executable, "-c", KILLED, str(synced.root), at])
    assert killed.returncode == -signal.SIGKILL
    titles = {title for title, _ in texts(synced).values()}
    assert ({"Trace", "Queue everything"} & titles == set()) != happened
    if at == "/history/":
        assert len(undo_last_sync(synced.memory).after) == len(RECORDS)
    assert len(sync(synced)) == (0 if happened else 2 + 2 * (at == "/history/"))
    assert (len(synced.view().entries), synced.view().problems) == (4, ())


def test_each_run_is_logged_and_counted(synced):
    synced.commit({**CHANGES, CACHE: b"\0\1\2" * 9})
    run(synced)
    first, second = map(json.loads, state_file(synced, "runs.jsonl").read_text().splitlines())
    names = "level", "operation", "trigger", "items_processed", "failures", "conflicts"
    assert [first[name] for name in names] == ["info", "full", "manual", 3, 0, 0]
    assert [second[name] for name in names] == ["warn", "incremental", "manual", 3, 1, 1]
    assert [r.line for r in past_runs(synced.memory)] == ["1 added, 1 updated, 1 failed", "3 added"]
    metrics = metrics_report(sync_state(synced.memory), times.now())
    assert sum(metrics.pop("sync.operations.duration")["buckets"].values()) == 2
    assert metrics.pop("sync.state.age") >= 0
    assert list(metrics.values()) == [2, 4, 1, 0, 1, 1]
