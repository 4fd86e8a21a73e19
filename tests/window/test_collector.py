import gc
import time
import weakref

import pytest
from PySide6.QtCore import QObject

from memviz.gui.collector import Collector


class Knot:
    def __init__(self):
        self.itself = self


@pytest.fixture
def collector(qapp):
    parent = QObject()
    gc.collect()
    collector = Collector(parent)
    yield collector
    collector.findChild(QObject).stop()
    gc.enable()


def test_new_garbage_waits_for_a_tick(collector):
    knots = [weakref.ref(Knot()) for _ in range(5000)]
    assert all(knot() for knot in knots)
    collector.tick(time.monotonic())
    assert not any(knot() for knot in knots)


def test_old_garbage_waits_until_the_heap_has_grown_and_all_is_quiet(collector, monkeypatch):
    knots, now = [Knot() for _ in range(5000)], time.monotonic()
    knot = weakref.ref(knots[0])
    gc.collect()
    knots.clear()
    collector.tick(now + 20)
    assert knot()
    monkeypatch.setattr("sys.getallocatedblocks", lambda: 10**12)
    collector.tick(now + 25)
    assert knot()
    collector.tick(now + 40)
    assert not knot()


def test_what_was_in_use_at_one_tick_goes_some_lots_later_however_busy_the_window(collector):
    knots, kept = [Knot() for _ in range(1000)], []
    knot = weakref.ref(knots[0])
    collector.tick(time.monotonic())
    knots.clear()
    for _ in range(30):
        kept += [Knot() for _ in range(1000)]
        collector.tick(time.monotonic())
    assert not knot()
