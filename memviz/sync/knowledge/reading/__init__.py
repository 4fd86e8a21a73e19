"""Finding decision records, and reading them as people really write them."""

from memviz.sync.knowledge.reading.finding import find_records
from memviz.sync.knowledge.reading.markup import as_markdown
from memviz.sync.knowledge.reading.successors import succession
from memviz.sync.knowledge.reading.words import DIGEST
from memviz.sync.knowledge.record import DecisionRecord

__all__ = ["EDITION", "VERSION", "as_markdown", "find_records", "read_record", "succession"]

EDITION = 5
"""Raise it whenever a record may be read differently."""
VERSION = f"{EDITION}-{DIGEST}"
"""Records are cached under it. Raise the number with any change to what this package reads."""


def read_record(path: str, text: str) -> DecisionRecord | None:
    """None for a template, an index or an empty file. Refuses what cannot be read."""
    # Its patterns take longer to compile than a sync with no change takes to run.
    from memviz.sync.knowledge.reading.reader import read

    return read(path, text)
