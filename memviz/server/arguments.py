"""Checking an agent's arguments, and saying what is wrong without repeating them."""

from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from memviz.model.errors import Refusal
from memviz.model.limits import check_count
from memviz.model.secrets import redact
from memviz.model.text import shorten
from memviz.store.secrets import find_secret, strings_in

_NEVER_KEPT = ("context", "filter")
"""A task may well quote a secret. These are searched for, and neither stored nor echoed."""
_MOST_FAULTS = 5
_LONGEST_FILTER = 10_000


def screen(arguments: Mapping[str, Any], known: Collection[str]) -> None:
    """Some clients add arguments of their own, so only a near miss is taken for a mistake."""
    check_count("arguments", len(arguments))
    if isinstance(words := arguments.get("filter"), str) and len(words) > _LONGEST_FILTER:
        raise Refusal(
            f"The filter has {len(words):,} characters; the limit is {_LONGEST_FILTER:,}. "
            "Give a long text to memory_context."
        )
    for name in known:
        if name not in _NEVER_KEPT and (kind := find_secret(strings_in(arguments.get(name)))):
            raise Refusal(
                f"The argument {name} holds {kind}, so nothing was done. Leave the value out, and "
                "say where it is kept instead."
            )
    absent = {_plain(name): name for name in known if name not in arguments}
    for name in arguments.keys() - set(known):
        for meant in get_close_matches(_plain(name[:40]), absent, n=1, cutoff=0.85):
            raise Refusal(
                f"There is no argument {name}, so nothing was done. Did you mean {absent[meant]}?"
            )


def ignored(arguments: Mapping[str, Any], known: Collection[str]) -> str | None:
    """A warning about the arguments that had no effect."""
    names = [shorten(redact(name), 30) for name in arguments if name not in known]
    if not (names and known):
        return None
    return f"Ignored: {', '.join(names[:_MOST_FAULTS])}. This tool takes {', '.join(known)}."


def explain(error: ValidationError) -> str:
    """Pydantic's own message quotes the values, which may be huge or secret."""
    faults = [
        f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
        for fault in error.errors()[:_MOST_FAULTS]
    ]
    return " ".join(["Nothing was done.", *faults])


def compact(schema: Mapping[str, Any]) -> dict[str, Any]:
    """The schema without what costs tokens and tells a model nothing."""
    properties = {}
    for name, field in schema["properties"].items():
        choices = [choice for choice in field.get("anyOf", ()) if choice["type"] != "null"]
        merged = {**field, **next(iter(choices), {})}
        properties[name] = {
            key: value
            for key, value in merged.items()
            if key not in ("title", "anyOf") and value not in (None, "")
        }
    required = {"required": schema["required"]} if schema.get("required") else {}
    return {"type": "object", "properties": properties, **required}


def _plain(name: str) -> str:
    return name.replace("_", "").lower()
