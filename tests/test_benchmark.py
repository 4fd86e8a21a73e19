"""The benchmark's bookkeeping. Nothing here is timed."""

import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from benchmark.bench import Bench, measure
from benchmark.rows import Row, at_most, faster, percentile, within


def bench(*only):
    return Bench(Path(), Path(), 100, 1000, None, only)


@pytest.fixture
def group(monkeypatch):
    def rows(bench):
        yield Row("`memory_query` at 1,000, median", "1 ms")
        yield Row("`memory_store` at 1,000, median", "2 ms")
        raise OSError("no room")

    monkeypatch.setitem(sys.modules, "benchmark.trial", SimpleNamespace(measure=rows))
    return "trial"


def test_a_miss_is_marked():
    assert str(faster("A", 0.01, "peer", 0.039, times=4)) == (
        "| A | 10.0 ms | peer: 39.0 ms | 3.90× as fast | ≥ 4× | **missed** |"
    )
    assert [within("A", ours, "peer", 1, times=2).met for ours in (2, 2.1)] == [True, False]
    assert [at_most("A", ours, 1).met for ours in (1, 1.1)] == [True, False]
    assert percentile(range(100, 0, -1), 95) == 95


def test_a_part_is_measured_if_any_of_its_rows_is_wanted():
    assert bench().wants("Layout")
    assert bench("layout at 1,000").wants("Layout")
    assert not bench("layout").wants("Server memory", "Reopening")


def test_a_group_that_fails_keeps_the_chosen_rows_and_counts_as_a_miss(group, capsys):
    rows = measure(group, bench("memory_store"))
    assert [(row.ours, row.met) for row in rows] == [("2 ms", None), ("failed: OSError", False)]
    assert "no room" in capsys.readouterr().err
