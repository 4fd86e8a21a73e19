"""Reading many old versions of files, through one git process."""

import os
from subprocess import PIPE
from typing import Any

from memviz.git.checkout import Checkout
from memviz.git.run import SETTINGS, GitError

# A partial clone would otherwise go to the network for each version that it lacks.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_TERMINAL_PROMPT": "0"}
_CHUNK = 2**20


class Blobs:
    """For one thread, in a checkout whose git has already answered. Close it."""

    def __init__(self, checkout: Checkout, most_bytes: int) -> None:
        self._root = checkout.root
        self._most_bytes = most_bytes
        self._process: Any = None

    def read(self, name: str) -> bytes | None:
        """By id, or as `commit:path`. None for what git lacks, is no file, or is too large."""
        if "\n" in name:
            return None
        process = self._started()
        process.stdin.write(os.fsencode(name) + b"\n")
        process.stdin.flush()
        if not (header := process.stdout.readline().split()):
            raise GitError("git stopped while reading old versions of files")
        if not header[-1].isdigit():
            return None
        size = int(header[-1])
        if header[-2] == b"blob" and size <= self._most_bytes:
            return bytes(process.stdout.read(size + 1)[:-1])
        for left in range(size + 1, 0, -_CHUNK):
            process.stdout.read(min(left, _CHUNK))
        return None

    def close(self) -> None:
        if self._process:
            self._process.communicate()
            self._process = None

    def _started(self) -> Any:
        if not self._process:
            from git import Git

            command = ["git", *SETTINGS, "-C", str(self._root), "cat-file", "--batch"]
            self._process = Git(self._root).execute(
                command, istream=PIPE, as_process=True, env=_OFFLINE
            )
        return self._process
