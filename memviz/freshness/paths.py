"""Source paths: how they are written, and keeping them inside the repository."""

import os
import posixpath
import re
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path, PureWindowsPath

from memviz.disk import as_git_spells, as_spelt
from memviz.model.errors import Refusal
from memviz.model.limits import check_path

_LINES = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:-L?(\d{1,9}))?")
_CHOICE = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MOST_CHOICES = 3


def split_lines(source: str) -> tuple[str, int | None]:
    """`app.py:10-20` is the file `app.py`, from line 10."""
    match = _LINES.fullmatch(source)
    return (match[1], int(match[2])) if match else (source, None)


def cited_lines(source: str) -> range | None:
    match = _LINES.fullmatch(source)
    return range(int(match[2]), int(match[3] or match[2]) + 1) if match else None


def is_glob(source: str) -> bool:
    """Square brackets do not count: web frameworks put them in the names of real files."""
    return "*" in source or "?" in source or bool(_CHOICE.search(source))


def fixed_part(source: str) -> str:
    """The folder that a glob lies in, or the folder itself. The repository's top is empty."""
    parts = takewhile(lambda part: not is_glob(part), source.split("/"))
    return "/".join(part for part in parts if part != ".")


def selects(source: str, path: str, choices: int = _MOST_CHOICES) -> bool:
    """Whether a folder or glob takes in a file. With no slash, `*.py` matches at any depth."""
    if choices and (choice := _CHOICE.search(source)):
        before, after = source[: choice.start()], source[choice.end() :]
        options = choice[1].split(",")[:10]
        return any(selects(before + option + after, path, choices - 1) for option in options)
    if "/" not in source and is_glob(source):
        source = f"**/{source}"
    parts = path.split("/")
    reached = {0}
    for pattern in source.replace("[", "[[]").split("/"):
        if pattern == "**":
            reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
        elif pattern != ".":
            reached = {n + 1 for n in reached if n < len(parts) and fnmatchcase(parts[n], pattern)}
    return bool(reached)


def tidy_source(source: str) -> str:
    """A path as it is stored: with forward slashes, and no `./` or trailing slash."""
    return posixpath.normpath(source.strip().replace("\\", "/"))


def clean_source(root: Path, source: str) -> str:
    """A path that was just typed, made relative to the repository. One outside it is refused."""
    check_path(source)
    tidy = tidy_source(source)
    if Path(tidy).is_absolute():
        # The repository itself may be reached through a symlink, such as /tmp on macOS.
        inside = next((up for up in Path(tidy).parents if as_spelt(up.resolve()) == root), None)
        tidy = Path(tidy).relative_to(inside).as_posix() if inside else tidy
    if locate(root, tidy) is None:
        raise Refusal(f"The source {source} is outside the repository. Cite a path inside {root}.")
    # Git, and a teammate's Linux, know a file by one spelling only.
    path, _ = split_lines(tidy)
    spelt = as_spelt(root / path)
    if not spelt.is_relative_to(root):
        return tidy
    return as_git_spells(spelt.relative_to(root)) + tidy.removeprefix(path)


def locate(root: Path, source: str) -> Path | None:
    """Where a source is or would be on disk. None if that is outside the repository."""
    path, _ = split_lines(source)
    if PureWindowsPath(path).anchor:
        return None
    real = Path(os.path.realpath(root / path))
    return real if real.is_relative_to(root) else None
