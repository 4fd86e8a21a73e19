"""Finding the repository that a folder belongs to. This works where git is not installed."""

import hashlib
import os
import time
from dataclasses import dataclass
from pathlib import Path

from memviz.disk import as_git_spells, as_spelt
from memviz.model.errors import Refusal

_PATIENCE = 3.0


@dataclass(frozen=True, slots=True)
class Checkout:
    """A git work tree, or a plain folder, in which case it has no `git_dir`."""

    root: Path
    git_dir: Path | None = None
    main: "Checkout | None" = None
    """The main work tree, if this is a linked one."""

    @property
    def top(self) -> Path:
        """The same for all the work trees of a repository, a bare one included."""
        if self.main:
            return self.main.root
        linked = self.git_dir and (self.git_dir / "commondir").is_file()
        return self.git_dir.parent.parent if self.git_dir and linked else self.root

    @property
    def digest(self) -> str:
        """Names the repository in the per-user folder."""
        return hashlib.sha256(os.fsencode(self.top)).hexdigest()[:16]

    def branch(self) -> str | None:
        """The branch's name, or a short commit id when HEAD is detached."""
        head = _first_line(self.git_dir / "HEAD") if self.git_dir else None
        if not head:
            return None
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:7]

    def shallow_file(self) -> Path | None:
        """Where git lists the commits at which a shallow clone's history is cut off."""
        shared = self.main.git_dir if self.main else self.git_dir
        return shared / "shallow" if shared else None

    def boundaries(self) -> list[str]:
        """Empty unless the clone is shallow."""
        file = self.shallow_file()
        return file.read_text("utf-8", errors="replace").split() if file and file.is_file() else []

    def busy(self) -> bool:
        """Whether git may be in the middle of changing the files."""
        return self.git_dir is not None and (self.git_dir / "index.lock").exists()

    def wait_for_git(self) -> None:
        # A crashed git leaves its lock behind for good, so the wait is bounded.
        deadline = time.monotonic() + _PATIENCE
        while self.busy() and time.monotonic() < deadline:
            time.sleep(0.05)

    def relative(self, path: Path) -> str:
        """On another drive, where a linked work tree's memory may be, the path stays whole."""
        elsewhere = path.is_absolute() and path.drive.lower() != self.root.drive.lower()
        return as_git_spells(path if elsewhere else Path(os.path.relpath(path, self.root)))


def find_checkout(start: Path) -> Checkout:
    """The work tree around `start`. Outside git, the nearest folder with memory, or `start`."""
    if not start.is_dir():
        what = "is not a folder" if start.exists() else "does not exist"
        raise Refusal(f"{start} {what}. Give the folder of a repository.")
    start = as_spelt(start.resolve())
    folders = [start, *start.parents]
    for folder in folders:
        if (folder / ".git" / "HEAD").is_file():
            return Checkout(folder, folder / ".git")
        if (pointer := _first_line(folder / ".git")) and pointer.startswith("gitdir: "):
            git_dir = (folder / pointer.removeprefix("gitdir: ")).resolve()
            return (
                Checkout(folder, git_dir, _main(git_dir)) if git_dir.is_dir() else Checkout(folder)
            )
    # Memory kept in the home folder is not that of every project below it.
    remembering = (f for f in folders if (f / ".memory").is_dir() and f != Path.home())
    return Checkout(next(remembering, start))


def _main(git_dir: Path) -> Checkout | None:
    relative = _first_line(git_dir / "commondir")
    common = (git_dir / relative).resolve() if relative else None
    # A bare repository has no main work tree.
    return Checkout(common.parent, common) if common and common.name == ".git" else None


def _first_line(path: Path) -> str | None:
    try:
        return os.fsdecode(path.read_bytes()).partition("\n")[0].strip()
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError):
        return None
