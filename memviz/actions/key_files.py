"""Taking the keys of private entries to another computer, in a file under a passphrase."""

import base64
import json
import os
import secrets
import unicodedata
from dataclasses import dataclass
from pathlib import Path

from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

from memviz.actions.memory import Memory
from memviz.disk import describe, read_plain, write_atomically
from memviz.model.errors import Refusal
from memviz.model.sealing import KEY_BYTES, Locked, decrypt, encrypt

SHORTEST_PASSPHRASE = 8

_FORMAT = "memviz-key-1"
"""It fixes scrypt's costs, so that no file can ask for ruinous ones."""
_MOST_BYTES = 2**16


@dataclass(frozen=True, slots=True)
class KeysImported:
    added: int
    still_locked: int


def export_keys(memory: Memory, path: Path, passphrase: str, *, force: bool = False) -> int:
    """Write every key that this computer has, and return how many."""
    store = memory.store.private_keys
    if len(passphrase) < SHORTEST_PASSPHRASE:
        raise Refusal(f"The passphrase needs at least {SHORTEST_PASSPHRASE} characters.")
    if not (names := store.names()):
        raise Refusal("There is no key yet. It is made with the first private entry.")
    if os.path.lexists(path) and not force:
        raise Refusal(f"{path} exists, and may hold another key. Choose another name.")
    try:
        keys = b"".join(map(store.named, names))
    except Locked as locked:
        raise Refusal(f"Nothing was exported. {locked}") from locked
    salt = secrets.token_bytes(16)
    box = encrypt(_stretched(passphrase, salt), keys, _FORMAT)
    document = {"format": _FORMAT, "salt": salt.hex(), "box": base64.b64encode(box).decode()}
    try:
        write_atomically(path, json.dumps(document).encode() + b"\n", mode=0o600, precious=True)
    except OSError as error:
        raise Refusal(f"Cannot write {describe(error)}. Choose another place.") from error
    return len(names)


def import_keys(memory: Memory, path: Path, passphrase: str) -> KeysImported:
    """They join those that are here, and replace none."""
    try:
        document = json.loads(read_plain(path.resolve(), _MOST_BYTES))
        if document["format"] != _FORMAT:
            raise ValueError("another format")
        salt, box = bytes.fromhex(document["salt"]), base64.b64decode(document["box"])
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from refusal
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise Refusal(f"{path} is not a key that this memviz can read.") from error
    try:
        keys = decrypt(_stretched(passphrase, salt), box, _FORMAT)
    except ValueError as error:
        raise Refusal("The passphrase is wrong, or the file has been altered.") from error
    store = memory.store.private_keys
    try:
        added = sum(store.add(keys[at : at + KEY_BYTES]) for at in range(0, len(keys), KEY_BYTES))
    except OSError as error:
        raise Refusal(f"Cannot write {describe(error)}.") from error
    return KeysImported(added, sum(r.locked for r in memory.store.read().records.values()))


def _stretched(passphrase: str, salt: bytes) -> bytes:
    # Systems differ in how they compose an accented letter.
    text = unicodedata.normalize("NFC", passphrase).encode(errors="surrogatepass")
    return Scrypt(salt, KEY_BYTES, n=2**17, r=8, p=1).derive(text)
