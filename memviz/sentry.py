"""Asking the system what has changed in some folders, instead of looking at every file in them.

Linux queues an event before the call that caused it returns, so a sentry that is asked knows of
all that has happened until then. Nothing runs in between, and nothing can fall behind. Other
systems report late, so there a sentry never knows, and its caller looks for itself.
"""

import logging
import os
import re
import sys
import time
import weakref
from pathlib import Path
from typing import Any

LONGEST_TRUST = 15 * 60.0
"""Seconds. A write through a hard link elsewhere, or to a mapped file, makes no event."""

# What another machine does to a shared disk makes no event here.
_LOCAL_DISKS = (
    "bcachefs",
    "btrfs",
    "ext2",
    "ext3",
    "ext4",
    "f2fs",
    "overlay",
    "tmpfs",
    "xfs",
    "zfs",
)

log = logging.getLogger(__name__)


class Sentry:
    """For one thread at a time."""

    def __init__(self) -> None:
        self._events: Any = None
        self._folders: dict[int, str] = {}
        self._trusted_until = 0.0
        self._unable = sys.platform != "linux"

    def changes(self, top: Path) -> set[str] | None:
        """The paths in watched folders that have changed since the last call.

        None if it cannot tell. Then no folder counts as watched, and the caller starts again.
        All the folders are on the disk that `top` is on.
        """
        if self._events is None and (self._unable or not self._start(top)):
            return None
        from inotify_simple import flags

        # A watch follows its folder when that is moved, and then reports under the old name.
        lost = flags.Q_OVERFLOW | flags.UNMOUNT | flags.MOVE_SELF
        paths, sure = set(), time.monotonic() < self._trusted_until
        for watch, mask, _, name in self._events.read(timeout=0):
            if mask & flags.IGNORED:
                self._folders.pop(watch, None)
            reshaped = mask & flags.ISDIR and not mask & (flags.CREATE | flags.MOVED_TO)
            if mask & lost or reshaped or watch not in self._folders:
                sure = False
            else:
                paths.add(os.path.join(self._folders[watch], name))
        if sure:
            return paths
        self._trusted_until = time.monotonic() + LONGEST_TRUST
        return None

    def watch(self, folder: str) -> bool:
        """Whether what happens in the folder is now reported. It is not, through a link."""
        if self._events is None:
            return False
        from inotify_simple import flags

        changes = flags.CREATE | flags.DELETE | flags.MODIFY | flags.ATTRIB
        moves = flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF
        try:
            watch = self._events.add_watch(
                folder, changes | moves | flags.ONLYDIR | flags.DONT_FOLLOW
            )
        except OSError as error:
            log.debug("%s is not watched: %s", folder, error)
            return False
        self._folders[watch] = folder
        return True

    def distrust(self) -> None:
        """Have the next `changes` say that it cannot tell."""
        self._trusted_until = 0.0

    def _start(self, top: Path) -> bool:
        from inotify_simple import INotify

        try:
            self._unable = _disk_type(top) not in _LOCAL_DISKS
            if not self._unable:
                self._events = INotify()
                weakref.finalize(self, self._events.close)
        except OSError as error:
            log.info("Files are looked at one by one, as none can be watched: %s", error)
            self._unable = True
        return not self._unable


def _disk_type(path: Path) -> str:
    mounts = {}
    for line in Path("/proc/self/mounts").read_bytes().splitlines():
        _, place, kind = line.split()[:3]
        place = re.sub(rb"\\([0-7]{3})", lambda octal: bytes([int(octal[1], 8)]), place)
        mounts[Path(os.fsdecode(place))] = kind.decode(errors="replace")
    return next((mounts[up] for up in (path, *path.parents) if up in mounts), "")
