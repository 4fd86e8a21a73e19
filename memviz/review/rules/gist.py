"""What is enough to know of two entries to tell that the rules need not read them together."""

from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum, auto
from typing import NamedTuple
from zlib import crc32

from memviz.review.rules.claims import Claim
from memviz.review.rules.reading import Reading
from memviz.review.rules.stances import uses
from memviz.review.rules.tokens import Token
from memviz.review.rules.values import answers


class Ground(IntEnum):
    """On what a text could clash with another. A new rule needs one that covers it."""

    REPETITION = auto()
    AMOUNT = auto()
    RIVAL = auto()
    ANSWER = auto()
    ORDER = auto()
    FOR = auto()
    AGAINST = auto()
    USE = auto()
    BAN = auto()

    @property
    def opposite(self) -> "Ground":
        """The one that the other text must have."""
        return _OPPOSITES.get(self, self)


_OPPOSITES = {Ground.FOR: Ground.AGAINST, Ground.USE: Ground.BAN}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}


class Gist(NamedTuple):
    ground: Ground
    keys: Sequence[int]
    """Checksums of what it speaks of, sorted."""
    verdict: int = 0
    """A checksum of what it says of that. Two with the same agree, unless it is zero."""


def gists(entry: Reading) -> list[Gist]:
    said = {entry.wording, *(token.key for token in entry.body.tokens)}
    found = {Gist(Ground.REPETITION, _checksums(said))}
    for claim in (claim for claim in entry.claims if claim.usable):
        subjects = [claim.stated + claim.rejected]
        if entry.short and claim is entry.claims[0]:
            # The title may be all that says what it is about.
            subjects.append(subjects[0] + entry.title.tokens)
        for keys in filter(None, map(_subject, subjects)):
            found.update(Gist(ground, keys, verdict) for ground, verdict in _grounds(claim))
        if entry.short:
            found.update(_bans_and_uses(claim))
    return sorted(found)


def _grounds(claim: Claim) -> Iterator[tuple[Ground, int]]:
    disputable = {Ground.AMOUNT: [token for token in claim.stated if token.amount]}
    if claim.denied or claim.rejected or claim.cued("lack"):
        yield Ground.AGAINST, 0
    if not claim.denied:
        yield Ground.FOR, 0
        disputable[Ground.RIVAL] = [token for token in claim.stated if token.families]
        disputable[Ground.ANSWER] = answers(claim)
        if claim.sequence:
            yield Ground.ORDER, _checksum(repr([sorted(half) for half in claim.sequence]))
    for ground, tokens in disputable.items():
        if tokens:
            yield ground, _checksum(repr(sorted({token.key for token in tokens})))


def _bans_and_uses(claim: Claim) -> list[Gist]:
    """These need only name the same thing, however much else the use speaks of."""
    if not claim.denied:
        return [Gist(Ground.USE, _checksums([token.key])) for token in uses(claim)]
    banned = [token.key for token in claim.stated if token.strong]
    return [Gist(Ground.BAN, _checksums(banned))] if len(banned) == 1 else []


def _subject(tokens: list[Token]) -> tuple[int, ...]:
    """Rivals count as one, so that "use pnpm" is near to "use Yarn"."""
    telling = (token for token in tokens if token.strong)
    return _checksums(f"#{t.families[0].name}" if t.families else t.key for t in telling)


def _checksums(keys: Iterable[str]) -> tuple[int, ...]:
    return tuple(sorted(set(map(_checksum, keys))))


def _checksum(text: str) -> int:
    return crc32(text.encode(errors="replace"))
