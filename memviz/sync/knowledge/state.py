"""What is kept of past syncs. No pointer depends on it, so it can always be started afresh."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

from memviz.disk import delete, read_plain, write_atomically
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.revision import RevisionId
from memviz.model.schemas import TypeAdapter, ValidationError
from memviz.model.times import format_time
from memviz.store.batch import Change
from memviz.store.layout import Layout
from memviz.sync.knowledge.errors import Code, SyncError
from memviz.sync.knowledge.run import Failure, Fate, Run

T = TypeVar("T")

DURATION_BOUNDS_MS = 100, 500, 1000, 5000, 30_000

_LONGEST_LOG = 2 * 2**20

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True, kw_only=True)
class State:
    last_sync: datetime | None = None
    """The last that went through all the records and reached every origin."""
    last_attempt: datetime | None = None
    undone_at: datetime | None = None
    commits: Mapping[str, str] = field(default_factory=dict)
    """Where each origin stood."""
    failed: tuple[Failure, ...] = ()
    counters: Mapping[str, int] = field(default_factory=dict)

    def after(self, run: Run, commits: Mapping[str, str], *, complete: bool) -> "State":
        bound = next((str(b) for b in DURATION_BOUNDS_MS if run.duration_ms <= b), "more")
        counted = {
            "operations": 1,
            "duration": run.duration_ms,
            f"within {bound}": 1,
            "conflicts": sum(item.conflict is not None for item in run.items),
            "failures": int(run.failed),
            **{fate.value: run.count(fate) for fate in Fate},
        }
        return replace(
            self,
            last_sync=run.time if complete else self.last_sync,
            last_attempt=run.time,
            undone_at=None,
            commits={**self.commits, **commits},
            failed=run.failures,
            counters={**self.counters}
            | {name: self.counters.get(name, 0) + number for name, number in counted.items()},
        )


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """The state before the last sync that wrote anything, and what that sync wrote."""

    state: State
    revisions: Mapping[EntryId, tuple[RevisionId, ...]]

    def is_of(self, change: Change) -> bool:
        return any(r.id in self.revisions.get(r.entry_id, ()) for r in change.revisions[:1])


_STATE, _RUN = TypeAdapter(State), TypeAdapter(Run)
_CHECKPOINTS = TypeAdapter(list[Checkpoint])


class Files:
    def __init__(self, layout: Layout) -> None:
        self.folder = layout.inside(layout.local / "sync")
        self.records = self.folder / "records.json"
        self._state = self.folder / "state.json"
        self._checkpoint = self.folder / "checkpoint.json"
        self._log = self.folder / "runs.jsonl"

    def state(self) -> State:
        return _read(self._state, _STATE) or State()

    def save(self, state: State) -> None:
        write_atomically(self._state, _STATE.dump_json(state, indent=1))

    def checkpoints(self) -> list[Checkpoint]:
        """The newest first. It is written before its pack, which may never have followed."""
        return _read(self._checkpoint, _CHECKPOINTS) or []

    def save_checkpoint(self, checkpoint: Checkpoint) -> None:
        try:
            earlier = self.checkpoints()[:1]
        except SyncError as error:
            log.info("%s It is replaced.", error)
            earlier = []
        write_atomically(self._checkpoint, _CHECKPOINTS.dump_json([checkpoint, *earlier]))

    def roll_back(self, change: Change, now: datetime) -> None:
        """To the checkpoint, if it was made for this change. Either way, the undoing is noted."""
        try:
            checkpoints, state = self.checkpoints(), self.state()
        except SyncError as error:
            log.info("%s It is started afresh.", error)
            checkpoints, state = [], State()
        if checkpoint := next((one for one in checkpoints if one.is_of(change)), None):
            state = replace(checkpoint.state, counters=state.counters)
            delete(self._checkpoint)
        self.save(replace(state, undone_at=now))

    def note(self, run: Run) -> None:
        lines = self._lines()
        while sum(map(len, lines)) > _LONGEST_LOG:
            del lines[: len(lines) // 2 + 1]
        write_atomically(self._log, b"\n".join([*lines, json.dumps(_entry(run)).encode(), b""]))

    def runs(self) -> list[Run]:
        """The oldest first."""
        runs = []
        for line in self._lines():
            try:
                runs.append(_RUN.validate_python(json.loads(line)["details"]))
            except (ValueError, LookupError, TypeError) as error:
                log.info("A damaged line of the sync log is passed over: %s", type(error).__name__)
        return runs

    def _lines(self) -> list[bytes]:
        plain = self._log.is_file() and not self._log.is_symlink()
        return self._log.read_bytes().splitlines() if plain else []


def _entry(run: Run) -> dict[str, Any]:
    partial = all(failure.code is Code.PARTIAL_FAILURE for failure in run.failures)
    unlogged = {"items": {"__all__": {"title"}}}
    return {
        "timestamp": format_time(run.time),
        "level": "error" if not partial else "warn" if run.failures or run.notices else "info",
        "operation": run.operation,
        "trigger": run.trigger,
        "duration_ms": run.duration_ms,
        "items_processed": len(run.items) + run.unchanged,
        "failures": len(run.failures),
        "conflicts": sum(item.conflict is not None for item in run.items),
        "details": _RUN.dump_python(run, mode="json", exclude=unlogged),
    }


def _read(path: Path, shape: TypeAdapter[T]) -> T | None:
    try:
        return shape.validate_json(read_plain(path)) if path.exists() else None
    except (Refusal, ValidationError) as error:
        raise SyncError(Code.STATE_CORRUPTED, f"The sync's {path.name} is damaged.") from error
