"""A child under the caps, and the verdict on how it met its input."""

import os
import re
import signal
import subprocess
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

Child = subprocess.Popen[bytes]
Talk = Callable[[Child], bytes]
"""Gives a child its input, and returns what it said."""


@dataclass(frozen=True)
class Caps:
    megabytes: int = 1024
    """Of address space."""
    seconds: int = 6
    """Of processor time, the start included, so that a busy machine fails nothing."""
    deadline: float = 60
    """By the clock, for a child that only waits."""


@dataclass(frozen=True)
class Outcome:
    said: str
    status: int
    seconds: float


def listen(child: Child) -> bytes:
    assert child.stdin
    assert child.stdout
    child.stdin.close()
    return child.stdout.read()


def run_capped(command: Sequence[str | Path], talk: Talk, caps: Caps) -> Outcome:
    # Each thread reserves address space that it never uses: 64 MB for an arena, more for OpenBLAS.
    environment = os.environ | {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1"}
    limited = ["prlimit", f"--as={caps.megabytes * 2**20}", f"--cpu={caps.seconds}", *command]
    pipe = subprocess.PIPE
    with (
        TemporaryFile() as log,
        subprocess.Popen(limited, 0, stdin=pipe, stdout=pipe, stderr=log, env=environment) as child,
    ):
        alarm = threading.Timer(caps.deadline, os.kill, (child.pid, signal.SIGKILL))
        alarm.start()
        try:
            said = talk(child)
        except OSError as error:
            said = f"The connection broke: {error}".encode()
            os.kill(child.pid, signal.SIGKILL)
        _, status, usage = os.wait4(child.pid, 0)
        alarm.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        text = (said + log.read()).decode(errors="replace")
    return Outcome(text, child.returncode, usage.ru_utime + usage.ru_stime)


def fault_in(outcome: Outcome, cause: str) -> str | None:
    """`cause` is a pattern for the words in which the input must be refused."""
    if outcome.status < 0:
        name = signal.Signals(-outcome.status).name
        return f"it ran out of time, or crashed ({name}), after saying {outcome.said[-200:]!r}"
    if crash := re.search(r"\w*MemoryError|RecursionError|Traceback|[Uu]nexpected", outcome.said):
        return f"it failed with {crash[0]}: {outcome.said[-200:]!r}"
    if not re.search(cause, outcome.said):
        return f"it did not say “{cause}”: {outcome.said[-300:]!r}"
    if len(outcome.said) > 2**16:
        return f"it took {len(outcome.said):,} characters to say so"
    return None
