"""The rules that say whether two entries clash. They see two texts and nothing else.

`read` cuts a text into sentences, these into tokens, and those into claims. `compare` then looks
for two claims with the same subject that disagree, and failing that for a repetition. `gists`
sums up a reading, so that the few entries worth comparing with it can be found among thousands.
"""

from memviz.review.rules.contradiction import contradiction
from memviz.review.rules.duplicate import duplicate
from memviz.review.rules.finding import Finding
from memviz.review.rules.gist import gists
from memviz.review.rules.lexicon import lexicon_digest
from memviz.review.rules.reading import Reading, read

__all__ = ["compare", "gists", "read", "version"]

_VERSION = 7
"""Raise it when a rule changes, so that what was found under the old ones is thrown away."""


def version() -> str:
    return f"{_VERSION} {lexicon_digest()}"


def compare(one: Reading, other: Reading) -> Finding | None:
    if one.wording == other.wording:
        return duplicate(one, other)
    return contradiction(one, other) or duplicate(one, other)
