"""Colours for code, from the theme's own."""

import html
from collections.abc import Iterator
from functools import lru_cache

from pygments import token
from pygments.lexer import Lexer, RegexLexer
from pygments.lexers import find_lexer_class_by_name, find_lexer_class_for_filename
from pygments.util import ClassNotFound

from memviz.gui.theme import theme

_MOST_CHARACTERS = 40_000
"""Lexing runs on the GUI thread, so more than this stays plain."""

_INKS = (
    (token.Comment, "dim"),
    (token.String.Doc, "dim"),
    (token.Keyword.Constant, "stale"),
    (token.Keyword, "conflict"),
    (token.Operator.Word, "conflict"),
    (token.String, "fresh"),
    (token.Number, "stale"),
    (token.Name.Function, "drifted"),
    (token.Name.Class, "drifted"),
    (token.Name.Decorator, "drifted"),
    (token.Name.Tag, "drifted"),
    (token.Name.Attribute, "drifted"),
    (token.Generic.Heading, "drifted"),
    (token.Generic.Inserted, "fresh"),
    (token.Generic.Deleted, "broken"),
)


class _Markdown(RegexLexer):
    """Every decision record needs one, and Pygments' own loads eleven other modules of lexers."""

    tokens = {  # noqa: RUF012
        "root": [
            (r"^#{1,6} .*", token.Generic.Heading),
            (r"^```(?s:.*?)^```|`[^`\n]+`", token.String),
            (r"[^`\n]+|`|\n", token.Text),
        ]
    }


def colours_of(code: str, path: str) -> list[str | None]:
    """The colour of each character of some code from the file at `path`."""
    runs = _runs(code, _lexer_for_file(path))
    return [colour for text, colour in runs for _ in text]


def fenced_html(code: str, language: str, attributes: str) -> str:
    return "".join(
        f'<span style="color: {colour}">{html.escape(text)}</span>' if colour else html.escape(text)
        for text, colour in _runs(code.removesuffix("\n"), _lexer_named(language))
    )


def _runs(code: str, lexer: type[Lexer] | None) -> Iterator[tuple[str, str | None]]:
    """The whole of `code`, in order, even where a lexer drops or adds characters."""
    colours, at = theme().colours, 0
    if lexer and len(code) <= _MOST_CHARACTERS:
        for start, kind, text in lexer().get_tokens_unprocessed(f"{code}\n"):
            ink = next((name for family, name in _INKS if kind[: len(family)] == family), None)
            if ink and start >= at:
                yield code[at:start], None
                at = start + len(text)
                yield code[start:at], theme().ink(getattr(colours, ink))
    yield code[at:], None


@lru_cache(maxsize=256)
def _lexer_for_file(path: str) -> type[Lexer] | None:
    return _Markdown if path.endswith((".md", ".markdown")) else find_lexer_class_for_filename(path)


@lru_cache(maxsize=256)
def _lexer_named(language: str) -> type[Lexer] | None:
    try:
        return find_lexer_class_by_name(language)
    except ClassNotFound:
        return None
