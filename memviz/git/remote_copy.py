"""A copy of another repository's default branch, with its history, for reading."""

import logging
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path

from memviz.disk import delete, delete_folder, move
from memviz.git.checkout import Checkout
from memviz.git.remote_run import Patience, run_unattended
from memviz.git.run import GitError

_FETCHED = "refs/memviz/fetched"
_WHOLE = ".git/memviz-whole"
"""Names the commit that is checked out, and exists only while every file is that commit's."""

log = logging.getLogger(__name__)


class RemoteCopy:
    """Its methods raise `GitError`, `OSError` or `TimeoutError`."""

    def __init__(self, url: str, folder: Path, patience: Patience) -> None:
        self._url = url
        self._folder = folder
        self._tree = folder / "tree"
        self._patience = patience

    def checkout(self) -> Checkout | None:
        """As it was last fetched, if it ever was. This never waits for another's download."""
        if not self._folder.is_dir():
            return None
        with self._lock("files"):
            return Checkout(self._tree, self._tree / ".git") if self._commit() else None

    def update(self) -> None:
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._lock("fetch"):
            (self._folder / "asked").touch()
            branch, commit = self._default_branch()
            try:
                if self._commit():
                    self._advance(branch, commit)
                    return
            except GitError as error:
                log.info("Cloning afresh, since the copy could not be updated: %s", error)
            self._clone(branch, "sha256" if len(commit) > 40 else "sha1")

    def last_asked(self) -> datetime | None:
        stamp = self._folder / "asked"
        return datetime.fromtimestamp(stamp.stat().st_mtime, UTC) if stamp.exists() else None

    def discard(self) -> None:
        if self._folder.is_dir():
            with self._lock("fetch"), self._lock("files"):
                delete_folder(self._tree)
                delete_folder(self._folder / "new")
                delete(self._folder / "asked")

    def _commit(self) -> str | None:
        mark = self._tree / _WHOLE
        return mark.read_text("utf-8", errors="replace") if mark.is_file() else None

    def _default_branch(self) -> tuple[str, str]:
        listing = self._git(self._folder, "ls-remote", "--", self._url, "HEAD", "refs/heads/*")
        tips = {name: commit for commit, name in (r.split("\t") for r in listing.split("\n") if r)}
        # A bare repository's HEAD often names a branch that was never pushed.
        for name in ("HEAD", "refs/heads/main", "refs/heads/master", *tips):
            if name in tips:
                return name, tips[name]
        raise GitError("it has no commits yet")

    def _advance(self, branch: str, commit: str) -> None:
        if self._git(self._tree, "rev-parse", "HEAD^{commit}").strip() != commit:
            self._fetch(self._tree, branch)
            with self._lock("files"):
                self._check_out(self._tree)

    def _clone(self, branch: str, hashing: str) -> None:
        new = self._folder / "new"
        delete_folder(new)
        new.mkdir()
        self._git(new, "--work-tree=.", "init", "-q", "--template=", f"--object-format={hashing}")
        (new / ".git" / "info").mkdir()
        # Otherwise its own .gitattributes could choose among the user's filter programs.
        (new / ".git" / "info" / "attributes").write_bytes(b"* -filter -text -ident\n")
        self._fetch(new, branch)
        self._check_out(new)
        with self._lock("files"):
            delete(self._tree / _WHOLE)
            delete_folder(self._tree)
            move(new, self._tree)

    def _fetch(self, tree: Path, branch: str) -> None:
        options = "-q", "--no-tags", "--no-recurse-submodules", "--update-shallow"
        self._git(tree, "fetch", *options, "--", self._url, f"+{branch}:{_FETCHED}")

    def _check_out(self, tree: Path) -> None:
        delete(tree / _WHOLE)
        self._git(tree, "checkout", "-q", "--force", "--detach", _FETCHED)
        (tree / _WHOLE).write_text(self._git(tree, "rev-parse", "HEAD").strip(), "utf-8")

    def _git(self, folder: Path, *arguments: str) -> str:
        return run_unattended(folder, *arguments, patience=self._patience)

    def _lock(self, name: str) -> AbstractContextManager[object]:
        return self._patience.acquire(self._folder / f"{name}.lock")
