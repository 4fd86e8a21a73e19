"""Keeping glibc from sitting on what a long-lived process has freed. Elsewhere it does nothing.

Each thread would get a heap of its own, and each heap would stay as large as it ever was. One is
enough, since the threads take turns under the GIL.
"""

import ctypes
import sys
import threading
import time
from functools import cache

_M_ARENA_MAX = -8
_TRIM_SECONDS = 10


@cache
def keep_heap_small() -> None:
    """Before any other thread starts."""
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    if libc and hasattr(libc, "gnu_get_libc_version"):
        libc.mallopt(_M_ARENA_MAX, 1)
        threading.Thread(target=_trim, args=(libc,), name="memviz-heap", daemon=True).start()


def _trim(glibc: ctypes.CDLL) -> None:
    while True:
        time.sleep(_TRIM_SECONDS)
        glibc.malloc_trim(0)
