"""The filter language, shared by the search box, the command line and agents.

    retry backoff      both words           topic:modules      tag:money      source:app.py
    retry|backoff      either               trust:user         is:stale       since:2w
    -retry             not this word        "a phrase"         until:2025-06-30
    layer:contextual   kind:skill           is:private         has:attachment
    link:ID            link:requires        link:requires:ID

Nothing is a syntax error: whatever is not understood is searched for as text.
"""

import re
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from memviz.model import times
from memviz.model.entry import Entry, Layer, within_topic
from memviz.model.states import Freshness, Standing
from memviz.model.text import fold
from memviz.recall.served import Served

Test = Callable[[Served], bool]

_TERM = re.compile(r'(?:"[^"]*"?|\s*\|\s*|[^\s"|])+')
_CHOICE = re.compile(r'(?:"[^"]*"?|[^"|])+')
_FIELD = re.compile(
    r"(topic|trust|tag|source|is|has|since|until|link|layer|kind):(.*)", re.IGNORECASE | re.DOTALL
)
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_HOURS = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 30, "y": 24 * 365}
_WORDS_AN_OPERATOR = 3

_STATES: dict[str, Test] = {
    "confirmed": lambda served: served.confirmed,
    "unconfirmed": lambda served: not served.confirmed,
    "verified": lambda served: served.verified,
    "person": lambda served: served.standing is Standing.PERSON,
    "personal": lambda served: served.entry.personal,
    "private": lambda served: served.entry.private,
    "pointer": lambda served: bool(served.entry.pointer),
    "withdrawn": lambda served: bool(served.withdrawal),
    "doubted": lambda served: not served.freshness.holds,
    "disputed": lambda served: bool(served.conflicts),
}
_STATES |= {state: partial(lambda s, served: served.freshness is s, state) for state in Freshness}
_POSSESSIONS: dict[str, Test] = {
    "attachment": lambda served: bool(served.entry.attachments),
    "link": lambda served: bool(served.entry.links),
}


class Choice(NamedTuple):
    field: str
    """Empty for words."""
    value: str
    test: Test


class Term(NamedTuple):
    choices: list[Choice]
    negated: bool

    def test(self, served: Served) -> bool:
        return any(choice.test(served) for choice in self.choices) != self.negated


def parse_filter(text: str) -> Test:
    terms = parse_terms(text)
    return lambda served: all(term.test(served) for term in terms)


def parse_terms(text: str) -> list[Term]:
    """An entry must pass them all."""
    return [term for match in _TERM.findall(text) if (term := _term(match.strip())).choices]


def searchable(entry: Entry) -> str:
    """The text in which words are looked for."""
    return _joined(*_wordings(entry))


def is_plain(text: str) -> bool:
    """Whether it could be a task: a sentence, or else words with no filter's syntax among them."""
    terms = [term.strip() for term in _TERM.findall(text)]
    if any((match := _FIELD.fullmatch(t.lstrip("-"))) and match[2] for t in terms):
        return False
    special = sum(bool(re.search(r'^-[^-]|["|]', term)) for term in terms)
    return len(terms) > _WORDS_AN_OPERATOR * special


def _term(text: str) -> Term:
    # Two dashes begin a command-line option, which people do search for.
    negated = text.startswith("-") and not text.startswith("--")
    choices, field = [], ""
    for choice in map(str.strip, _CHOICE.findall(text[negated:])):
        # `is:stale|broken` means `is:stale|is:broken`.
        if match := _FIELD.fullmatch(choice):
            field, choice = match[1].lower(), match[2]
        if value := " ".join(choice.replace('"', "").split()):
            words = f"{field}:{value}" if field else value
            test = _field(field, value)
            choices.append(Choice(field, value, test) if test else Choice("", words, _words(words)))
    return Term(choices, negated)


def _field(field: str, value: str) -> Test | None:
    folded = fold(value)
    match field:
        case "topic":
            return lambda served: within_topic(served.entry.topic, value)
        case "trust":
            return lambda served: folded in served.entry.trust
        case "tag":
            return lambda served: folded in map(fold, served.entry.tags)
        case "source":
            return lambda served: any(folded in fold(path) for path in served.entry.paths)
        case "kind":
            return lambda served: fold(served.entry.kind) == folded
        case "layer" if folded in list(Layer):
            return lambda served: served.entry.layer == folded
        case "is" | "has":
            return (_STATES if field == "is" else _POSSESSIONS).get(folded)
        case "link":
            return _linking(folded)
        case "since" | "until":
            return _changed(field, value)
    return None


def _linking(wanted: str) -> Test:
    return lambda served: any(
        wanted in map(fold, (link.target, link.type, f"{link.type}:{link.target}"))
        for link in served.entry.links
    )


def _changed(field: str, value: str) -> Test | None:
    if not (moment := _moment(value)):
        return None
    if field == "since":
        return lambda served: served.record.updated >= moment
    if _DAY.fullmatch(value):
        return lambda served: served.record.updated - moment < timedelta(days=1)
    return lambda served: served.record.updated <= moment


def _moment(value: str) -> datetime | None:
    if match := re.fullmatch(r"(\d{1,3})([hdwmy])", value.lower()):
        return times.now() - timedelta(hours=int(match[1]) * _HOURS[match[2]])
    try:
        return times.parse_time(value)
    except ValueError:
        return None


def _words(value: str) -> Test:
    folded = fold(value)

    # Only a whole id counts, or a search for a number would find ids at random.
    return lambda served: folded in _kept(*_wordings(served.entry)) or value == served.id


def _wordings(entry: Entry) -> Iterator[str]:
    attached = ((attachment.name, attachment.text) for attachment in entry.attachments)
    return chain([entry.topic], entry.text, *entry.phrasings, *attached, entry.tags, entry.paths)


def _joined(*parts: str) -> str:
    return "\n".join(" ".join(fold(part).split()) for part in parts)


_kept = lru_cache(maxsize=50_000)(_joined)
