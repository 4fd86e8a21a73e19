"""The branch that carries a team's memory, fetched and pushed from a repository of memviz's own.

Nothing is checked out, and the user's repository is only asked for its settings.
"""

import base64
import hashlib
import os
import re
import time
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from memviz.disk import delete, delete_folder, legible, move, path_signature
from memviz.git.checkout import Checkout
from memviz.git.queries import Settings, settings
from memviz.git.remote_address import is_url
from memviz.git.remote_run import GitRefused, Patience, run_plumbing
from memviz.git.run import GitError, run_git

BRANCH = "memviz/memory"

_REF = f"refs/heads/{BRANCH}"
_TRANSPORT = re.compile(r"(credential|http|url|ssh)\..+|core\.(sshcommand|gitproxy)")
_LOST_RACE = re.compile(
    "fetch first|non-fast-forward|failed to update ref|cannot lock ref|incorrect old value"
    "|reference already exists|shallow update not allowed"
)
_DENIED = re.compile(
    "could not read (Username|Password)|Authentication failed|error: 40[13]|unable to get password"
)
_IN_THE_WAY = re.compile("'refs/heads/([^']+)' exists; cannot create")
_LISTED = re.compile(r"\d+ blob (\S+) +(\S+)\t(.+)")
_UNSYNCED = "core.fsync", "none"
"""What a power cut damages here is fetched again."""
_LOOSE_SAMPLE = 27
"""Git's own measure of too many loose objects, counted in one folder of 256."""


class LostRace(GitError):
    """Someone else pushed first."""


class Denied(GitError):
    """The remote wants credentials, or other ones."""


class DepotDamaged(GitError):
    """What was fetched cannot be read. `clear` puts that right."""


@dataclass(frozen=True, slots=True)
class Address:
    url: str
    token: str | None = None


@dataclass(frozen=True, slots=True)
class File:
    path: str
    blob: str
    size: int


class Depot:
    """Its methods raise `GitError`, `OSError` or `TimeoutError`. Writers must take turns."""

    def __init__(self, folder: Path, checkout: Checkout) -> None:
        self._folder = folder
        self._git_dir = folder / ".git"
        self._checkout = checkout

    def prepare(self, patience: Patience) -> None:
        """Create the repository, or clear up after a git that was killed in it."""
        if not self._git_dir.is_dir():
            new = self._folder / "new"
            delete_folder(new)
            new.mkdir(parents=True)
            hashing = self._users_config.effective.get("extensions.objectformat", "sha1")
            options = "--bare", "--quiet", "--template=", f"--object-format={hashing}"
            run_plumbing(new, "init", *options, patience=patience)
            move(new / ".git", self._git_dir)
            new.rmdir()
        for lock in (*self._git_dir.glob("*.lock"), *self._git_dir.glob("refs/**/*.lock")):
            delete(lock)
        if len(list(self._git_dir.glob("objects/17/*"))) > _LOOSE_SAMPLE:
            self._local("gc", "--quiet", "--prune=now", patience=patience)

    def clear(self) -> None:
        old = self._folder / "old"
        delete_folder(old)
        if self._git_dir.exists():
            delete_folder(move(self._git_dir, old))

    def fetch(self, address: Address, patience: Patience) -> str | None:
        """The remote branch's commit, if it has the branch."""
        ref = f"refs/fetched/{hashlib.sha256(os.fsencode(address.url)).hexdigest()[:16]}"
        # Earlier commits are of no use, and may hold what has since been purged.
        depth = [] if self._resolve(ref, patience) else ["--depth=1"]
        options = "--quiet", "--no-tags", "--no-write-fetch-head", "--update-shallow", *depth
        try:
            asked = address.url, f"+{_REF}:{ref}"
            self._remote(address, "fetch", *options, "--", *asked, patience=patience)
        except GitRefused as error:
            if "couldn't find remote ref" in error.said:
                return None
            # Git does not say which side is at fault, and this one can be thrown away.
            self._local("fsck", "--no-dangling", "--no-progress", patience=patience)
            raise
        return self._resolve(ref, patience)

    def tip(self, address: Address, patience: Patience) -> str | None:
        """The remote branch's commit, without fetching it."""
        listing = self._remote(address, "ls-remote", "--", address.url, _REF, patience=patience)
        rows = (line.split() for line in listing.decode(errors="replace").splitlines())
        return next((row[0] for row in rows if row[1:] == [_REF]), None)

    def files(self, commit: str, patience: Patience) -> list[File]:
        listing = self._local("ls-tree", "-r", "-l", "-z", commit, patience=patience)
        rows = map(_LISTED.fullmatch, listing.decode(errors="replace").split("\0"))
        return [
            File(path=row[3], blob=row[1], size=int(row[2]) if row[2].isdigit() else 0)
            for row in filter(None, rows)
        ]

    def read(self, blobs: Collection[str], patience: Patience) -> dict[str, bytes]:
        if not blobs:
            return {}
        asked = "".join(f"{blob}\n" for blob in blobs).encode()
        output = self._local("cat-file", "--batch", patience=patience, given=asked)
        contents, at = {}, 0
        for blob in blobs:
            start = output.index(b"\n", at) + 1
            size = output[at:start].split()[-1]
            if not size.isdigit():
                raise DepotDamaged(f"the fetched file {blob} is missing")
            contents[blob] = output[start : start + int(size)]
            at = start + int(size) + 1
        return contents

    def commit(
        self, parent: str | None, changes: Mapping[str, bytes | None], patience: Patience
    ) -> tuple[str, dict[str, str]]:
        """A commit that writes these files, or for None deletes them, with each new file's blob."""
        written = {path: data for path, data in changes.items() if data is not None}
        marks = {path: number for number, path in enumerate(written, 2)}
        script = [
            *(f"blob\nmark :{marks[path]}\n".encode() + _data(written[path]) for path in written),
            f"commit refs/outgoing\nmark :1\ncommitter {self._committer()}\n".encode(),
            _data(b"Update the team's memory\n\n[skip ci]\n"),
            f"from {parent}\n".encode() if parent else b"",
            *(f"D {path}\n".encode() for path in changes if path not in written),
            *(f"M 100644 :{marks[path]} {path}\n".encode() for path in written),
            b"\n",
            *(f"get-mark :{number}\n".encode() for number in (1, *marks.values())),
        ]
        options = "--quiet", "--force"
        output = self._local("fast-import", *options, patience=patience, given=b"".join(script))
        commit, *blobs = output.decode().split()
        return commit, dict(zip(written, blobs, strict=True))

    def push(self, address: Address, commit: str, patience: Patience) -> None:
        """Never by force."""
        options = "--porcelain", "--no-signed", "--no-follow-tags"
        try:
            asked = address.url, f"{commit}:{_REF}"
            self._remote(address, "push", *options, "--", *asked, patience=patience)
        except GitRefused as error:
            if other := _IN_THE_WAY.search(error.said):
                raise GitError(
                    f"git cannot make {BRANCH} beside the branch {other[1]}. Rename that one there"
                ) from error
            if _LOST_RACE.search(error.said):
                raise LostRace("others kept pushing first") from error
            if reason := re.search(r"\[remote rejected\] \((.+)\)", error.said):
                hook = re.findall(r"(?m)^remote: (.*\S)", error.said)
                raise GitError(
                    " ".join([f"it refused the push ({reason[1]})", *hook[:3]])
                ) from error
            raise

    def _resolve(self, ref: str, patience: Patience) -> str | None:
        # This saves starting git, on a path that streaming takes several times a second.
        if (loose := self._git_dir / ref).is_file():
            return loose.read_text(errors="replace").strip()
        listing = self._local("for-each-ref", "--format=%(objectname)", ref, patience=patience)
        return listing.decode().strip() or None

    def _local(self, *arguments: str, patience: Patience, given: bytes = b"") -> bytes:
        try:
            return run_plumbing(
                self._folder, *arguments, patience=patience, given=given, settings=[_UNSYNCED]
            )
        except GitRefused as error:
            raise DepotDamaged(str(error)) from error

    def _remote(self, address: Address, *arguments: str, patience: Patience) -> bytes:
        more = [_UNSYNCED, *(one for one in self._users_config.own if _TRANSPORT.fullmatch(one[0]))]
        if address.token:
            more.append((f"http.{address.url}.extraHeader", _authorization(address)))
        try:
            return run_plumbing(self._folder, *arguments, patience=patience, settings=more)
        except GitRefused as error:
            if _DENIED.search(error.said):
                cause = "it refused the token" if address.token else "it wants a password or token"
                raise Denied(cause) from error
            raise

    @cached_property
    def _users_config(self) -> Settings:
        return settings(self._checkout)

    def _committer(self) -> str:
        """The user, since some hosts take commits only from their members."""
        name, email = (
            re.sub(r"[<>\n]", "", legible(self._users_config.effective.get(key, "")))
            for key in ("user.name", "user.email")
        )
        return f"{name or 'memviz'} <{email or 'memviz@localhost'}> {int(time.time())} +0000"


def branch_signature(location: str) -> list[str | None]:
    """For a folder, something that changes when the branch does, at far less cost than asking."""
    folders = [] if is_url(location) else [Path(location), Path(location, ".git")]
    names = _REF, "packed-refs", "reftable/tables.list"
    return [path_signature(folder / name) for folder in folders for name in names]


def create_hub(folder: Path) -> None:
    """A bare repository that all who can write to the folder can push to."""
    run_git(folder, "init", "--bare", "--quiet", "--shared=group")


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)


def _authorization(address: Address) -> str:
    # GitHub and GitLab take any name beside a token. For other hosts, the URL gives it.
    user = unquote(urlsplit(address.url).username or "x-access-token")
    return f"Authorization: Basic {base64.b64encode(f'{user}:{address.token}'.encode()).decode()}"
