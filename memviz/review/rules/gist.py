"""What is enough to know of two entries to tell that the rules need not read them together."""

from collections.abc import Iterable, Iterator
from enum import IntEnum, auto
from typing import NamedTuple
from zlib import crc32

from memviz.review.rules.claims import Claim
from memviz.review.rules.reading import Reading
from memviz.review.rules.tokens import Token
from memviz.review.rules.values import may_answer


class Ground(IntEnum):
    """On what a text could clash with another. A new rule needs one that covers it."""

    REPETITION = auto()
    AMOUNT = auto()
    RIVAL = auto()
    ANSWER = auto()
    ORDER = auto()
    FOR = auto()
    AGAINST = auto()

    @property
    def opposite(self) -> "Ground":
        """The one that the other text must have."""
        return {Ground.FOR: Ground.AGAINST, Ground.AGAINST: Ground.FOR}.get(self, self)


class Gist(NamedTuple):
    ground: Ground
    keys: tuple[int, ...]
    """Checksums of what it speaks of, sorted."""


def gists(entry: Reading) -> list[Gist]:
    said = {entry.wording, *(token.key for token in entry.body.tokens)}
    found = {Gist(Ground.REPETITION, _checksums(said))}
    for claim in entry.claims:
        subjects = [claim.stated + claim.rejected]
        if entry.short and claim is entry.claims[0]:
            # The title may be all that says what it is about.
            subjects.append(subjects[0] + entry.title.tokens)
        for keys in filter(None, map(_subject, subjects)) if claim.usable else ():
            found.update(Gist(ground, keys) for ground in _grounds(claim))
    return sorted(found)


def _grounds(claim: Claim) -> Iterator[Ground]:
    if any(token.amount for token in claim.stated):
        yield Ground.AMOUNT
    if claim.denied or claim.rejected or claim.cued("lack"):
        yield Ground.AGAINST
    if claim.denied:
        return
    yield Ground.FOR
    if any(token.families for token in claim.stated):
        yield Ground.RIVAL
    if may_answer(claim):
        yield Ground.ANSWER
    if claim.sequence:
        yield Ground.ORDER


def _subject(tokens: list[Token]) -> tuple[int, ...]:
    """Rivals count as one, so that "use pnpm" is near to "use Yarn"."""
    telling = (token for token in tokens if token.strong)
    return _checksums(f"#{t.families[0].name}" if t.families else t.key for t in telling)


def _checksums(keys: Iterable[str]) -> tuple[int, ...]:
    return tuple(sorted({crc32(key.encode(errors="replace")) for key in keys}))
