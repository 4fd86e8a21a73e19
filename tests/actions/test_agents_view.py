"""What `Memory.view_for` leaves out, and what that costs the caches that all callers share."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest

from memviz.actions.access import set_rule
from memviz.actions.context import context_for
from memviz.actions.links import add_link
from memviz.actions.memory import Memory
from memviz.actions.reports import entry_report
from memviz.actions.settings import set_setting
from memviz.actions.spans import consolidate, plan_consolidation
from memviz.actions.write_reports import store_report
from memviz.actions.writing import Draft, store_entry
from memviz.model.access import Denial, Level
from memviz.model.entry import Layer
from memviz.model.lifetimes import Caller, lifetime_for, new_conversation
from memviz.store.access import AccessFile
from tests.models import switch_on
from tests.repository import AGENT

MINE, THEIRS = (Caller(AGENT, new_conversation()) for _ in range(2))
OTHER = Caller(replace(AGENT, name="other"))


def note(repo, caller, title, content):
    lifetime = lifetime_for(Layer.CONTEXTUAL, None, repo.memory.clock(), caller.conversation)
    return repo.store(title, content, lifetime=lifetime)


def told(repo, caller):
    return str([entry_report(served) for served in repo.memory.view_for(caller).entries.values()])


def test_the_rules_hold_for_any_memory(repo):
    entry = repo.store("Vault", "It opens at nine.", "security")
    set_rule(repo.memory, AGENT.name, "security", Level.NONE)
    assert not repo.memory.view_for(MINE).entries
    assert entry in repo.memory.view_for(OTHER).entries
    set_rule(repo.memory, "*", "security", Level.NONE)
    assert not repo.memory.view_for(None).entries


def test_damaged_rules_refuse_an_agent_and_not_a_persons_report(repo):
    set_rule(repo.memory, "*", "*", Level.READ)
    AccessFile(repo.memory.checkout).path.write_text("{")
    outcome = store_entry(
        repo.memory, repo.memory.person(), Draft(topic="a", title="A", content="B")
    )
    assert store_report(repo.memory, outcome)["stored"]
    with pytest.raises(Denial):
        repo.memory.view_for(MINE)


def test_no_link_names_another_conversations_note(repo):
    first = note(repo, MINE, "First", "One thing.")
    second = note(repo, THEIRS, "Second", "Another thing.")
    add_link(repo.memory, repo.memory.person(), first, second, "related_to")
    assert second not in told(repo, MINE)


def test_what_sums_up_a_forbidden_topic_is_hidden_with_it(repo):
    for title in "Monday", "Tuesday":
        repo.store(title, f"On {title} the wombat vault was opened.", "security", kind="episodic")
    now, day = repo.memory.clock(), timedelta(days=1)
    consolidate(repo.memory, plan_consolidation(repo.view(), now - day, now + day))
    set_rule(repo.memory, AGENT.name, "security", Level.NONE)
    assert len(repo.memory.view_for(OTHER).entries) == 3
    assert "wombat" not in told(repo, MINE)


def test_agents_read_private_entries_only_while_the_setting_is_sound(repo):
    entry = repo.add("Deal", "It ends in May.", private=True)
    set_setting(repo.memory, "private_for_agents", "true")
    assert entry in repo.memory.view_for(MINE).entries
    repo.memory.user_settings.write_text("private_for_agents = true\nbackups = 'many'\n")
    assert not repo.memory.view_for(MINE).entries


def rows(repo):
    found = []
    for name, table in ("words", "entries"), ("vectors", "vectors"):
        path = repo.memory.store.layout().local / f"{name}.sqlite"
        with closing(sqlite3.connect(path)) as db:
            found.append({entry for (entry,) in db.execute(f"SELECT entry FROM {table}")})
    return found


def test_a_narrow_view_leaves_others_rows_in_the_caches_and_finds_none(repo, tmp_path):
    switch_on(repo, tmp_path / "model")
    text = "The gateway timeout is thirty seconds."
    public, hidden = repo.store("Open", text), repo.store("Shut", text, "security")
    theirs = note(repo, THEIRS, "Theirs", text)

    def found(caller):
        memory = Memory(repo.root)
        view = memory.view_for(caller)
        recalled = {one.served.id for one in context_for(memory, view, "gateway timeout").entries}
        close = memory.closest(view, view.entries[public].entry)
        assert {served.id for served in close} == recalled - {public}
        return recalled

    assert found(THEIRS) == {public, hidden, theirs}
    set_rule(repo.memory, AGENT.name, "security", Level.NONE)
    assert found(MINE) == {public}
    assert rows(repo) == [{public, hidden, theirs}] * 2
    repo.delete(hidden, theirs)
    assert found(MINE) == {public}
    assert rows(repo) == [{public}] * 2
