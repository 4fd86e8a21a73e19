"""How well an entry's words fit a task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Match:
    score: float
    convincing: bool
    """Whether it shares more with the task than some entry would by luck."""
    terms: Mapping[str, float]
    """What each of the entry's terms gave to the score."""
    names: Sequence[str]
    """The names from code that both have, letter for letter."""
