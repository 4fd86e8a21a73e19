"""The command that makes and lists backups."""

from collections.abc import Iterator
from pathlib import Path

import click
import humanize

from memviz.actions.backing_up import Backup, back_up, list_backups, schedule
from memviz.actions.privacy import KEEP_THE_KEY
from memviz.actions.reports import Report
from memviz.actions.trash_retention import retention
from memviz.cli.frame import Invocation, Result, command, dim, plain, warn
from memviz.model.errors import Refusal
from memviz.model.text import count_entries
from memviz.model.times import format_time


@command("backup")
@click.option(
    "-o",
    "--output",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Write it here, and not among the backups that memviz looks after.",
)
@click.option("--list", "listing", is_flag=True, help="List the backups, and make none.")
def backup(invocation: Invocation, output: Path | None, listing: bool) -> Result:
    """Save all history and the settings in one compressed file. recover restores from it."""
    if listing and output:
        raise Refusal("--list makes no backup, so it takes no --output. Give one or the other.")
    if listing:
        return _list(invocation)
    done = back_up(invocation.memory, output and invocation.folder / output)
    if output:
        warn("It holds your personal entries too, and a purge will not reach it.")
    if any(record.entry.private for record in invocation.memory.store.read().records.values()):
        warn(KEEP_THE_KEY)
    return Result(
        {**_report(done.backup), "written": done.written},
        [plain(f"{done} It is in {done.backup.path}")],
    )


def _list(invocation: Invocation) -> Result:
    memory = invocation.memory
    backups, folder = list_backups(memory), memory.store.layout().backups

    def lines() -> Iterator[str]:
        yield plain(f"In {folder}:" if backups else "There are no backups yet.")
        for one in backups:
            size = humanize.naturalsize(one.size)
            if one.made:
                made = f"{one.made.astimezone():%Y-%m-%d %H:%M}"
                yield f"{one.path.name:30} {made} {size:>10}  {count_entries(one.entries or 0)}"
            else:
                yield plain(f"{one.path.name:30} {one.damage}")
        yield from map(dim, filter(None, (schedule(memory), retention(memory))))

    return Result({"folder": str(folder), "backups": list(map(_report, backups))}, lines())


def _report(backup: Backup) -> Report:
    return {
        "path": str(backup.path),
        "made": backup.made and format_time(backup.made),
        "daily": backup.daily,
        "bytes": backup.size,
        "entries": backup.entries,
        "damage": backup.damage,
    }
