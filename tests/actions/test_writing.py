import pytest

from memviz.actions import details
from memviz.actions.links import add_link, remove_link
from memviz.actions.writing import Draft, confirm_entries, store_entry
from memviz.model.entry import Link, Trust
from memviz.model.errors import Refusal
from tests.repository import AGENT


def standing(served):
    return served.entry.trust, served.confidence, served.confirmed


@pytest.mark.parametrize(
    ("claim", "confidence", "once_confirmed"),
    [
        ("agent-inferred", 0.7, "agent-confirmed"),
        ("agent-confirmed", 0.85, "agent-confirmed"),
        ("user", 1.0, "user"),
    ],
)
def test_only_a_person_confirms_whatever_an_agent_claims(repo, claim, confidence, once_confirmed):
    draft = Draft(topic="gotchas", title="Money", content="Cents.")
    entry = store_entry(repo.memory, AGENT, draft, trust=Trust(claim)).entry.id
    assert standing(repo.get(entry)) == (claim, confidence, False)
    confirm_entries(repo.memory, [entry])
    assert standing(repo.get(entry)) == (once_confirmed, 1.0, True)


def test_a_correction_is_confirmed_only_when_a_person_makes_it(repo):
    entry = repo.store("Money", "Floats.")
    repo.correct(entry, "Cents.", actor=AGENT)
    assert standing(repo.get(entry)) == ("user", 1.0, False)
    assert details.provenance(repo.get(entry)) == "Corrected through an agent"
    repo.correct(entry, "Pence.")
    assert standing(repo.get(entry)) == ("user", 1.0, True)


def test_the_same_topic_and_title_overwrites_with_a_warning(repo):
    entry = repo.store("Money", "Floats.", tags=["pay"])
    draft = Draft(topic="Conventions", title="money", content="Cents.")
    with pytest.raises(Refusal, match="already exists"):
        store_entry(repo.memory, AGENT, draft, overwrite=False)
    outcome = store_entry(repo.memory, AGENT, draft)
    assert (outcome.entry.id, outcome.entry.content, outcome.entry.tags) == (
        entry,
        "Cents.",
        ("pay",),
    )
    assert "Overwrote" in outcome.warnings[0]


def test_a_dry_run_says_what_would_happen_and_writes_nothing(repo):
    repo.store("Agent's", "Text.")
    repo.add("Person's", "Text.")
    for title, warning in ("Agent's", "would overwrite"), ("Person's", "would only be a proposal"):
        draft = Draft(topic="conventions", title=title, content="Other.")
        assert warning in store_entry(repo.memory, AGENT, draft, dry_run=True).warnings[0]
    assert repo.actions() == ["store", "store"]


def test_a_source_given_with_an_addition_is_watched(repo):
    entry = repo.store("Name", "It is a shop.")
    repo.correct(entry, "See the README.", append=True, sources=["README.md"])
    assert repo.get(entry).freshness == "fresh"
    repo.write({"README.md": "# Bank\n"})
    assert repo.get(entry).freshness == "stale"


def test_an_addition_with_no_text_repeats_nothing(repo):
    entry = repo.store("Name", "It is a shop.")
    repo.correct(entry, append=True, tags=["name"])
    assert repo.content(entry) == "It is a shop."


def test_a_draft_merges_with_what_changed_under_it(repo):
    entry = repo.add("Release", "Build.\n\nTest.\n\nTag.")
    base = repo.get(entry).record.heads
    repo.correct(entry, "Build.\n\nTest.\n\nSign.")
    repo.correct(entry, "Make.\n\nTest.\n\nTag.", base=base)
    assert repo.content(entry) == "Make.\n\nTest.\n\nSign."


def test_a_draft_outlives_a_delete_under_it(repo):
    entry = repo.store("Release", "Build.")
    base = repo.get(entry).record.heads
    repo.delete(entry, actor=AGENT)
    repo.correct(entry, "Make.", base=base)
    assert repo.view().entries[entry].entry.content == "Make."


def test_text_that_changed_since_it_was_read_is_not_confirmed(repo):
    other, entry = repo.store("Other", "Text."), repo.store("Money", "Cents.")
    seen = {entry: repo.get(entry).entry}
    repo.store("Money", "Floats.")
    with pytest.raises(Refusal, match="changed just now"):
        confirm_entries(repo.memory, [other, entry], seen=seen)
    assert "confirm" not in repo.actions()


def test_a_bulk_action_is_one_pack_or_nothing(repo):
    ids = [repo.store(title, "Text.") for title in "ABC"]
    with pytest.raises(Refusal, match=f"Did you mean {ids[2]}"):
        confirm_entries(repo.memory, [ids[0], ids[2][:-1]])
    confirm_entries(repo.memory, ids)
    assert (len(repo.packs()), len(repo.revisions())) == (4, 6)


def test_an_agent_links_a_persons_entry_without_unsettling_it(repo):
    source, target = repo.add("Cart", "Text."), repo.store("Stock", "Text.")
    for weight in 0.5, 0.9, 0.9:
        add_link(repo.memory, AGENT, source, target, "uses", weight)
    served = repo.get(source)
    assert (served.entry.links, served.confirmed) == ((Link(target, "uses", 0.9),), True)
    remove_link(repo.memory, source, target, "uses")
    assert repo.get(source).entry.links == ()
    assert repo.actions(source) == ["store", "link", "link", "unlink"]


def test_bad_links_are_refused(repo):
    entry, other = repo.store("Cart", "Text."), repo.store("Stock", "Text.")
    for arguments, cause in (
        ((entry, "uses"), "itself"),
        ((other, "likes"), "not a type"),
        (("nowhere", "uses"), "no entry"),
        ((other, "uses", 2), "from 0 to 1"),
    ):
        with pytest.raises(Refusal, match=cause):
            add_link(repo.memory, AGENT, entry, *arguments)


def test_history_tells_who_changed_what(repo):
    entry = repo.store("Money", "Floats.")
    repo.correct(entry, "Cents.", title="Amounts", tags=["pay"])
    newest, oldest = details.steps(repo.memory, entry)
    assert (oldest.story, newest.story) == ("test-agent stored it", "Tester corrected it")
    assert [(line.sign, line.text) for line in newest.hunks[0].lines] == [
        ("-", "Floats."),
        ("+", "Cents."),
    ]
    assert {"Title: Money → Amounts", "Added tag pay"} < set(newest.changes)
    assert (oldest.restorable, newest.restorable) == (True, False)


def test_confirming_many_reports_on_each(repo):
    entries, steps = [repo.store(title, "Text.") for title in "ABC"], []
    confirm_entries(repo.memory, entries, progress=lambda *step: steps.append(step[1:]))
    assert steps == [(0, 3), (1, 3), (2, 3)]
    assert all(repo.get(entry).confirmed for entry in entries)
