"""Works a real window, and prints what it measured as JSON.

Usage: python -m benchmark.window_probes settle|frames|gaps|edits FOLDER
"""

import cmath
import json
import math
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path
from random import Random

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication, QWidget

from benchmark import prose, records
from benchmark.window_start import is_drawn, run_until, start
from memviz.actions.trash import delete_entries
from memviz.actions.writing import Draft, store_entry
from memviz.gui.facets import Group, Narrowing
from memviz.gui.session import Page
from memviz.gui.window import Window
from memviz.model.revision import Actor, ActorKind

FRAMES, TICK_MS, LEAST_SECONDS = 120, 16, 5
NOTES, RECORDS, BULK = 1000, 300, 500

Move = Callable[[complex, float], object]
"""Pans by so many pixels, and zooms by a factor."""


def settle(root: Path) -> None:
    _opened(root).close()


def frames(root: Path) -> dict[str, list[float]]:
    window = _opened(root)
    canvas, found = window.graph.canvas, {"sharp": list[float]()}

    def move(pixels: complex, factor: float) -> None:
        canvas.pan(pixels)
        canvas.zoom(factor)

    found["whole"] = _gesture(canvas.viewport(), move)
    canvas.fit()
    while canvas.graph.frame.scale < 1:
        canvas.graph.redraw()
        began = time.perf_counter()
        while not canvas.graph.sharp:
            QApplication.processEvents()
        found["sharp"].append(time.perf_counter() - began)
        canvas.zoom(1.5)
    run_until(lambda: canvas.graph.sharp)
    found["close"] = _gesture(canvas.viewport(), move)

    diagram, size = canvas.graph.diagram, canvas.size()
    window.close()
    view, box, item = pg.GraphicsView(), pg.ViewBox(), pg.GraphItem()
    view.setCentralItem(box)
    box.addItem(item)
    points = np.column_stack([diagram.points.real, diagram.points.imag])
    item.setData(pos=points, adj=np.column_stack([diagram.sources, diagram.targets]), size=6)
    view.resize(size)
    view.show()
    _pause(0.5)

    def move_theirs(pixels: complex, factor: float) -> None:
        across, down = box.viewPixelSize()
        box.translateBy(x=-pixels.real * across, y=pixels.imag * down)
        box.scaleBy((1 / factor, 1 / factor))
        # Or it would paint twice for each move.
        box.prepareForPaint()

    found["theirs"] = _gesture(view.viewport(), move_theirs)
    return found


def gaps(root: Path) -> dict[str, list[float]]:
    window, chance = start(None), Random(1)
    session = window.session
    _pause(1)

    def during(work: Callable[[], object]) -> list[float]:
        return _ticks(window, work)

    def repeated(
        work: Callable[[], object], first: Callable[[], object] | None = None
    ) -> list[float]:
        samples: list[float] = []
        while sum(samples) < LEAST_SECONDS:
            if first:
                first()
            samples += during(work)
        return samples

    found = {"a first load": during(lambda: session.open(root))}
    found["load"] = repeated(lambda: session.open(root))
    _pause(1)
    found["idle"] = during(lambda: _pause(LEAST_SECONDS))
    cited = sorted({path for served in session.entries.values() for path in served.entry.paths})

    def change_sources() -> None:
        for path in map(root.joinpath, chance.sample(cited, 20)):
            if path.exists():
                path.write_text(f"\n{path.read_text()}")

    found["validate"] = repeated(window.upkeep.validate.trigger, change_sources)
    notes = root / "notes.md"
    sections = (
        f"## {prose.title(chance)} {n}\n\n{prose.content(chance, None)}\n" for n in range(NOTES)
    )
    notes.write_text("\n".join(sections))
    before = len(session.entries)
    found["import"] = during(lambda: window.importing.drop([notes]))
    (root / "docs/adr").mkdir(parents=True)
    for number in range(1, RECORDS + 1):
        (root / f"docs/adr/{number:04}-record.md").write_text(records.record(number, chance))
    found["sync"] = during(window.sync.now.trigger)
    if (added := len(session.entries) - before) < 0.9 * (NOTES + RECORDS):
        sys.exit(f"The import and the sync brought only {added} entries.")
    window.close()
    return found


def edits(root: Path) -> dict[str, object]:
    window, chance = _opened(root), Random(1)
    session, commands, graph = window.session, window.commands, window.graph.canvas.graph
    agent, movement = Actor(ActorKind.AGENT, "benchmark"), []
    some = chance.sample(sorted(session.entries), BULK)
    one, other = (session.entries[entry].entry for entry in some[:2])

    def store(topic: str, title: str, content: str, sources: Sequence[str] | None = None) -> None:
        draft = Draft(topic=topic, title=title, content=content, sources=sources)
        store_entry(session.memory, agent, draft)

    for edit in (
        partial(store, one.topic, "A new entry", one.content + " And more.", one.paths),
        partial(store, "a-new-topic", "Its first entry", prose.content(chance, None)),
        partial(store, other.topic, other.title, prose.content(chance, None)),
        partial(delete_entries, session.memory, session.memory.person(), [some.pop()]),
    ):
        before, seen = dict(zip(graph.diagram.ids, graph.frame.points, strict=True)), session.view
        edit()
        session.refresh()
        _settle(window)
        if session.view == seen:
            sys.exit("An edit did not reach the window.")
        after = zip(graph.diagram.ids, graph.frame.points, strict=True)
        moved = [abs(point - before[entry]) for entry, point in after if entry in before]
        movement.append(float(np.median(moved) / np.ptp(graph.frame.points.real)))

    def search(words: str) -> None:
        session.narrow(replace(session.narrowing, words=words))

    answers = {}
    for action, work, ready in (
        ("a search", lambda: search(one.title.split()[-1]), session.sieve.jobs),
        ("another search", lambda: search(other.title.split()[0]), session.sieve.jobs),
        ("clearing it", lambda: search(""), session.sieve.jobs),
        ("opening the list", lambda: session.turn_to(Page.LIST), session.jobs),
        (
            "a filter",
            lambda: session.narrow(Narrowing().toggled((Group.FRESHNESS, "fresh"))),
            session.jobs,
        ),
        ("selecting all", window.list.selectAll, session.jobs),
        (
            f"selecting {len(some)}",
            lambda: (session.narrow(Narrowing()), session.select(some)),
            session.jobs,
        ),
        ("confirming those", commands.confirm.trigger, session.jobs),
        (
            "opening Review",
            lambda: (session.select([]), session.turn_to(Page.REVIEW)),
            session.jobs,
        ),
        ("a verdict", commands.confirm.trigger, session.jobs),
    ):
        ticks = _ticks(window, work, lambda queue=ready: queue.idle)
        answers[action] = max(ticks), sum(ticks)
        _settle(window)
    window.close()
    return {"movement": movement, "answers": answers}


class _Paints(QObject):
    count = 0

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.count += event.type() == QEvent.Type.Paint
        return False


def _painted(viewport: QWidget, change: Callable[[], object]) -> float:
    """The seconds from a change until the viewport has been painted and flushed."""
    paints = _Paints()
    viewport.installEventFilter(paints)
    began = time.perf_counter()
    change()
    while not paints.count:
        QApplication.processEvents()
    taken = time.perf_counter() - began
    viewport.removeEventFilter(paints)
    return taken


def _gesture(viewport: QWidget, move: Move) -> list[float]:
    """Twice round a circle of 120 pixels' radius, zooming in to 1.5× and out to 1/1.5."""
    turns = [2 * math.pi * step / FRAMES for step in range(FRAMES + 1)]
    path = [(cmath.rect(120, 2 * turn), 1.5 ** math.sin(turn)) for turn in turns]
    QApplication.processEvents()
    return [
        _painted(viewport, partial(move, there - here, zoom / was))
        for (here, was), (there, zoom) in pairwise(path)
    ]


def _ticks(
    window: Window, work: Callable[[], object], ended: Callable[[], bool] | None = None
) -> list[float]:
    """The gaps between a timer's ticks, from the start of some work until the window is at rest."""
    moments = [time.perf_counter()]
    timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: moments.append(time.perf_counter()))
    timer.start()
    work()
    run_until(ended or partial(_at_rest, window))
    count = len(moments)
    run_until(lambda: len(moments) > count)
    timer.stop()
    return [later - earlier for earlier, later in pairwise(moments)]


def _opened(root: Path) -> Window:
    window = start(root)
    _settle(window)
    return window


def _at_rest(window: Window) -> bool:
    drawn = window.session.page is not Page.GRAPH or is_drawn(window)
    return drawn and window.idle and window.session.idle and not window.importing.running


def _settle(window: Window) -> None:
    for _ in range(2):
        _pause(0.5)
        run_until(partial(_at_rest, window))


def _pause(seconds: float) -> None:
    end = time.monotonic() + seconds
    run_until(lambda: time.monotonic() > end)


if __name__ == "__main__":
    probes = {probe.__name__: probe for probe in (settle, frames, gaps, edits)}
    print(json.dumps(probes[sys.argv[1]](Path(sys.argv[2]))))
