"""The one Sync: decision records first, so that what they change goes out to the team too."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Literal

from memviz.actions.memory import Memory
from memviz.actions.sync import sync
from memviz.actions.team_sync import first_push_note, is_shared, sync_team
from memviz.actions.writer import check_may_import
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, silent
from memviz.store.batch import Change
from memviz.sync.knowledge.errors import Code, SyncError
from memviz.sync.knowledge.run import Failure, Run, SyncOptions
from memviz.sync.team.run import TeamFailure, TeamOptions, TeamRun

Part = Literal["knowledge", "team"]

_USUAL = SyncOptions()
_AGENTS_PATIENCE = 20


@dataclass(frozen=True, slots=True)
class WholeSync:
    """A part that did not run is None."""

    knowledge: Run | None
    team: TeamRun | None
    change: Change = field(default_factory=Change)
    """By which to undo the knowledge part."""
    note: str | None = None
    """Why a remote was left out of an agent's sync."""

    @property
    def failed(self) -> bool:
        return any(part.failed for part in (self.knowledge, self.team) if part)

    @property
    def line(self) -> str:
        return ". ".join(part.line for part in (self.knowledge, self.team) if part)


def sync_everything(
    memory: Memory,
    options: SyncOptions = _USUAL,
    progress: Progress = silent,
    *,
    only: Part | None = None,
    check_in: bool = False,
) -> WholeSync:
    """The team is left out if there is no remote, or the options concern only records.

    A part that runs alone may be refused. Beside the other, its refusal is a failure in the result.
    """
    of_records = options.only_records
    if (only == "team" or check_in) and (of_records or only == "knowledge"):
        raise Refusal(
            "Some of these options are for decision records alone, and some for the team alone. "
            "Run two syncs."
        )
    team = TeamOptions(dry_run=options.dry_run, thorough=check_in)
    if only == "team" or (check_in and not _has_team(memory)):
        return WholeSync(None, sync_team(memory, team, progress))
    if only == "knowledge" or of_records or not _has_team(memory):
        run, change = sync(memory, options, progress)
        return WholeSync(run, None, change)
    return _beside_knowledge(
        memory, options, progress, lambda: WholeSync(None, sync_team(memory, team, progress))
    )


def sync_everything_for_agent(memory: Memory, only: Part | None = None) -> WholeSync:
    """Refused unless agents may write. It waits less, and is never the first push to a remote."""
    check_may_import(memory, "sync")
    options = SyncOptions(patient=False)
    if only == "team":
        done = _team_for_agent(memory)
        if not done.team:
            raise Refusal(str(done.note))
        return done
    if only == "knowledge" or not _has_team(memory):
        return sync_everything(memory, options, only="knowledge")
    return _beside_knowledge(memory, options, silent, lambda: _team_for_agent(memory))


def _team_for_agent(memory: Memory) -> WholeSync:
    options, team = TeamOptions(unasked=True, patience=_AGENTS_PATIENCE), memory.team.read()
    if not team.unused:
        return WholeSync(None, sync_team(memory, options))
    note = f"{first_push_note(team.unused)} Ask the user to sync once."
    return WholeSync(None, sync_team(memory, options) if team.used else None, note=note)


def _has_team(memory: Memory) -> bool:
    """Damaged settings count as a team, so that the sync reports them."""
    return bool(memory.team.problems()) or is_shared(memory)


def _beside_knowledge(
    memory: Memory, options: SyncOptions, progress: Progress, team: Callable[[], WholeSync]
) -> WholeSync:
    now, dry_run = memory.clock(), options.dry_run
    try:
        run, change = sync(memory, options, progress)
    except Refusal as refusal:
        code = refusal.code if isinstance(refusal, SyncError) else Code.MEMORY_UNAVAILABLE
        run = Run(id="", time=now, trigger=options.trigger, operation="full", dry_run=dry_run)
        run = replace(run, failures=(Failure(code=code, message=str(refusal), time=now),))
        change = Change()
    try:
        return replace(team(), knowledge=run, change=change)
    except Refusal as refusal:
        failed = TeamRun(time=now, dry_run=dry_run, failures=[TeamFailure("", str(refusal))])
        return WholeSync(run, failed, change)
