"""The screen that keeps credentials out of the store. It names their kind, never their value."""

from collections.abc import Iterator, Mapping

from memviz.model.attached import attached_bytes
from memviz.model.entry import Entry
from memviz.model.errors import Refusal
from memviz.model.revision import Kind, Revision
from memviz.model.secrets import find_secret, secrets_in
from memviz.store.attached_text import text_in

__all__ = [
    "SecretFound",
    "find_secret",
    "screen_attachment",
    "screen_entry",
    "screen_file",
    "secret_in_revision",
    "strings_in",
]


class SecretFound(Refusal):
    """Something was not stored, because of a credential in it."""


def screen_entry(entry: Entry) -> None:
    """Refuse an entry with a secret in any field. Evidence is cleaned where it is gathered."""
    for field, text in _fields(entry):
        if kind := find_secret(text):
            raise SecretFound(
                f"The {field} holds {kind}, and secrets are never stored. "
                "Take it out, and say where it is kept instead, such as the name of a variable."
            )


def screen_file(path: str, text: str) -> None:
    """Refuse a file with a secret in its name or its text."""
    if kind := find_secret(path):
        raise SecretFound(f"Its name holds {kind}, so it is kept out of history. Rename it.")
    if secret := next(secrets_in(text), None):
        line = text.count("\n", 0, secret.start) + 1
        raise SecretFound(
            f"Line {line} holds {secret.kind}, so the file is kept out of history. Take it out."
        )


def screen_attachment(name: str, text: str) -> None:
    if kind := find_secret(name):
        raise SecretFound(f"A file's name holds {kind}, and secrets are never stored. Rename it.")
    if secret := next(secrets_in(text), None):
        line = text.count("\n", 0, secret.start) + 1
        raise SecretFound(
            f"Line {line} of “{name}” holds {secret.kind}, and secrets are never stored. "
            "Take it out."
        )


def secret_in_revision(revision: Revision) -> str | None:
    """The kind of a secret that was stored unscreened, or before its format was known."""
    if revision.kind == Kind.ATTACHMENT:
        return find_secret(text_in(attached_bytes(revision)) or "")
    return find_secret(strings_in(revision.fields.get("data")))


def _fields(entry: Entry) -> Iterator[tuple[str, str]]:
    yield "title", entry.title
    yield "content", entry.content
    yield "topic", entry.topic
    yield "id", entry.id
    yield "kind", entry.kind
    yield "list of tags", strings_in(entry.tags)
    yield "list of sources", strings_in(entry.paths)
    yield "list of links", strings_in([(ln.target, ln.type, ln.unknown) for ln in entry.links])
    yield "frontmatter", strings_in([entry.frontmatter, entry.unknown])
    yield "wording of a merged duplicate", strings_in(entry.phrasings)
    yield "list of attachments", strings_in([(one.name, one.text) for one in entry.attachments])


def strings_in(value: object) -> str:
    """All the strings in some JSON, parted so that no match runs from one into the next."""
    texts, waiting = [], [value]
    while waiting:
        match waiting.pop():
            case str() as text:
                texts.append(text)
            case list() | tuple() as items:
                waiting += items
            case Mapping() as fields:
                waiting += (*fields, *fields.values())
    return "\n\0\n".join(texts)
