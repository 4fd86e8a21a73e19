"""The person of the smoke test: a home, a repository, git, and an installed memviz."""

import json
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

PATIENCE = 120
# What Windows cannot start a program or open a socket without, and where to put scratch files.
INHERITED = "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "COMSPEC", "PATHEXT", "USERNAME", "TEMP", "TMP"
HOMES = "HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"
GIT_SETTINGS = "[user]\nname = Smoke\nemail = smoke@example.com\n"


class Failure(Exception):
    pass


def expect(holds: object, wanted: str, found: object) -> None:
    if not holds:
        raise Failure(f"expected {wanted}, and found {found!r}")


class User:
    def __init__(self, program: Path, home: Path) -> None:
        self.program, self.home, self.folder = program, home, home / "a project"
        self._git = _git_alone(home / "bin")
        self.environment = {
            **{name: os.environ[name] for name in INHERITED if name in os.environ},
            **dict.fromkeys(HOMES, str(home)),
            "PATH": str(self._git.parent),
            "MEMVIZ_HOME": str(home / "memviz"),
            "PYTHON_KEYRING_BACKEND": "keyring.backends.fail.Keyring",
        }
        (home / ".gitconfig").write_text(GIT_SETTINGS)
        self.folder.mkdir()
        self._run(self._git, "init", "--quiet")

    def allow_keyring(self) -> None:
        del self.environment["PYTHON_KEYRING_BACKEND"]
        if bus := os.environ.get("DBUS_SESSION_BUS_ADDRESS"):
            self.environment["DBUS_SESSION_BUS_ADDRESS"] = bus

    def commit(self, files: dict[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)
        self._run(self._git, "add", "--all")
        self._run(self._git, "commit", "--quiet", "--message", "Work")

    def run(self, *arguments: str | Path, given: str = "") -> str:
        return self._run(self.program, *arguments, given=given)

    def ask(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments, "--json"))

    @contextmanager
    def started(self, *arguments: str) -> Iterator[subprocess.Popen[str]]:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([self.program, *arguments], **pipes, **self._setting) as process:
            # A server that hangs would otherwise block a read for ever.
            watchdog = threading.Timer(PATIENCE, process.kill)
            watchdog.start()
            try:
                yield process
            finally:
                process.stdin.close()
                process.terminate()
                process.wait()
                watchdog.cancel()

    @contextmanager
    def agent(self, hello: dict[str, Any]) -> Iterator[Callable[..., Any]]:
        """Start the stdio server, and give a function that calls its tools."""
        numbers = count(1)

        def send(**message: object) -> None:
            line = json.dumps({"jsonrpc": "2.0", **message}, ensure_ascii=False)
            print(line, file=server.stdin, flush=True)

        def request(method: str, params: object) -> Any:
            send(id=(number := next(numbers)), method=method, params=params)
            for reply in map(json.loads, server.stdout):
                if reply.get("id") == number:
                    expect("result" in reply, f"a result of {method}", reply)
                    return reply["result"]
            raise Failure(f"the server ended with no answer to {method}")

        def call(tool: str, **arguments: object) -> Any:
            result = request("tools/call", {"name": tool, "arguments": arguments})
            expect(not result.get("isError"), f"{tool} to succeed", result)
            return result["structuredContent"]

        with self.started("mcp") as server:
            request("initialize", hello)
            send(method="notifications/initialized")
            yield call

    @property
    def _setting(self) -> dict[str, Any]:
        return {"cwd": self.folder, "env": self.environment, "encoding": "utf-8"}

    def _run(self, *command: str | Path, given: str = "") -> str:
        done = subprocess.run(
            command, input=given, capture_output=True, timeout=PATIENCE, **self._setting
        )
        if done.returncode or "Traceback" in done.stderr:
            line = " ".join(map(str, command))
            raise Failure(f"{line} ended with {done.returncode}:\n{done.stdout}{done.stderr}")
        return done.stdout


def _git_alone(folder: Path) -> Path:
    """git and what its hooks call, in a folder that holds no Python."""
    git = shutil.which("git")
    expect(git, "git on the PATH", git)
    if sys.platform == "win32":
        return Path(git)
    folder.mkdir()
    for program in "git", "sh", "grep":
        (folder / program).symlink_to(shutil.which(program))
    return folder / "git"
