"""General knowledge of English and of software, loaded from `resources/lexicon`."""

import hashlib
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Generic, TypeVar

from memviz.bundled import RESOURCES
from memviz.recall.words import stem

T = TypeVar("T")
Measure = tuple[str, float]
"""What is measured, and how much of its base unit."""

_KEYS_KEPT = 50_000
_FOLDER = RESOURCES / "lexicon"


@dataclass(frozen=True, slots=True)
class Family:
    """Things of which a statement can mean only one."""

    name: str
    kind: str
    """One of `tools`, `choices` and `opposites`."""
    job: frozenset[str]


class Phrases(Generic[T]):
    def __init__(self) -> None:
        self._meanings: dict[tuple[str, ...], T] = {}
        self._longest: dict[str, int] = {}

    def add(self, words: Sequence[str], meaning: T) -> None:
        self._meanings.setdefault(tuple(words), meaning)
        self._longest[words[0]] = max(len(words), self._longest.get(words[0], 0))

    def match(self, words: Sequence[str], at: int) -> tuple[int, T] | None:
        """The length and the meaning of the longest phrase that begins at `at`."""
        if not (longest := self._longest.get(words[at])):
            return None
        for length in range(min(longest, len(words) - at), 0, -1):
            if (phrase := tuple(words[at : at + length])) in self._meanings:
                return length, self._meanings[phrase]
        return None


class Lexicon:
    """A key is the one form in which the rules see all the spellings and synonyms of a thing."""

    def __init__(self) -> None:
        grammar, synonyms, units = _load("grammar"), _load("synonyms"), _load("units")
        self._unstemmed = frozenset(_items(synonyms["unstemmed"]))
        self.stem = lru_cache(_KEYS_KEPT)(self._stem)
        self.concepts: Phrases[str] = Phrases()
        """By stems: the key."""
        for group in synonyms["groups"].splitlines():
            self._learn(group)
        self.broader: dict[str, set[str]] = defaultdict(set)
        """By key: the keys of the things that it is a kind of."""
        for general, kinds in synonyms["kinds"].items():
            for kind in _items(kinds):
                self.broader[self._learn(kind)].add(self._key(general))
        self.negatives: Phrases[str] = Phrases()
        """By words: the key of what they deny."""
        for denied, phrases in synonyms["negatives"].items():
            for phrase in _items(phrases):
                self.negatives.add(phrase.split(), self._key(denied))
        self.light = frozenset(map(self._learn, _items(grammar["light"])))
        self.attributes = frozenset(map(self._key, _items(grammar["attributes"])))
        self.labels = self._stemmed(grammar["labels"])
        self.selects = self._stemmed(grammar["selects"])
        self.settles = self._stemmed(grammar["settles"]) | self.selects
        scopes = _load("scopes")
        self.cases = self._learn_scopes(scopes["cases"])
        self.scopes = self.cases | self._learn_scopes(scopes["aspects"])

        self.cues: Phrases[str] = Phrases()
        for cue, phrases in grammar["cues"].items():
            for phrase in _items(phrases):
                self.cues.add(phrase.split(), cue)

        self.numbers: dict[str, int] = units["numbers"]
        self.multipliers: dict[str, float] = units["multipliers"]
        self.units = dict(_measures(units["units"]))
        self.amounts: Phrases[Measure] = Phrases()
        for phrase, measure in _measures(units["phrases"]):
            self.amounts.add(phrase.split(), measure)

        self.rivals: Phrases[tuple[str, str]] = Phrases()
        """By words in lower case: the key, and the spelling as the lexicon has it."""
        self.families: dict[str, list[Family]] = defaultdict(list)
        self._learn_rivals(_load("rivals"))
        self.key = lru_cache(_KEYS_KEPT)(self._key)

    def _stem(self, word: str) -> str:
        for form in (word, word.removesuffix("s")):
            if form in self._unstemmed:
                return form
        return stem(word) if word.isalpha() else word

    def _key(self, phrase: str) -> str:
        stems = self._stems(phrase)
        length, key = self.concepts.match(stems, 0) or (0, "")
        return key if length == len(stems) else " ".join(stems)

    def _stems(self, phrase: str) -> tuple[str, ...]:
        return tuple(map(self.stem, phrase.lower().split()))

    def _stemmed(self, phrases: str) -> frozenset[str]:
        return frozenset(" ".join(self._stems(phrase)) for phrase in _items(phrases))

    def _learn(self, group: str) -> str:
        spellings = _items(group, "|")
        key = self._key(spellings[0])
        for spelling in spellings:
            self.concepts.add(self._stems(spelling), key)
        return key

    def _learn_scopes(self, lists: dict[str, str]) -> dict[str, str]:
        return {
            self._learn(member): scope
            for scope, members in lists.items()
            for member in _items(members)
        }

    def _learn_rivals(self, data: dict[str, Any]) -> None:
        for kind in ("tools", "choices"):
            for name, table in data[kind].items():
                job = frozenset(map(self._key, _items(table["job"])))
                self._learn_family(Family(name, kind, job), _items(table["rivals"]))
        for pair in data["opposites"]["pairs"].splitlines():
            self._learn_family(Family(pair, "opposites", frozenset()), _items(pair, "/"))

    def _learn_family(self, family: Family, members: list[str]) -> None:
        for member in members:
            spellings = _items(member, "|")
            key = self._key(spellings[0])
            self.families[key].append(family)
            for spelling in spellings:
                for form in (spelling, f"{spelling}s"):
                    self.rivals.add(form.lower().split(), (key, spelling))


@cache
def lexicon() -> Lexicon:
    return Lexicon()


@cache
def lexicon_digest() -> str:
    files = sorted(_FOLDER.glob("*.toml"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:12]


def _load(name: str) -> dict[str, Any]:
    return tomllib.loads((_FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def _items(text: str, separator: str = ",") -> list[str]:
    return [item.strip() for item in text.split(separator)]


def _measures(tables: dict[str, dict[str, float]]) -> Iterator[tuple[str, Measure]]:
    for dimension, table in tables.items():
        for spellings, size in table.items():
            for spelling in _items(spellings, "|"):
                yield spelling, (dimension, size)
