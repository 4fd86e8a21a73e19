"""The graph's layout, beside networkx's `spring_layout`."""

import subprocess
import sys
from collections.abc import Iterator
from statistics import median

import networkx as nx
import numpy as np

from benchmark.bench import PYTHON, Bench, say
from benchmark.rows import Row, duration, faster, seconds
from memviz.actions.memory import Memory
from memviz.gui.graph.geometry import Floats, Points, as_points
from memviz.gui.graph.layout import lay_out
from memviz.model.entry import EntryId
from memviz.recall.edges import Edge, find_edges

ROUNDS, THEIR_ROUNDS = 7, 3
PICTURE, CLEARANCE = 800, 8
"""In pixels: the longer side of the picture, and the least between two marks' centres."""

_SCIPY = "scipy==1.17.1"
_THEIRS = "`spring_layout`"


def measure(bench: Bench) -> Iterator[Row]:
    if not bench.wants("Layout"):
        return
    _provide_scipy(bench)
    topics, edges = _graph(bench, bench.small)
    name = f"Layout at {bench.small:,}"
    graph: nx.Graph[EntryId] = nx.empty_graph(topics)
    graph.add_edges_from((edge.source, edge.target) for edge in edges)
    ours = as_points(place.point for _, place in sorted(lay_out(topics, edges, {}).items()))
    taken = median(seconds(lay_out, topics, edges, {}) for _ in range(ROUNDS))
    say("Laying out with networkx")
    theirs = as_points(complex(*at) for _, at in sorted(_spring(graph).items()))
    their_time = median(seconds(_spring, graph) for _ in range(THEIR_ROUNDS))
    yield faster(name, taken, _THEIRS, their_time, times=20)

    linked = nx.to_numpy_array(graph, sorted(topics))
    kept, their_kept = (neighbours_kept(points, linked) for points in (ours, theirs))
    yield Row(
        f"{name}, neighbours kept together",
        f"{kept:.1%}",
        f"{_THEIRS}: {their_kept:.1%}",
        f"{kept / their_kept:.2f}×",
        "≥ 1×",
        kept >= their_kept,
    )
    free, their_free = uncrowded(ours), uncrowded(theirs)
    yield Row(
        f"{name}, nodes uncrowded",
        f"{free:.1%}",
        f"{_THEIRS}: {their_free:.1%}",
        target="≥ 98%",
        met=free >= 0.98,
    )
    taken = seconds(lay_out, *_graph(bench, bench.usual), {})
    yield Row(f"Layout at {bench.usual:,}", duration(taken))


def neighbours_kept(points: Points, linked: Floats) -> float:
    """The mean share of a node's k neighbours that are among the k nodes nearest to it."""
    degrees = linked.sum(axis=1)
    ranks = _distances(points).argsort(axis=1).argsort(axis=1)
    near = (linked * (ranks < degrees[:, None])).sum(axis=1)
    return float((near[degrees > 0] / degrees[degrees > 0]).mean())


def uncrowded(points: Points) -> float:
    """The share of nodes whose marks touch no other, with the whole graph in the picture."""
    scale = PICTURE / max(np.ptp(points.real), np.ptp(points.imag))
    return float((_distances(points).min(axis=1) * scale >= CLEARANCE).mean())


def _distances(points: Points) -> Floats:
    return np.asarray(np.abs(points[:, None] - points) + np.diag([np.inf] * len(points)))


def _spring(graph: "nx.Graph[EntryId]") -> dict[EntryId, Floats]:
    return dict(nx.spring_layout(graph, seed=1))


def _graph(bench: Bench, size: int) -> tuple[dict[EntryId, str], list[Edge]]:
    records = Memory(bench.store(size)).store.read().records.values()
    entries = [record.entry for record in records]
    return {entry.id: entry.topic for entry in entries}, find_edges(entries)


def _provide_scipy(bench: Bench) -> None:
    """networkx needs it from 500 nodes up. In our environment, it would get into the installers."""
    folder = bench.kept / _SCIPY.replace("==", "-")
    if not (folder / "scipy").exists():
        say(f"Installing {_SCIPY}")
        install = "-m", "pip", "install", "--quiet", "--no-deps", "--target", str(folder), _SCIPY
        subprocess.run([*PYTHON, *install], check=True, stdout=sys.stderr)
    sys.path.append(str(folder))
