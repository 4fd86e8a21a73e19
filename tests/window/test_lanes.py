from hypothesis import given

from memviz.gui.inspector.lanes import lay_lanes
from memviz.model.clocks import Clocks
from tests.histories import histories
from tests.revisions import revision


def test_a_fork_takes_a_second_lane_and_votes_take_none():
    root = revision("Root.")
    left, right = revision("Left.", root), revision("Right.", root)
    merge = revision("Both.", left, right)
    votes = [revision(None, merge, kind="vote", confidence=n / 10) for n in range(5)]
    rows = list(lay_lanes([*votes, merge, left, right, root]))
    assert [row.width for row in rows] == [1] * 5 + [2] * 4
    assert {rows[6].lane, rows[7].lane} == {0, 1}


@given(histories())
def test_the_lines_from_each_revision_end_at_its_parents_and_nowhere_else(revisions):
    newest_first = Clocks(revisions).revisions[::-1]
    rows = list(lay_lanes(newest_first))
    versions = {one.id for one in revisions if one.can_be_head}

    def end_of(lane, start):
        for one, row in zip(newest_first[start:], rows[start:], strict=True):
            if lane in dict(row.arriving):
                return one.id
            assert lane in dict(row.passing)
        return None

    for at, (one, row) in enumerate(zip(newest_first, rows, strict=True)):
        ridden = {row.lane} & dict(row.passing).keys()
        assert not (ridden and one.can_be_head)
        ends = {end_of(lane, at + 1) for lane in dict(row.leaving).keys() | ridden}
        assert ends == versions.intersection(one.parents)
