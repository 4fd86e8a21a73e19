from collections import Counter
from itertools import product
from random import Random

import networkx as nx
import pytest

from memviz.model.entry import Link
from memviz.model.table import Table
from memviz.recall.edges import (
    Edge,
    describe_graph,
    edges_in,
    find_edges,
    groups_joined_by,
)
from tests.recall.samples import entry


def test_a_stored_link_hides_the_inferred_one_and_needs_both_ends():
    links = Link("b", "uses"), Link("gone", "uses"), Link("a", "uses")
    entries = [entry("a", paths=["x.py"], links=links), entry("b", paths=["x.py"])]
    assert find_edges(entries) == [Edge("a", "b", "uses", 0.8)]


def test_shared_sources_and_words_are_inferred_with_a_reason():
    entries = [
        entry("a", "The refundQueue drains nightly."),
        entry("b", "Each refund joins the queue."),
        entry("c", "They should use this.", paths=["x.py"]),
        entry("d", "They should use that.", paths=["x.py"]),
        entry("e", "Only a refund."),
    ]
    assert {(edge.source, edge.target, edge.reason) for edge in find_edges(entries)} == {
        ("a", "b", "Both mention queue, refund"),
        ("c", "d", "Both cite x.py"),
    }
    counts = {"nodes": 5, "edges": 2, "inferredEdges": 2, "components": 3, "orphans": 1}
    assert describe_graph(Table((one.id, one) for one in entries)) == counts


def test_a_crowd_gets_few_edges_each_whatever_its_order():
    entries = [entry(f"n{at}", "Refund queue drains.", paths=["x.py"]) for at in range(20)]
    edges = find_edges(entries)
    assert max(Counter(end for e in edges for end in (e.source, e.target)).values()) == 3
    assert find_edges(entries[::-1]) == edges


@pytest.mark.parametrize("seed", range(4))
def test_edges_that_follow_changes_are_those_found_from_nothing(seed):
    chance, table = Random(seed), Table()
    names = [f"n{at}" for at in range(70)]
    vocabulary = ["".join(letters) + "ox" for letters in product("bcdfg", "lmr")]
    for step in range(120):
        changes = {
            name: entry(
                name,
                " ".join(chance.sample(vocabulary, chance.randrange(2, 9))),
                paths=chance.sample(["x.py", "y.py", "z.py"], chance.randrange(3)),
                links=(Link(chance.choice(names), "uses"),) * chance.randrange(2),
            )
            for name in chance.sample(names, 2 if step else 60)
        }
        table = table.changed(changes).without(chance.sample(names, step % 3 == 0))
        assert edges_in(table) == find_edges(table.values())
    assert {edge.reason.split()[1] for edge in edges_in(table) if edge.reason} == {
        "cite",
        "mention",
    }


@pytest.mark.parametrize("seed", range(5))
def test_groups_are_the_connected_components(seed):
    pairs = list(nx.gnm_random_graph(60, 40, seed).edges)
    expected = nx.connected_components(nx.Graph(pairs))
    assert sorted(map(sorted, groups_joined_by(pairs))) == sorted(map(sorted, expected))
