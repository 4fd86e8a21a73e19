"""Making each next diagram: at once for a small graph, and in a job for a large one."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QObject, Signal

from memviz.gui.graph.diagram import Diagram
from memviz.gui.graph.geometry import Points
from memviz.gui.graph.places import Place
from memviz.gui.jobs import MOST_AT_ONCE, Job, JobQueue
from memviz.model.entry import EntryId
from memviz.recall.edges import Edge
from memviz.recall.served import Served


class Draft(NamedTuple):
    diagram: Diagram
    topics: dict[EntryId, str]
    """Of every entry, with a place or not."""
    edges: Sequence[Edge]
    arrived: Points
    """Where entries are that are new, or that a layout has moved."""


class Drafter(QObject):
    drafted = Signal(object)
    failed = Signal(str)

    def __init__(self, jobs: JobQueue, parent: QObject) -> None:
        super().__init__(parent)
        self._jobs = jobs
        self._job: Job[Draft] | None = None
        self._next: Callable[[Diagram], Draft] | None = None
        self._last = Diagram({}, (), {})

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
        self._job, self._last = None, draft.diagram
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
    before: Diagram,
) -> Draft:
    diagram = Diagram(entries, edges, places)
    was = np.append(before.points, np.nan)[before.rows_of(diagram.ids)]
    topics = {entry: served.entry.topic for entry, served in entries.items()}
    return Draft(diagram, topics, edges, diagram.points[(was != diagram.points) & ~diagram.pinned])
