"""What every group of rows is given: the sizes, the stores and somewhere to write."""

import importlib
import shutil
import subprocess
import sys
import tempfile
import traceback
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from benchmark.rows import Row

PYTHON = sys.executable, "-P"
"""Without -P, a `memviz` in the current folder would come before the one on PYTHONPATH."""
SETTLING = 3
"""Seconds for which a file is too new for its timestamp to be trusted."""


@dataclass(frozen=True, slots=True)
class Bench:
    kept: Path
    """Holds the stores, their key and the peer. It may outlast the run."""
    scratch: Path
    """Emptied after each group."""
    small: int
    usual: int
    large: int | None
    only: tuple[str, ...] = ()
    """How the names of the wanted rows start. With none, every row is wanted."""

    def wants(self, *names: str) -> bool:
        """Whether a row that starts so was asked for. A group may measure others all the same."""
        pairs = product(map(_plain, names), map(_plain, self.only))
        return not self.only or any(a.startswith(b) or b.startswith(a) for a, b in pairs)

    def store(self, size: int) -> Path:
        """Built if it is not there yet. Later runs use it too."""
        root, mark = self.kept / str(size), self.kept / f"{size}.built"
        if not mark.exists():
            if root.exists():
                sys.exit(f"{root} is not a finished store. Delete it, or keep stores elsewhere.")
            say(f"Building a store of {size:,} entries")
            subprocess.run([*PYTHON, "-m", "benchmark.stores", root, str(size)], check=True)
            mark.touch()
        return root

    def copy(self, size: int) -> Path:
        """A store to change at will. Its files are new, so its first opening reads them all."""
        return shutil.copytree(self.store(size), self.folder() / "shop", symlinks=True)

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


def measure(group: str, bench: Bench) -> list[Row]:
    """A group that fails keeps its rows so far, and gains one that says so."""
    rows = []
    try:
        for row in importlib.import_module(f"benchmark.{group}").measure(bench):
            if bench.wants(row.name):
                print(f"  {row}", file=sys.stderr, flush=True)
                rows.append(row)
    except Exception as error:  # noqa: BLE001
        traceback.print_exc()
        rows.append(Row(f"The rest of `{group}`", f"failed: {type(error).__name__}", met=False))
    return rows


def say(message: str) -> None:
    print(f"{message}…", file=sys.stderr, flush=True)


def _plain(name: str) -> str:
    return name.replace("`", "").lower()
