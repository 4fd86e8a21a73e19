"""What an entry may hold. The same rules meet an agent's arguments, a file and a pack."""

import re

from memviz.model.entry import Attachment, Entry
from memviz.model.errors import Refusal
from memviz.model.kinds import is_core
from memviz.model.text import one_line

MAX_CONTENT_BYTES = 64 * 1024
MAX_TITLE_CHARACTERS = 200
MAX_NAME_CHARACTERS = 200
MAX_PATH_CHARACTERS = 1000
MAX_LIST_ITEMS = 1000
MAX_ENTRIES = 250_000
MAX_FILE_BYTES = 100 * 1024 * 1024
MAX_ATTACHMENT_BYTES = 5 * 1024 * 1024
MAX_ATTACHMENT_TEXT = 2000
MAX_ATTACHMENTS = 20
MAX_MERGED_ATTACHMENTS = 200
"""Merging adds lists up, and what comes of it must still be an entry that can be written."""

NOT_IN_FILE_NAMES = re.compile(
    r'[/\\:*?"<>|\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]'
    r"|[. ]\Z|^ |^(?=(?:con|prn|aux|nul|com\d|lpt\d) *(?:\.|\Z))",
    re.IGNORECASE,
)
"""What makes a name a path or a device on some system, or disguises its ending."""

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def check_entry(entry: Entry) -> None:
    """Raise a `Refusal` that names the first thing wrong with the entry."""
    _check_text("title", entry.title, MAX_TITLE_CHARACTERS)
    if entry.title != one_line(entry.title):
        raise Refusal("The title has a line break, or space at an end. Keep it to one line.")
    _check_text("content", entry.content, None)
    if (size := len(entry.content.encode())) > MAX_CONTENT_BYTES:
        raise Refusal(
            f"The content is {size:,} bytes, over the limit of 64 KB an entry. "
            "Split it into several entries."
        )
    check_topic(entry.topic)
    _check_name("id", entry.id)
    _check_name("kind", entry.kind)
    if entry.lifetime and is_core(entry):
        raise Refusal("A core entry does not end. Make it persistent, or give it another kind.")
    _check_fraction("confidence", entry.confidence)
    _check_fraction("importance", entry.importance)
    for name, items in ("tags", entry.tags), ("sources", entry.sources), ("links", entry.links):
        check_count(name, len(items))
    for tag in entry.tags:
        _check_name("tag", tag)
    for source in entry.sources:
        check_path(source.path)
    for link in entry.links:
        _check_name("link target", link.target)
        _check_name("link type", link.type)
        _check_fraction("link weight", link.weight)
    check_attachment_count(len(entry.attachments), MAX_MERGED_ATTACHMENTS)
    for attachment in entry.attachments:
        check_attachment(attachment)


def check_count(what: str, number: int) -> None:
    if number > MAX_LIST_ITEMS:
        raise Refusal(f"There are {number:,} {what}; the limit is {MAX_LIST_ITEMS:,}.")


def check_attachment_count(number: int, limit: int) -> None:
    if number > limit:
        raise Refusal(f"That makes {number:,} attachments; the limit is {limit} an entry.")


def check_attachment_size(name: str, size: int) -> None:
    if not 0 <= size <= MAX_ATTACHMENT_BYTES:
        raise Refusal(
            f"“{name}” is {size:,} bytes; the limit is {MAX_ATTACHMENT_BYTES // 2**20} MB an "
            "attachment. Keep it in the repository, and cite it as a source."
        )


def check_attachment(attachment: Attachment) -> None:
    name = attachment.name
    _check_name("attachment's name", name)
    if NOT_IN_FILE_NAMES.search(name):
        raise Refusal(f"The attachment's name {name!r} is not a plain file name.")
    if not re.fullmatch("[0-9a-f]{64}", attachment.digest):
        raise Refusal(f"The digest of “{name}” is not a SHA-256.")
    check_attachment_size(name, attachment.size)
    if attachment.text:
        _check_text(f"caption of “{name}”", attachment.text, MAX_ATTACHMENT_TEXT)


def check_topic(topic: str) -> None:
    _check_name("topic", topic)
    if "\\" in topic or any(part.strip() in ("", ".", "..", "*") for part in topic.split("/")):
        raise Refusal(
            f"“{topic}” is not a topic. Use a name such as conventions or modules/payments."
        )


def check_path(path: str) -> None:
    _check_name("source path", path, MAX_PATH_CHARACTERS)


def _check_name(what: str, name: str, limit: int = MAX_NAME_CHARACTERS) -> None:
    _check_text(what, name, limit)
    if _CONTROL.search(name):
        raise Refusal(f"The {what} {name!r} holds a line break or control character. Remove it.")


def _check_text(what: str, text: str, limit: int | None) -> None:
    if not text.strip():
        raise Refusal(f"The {what} is empty. Give it some text.")
    if limit and len(text) > limit:
        raise Refusal(f"The {what} has {len(text):,} characters; the limit is {limit}. Shorten it.")
    if _SURROGATE.search(text):
        raise Refusal(f"The {what} is not valid Unicode. Give it as UTF-8.")


def _check_fraction(what: str, value: float) -> None:
    if not 0 <= value <= 1:
        raise Refusal(f"The {what} is {value:g}. It must be from 0 to 1.")
