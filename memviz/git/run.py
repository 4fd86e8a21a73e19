"""Running git."""

import os
from collections.abc import Mapping
from pathlib import Path

NOWHERE = "/dev/null"
"""Git knows it by this name on Windows too."""

# Without core.longpaths, git on Windows stops at 260 characters.
SETTINGS = "-c", "core.fsmonitor=false", "-c", "core.longpaths=true"

_ENVIRONMENT = {
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_LAZY_FETCH": "1",
}


class GitError(Exception):
    """Git is missing, or it refused."""


def run_git(folder: Path, *arguments: str, env: Mapping[str, str] | None = None) -> bytes:
    # GitPython takes a tenth of a second to import, and fails to without git unless told so.
    os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
    from git import Git, GitCommandNotFound

    try:
        # A new `Git` each time: threads that share GitPython's objects read each other's output.
        status, output, errors = Git(folder).execute(
            ["git", *SETTINGS, "-C", str(folder), *arguments],
            with_extended_output=True,
            with_exceptions=False,
            stdout_as_string=False,
            strip_newline_in_stdout=False,
            env={**_ENVIRONMENT, **(env or {})},
        )
    except GitCommandNotFound as error:
        raise GitError("git is not installed, or not on the PATH") from error
    if status:
        raise GitError(errors.strip().partition("\n")[0] or f"git {arguments[0]} failed")
    return output
