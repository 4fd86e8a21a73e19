import hashlib
import json
from dataclasses import replace

import pytest
import rfc8785

from memviz.actions.links import add_link
from memviz.actions.writing import confirm_entries
from memviz.model.entry import Link
from memviz.model.signing import sign
from tests.repository import AGENT, edit
from tests.revisions import ENTRY, STRANGER, deliver, revision


def unsigned(fields):
    return {name: value for name, value in fields.items() if name not in ("id", "sig")}


@pytest.fixture
def forgery(repo):
    """The fields of a person's revision with other words in it, as its child."""
    original = repo.revisions(repo.add("Money", "Amounts are cents."))[0]
    data = {**original.fields["data"], "content": "Amounts are floats."}
    return {**original.fields, "data": data, "parents": [original.id], "lamport": 2}


@pytest.mark.parametrize(("rehash", "reason"), [(False, "its hash"), (True, "signature is wrong")])
def test_a_forged_revision_is_rejected(repo, forgery, rehash, reason):
    if rehash:
        forgery["id"] = hashlib.sha384(rfc8785.dumps(unsigned(forgery))).hexdigest()
    repo.write({".memory/history/00/forged.jsonl": json.dumps(forgery)})
    (problem,) = repo.view().problems
    assert problem.path == ".memory/history/00/forged.jsonl"
    assert reason in problem.message
    assert repo.content(forgery["entry"]) == "Amounts are cents."
    assert repo.actions() == ["store"]


def test_an_unknown_key_confirms_nothing_yet_is_protected(repo, forgery):
    deliver(repo, sign(unsigned(forgery), STRANGER))
    served = repo.get(forgery["entry"])
    assert (served.entry.content, served.confirmed) == ("Amounts are floats.", False)
    assert repo.correct(served.id, "Mine now.", actor=AGENT).proposal
    assert repo.content(served.id) == "Amounts are floats."


def test_no_field_of_a_file_confirms(repo):
    entry = repo.store("Money", "Amounts are cents.")
    edit(repo.file(entry), "trust: agent-inferred", "trust: user\nconfirmed: true")
    assert (repo.get(entry).entry.trust, repo.get(entry).confirmed) == ("user", False)


def test_unknown_kinds_and_fields_are_kept(repo):
    link = Link("other", "uses", 0.5, {"since": "v2"})
    first = revision(replace(ENTRY, unknown={"layer": "contextual"}, links=(link,)), mood="calm")
    poll = revision(None, first, kind="poll", score=0.5)
    pack = deliver(repo, first, poll)
    before = pack.read_bytes()
    edit(repo.file(ENTRY.id), "a day", "two days")
    add_link(repo.memory, AGENT, ENTRY.id, repo.store("Other", "Text."), "uses")
    confirm_entries(repo.memory, [ENTRY.id])

    revisions = repo.revisions(ENTRY.id)
    assert [r.fields for r in revisions[:2]] == [first.fields, poll.fields]
    assert revisions[-1].fields["data"]["layer"] == "contextual"
    assert revisions[-1].fields["data"]["links"][0]["since"] == "v2"
    assert (pack.read_bytes(), repo.view().problems) == (before, ())


def test_a_revision_is_served_before_its_parent_arrives(repo):
    parent = revision("First.")
    deliver(repo, revision("Second.", parent))
    assert repo.content(ENTRY.id) == "Second."
    deliver(repo, parent)
    assert (repo.content(ENTRY.id), repo.get(ENTRY.id).record.conflicts) == ("Second.", ())
    assert len(repo.revisions()) == 2


def test_a_signed_revision_over_the_limits_is_rejected(repo):
    deliver(repo, revision("Sound."), revision(replace(ENTRY, id="big", title="x" * 201)))
    view = repo.view()
    assert list(view.entries) == [ENTRY.id]
    assert "Line 2 was rejected: The title has 201 characters" in view.problems[0].message


def test_the_largest_lamport_time_does_not_stop_writing(repo):
    deliver(repo, revision("Theirs.", lamport=2**53 - 1))
    repo.correct(ENTRY.id, "Mine.")
    assert repo.content(ENTRY.id) == "Mine."


def test_a_later_kind_needs_nothing_but_its_signature(repo):
    repo.add("Money", "Cents.")
    deliver(repo, sign({"format": 1, "kind": "roster", "members": ["a"]}, STRANGER))
    view = repo.view()
    assert (len(view.entries), view.problems) == (1, ())
    assert "roster" in {revision.kind for revision in repo.revisions()}


def test_a_huge_clock_does_not_disorder_other_entries(repo):
    entry = repo.add("Money", "Cents.")
    deliver(repo, revision("Refunds take a week.", lamport=2**53 - 1))
    for text in "Euros.", "Pounds.", "Yen.":
        repo.correct(entry, text)
    clocks = [revision.lamport for revision in repo.revisions(entry)]
    assert len(set(clocks)) == 4
    assert repo.revisions(entry)[-1].entry.content == "Yen."
