"""What each key says of an entry's current text."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from memviz.model.entry import Entry
from memviz.model.history import History
from memviz.model.revision import Actor, ActorKind, Kind, Revision
from memviz.model.signing import canonical


@dataclass(frozen=True, slots=True)
class Vote:
    key: str
    confidence: float
    actor: Actor
    time: datetime
    vouched: bool
    """A person wrote or confirmed the text, and so cast no vote as such."""

    @property
    def by_person(self) -> bool:
        return self.actor.kind == ActorKind.HUMAN


def text_hash(entry: Entry) -> str:
    """Whole, since a short one would let two texts be made that share their votes."""
    return hashlib.sha256(canonical({"title": entry.title, "content": entry.content})).hexdigest()


def confidence_of(revision: Revision) -> float | None:
    """None unless it is a vote with a confidence from 0 to 1. Anyone can sign anything."""
    value = revision.fields.get("confidence") if revision.kind == Kind.VOTE else None
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= 1:
        return None
    return float(value)


def cast_on(history: History, entry: Entry) -> list[Revision]:
    """The votes on exactly this text that have not been taken back, oldest first."""
    retracted: set[tuple[str, str]] = set()
    standing = []
    for revision in reversed(history.revisions):
        if revision.kind != Kind.VOTE or (revision.key, revision.id) in retracted:
            continue
        if "retracts" in revision.fields:
            retracted.add((revision.key, str(revision.fields["retracts"])))
        elif confidence_of(revision) is not None:
            standing.append(revision)
    wanted = standing and text_hash(entry)
    return [revision for revision in reversed(standing) if revision.fields.get("text") == wanted]


def standing_votes(history: History, entry: Entry, vouching: list[Revision]) -> tuple[Vote, ...]:
    """One for each key, the most binding last: a person's outranks an agent's, then the later."""
    votes: dict[str, Vote] = {}
    for revision in sorted(
        (*vouching, *cast_on(history, entry)),
        key=lambda revision: (revision.actor.kind == ActorKind.HUMAN, revision.order),
    ):
        confidence = confidence_of(revision)
        votes.pop(revision.key, None)
        votes[revision.key] = Vote(
            revision.key,
            1.0 if confidence is None else confidence,
            revision.actor,
            revision.time,
            vouched=revision.vouches,
        )
    return tuple(votes.values())
