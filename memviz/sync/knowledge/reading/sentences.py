"""Blocks of Markdown as whole sentences, and as many of those as fit in a summary."""

import re
from collections.abc import Iterator
from itertools import takewhile

from memviz.model.text import shorten
from memviz.sync.knowledge.reading.fields import split_label
from memviz.sync.knowledge.reading.inline import unlinked, unstruck
from memviz.sync.knowledge.reading.outline import MAX_BLOCK, Block, Kind

MAX_SUMMARY = 300

OPTION = re.compile(r"(?i)\b(?:option|alternative|approach|solution) #?(\d|(?-i:[A-H]))\b")
_SENTENCE_END = re.compile(
    r"`[^`]{1,400}+`|(?i:\b(?:e\.g|i\.e|vs|etc|cf|approx|incl|no|z\.b)\.)|(?:^|(?<=: ))\d{1,2}\."
    r"|(?P<end>[.!?][\"”')*_]{0,3}\s(?![a-z])|[。！？])"
)
_ARGUMENT = re.compile(r"(?:Good|Bad|Neutral), because")
_LEFT_OUT = " …"


def fit(text: str) -> str:
    return joined(split(unlinked(unstruck(text[:MAX_BLOCK]))))


def sentences_of(blocks: list[Block]) -> Iterator[str]:
    """A sentence that leads into a list or into code takes that in."""
    at, blocks = 0, list(_without_unticked(blocks))
    while at < len(blocks):
        block, at = blocks[at], at + 1
        if block.kind in (Kind.CODE, Kind.ROW) or _ARGUMENT.match(block.text):
            continue
        field = split_label(block.text)
        # "We considered two options:" and "Option A: queues" are prose, though they have a colon.
        role = field.role if field and not re.match(r"(?i)we |option \w\b", field.label) else None
        if role in ("status", "metadata", "tags", "context", "aside", "example"):
            at += len(_items(blocks[at:], block))
            continue
        sentences = split(_prose(block))
        if sentences and sentences[-1].rstrip("*_").endswith((":", "：", " because")):
            items = _items(blocks[at:], block)
            sentences[-1] = _completed(sentences[-1], items or blocks[at : at + 1])
            at += len(items)
        yield from map(_closed, sentences)


def split(text: str) -> list[str]:
    ends = [found.end() for found in _SENTENCE_END.finditer(text) if found["end"]]
    parts = (text[a:b].strip() for a, b in zip([0, *ends], [*ends, len(text)], strict=True))
    return [part for part in parts if any(map(str.isalnum, part))]


def joined(sentences: list[str]) -> str:
    taken: list[str] = []
    for sentence in sentences:
        if taken and len(" ".join([*taken, sentence])) > MAX_SUMMARY:
            # "We decided as follows:" says nothing alone, so what follows is cut, not dropped.
            taken += [sentence] * all(map(_leads_on, taken))
            break
        if taken and sentence.endswith(f":{_LEFT_OUT}"):
            break
        taken.append(sentence)
    while len(taken) > 1 and _leads_on(taken[-1]):
        taken.pop()
    text = shorten(" ".join(taken), MAX_SUMMARY)
    return text + "`" * (text.count("`") % 2) + "**" * (re.sub("`[^`]*`", "", text).count("**") % 2)


def _without_unticked(blocks: list[Block]) -> Iterator[Block]:
    """Beside a ticked box, an empty one is an option that was not taken. So is all below it."""
    chooses = any(block.kind is Kind.ITEM and block.text[:3].lower() == "[x]" for block in blocks)
    margin = None
    for block in blocks:
        if margin is None or block.indent <= margin:
            unticked = chooses and block.kind is Kind.ITEM and block.text.startswith("[ ]")
            margin = block.indent if unticked else None
        if margin is None:
            yield block


def _leads_on(sentence: str) -> bool:
    return sentence.rstrip("*").endswith((":", ",", "："))


def _items(following: list[Block], lead: Block) -> list[Block]:
    margin = lead.indent if lead.kind is Kind.ITEM else -1
    return list(takewhile(lambda item: item.kind is Kind.ITEM and item.indent > margin, following))


def _completed(lead: str, following: list[Block]) -> str:
    if not following or following[0].kind is Kind.PARAGRAPH:
        return lead
    first = following[0]
    if first.kind is Kind.CODE and len(first.lines) == 1 and 0 < len(first.text) <= 100:
        return f"{lead} `{first.text.replace('`', '')}`"
    outermost = [i for i in following if i.kind is Kind.ITEM and i.indent <= first.indent]
    text = ""
    for item in outermost:
        part = "".join(split(_prose(item))[:1]).rstrip(".,;:")
        if text and len(lead) + len(text) + len(part) + 6 > MAX_SUMMARY:
            return f"{lead} {text};{_LEFT_OUT}"
        text = "; ".join(filter(None, (text, part)))
    return f"{lead} {text}" if text else lead + _LEFT_OUT


def _prose(block: Block) -> str:
    return unlinked(unstruck(re.sub(r"^\[(?:[ xX]|!\w+)\]", "", block.text)))


def _closed(sentence: str) -> str:
    return sentence if sentence.rstrip("*_\"”')")[-1:] in ".!?:;,…。！？：" else f"{sentence}."
