"""What is kept up from one view to the next equals what is worked out afresh."""

import random
from collections import Counter
from dataclasses import replace

import pytest

from memviz.gui.facets import Census, Group, Narrowing
from memviz.gui.ranking import Ranking
from memviz.model.states import Freshness
from memviz.model.table import Table
from memviz.review.queue import review_queue
from tests.graph.samples import TITLES, TOPICS, memory, served


@pytest.fixture
def tables():
    """Each is the last with a few entries added, changed and removed."""
    dice, table = random.Random(1), Table(memory(120)[0])
    tables = [table]
    for step in range(30):
        gone, renamed, judged = dice.sample(sorted(table), 3)
        changes = {
            gone: None,
            renamed: served(renamed, dice.choice(TOPICS), dice.choice(TITLES)),
            judged: replace(table[judged], freshness=dice.choice(list(Freshness))),
            f"new{step}": served(f"new{step}", disputed=step % 2 == 0),
        }
        tables.append(table := table.changed(dict(dice.sample(sorted(changes.items()), 2))))
    return tables


def test_the_census(tables):
    chosen = frozenset([(Group.FRESHNESS, "stale"), (Group.FRESHNESS, "fresh")])
    narrowing = Narrowing(facets=chosen | {(Group.TOPIC, "gotchas")})
    for table, census in [(table, Census(table)) for table in tables]:
        for among in None, set(sorted(table)[::2]):
            found = [one for id, one in table.items() if among is None or id in among]
            passing, counts = census.sift(narrowing.facets, among)
            assert passing == {one.id for one in found if narrowing.allows(one)}
            topics = Counter(s.entry.topic for s in found if Narrowing(facets=chosen).allows(s))
            assert {name: n for (of, name), n in counts.items() if of is Group.TOPIC} == topics


@pytest.mark.parametrize("reverse", [False, True])
def test_the_list_s_order(tables, reverse):
    def key(one):
        return one.freshness.severity

    ranking = Ranking()
    for table in *tables, Table(), tables[0]:
        by_title = sorted(table.values(), key=lambda one: (one.entry.title.casefold(), one.id))
        expected = [one.id for one in sorted(by_title, key=key, reverse=reverse)]
        assert ranking.of(table, key, reverse=reverse) == expected


def test_the_review_queue(tables):
    for table in tables:
        assert review_queue(table) == review_queue(Table(table.items()))
