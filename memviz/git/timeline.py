"""What the checked-out branch did to its files, commit by commit."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from memviz.git.checkout import Checkout
from memviz.git.run import run_git

_ALL_BUT_MEMORY = "--", ".", ":(exclude).memory"
_PATHSPECS = {"GIT_LITERAL_PATHSPECS": "0"}
_LAST_SECOND = 2**37


@dataclass(frozen=True, slots=True)
class FileChange:
    path: str
    before: str | None
    """The id of its content, if it had any."""
    after: str | None
    moved_to: str | None = None


@dataclass(frozen=True, slots=True)
class Step:
    commit: str
    time: datetime
    changes: tuple[FileChange, ...]


def mainline(checkout: Checkout, since: datetime) -> list[Step]:
    """Oldest first. A merge is one step, which brings all of its branch. Raises `GitError`."""
    return _log(checkout, since, "--first-parent", "-m", "-M")


def own_commits(checkout: Checkout, since: datetime) -> list[Step]:
    """Those of merged branches too, and no merges. Raises `GitError`."""
    return _log(checkout, since, "--no-merges", "--no-renames")


def _log(checkout: Checkout, since: datetime, *options: str) -> list[Step]:
    form = "--no-show-signature", "--raw", "--no-abbrev", "--root", "-z", "--format=/%H %ct"
    span = f"--max-age={max(int(since.timestamp()), 0)}", "HEAD", *_ALL_BUT_MEMORY
    output = run_git(checkout.root, "log", *form, *options, *span, env=_PATHSPECS)
    # The oldest commit of a shallow clone seems to have written every file.
    boundaries = checkout.boundaries()
    return [step for step in _steps(output) if step.commit not in boundaries][::-1]


def _steps(output: bytes) -> Iterator[Step]:
    fields = (os.fsdecode(field) for field in output.split(b"\0"))
    commits: list[tuple[str, list[FileChange]]] = []
    for field in (one.lstrip("\n") for one in fields):
        if field.startswith("/"):
            commits.append((field[1:], []))
        elif field.startswith(":"):
            _, _, before, after, status = field.split()
            path = next(fields)
            moved_to = next(fields) if status.startswith("R") else None
            commits[-1][1].append(FileChange(path, _blob(before), _blob(after), moved_to))
    for header, changes in commits:
        commit, seconds = header.split()
        time = datetime.fromtimestamp(min(int(seconds), _LAST_SECOND), UTC)
        yield Step(commit, time, tuple(changes))


def _blob(name: str) -> str | None:
    return name if name.strip("0") else None
