"""Naming, accepting and revoking teammates."""

import pytest

from memviz.actions.members import accept_member, find_member, introduce, revoke_member
from memviz.actions.team_overview import Status
from memviz.model.errors import Refusal
from tests.team import sync


@pytest.fixture
def strangers(hub):
    north, south = hub.clone("north"), hub.clone("south")
    north.add("Shipping", "Book the van.")
    sync(north, south)
    return north, south


@pytest.mark.parametrize("named", ["north", "", "abc", "z" * 64, "0" * 24])
def test_a_name_or_an_unseen_fingerprint_is_no_key(strangers, named):
    with pytest.raises(Refusal, match="is not a key"):
        accept_member(strangers[1].memory, named)


def test_the_start_of_a_key_finds_a_member_but_does_not_accept_one(strangers):
    north, south = strangers
    member = find_member(south.memory, north.key[:8])
    with pytest.raises(Refusal, match="whole fingerprint"):
        accept_member(south.memory, north.key[:23])
    assert accept_member(south.memory, member.fingerprint.upper()).member.key == north.key


def test_ones_own_key_is_neither_accepted_nor_revoked(repo):
    me = introduce(repo.memory)
    for action in accept_member, revoke_member:
        with pytest.raises(Refusal, match="own key"):
            action(repo.memory, me.key)


def test_an_accepted_member_cannot_take_another_name(strangers):
    north, south = strangers
    accept_member(south.memory, north.key)
    north.git("config", "user.name", "south")
    sync(north, south)
    assert find_member(south.memory, north.key).name == "north"


def test_accepting_a_revoked_key_takes_in_what_was_passed_over(strangers):
    north, south = strangers
    revoke_member(south.memory, north.key)
    assert sync(south).held == 0
    again = accept_member(south.memory, north.key)
    assert (again.member.status, again.received) == (Status.ACCEPTED, 1)
