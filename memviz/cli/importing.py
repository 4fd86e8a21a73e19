"""`memviz import` and `memviz bootstrap`. Their readers are imported late, for the others' sake."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from memviz.cli.frame import Invocation, Result, command, dim, plain
from memviz.cli.progress import shown_progress
from memviz.model.record import Record
from memviz.model.text import count, count_entries

if TYPE_CHECKING:
    from memviz.actions.importing import Brought

_MOST_LISTED = 30
_DRY_RUN = click.option(
    "--dry-run", is_flag=True, help="Say what would change, and change nothing."
)


@command("import")
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(path_type=Path))
@click.option("--personal", is_flag=True, help="With no PATH, also your own notes on this project.")
@_DRY_RUN
def import_files(
    invocation: Invocation, paths: tuple[Path, ...], personal: bool, dry_run: bool
) -> Result:
    """Bring in instruction files, other tools' memory or an export. With no PATH, all it finds."""
    from memviz.actions.importing import import_paths

    named = [(invocation.folder / path).absolute() for path in paths]
    with shown_progress() as progress:
        brought = import_paths(
            invocation.memory, named, personal=personal, dry_run=dry_run, progress=progress
        )
    return _told(invocation, brought)


@command("bootstrap")
@_DRY_RUN
def bootstrap(invocation: Invocation, dry_run: bool) -> Result:
    """Describe the repository: its layout, commands, modules and conventions."""
    from memviz.actions.importing import bring_in

    memory = invocation.memory
    with shown_progress() as progress:
        brought = bring_in(memory, (), bootstrap=True, dry_run=dry_run, progress=progress)
    return _told(invocation, brought)


def differs(record: Record) -> str:
    """Empty unless it has been corrected, and its file still has the old words."""
    origin = record.entry.imported
    if not (origin and origin.lines and record.reworded):
        return ""
    place = f"{origin.file}:{origin.lines[0]}"
    return plain(f"{place} differs from {record.entry.id}. Update it from the window.")


def _told(invocation: Invocation, brought: "Brought") -> Result:
    def lines() -> Iterator[str]:
        files = [(path, notes) for path, notes in brought.by_file.items() if path]
        yield from (f"{plain(path)}  {dim(count_entries(n))}" for path, n in files[:_MOST_LISTED])
        if (more := len(files) - _MOST_LISTED) > 0:
            yield dim(f"and {count(more, 'more file')}")
        yield from (plain(f"Skipped {one.path}: {one.reason}") for one in brought.skipped)
        yield f"{brought.line}."
        with shown_progress() as progress:
            entries = {} if brought.dry_run else invocation.memory.view(progress).entries
        yield from [*filter(None, (differs(s.record) for s in entries.values()))][:_MOST_LISTED]
        if gone := sum(entries[e].freshness.disproved for e in brought.entries if e in entries):
            yield f"{count_entries(gone)} may name code that is gone. memviz validate says which."

    return Result(brought.report, lines())


COMMANDS = import_files, bootstrap
