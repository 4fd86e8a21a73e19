"""One input, the command that meets it, and the cause that must be named."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from soak.limits.capped import Talk, listen

MB = 2**20
HUGE = 1536 * MB
"""More than the cap on memory, so that whatever holds it all fails."""
ENTRY = "{entry}"
"""Among arguments, it stands for the id of the one entry in the store."""


@dataclass(frozen=True)
class Case:
    name: str
    cause: str
    arguments: Sequence[str]
    prepare: Callable[[Path], object] = lambda root: None
    talk: Talk = listen
