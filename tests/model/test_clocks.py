from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from memviz.model.clocks import Clocks
from tests.histories import histories
from tests.revisions import revision


def test_two_versions_by_one_key_can_be_concurrent():
    root = revision("Root.")
    left, right = revision("Left.", root), revision("Right.", root)
    merge, key = revision("Both.", left, right), root.key
    clocks = Clocks([merge, right, left, root])
    assert list(clocks.concurrent(left.id)) == [right]
    assert clocks[merge.id] == {key: 3, f"{key}/2": 1}


def test_a_vote_has_the_clock_of_what_it_saw_and_is_concurrent_with_nothing():
    root = revision("Root.")
    vote, later = revision(None, root, kind="vote"), revision("Later.", root)
    clocks = Clocks([root, vote, later])
    assert (clocks[vote.id], clocks[later.id]) == ({root.key: 1}, {root.key: 2})
    assert [*clocks.concurrent(vote.id), *clocks.concurrent(later.id)] == []


def test_a_long_history_numbered_backwards_is_put_in_order():
    root = revision("Root.")
    chain = [replace(root, id=str(n), parents=(str(n - 1),), lamport=-n) for n in range(3000)]
    assert Clocks(chain).revisions == chain


@given(histories(), st.randoms())
def test_clocks_say_exactly_what_ancestry_does(revisions, random):
    versions, past = [one for one in revisions if one.can_be_head], {}
    for one in versions:
        past[one.id] = {one.id}.union(*(past.get(parent, ()) for parent in one.parents))
    clocks, shuffled = Clocks(revisions), Clocks(random.sample(revisions, len(revisions)))
    for one in versions:
        clock = clocks[one.id]
        assert clock == shuffled[one.id]
        below = {
            other.id
            for other in versions
            if all(ticks <= clock.get(line, 0) for line, ticks in clocks[other.id].items())
        }
        assert below == past[one.id]
        apart = {other for other in past if other not in below and one.id not in past[other]}
        assert {other.id for other in clocks.concurrent(one.id)} == apart
