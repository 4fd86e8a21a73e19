"""Access tokens for remotes: in the keyring or, where none answers, in an owner-only file."""

import hashlib
import logging
import os
from pathlib import Path

from memviz.disk import delete, write_atomically
from memviz.model.errors import Refusal
from memviz.store import keychain
from memviz.store.home import home

log = logging.getLogger(__name__)


def has_token(url: str) -> bool:
    return _mark(url).exists()


def read_token(url: str) -> str | None:
    """The keyring is asked only about a remote that was given a token."""
    if not has_token(url):
        return None
    try:
        return _mark(url).read_text(encoding="utf-8") or keychain.get_secret(_name(url))
    except keychain.KeyringSilent as silence:
        raise Refusal(
            f"The keyring that holds its token did not answer ({silence}). Unlock it."
        ) from silence


def keep_token(url: str, token: str) -> None:
    try:
        keychain.set_secret(_name(url), token)
        in_file = ""
    except keychain.KeyringSilent as silence:
        log.info("No keyring (%s), so the token is kept in a file", silence)
        in_file = token
    _mark(url).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(_mark(url), in_file.encode(), mode=0o600)


def forget_token(url: str) -> None:
    if has_token(url) and not _mark(url).stat().st_size:
        try:
            keychain.delete_secret(_name(url))
        except keychain.KeyringSilent as silence:
            log.warning("The token is unused, but still in the keyring (%s)", silence)
    delete(_mark(url))


def _mark(url: str) -> Path:
    """Empty while the keyring has the token."""
    return home() / "tokens" / _name(url)


def _name(url: str) -> str:
    # Two per-user folders are two devices, though they share a keyring.
    return f"remote-{hashlib.sha256(os.fsencode(f'{home()} {url}')).hexdigest()[:16]}"
