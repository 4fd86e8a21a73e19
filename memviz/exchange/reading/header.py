"""The frontmatter of other tools' files, which is often only close to YAML."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from memviz.exchange.reading.references import unique
from memviz.model.errors import Refusal
from memviz.model.limits import MAX_LIST_ITEMS
from memviz.store.markdown import parse_document

_KEY = re.compile(r"([A-Za-z_][\w -]{0,40}):(?:\s|$|(?=[*\[\"']))")


@dataclass(frozen=True, slots=True)
class Header:
    lines: range = range(0)
    values: Mapping[str, Any] = field(default_factory=dict)
    """By key in lower case, without spaces, hyphens or underscores."""
    places: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    """The first and last line of each key, counted from 1."""

    def text(self, *keys: str) -> str:
        values = (self.values.get(key) for key in keys)
        return next((v.strip() for v in values if isinstance(v, str) and v.strip()), "")

    def items(self, *keys: str) -> tuple[str, ...]:
        """A list, or items with commas between them. The commas of `*.{js,ts}` divide nothing."""
        found: list[str] = []
        for value in (self.values.get(key) for key in keys):
            if isinstance(value, str):
                value = re.sub(r"(?s)^\[(.*)\]$|^- ", r"\1", value)
                value = re.split(r",(?![^{}]{0,200}\})|\n\s*- ", value)
            for item in value if isinstance(value, list) else ():
                while isinstance(item, list) and item:  # YAML's reading of a bare [[link]].
                    item = item[0]
                if isinstance(item, str):
                    found.append(item.strip().strip("\"'"))
        return unique(item for item in found if item.lower() not in ("null", "~"))


def read_header(lines: Sequence[str]) -> Header:
    """Each key is read by itself, so that one which is not YAML costs only its own quoting."""
    written = [number for number, line in enumerate(lines) if line.strip()]
    if written and lines[written[0]].startswith("# "):
        del written[0]
    if len(written) < 2 or lines[written[0]].strip() != "---":
        return Header()
    start = written[0]
    end = start + 1
    while end < len(lines) and (_KEY.match(lines[end]) or _is_within_a_value(lines[end])):
        end += 1
    keys = [number for number in range(start, end) if _KEY.match(lines[number])]
    if not keys or any(line.strip()[:1] not in "#" for line in lines[start + 1 : keys[0]]):
        return Header()
    if end < len(lines) and lines[end].strip() in ("---", "..."):
        after = end + 1
    else:
        return Header()  # Never closed, so it stays in the text, where nothing is lost.
    if len(keys) > MAX_LIST_ITEMS:
        raise Refusal(f"Its frontmatter is over the limit of {MAX_LIST_ITEMS:,} keys.")
    values, places = {}, {}
    for first, last in zip(keys, [*keys[1:], end], strict=True):
        key, _, rest = "\n".join(lines[first:last]).rstrip().partition(":")
        key = re.sub(r"[\W_]", "", key.lower())
        values[key], places[key] = _value(rest), (first + 1, first + 1 + rest.count("\n"))
    return Header(range(start, after), values, places)


def _is_within_a_value(line: str) -> bool:
    return line.strip() not in ("---", "...") and not line.startswith(("```", "## "))


def _value(written: str) -> Any:
    if re.match(r"\s*\w.* #\w", written):  # To YAML, the end of “see PR #12” is a comment.
        return written.strip()
    try:
        return parse_document(f"---\nkey: {written}\n---").values["key"]
    except (Refusal, KeyError):
        return written.strip()
