"""Whose keys this device knows."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from memviz.model.signing import fingerprint


class Signer(StrEnum):
    """Every stored revision has a valid signature. This says whose."""

    DEVICE = "device"
    ACCEPTED = "accepted"
    UNKNOWN = "unknown"
    REVOKED = "revoked"


@dataclass(frozen=True, slots=True)
class Roster:
    own: frozenset[str]
    """Every key that this device has had. Together they are one member."""
    accepted: Mapping[str, str]
    """By key, the name that a teammate was accepted by."""
    revoked: Mapping[str, str]

    @property
    def size(self) -> int:
        return 1 + len(self.accepted.keys() - self.own)

    def signer(self, key: str) -> Signer:
        if key in self.own:
            return Signer.DEVICE
        if key in self.accepted:
            return Signer.ACCEPTED
        return Signer.REVOKED if key in self.revoked else Signer.UNKNOWN

    def name(self, key: str) -> str:
        """Never the name in a revision, which is only its signer's claim."""
        if key in self.own:
            return "This device"
        return self.accepted.get(key) or self.revoked.get(key) or f"Key {fingerprint(key)[:9]}"
