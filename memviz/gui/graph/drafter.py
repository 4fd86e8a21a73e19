"""Making each next diagram: at once for a small graph, and in a job for a large one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from memviz.gui.graph.diagram import Diagram
from memviz.gui.graph.geometry import Points, as_points
from memviz.gui.graph.places import Place
from memviz.gui.jobs import MOST_AT_ONCE, Job, JobQueue
from memviz.model.entry import EntryId
from memviz.model.table import Table
from memviz.recall.edges import Edge
from memviz.recall.served import Served


class Draft(NamedTuple):
    diagram: Diagram
    entries: Table[EntryId, Served]
    topics: dict[EntryId, str]
    """Of every entry, with a place or not."""
    edges: Sequence[Edge]
    places: Mapping[EntryId, Place]
    arrived: Points
    """Where entries are that are new, or that a layout has moved."""


class Drafter(QObject):
    drafted = Signal(object)
    failed = Signal(str)

    def __init__(self, jobs: JobQueue, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._job: Job[Draft] | None = None
        self._next: Callable[[Draft], Draft] | None = None
        self._last = Draft(Diagram({}, (), {}), Table(), {}, (), {}, as_points([]))

    @property
    def busy(self) -> bool:
        return self._job is not None

    def draft(
        self,
        entries: Mapping[EntryId, Served],
        edges: Sequence[Edge],
        places: Mapping[EntryId, Place],
        *,
        overtake: bool,
    ) -> None:
        """Unless it is to `overtake`, one under way finishes first, so that some always do."""
        self._next = partial(_draft, entries, edges, places)
        small = len(entries) <= MOST_AT_ONCE
        if self._job and (small or overtake):
            self._job.abandon()
            self._job = None
        if small:
            self._next = None
            self._announce(_draft(entries, edges, places, self._last))
        elif not self._job:
            self._start()

    def _start(self) -> None:
        if self._next:
            work, self._next = partial(self._next, self._last), None
            job = Job("Drawing the graph", lambda _: work(), self._announce, self._fail, False)
            self._job = self._jobs.start(job)

    def _announce(self, draft: Draft) -> None:
        self._job, self._last = None, draft
        self._start()
        self.drafted.emit(draft)

    def _fail(self, reason: str) -> None:
        self._job = None
        self._start()
        self.failed.emit(reason)


def _draft(
    entries: Mapping[EntryId, Served],
    edges: Sequence[Edge],
    places: Mapping[EntryId, Place],
    before: Draft,
) -> Draft:
    table, old = Table.of(entries), before.diagram
    if edges is before.edges and places is before.places:
        changed = table.differing(before.entries)
        if all(_seat(table.get(e)) == _seat(before.entries.get(e)) for e in changed):
            diagram = old.revised({entry: table[entry] for entry in changed})
            return before._replace(diagram=diagram, entries=table, arrived=as_points([]))
    # A dict is quicker to look each entry up in.
    diagram = Diagram(dict(table.items()), edges, places)
    was = np.append(old.points, np.nan)[old.rows_of(diagram.ids)]
    topics = {entry: served.entry.topic for entry, served in table.items()}
    arrived = diagram.points[(was != diagram.points) & ~diagram.pinned]
    return Draft(diagram, table, topics, edges, places, arrived)


def _seat(served: Served | None) -> object:
    """What bears on the hulls and the lines, besides the edges and the places."""
    return served and (served.entry.topic, served.conflicts)
