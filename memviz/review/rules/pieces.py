"""A sentence cut into words, names and punctuation, before any of them is understood."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from memviz.model.text import fold
from memviz.recall.words import IDEOGRAPHS

_QUOTED = re.compile(r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”|(?<!\w)'([^'\n]+)'(?!\w)")
_WORD = rf"[^\W{IDEOGRAPHS}]+"
_PIECE = re.compile(
    rf"""
      [{IDEOGRAPHS}]+
    | \d{{1,3}} (?:,\d{{3}})+ (?!\w)
    | (?: --?(?=[^\W\d]) | -(?=\d) | ~?\.{{0,2}}/ | [.@$] )?  # a flag, a sign, a path or a sigil
      {_WORD} (?: (?: ::|://|/\.|[-./:@'’] ) {_WORD} )*
      (?: \+\+ | \#(?!\w) )?  # C++ and C#
    | [,;:()=%—–<>≤≥] | (?<=\ )-(?=\ )
    """,
    re.VERBOSE,
)
_CONTRACTION = re.compile(r"['’](\w+)$")
_COMPOUND = re.compile(r"(?:\d+|[^\W\d_]+)(?:-[^\W\d_]+)+")


class Piece(NamedTuple):
    text: str
    word: str
    """The text without case or accents."""
    start: int
    end: int
    quoted: bool = False


def pieces(text: str, start: int, end: int) -> Iterator[Piece]:
    for quote in _QUOTED.finditer(text, start, end):
        yield from _prose(text, start, quote.start())
        for found in _PIECE.finditer(text, *quote.span(quote.lastindex or 0)):
            placeholder = text[found.start() - 1] in "<{"
            if not placeholder and found[0] not in ",;:()%—–<>-":
                yield Piece(found[0], fold(found[0]), *found.span(), quoted=True)
        start = quote.end()
    yield from _prose(text, start, end)


def _prose(text: str, start: int, end: int) -> Iterator[Piece]:
    for found in _PIECE.finditer(text, start, end):
        written, at = found[0], found.start()
        if written.isalnum():
            yield Piece(written, fold(written), at, found.end())
        elif contraction := _CONTRACTION.search(written):
            written = (
                "not" if contraction[1].lower() in ("t", "ts") else written[: contraction.start()]
            )
            yield Piece(written, fold(written), *found.span())
        elif _COMPOUND.fullmatch(written):
            for part in written.split("-"):
                yield Piece(part, fold(part), at, at + len(part))
                at += len(part) + 1
        else:
            yield Piece(written, fold(written), *found.span())
