"""A repository's remotes and teammates. They are kept per user, since a clone must name neither."""

import json
import re
from collections.abc import Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum
from pathlib import Path
from typing import Any

from filelock import FileLock

from memviz.disk import decode, describe, read_plain, write_atomically
from memviz.git.checkout import Checkout
from memviz.model.errors import Problem, Refusal
from memviz.store.config import as_duration, format_duration

KEY = re.compile("[0-9a-f]{64}")


class Mode(StrEnum):
    """When the team is synced with, other than on request."""

    MANUAL = "manual"
    STREAMING = "streaming"
    BATCHED = "batched"
    CHECK_IN = "check-in"


@dataclass(slots=True)
class Team:
    remotes: dict[str, str] = field(default_factory=dict)
    """By name, each one's URL or the full path of its folder."""
    approved: set[str] = field(default_factory=set)
    """The URLs to which a person has let a sync go. Nothing is sent unasked to any other."""
    accepted: dict[str, str] = field(default_factory=dict)
    """By key, the name that it went by when it was accepted."""
    revoked: dict[str, str] = field(default_factory=dict)
    mode: Mode = Mode.MANUAL
    batch_every: timedelta = timedelta(hours=1)
    check_in_every: timedelta = timedelta(hours=6)
    declined: bool = False
    """The offer to join was turned down."""

    @property
    def unused(self) -> list[str]:
        """The names of the remotes that are not approved."""
        return [name for name, url in self.remotes.items() if url not in self.approved]

    @property
    def used(self) -> list[str]:
        return [name for name, url in self.remotes.items() if url in self.approved]


class TeamFile:
    def __init__(self, home: Path, checkout: Checkout) -> None:
        self.path = home / "teams" / checkout.digest / "team.json"

    def read(self) -> Team:
        """A file that cannot be read is refused, and does not pass for having no team."""
        if not self.path.exists():
            return Team()
        try:
            return _from_json(json.loads(decode(read_plain(self.path))))
        except (Refusal, AttributeError, KeyError, TypeError, ValueError) as error:
            raise Refusal(
                f"The team's settings are damaged ({error}). Fix or delete {self.path}"
            ) from error

    def teammates(self) -> Set[str]:
        """Memory is still served while the file is damaged, and `problems` says so."""
        try:
            return self.read().accepted.keys()
        except Refusal:
            return frozenset()

    def problems(self) -> list[Problem]:
        try:
            self.read()
        except Refusal as refusal:
            return [Problem(self.path.name, str(refusal))]
        return []

    @contextmanager
    def editing(self) -> Iterator[Team]:
        """The team, which is saved afterwards."""
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.path.with_suffix(".lock")):
                team = self.read()
                yield team
                write_atomically(self.path, json.dumps(_to_json(team), indent=2).encode())
        except OSError as error:
            raise Refusal(f"Cannot write {describe(error)}.") from error


def _to_json(team: Team) -> dict[str, object]:
    return {
        "remotes": team.remotes,
        "approved": sorted(team.approved),
        "accepted": team.accepted,
        "revoked": team.revoked,
        "mode": team.mode.value,
        "batch_every": format_duration(team.batch_every),
        "check_in_every": format_duration(team.check_in_every),
        "declined": team.declined,
    }


def _from_json(saved: dict[str, Any]) -> Team:
    values = _to_json(Team()) | saved
    return Team(
        remotes=_texts(values["remotes"]),
        approved=_urls(values["approved"]),
        accepted=_texts(values["accepted"]),
        revoked=_texts(values["revoked"]),
        mode=Mode(str(values["mode"])),
        batch_every=as_duration("batch_every", values["batch_every"]),
        check_in_every=as_duration("check_in_every", values["check_in_every"]),
        declined=values["declined"] is True,
    )


def _urls(listed: object) -> set[str]:
    if not isinstance(listed, list) or not all(isinstance(url, str) for url in listed):
        raise ValueError("approved should be a list of URLs")
    return set(listed)


def _texts(table: object) -> dict[str, str]:
    if not isinstance(table, dict) or not all(isinstance(text, str) for text in table.values()):
        raise ValueError("remotes, accepted and revoked should each map names to text")
    return dict(table)
