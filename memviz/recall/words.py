"""The words of a text, in the form in which they are indexed and compared."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import filterfalse

from Stemmer import Stemmer

from memviz.model.text import fold

_LONGEST = 40
IDEOGRAPHS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_RUN = re.compile(f"([{IDEOGRAPHS}]+)|([^\\W_{IDEOGRAPHS}]+)")
_HUMP = re.compile(r"(?<=[a-z\d])(?=[A-Z][a-z])|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_BRITISH = re.compile(r"(?<=\w{4})is(?=(?:e|e[dsr]|ers|ing|ations?)$)")
_FILLER = """
    a about after all also always am an and any are as at be because been before being both but by
    can cannot could did do does doesn don each every for from had has have he her here him his how
    i if in instead into is isn it its just ll may me might more must my never no nor not now of on
    once one only onto or other our out over per re s same shall she should since so some such t
    than that the their them then there these they this those through to too two under until us use
    used uses using ve very via was we were what when where whether which while who why will with
    without would you your
"""
STOP_WORDS = frozenset(_FILLER.split())


def words(text: str) -> Iterator[str]:
    """The words that carry meaning, in order and without case or accents."""
    return filterfalse(STOP_WORDS.__contains__, all_words(text))


def all_words(text: str) -> Iterator[str]:
    """Names and paths fall into their parts.

    Chinese, Japanese and Korean, which need not mark where a word ends, give every pair of
    neighbouring characters.
    """
    for ideographs, word in _RUN.findall(fold(_HUMP.sub(" ", text))):
        if ideographs:
            yield from (ideographs[at : at + 2] for at in range(max(len(ideographs) - 1, 1)))
        elif len(word) <= _LONGEST:
            yield word


def terms(text: str) -> list[str]:
    """The stems of the words, so that `retries` meets `retrying`."""
    return [stem(word) for word in words(text)]


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer keeps state as it works, so threads cannot share one.
    return str(Stemmer("english", 0).stemWord(_BRITISH.sub("iz", word)))
