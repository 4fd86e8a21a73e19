"""Shortening texts by choosing among their own sentences."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from memviz.recall.tokens import count_tokens, within_tokens
from memviz.recall.words import terms

_BREAK = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")


def extract(texts: Sequence[str], tokens: int) -> str:
    """The sentences that cover most of what the texts keep coming back to, in their order."""
    parts = (part.strip() for text in texts for part in _BREAK.split(text))
    said = {sentence: set(terms(sentence)) for sentence in parts if sentence}
    counts = Counter(term for found in said.values() for term in found)

    def worth(sentence: str) -> float:
        return sum(counts[term] for term in said[sentence]) / math.sqrt(len(said[sentence]) + 1)

    ranked = sorted(said, key=worth, reverse=True)
    chosen, room = set(), tokens
    for sentence in ranked:
        if (cost := count_tokens(f"{sentence} ")) <= room:
            chosen.add(sentence)
            room -= cost
    if not chosen:
        return within_tokens(ranked[0], tokens) if ranked else ""
    return " ".join(sentence for sentence in said if sentence in chosen)
