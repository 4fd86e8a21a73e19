"""The two scales on which an entry is shown: freshness and standing."""

from enum import StrEnum


class Freshness(StrEnum):
    FRESH = "fresh"
    DRIFTED = "drifted"
    STALE = "stale"
    BROKEN = "broken"
    EXPIRED = "expired"

    @property
    def holds(self) -> bool:
        """Whether an entry in this state may be served as a fact."""
        return self in (Freshness.FRESH, Freshness.DRIFTED)

    @property
    def disproved(self) -> bool:
        """Whether the code, and not just time, casts doubt on it."""
        return self in (Freshness.STALE, Freshness.BROKEN)

    @property
    def severity(self) -> int:
        """An entry with several findings takes the state of the most severe."""
        return ("fresh", "drifted", "expired", "stale", "broken").index(self)

    @property
    def label(self) -> str:
        return self.value.capitalize()


class Standing(StrEnum):
    """How far a person really stands behind an entry, whatever trust it claims."""

    PERSON = "person"
    CONFIRMED = "confirmed"
    UNCONFIRMED = "unconfirmed"

    @property
    def label(self) -> str:
        return "From a person" if self is Standing.PERSON else self.value.capitalize()


class Backing(StrEnum):
    """What takes the place of a standing, for a pointer."""

    RECORD = "record"
    WITHDRAWN = "withdrawn"

    @property
    def label(self) -> str:
        return "From a record" if self is Backing.RECORD else "Withdrawn"
