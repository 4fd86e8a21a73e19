"""Numbers with their units, read so that `half an hour`, `30 min` and `1800s` are equal."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from memviz.review.rules.lexicon import lexicon

BARE = "number"

_NUMBER = re.compile(r"(\$?)(-?\d[\d,_]{0,20}(?:\.\d{1,9})?)([a-z]*)")
_VERSION = re.compile(r"v?(\d{1,9}(?:\.\d{1,9})*)(?:\.x)?")
_CLOCK = re.compile(r"(\d\d?)(?::(\d\d))?([ap]m)?")
_FIRST_OF_A_NUMBER = "0123456789$-v"
_ONE = ("a", "an")
_LEADS_TO_A_SPAN = ("after", "for", "within", "of", "is", "to", "than", "last", "lasts")


@dataclass(frozen=True, slots=True)
class Amount:
    dimension: str
    value: tuple[float, ...]
    """One number, or the parts of a version."""

    def agrees_with(self, other: "Amount") -> bool:
        """Version 3.12 agrees with 3.12.1."""
        return self.comparable(other) and all(
            own == theirs for own, theirs in zip(self.value, other.value, strict=False)
        )

    def comparable(self, other: "Amount") -> bool:
        dimensions = {self.dimension, other.dimension}
        return len(dimensions) == 1 or dimensions in ({BARE, "count"}, {BARE, "width"})


def read_amount(words: Sequence[str], at: int) -> tuple[int, Amount] | None:
    """The amount that begins at this word, and the number of words that it takes."""
    known = lexicon()
    if phrase := known.amounts.match(words, at):
        length, (dimension, size) = phrase
        return length, Amount(dimension, (size,))
    word = words[at]
    if not (word[0] in _FIRST_OF_A_NUMBER or word in known.numbers or word in _ONE):
        return None
    following = [*words[at + 1 : at + 4], "", "", ""]
    if word in _ONE and at and words[at - 1] in _LEADS_TO_A_SPAN:
        dimension, size = known.units.get(following[0], ("", 0))
        return (2, Amount(dimension, (size,))) if dimension == "time" else None
    if word in known.numbers:
        value = known.numbers[word]
        if value >= 20 and 0 < (ones := known.numbers.get(following[0], 0)) < 10:
            return _measured(value + ones, following[1:], 2)
        return _measured(value, following, 1)
    if word[0] in _FIRST_OF_A_NUMBER:
        return _clock(word, following[0]) or _digits(word, following)
    return None


def _clock(word: str, following: str) -> tuple[int, Amount] | None:
    apart = following in ("am", "pm")
    clock = _CLOCK.fullmatch(word + following if apart else word)
    if not clock or not (clock[2] or clock[3]):
        return None
    hour = int(clock[1]) % 12 + 12 * (clock[3] == "pm") if clock[3] else int(clock[1])
    return 1 + apart, Amount("clock", (hour * 60 + int(clock[2] or 0),))


def _digits(word: str, following: Sequence[str]) -> tuple[int, Amount] | None:
    version = _VERSION.fullmatch(word)
    if number := _NUMBER.fullmatch(word):
        value = float(re.sub("[,_]", "", number[2]))
        if attached := "usd" if number[1] else number[3]:
            length, amount = _measured(value, [attached, *following], 0)
            return (length, amount) if length else None
        length, amount = _measured(value, following, 1)
        # With no unit, 3.10 is more likely a version than a fraction, and is not 3.1.
        if length > 1 or not version or word.startswith("0."):
            return length, amount
    return (1, Amount(BARE, tuple(map(float, version[1].split("."))))) if version else None


def _measured(value: float, following: Sequence[str], length: int) -> tuple[int, Amount]:
    known = lexicon()
    unit = following[0]
    if unit in known.multipliers:
        value, unit, length = value * known.multipliers[unit], following[1], length + 1
    if measure := known.units.get(unit) or known.units.get(unit.removesuffix("s")):
        return length + 1, Amount(measure[0], (round(value * measure[1], 9),))
    return length, Amount(BARE, (value,))
