"""What is done unasked, by whichever process gets there first.

Trash retention and a backup come once a day, and repacking whenever packs have piled up.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from filelock import FileLock, Timeout

from memviz.actions.backing_up import back_up_daily
from memviz.actions.memory import Memory
from memviz.actions.trash_retention import overdue
from memviz.actions.upkeep import repack
from memviz.disk import describe
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.progress import Cancelled, Progress, silent
from memviz.model.times import format_time, parse_time
from memviz.store.backups import Backups
from memviz.store.error_log import forget_errors
from memviz.store.user_settings import read_user_settings
from memviz.store.visit import Visit

FIRST_LOOK = 3.0
"""Seconds after starting, so that the first requests do not wait for the store's lock."""
NEXT_LOOK = 900.0

_DAY = 24 * 3600

log = logging.getLogger(__name__)


def run_daily(memory: Memory, progress: Progress = silent) -> list[EntryId]:
    """Does nothing if it is not due, or there is no store. Returns what it erased."""
    erased = _back_up_and_erase(memory, progress)
    repack(memory, progress, unasked=True)
    return erased


def _back_up_and_erase(memory: Memory, progress: Progress) -> list[EntryId]:
    settings, layout = read_user_settings(memory.user_settings), memory.store.layout()
    backups = Backups(layout)
    if not ((settings.backups or settings.trash_days) and layout.exists()):
        return []
    if not (_due(memory, backups) and memory.store.visit(_has_entries, progress)):
        return []
    # The store's lock is let go during a backup, so it does not stop others from making one too.
    with suppress(Timeout), FileLock(layout.inside(layout.local / "daily.lock"), blocking=False):
        if _due(memory, backups):
            # First, so that trouble with the trash never costs the day's backup.
            if settings.backups:
                back_up_daily(memory, settings.backups, progress)
            return memory.store.visit(partial(_erase_trash, memory, settings.trash_days), progress)
    return []


def _has_entries(visit: Visit) -> bool:
    return bool(visit.index.records())


def _erase_trash(memory: Memory, days: int, visit: Visit) -> list[EntryId]:
    """It also notes that the day's run is done."""
    backups = Backups(visit.layout)
    notes = backups.notes()
    late = set(overdue(memory, visit, days) if days else ())
    # It takes two runs, so that a clock that jumped ahead for a while destroys nothing.
    erased = sorted(late.intersection(notes.overdue if _follows(memory, backups) else ()))
    if erased:
        batch = visit.begin(memory.person())
        for entry in erased:
            batch.purge(entry)
        visit.commit(batch)
        forget_errors()
    now = format_time(memory.clock())
    backups.save(replace(notes, last_run=now, overdue=sorted(late.difference(erased))))
    return erased


@contextmanager
def running_daily(memory: Memory) -> Iterator[None]:
    """In a thread of its own, for as long as a server runs.

    It also loads the memory: a client starts its servers well before it has a question for them.
    """
    stopping = threading.Event()

    def check(label: str, done: int, total: int) -> None:
        if stopping.is_set():
            raise Cancelled

    def run() -> None:
        pause = FIRST_LOOK
        while not stopping.wait(pause):
            pause = NEXT_LOOK
            try:
                if memory.store.layout().exists():
                    memory.view(check)
                run_daily(memory, check)
            except Cancelled:
                return
            except (Refusal, OSError) as error:
                cause = describe(error) if isinstance(error, OSError) else error
                log.warning("The daily backup or other upkeep failed: %s", cause)

    thread = threading.Thread(target=run, name="memviz-daily")
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()


def _since_last_run(memory: Memory, backups: Backups) -> float | None:
    try:
        return (memory.clock() - parse_time(backups.notes().last_run)).total_seconds()
    except ValueError:
        return None  # There has been none.


def _due(memory: Memory, backups: Backups) -> bool:
    """A run that lies in the future, by a wrong clock, must not hold back all until then."""
    seconds = _since_last_run(memory, backups)
    return seconds is None or abs(seconds) >= _DAY


def _follows(memory: Memory, backups: Backups) -> bool:
    return (_since_last_run(memory, backups) or 0) > 0
