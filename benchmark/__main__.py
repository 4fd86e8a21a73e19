"""The command: choose groups of rows, measure them, and print one table."""

import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click

from benchmark.bench import Bench, measure, say
from benchmark.rows import HEADER

DEFAULT_GROUPS = ("server", "layout", "window", "growth")
GROUPS = (*DEFAULT_GROUPS, "records", "team", "recall", "bootstrap", "hooks")
"""Each is a module of this package, with `measure(bench)`, which yields rows."""


def _sizes(context: click.Context, option: click.Parameter, text: str) -> list[int]:
    try:
        sizes = [int(size) for size in text.split(",")]
    except ValueError:
        sizes = []
    if len(sizes) not in (2, 3) or sizes != sorted(set(sizes)) or sizes[0] < 50:
        raise click.BadParameter("give two or three rising numbers from 50 up, such as 100,1000.")
    return sizes


@click.command(epilog=f"With no group: {', '.join(DEFAULT_GROUPS)}.")
@click.argument("groups", nargs=-1, type=click.Choice([*GROUPS, "all"]))
@click.option(
    "--sizes",
    default="1000,10000,100000",
    show_default=True,
    callback=_sizes,
    metavar="SMALL,USUAL[,LARGE]",
    help="Entries in the stores. Without LARGE, the rows that need it are left out.",
)
@click.option(
    "--only",
    multiple=True,
    metavar="ROW",
    help="Only rows whose name starts so, such as memory_store. May be repeated.",
)
@click.option(
    "--keep",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    help="Build the stores in this folder, or use those that an earlier run left there.",
)
def main(
    groups: tuple[str, ...], sizes: list[int], only: tuple[str, ...], keep: Path | None
) -> None:
    """Measure memviz beside its baselines. Exits 1 if a target is missed."""
    small, usual, large = sizes[0], sizes[1], sizes[2] if sizes[2:] else None
    os.environ["PYTHON_KEYRING_BACKEND"] = "keyring.backends.fail.Keyring"
    # An installed program has compiled bytecode, which each group's untimed first run writes.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    rows = []
    with tempfile.TemporaryDirectory(prefix="memviz-benchmark-") as temporary:
        kept = keep or Path(temporary).resolve()
        kept.mkdir(parents=True, exist_ok=True)
        for group in GROUPS if "all" in groups else dict.fromkeys(groups or DEFAULT_GROUPS):
            say(f"Measuring {group}")
            os.environ["MEMVIZ_HOME"] = str(kept / "home")
            # A process each, so that no group measures with another's heap, threads or Qt.
            with (
                tempfile.TemporaryDirectory(dir=temporary) as scratch,
                ProcessPoolExecutor(1, get_context("spawn")) as process,
            ):
                bench = Bench(kept, Path(scratch).resolve(), small, usual, large, only)
                rows += process.submit(measure, group, bench).result()
    if not rows:
        raise click.UsageError("no row has such a name. docs/speed.md lists them.")
    click.echo("\n".join([HEADER, *map(str, rows)]))
    sys.exit(any(row.met is False for row in rows))


if __name__ == "__main__":
    main(prog_name="scripts/benchmark")
