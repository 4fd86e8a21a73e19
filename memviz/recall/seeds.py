"""Where activation starts, and how far an entry deserves what reaches it."""

import heapq
from collections.abc import Mapping

from memviz.model.entry import DEFAULT_IMPORTANCE, Entry, EntryId
from memviz.recall.matching import Match
from memviz.recall.postings import fields
from memviz.recall.served import Served
from memviz.recall.spreading import Activation
from memviz.recall.words import stem, words

_MOST_WORDS_NAMED = 3


def seeds_from(
    matches: Mapping[EntryId, Match], entries: Mapping[EntryId, Served], top: float = 1
) -> dict[EntryId, Activation]:
    """The best match starts at `top`. There are none if every match may be a coincidence."""
    if not any(match.convincing for match in matches.values()):
        return {}
    best = max(match.score for match in matches.values())
    return {
        i: Activation(top * match.score / best, _mentions(entries[i].entry, match))
        for i, match in matches.items()
    }


def merit(served: Served) -> float:
    """Near 1. It settles close calls: a doubted entry that fits the task is still worth seeing."""
    # Confidence starts from trust, and has already paid for age and staleness.
    believed = 0.8 + 0.2 * served.confidence
    importance = 1 + 0.2 * (served.entry.importance - DEFAULT_IMPORTANCE)
    backing = (1.05 if served.confirmed else 1) * (1.1 if served.verified else 1)
    return believed * importance * backing * (0.95 if served.disputed else 1)


def _mentions(entry: Entry, match: Match) -> str:
    if match.names:
        return f"Mentions {', '.join(match.names[:_MOST_WORDS_NAMED])}"
    telling = heapq.nlargest(_MOST_WORDS_NAMED, match.terms, key=match.terms.__getitem__)
    written: dict[str, str] = {}
    for word in words("\n".join(fields(entry))):
        if stem(word) in telling:
            written.setdefault(stem(word), word)
    return f"Mentions {', '.join(written.values())}"
