"""The keys that private entries are sealed with.

Each has a file in the per-user folder, which holds the key or says that the keyring does. Keys are
only ever added, so no import and no silent keyring can cost an entry its own.
"""

import json
import logging
import re
import secrets
import time
from pathlib import Path

from filelock import FileLock

from memviz.disk import describe, path_signature, write_atomically
from memviz.model.errors import Refusal
from memviz.model.sealing import KEY_BYTES, Locked, key_name
from memviz.store import error_log, keychain

SECOND_TRY = 60.0
"""Seconds until a missing key is looked for again. A silent keyring is slow to ask."""

_IMPORT = "Import the key, in Settings or with memviz key import."

log = logging.getLogger(__name__)


class PrivateKeys:
    def __init__(self, home: Path) -> None:
        self.folder = home / "keys"
        self._held: dict[str, bytes] = {}
        self._missed: dict[str, tuple[object, str]] = {}

    def names(self) -> list[str]:
        return sorted(path.stem for path in self.folder.glob("*.sealing"))

    def stamp(self) -> object:
        """Changes when a key that was missing may be there."""
        files = [path_signature(self._file(name)) for name in self.names()]
        return files, time.monotonic() // SECOND_TRY

    def named(self, name: str) -> bytes:
        if name not in self._held:
            stamp, reason = self._missed.get(name, (None, ""))
            if stamp == (stamp := self.stamp()):
                raise Locked(reason)
            try:
                self._held[name] = self._load(name)
            except Locked as locked:
                self._missed[name] = stamp, str(locked)
                raise
        return self._held[name]

    def for_sealing(self) -> bytes:
        """The first is made here. One that is known but out of reach is never passed over."""
        with self._lock():
            if not self.names():
                self._keep(secrets.token_bytes(KEY_BYTES))
        reasons = []
        for name in self.names():
            try:
                return self.named(name)
            except Locked as locked:
                reasons.append(f"{locked} If it is gone for good, delete {self._file(name)}.")
        raise Refusal(f"No private entry can be written. {reasons[0]}")

    def add(self, key: bytes) -> bool:
        """Whether it was not here yet. Its name is its hash, so it can replace no other."""
        with self._lock():
            try:
                self._load(key_name(key))
            except Locked:
                self._keep(key)
                return True
        return False

    def _file(self, name: str) -> Path:
        return self.folder / f"{name}.sealing"

    def _lock(self) -> FileLock:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return FileLock(self.folder / "sealing.lock")

    def _keep(self, key: bytes) -> None:
        name = key_name(key)
        try:
            keychain.set_secret(f"private-{name}", key.hex())
            note = {"holder": "keyring"}
        except keychain.KeyringSilent as silence:
            log.info("No keyring (%s), so the key of private entries is kept in a file", silence)
            note = {"holder": "file", "key": key.hex()}
        write_atomically(self._file(name), json.dumps(note).encode(), mode=0o600, precious=True)

    def _load(self, name: str) -> bytes:
        if not re.fullmatch("[0-9a-f]{24}", name) or name not in self.names():
            raise Locked(f"Its key is not on this computer. {_IMPORT}")
        wrong = f"The key on this computer is damaged, or is not the right one. {_IMPORT}"
        try:
            note = json.loads(self._file(name).read_bytes())
            in_file = note["holder"] == "file"
            secret = note["key"] if in_file else keychain.get_secret(f"private-{name}")
            if secret is None:
                raise Locked(f"The keyring no longer holds the key. {_IMPORT}")
            key = bytes.fromhex(secret)
        except keychain.KeyringSilent as silence:
            raise Locked(
                f"The keyring that holds the key did not answer ({silence}). Unlock it."
            ) from silence
        except OSError as error:
            raise Locked(f"The key is out of reach: cannot read {describe(error)}.") from error
        except (KeyError, TypeError, ValueError) as error:
            raise Locked(wrong) from error
        if key_name(key) != name:
            raise Locked(wrong)
        error_log.withhold_messages()
        return key
