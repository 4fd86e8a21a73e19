"""Automatic sync: whether one is due, and running it for a server or an agent that starts."""

import json
import logging
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields
from datetime import datetime

from filelock import FileLock

from memviz.actions.connect_clients import launch_for
from memviz.actions.memory import Memory
from memviz.actions.programs import start_detached
from memviz.actions.sync import SyncOptions, run_sync, sync_state
from memviz.disk import describe, write_atomically
from memviz.model.errors import Refusal
from memviz.model.progress import Cancelled
from memviz.store.config import AgentMode, Config, SyncConfig, read_config
from memviz.sync.knowledge.errors import Code, SyncError
from memviz.sync.knowledge.origins import last_asked
from memviz.sync.knowledge.triggers import Standing, Trigger

CLOCK_SECONDS = 60
BRIEFING_WAITS = 2.0
"""Seconds. A sync that needs longer is left to a process of its own."""

_SAME_SESSION_SECONDS = 3600

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Tally:
    """Kept in a file that is safe to delete. Times are in seconds since 1970, or else zero."""

    sessions: int = 0
    synced: int = 0
    """The sync since which the sessions were counted."""
    failures: int = 0
    failed: int = 0
    """The last attempt to be counted as a failure."""
    hooked: int = 0
    """When a hook counted a session that has not yet asked for its briefing."""


def on_clock(memory: Memory) -> Trigger | None:
    """What is due now. The sync that follows should fetch."""
    config = _config(memory).sync
    if not config.auto:
        return None
    with _tally(memory) as tally:
        standing = _standing(memory, tally)
    return standing.due(config) or _fetch_due(memory, config, standing)


def on_change(memory: Memory) -> Trigger | None:
    """Whether a changed record should sync. A failure holds nothing back: this may be its fix."""
    config = _config(memory).sync
    return Trigger.EVENT if config.auto and config.when_changed else None


def on_agent_start(memory: Memory, *, hook: bool = False) -> None:
    """Count the session, and sync if that is due. A `hook` and the next briefing count as one."""
    try:
        config = _config(memory)
        if config.sync.auto and config.agents is AgentMode.WRITE:
            _start_session(memory, config.sync, hook)
    except Exception:
        log.exception("No sync as the agent started")


def keep_synced(memory: Memory, stopping: threading.Event) -> None:
    """Run whatever the clock makes due, until told to stop."""
    while not stopping.is_set():
        try:
            if trigger := on_clock(memory):
                _run(memory, SyncOptions(trigger=trigger, fetch=True, patient=True), stopping)
        except (Refusal, OSError) as error:
            log.warning("No automatic sync: %s", error)
        stopping.wait(CLOCK_SECONDS)


def _start_session(memory: Memory, config: SyncConfig, hook: bool) -> None:
    with _tally(memory) as tally:
        now = _seconds(memory.clock())
        counted = not hook and abs(now - tally.hooked) < _SAME_SESSION_SECONDS
        tally.hooked = now if hook else 0
        if counted:
            return
        standing = _standing(memory, tally, more_sessions=1)
    trigger = standing.due(config, agent_starts=True)
    unfinished = trigger if trigger and not _run_briefly(memory, trigger) else None
    if left := unfinished or _fetch_due(memory, config, standing):
        _run_detached(memory, left)


def _run(memory: Memory, options: SyncOptions, stopping: threading.Event) -> None:
    def progress(label: str, done: int, total: int) -> None:
        if stopping.is_set():
            raise Cancelled

    with suppress(Cancelled):
        if run_sync(memory, options, progress).failed:
            log.warning("An automatic sync failed. Run memviz sync to see why.")


def _run_briefly(memory: Memory, trigger: Trigger) -> bool:
    """Whether it ended in time. It has a thread, since it may have to wait for another sync."""
    options, stopping = SyncOptions(trigger=trigger, fetch=False, patient=False), threading.Event()
    worker = ThreadPoolExecutor(max_workers=1, thread_name_prefix="memviz-sync")
    try:
        worker.submit(_run, memory, options, stopping).result(BRIEFING_WAITS)
    except TimeoutError:
        stopping.set()
    finally:
        worker.shutdown(wait=False)
    return not stopping.is_set()


def _run_detached(memory: Memory, trigger: Trigger) -> None:
    """A thread would end with the hook, or with the agent's session."""
    launch = launch_for(memory.root, "sync", "--only", "knowledge", "--trigger", trigger.value)
    start_detached([launch.command, *launch.args], launch.env)


def _fetch_due(memory: Memory, config: SyncConfig, standing: Standing) -> Trigger | None:
    """Syncs that use no network, however frequent, must not keep a URL from being fetched."""
    try:
        moments = last_asked(memory.checkout)
    except SyncError as error:
        log.info("The next sync will report this: %s", error)
        return None
    return next(filter(None, (standing.aged(config, moment) for moment in moments)), None)


def _standing(memory: Memory, tally: _Tally, more_sessions: int = 0) -> Standing:
    """Bring the tally up to date with the syncs that have run since, in any process."""
    state = sync_state(memory)
    synced, attempted = _seconds(state.last_sync), _seconds(state.last_attempt)
    if synced != tally.synced:
        tally.synced, tally.sessions, tally.failures = synced, 0, 0
    # One bad record is no reason to put off the others.
    if all(failure.code is Code.PARTIAL_FAILURE for failure in state.failed):
        tally.failures = 0
    elif attempted != tally.failed:
        tally.failed, tally.failures = attempted, tally.failures + 1
    tally.sessions += more_sessions
    return Standing(
        now=memory.clock(),
        last_sync=state.last_sync,
        last_attempt=state.last_attempt,
        undone_at=state.undone_at,
        sessions=tally.sessions,
        failures=tally.failures,
    )


@contextmanager
def _tally(memory: Memory) -> Iterator[_Tally]:
    layout = memory.store.layout()
    path = layout.inside(layout.local / "sync" / "triggers.json")
    try:
        layout.hide("local")
        path.parent.mkdir(exist_ok=True)
        with FileLock(layout.inside(path.with_suffix(".lock")), timeout=1, poll_interval=0.005):
            tally = _parse(path.read_bytes()) if path.is_file() else _Tally()
            before = asdict(tally)
            yield tally
            if asdict(tally) != before:
                write_atomically(path, json.dumps(asdict(tally)).encode())
    except OSError as error:
        raise Refusal(f"Automatic sync cannot keep its count: {describe(error)}") from error


def _parse(data: bytes) -> _Tally:
    try:
        values = json.loads(data)
        return _Tally(*(max(0, int(values[field.name])) for field in fields(_Tally)))
    except (ValueError, TypeError, LookupError, OverflowError) as error:
        log.info("Counting sessions afresh: %r", error)
        return _Tally()


def _config(memory: Memory) -> Config:
    return read_config(memory.store.layout().config)


def _seconds(moment: datetime | None) -> int:
    return int(moment.timestamp()) if moment else 0
