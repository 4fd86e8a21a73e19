"""Where an imported entry came from."""

from dataclasses import dataclass, field
from typing import Any

from memviz.model.text import short_hash

WITHHELD = "withheld_wording"
"""In an entry that was imported and then made private: the note that must not be imported again."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Imported:
    file: str
    """From the top of the repository, or else absolute. Empty for what bootstrap worked out."""
    format: str
    section: str = ""
    """The part of the file that holds it, such as its headings or an entity's name."""
    lines: tuple[int, int] | None = None
    """The first and the last, counted from 1."""
    wording: str
    """A digest of the title and content as they were last read."""
    applies_to: tuple[str, ...] = ()
    """Files, folders and globs. Unlike a source, a change there casts no doubt."""
    unknown: dict[str, Any] = field(default_factory=dict, compare=False)
    """Fields that a later version of memviz wrote."""

    def is_worded(self, text: tuple[str, str]) -> bool:
        return short_hash(text) == self.wording
