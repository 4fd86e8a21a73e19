"""Markdown as HTML for a Qt text view. It never holds an image, or the text's own tags."""

import re
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from memviz.gui.syntax import fenced_html

_TICK = re.compile(r"\[([ xX])\]\s")


def as_html(text: str) -> str:
    markup = _MARKDOWN.render(text).replace("\n</code></pre>", "</code></pre>")
    # The entry's title is the largest text here, so its own headings all get one modest size.
    return re.sub(r"<(/?)h[1-6]>", r"<\1h4>", markup)


def _tick_tasks(state: StateCore) -> None:
    """Qt draws a box in place of the bullet for an item of these classes."""
    tokens = state.tokens
    for item, paragraph, line in zip(tokens, tokens[1:], tokens[2:], strict=False):
        begins_item = (item.type, paragraph.type) == ("list_item_open", "paragraph_open")
        if begins_item and (tick := _TICK.match(line.content)):
            item.attrSet("class", "unchecked" if tick[1] == " " else "checked")
            line.content = line.content[tick.end() :]


def _name_images(state: StateCore) -> None:
    for token in state.tokens:
        if token.children:
            token.children = list(_without_images(token.children))


def _without_images(tokens: Sequence[Token]) -> Iterator[Token]:
    """Each image is named, with a link to it unless it is the text of a link already."""
    linked = False
    for token in tokens:
        if token.type in ("link_open", "link_close"):
            linked = token.type == "link_open"
        if token.type != "image":
            yield token
            continue
        source = str(token.attrs["src"])
        file = "" if source.startswith("data:") else unquote(source.rpartition("/")[2])
        name = token.content.strip() or file
        words = Token("text", "", 0, content=f"[Image: {name}]" if name else "[Image]")
        if linked or not file:
            yield words
        else:
            yield Token("link_open", "a", 1, attrs={"href": source})
            yield from (words, Token("link_close", "a", -1))


_MARKDOWN = MarkdownIt("commonmark", {"html": False, "highlight": fenced_html})
_MARKDOWN.enable(["table", "strikethrough"])
_MARKDOWN.core.ruler.before("inline", "tasks", _tick_tasks)
_MARKDOWN.core.ruler.push("images", _name_images)
