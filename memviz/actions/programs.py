"""The command by which others start this memviz, and starting programs that outlive it."""

import os
import shutil
import subprocess
import sys
import sysconfig
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from memviz.model.errors import Refusal

LINKS = "/usr/bin/memviz", "/usr/local/bin/memviz"
"""Where a package puts the command. Unlike the folder that it leads to, this is here to stay."""


def own_command() -> list[str]:
    if getattr(sys, "frozen", False):
        return [_frozen_command()]
    script = shutil.which("memviz", path=sysconfig.get_path("scripts"))
    # On Windows, `which` looks in the current folder first, and that is a repository.
    if script and os.path.isabs(script):
        return [script]
    # Without -P, a repository's own modules could be imported in place of ours.
    return [sys.executable, "-P", "-m", "memviz"]


def check_installed() -> None:
    """Refuse to have a command written down that will be gone tomorrow."""
    if sys.platform == "darwin" and getattr(sys, "frozen", False):
        parts = Path(sys.executable).parts
        on_image = parts[1] == "Volumes" and os.statvfs(sys.executable).f_flag & os.ST_RDONLY
        if on_image or "AppTranslocation" in parts:
            raise Refusal(
                "memviz is running from a disk image or a temporary copy, where nothing could "
                "find it later. Drag it to Applications, and open it from there."
            )


def start_detached(command: Sequence[str], env: Mapping[str, str] | None = None) -> None:
    """It has no console, holds none of our streams, and does not end with us."""

    def start(flags: int = 0) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **(env or {})},
            start_new_session=True,
            creationflags=flags,
        )

    if sys.platform == "win32":
        apart = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
        try:
            process = start(apart | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:  # The job that an agent runs us in lets nothing leave.
            process = start(apart)
    else:
        process = start()
    threading.Thread(target=process.wait, name="memviz-child", daemon=True).start()


def _frozen_command() -> str:
    program = Path(sys.executable)
    if program.name.lower() == "memvizw.exe":
        # The windowed launcher has no standard streams to speak MCP over.
        return str(program.with_name("memviz.exe"))
    real = os.path.realpath(program)
    return next((link for link in LINKS if os.path.realpath(link) == real), sys.executable)
