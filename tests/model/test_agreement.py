import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from memviz.model.agreement import Agreement
from memviz.model.history import History
from memviz.model.record import derive_record
from memviz.model.revision import Actor
from memviz.model.roster import Roster
from memviz.model.signing import sign
from memviz.model.vote import Vote, text_hash
from tests.revisions import ENTRY, MOMENT, revision

ROOT = revision(ENTRY)


def vote(key, confidence):
    return Vote(key, confidence, Actor("agent", "bot"), MOMENT, vouched=False)


def agreement(size, *confidences):
    roster = Roster(frozenset({"0"}), {str(n): "" for n in range(1, size)}, {})
    return Agreement(roster, [vote(str(n), value) for n, value in enumerate(confidences)])


def signed_vote(**fields):
    return revision(None, ROOT, kind="vote", action="vote", **{"text": text_hash(ENTRY)} | fields)


def confidences(*revisions):
    return [one.confidence for one in derive_record(History([ROOT, *revisions])).votes]


@pytest.mark.parametrize(("size", "quorum"), [(2, 2), (3, 3), (4, 3), (6, 5), (9, 7), (10, 7)])
def test_more_than_two_thirds_of_the_roster_must_vote(size, quorum):
    short, enough = agreement(size, *[1] * (quorum - 1)), agreement(size, *[1] * quorum)
    assert (short.reached, short.needed, enough.reached, enough.needed) == (False, 1, True, 0)


def test_a_roster_of_one_verifies_nothing():
    assert not agreement(1, 1.0).reached


@pytest.mark.parametrize("size", range(2, 40))
def test_exactly_the_threshold_is_enough_whatever_floats_make_of_it(size):
    assert agreement(size, *[0.7] * size).reached
    assert not agreement(size, *[0.699999] * size).reached


def test_a_fifth_is_trimmed_from_each_end_rounding_down():
    assert agreement(4, 0, 0.8, 0.8, 1).trimmed_mean == 0.65
    assert agreement(5, 0, 0.7, 0.8, 0.9, 1).trimmed_mean == 0.8
    assert (agreement(4).trimmed_mean, agreement(4).median) == (None, None)


def test_the_keys_of_this_device_are_one_voter():
    roster = Roster(frozenset({"old", "new"}), {"old": "", "other": ""}, {})
    ours = Agreement(roster, [vote("old", 1), vote("new", 0.9), vote("stranger", 1)])
    assert (roster.size, ours.median, ours.reached) == (2, 0.9, False)


@pytest.mark.parametrize("confidence", [1.5, -0.1, True, "0.9", None, [1]])
def test_a_signed_vote_with_no_proper_confidence_counts_for_nothing(confidence):
    good = signed_vote(confidence=0.4)
    assert confidences(good, signed_vote(confidence=confidence, lamport=9)) == [0.4]


def test_the_later_vote_by_revision_order_counts_whatever_the_wall_clock_says():
    first = signed_vote(confidence=0.1, time="2040-01-01T00:00:00Z")
    assert confidences(signed_vote(confidence=0.8, lamport=9), first) == [0.8]


def test_only_its_own_key_can_retract_a_vote():
    cast = signed_vote(confidence=0.4)
    retraction = signed_vote(retracts=cast.id, lamport=9)
    body = {name: value for name, value in retraction.fields.items() if name not in ("id", "sig")}
    assert confidences(cast, retraction) == []
    assert confidences(cast, sign(body, Ed25519PrivateKey.generate())) == [0.4]
