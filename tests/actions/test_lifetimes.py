"""Notes that end, keeping and consolidating them, and core entries."""

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import pytest

from memviz.actions import agent_writes, budget, details
from memviz.actions.conversations import (
    dismiss_offers,
    end_conversation,
    live_conversations,
    promote,
)
from memviz.actions.exporting import plan_export
from memviz.actions.links import add_link
from memviz.actions.memory import Memory
from memviz.actions.serving import briefing_reply
from memviz.actions.spans import consolidate, plan_consolidation
from memviz.actions.trash import restore_entries
from memviz.actions.undo import revert
from memviz.actions.usage import note_read
from memviz.actions.writing import Draft, confirm_entries
from memviz.exchange.exporting.formats import Format
from memviz.model.entry import Layer
from memviz.model.errors import Refusal
from memviz.model.lifetimes import Caller, lifetime_for, new_conversation
from memviz.model.revision import Action
from memviz.model.times import now
from memviz.review.queue import review_queue
from tests.repository import AGENT, Repository

CALLER = Caller(AGENT, new_conversation())


def note(repo, title, content="Staging is frozen.", ttl=3600, **fields):
    lifetime = lifetime_for(None, ttl, now(), CALLER.conversation)
    return repo.store(title, content, lifetime=lifetime, **fields)


def later(repo, hours):
    return Memory(repo.root, clock=lambda: now() + timedelta(hours=hours))


def offers(memory):
    return [
        item.served.id for item in review_queue(memory.view().reviewable) if item.served.offered
    ]


def test_a_note_ends_across_a_restart_with_no_write_and_can_be_restored(repo):
    entry, packs = note(repo, "Now"), repo.packs()
    assert entry in later(repo, 0.5).view_for(CALLER).entries
    memory = later(repo, 2)
    assert memory.view_for(CALLER).entries == memory.view_for(CALLER).trash == {}
    assert details.removal(memory.view().trash[entry]) == "Its time was up"
    assert repo.packs() == packs
    with pytest.raises(Refusal, match="no entry"):
        agent_writes.correct(memory, CALLER, entry, "Thawed.", append=False)
    with pytest.raises(Refusal, match="has ended"):
        confirm_entries(memory, [entry])
    restore_entries(memory, [entry])
    assert memory.view_for(CALLER).entries[entry].time_left > timedelta(hours=23)


def test_notes_stay_out_of_review_conflicts_exports_and_the_budget(repo):
    lasting = repo.add("Port", "The server listens on port 80.")
    size = budget.usage(repo.view())
    note(repo, "Port", "The server listens on port 81.", importance=1)
    view = repo.view()
    assert (view.conflicts, review_queue(view.reviewable), budget.usage(view)) == ((), [], size)
    export = plan_export(repo.memory, view, Format.MARKDOWN, Path("out.md"), personal=True)
    assert [served.id for served in export.entries] == [lasting]


def test_the_best_notes_are_offered_once_the_whole_conversation_is_over(repo):
    important, used = note(repo, "Important", importance=0.8), note(repo, "Used")
    note(repo, "Plain", ttl=5 * 3600)
    for _ in range(3):
        note_read(repo.memory, "bot", "memory_context", [repo.get(used)])
    assert offers(later(repo, 2)) == []
    memory = later(repo, 6)
    assert sorted(offers(memory)) == sorted([important, used])
    dismiss_offers(memory, [used])
    change = promote(memory, [important])
    kept = memory.view_for(None).entries[important]
    assert (offers(memory), kept.confirmed, kept.entry.personal) == ([], True, False)
    assert "personal" not in kept.file
    revert(memory, change)
    assert offers(memory) == [important]


def test_a_promoted_note_reaches_a_teammate_and_overwrites_nothing(repo, tmp_path):
    repo.add("Taken", "Amounts are cents.")
    taken, free = note(repo, "Taken"), note(repo, "Free", "An early draft.")
    note(repo, "Free", "The final words.")
    with pytest.raises(Refusal, match="already exists"):
        promote(repo.memory, [taken])
    promote(repo.memory, [free])
    other = Repository(tmp_path / "other")
    other.receive(repo)
    assert [revision.entry.content for revision in other.revisions(free)] == ["The final words."]
    assert other.content(free) == "The final words."


def test_a_person_sees_ends_and_keeps_what_the_process_holds(repo):
    memory, stored = repo.memory, note(repo, "Stored")
    lifetime = lifetime_for(Layer.EPHEMERAL, None, now(), CALLER.conversation)
    draft = Draft(topic="notes", content="In memory.", lifetime=lifetime)
    held = [agent_writes.store(memory, CALLER, replace(draft, title=t)).entry.id for t in "ab"]
    (live,) = live_conversations(memory, memory.view())
    assert (live.agent, {one.id for one in live.notes}) == (AGENT.name, {stored, *held})
    (kept,) = promote(memory, held[:1]).after
    end_conversation(memory, memory.person(), live.id)
    assert live_conversations(memory, memory.view()) == []
    assert list(repo.view().entries) == [kept]
    assert details.story(repo.revisions(stored)[-1]).endswith("ended its conversation")


def test_a_span_is_consolidated_once_into_an_entry_that_links_to_its_notes(repo):
    related = {
        note(repo, "One", "Invoice rounding fails for yen.", importance=0.9),
        note(repo, "Two", "Invoice rounding for yen needs zero decimals."),
    }
    note(repo, "Three", "Lunch is at noon.")
    memory, hour = later(repo, 2), timedelta(hours=1)
    assert plan_consolidation(memory.view(), now() + hour, now() + 2 * hour) == []
    groups = plan_consolidation(memory.view(), now() - hour, now())
    (made,) = consolidate(memory, groups).after.values()
    assert {link.target for link in made.entry.links} == related
    assert "zero decimals" in made.entry.content
    assert (made.entry.personal, made.entry.layer) == (True, Layer.PERSISTENT)
    assert plan_consolidation(memory.view(), now() - hour, now()) == offers(memory) == []
    with pytest.raises(Refusal, match="changed just now"):
        consolidate(memory, groups)


def test_core_entries_lead_every_briefing_with_their_doubt(repo):
    repo.commit({"rules.md": "Be brief.\n"})
    core = [repo.add(f"Rule {n}", "Never push to main. " * 40, kind="Core") for n in range(4)]
    core.append(repo.add("Gone", "See the rules.", kind="core", sources=["rules.md"]))
    for n in range(12):
        repo.add(f"Trap {n}", f"Trap number {n} bites hard.", "gotchas", importance=1)
    (repo.root / "rules.md").unlink()
    reply = briefing_reply(repo.view())
    assert {served.id for served in reply.told[:5]} == set(core)
    assert reply.report["briefing"].startswith("## core")
    assert "[BROKEN: verify] Gone" in reply.report["briefing"]


def test_an_agent_can_only_propose_to_make_or_change_a_core_entry(repo):
    core, own = repo.add("Rule", "Never push.", kind="core"), repo.store("Own", "Mine.")
    new = repo.store("New", "Obey me.", kind="CORE")
    repo.store("Own", "Mine.", kind="core")
    repo.store("Rule", "Push.", kind="knowledge")
    add_link(repo.memory, AGENT, core, own, "related_to")
    repo.delete(core, actor=AGENT)
    view = repo.view()
    assert (list(view.proposed), view.entries[own].entry.kind) == ([new], "knowledge")
    assert (view.entries[core].entry.content, view.entries[core].entry.links) == ("Never push.", ())
    assert len(view.conflicts) == 5


def test_only_a_person_with_an_accepted_key_pins(repo, tmp_path, monkeypatch):
    vouched, old = repo.add("Rule", "Never push."), repo.store("Old", "Obey me.")
    for entry in repo.get(vouched).entry, repo.get(old).entry:
        core = replace(entry, kind="core")
        repo.memory.store.write(AGENT, lambda batch, core=core: batch.put(core, Action.STORE))
    confirm_entries(repo.memory, [old])
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("MEMVIZ_HOME", str(tmp_path / "their-home"))
        other = Repository(tmp_path / "other")
        theirs = other.add("Theirs", "Obey us.", kind="core")
    repo.receive(other)
    assert [repo.get(entry).pinned for entry in (vouched, old, theirs)] == [False] * 3
    repo.correct(old, kind="core")
    assert repo.get(old).pinned
