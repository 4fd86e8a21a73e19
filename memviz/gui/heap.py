"""Keeping glibc from sitting on memory that the window has freed. Elsewhere it does nothing.

Each of the window's twenty threads would get a heap of its own, and each heap would stay as large
as it ever was. One is enough, since the threads take turns under the GIL.
"""

import ctypes
import sys

_M_ARENA_MAX = -8

_libc = ctypes.CDLL(None) if sys.platform == "linux" else None
_glibc = _libc if hasattr(_libc, "gnu_get_libc_version") else None


def share_heap() -> None:
    """Before any thread starts."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def trim_heap() -> None:
    """Give its free pages back to the system."""
    if _glibc:
        _glibc.malloc_trim(0)
