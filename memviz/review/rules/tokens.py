"""What the pieces of a sentence mean: words, names, amounts, and the cues that join them."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from memviz.recall.words import STOP_WORDS, words
from memviz.review.rules.amounts import BARE, Amount, read_amount
from memviz.review.rules.finding import Span
from memviz.review.rules.lexicon import Family, lexicon
from memviz.review.rules.pieces import Piece, pieces

_LIGHT = 0.25
_NAME = 1.5
_WORDS_KEPT = 10_000
_PUNCTUATION = {",": "comma", "(": "open", ")": "close", ";": "joint", ":": "colon"}
_PUNCTUATION |= dict.fromkeys("—–-", "colon") | {"and": "and", "or": "or"}
_ARTICLES = ("a", "an", "the", "always", "never", "not", "now", "only")
_PREPOSITIONS = frozenset(
    {"at", "by", "for", "from", "in", "of", "on", "per", "through", "to", "under", "via", "with"}
)
_CODE_LIKE = re.compile(r"[\W\d_]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_COPULAS = ("is", "are", "be", "stay", "stays", "remain", "remains", "left")
_UNDONE = re.compile(r"un(?!der|i[tf])([a-z]{3,}ed)")


class Kind(Enum):
    WORD = auto()
    NAME = auto()
    AMOUNT = auto()
    CUE = auto()


@dataclass(slots=True, eq=False)
class Token:
    kind: Kind
    key: str
    span: Span
    weight: float = 0
    """How much it says about the subject."""
    families: tuple[Family, ...] = ()
    amount: Amount | None = None
    parts: frozenset[str] = frozenset()
    """The keys of the words that it is made of."""
    preposition: str = ""
    """The one that governs its phrase."""
    quoted: bool = False
    glued: bool = False
    """Whether it follows the token before with no word between."""
    transitive: bool = False
    """Whether an article follows, which makes it a verb."""
    answers: str = ""
    """The stems before it, if it stands where an answer does: after `is`, say, or `stored in`."""

    @property
    def strong(self) -> bool:
        return self.weight >= 1

    def cues(self, *keys: str) -> bool:
        return self.kind is Kind.CUE and self.key in keys


def tokens(text: str, start: int, end: int, *, heading: bool = False) -> list[Token]:
    """In a heading, a capital letter does not make a name."""
    return _Tokeniser(list(pieces(text, start, end)), heading).tokens()


@lru_cache(_WORDS_KEPT)
def _parts(text: str) -> tuple[str, ...]:
    return tuple(words(text))


class _Tokeniser:
    def __init__(self, cut: list[Piece], heading: bool) -> None:
        self._known = lexicon()
        self._pieces = cut
        self._words = [piece.word for piece in cut]
        self._stems = list(map(self._known.stem, self._words))
        self._heading = heading

    def tokens(self) -> list[Token]:
        found: list[Token] = []
        at, preposition, glued = 0, "", False
        while at < len(self._pieces):
            length, meant = self._read(at)
            for token in meant:
                token.preposition, token.glued = preposition, glued
                token.quoted = self._pieces[at].quoted
                token.transitive = self._words[at + length : at + length + 1] in (["a"], ["the"])
                token.answers = self._question(at)
                found.append(token)
            glued = bool(meant) and meant[-1].kind is not Kind.CUE
            at += length
            if (word := self._words[at - 1]) in _PREPOSITIONS:
                preposition = word
            elif not glued and word not in _ARTICLES:
                preposition = ""
        return found

    def _read(self, at: int) -> tuple[int, list[Token]]:
        """The longest reading wins, and the earliest of those that are as long."""
        best: tuple[int, list[Token]] = 0, []
        for reader in (self._cue, self._negative, self._rival, self._amount, self._concept):
            if (reading := reader(at)) and reading[0] > best[0]:
                best = reading
        return best if best[0] else (1, self._plain(at))

    def _cue(self, at: int) -> tuple[int, list[Token]] | None:
        if self._pieces[at].quoted or (at and self._pieces[at].text == "None"):
            return None
        if cue := _PUNCTUATION.get(self._words[at]):
            return 1, [Token(Kind.CUE, cue, self._span(at))]
        if match := self._known.cues.match(self._words, at):
            length, cue = match
            return length, [] if cue == "filler" else [Token(Kind.CUE, cue, self._span(at, length))]
        return None

    def _negative(self, at: int) -> tuple[int, list[Token]] | None:
        """Reads "is unsigned" as "is not signed"."""
        if not at or self._words[at - 1] not in _COPULAS or self._pieces[at].quoted:
            return None
        if match := self._known.negatives.match(self._words, at):
            length, key = match
        elif undone := _UNDONE.fullmatch(self._words[at]):
            length, key = 1, self._known.key(undone[1])
        else:
            return None
        span = self._span(at, length)
        return length, [Token(Kind.CUE, "denial", span), Token(Kind.WORD, key, span, 1)]

    def _rival(self, at: int) -> tuple[int, list[Token]] | None:
        if not (match := self._known.rivals.match(self._words, at)):
            return None
        length, (key, spelling) = match
        piece = self._pieces[at]
        if not (spelling.islower() or piece.quoted or piece.text.startswith(spelling)):
            return None
        families = tuple(self._known.families[key])
        parts = frozenset(map(self._known.key, spelling.split()) if length > 1 else ())
        span = self._span(at, length)
        return length, [Token(Kind.WORD, key, span, self._weight(key), families, parts=parts)]

    def _amount(self, at: int) -> tuple[int, list[Token]] | None:
        if not (match := read_amount(self._words, at)):
            return None
        length, amount = match
        span = self._span(at, length)
        if amount.dimension == BARE:
            if self._words[at] == "one" and not self._counts(at):
                return None
            if self._is_a_label(at):
                return length, [Token(Kind.NAME, self._words[at], span, _NAME)]
        return length, [Token(Kind.AMOUNT, str(amount.value), span, amount=amount)]

    def _is_a_label(self, at: int) -> bool:
        """Whether the number tells one thing from the next, as in "step 2"."""
        return at > 0 and self._stems[at - 1] in self._known.labels and not self._counts(at, "s")

    def _counts(self, at: int, ending: str = "") -> bool:
        """Whether the number stands before the thing that it counts."""
        word = "".join(self._words[at + 1 : at + 2])
        after_a_label = at < 2 or self._words[at - 2] in _ARTICLES + tuple(_PREPOSITIONS)
        plain = word.isalpha() and word not in STOP_WORDS and word.endswith(ending)
        return plain and not (ending and after_a_label)

    def _concept(self, at: int) -> tuple[int, list[Token]] | None:
        if self._pieces[at].quoted or not (match := self._known.concepts.match(self._stems, at)):
            return None
        length, key = match
        return length, [Token(Kind.WORD, key, self._span(at, length), self._weight(key))]

    def _plain(self, at: int) -> list[Token]:
        piece, span = self._pieces[at], self._span(at)
        parts = _parts(piece.text)
        if not piece.quoted and (piece.word in STOP_WORDS or not parts):
            # A lone capital is a name, as in plan A, unless it opens the sentence.
            lone = at and len(piece.text) == 1 and piece.text.isupper() and piece.text != "I"
            return [Token(Kind.NAME, piece.word, span, _NAME)] if lone else []
        if piece.word == "=":
            return []
        if _CODE_LIKE.search(piece.text):
            keys = frozenset(map(self._known.key, parts))
            return [Token(Kind.NAME, piece.word.removeprefix("./"), span, _NAME, parts=keys)]
        if len(parts) > 1:
            return [Token(Kind.WORD, pair, span, 1) for pair in parts]
        key = self._known.key(piece.word)
        if piece.quoted or (at and piece.text[0].isupper() and not self._heading):
            return [Token(Kind.NAME, key, span, 1)]
        return [Token(Kind.WORD, key, span, 1)]

    def _question(self, at: int) -> str:
        while at and self._words[at - 1] in _ARTICLES:
            at -= 1
        for start in at - 2, at - 1:
            if start >= 0 and (lead := " ".join(self._stems[start:at])) in self._known.settles:
                return lead
        return ""

    def _weight(self, key: str) -> float:
        return _LIGHT if key in self._known.light else 1

    def _span(self, at: int, length: int = 1) -> Span:
        return self._pieces[at].start, self._pieces[at + length - 1].end
