"""Questions put to git. Where git cannot answer, they give nothing; `trouble` says why."""

import logging
import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

from memviz.git.checkout import Checkout
from memviz.git.run import GitError, run_git

_OBJECT_ID = re.compile("[0-9a-f]{40}|[0-9a-f]{64}")
_MOST_CHARACTERS = 24_000
"""Of paths in one command. Windows allows a command line 32,767."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Commit:
    id: str
    subject: str
    author: str
    time: datetime
    is_boundary: bool = False
    """The oldest commit of a shallow clone seems to have made every earlier change."""


@dataclass(frozen=True, slots=True)
class Status:
    head: str | None
    """None before the first commit."""
    uncommitted: frozenset[str]
    ignored: frozenset[str]

    def ignores(self, path: str) -> bool:
        return any(
            path == rule or (rule[-1] == "/" and path.startswith(rule)) for rule in self.ignored
        )


@dataclass(frozen=True, slots=True)
class Settings:
    effective: Mapping[str, str]
    own: Sequence[tuple[str, str]]
    """Those in the repository's own files, in order."""


def trouble(checkout: Checkout) -> str | None:
    """Why git cannot be used in this repository, if it cannot."""
    if checkout.git_dir:
        try:
            run_git(checkout.root, "rev-parse", "--git-dir")
        except GitError as error:
            return str(error)
    return None


def user_name(checkout: Checkout) -> str | None:
    output = _ask(checkout, "config", "user.name")
    return output.decode(errors="replace").strip() if output else None


def settings(checkout: Checkout) -> Settings:
    fields = _fields(_ask(checkout, "config", "--list", "--show-scope", "-z"))
    found = [
        (scope, key, value if separator else "true")
        for scope, setting in zip(fields[::2], fields[1::2], strict=False)
        for key, separator, value in [setting.partition("\n")]
    ]
    own = [(key, value) for scope, key, value in found if scope in ("local", "worktree")]
    return Settings({key: value for _, key, value in found}, own)


def refs_named(checkout: Checkout, branch: str) -> set[str]:
    """The local branch of this name, and each remote's."""
    patterns = f"refs/heads/{branch}", f"refs/remotes/*/{branch}"
    listing = _ask(checkout, "for-each-ref", "--format=%(refname)", *patterns)
    return set(os.fsdecode(listing or b"").split())


def status(checkout: Checkout, paths: Collection[str]) -> Status | None:
    options = "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"
    output = _ask(checkout, "status", *options, "--ignored=matching", "-uall", "--", *paths)
    if output is None:
        return None
    head, uncommitted, ignored = None, set(), set()
    for line in _fields(output):
        if line.startswith("# branch.oid "):
            head = as_object_id(line.split()[2])
        elif line[0] == "!":
            ignored.add(line[2:])
        elif line[0] in "?1u":
            uncommitted.add(line.split(" ", {"?": 1, "1": 8, "u": 10}[line[0]])[-1])
    return Status(head, frozenset(uncommitted), frozenset(ignored))


def file_at(checkout: Checkout, commit: str, path: str) -> bytes | None:
    return _ask(checkout, "cat-file", "blob", f"{commit}:{path}")


def commits(
    checkout: Checkout, paths: Collection[str], *, since: str | None = None, limit: int = 30
) -> list[Commit]:
    """The commits that touched any of the paths, newest first."""
    span = f"{since}..HEAD" if since else "HEAD"
    options = f"-{limit}", "--no-show-signature", "--format=%H%x00%s%x00%an%x00%ct"
    output = _ask(checkout, "log", *options, span, "--", *paths) or b""
    rows = (line.decode(errors="replace").split("\0") for line in output.split(b"\n") if line)
    boundaries = checkout.boundaries()
    return [
        Commit(name, subject, author, datetime.fromtimestamp(int(seconds), UTC), name in boundaries)
        for name, subject, author, seconds in rows
    ]


def renames(checkout: Checkout, since: str) -> dict[str, str]:
    """Where files have moved to between a commit and the work tree."""
    return _renames(checkout, "diff-index", since)


def removal(checkout: Checkout, path: str) -> Commit | None:
    """The last commit that touched a path which is gone."""
    return next(iter(commits(checkout, [path], limit=1)), None)


def renamed_by(checkout: Checkout, commit: str) -> dict[str, str]:
    return _renames(checkout, "diff-tree", "-r", "--no-commit-id", commit)


def changed_since(checkout: Checkout, commit: str) -> dict[str, str] | None:
    """The paths that differ between a commit and the work tree, each with A, D or M."""
    # Unlike `diff`, this never writes the index, at the price of listing files merely touched.
    output = _ask(checkout, "diff-index", "--name-status", "-z", commit, "--")
    if output is None:
        return None
    fields = _fields(output)
    untracked = _fields(_ask(checkout, "ls-files", "-z", "--others", "--exclude-standard"))
    return dict(zip(fields[1::2], fields[::2], strict=True)) | dict.fromkeys(untracked, "A")


def files_with(checkout: Checkout, word: str) -> list[str]:
    """The text files, ignored ones aside, in which a word occurs."""
    options = "--untracked", "--no-color", "--full-name", "-l", "-z", "-I", "-w", "-F"
    return _fields(_ask(checkout, "grep", *options, "-e", word))


def ever_said(checkout: Checkout, path: str, words: str) -> bool:
    """Whether the file held these words in any commit that HEAD descends from."""
    return bool(_ask(checkout, "log", "-1", "--format=%H", f"-S{words}", "HEAD", "--", path))


def contains(checkout: Checkout, revision: str) -> bool | None:
    """Whether HEAD descends from a commit or a ref. None if this repository has no such thing."""
    output = _ask(checkout, "rev-list", "-1", revision, "--not", "HEAD", "--")
    return None if output is None else not output


def fork_point(checkout: Checkout, commit: str) -> str | None:
    """The latest commit that HEAD and this one both descend from."""
    return as_object_id((_ask(checkout, "merge-base", "HEAD", commit) or b"").decode().strip())


def head(checkout: Checkout) -> str | None:
    return as_object_id((_ask(checkout, "rev-parse", "HEAD") or b"").decode().strip())


def tracked_files(checkout: Checkout) -> list[str]:
    return _fields(_ask(checkout, "ls-files", "-z"))


def once_tracked(checkout: Checkout, paths: Collection[str]) -> set[str]:
    """The files at or below these paths that were deleted on the way to HEAD."""
    options = "--format=", "--name-only", "--no-renames", "--diff-filter=D", "-z"
    return {
        path
        for some in _in_batches(paths)
        for path in _fields(_ask(checkout, "log", "--no-show-signature", *options, "--", *some))
    }


def deletions(checkout: Checkout) -> dict[str, str]:
    """Each file deleted on the way to HEAD, the latest first, with the last commit that had it."""
    options = "--format=%x00/%P", "--name-only", "--no-renames", "--diff-filter=D", "-z"
    found: dict[str, str] = {}
    parent = ""
    for field in _fields(_ask(checkout, "log", "--no-show-signature", *options, "HEAD", "--")):
        # No path starts with a slash.
        if field.startswith("/"):
            parent = field[1:].partition(" ")[0]
        else:
            found.setdefault(field.removeprefix("\n"), parent)
    return found


def ignored(checkout: Checkout, paths: Sequence[str]) -> set[str]:
    """Those that git would ignore, whether or not they exist. A folder ends in a slash."""
    found: set[str] = set()
    for some in _in_batches(f"./{path}" for path in paths):
        command = "-c", "core.quotePath=false", "check-ignore", "--no-index", "--", *some
        # This command takes paths literally anyway, and refuses to be told so.
        output = _ask(checkout, *command, env={"GIT_LITERAL_PATHSPECS": "0"}) or b""
        found.update(os.fsdecode(line).removeprefix("./") for line in output.splitlines())
    return found


def in_head(checkout: Checkout, paths: Collection[str]) -> set[str]:
    """The files at or below these paths in the commit that is checked out."""
    return set(_fields(_ask(checkout, "ls-tree", "-r", "-z", "--name-only", "HEAD", "--", *paths)))


def ever_committed(checkout: Checkout, folder: str) -> set[str]:
    """The files below a folder that any branch or stash holds, or once held."""
    options = "--all", "--format=", "--name-only", "--no-renames", "-z"
    return set(_fields(_ask(checkout, "log", *options, "--", folder)))


def visible_files(checkout: Checkout, *below: str) -> list[str] | None:
    """The files that are tracked, or could be."""
    options = "-z", "--cached", "--others", "--exclude-standard"
    output = _ask(checkout, "ls-files", *options, "--", *below)
    return None if output is None else sorted(set(_fields(output)))


def as_object_id(value: object) -> str | None:
    """Commit ids come from revisions, which anyone can write, and must not pass for options."""
    return value if isinstance(value, str) and _OBJECT_ID.fullmatch(value) else None


def _ask(checkout: Checkout, *arguments: str, env: Mapping[str, str] | None = None) -> bytes | None:
    if not checkout.git_dir:
        return None
    try:
        return run_git(checkout.root, *arguments, env=env)
    except GitError as error:
        log.debug("git %s: %s", arguments[0], error)
        return None


def _renames(checkout: Checkout, command: str, *arguments: str) -> dict[str, str]:
    options = "-M", "--diff-filter=R", "--name-status", "-z"
    fields = _fields(_ask(checkout, command, *options, *arguments))
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def _in_batches(paths: Iterable[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for path in paths:
        if batch and size + len(path) > _MOST_CHARACTERS:
            yield batch
            batch, size = [], 0
        batch.append(path)
        size += len(path) + len('"" ')
    if batch:
        yield batch


def _fields(output: bytes | None) -> list[str]:
    return [os.fsdecode(field) for field in (output or b"").split(b"\0") if field]
