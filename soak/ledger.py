"""What was acknowledged, and whether it is still there.

Every text that is written carries a mark of its own. A *slot* is an entry with one writer, so its
served mark may never go back. The entries that everyone writes to merge or conflict, so of those
only history must hold every mark.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

_MARK = re.compile(r"\bmark_([a-z0-9]+)_(\d+)_")


@dataclass(frozen=True)
class Mark:
    slot: str
    number: int

    def __str__(self) -> str:
        return f"mark_{self.slot}_{self.number}_"


def marks_in(text: str) -> set[Mark]:
    return {Mark(slot, int(number)) for slot, number in _MARK.findall(text)}


@dataclass
class Ledger:
    marks: dict[Mark, str] = field(default_factory=dict)
    """Each with who wrote it, and how."""
    revisions: set[str] = field(default_factory=set)
    """Those of verdicts, which have no text to mark."""
    deleted: set[str] = field(default_factory=set)
    """Entries that nobody restores."""
    newest: dict[str, int] = field(default_factory=dict)
    _issued: Counter[str] = field(default_factory=Counter)

    def mark(self, slot: str) -> Mark:
        self._issued[slot] += 1
        return Mark(slot, self._issued[slot])

    def acknowledge(self, mark: Mark, writer: str, *, served: bool) -> None:
        self.marks[mark] = writer
        if served:
            self.newest[mark.slot] = mark.number

    def missing_from(self, history: str) -> list[str]:
        held, ids = marks_in(history), set(re.findall(r'"id":"([0-9a-f]{96})"', history))
        return [
            *(
                f"{m} by {writer} is not in history"
                for m, writer in self.marks.items()
                if m not in held
            ),
            *(f"revision {one[:16]} is not in history" for one in sorted(self.revisions - ids)),
        ]

    def back_among(self, live: Iterable[str]) -> list[str]:
        return [f"{one} was deleted, but is served" for one in self.deleted.intersection(live)]


def behind(newest: dict[str, int], texts: Iterable[str]) -> list[str]:
    """A later mark will do: its write may have landed just before its writer was killed."""
    served: dict[str, int] = {}
    for mark in marks_in("\n".join(texts)):
        served[mark.slot] = max(mark.number, served.get(mark.slot, 0))
    return [
        f"{Mark(slot, number)} was acknowledged, but {served.get(slot, 'none')} is served"
        for slot, number in newest.items()
        if served.get(slot, 0) < number
    ]


def history_text(root: Path) -> str:
    """Straight from the packs, so that no index or cache can stand in for them."""
    return "".join(pack.read_text() for pack in root.glob(".memory/**/history/*/*.jsonl"))
