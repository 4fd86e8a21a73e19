"""Scoring entries against the clues of a task, and telling a match from a coincidence."""

import heapq
import math
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from memviz.model.entry import Entry, EntryId
from memviz.recall.clues import Clue, Kind, Task
from memviz.recall.match import Match
from memviz.recall.occurrences import Occurrences
from memviz.recall.shapes import names
from memviz.recall.thesaurus import Phrase
from memviz.recall.word_index import fields
from memviz.recall.words import terms

_MOST_MATCHES = 100
_SHORTLIST = 200
"""Entries that are scored exactly, of all that were scored roughly."""
_MOST_READ_FOR_A_NAME = 400
_SIDE_BY_SIDE = 0.4
_BEST_SENTENCE = 2.0
_SAME_NAME = 2.0

_BAR = 0.28
_BAR_PER_TENFOLD = 0.12
_SMALL_STORE = 100
_LEAST_ASKED = 0.5
_UNKNOWN_GUESS = 0.3
# However often an entry repeats a word, it is one word that the two have in common.
_MOST_OF_ONE_WORD = 0.8
# Among many sentences, some short one will share a word with some entry. It takes more than that.
_LEAST_OF_A_SENTENCE = 0.85
_LEAST_OF_A_TECHNICAL_SENTENCE = 0.75
# How far a word that no entry knows suggests another subject. A failure is full of such words.
_FOREIGN = {Kind.FAILURE: 0.5, Kind.OTHER: 1.0, Kind.ASIDE: 2.5}


class _Hit(NamedTuple):
    asked: str
    found: Phrase
    gain: float


def match(
    task: Task, index: Occurrences, among: Container[EntryId], entries: Mapping[EntryId, Entry]
) -> dict[EntryId, Match]:
    """The best of the entries that have a word of the task, or one like it."""
    clues = task.clues
    if not clues and not task.names:
        return {}
    rough = _rough_scores(clues, index)
    by_row = _named(task, index, among, entries, rough)
    named = {entry: shared for row, shared in by_row.items() if (entry := index.entries[row])}
    leading = islice(_leading(np.flatnonzero(rough), rough, index, among), _SHORTLIST)
    shortlist = np.array(sorted({*by_row, *(row for row, _ in leading)}), np.int32)
    hits: dict[EntryId, list[_Hit]] = defaultdict(list)
    for entry_id, hit in _hits(clues, index, shortlist):
        hits[entry_id].append(hit)
    totals = {
        i: sum(_gains(hits[i]).values()) + _SAME_NAME * max(named.get(i, {}).values(), default=0)
        for i in hits.keys() | named.keys()
    }
    best = heapq.nlargest(_MOST_MATCHES, totals, key=lambda i: (i in named, totals[i], i))

    sentences: dict[int, dict[str, Clue]] = defaultdict(dict)
    for term, clue in clues.items():
        for number in clue.sentences:
            sentences[number][term] = clue
    bar = _bar(clues, index, task.kind)
    bars = {
        number: max(
            _bar(some, index, task.kind),
            _LEAST_OF_A_TECHNICAL_SENTENCE if number in task.technical else _LEAST_OF_A_SENTENCE,
        )
        for number, some in sentences.items()
    }

    def judge(entry_id: EntryId) -> Match:
        found, shared = hits[entry_id], sorted(named.get(entry_id, ()))
        # In a long task, words that are said together mean more than words gathered all over.
        by_sentence = defaultdict(list)
        for hit in found:
            for number in clues[hit.asked].sentences:
                by_sentence[number].append(hit)
        whole, parts = _gains(found), {n: _gains(some) for n, some in by_sentence.items()}
        together = max((sum(part.values()) for part in parts.values()), default=0)
        # Any trace shares `py` or `run` with some entry, so on its own it is held to its own bar.
        said = any(not clues[hit.asked].printed for hit in found)
        clears = said and _evidence(whole) >= bar
        clears |= any(_evidence(part) >= bars[n] for n, part in parts.items())
        score = totals[entry_id] + _BEST_SENTENCE * together
        return Match(score, clears or bool(shared), _by_term(whole), shared)

    return {entry_id: judge(entry_id) for entry_id in best}


def _rough_scores(clues: Mapping[str, Clue], index: Occurrences) -> NDArray[np.float64]:
    """By row. Never less than the true score, in which one word answers for only one clue."""
    scores = np.zeros(len(index.entries))
    for term, clue in clues.items():
        best = np.zeros_like(scores)
        for phrase, weight in _weighed_wordings(term, clue, index):
            rows, strengths = index.of(phrase)
            best[rows] = np.maximum(best[rows], weight * strengths)
        scores += best
        for phrase, bonus in _pairs(term, clues, index):
            scores[index.of(phrase).rows] += bonus
    return scores


def _leading(
    rows: NDArray[np.intp],
    scores: NDArray[np.float64],
    index: Occurrences,
    among: Container[EntryId],
) -> Iterator[tuple[int, EntryId]]:
    """Those of some rows that are `among` the entries, the best first."""
    size = _SHORTLIST
    while len(rows):
        order = np.argpartition(-scores[rows], min(size, len(rows) - 1))
        ahead, rows, size = rows[order[:size]], rows[order[size:]], 4 * size
        for row in ahead[np.argsort(-scores[ahead], kind="stable")].tolist():
            if (entry := index.entries[row]) and entry in among:
                yield row, entry


def _named(
    task: Task,
    index: Occurrences,
    among: Container[EntryId],
    entries: Mapping[EntryId, Entry],
    rough: NDArray[np.float64],
) -> dict[int, dict[str, float]]:
    """By row, the task's names that an entry has too, and how rare they are."""

    @cache
    def names_of(entry_id: EntryId) -> set[str]:
        return names("\n".join(fields(entries[entry_id])))

    named: dict[int, dict[str, float]] = defaultdict(dict)
    for name in task.names:
        # The index has only the parts of a name, which prose may have as well.
        if phrase := tuple(terms(name)):
            rows = _leading(index.of(phrase).rows.astype(np.intp), rough, index, among)
            for row, entry_id in islice(rows, _MOST_READ_FOR_A_NAME):
                if name in names_of(entry_id):
                    named[row][name] = index.rarity(phrase)
    return named


def _hits(
    clues: Mapping[str, Clue], index: Occurrences, rows: NDArray[np.int32]
) -> Iterator[tuple[EntryId, _Hit]]:
    for term, clue in clues.items():
        best: dict[EntryId, _Hit] = {}
        for phrase, weight in _weighed_wordings(term, clue, index):
            for entry_id, strength in index.among(phrase, rows).items():
                if entry_id not in best or weight * strength > best[entry_id].gain:
                    best[entry_id] = _Hit(term, phrase, weight * strength)
        yield from best.items()
        for phrase, bonus in _pairs(term, clues, index):
            hit = _Hit(term, phrase, bonus)
            yield from ((entry_id, hit) for entry_id in index.among(phrase, rows))


def _weighed_wordings(term: str, clue: Clue, index: Occurrences) -> Iterator[tuple[Phrase, float]]:
    for phrase, telling in _wordings(term, clue, index).items():
        yield phrase, telling * min(index.rarity((term,)), index.rarity(phrase))


def _pairs(
    term: str, clues: Mapping[str, Clue], index: Occurrences
) -> Iterator[tuple[Phrase, float]]:
    """The term with each that follows it in the task, and the bonus for having the two together."""
    for pair in ((term, follower) for follower in sorted(clues[term].followers)):
        weights = (clues[one].weight * index.rarity((one,)) for one in pair)
        yield pair, _SIDE_BY_SIDE * math.sqrt(math.prod(weights))


def _wordings(term: str, clue: Clue, index: Occurrences) -> dict[Phrase, float]:
    halves = {} if index.count((term,)) else clue.halves()
    return {**clue.others, **halves, (term,): clue.weight}


def _gains(hits: Iterable[_Hit]) -> dict[Phrase, float]:
    """One word of an entry cannot answer for several of the task."""
    gains: dict[Phrase, float] = {}
    for _, found, gain in hits:
        gains[found] = max(gain, gains.get(found, 0))
    return gains


def _by_term(gains: Mapping[Phrase, float]) -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    for phrase, gain in gains.items():
        for term in phrase:
            shares[term] += gain / len(phrase)
    return dict(shares)


def _evidence(gains: Mapping[Phrase, float]) -> float:
    return sum(min(gain, _MOST_OF_ONE_WORD) for gain in _by_term(gains).values())


def _bar(clues: Mapping[str, Clue], index: Occurrences, kind: Kind) -> float:
    """What the luckiest entry might share with these words, were they about something else.

    It rises with their number, with the size of the store, and with the share of them that no
    entry knows. The larger the store, the more it means that a word is foreign to it.
    """
    asked = foreign = 0.0
    for term, clue in clues.items():
        weight = clue.weight * index.rarity((term,))
        if not any(map(index.count, _wordings(term, clue, index))):
            weight *= _UNKNOWN_GUESS if clue.guessed else 1
            foreign += 0 if clue.printed else _FOREIGN[kind] * weight
        asked += weight
    # A task of vague words alone is not thereby easy to satisfy.
    asked = max(asked, _LEAST_ASKED * max((index.rarity((term,)) for term in clues), default=1))
    size = math.log10(1 + index.size / _SMALL_STORE)
    luck = (_BAR + _BAR_PER_TENFOLD * size) * math.log(1 + asked)
    return luck * (1 + (1 + size) * foreign / asked)
