"""Markdown files with YAML frontmatter, read so that nothing in them is reinterpreted or lost."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml
from frontmatter.default_handlers import YAMLHandler

from memviz.disk import unix_lines
from memviz.model.errors import Refusal
from memviz.model.text import fenced_lines

COMMENTS = "#"
"""The key under which a file's comment lines are kept."""

_HANDLER = YAMLHandler()
# The base loader keeps `no`, `0123` and `12:30` as the text that was typed.
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_YAML_BREAK = re.compile("[\n\x85\u2028\u2029]")
_MARKERS = tuple(map(re.compile, ("<{7}( |$)", "={7}$", ">{7}( |$)")))
_MAX_DEPTH = 50
_MAX_TOKENS = 50_000
"""Twice what an entry has when each of its lists is full."""
_MAX_LOOSE_KEYS = 1000


class Malformed(Refusal):
    """Frontmatter that is not closed, or is not YAML."""


@dataclass(frozen=True, slots=True)
class Document:
    body: str
    values: Mapping[str, Any] = field(default_factory=dict)
    """Strings, and lists and mappings of them."""
    typed: Mapping[str, str] = field(default_factory=dict)
    """The lines of each key as they were typed, and the comments under `COMMENTS`."""


def parse_document(text: str) -> Document:
    """Refuses frontmatter that is broken, naming the line."""
    start = tidy_body(text)
    if not _HANDLER.detect(start):
        return Document(start)
    try:
        front, body = _HANDLER.split(start)
    except ValueError as error:
        raise Malformed("Its frontmatter has no closing --- line. Add one.") from error
    front = front.lstrip("\n")
    if count_conflicts(front):
        raise Refusal("Its frontmatter holds git's conflict markers. Keep one side.")
    try:
        tokens = list(_checked(yaml.scan(front, Loader=_LOADER)))
        values = _HANDLER.load(front, Loader=_LOADER) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "context_mark", None) or getattr(error, "problem_mark", None)
        where = f" near line {mark.line + 2}" if mark else ""
        reason = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise Malformed(f"Its frontmatter is not valid YAML{where}: {reason}.") from error
    if not isinstance(values, dict):
        # Prose between two horizontal rules.
        return Document(start)
    return Document(tidy_body(body), values, _as_typed(front, values, tokens))


def parse_leniently(text: str) -> Document:
    """For notes that are not ours to mend, where a model often wrote something close to YAML.

    Unclosed frontmatter ends at a blank line, and a value that is not YAML is taken as text.
    """
    try:
        return parse_document(text)
    except Malformed:
        rest = tidy_body(text).partition("\n")[2]
        end = re.search(r"(?m)^-{3,}\s*$", rest) or re.search(r"\n\s*\n", rest)
        before, *parts = re.split(r"(?m)^([\w-]+):", rest[: end.start()] if end else rest)
        if not end or before.strip() or count_conflicts(rest) or len(parts) > 2 * _MAX_LOOSE_KEYS:
            raise
    values: dict[str, Any] = {}
    for key, value in zip(parts[::2], parts[1::2], strict=True):
        try:
            values[key] = parse_document(f"---\n{key}:{value}\n---").values[key]
        except (Malformed, KeyError):
            values[key] = value.strip()
    return Document(tidy_body(rest[end.end() :]), values, as_yaml_lines(values))


def format_document(values: Mapping[str, object], typed: Mapping[str, str], body: str) -> str:
    ours = _HANDLER.export(dict(values), sort_keys=False, default_flow_style=None, width=10**6)
    theirs = (typed[key] for key in sorted(typed))
    return "\n".join(["---", ours, *theirs, "---", "", unix_lines(body), ""])


def as_yaml_lines(values: Mapping[str, object]) -> dict[str, str]:
    return {key: _HANDLER.export({key: value}) for key, value in values.items()}


def tidy_body(text: str) -> str:
    """Without the blank lines at either end, which editors add and remove as they please."""
    return re.sub(r"\A\s*\n", "", unix_lines(text)).rstrip()


def same_body(one: str, other: str) -> bool:
    """Whether two texts differ only in ways that saving a file can make them differ."""

    def lines(text: str) -> list[str]:
        return [line.rstrip() for line in tidy_body(text).split("\n")]

    return one == other or lines(one) == lines(other)


def count_conflicts(body: str) -> int:
    """How many of git's conflict blocks a text holds, apart from those quoted as code."""
    if "<<<<<<<" not in body:
        return 0
    found = 0
    for line, fenced in fenced_lines(unix_lines(body)):
        found += bool(not fenced and _MARKERS[found % 3].match(line))
    return found // 3


def first_heading(body: str) -> tuple[str | None, str]:
    """The heading that a text starts with, if any, and the rest of the text."""
    if not (match := re.match(r"#{1,6}[ \t]+(\S.*)\n?", body)):
        return None, body
    # A pattern for the closing hashes would take quadratic time on a long run of spaces.
    heading = match[1].rstrip(" \t")
    if (unclosed := heading.rstrip("#")).endswith((" ", "\t")):
        heading = unclosed.rstrip(" \t")
    return heading, tidy_body(body[match.end() :])


def _checked(tokens: Iterable[Any]) -> Iterator[Any]:
    """As they are scanned, so that the rest of what is refused costs nothing."""
    depth = 0
    for number, token in enumerate(tokens):
        name = type(token).__name__
        depth += name.endswith(("MappingStartToken", "SequenceStartToken"))
        depth -= name.endswith("EndToken")
        if name == "AliasToken":
            line = token.start_mark.line + 2
            raise Refusal(
                f"Line {line} uses a YAML alias, which is not allowed. Write the value out."
            )
        if depth > _MAX_DEPTH:
            raise Refusal(f"Its frontmatter is nested more than {_MAX_DEPTH} levels deep.")
        if number == _MAX_TOKENS:
            raise Refusal(
                f"Its frontmatter is over the limit of {_MAX_TOKENS:,} keys, values and signs."
            )
        yield token


def _as_typed(front: str, values: dict[str, Any], tokens: list[Any]) -> dict[str, str]:
    root: Any = yaml.compose(front, Loader=_LOADER)
    lines = _YAML_BREAK.split(front)
    keys = [key for key, _ in root.value] if values else []
    starts = [key.start_mark.line for key in keys]
    names = [key.value for key in keys]
    if repeated := next((name for name, times in Counter(names).items() if times > 1), None):
        raise Refusal(f"Its frontmatter has the key “{repeated}” twice. Keep one.")

    comments = _cut_comments(lines, tokens)
    # Kept with the last key, the end of the YAML document would cut off any key written after it.
    lines = ["" if line.rstrip() == "..." else line for line in lines]
    if values and (root.flow_style or root.start_mark.column):
        # These lines would not be valid beside ours.
        typed = as_yaml_lines(values)
    else:
        ends = [*starts[1:], len(lines)]
        typed = {
            name: "\n".join(lines[start:end]).rstrip()
            for name, start, end in zip(names, starts, ends, strict=False)
        }
    return {**typed, COMMENTS: "\n".join(comments)} if comments else typed


def _cut_comments(lines: list[str], tokens: list[Any]) -> list[str]:
    """Remove the comments from `lines` and return them. A comment is what no token covers."""
    covered = [0] * (len(lines) + 2)
    for token in tokens:
        start, end = token.start_mark, token.end_mark
        for number in range(start.line, end.line):
            covered[number] = len(lines[number])
        if (start.line, start.column) != (end.line, end.column):
            covered[end.line] = max(covered[end.line], end.column)
    comments = []
    for number, line in enumerate(lines):
        if (rest := line[covered[number] :].strip()).startswith("#"):
            comments.append(rest)
            lines[number] = line[: covered[number]]
    return comments
