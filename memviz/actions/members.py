"""Accepting and revoking teammates. Only a person can, and only on this device."""

import re
from dataclasses import dataclass

from memviz.actions.memory import Memory
from memviz.actions.team_overview import Member, Status, team_overview
from memviz.actions.team_sync import take_in_fetched
from memviz.model.errors import Refusal
from memviz.model.progress import Progress, silent
from memviz.store.team import KEY
from memviz.sync.team.cards import as_name

_SHORTEST_START = 8


@dataclass(frozen=True, slots=True)
class Accepted:
    member: Member
    received: int
    """The revisions of theirs that were waiting."""


def introduce(memory: Memory) -> Member:
    """This device, as teammates see it. Its key is made if it has none yet."""
    return find_member(memory, memory.identity.public_key())


def find_member(memory: Memory, named: str) -> Member:
    """By their key, or its start or fingerprint. A name will not do, since anyone can claim it."""
    start = _digits(named)
    members = team_overview(memory).members
    found = [m for m in members if len(start) >= _SHORTEST_START and m.key.startswith(start)]
    if len(found) == 1:
        return found[0]
    if KEY.fullmatch(start):
        return Member(
            key=start, name="", status=Status.NEW, revisions=0, held=0, last_seen=None, behind=None
        )
    if found:
        raise Refusal(f"Several keys start with {start}. Give the whole key.")
    raise Refusal(
        f"“{named[:80]}” is not a key, nor the fingerprint of one that a sync has seen. "
        "Your teammate gets their key from memviz team id."
    )


def accept_member(
    memory: Memory, named: str, name: str | None = None, progress: Progress = silent
) -> Accepted:
    member = _teammate(memory, named)
    # A key that shares a short start with a teammate's can be made in minutes.
    if len(_digits(named)) < len(_digits(member.fingerprint)):
        raise Refusal("To accept a key, give all of it or its whole fingerprint.")
    with memory.team.editing() as team:
        team.accepted[member.key] = as_name(name or member.name)
        team.revoked.pop(member.key, None)
    received = take_in_fetched(memory, progress)
    return Accepted(find_member(memory, member.key), received)


def revoke_member(memory: Memory, named: str) -> Member:
    """Nothing more is taken from the key, and its votes stop counting. What came in stays."""
    member = _teammate(memory, named)
    with memory.team.editing() as team:
        team.revoked[member.key] = member.name
        team.accepted.pop(member.key, None)
    return find_member(memory, member.key)


def _digits(named: str) -> str:
    return re.sub(r"[\s:-]", "", named).casefold()


def _teammate(memory: Memory, named: str) -> Member:
    member = find_member(memory, named)
    if member.key in memory.identity.own_keys():
        raise Refusal("That is this device's own key. Give your teammate's.")
    return member
