import json

import pytest

from memviz.actions import details, reports
from memviz.actions.context import context_for
from memviz.actions.members import revoke_member
from memviz.actions.portable import import_portable
from memviz.actions.purge import purge_entries
from memviz.actions.undo import revert
from memviz.actions.voting import vote_on
from memviz.actions.writing import confirm_entries
from memviz.exchange.exporting.portable import shareable, write_portable
from memviz.model.errors import Refusal
from memviz.model.revision import Action
from memviz.recall.briefing import brief
from memviz.recall.selection import select
from tests.repository import AGENT, files_below
from tests.team import sync


@pytest.fixture
def pair(hub):
    return hub.team("first", "second")


def vote(device, entry, confidence):
    return vote_on(device.memory, AGENT, entry, confidence)


def doubt(device, entry, **options):
    return vote_on(device.memory, device.memory.person(), entry, 0, **options).change


def counted(device, entry):
    return [one.confidence for one in device.get(entry).agreement.votes]


def verify(pair, entry):
    sync(*pair)
    for device in pair:
        vote(device, entry, 0.9)
    sync(*reversed(pair))
    assert pair[0].get(entry).verified


def run(device, *arguments):
    process = device.start(*arguments)
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return output


def test_seven_honest_voters_outweigh_three_liars_who_alone_verify_nothing(hub):
    reader, *others = hub.clone("reader"), *(hub.clone(f"voter-{n}") for n in range(9))
    reader.accept(*others)
    true, lie = reader.store("Money", "Amounts are cents."), reader.store("Tax", "None is due.")
    liars, honest = others[:3], [reader, *others[3:]]
    for device in others:
        device.receive(reader)
    for device in honest:
        vote(device, true, 0.9)
    for device in liars:
        vote(device, true, 0.2)
        for confidence in 0.98, 0.99, 1:
            vote(device, lie, confidence)
    sync(*others, reader)

    report = reports.entry_report(reader.get(true))
    agreement = report["agreement"]
    assert (report["teamVerified"], len(agreement["votes"])) == (True, 10)
    assert (agreement["trimmedMean"], agreement["median"]) == (0.783, 0.9)
    assert (reader.get(lie).verified, reader.get(lie).agreement.needed) == (False, 4)


def test_a_vote_changes_no_entry_and_a_repeat_writes_nothing(pair):
    device = pair[0]
    entry = device.store("Money", "Amounts are cents.")
    before, text = device.get(entry).record, device.file(entry).read_bytes()
    assert [len(vote(device, entry, c).change.revisions) for c in (0.9, 0.9, 1, 1)] == [1, 0, 1, 0]
    after = device.get(entry)
    assert (after.record.heads, after.entry, after.confirmed) == (before.heads, before.entry, False)
    assert (device.file(entry).read_bytes(), counted(device, entry)) == (text, [1])


@pytest.mark.parametrize("confidence", [-0.1, 1.01, float("nan"), float("inf")])
def test_a_confidence_out_of_range_is_refused(repo, confidence):
    with pytest.raises(Refusal, match="from 0 to 1"):
        vote(repo, repo.store("Money", "Amounts are cents."), confidence)


def test_votes_are_for_the_text_that_was_voted_on(pair):
    first, second = pair
    entry = first.store("Money", "Amounts are floats.")
    verify(pair, entry)
    first.correct(entry, tags=["money"])
    assert counted(first, entry) == [1, 0.9]
    first.correct(entry, "Amounts are cents.")
    vote(second, entry, 1)
    sync(second, first)
    assert (counted(first, entry), first.get(entry).verified) == ([1], False)


def test_a_persons_vote_on_a_text_that_has_just_changed_is_refused(pair):
    device = pair[0]
    entry = device.store("Money", "Amounts are floats.")
    seen = {entry: device.get(entry).entry}
    device.store("Money", "Amounts are cents.")
    with pytest.raises(Refusal, match="changed just now"):
        doubt(device, entry, seen=seen)


def test_an_agent_cannot_outvote_its_own_person(pair):
    device = pair[0]
    entry = device.add("Money", "Amounts are cents.")
    assert "user's own word" in vote(device, entry, 0.1).warnings[0]
    assert (vote(device, entry, 0.1).change.revisions, counted(device, entry)) == ((), [1])
    doubt(device, entry)
    vote(device, entry, 1)
    assert (doubt(device, entry).revisions, counted(device, entry)) == ((), [0])
    confirm_entries(device.memory, [entry])
    assert counted(device, entry) == [1]


def test_undo_and_redo_bring_back_the_votes_as_they_stood(pair):
    first, second = pair
    entry = first.store("Money", "Amounts are cents.")
    vote(first, entry, 0.8)
    changes = [doubt(first, entry), confirm_entries(first.memory, [entry])]
    states = []
    for action in Action.UNDO, Action.REDO, Action.UNDO:
        done, changes = changes[::-1], []
        for change in done:
            changes.append(revert(first.memory, change, action))
            states += counted(first, entry)
    assert states == [0, 0.8, 0, 1, 0, 0.8]
    sync(first, second)
    assert counted(second, entry) == [0.8]


def test_a_revoked_key_leaves_the_roster_with_its_votes(hub):
    first, second, third = hub.team("first", "second", "third")
    entry = first.store("Money", "Amounts are cents.")
    sync(first, second, third)
    for device, confidence in (first, 0.9), (second, 0.9), (third, 0):
        vote(device, entry, confidence)
    sync(third, second, first)
    served = first.get(entry)
    assert "under the 70%" in details.team_verdict(served, served.agreement)
    revoke_member(first.memory, third.key)
    assert (counted(first, entry), first.get(entry).verified) == ([0.9, 0.9], True)
    revoke_member(first.memory, second.key)
    assert (first.get(entry).agreement, first.get(entry).verified) == (None, False)


@pytest.mark.parametrize(
    ("spoil", "why"),
    [
        (lambda device, _: device.write({"limits.py": "LIMIT = 5\n"}), "stale"),
        (lambda device, _: (device.root / "limits.py").unlink(), "broken"),
        (lambda device, entry: device.store("Limit", "There is none."), "in a conflict"),
    ],
)
def test_an_entry_in_doubt_is_not_verified_whatever_the_votes(pair, spoil, why):
    device = pair[0]
    device.commit({"limits.py": "LIMIT = 3\n"})
    entry = device.add("Limit", "`LIMIT` is 3.", sources=["limits.py"])
    verify(pair, entry)
    spoil(device, entry)
    served = device.get(entry)
    assert (served.agreement.reached, select([served], words="is:verified")) == (True, [])
    assert "teamVerified" not in reports.entry_report(served, "brief")
    assert details.team_verdict(served, served.agreement).endswith(f"while it is {why}.")


def test_a_verified_entry_ranks_higher_and_the_rest_are_still_served(pair):
    device = pair[0]
    lesser = device.store("Refund ledger", "Refunds go in the ledger.", importance=0.4)
    other = device.store("Refund emails", "Refunds go in the emails.")
    device.store("Dates", "Dates are UTC.", importance=0)

    def orders():
        view = device.view()
        recalled = context_for(device.memory, view, "refunds", (), 10).entries
        lines = brief(view.entries, 500).lines
        return [[one.served.id for one in found[:2]] for found in (recalled, lines)]

    assert orders() == [[other, lesser]] * 2
    verify(pair, lesser)
    assert orders() == [[lesser, other]] * 2
    entries = device.view().entries.values()
    assert select(entries)[0].id == lesser
    assert [served.id for served in select(entries, words="is:verified")] == [lesser]


def test_a_vote_on_a_personal_entry_stays_home(hub, pair):
    device = pair[0]
    device.store("Money", "Amounts are cents.")
    entry = device.store("Tabs", "Likes tabs.", "preferences")
    (cast,) = vote(device, entry, 0.9).change.revisions
    sync(device)
    shared = b"".join(files_below(device.root / ".memory/history").values())
    assert cast.id.encode() not in shared + hub.everything()
    assert device.get(entry).agreement is None


def test_a_purge_erases_the_votes_everywhere(pair):
    first, second = pair
    entry = first.store("Money", "Amounts are cents.")
    verify(pair, entry)
    purge_entries(first.memory, [entry])
    sync(first, second)
    assert [{r.kind for r in device.revisions(entry)} for device in pair] == [{"purge"}] * 2


def test_votes_outlive_the_index_and_a_portable_export(hub, pair, tmp_path):
    first, _ = pair
    entry = first.store("Money", "Amounts are cents.")
    verify(pair, entry)
    first.drop_index()
    assert first.get(entry).verified
    kept = shareable(first.memory.store.history(entry), set(), first.memory.identity.signing_key)
    (path := tmp_path / "memory.json").write_bytes(write_portable([], kept))
    newcomer = hub.clone("newcomer", join=False)
    newcomer.accept(*pair)
    change, skipped = import_portable(newcomer.memory, path)
    assert (skipped, counted(newcomer, entry)) == ([], [0.9, 0.9])
    revert(newcomer.memory, change)
    assert newcomer.view().entries == {}


def test_the_command_line_shows_votes_signatures_and_clocks(pair):
    first, second = pair
    entry = first.store("Money", "Amounts are cents.")
    verify(pair, entry)
    shown = run(first, "show", entry)
    assert "Team verified: 2 of 2 voted." in shown
    assert "90%  second  through test-agent" in shown
    first.correct(entry, "Amounts are pence.")
    second.correct(entry, "Amounts are öre.")
    sync(second, first)
    assert run(first, "log", entry).count("Concurrent with") == 2
    newest = json.loads(run(first, "log", "-n", "2", "--json"))["revisions"]
    assert {r["key"]: (r["signature"], r["clock"]) for r in newest} == {
        first.key: ("device", {first.key: 2}),
        second.key: ("accepted", {first.key: 1, second.key: 1}),
    }
