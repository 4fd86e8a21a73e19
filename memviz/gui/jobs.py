"""Work that runs off the GUI thread, one job after another."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from memviz.disk import describe
from memviz.model.errors import Refusal
from memviz.model.progress import Cancelled, Progress
from memviz.model.secrets import redact

T = TypeVar("T")

MOST_AT_ONCE = 1000
"""To go through more entries than this takes long enough to need a job."""

_REPORT_EVERY = 0.05
_GIVE_WAY_SECONDS = 0.25
_TURNS_TO_SHOW = 10
"""Of the event loop. A change of size climbs one layout a turn, and the last repaint follows it."""

log = logging.getLogger(__name__)


class _RightOfWay:
    """The GUI thread's, while it shows a change. Jobs that are about to begin wait until it has:
    each call into Qt would hand them the interpreter, and the window would stand still longer."""

    def __init__(self) -> None:
        self._claims = 0
        self._free = threading.Event()
        self._free.set()

    def claim(self) -> None:
        self._claims += 1
        self._free.clear()
        self._count_down(self._claims, _TURNS_TO_SHOW)

    def release(self) -> None:
        self._free.set()

    def wait(self) -> None:
        self._free.wait(_GIVE_WAY_SECONDS)

    def _count_down(self, claim: int, turns: int) -> None:
        if claim != self._claims:
            return
        if turns:
            QTimer.singleShot(0, lambda: self._count_down(claim, turns - 1))
        else:
            self.release()


right_of_way = _RightOfWay()


@dataclass(eq=False)
class Job(Generic[T]):
    """`work` runs in a worker and must touch no Qt object. The callbacks run on the GUI thread."""

    title: str
    work: Callable[[Progress], T]
    done: Callable[[T], object] | None = None
    failed: Callable[[str], object] | None = None
    """Gets the reason. Without it, the queue's `failed` signal does."""
    cancellable: bool = True
    _stop: threading.Event = field(default_factory=threading.Event, init=False)

    def cancel(self) -> None:
        """Stop at the next progress report, and drop the result."""
        if self.cancellable:
            self._stop.set()

    def abandon(self) -> None:
        """Cancel even a job that the user may not, since another will do its work."""
        self._stop.set()

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()


def abandonable(work: Callable[[], T], label: str, progress: Progress) -> T:
    """For a job's long step that cannot report. If the job is cancelled, the step runs on unheeded
    or ends with the process, so it must write nothing."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:  # noqa: BLE001
            outcome.set_exception(error)

    threading.Thread(target=run, name="memviz-step", daemon=True).start()
    while not wait([outcome], _REPORT_EVERY).done:
        progress(label, 0, 0)
    return outcome.result()


class JobQueue(QObject):
    progressed = Signal(str, int, int)
    failed = Signal(str, str)
    """The job's title, and why."""
    changed = Signal()
    """A job was added, or has ended."""

    _ended = Signal(object, object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs: list[Job[Any]] = []
        self._worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="memviz-job")
        self._closed = False
        self._ended.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    @property
    def idle(self) -> bool:
        return not self.jobs

    def start(self, job: Job[T]) -> Job[T]:
        if not self._closed:
            self.jobs.append(job)
            self._worker.submit(self._run, job)
            self.changed.emit()
        return job

    def cancel(self) -> None:
        for job in self.jobs:
            job.cancel()

    def close(self) -> None:
        """Cancel what can be cancelled, and wait for the rest. No callback runs after this."""
        self._closed = True
        self.cancel()
        right_of_way.release()
        self._worker.shutdown()

    def _run(self, job: Job[Any]) -> None:
        reported = 0.0

        def progress(label: str, done: int, total: int) -> None:
            nonlocal reported
            if job.cancelled:
                raise Cancelled
            if time.monotonic() - reported > _REPORT_EVERY:
                reported = time.monotonic()
                self.progressed.emit(label, done, total)

        right_of_way.wait()
        try:
            progress(job.title, 0, 0)
            outcome = job.work(progress)
        except (Cancelled, Refusal) as error:
            outcome = error
        except OSError as error:
            outcome = Refusal(redact(describe(error)))
        except Exception as error:
            log.exception("%s failed", job.title)
            outcome = Refusal(f"Unexpected error: {type(error).__name__}: {error}")
        self._ended.emit(job, outcome)

    def _deliver(self, job: Job[Any], outcome: object) -> None:
        right_of_way.claim()
        try:
            if self._closed or job.cancelled or isinstance(outcome, Cancelled):
                return
            if not isinstance(outcome, Refusal):
                if job.done:
                    job.done(outcome)
            elif job.failed:
                job.failed(str(outcome))
            else:
                self.failed.emit(job.title, str(outcome))
        finally:
            # Only now, so that the queue never looks idle between a job and its follow-up.
            self.jobs.remove(job)
            self.changed.emit()
