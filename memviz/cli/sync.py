"""`memviz sync`. The bridge is imported late, so that other commands need not wait for it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from memviz.actions.memory import Memory
from memviz.cli.frame import Invocation, Result, bold, command, dim, plain
from memviz.cli.team_text import invitation_lines, leaving_lines, run_lines
from memviz.model.errors import Refusal
from memviz.model.pointer import LAYERS, RECORD_TYPES
from memviz.model.text import count
from memviz.model.times import ago
from memviz.sync.knowledge.errors import Code
from memviz.sync.knowledge.run import Fate, Run, SyncOptions
from memviz.sync.knowledge.triggers import Trigger

if TYPE_CHECKING:
    from memviz.actions.remotes import Leaving
    from memviz.actions.whole_sync import Part, WholeSync

_INTERRUPTED = 130
_MOST_LISTED = 30
_VERBS = {
    Fate.ADDED: ("Added", "Would add"),
    Fate.UPDATED: ("Updated", "Would update"),
    Fate.DELETED: ("Deleted", "Would delete"),
    Fate.KEPT: ("Kept", "Would keep"),
    Fate.ASKED: ("Needs you", "Would ask"),
}
_CAUSES = {
    Trigger.MANUAL: "on request",
    Trigger.SCHEDULED: "on schedule",
    Trigger.EVENT: "after a change",
    Trigger.SESSION_START: "as an agent started",
    Trigger.THRESHOLD: "overdue",
}


def _among(*choices: str) -> click.Choice[str]:
    return click.Choice(choices, case_sensitive=False)


@command("sync")
@click.option("--only", type=_among("knowledge", "team"), help="Run just this part.")
@click.option("--force", is_flag=True, help="Read every record again.")
@click.option("--type", "types", multiple=True, type=_among(*RECORD_TYPES), help="Only these.")
@click.option("--layer", "layers", multiple=True, type=_among(*LAYERS), help="Only these.")
@click.option("--item", metavar="ID", help="One record, by its id or path, or its pointer's id.")
@click.option("--max-items", type=click.IntRange(1), help="Leave the rest for the next sync.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--check-in", is_flag=True, help="Fetch every remote afresh, and verify all history.")
@click.option("--undo", is_flag=True, help="Roll back the last sync that changed a pointer.")
@click.option("--history", is_flag=True, help="List past syncs, with the metrics.")
@click.option(
    "--trigger", type=_among(*(one.value for one in Trigger)), default="manual", hidden=True
)
def sync(
    invocation: Invocation,
    only: "Part | None",
    check_in: bool,
    undo: bool,
    history: bool,
    trigger: str,
    **choices: Any,
) -> Result:
    """Sync with decision records, then with the team. Exits with 1 if anything failed.

    Options that choose among records leave the team out.
    """
    from memviz.actions.sync_reports import whole_sync_report
    from memviz.actions.team_reports import leaving_report
    from memviz.actions.whole_sync import sync_everything

    if undo or history:
        if (undo and history) or only == "team" or check_in or any(choices.values()):
            raise Refusal("--undo and --history each go alone. Leave the other options out.")
        return _undo(invocation) if undo else _history(invocation)
    # Git waits for its hook, and must not wait for the network.
    leisure = trigger != Trigger.EVENT
    options = SyncOptions(trigger=Trigger(trigger), fetch=leisure, patient=leisure, **choices)
    memory, with_team = (
        invocation.memory,
        not (only == "knowledge" or options.only_records),
    )
    try:
        first, leaving = _first_push(memory) if with_team else ([], None)
        told = leaving_lines(leaving, first, listed=options.dry_run) if leaving else ()
        for line in () if options.dry_run else told:
            click.echo(line, err=True)
        done = sync_everything(memory, options, only=only, check_in=check_in)
    except KeyboardInterrupt:
        click.echo("\nStopped. Nothing is lost, and the next sync carries on.", err=True)
        raise click.exceptions.Exit(_INTERRUPTED) from None
    report = whole_sync_report(done)
    if leaving and options.dry_run:
        report["leaving"] = leaving_report(leaving)

    def lines() -> Iterator[str]:
        yield from _knowledge_lines(done)
        if options.dry_run:
            yield from told
        if done.team:
            yield from run_lines(memory, done.team, check_in=check_in)
        elif with_team:
            yield from invitation_lines(memory)

    return Result(report, lines(), found_problems=done.failed)


def _first_push(memory: Memory) -> "tuple[list[str], Leaving | None]":
    """The remotes that have had nothing from this device, and what they would get."""
    from memviz.actions.remotes import unused_remotes, what_would_leave

    try:
        unused = unused_remotes(memory)
        return unused, what_would_leave(memory) if unused else None
    except Refusal:
        return [], None  # The team part then fails for the same cause, and says it.


def _knowledge_lines(done: "WholeSync") -> Iterator[str]:
    if not (run := done.knowledge):
        return
    yield from _lines(run)
    # Alone, “Up to date” would seem to speak for the team too.
    yield f"Records: {run.line[0].lower()}{run.line[1:]}." if done.team else f"{run.line}."
    found = run.items or run.unchanged or run.failures or run.skipped or run.filtered
    if not (found or done.team):
        yield dim("They are looked for in folders such as docs/adr. Name others in sync.folders.")


def _lines(run: Run) -> Iterator[str]:
    # What needs a person must not be among what is left out.
    for item in sorted(run.items, key=lambda item: item.fate is not Fate.ASKED)[:_MOST_LISTED]:
        place = ": ".join(filter(None, [item.origin, item.path]))
        yield f"{_VERBS[item.fate][run.dry_run]:<13}{bold(item.title)}  {dim(place)}"
    if (more := len(run.items) - _MOST_LISTED) > 0:
        yield dim(f"and {more:,} more")
    for one in run.skipped[:_MOST_LISTED]:
        place = "".join(f"{part}: " for part in (one.origin, one.path) if part)
        yield f"{'Skipped':<13}{plain(place + one.reason)}"
    for failure in run.failures:
        place = "".join(f"{part}: " for part in (failure.origin, failure.path) if part)
        word = click.style("Failed".ljust(13), fg="red")
        yield f"{word}{plain(place + failure.message)}  {dim(failure.code)}"
    for notice in run.notices:
        advice = " See memviz conflicts." * (notice.code is Code.CONFLICT_UNRESOLVED)
        yield plain(notice.message + advice)


def _undo(invocation: Invocation) -> Result:
    from memviz.actions.sync import undo_last_sync

    entries = list(undo_last_sync(invocation.memory).after)
    return Result({"undone": entries}, [f"Rolled back {count(len(entries), 'pointer')}."])


def _history(invocation: Invocation) -> Result:
    from memviz.actions.sync import past_runs, sync_state
    from memviz.actions.sync_reports import metrics_report, run_report

    memory = invocation.memory
    runs, state = past_runs(memory), sync_state(memory)
    metrics = metrics_report(state, memory.clock())
    lines = [
        f"{ago(run.time):<16}{run.line}  " + dim(f"{_CAUSES[run.trigger]}, {run.duration_ms:,} ms")
        for run in runs[:_MOST_LISTED]
    ]
    if state.undone_at:
        lines.insert(0, f"{ago(state.undone_at):<16}A sync was undone")
    report = {"runs": list(map(run_report, runs)), "metrics": metrics}
    return Result(report, lines or ["No sync has run yet."])


COMMANDS = (sync,)
