"""Taking back one teammate's changes."""

from datetime import timedelta
from random import Random

import pytest

from memviz.actions.conflicts import resolve_conflict
from memviz.actions.links import add_link
from memviz.actions.purge import purge_entries
from memviz.actions.rollback import Effect, plan_rollback, roll_back
from memviz.actions.settings import set_setting
from memviz.actions.trash import restore_entries
from memviz.actions.undo import revert
from memviz.actions.writing import confirm_entries
from memviz.model import times
from memviz.model.conflict import Choice
from memviz.model.revision import Action
from tests.repository import AGENT
from tests.team import sync

LIST = "Weigh the parcel.\n\nPrint the label.\n\nBook the van."
WRONG = LIST.replace("Weigh", "Shake")
SINCE = times.now() + timedelta(days=1)


@pytest.fixture
def north(hub):
    return hub.clone("north")


@pytest.fixture
def south(hub, north):
    """Whatever it writes is dated after `SINCE`."""
    south = hub.clone("south", skew=timedelta(days=2))
    south.accept(north)
    north.accept(south)
    return south


@pytest.fixture
def entry(north, south):
    entry = north.add("Shipping", LIST)
    south.receive(north)
    return entry


def rolled_back(device, author):
    """Each entry's effects. The preview must be what happens, and a repeat must do nothing."""
    device.receive(author)
    device.view()
    packs, plan = len(device.packs()), plan_rollback(device.memory, author.key, SINCE)
    assert len(device.packs()) == packs
    change = roll_back(device.memory, author.key, SINCE)
    assert set(change.before) == {step.id for step in plan.steps if step.changes}
    assert len(device.packs()) == packs + bool(plan.changes)
    served = {i: one.entry for i, one in device.view().entries.items()}
    assert all(served.get(step.id) == step.after for step in plan.steps)
    assert not any(revision.vouches for revision in change.revisions)
    assert not roll_back(device.memory, author.key, SINCE).revisions
    return {step.id: list(step.effects) for step in plan.steps}


def test_what_they_added_changed_and_deleted_is_put_back_for_everyone(north, south, entry):
    other = north.add("Returns", "Refunds take a week.")
    sync(north, south)
    added = south.add("Tips", "Leave it in the rain.")
    south.correct(entry, WRONG)
    south.delete(other)
    assert rolled_back(north, south) == {
        added: [Effect.TRASHED],
        entry: [Effect.REVERTED],
        other: [Effect.RESTORED],
    }
    sync(north, south)
    assert north.state() == south.state()
    assert (south.content(entry), south.get(entry).confirmed) == (LIST, True)
    assert list(south.view().trash) == [added]


def test_it_can_be_undone_redone_and_run_again(north, south, entry):
    other = north.add("Returns", "Refunds take a week.")
    south.receive(north)
    added = south.add("Tips", "Leave it in the rain.")
    south.correct(entry, WRONG)
    south.delete(other)
    north.receive(south)
    undone = revert(north.memory, roll_back(north.memory, south.key, SINCE))
    assert (north.content(entry), set(north.view().entries)) == (WRONG, {entry, added})
    redone = revert(north.memory, undone, Action.REDO)
    assert plan_rollback(north.memory, south.key, SINCE).steps == ()
    revert(north.memory, redone)
    assert len(rolled_back(north, south)) == 3
    assert (north.content(entry), set(north.view().entries)) == (LIST, {entry, other})


def test_earlier_changes_stay_but_a_backdated_descendant_goes(north, south, entry):
    south.skew = timedelta()
    south.correct(entry, early := LIST.replace("van", "lorry"))
    south.skew = timedelta(days=2)
    south.correct(entry, WRONG)
    south.skew = timedelta(days=-400)
    south.correct(entry, "Lose the parcel.")
    rolled_back(north, south)
    assert north.content(entry) == early


@pytest.mark.parametrize("concurrent", [True, False])
def test_anothers_edit_is_kept_and_stays_safe_from_agents(north, south, concurrent):
    entry = north.store("Shipping", LIST)
    south.receive(north)
    south.correct(entry, WRONG)
    if not concurrent:
        north.receive(south)
    north.correct(entry, north.content(entry).replace("van", "barge"))
    assert rolled_back(north, south) == {entry: [Effect.REVERTED]}
    assert north.content(entry) == LIST.replace("van", "barge")
    assert (north.get(entry).confirmed, north.view().conflicts) == (concurrent, ())
    assert north.correct(entry, "Fly it.", actor=AGENT).proposal


def test_a_line_that_another_reworked_stays_and_is_pointed_out(north, south, entry):
    south.correct(entry, WRONG.replace("van", "pony"))
    north.receive(south)
    north.correct(entry, WRONG.replace("van", "pony and cart"))
    assert rolled_back(north, south) == {entry: [Effect.REVERTED, Effect.ENTANGLED]}
    assert north.content(entry) == LIST.replace("van", "pony and cart")


def test_their_entry_stays_once_another_has_reworked_or_confirmed_it(north, south, entry):
    reworked, confirmed, linked = (south.store(name, f"About {name}.") for name in "ABC")
    north.receive(south)
    north.correct(reworked, "Quite different.")
    confirm_entries(north.memory, [confirmed])
    add_link(north.memory, AGENT, linked, entry, "uses")
    assert rolled_back(north, south) == {
        reworked: [Effect.ENTANGLED],
        confirmed: [Effect.ENTANGLED],
        linked: [Effect.TRASHED],
    }
    restore_entries(north.memory, [linked])
    assert plan_rollback(north.memory, south.key, SINCE).changes == 0


@pytest.mark.parametrize("merged", [True, False])
@pytest.mark.parametrize("winning", [True, False])
def test_a_conflict_with_their_edit_ends(north, south, entry, winning, merged):
    other = north.add("Returns", "Refunds take a week.")
    for device, word in (north, "barge"), (south, "pony"):
        for number in range(5 * ((device is south) == winning)):
            device.add(f"Filler {number}", f"Bay {number}", topic="preferences")
        device.correct(entry, LIST.replace("van", word))
    north.receive(south)
    assert ("pony" in north.content(entry)) == winning
    if merged:
        add_link(north.memory, AGENT, entry, other, "uses")
    rolled_back(north, south)
    assert north.content(entry) == LIST.replace("van", "barge")
    assert not north.get(entry).conflicts


def test_anothers_deletion_holds(north, south, entry):
    south.correct(entry, WRONG)
    north.delete(entry)
    assert rolled_back(north, south) == {entry: [Effect.TRASHED]}


@pytest.mark.parametrize("linked", [True, False])
def test_their_confirmation_is_withdrawn(north, south, entry, linked):
    guess = north.store("Returns", "Refunds take a week.")
    south.receive(north)
    confirm_entries(south.memory, [guess])
    north.receive(south)
    if linked:
        add_link(north.memory, AGENT, guess, entry, "uses")
    assert rolled_back(north, south) == {guess: [Effect.UNCONFIRMED]}
    after = north.get(guess)
    assert (after.confirmed, after.entry.confidence, len(after.entry.links)) == (False, 0.7, linked)


def test_their_proposals_are_rejected(north, south, entry):
    south.correct(entry, WRONG, actor=AGENT)
    set_setting(south.memory, "agents", "propose")
    new = south.store("Tips", "Leave it in the rain.")
    assert rolled_back(north, south) == {entry: [Effect.REJECTED], new: [Effect.REJECTED]}
    assert north.view().conflicts == ()


@pytest.mark.parametrize("choice", [Choice.ACCEPT, Choice.REJECT])
def test_what_they_decided_is_open_again(north, south, entry, choice):
    north.correct(entry, WRONG, actor=AGENT)
    south.receive(north)
    (conflict,) = south.view().conflicts
    resolve_conflict(south.memory, conflict, choice)
    assert Effect.REOPENED in rolled_back(north, south)[entry]
    assert (north.content(entry), [c.id for c in north.view().conflicts]) == (LIST, [conflict.id])


def test_a_purge_is_named_and_not_undone(north, south, entry):
    sync(north, south)
    purge_entries(south.memory, [entry])
    sync(south, north)
    assert rolled_back(north, south) == {entry: [Effect.PURGED]}


def test_ones_own_changes_can_go_but_not_personal_entries(north, south, entry):
    personal = south.add("Tone", "Be brief.", topic="preferences")
    south.correct(entry, WRONG)
    south.correct(entry, "Fly it.", actor=AGENT)
    roll_back(south.memory, south.key, SINCE)
    assert not roll_back(south.memory, south.key, SINCE).revisions
    assert (south.content(entry), south.content(personal)) == (LIST, "Be brief.")


def test_with_no_memory_nothing_is_created(north, south):
    assert plan_rollback(north.memory, south.key, SINCE).steps == ()
    assert not roll_back(north.memory, south.key, SINCE).revisions
    assert not (north.root / ".memory").exists()


@pytest.mark.parametrize("seed", range(4))
def test_interleaved_edits_leave_exactly_the_others(north, south, seed):
    chance, lines = Random(seed), [f"Step {number}." for number in range(10)]
    entry = north.add("Steps", "\n\n".join(lines))
    south.receive(north)
    for number in chance.sample(range(10), 10):
        device, other = chance.sample([north, south], 2)
        if chance.random() < 0.6:
            device.receive(other)
        line = f"{device.root.name} did {number}."
        device.correct(entry, device.content(entry).replace(lines[number], line))
        lines[number] = line if device is north else lines[number]
    rolled_back(north, south)
    assert (north.content(entry), north.view().conflicts) == ("\n\n".join(lines), ())
