"""The system's keyring, with a deadline: a stalled one would block for half a minute."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

SERVICE = "memviz"
DEADLINE = 5.0


class KeyringSilent(Exception):
    """There is no keyring, or it is locked, or it did not answer in time."""


def get_secret(name: str) -> str | None:
    import keyring

    return _within_deadline(lambda: keyring.get_password(SERVICE, name))


def set_secret(name: str, secret: str) -> None:
    import keyring

    _within_deadline(lambda: keyring.set_password(SERVICE, name, secret))
    # The null back end accepts anything and keeps nothing.
    if get_secret(name) != secret:
        raise KeyringSilent("it did not keep what it was given")


def delete_secret(name: str) -> None:
    import keyring

    _within_deadline(lambda: keyring.delete_password(SERVICE, name))


def _within_deadline(call: Callable[[], T]) -> T:
    _find_session_bus()
    answer: Future[T] = Future()

    def ask() -> None:
        try:
            answer.set_result(call())
        except Exception as error:  # noqa: BLE001 - each back end raises types of its own
            answer.set_exception(KeyringSilent(type(error).__name__))

    # A daemon, unlike an executor's thread, does not keep the process from ending.
    threading.Thread(target=ask, name="memviz-keyring", daemon=True).start()
    try:
        return answer.result(DEADLINE)
    except TimeoutError as error:
        raise KeyringSilent(f"no answer in {DEADLINE:g} seconds") from error


def _find_session_bus() -> None:
    # MCP clients start their servers with a bare environment, which hides the keyring on Linux.
    if sys.platform == "linux" and (bus := Path(f"/run/user/{os.getuid()}/bus")).exists():
        os.environ.setdefault("DBUS_SESSION_BUS_ADDRESS", f"unix:path={bus}")
