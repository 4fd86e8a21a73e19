"""This device's signing key.

`device.json` names the key and says where its secret half is kept. Reading memory needs only the
name, so the keyring is not asked until there is something to sign.
"""

import json
import logging
from contextlib import suppress
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from filelock import FileLock

from memviz.disk import write_atomically
from memviz.model.errors import Refusal
from memviz.model.signing import public_name
from memviz.store import keychain

log = logging.getLogger(__name__)


class Identity:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._device = folder / "device.json"
        self._keys = folder / "keys"
        self._key: Ed25519PrivateKey | None = None

    def own_keys(self) -> frozenset[str]:
        """Every key that this device has had."""
        return frozenset(path.stem for path in self._keys.glob("*.public"))

    def exists(self) -> bool:
        return self._device.exists()

    def public_key(self) -> str:
        """The keyring is asked only if the key has yet to be made, or its name is unreadable."""
        with suppress(OSError, KeyError, TypeError, ValueError):
            return str(json.loads(self._device.read_bytes())["key"])
        return public_name(self.signing_key())

    def signing_key(self) -> Ed25519PrivateKey:
        """The device's key, which is made on first use and never replaced."""
        if self._key is None:
            self._keys.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self._keys / "lock"):
                self._key = self._load() if self.exists() else self._mint()
        return self._key

    def _mint(self) -> Ed25519PrivateKey:
        key = Ed25519PrivateKey.generate()
        name, secret = public_name(key), key.private_bytes_raw().hex()
        try:
            keychain.set_secret(name, secret)
            holder = "keyring"
        except keychain.KeyringSilent as silence:
            log.info("No keyring (%s), so the device key is kept in a file", silence)
            write_atomically(
                self._keys / f"{name}.secret", secret.encode(), mode=0o600, precious=True
            )
            holder = "file"
        write_atomically(self._keys / f"{name}.public", name.encode())
        device = json.dumps({"key": name, "holder": holder})
        write_atomically(self._device, device.encode(), precious=True)
        return key

    def _load(self) -> Ed25519PrivateKey:
        start_over = f"delete {self._device} to start a new key; your confirmations still count."
        try:
            device = json.loads(self._device.read_bytes())
            name = device["key"]
            if device["holder"] == "file":
                secret = (self._keys / f"{name}.secret").read_text(encoding="ascii")
            else:
                secret = keychain.get_secret(name) or ""
            return Ed25519PrivateKey.from_private_bytes(bytes.fromhex(secret))
        except keychain.KeyringSilent as silence:
            raise Refusal(
                f"The keyring that holds this device's key did not answer ({silence}). "
                f"Unlock it and try again. If it is gone for good, {start_over}"
            ) from silence
        except (FileNotFoundError, KeyError, TypeError, ValueError) as error:
            raise Refusal(
                f"This device's key is missing or damaged. Restore a backup, or {start_over}"
            ) from error
