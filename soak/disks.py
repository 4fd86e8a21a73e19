"""Two ways to run out of room: a small filesystem of the soak's own, or a limit on its children."""

import errno
import os
import resource
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

Fill = Callable[[int, Iterable[int]], AbstractContextManager[None]]
"""Given the bytes to leave free and the children, it keeps the disk full for a while."""

_INSIDE = "SOAK_HAS_OWN_MOUNTS"
_MOUNT = "mount", "-t", "tmpfs", "-o", "size=512m", "soak"


def restart_with_own_mounts(folder: Path, arguments: list[str]) -> None:
    """Returns only if that is done already or not allowed. No other process sees such mounts."""
    if _INSIDE in os.environ or not shutil.which("unshare"):
        return
    unshare = ["unshare", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*unshare, *_MOUNT, folder], capture_output=True).returncode == 0:
        command = [*unshare, sys.executable, "-m", "soak", *arguments]
        os.execvpe("unshare", command, {**os.environ, _INSIDE: "1"})


@contextmanager
def small_disk(folder: Path) -> Iterator[tuple[str, Fill]]:
    """How the folder's disk is made full, in words and as a function."""
    folder.mkdir()
    if _INSIDE not in os.environ:
        yield "RLIMIT_FSIZE on the children", limited
        return
    subprocess.run([*_MOUNT, folder], check=True)
    try:
        yield "a full tmpfs", lambda free, _: _ballasted(folder / "ballast", free)
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def limited(free: int, children: Iterable[int]) -> Iterator[None]:
    """`children` is read again at the end, when it may hold others."""
    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)

    def limit(size: int) -> None:
        for pid in children:
            with suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, most))

    limit(free)
    try:
        yield
    finally:
        limit(most)


@contextmanager
def _ballasted(path: Path, free: int) -> Iterator[None]:
    try:
        with path.open("wb", buffering=0) as file:
            try:
                while file.write(bytes(2**22)):
                    pass
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise
            file.truncate(file.tell() - free)
        yield
    finally:
        path.unlink(missing_ok=True)
