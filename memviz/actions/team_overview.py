"""Who is in the team and what waits each way, as of the last fetch. This uses no network."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from memviz.actions.memory import Memory
from memviz.git.remote_run import Patience
from memviz.git.run import GitError
from memviz.model.errors import Refusal
from memviz.model.progress import silent
from memviz.model.revision import Revision, RevisionId
from memviz.model.signing import fingerprint
from memviz.store.team import Team
from memviz.store.tokens import has_token
from memviz.sync.team.cards import Card
from memviz.sync.team.ledger import Ledger
from memviz.sync.team.post import Post
from memviz.sync.team.replica import Local
from memviz.sync.team.shelf import Offer, Shelf

_PATIENCE = 60


class Status(StrEnum):
    YOU = "you"
    NEW = "new"
    ACCEPTED = "accepted"
    REVOKED = "revoked"


@dataclass(frozen=True, slots=True, kw_only=True)
class Member:
    key: str
    name: str
    """Their own claim, or empty. An accepted member keeps the name that they were accepted by."""
    status: Status
    revisions: int
    """Those of theirs that are in this memory."""
    held: int
    last_seen: datetime | None
    """When they last wrote to a remote, by their clock."""
    behind: int | None
    """How many of the revisions here they then lacked."""

    @property
    def fingerprint(self) -> str:
        return fingerprint(self.key)

    @property
    def label(self) -> str:
        return self.name or f"Key {self.fingerprint[:9]}"


@dataclass(frozen=True, slots=True, kw_only=True)
class RemoteState:
    name: str
    url: str
    has_token: bool
    last_seen: datetime | None
    failure: str | None
    revisions: int
    to_send: int
    to_receive: int
    damaged: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Overview:
    team: Team
    members: tuple[Member, ...]
    remotes: tuple[RemoteState, ...]
    to_send: int
    """The revisions that no remote has yet."""
    to_receive: int
    held: int

    @property
    def newcomers(self) -> list[Member]:
        return [member for member in self.members if member.status is Status.NEW]


def team_overview(memory: Memory) -> Overview:
    team, local = memory.team.read(), Local(memory.store, silent)
    remotes, offers, going = [], [], []
    cards: dict[str, Card] = {}
    post = Post(memory.checkout, memory.team)
    for name, url in team.remotes.items():
        with post.ledger() as ledger:
            shelf, theirs = Shelf(url, ledger, post.depot, silent), ledger.ids(url)
            offers.append(_offer(memory, team, shelf, theirs - local.held(), local))
            going.append(shelf.outgoing(local.shareable() - theirs, local.holdings, team.revoked))
            remotes.append(_state(name, url, ledger, len(theirs), len(going[-1]), offers[-1]))
            for key, (card, _) in ledger.cards(url).items():
                cards[key] = max(card, cards.get(key, card), key=lambda one: one.time)
    held = {line.id: line.key for offer in offers for line in offer.held}
    return Overview(
        team=team,
        members=tuple(_members(memory, team, local, cards, Counter(held.values()))),
        remotes=tuple(remotes),
        to_send=len(set.intersection(*going)) if going else 0,
        to_receive=len({line.id for offer in offers for line in offer.accepted}),
        held=len(held),
    )


def waiting_changes(memory: Memory, key: str) -> list[Revision]:
    """A key's revisions that lie on a remote and are not in this memory, oldest first."""
    team, local, post = (
        memory.team.read(),
        Local(memory.store, silent),
        Post(memory.checkout, memory.team),
    )
    found: dict[RevisionId, Revision] = {}
    for url in team.remotes.values():
        with post.ledger() as ledger:
            shelf = Shelf(url, ledger, post.depot, silent)
            offer = _offer(
                memory, team, shelf, ledger.ids(url) - local.held() - found.keys(), local
            )
            lines = [line for line in offer.everything if line.key == key]
            try:
                found |= {r.id: r for r in shelf.load(lines, Patience(_PATIENCE, lambda: None))}
            except (GitError, TimeoutError) as error:
                raise Refusal(
                    "Their changes are not on this machine just now. Sync first."
                ) from error
    return sorted(found.values(), key=lambda revision: revision.order)


def _offer(
    memory: Memory, team: Team, shelf: Shelf, wanted: set[RevisionId], local: Local
) -> Offer:
    return shelf.offer(wanted, local.holdings, memory.store.accepted_keys(), team.revoked)


def _state(
    name: str, url: str, ledger: Ledger, revisions: int, to_send: int, offer: Offer
) -> RemoteState:
    sighting = ledger.sighting(url)
    return RemoteState(
        name=name,
        url=url,
        has_token=has_token(url),
        last_seen=sighting.seen,
        failure=sighting.failure,
        revisions=revisions,
        to_send=to_send,
        to_receive=len(offer.accepted),
        damaged=len(ledger.damage(url)),
    )


def _members(
    memory: Memory, team: Team, local: Local, cards: Mapping[str, Card], held: Mapping[str, int]
) -> Iterable[Member]:
    seen, own = local.seen(), memory.identity.own_keys()
    statuses = {
        **dict.fromkeys((*cards, *held), Status.NEW),
        **dict.fromkeys(team.revoked, Status.REVOKED),
        **dict.fromkeys(team.accepted, Status.ACCEPTED),
    }
    statuses = {key: status for key, status in statuses.items() if key not in own}
    names = {key: card.name for key, card in cards.items()}
    names |= {key: name for key, name in (team.revoked | team.accepted).items() if name}
    if memory.identity.exists():
        statuses[mine := memory.identity.public_key()] = Status.YOU
        names[mine] = memory.person().name
    members = [
        Member(
            key=key,
            name=names.get(key, ""),
            status=status,
            revisions=seen.get(key, 0),
            held=held.get(key, 0),
            last_seen=cards[key].time if key in cards else None,
            behind=0 if status is Status.YOU else cards[key].lacks(seen) if key in cards else None,
        )
        for key, status in statuses.items()
    ]
    return sorted(members, key=lambda m: (list(Status).index(m.status), m.name.casefold(), m.key))
