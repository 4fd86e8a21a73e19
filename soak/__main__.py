import secrets
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

import click

from soak.disks import restart_with_own_mounts


@click.command()
@click.option("--minutes", type=click.FloatRange(0.1, 60), default=5.0, show_default=True)
@click.option("--seed", type=int, help="Repeats the choices, though not their timing.")
@click.option("--keep", type=Path, metavar="DIR", help="Copy the stores and logs here at the end.")
@click.option(
    "--limits",
    is_flag=False,
    flag_value="",
    metavar="[WORD]",
    help="Try input past each limit instead: all cases, or those with WORD in their name.",
)
def main(minutes: float, seed: int | None, keep: Path | None, limits: str | None) -> None:
    """Work one store from every side, with kills and a full disk. Exits with 1 on a fault."""
    if sys.platform != "linux":
        raise click.UsageError("The soak watches its processes through /proc, so it needs Linux.")
    if keep and keep.exists():
        raise click.UsageError(f"{keep} exists already. Give --keep a new folder.")
    if limits is None:
        restart_with_own_mounts(Path(gettempdir()), sys.argv[1:])
    with TemporaryDirectory(prefix="memviz-soak-") as scratch:
        if limits is None:
            from soak.run import soak

            seed = secrets.randbelow(10_000) if seed is None else seed
            clean = soak(Path(scratch), minutes, seed, keep)
        else:
            from soak.limits.run import try_limits

            clean = try_limits(Path(scratch), limits)
    sys.exit(not clean)


main(prog_name="scripts/soak")
