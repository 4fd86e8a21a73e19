"""Syncing with the team unasked: streaming, in batches, or by check-ins."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from memviz.actions.memory import Memory
from memviz.actions.team_sync import first_push_note, last_check_in, moved_remotes, sync_team
from memviz.git.depot import branch_signature
from memviz.model.errors import Refusal
from memviz.model.progress import Cancelled, Progress, silent
from memviz.store.packs import history_signature
from memviz.store.team import Mode, Team
from memviz.sync.team.run import TeamFailure, TeamOptions, TeamRun

URGENT = 0.7
"""The importance from which streaming sends an entry at once."""
POLL_EVERY = timedelta(seconds=5)
PEEK_EVERY = timedelta(minutes=5)

_SHORTEST_INTERVAL = timedelta(minutes=1)
_LONGEST_RETRY = timedelta(minutes=5)
_STREAMING_TICK = 0.05
_TICK = 1.0
STREAMED = TeamOptions(least_importance=URGENT, catch_up=False, announce=False)


def set_mode(memory: Memory, mode: Mode, every: timedelta | None = None) -> Team:
    """`every` is how often it checks in, or else how often a batch goes."""
    if every is not None and mode is Mode.MANUAL:
        raise Refusal("Manual sync has no interval. Choose streaming, batched or check-in.")
    if every is not None and every < _SHORTEST_INTERVAL:
        raise Refusal("The interval must be a minute or more. For less, choose streaming.")
    with memory.team.editing() as team:
        team.mode = mode
        if mode is Mode.CHECK_IN:
            team.check_in_every = every or team.check_in_every
        else:
            team.batch_every = every or team.batch_every
    return team


class Schedule:
    """What the mode makes due. With `peek`, it also looks now and then at what is waiting."""

    def __init__(self, memory: Memory, *, peek: bool = False) -> None:
        self._memory = memory
        self._peek = peek
        self._team = Team()
        self._done: dict[str, datetime] = {}
        self._history: object = None
        self._branches: object = None
        self._owed: TeamOptions | None = None
        self._retry = timedelta()
        self._told: set[str] = set()

    @property
    def tick(self) -> float:
        """Seconds until the next `step`."""
        return _STREAMING_TICK if self._team.mode is Mode.STREAMING else _TICK

    def step(self, progress: Progress = silent) -> TeamRun | None:
        """Run whatever is due. A sync that fails is tried again, less and less often."""
        options = None
        try:
            team = self._memory.team.read()
            if team != self._team:
                self._team, self._owed, self._retry = team, None, timedelta()
                self._done.clear()
            if notice := self._untold():
                return TeamRun(time=self._memory.clock(), notices=[notice])
            if not (team.remotes and self._is_time("retry", self._retry)):
                return None
            if not (options := self._owed or self._due(progress)):
                return None
            run = sync_team(self._memory, replace(options, unasked=True), progress)
        except Refusal as refusal:
            if not (options or self._is_time("refusal", _LONGEST_RETRY)):
                return None
            run = TeamRun(time=self._memory.clock(), failures=[TeamFailure("", str(refusal))])
        failed = run.failed and options and not options.dry_run
        # What was owed may include a remote that was not reached, so the retry is not narrowed.
        self._owed = replace(options, remotes=()) if options and failed else None
        self._retry = min(2 * self._retry or POLL_EVERY, _LONGEST_RETRY) if failed else timedelta()
        self._done["retry"] = self._memory.clock()
        return run

    def _untold(self) -> str | None:
        """That the mode leaves some remotes out, once for each."""
        unused = [] if self._team.mode is Mode.MANUAL else self._team.unused
        new, self._told = [name for name in unused if name not in self._told], set(unused)
        return f"{first_push_note(new)} Sync once, and the mode takes over." if new else None

    def _due(self, progress: Progress) -> TeamOptions | None:
        team = self._team
        mode = team.mode if team.used else Mode.MANUAL
        if mode is Mode.CHECK_IN:
            if "check-in" not in self._done and (last := last_check_in(self._memory)):
                self._done["check-in"] = last
            if self._is_time("check-in", team.check_in_every):
                return TeamOptions(thorough=True)
        elif mode is not Mode.MANUAL and self._is_time("batch", team.batch_every):
            return TeamOptions()
        if mode is Mode.STREAMING:
            return self._streamed(progress)
        peeks = self._peek and self._is_time("peek", PEEK_EVERY)
        return TeamOptions(dry_run=True) if peeks else None

    def _streamed(self, progress: Progress) -> TeamOptions | None:
        """While nothing happens, this reads neither the store nor, mostly, the network."""
        history = history_signature(self._memory.store.layout().root)
        if history != self._history:
            self._history = history
            return STREAMED
        branches = [branch_signature(url) for url in self._team.remotes.values()]
        if self._is_time("poll", POLL_EVERY) or branches != self._branches:
            self._branches = branches
            if moved := moved_remotes(self._memory, progress):
                return replace(STREAMED, remotes=moved)
        return None

    def _is_time(self, task: str, every: timedelta) -> bool:
        """If it is, the task counts as done. A clock that was set back holds nothing up."""
        now, last = self._memory.clock(), self._done.get(task)
        if last and timedelta() <= now - last < every:
            return False
        self._done[task] = now
        return True


def keep_team_synced(
    memory: Memory,
    stopping: threading.Event,
    ran: Callable[[TeamRun], object],
    *,
    peek: bool = False,
) -> None:
    """Follow the mode, and any change of it, until told to stop."""

    def progress(label: str, done: int, total: int) -> None:
        if stopping.is_set():
            raise Cancelled

    schedule = Schedule(memory, peek=peek)
    with suppress(Cancelled):
        while not stopping.is_set():
            if run := schedule.step(progress):
                ran(run)
            stopping.wait(schedule.tick)
