"""Whether a team agrees with an entry."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

from memviz.model.roster import Roster
from memviz.model.vote import Vote

THRESHOLD = 0.7

_VOTES_A_TRIM = 5
_DIGITS = 12
"""Or three votes of 0.7 would average just under it."""


@dataclass(frozen=True, slots=True)
class Agreement:
    roster: Roster
    cast: Sequence[Vote]
    """By any key, as `Record.votes` has them."""

    @property
    def votes(self) -> list[Vote]:
        """Those that count: one for this device, and one for each accepted teammate."""
        own, accepted = self.roster.own, self.roster.accepted
        ours = [vote for vote in self.cast if vote.key in own]
        return ours[-1:] + [v for v in self.cast if v.key in accepted and v.key not in own]

    @property
    def quorum(self) -> int:
        """More than two thirds of the roster, and never this device alone."""
        return max(2 * self.roster.size // 3 + 1, 2)

    @property
    def needed(self) -> int:
        return max(self.quorum - len(self.votes), 0)

    @property
    def trimmed_mean(self) -> float | None:
        values = sorted(vote.confidence for vote in self.votes)
        trim = len(values) // _VOTES_A_TRIM
        kept = values[trim : len(values) - trim]
        return round(math.fsum(kept) / len(kept), _DIGITS) if kept else None

    @property
    def median(self) -> float | None:
        values = [vote.confidence for vote in self.votes]
        return round(statistics.median(values), _DIGITS) if values else None

    @property
    def reached(self) -> bool:
        """By the votes alone. `Served.verified` also asks whether the entry is in doubt."""
        return len(self.cast) > 1 and not self.needed and (self.trimmed_mean or 0) >= THRESHOLD
