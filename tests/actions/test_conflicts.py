import pytest

from memviz.actions.conflicts import resolve_conflict
from memviz.actions.links import add_link
from memviz.actions.write_reports import correct_report
from memviz.actions.writing import confirm_entries
from memviz.model.conflict import Choice
from memviz.model.errors import Refusal
from tests.repository import AGENT


@pytest.fixture
def entry(repo):
    return repo.add("Money", "Cents.")


def conflicts(repo, entry):
    return repo.get(entry).record.conflicts


@pytest.mark.parametrize(
    ("attempt", "proposed"),
    [
        (lambda repo, entry: repo.store("Money", "Floats."), "Floats."),
        (lambda repo, entry: repo.correct(entry, "Floats.", actor=AGENT), "Floats."),
        (lambda repo, entry: repo.correct(entry, "Or.", actor=AGENT, append=True), "Cents.\n\nOr."),
        (lambda repo, entry: repo.delete(entry, actor=AGENT), None),
    ],
    ids=["overwrite", "replace", "append", "delete"],
)
def test_an_agents_change_to_a_persons_text_is_one_proposal(repo, entry, attempt, proposed):
    before = repo.file(entry).read_bytes()
    attempt(repo, entry)
    attempt(repo, entry)
    repo.drop_index()
    (conflict,) = conflicts(repo, entry)
    assert (conflict.type, conflict.other and conflict.other.content) == ("proposal", proposed)
    assert (repo.file(entry).read_bytes(), repo.get(entry).confirmed) == (before, True)


def test_an_agent_that_repeats_a_persons_text_changes_nothing(repo, entry):
    assert repo.store("Money", "Cents.\n") == entry
    assert repo.actions() == ["store"]


def test_accepting_confirms_the_proposed_text(repo, entry):
    proposal = repo.correct(entry, "Pence.", actor=AGENT).proposal
    resolve_conflict(repo.memory, proposal, Choice.ACCEPT)
    served = repo.get(entry)
    assert (served.entry.content, served.confirmed, served.record.conflicts) == ("Pence.", True, ())
    with pytest.raises(Refusal, match="settled in the meantime"):
        resolve_conflict(repo.memory, proposal, Choice.REJECT)


def test_accepting_keeps_what_was_changed_since_the_proposal(repo, entry):
    repo.store("Money", "Pence.", importance=0.9)
    repo.correct(entry, topic="preferences", tags=["pay"])
    add_link(repo.memory, AGENT, entry, repo.store("Other", "Text."), "uses")
    resolve_conflict(repo.memory, conflicts(repo, entry)[0], Choice.ACCEPT)
    now = repo.get(entry).entry
    assert (now.content, now.importance) == ("Pence.", 0.9)
    assert (now.topic, now.tags, len(now.links)) == ("preferences", ("pay",), 1)


def test_a_rejection_holds_until_a_text_changes(repo, entry):
    resolve_conflict(repo.memory, repo.correct(entry, "No.", actor=AGENT).proposal, Choice.REJECT)
    report = correct_report(repo.memory, repo.correct(entry, "No.", actor=AGENT), "replace")
    assert (report["corrected"], report["conflicts"]) == (False, [])
    assert "They said no" in report["warning"]
    repo.correct(entry, "Pence.")
    repo.correct(entry, "No.", actor=AGENT)
    assert len(conflicts(repo, entry)) == 1


def test_settling_one_concurrent_edit_leaves_the_others_open(repo, entry):
    base = repo.get(entry).record.heads
    for text in "Pence.", "Yen.", "Euros.":
        repo.correct(entry, text, base=base)
    yen, pence = conflicts(repo, entry)
    assert (yen.type, yen.other.content, pence.other.content) == (
        "concurrent_edit",
        "Yen.",
        "Pence.",
    )
    resolve_conflict(repo.memory, yen, Choice.ACCEPT)
    assert (repo.content(entry), conflicts(repo, entry)) == ("Yen.", (pence,))
    repo.correct(entry, "Pounds.")
    assert conflicts(repo, entry) == ()


def test_accepting_an_old_proposal_keeps_later_work(repo):
    entry = repo.add("Release", "Build.\n\nTest.\n\nTag.")
    repo.correct(entry, "Build twice.\n\nTest.\n\nTag.", actor=AGENT)
    repo.correct(entry, "Build.\n\nTest.\n\nTag and sign.")
    resolve_conflict(repo.memory, repo.get(entry).record.conflicts[0], Choice.ACCEPT)
    assert repo.content(entry) == "Build twice.\n\nTest.\n\nTag and sign."


def test_confirming_does_not_close_a_concurrent_edit(repo):
    entry = repo.add("Port", "It is 80.")
    base = repo.get(entry).record.heads
    repo.correct(entry, "It is 81.")
    repo.correct(entry, "It is 82.", base=base)
    confirm_entries(repo.memory, [entry])
    assert [c.other.content for c in repo.get(entry).record.conflicts] == ["It is 81."]
