"""Applying a filter to a table of entries without reading each of them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Set

from memviz.model.entry import Entry, EntryId, within_topic
from memviz.model.table import Table
from memviz.model.text import fold
from memviz.recall.filters import Choice, Term, parse_terms, searchable
from memviz.recall.served import Served, entry_of, topic_of

_RUN = re.compile(r"\w+")


def passing(
    entries: Table[EntryId, Served], *, scope: str = "*", words: str = ""
) -> Set[EntryId] | None:
    """The ids of the entries that `select` would choose, or None if nothing narrows the choice."""
    found = None if within_topic("", scope) else _in_topic(entries, scope)
    slow: list[Term] = []
    for term in sorted(parse_terms(words), key=lambda term: term.negated):
        answers = [_look_up(entries, choice, found) for choice in term.choices]
        if any(answer is None for answer in answers):
            slow.append(term)
            continue
        either: set[EntryId] = set().union(*filter(None, answers))
        if term.negated:
            found = (set(entries) if found is None else found) - either
        else:
            found = either if found is None else found & either
    if not slow:
        return found
    left = entries if found is None else found
    return {i for i in left if all(term.test(entries[i]) for term in slow)}


class _Vocabulary:
    """The entries that have each run of letters and digits."""

    def __init__(self) -> None:
        self._using: dict[str, list[EntryId]] = defaultdict(list)
        self._listing = ""
        """Each run, with a space after it. One text is searched far faster than many."""

    def follow(
        self, before: Table[EntryId, Entry], after: Table[EntryId, Entry], keys: Set[EntryId]
    ) -> None:
        added, removed = [], False
        for entry_id in keys:
            old, new = _runs(before.get(entry_id)), _runs(after.get(entry_id))
            for run in old - new:
                self._using[run].remove(entry_id)
                if not self._using[run]:
                    del self._using[run]
                    removed = True
            for run in new - old:
                if run not in self._using:
                    added.append(run)
                self._using[run].append(entry_id)
        kept, runs = ("", list(self._using)) if removed else (self._listing, added)
        self._listing = kept + " ".join([*runs, ""])

    def containing(self, part: str) -> set[EntryId]:
        found: set[EntryId] = set()
        listing, end = self._listing, 0
        while (at := listing.find(part, end)) >= 0:
            end = listing.index(" ", at)
            found.update(self._using[listing[listing.rfind(" ", 0, at) + 1 : end]])
        return found


def _look_up(
    entries: Table[EntryId, Served], choice: Choice, among: Set[EntryId] | None
) -> Set[EntryId] | None:
    """Right about those `among` the entries. None where each has to be tested."""
    match choice.field:
        case "":
            return _saying(entries, choice.value, among)
        case "topic":
            return _in_topic(entries, choice.value)
        case "source":
            folded = fold(choice.value)
            return entries.having(_paths, *[p for p in entries.labels(_paths) if folded in p])
        case "is" | "has":
            return entries.where(choice.test)
    return None


def _saying(
    entries: Table[EntryId, Served], words: str, among: Set[EntryId] | None
) -> Set[EntryId] | None:
    if not (parts := _RUN.findall(folded := fold(words))):
        return None
    with entries.mapped(entry_of).followed(_Vocabulary) as vocabulary:
        found = set.intersection(*map(vocabulary.containing, parts))
    if parts != [folded]:
        found = found if among is None else found & among
        found = {i for i in found if folded in searchable(entries[i].entry)}
    if words in entries:
        found.add(EntryId(words))
    return found


def _in_topic(entries: Table[EntryId, Served], scope: str) -> set[EntryId]:
    topics = (topic for topic in entries.labels(topic_of) if within_topic(topic, scope))
    return entries.having(topic_of, *topics)


def _runs(entry: Entry | None) -> set[str]:
    return set(_RUN.findall(searchable(entry))) if entry else set()


def _paths(served: Served) -> Iterable[str]:
    return map(fold, served.entry.paths)
