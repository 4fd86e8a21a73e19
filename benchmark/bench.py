"""What every group of rows is given: the sizes, the stores and somewhere to write."""

import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

PYTHON = sys.executable, "-P"
"""Without -P, a `memviz` in the current folder would come before the one on PYTHONPATH."""


@dataclass(frozen=True, slots=True)
class Bench:
    kept: Path
    """Holds the stores, their key and the peer. It may outlast the run."""
    scratch: Path
    """Emptied after each group."""
    small: int
    usual: int
    large: int | None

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


def say(message: str) -> None:
    print(f"{message}…", file=sys.stderr, flush=True)
