"""Recent syncs with the decision records, and how the team's remotes last answered."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from memviz.actions.health.figure import Figure
from memviz.actions.memory import Memory, View
from memviz.actions.sync import past_runs
from memviz.actions.team_overview import RemoteState, team_overview
from memviz.model.errors import Refusal
from memviz.sync.knowledge.errors import SyncError
from memviz.sync.knowledge.run import Fate, Run

MOST_RUNS = 6


@dataclass(frozen=True, slots=True)
class SyncRun:
    run: Run
    touched: Figure
    fates: Mapping[Fate, Figure]

    @property
    def time(self) -> datetime:
        return self.run.time


@dataclass(frozen=True, slots=True, kw_only=True)
class Syncs:
    runs: tuple[SyncRun, ...] = ()
    """The newest first."""
    total: int = 0
    failed: int = 0
    remotes: tuple[RemoteState, ...] = ()
    unknown: str = ""
    """Why the log or the remotes could not be read."""


def syncs(memory: Memory, view: View) -> Syncs:
    runs: list[Run] = []
    remotes: tuple[RemoteState, ...] = ()
    unknown = ""
    try:
        runs = past_runs(memory)
        if memory.team.read().remotes:
            remotes = team_overview(memory).remotes
    except (Refusal, SyncError) as error:
        unknown = str(error)
    return Syncs(
        runs=tuple(_described(run, view) for run in runs[:MOST_RUNS]),
        total=len(runs),
        failed=sum(run.failed for run in runs),
        remotes=remotes,
        unknown=unknown,
    )


def _described(run: Run, view: View) -> SyncRun:
    items = [item for item in run.items if item.entry in view.entries or item.entry in view.trash]
    local = run.time.astimezone()
    name = f"sync of {local.day} {local:%B, %H:%M:%S}"
    fates = {
        fate: Figure(
            f"{fate.capitalize()} in the {name}", tuple(i.entry for i in items if i.fate is fate)
        )
        for fate in Fate
    }
    nothing = f"{run.line}. There is no entry to list."
    touched = Figure(f"The {name}", tuple(item.entry for item in items), if_empty=nothing)
    return SyncRun(run, touched, fates)
