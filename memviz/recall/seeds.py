"""Where activation starts, and how far an entry deserves what reaches it."""

import heapq
import math
from collections.abc import Mapping
from dataclasses import dataclass

from memviz.model.entry import DEFAULT_IMPORTANCE, Entry, EntryId
from memviz.recall.match import Match
from memviz.recall.served import Served
from memviz.recall.spreading import Activation
from memviz.recall.word_index import fields
from memviz.recall.words import stem, words

_MOST_WORDS_NAMED = 3

_WORD_SHARE = 0.03
# Cosines lie close together. A seed that is this far behind the best starts at 1/e of it.
_FALL = 0.2
_MOST_BY_MEANING = 30
# The more entries there are, the nearer one of them comes to any text by luck.
_LEAST_COSINE = 0.26
_COSINE_PER_TENFOLD = 0.07
_SMALL_STORE = 100
_UNRELATED = 0.15


def seeds_from(
    matches: Mapping[EntryId, Match], entries: Mapping[EntryId, Served], top: float = 1
) -> dict[EntryId, Activation]:
    """The best match starts at `top`. There are none if every match may be a coincidence."""
    if not any(match.convincing for match in matches.values()):
        return {}
    best = max(match.score for match in matches.values())
    return {
        i: Activation(top * match.score / best, _Mention(entries[i].entry, match))
        for i, match in matches.items()
    }


def seeds_with_meaning(
    matches: Mapping[EntryId, Match],
    cosines: Mapping[EntryId, float],
    entries: Mapping[EntryId, Served],
) -> dict[EntryId, Activation]:
    """By cosine and a little by words. Either can show that the task is not off the topic."""
    bar = _LEAST_COSINE + _COSINE_PER_TENFOLD * math.log10(1 + len(entries) / _SMALL_STORE)
    convincing = [i for i, match in matches.items() if match.convincing]
    if not convincing and all(cosines[i] < bar for i in entries):
        return {}
    scores = {
        i: cosines[i] + (_WORD_SHARE * matches[i].score if i in matches else 0)
        for i in entries
        if i in matches or cosines[i] >= _UNRELATED
    }
    leading = heapq.nlargest(_MOST_BY_MEANING, scores, key=lambda i: (scores[i], i))
    seeds = {
        i: Activation(
            math.exp((scores[i] - scores[leading[0]]) / _FALL),
            _Mention(entries[i].entry, matches[i]) if i in convincing else "Close in meaning",
        )
        for i in {*leading, *convincing}
    }
    # A model makes little of a name from code, so an entry that shares one keeps its place.
    for i, seed in seeds_from(matches, entries).items():
        if matches[i].names and seed.level > seeds[i].level:
            seeds[i] = seed
    return seeds


def merit(served: Served) -> float:
    """Near 1. It settles close calls: a doubted entry that fits the task is still worth seeing."""
    # Confidence starts from trust, and has already paid for age and staleness.
    believed = 0.8 + 0.2 * served.confidence
    importance = 1 + 0.2 * (served.entry.importance - DEFAULT_IMPORTANCE)
    backing = (1.05 if served.confirmed else 1) * (1.1 if served.verified else 1)
    return believed * importance * backing * (0.95 if served.disputed else 1)


@dataclass(frozen=True, slots=True)
class _Mention:
    entry: Entry
    match: Match

    def __str__(self) -> str:
        names, terms = self.match.names, self.match.terms
        if names:
            return f"Mentions {', '.join(names[:_MOST_WORDS_NAMED])}"
        telling = heapq.nlargest(_MOST_WORDS_NAMED, terms, key=terms.__getitem__)
        written: dict[str, str] = {}
        for word in words("\n".join(fields(self.entry))):
            if stem(word) in telling:
                written.setdefault(stem(word), word)
        return f"Mentions {', '.join(written.values())}"
