"""Sealed revisions: those of a private entry, with all but their envelope encrypted.

A sealed revision is signed like any other, and a placeholder stands where its entry would, so that
a memviz without the key, or from before private entries, verifies it and keeps it.
"""

import base64
import hashlib
import json
import secrets
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from memviz.model.attached import attachment_fields
from memviz.model.entry import Entry, EntryId, Json, Trust
from memviz.model.entry_json import entry_to_json
from memviz.model.errors import Refusal
from memviz.model.history import History
from memviz.model.record import Record
from memviz.model.revision import SEALED, Kind, Revision
from memviz.model.signing import canonical
from memviz.model.times import parse_time

LOCKED_TITLE = "Locked entry"
KEY_BYTES = 32
PLACEHOLDER = "This entry is encrypted, and cannot be read here. Changes to this text are ignored."
ID_PREFIX = "private-"
"""An ordinary id starts with its topic."""

_NONCE_BYTES = 12
_BLOCK = 256
"""Texts are padded to a multiple of this, so that their length says little."""
_ENVELOPE = "format", "kind", "entry", "parents", "restores", "action", "actor", "lamport", "time"
_ALTERED = "Its encrypted text has been altered. Restore it from a backup, with memviz recover."


class Locked(Refusal):
    """A sealed revision cannot be opened. The message says why, and what would help."""


def new_private_id() -> EntryId:
    return EntryId(f"{ID_PREFIX}{secrets.token_hex(6)}")


def key_name(key: bytes) -> str:
    return hashlib.sha256(b"memviz private entries\0" + key).hexdigest()[:24]


def encrypt(key: bytes, data: bytes, context: str) -> bytes:
    nonce = secrets.token_bytes(_NONCE_BYTES)
    return nonce + AESGCM(key).encrypt(nonce, data, context.encode())


def decrypt(key: bytes, data: bytes, context: str) -> bytes:
    """Raises `ValueError` unless the key, the data and the context are all as they were."""
    try:
        return AESGCM(key).decrypt(data[:_NONCE_BYTES], data[_NONCE_BYTES:], context.encode())
    except InvalidTag as error:
        raise ValueError("it does not decrypt") from error


def seal(body: Json, key: bytes) -> Json:
    """What to sign in place of `body`."""
    entry = body["entry"]
    outer = {name: body[name] for name in _ENVELOPE if name in body}
    inner = {name: value for name, value in body.items() if name not in _ENVELOPE}
    if "data" in inner:
        outer["data"] = entry_to_json(_placeholder(entry, parse_time(body["time"])))
    if body["kind"] == Kind.ATTACHMENT:
        # Apart from the rest, so that reading a history does not load them.
        outer |= attachment_fields(encrypt(key, base64.b64decode(inner.pop("bytes")), entry))
    text = canonical(inner)
    box = encrypt(key, text + b" " * (-len(text) % _BLOCK), entry)
    return {**outer, SEALED: {"key": key_name(key), "box": base64.b64encode(box).decode()}}


def unseal(stored: Revision, key_named: Callable[[str], bytes]) -> Revision:
    """The revision as it was before sealing, under the id that it was signed with."""
    fields, entry = dict(stored.fields), stored.entry_id
    try:
        sealed = fields.pop(SEALED)
        key = key_named(str(sealed["key"]))
        inner = json.loads(decrypt(key, base64.b64decode(sealed["box"]), entry))
        if "bytes" in fields:
            inner |= attachment_fields(decrypt(key, base64.b64decode(fields["bytes"]), entry))
        return replace(Revision.from_json(fields | inner), sealed_as=stored)
    except (KeyError, TypeError, ValueError) as error:
        raise Locked(_ALTERED) from error


def locked_record(history: History, reason: str) -> Record:
    """Never in the trash, from where it could be erased unread."""
    first, last = history.revisions[0], history.revisions[-1]
    entry = replace(
        _placeholder(first.entry_id, first.time),
        topic="private",
        title=LOCKED_TITLE,
        content=f"This private entry is locked. {reason}",
    )
    return Record(
        entry=entry,
        heads=history.heads,
        deleted=False,
        author=first.actor,
        written=last.time,
        updated=last.time,
        vouchers=frozenset(),
        protected=True,
        corrected=True,
        conflicts=(),
        locked=True,
    )


def _placeholder(entry: EntryId, time: datetime) -> Entry:
    return Entry(
        id=entry,
        # An older memviz knows no `private`, but never shares, expires or evicts this topic.
        topic="user/private",
        title=f"Private entry {entry}",
        content=PLACEHOLDER,
        created=time,
        checked=time,
        trust=Trust.USER,
        importance=0,
        private=True,
    )
