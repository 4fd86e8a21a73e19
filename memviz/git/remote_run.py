"""Running git against another repository, which may hang, ask for a password, or be hostile."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from filelock import FileLock, Timeout

from memviz.disk import find_program
from memviz.git.remote_address import PROTOCOLS
from memviz.git.run import NOWHERE, SETTINGS, GitError

_POLL_SECONDS = 0.1
_NO_WINDOW = getattr(subprocess, "CREATE_NO_WINDOW", 0)
_ENVIRONMENT = {
    "GIT_ALLOW_PROTOCOL": ":".join(PROTOCOLS),
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "LANGUAGE": "en",  # Some refusals are told apart by their words.
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
}
_SETTINGS = (
    f"core.hooksPath={NOWHERE}",
    "credential.interactive=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "submodule.recurse=false",
)
# Inside a git hook these name the user's own repository.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_NAMESPACE",
    "GIT_OBJECT_DIRECTORY",
)


class GitRefused(GitError):
    def __init__(self, command: str, output: str, errors: str) -> None:
        super().__init__(_cause(errors) or f"git {command} failed")
        self.said = f"{errors}\n{output}"


class Patience:
    """The time that some work may take. `pulse` is called while it waits, and may raise."""

    def __init__(self, seconds: float, pulse: Callable[[], None]) -> None:
        self._deadline = time.monotonic() + seconds
        self._pulse = pulse

    def check(self) -> None:
        self._pulse()
        if time.monotonic() >= self._deadline:
            raise TimeoutError

    def acquire(self, path: Path) -> AbstractContextManager[object]:
        """A file lock, to be held with `with`. Raises `TimeoutError`."""
        lock = FileLock(path, timeout=_POLL_SECONDS, poll_interval=0.005)
        while True:
            with suppress(Timeout):
                return lock.acquire()
            self.check()


def run_unattended(folder: Path, *arguments: str, patience: Patience) -> str:
    return run_plumbing(folder, *arguments, patience=patience).decode(errors="replace")


def run_plumbing(
    folder: Path,
    *arguments: str,
    patience: Patience,
    given: bytes = b"",
    settings: Sequence[tuple[str, str]] = (),
) -> bytes:
    """Run git in `folder`, never in a repository above it. Raises `TimeoutError`."""
    patience.check()
    fixed = [word for setting in _SETTINGS for word in ("-c", setting)]
    if not (git := find_program("git")):
        raise GitError("git is not installed, or not on the PATH")
    with _as_input(given, folder) as stdin, ExitStack() as running:
        with _ctrl_c_deferred():
            process = subprocess.Popen(
                [git, *SETTINGS, *fixed, "-C", str(folder), "--git-dir=.git", *arguments],
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=_environment(settings),
                # With no terminal ssh cannot prompt, and git's children can be stopped with it.
                start_new_session=True,
                creationflags=_NO_WINDOW,
            )
            running.enter_context(process)
            running.push(lambda failure, *_: _stop(process) if failure else None)
        output, errors = _wait(process, patience)
    if process.returncode:
        said = (text.decode(errors="replace") for text in (output, errors))
        raise GitRefused(arguments[0], *said)
    return output


@contextmanager
def _ctrl_c_deferred() -> Iterator[None]:
    """Git may be running before `Popen` returns, and an interrupt then would leave it behind."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    pressed = threading.Event()
    usual = signal.signal(signal.SIGINT, lambda *_: pressed.set())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
        if pressed.is_set():
            signal.raise_signal(signal.SIGINT)


def _environment(settings: Sequence[tuple[str, str]]) -> dict[str, str]:
    """The settings may hold a token, and anyone can read a command line."""
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    inherited = environment.get("GIT_CONFIG_COUNT", "")
    for number, (key, value) in enumerate(settings, int(inherited) if inherited.isdigit() else 0):
        environment[f"GIT_CONFIG_KEY_{number}"] = key
        environment[f"GIT_CONFIG_VALUE_{number}"] = value
        environment["GIT_CONFIG_COUNT"] = str(number + 1)
    return environment | _ENVIRONMENT


@contextmanager
def _as_input(given: bytes, folder: Path) -> Iterator[IO[bytes] | int]:
    """A file, since `communicate` stops writing to a pipe after its first timeout."""
    if not given:
        yield subprocess.DEVNULL
        return
    with TemporaryFile(dir=folder) as file:
        file.write(given)
        file.seek(0)
        yield file


def _wait(process: subprocess.Popen[bytes], patience: Patience) -> tuple[bytes, bytes]:
    while True:
        try:
            return process.communicate(timeout=_POLL_SECONDS)
        except subprocess.TimeoutExpired:
            patience.check()


def _stop(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        taskkill = Path(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        command = [str(taskkill), "/F", "/T", "/PID", str(process.pid)]
        subprocess.run(command, capture_output=True, check=False, creationflags=_NO_WINDOW)
    else:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def _cause(errors: str) -> str:
    lines = (line.strip() for line in errors.splitlines())
    remarks = "warning:", "hint:", "@"
    first = next((line for line in lines if line and not line.lower().startswith(remarks)), "")
    return first.removeprefix("fatal: ").rstrip(".")
