"""Pointers that several branches, work trees and teammates sync."""

from dataclasses import replace
from datetime import timedelta

import pytest

from memviz.actions.conflicts import resolve_conflict
from memviz.actions.settings import set_setting
from memviz.actions.trash import restore_entries
from memviz.actions.undo import revert
from memviz.actions.upkeep import init_store
from memviz.model import times
from memviz.model.conflict import Choice
from memviz.model.entry_json import entry_from_json, entry_to_json
from memviz.model.revision import Action
from memviz.review.advice import advise
from memviz.sync.knowledge import origins
from memviz.sync.knowledge.bridge import SYNC
from memviz.sync.knowledge.triggers import Trigger
from tests.credentials import TOKEN
from tests.records import (
    CACHE,
    POLICY,
    QUEUE,
    RECORDS,
    adr,
    pointers,
    policy,
    resolve_by,
    run,
    sync,
)
from tests.repository import Repository

SUCCESSOR = adr(
    3, "Stream the orders", "Orders go through a stream.", "Accepted\n\nSupersedes ADR-1"
)
STREAM = next(iter(SUCCESSOR))


@pytest.fixture
def synced(repo):
    repo.commit(RECORDS)
    sync(repo)
    return repo


@pytest.fixture
def teammate(synced, tmp_path):
    synced.git("clone", "-q", ".", str(tmp_path / "teammate"))
    return Repository(tmp_path / "teammate", git=False)


def test_an_older_work_tree_takes_nothing_back_unless_a_person_asks(synced, tmp_path):
    synced.git("worktree", "add", "-q", str(tmp_path / "old"))
    old = Repository(tmp_path / "old", git=False)
    synced.git("rm", "-q", CACHE)
    synced.commit({**SUCCESSOR, **policy(summary="Use SQLite.")})
    sync(synced)
    assert sync(old, trigger=Trigger.SESSION_START) == {}
    assert sync(old) == {CACHE: "added", POLICY: "updated"}
    here = pointers(synced)
    assert [here[path].freshness.holds for path in (CACHE, POLICY)] == [False, False]
    assert here[QUEUE].withdrawal == "SUPERSEDED"


def test_an_older_clone_of_another_origin_takes_nothing_back(repo, tmp_path):
    company = Repository(tmp_path / "company")
    company.commit(policy())
    company.commit(policy(summary="Use SQLite."))
    with origins.editing(repo.memory.checkout) as specs:
        specs.append(origins.specify(repo.memory.checkout, str(company.root), "company"))
    sync(repo)
    company.git("reset", "-q", "--hard", "HEAD~")
    assert [sync(repo), sync(repo, force=True)] == [{}, {POLICY: "updated"}]


def test_a_successor_goes_on_superseding_until_it_is_known_to_be_gone(synced):
    synced.commit(SUCCESSOR)
    sync(synced)
    for path in STREAM, QUEUE:
        synced.write({path: b"\0\1\2" * 9})
        assert run(synced).line == "1 failed"
        synced.git("checkout", path)
    synced.git("rm", "-q", STREAM)
    synced.commit()
    assert sync(synced) == {QUEUE: "updated", STREAM: "deleted"}
    assert pointers(synced)[QUEUE].withdrawal is None


def test_two_syncs_merge_into_one_records_words_and_no_conflict(synced, teammate):
    rule = "constraints: [{{severity: block, message: {}}}]\n"
    for one in synced, teammate:
        one.commit(policy(more=rule.format("No Mongo")))
    sync(synced)
    teammate.receive(synced)
    synced.commit(policy(summary="Use SQLite.", more=rule.format("No Mongo")))
    teammate.commit(policy(more=rule.format("No Redis")))
    sync(synced), sync(teammate)
    teammate.receive(synced)
    entry = pointers(teammate)[POLICY].entry
    assert (entry.pointer.is_worded(entry.text), teammate.view().conflicts) == (True, ())
    sync(teammate)
    assert "SQLite" not in pointers(teammate)[POLICY].entry.content


def test_teammates_who_commit_the_same_sync_merge_cleanly(repo, tmp_path):
    init_store(repo.memory, committed=True)
    repo.commit(RECORDS)
    sync(repo)
    repo.commit({**SUCCESSOR, **policy(summary="Use SQLite.")})
    repo.git("clone", "-q", ".", str(tmp_path / "other"))
    other = Repository(tmp_path / "other", git=False)
    other.memory.clock = lambda: times.now() + timedelta(hours=1)
    for one in repo, other:
        sync(one)
        one.commit()
    other.git("pull", "-q", "--no-rebase", "--no-edit")
    view = other.view()
    assert (len(view.entries), view.conflicts, view.problems, sync(other)) == (4, (), (), {})
    assert other.git("status", "--short") == ""


def test_a_stale_buffer_of_a_pointers_file_loses_nothing(synced):
    file = synced.file(pointers(synced)[POLICY].id)
    buffer = file.read_text()
    synced.commit(policy(summary="Use SQLite."))
    sync(synced)
    file.write_text(buffer + "\nAsk the data team.\n")
    served = pointers(synced)[POLICY]
    assert "Ask the data team." in served.entry.content
    assert sync(synced) == {POLICY: "asked"}


def test_a_teammates_first_sync_neither_revives_nor_disputes(synced, teammate):
    synced.delete(pointers(synced)[CACHE].id)
    synced.correct(pointers(synced)[QUEUE].id, "Mine.")
    sync(teammate)
    synced.receive(teammate)
    assert (sync(synced), synced.view().conflicts) == ({}, ())
    assert (CACHE in pointers(synced), pointers(synced)[QUEUE].entry.content) == (False, "Mine.")


@pytest.mark.parametrize("detour", ["undo and redo", "restore and undo"])
def test_a_deletion_holds_through_undoing(synced, detour):
    entry = pointers(synced)[CACHE].id
    deletion = synced.delete(entry)
    if detour == "undo and redo":
        revert(synced.memory, revert(synced.memory, deletion), Action.REDO)
    else:
        revert(synced.memory, restore_entries(synced.memory, [entry]))
    assert sync(synced) == {}


def test_a_record_returns_after_its_removal_was_accepted(synced):
    resolve_by(synced, "orphaned_pointer", "ask")
    synced.git("rm", "-q", CACHE)
    synced.commit()
    sync(synced)
    resolve_conflict(synced.memory, *synced.view().conflicts, Choice.ACCEPT)
    synced.git("revert", "--no-edit", "HEAD")
    assert sync(synced) == {CACHE: "added"}


def test_a_shared_id_never_hands_one_records_pointer_to_another(synced):
    other = "specs/storage.md"
    synced.commit({other: "---\nid: storage\n---\n# Files\n\nThey must go in a bucket.\n"})
    sync(synced)
    before = {path: served.id for path, served in pointers(synced).items()}
    synced.write({POLICY: b"\0\1\2" * 9})
    assert run(synced).line == "1 failed"
    (synced.root / POLICY).unlink()
    assert [sync(synced), sync(synced)] == [{}, {}]
    assert {path: served.id for path, served in pointers(synced).items()} == before


def test_a_namesake_does_not_take_the_pointer_of_a_record_on_another_branch(synced):
    synced.git("switch", "-qc", "billing")
    synced.commit({"billing/adr/0002-db.md": "# 2. Database\n\n## Decision\n\nUse Postgres.\n"})
    sync(synced)
    synced.git("switch", "-q", "-")
    synced.commit({"search/adr/0002-db.md": "# 2. Database\n\n## Decision\n\nUse Lucene.\n"})
    assert sync(synced) == {"search/adr/0002-db.md": "added"}


def test_a_record_on_another_branch_overrules_nobody(repo):
    repo.commit({"README.md": "Shop\n"})
    repo.git("switch", "-qc", "idea")
    repo.commit(policy())
    sync(repo)
    repo.git("switch", "-q", "-")
    mine = repo.add("Note", "Every service stores its data in MySQL.")
    view = repo.view()
    assert advise(*view.conflicts, view.entries).keep == mine


def test_words_that_are_not_the_records_are_stale_and_force_mends_them(synced):
    entry = pointers(synced)[QUEUE].entry
    forged = replace(entry, content="Send the orders elsewhere.")
    synced.memory.store.write(SYNC, lambda batch: batch.put(forged, Action.SYNC))
    assert synced.get(entry.id).freshness == "stale"
    assert (sync(synced, force=True), synced.content(entry.id)) == (
        {QUEUE: "updated"},
        entry.content,
    )


def test_an_emptied_record_is_asked_about(synced):
    synced.commit({CACHE: ""})
    assert sync(synced) == {CACHE: "asked"}


def test_a_secret_in_any_part_of_a_constraint_fails_every_time(synced):
    resolve_by(synced, "hash_mismatch", "ask")
    synced.commit(policy(more=f"constraints: [{{severity: block, target: {TOKEN}, pattern: x}}]\n"))
    assert [run(synced).line for _ in range(2)] == ["1 failed"] * 2


@pytest.mark.posix
def test_a_link_to_an_ignored_file_is_not_read(synced):
    synced.commit({".gitignore": "private.md\n", "private.md": "# Salaries\n\nThey must rise.\n"})
    (synced.root / "docs/adr/0005-link.md").symlink_to("../../private.md")
    assert run(synced).line == "1 failed"


def test_pointers_take_none_of_the_budget(synced):
    set_setting(synced.memory, "budget_mb", "0.001")
    synced.commit(
        {k: v for n in range(3, 12) for k, v in adr(n, f"n{n}", "It is so. " * 20).items()}
    )
    sync(synced)
    synced.store("One", "Text."), synced.store("Two", "Words.")
    assert synced.view().trash == {}


def test_a_stored_pointer_keeps_a_later_status_and_refuses_a_path_that_leads_out(synced):
    entry = pointers(synced)[QUEUE].entry
    data = entry_to_json(entry)
    data["pointer"] |= {"status": "frozen", "owner": "ops"}
    assert entry_to_json(entry_from_json(entry.id, data)) == data
    data["pointer"]["path"] = "../out/x.md"
    with pytest.raises(ValueError, match="not within its origin"):
        entry_from_json(entry.id, data)
