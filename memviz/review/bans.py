"""Entries that say to use what an accepted record's constraints forbid."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from memviz.model.entry import Entry, EntryId
from memviz.model.table import Table
from memviz.review import rules
from memviz.review.rules.finding import Span

_USING = re.compile(
    r"(?i)\b(us(e|es|ed|ing)|stor(e|es|ed)|runs?|installs?|imports?|prefer|depends?|built|lives?)\b"
)
_LEAVING = re.compile(r"(?i)\b(from|off|replac\w+|remov\w+|drop\w*)\W+$")


def breaches(entries: Table[EntryId, Entry]) -> Iterator[tuple[EntryId, EntryId, str, Span]]:
    """The record's pointer, the entry, the forbidden thing, and where the entry names it."""
    banning = {
        name.casefold(): entry.id
        for entry in entries.pick(entries.where(_bans))
        for name in _bans(entry)
    }
    if not banning:
        return
    for entry_id, found in sorted(entries.mapped(_use_of(frozenset(banning))).items()):
        if record := banning.get(found[0].casefold()):
            yield record, entry_id, found[0], found.span()


def _bans(entry: Entry) -> Sequence[str]:
    return entry.pointer.bans if entry.pointer and entry.pointer.binding else ()


@cache
def _use_of(banned: frozenset[str]) -> Callable[[Entry], re.Match[str] | None]:
    names = "|".join(map(re.escape, sorted(banned, key=len, reverse=True)))
    named = re.compile(rf"(?i)(?<![\w-])({names})(?![\w-])")
    return lambda entry: None if entry.pointer else _used(entry, named)


def _used(entry: Entry, named: re.Pattern[str]) -> re.Match[str] | None:
    text = entry.content
    if not named.search(text):
        return None
    for claim in rules.read(*entry.text).claims:
        # A claim's span begins after a verb as common as “use”.
        start, end = max(text.rfind(stop, 0, claim.span[0]) for stop in ".;\n") + 1, claim.span[1]
        if claim.usable and not claim.denied and _USING.search(text, start, end):
            for found in named.finditer(text, start, end):
                stated = any(t.span[0] <= found.start() < t.span[1] for t in claim.stated)
                if stated and not _LEAVING.search(text[start : found.start()]):
                    return found
    return None
