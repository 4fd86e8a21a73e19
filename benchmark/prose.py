"""What generated entries say, and what is asked of them."""

import re
from random import Random

from benchmark import words
from benchmark.sources import Unit

# N is a noun, V a verb, A an adjective and X a name. Each is drawn anew where it stands.
_TITLES = (
    "How to {V} the {A} {N} {N}",
    "{X} {N} and its {N}",
    "Why we {V} each {N} in {X}",
    "{A} {N} {N} in {X}",
    "{V} the {N} before the {X} {N}",
    "The {N} behind a {X} {N}",
    "{N} {N} after {X} {N}",
    "When {X} meets the {A} {N}",
)
_ABOUT_CODE = (
    "`{function}` is where we {V} the {N} {N} for {X}.",
    "`{constant}` is {value}, which bounds the {A} {N} of a {N}.",
    "Call `{function}` to {V} any {A} {N}; it stops at `{constant}`, now {value}.",
    "The {N} {N} goes through `{function}` on its way to {X}.",
    "With `{constant}` at {value}, {X} can {V} a whole {N} at once.",
    "The {A} {N} of a {N} reaches `{function}` by way of the {X} {N}.",
)
_SENTENCES = (
    "We {V} the {A} {N} first, because {X} reads the {N} {N} straight afterwards.",
    "If the {N} is {A}, {V} its {N} and let the {N} catch up.",
    "The {X} team asked for this after the {N} {N} went missing from a {A} {N}.",
    "Remember to {V} the {N} whenever a {N} changes its {N}.",
    "Each {N} keeps a {A} copy of the {N}, keyed by {N}.",
    "A {A} {N} looks like a {N} problem, though the cause is usually the {X} {N}.",
    "This replaced the {N} {N}, which was too slow to {V} under {X}.",
    "Tests for it {V} a {A} {N} and compare the {N} with the {N}.",
    "Avoid touching the {N} while {X} holds the {A} {N}.",
    "In staging, the {N} comes from {X} and carries an extra {N}.",
    "Support sees this as a {A} {N} on the {N} page.",
    "It takes a {N}, a {N} and the {N} of the {A} {N}.",
    "Ask whoever owns {X} before you {V} that {N}.",
    "The order matters: {V} the {N}, {V} the {N}, then {V} the {N}.",
    "Older {N} rows have a {A} {N}, left over from {X}.",
    "One {N} can belong to several of them, so {V} by {N} and {N}.",
)
_TASKS = (
    "{V} the {A} {N} in the {N} {N}",
    "Fix the {N} that breaks when we {V} a {N}",
    "Add a {N} to the {X} {N}",
    "Why is the {N} {N} {A}?",
)
_QUERIES = ("{N}", "{X}", "{N} {N}", "{V} {N}", "{A} {N}", "{X} {N} {N}")
_DRAWS = {"N": words.noun, "V": words.verb, "A": words.adjective, "X": words.name}


def title(chance: Random) -> str:
    return _fill(chance, _TITLES).capitalize()


def content(chance: Random, unit: Unit | None) -> str:
    count = chance.choices((1, 2, 3, 4, 8), (25, 35, 25, 12, 3))[0]
    sentences = [_fill(chance, (form,)) for form in chance.sample(_SENTENCES, count)]
    if unit:
        known = {"function": unit.function, "constant": unit.constant, "value": unit.value}
        sentences.insert(0, _fill(chance, _ABOUT_CODE).format(**known))
    return " ".join(sentences)


def query(chance: Random) -> str:
    return _fill(chance, _QUERIES)


def task(chance: Random) -> str:
    return _fill(chance, _TASKS)


def _fill(chance: Random, forms: tuple[str, ...]) -> str:
    return re.sub(r"{([NVAX])}", lambda slot: _DRAWS[slot[1]](chance), chance.choice(forms))
