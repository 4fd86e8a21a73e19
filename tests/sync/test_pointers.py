"""What a sync makes of records, and how it follows them."""

import shutil

import pytest

from memviz.actions.links import add_link, remove_link
from memviz.actions.memory import Memory
from memviz.actions.purge import purge_entries
from memviz.actions.serving import briefing_reply, context_reply
from memviz.actions.trash import restore_entries
from memviz.actions.writing import confirm_entries
from memviz.model.errors import Refusal
from memviz.recall.selection import select
from memviz.review.advice import advise
from memviz.review.queue import review_queue
from memviz.sync.knowledge import reading
from tests.credentials import BODY, TOKEN, holders
from tests.records import CACHE, POLICY, QUEUE, RECORDS, adr, pointers, policy, run, sync
from tests.repository import AGENT, Repository, files_below

STREAMS = adr(3, "Stream the orders", "Orders go through a stream.")
STREAM = next(iter(STREAMS))


@pytest.fixture
def synced(repo):
    repo.commit(RECORDS)
    assert sync(repo) == dict.fromkeys(RECORDS, "added")
    return repo


def test_a_pointer_gives_the_decision_and_its_blocking_constraints(repo):
    rules = (
        "constraints:\n"
        "- {operator: must_not_use, target: dependency, pattern: mongo, severity: block}\n"
        "- {severity: warn, message: Mind the indexes}\n"
    )
    repo.commit(policy(more=rules))
    sync(repo)
    served = pointers(repo)[POLICY]
    assert served.entry.content == (
        "Every service stores its data in PostgreSQL.\n\n"
        "Constraints:\n- must_not_use: mongo [dependency]\n\n[POLICY] One engine (storage)"
    )
    assert (served.entry.topic, served.freshness, served.confirmed) == (
        "policies/org",
        "fresh",
        False,
    )
    assert review_queue(repo.view().entries) == []


def test_nothing_is_created_without_records_or_by_a_dry_run(repo):
    assert run(repo).line == "No decision records were found"
    repo.commit(RECORDS)
    assert run(repo, dry_run=True).line == "3 to add"
    assert not (repo.root / ".memory").exists()
    sync(repo)
    repo.commit(STREAMS)
    before = files_below(repo.root / ".memory/local/sync"), repo.actions()
    assert sync(repo, dry_run=True) == {STREAM: "added"}
    assert (files_below(repo.root / ".memory/local/sync"), repo.actions()) == before


def test_an_unchanged_record_is_not_parsed_again_in_any_process(synced, monkeypatch):
    parsed, read = [], reading.read_record
    monkeypatch.setattr(reading, "read_record", lambda p, t: parsed.append(p) or read(p, t))
    synced.commit({CACHE: RECORDS[CACHE].replace("\n", "\r\n"), **STREAMS})
    synced.memory = Memory(synced.root)
    assert (sync(synced), parsed) == ({STREAM: "added"}, [STREAM])
    written = synced.actions()
    assert (sync(synced, force=True), len(parsed), synced.actions()) == ({}, 5, written)


def test_a_changed_record_is_stale_until_it_is_synced_even_after_a_confirmation(synced):
    confirm_entries(synced.memory, [pointers(synced)[QUEUE].id])
    synced.write({QUEUE: RECORDS[QUEUE].replace("slow", "very slow")})
    assert pointers(synced)[QUEUE].freshness == "stale"
    assert sync(synced) == {QUEUE: "updated"}
    assert pointers(synced)[QUEUE].freshness == "fresh"


def test_filters_and_a_single_item_touch_only_their_own(synced):
    synced.git("rm", "-q", CACHE)
    synced.commit({**policy(summary="Use SQLite."), **STREAMS})
    assert sync(synced, layers=["team"]) == {}
    assert sync(synced, item="storage") == {POLICY: "updated"}
    assert sync(synced, types=["policy"]) == {}
    assert sync(synced, item=CACHE) == {CACHE: "deleted"}
    assert sync(synced) == {STREAM: "added"}
    with pytest.raises(Refusal, match="No decision record has the id or path “nothing”"):
        run(synced, item="nothing")


@pytest.mark.parametrize("name", ["ADR-2", "0002-record.md", f"./{CACHE}"])
def test_an_item_goes_by_what_people_call_it(repo, name):
    repo.commit(RECORDS)
    assert sync(repo, item=name) == {CACHE: "added"}


def test_what_is_left_alone_is_named_with_the_reason(synced):
    synced.delete(pointers(synced)[QUEUE].id)
    (synced.root / CACHE).unlink()
    result = run(synced)
    assert result.line == "Up to date, 2 skipped"
    reasons = {one.path: one.reason for one in result.skipped}
    assert ("Restore" in reasons[QUEUE], "no commit removed" in reasons[CACHE]) == (True, True)
    assert run(synced, types=["spec"]).line == "No decision records match"


def test_agents_hear_of_blocking_constraints_first_and_of_a_record_that_changed(synced):
    synced.commit(policy(more="constraints: [{severity: block, message: No Mongo}]\n"))
    assert "memory_sync" in briefing_reply(synced.view()).report["suggestion"]
    assert "memory_sync" in context_reply(synced.memory, synced.view(), "PostgreSQL").text
    sync(synced)
    assert briefing_reply(synced.view()).report["briefing"].split("\n")[:2] == [
        "## constraints",
        "- One engine: Every service stores its data in PostgreSQL. Constraints: - No Mongo",
    ]


def test_a_cap_leaves_the_rest_for_the_next(repo):
    repo.commit(RECORDS)
    lines = [run(repo, max_items=2).line for _ in range(3)]
    assert lines == ["2 added, 1 left for next time", "1 added", "Up to date"]


@pytest.mark.parametrize("edited", [False, True])
@pytest.mark.parametrize("committed", [False, True])
def test_a_rename_is_followed_and_frees_the_old_path(synced, edited, committed):
    entry, moved = pointers(synced)[QUEUE].id, "docs/adr/0001-queue.md"
    synced.git("mv", QUEUE, moved)
    synced.write({moved: RECORDS[QUEUE] + "\nMore.\n" * edited})
    if committed:
        synced.commit()
    shutil.rmtree(synced.root / ".memory/local")
    assert sync(synced) == {moved: "updated"}
    synced.commit(adr(1, "Something else", "It is different."))
    assert sync(synced) == {QUEUE: "added"}
    assert pointers(synced)[moved].id == entry != pointers(synced)[QUEUE].id


def test_a_record_that_only_resembles_a_removed_one_is_new(synced):
    synced.delete(pointers(synced)[CACHE].id)
    synced.git("rm", "-q", CACHE)
    synced.commit(STREAMS)
    assert "R0" in synced.git("show", "--name-status", "--format=")
    assert sync(synced) == {STREAM: "added"}


def test_a_declared_id_is_followed_and_a_copy_of_it_gets_its_own_pointer(synced):
    entry = pointers(synced)[POLICY].id
    synced.git("rm", "-q", POLICY)
    synced.commit({"knowledge/db.md": "---\nid: storage\n---\n# Databases\n\nPick any.\n"})
    assert sync(synced) == {"knowledge/db.md": "updated"}
    synced.commit({"knowledge/a.md": "---\nid: storage\n---\n# Files\n\nIn a bucket.\n"})
    assert [sync(synced) for _ in range(2)] == [{"knowledge/a.md": "added"}, {}]
    assert pointers(synced)["knowledge/db.md"].id == entry


def test_teammates_make_the_same_pointers(synced, tmp_path):
    other = Repository(tmp_path / "other")
    other.commit(RECORDS)
    sync(other)
    synced.receive(other)
    assert (len(synced.view().entries), synced.view().conflicts, sync(synced)) == (3, (), {})


def test_absence_is_not_removal(synced):
    synced.git("switch", "-qc", "feature")
    synced.commit(STREAMS)
    sync(synced)
    synced.git("switch", "-q", "-")
    (synced.root / CACHE).unlink()
    assert sync(synced) == {}
    assert [pointers(synced)[path].freshness.holds for path in (CACHE, STREAM)] == [False, False]
    synced.commit()
    assert sync(synced) == {CACHE: "deleted"}
    synced.git("switch", "-q", "feature")
    assert sync(synced) == {CACHE: "added"}


def test_what_a_person_deleted_restored_or_purged_stays_so(synced):
    ids = {path: served.id for path, served in pointers(synced).items()}
    synced.delete(ids[QUEUE])
    purge_entries(synced.memory, [ids[POLICY]])
    synced.git("rm", "-q", CACHE)
    synced.commit(adr(1, "Queue everything", "All waits."))
    assert sync(synced) == {CACHE: "deleted"}
    restore_entries(synced.memory, [ids[CACHE]])
    assert sync(synced, force=True) == {}
    assert pointers(synced).keys() == {CACHE}
    assert pointers(synced)[CACHE].gist(200).startswith("REMOVED: ")
    assert b"PostgreSQL" not in b"".join(files_below(synced.root / ".memory").values())


@pytest.mark.parametrize(
    "changes",
    [
        {**adr(1, "Queue the orders", "Orders wait in a queue.", "Superseded by ADR-3"), **STREAMS},
        adr(3, "Stream the orders", "Orders go through a stream.", "Accepted\n\nSupersedes ADR-1"),
    ],
    ids=["says the old", "says the new"],
)
def test_a_superseded_record_says_so_first_and_ranks_last(synced, changes):
    synced.commit(changes)
    assert [sync(synced) for _ in range(2)] == [{QUEUE: "updated", STREAM: "added"}, {}]
    view, old, new = synced.view(), *map(pointers(synced).get, (QUEUE, STREAM))
    assert old.entry.content.startswith("SUPERSEDED by “Stream the orders”: do not follow this.")
    assert (old.entry.pointer.superseded_by, view.conflicts) == (STREAM, ())
    assert [link.key for link in new.entry.links] == [(old.id, "supersedes")]
    for ranked in (
        select(view.entries.values()),
        briefing_reply(view, 1000).told,
        context_reply(synced.memory, view, "orders wait in a queue").told,
    ):
        assert (ranked[-1].id, new in ranked) == (old.id, True)


def test_a_mere_proposal_supersedes_nothing(synced):
    synced.commit(adr(3, "Stream the orders", "Use a stream.", "Proposed\n\nSupersedes ADR-1"))
    assert sync(synced) == {STREAM: "added"}
    assert pointers(synced)[STREAM].entry.content.startswith("PROPOSED")


def test_a_persons_links_tags_and_topic_outlast_a_sync(synced):
    synced.commit(policy(more="tags: [data, old]\n"))
    sync(synced)
    entry, other = pointers(synced)[POLICY].id, pointers(synced)[QUEUE].id
    synced.correct(entry, tags=["old", "mine"], topic="architecture")
    add_link(synced.memory, synced.memory.person(), entry, other, "uses")
    synced.commit(policy(summary="Use SQLite.", more="tags: [data, new]\n"))
    assert sync(synced) == {POLICY: "updated"}
    now = synced.get(entry).entry
    assert (now.tags, now.topic, now.links[0].target) == (("mine", "new"), "architecture", other)
    assert now.content.startswith("Use SQLite.")
    remove_link(synced.memory, entry, other, "uses")
    assert sync(synced) == {}


def test_an_agent_can_only_propose_to_change_a_pointer(synced):
    served = pointers(synced)[QUEUE]
    outcome = synced.correct(served.id, "No queues.", actor=AGENT)
    synced.delete(served.id, actor=AGENT)
    assert "stands for a decision record" in outcome.warnings[0]
    assert (synced.content(served.id), len(synced.view().conflicts)) == (served.entry.content, 2)


@pytest.mark.parametrize(
    ("records", "claim"),
    [
        (policy(), "Every service stores its data in MySQL."),
        (
            adr(4, "Cache the prices", "Prices are cached for 60 seconds."),
            "Prices are cached for 5 seconds.",
        ),
        (adr(4, "Package manager", "We will use pnpm."), "We use yarn as the package manager."),
        (
            policy(
                more="constraints: [{operator: must_not_use, pattern: lodash, severity: block}]\n"
            ),
            "Use lodash for deep copies.",
        ),
    ],
)
def test_an_entry_that_contradicts_an_accepted_record_is_flagged(repo, records, claim):
    repo.commit(records)
    sync(repo)
    entry = repo.add("Note", claim)
    view = repo.view()
    (conflict,), (record,) = view.conflicts, pointers(repo).values()
    assert (conflict.type, set(conflict.entries)) == ("contradiction", {entry, record.id})
    assert advise(conflict, view.entries).keep == record.id
    assert (view.entries[entry].disputed, record.disputed) == (True, False)

    repo.commit(
        {
            path: text.replace("Accepted", "Rejected").replace("accepted", "rejected")
            for path, text in records.items()
        }
    )
    sync(repo)
    assert repo.view().conflicts == ()


def test_talk_of_what_is_forbidden_is_no_contradiction(repo):
    repo.commit(policy(more="constraints: [{operator: must_not_use, pattern: lodash|ramda}]\n"))
    sync(repo)
    for at, text in enumerate(
        [
            "Never use lodash here.",
            "Use structuredClone instead of lodash.",
            "We used to use ramda.",
            "Use the codemod to move from lodash.",
            "Reviewers ask about lodash-es.",
        ]
    ):
        repo.store(f"n{at}", text)
    assert repo.view().conflicts == ()


@pytest.mark.posix
def test_a_record_with_a_secret_or_a_link_that_leads_out_fails_alone(repo, tmp_path):
    (tmp_path / "outside.md").write_text("# Private\n\nNot for agents.\n")
    repo.commit({**RECORDS, **adr(3, "Deploys", f"Sign in with {TOKEN} always.")})
    (repo.root / "docs/adr/0004-link.md").symlink_to(tmp_path / "outside.md")
    result = run(repo)
    assert result.line == "3 added, 2 failed"
    assert ["GitHub token" in f.message or "leads out" in f.message for f in result.failures] == [
        True
    ] * 2
    assert not [path for path in holders(repo, BODY) if ".memory" in str(path)]
