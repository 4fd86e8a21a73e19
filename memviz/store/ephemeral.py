"""Ephemeral notes, which one process holds in memory and never writes anywhere."""

import json
import secrets
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import datetime

from memviz.model.entry import Entry, EntryId
from memviz.model.entry_json import entry_to_json
from memviz.model.errors import Refusal
from memviz.model.lifetimes import conversation_of, has_ended
from memviz.model.revision import Actor

_DEEPEST = 20


@dataclass(frozen=True, slots=True)
class Held:
    entry: Entry
    author: Actor
    scope: tuple[str, ...]
    """The scopes that were open when it was made, the outermost first."""
    size: int
    times_served: int = 0


class Ephemera:
    """Safe to share between threads."""

    def __init__(self, clock: Callable[[], datetime]) -> None:
        self.version = 0
        """Goes up whenever a note or a scope comes, changes or is dropped. Free to poll."""
        self._clock = clock
        self._lock = threading.Lock()
        self._held: dict[EntryId, Held] = {}
        """The least recently used first."""
        self._scopes: dict[str, tuple[str, ...]] = {}

    @staticmethod
    def new_id() -> EntryId:
        """Unlike other ids it takes no letters from the topic, since ids are logged."""
        return EntryId(f"temp-{secrets.token_hex(6)}")

    def notes(self, conversation: str | None = None) -> dict[EntryId, Held]:
        """Those of one conversation, or of all."""
        with self._lock:
            self._expire()
            held = self._held.items()
            return {i: h for i, h in held if conversation in (None, conversation_of(h.entry))}

    def put(self, entry: Entry, author: Actor, limit: int) -> int:
        """Returns how many other notes had to go, for all to fit in `limit` bytes."""
        size = len(json.dumps(entry_to_json(entry), ensure_ascii=False).encode())
        if size > limit:
            raise Refusal(
                f"The note takes {size:,} bytes, and ephemeral_mb allows {limit:,} in all. "
                "Shorten it, or store it as contextual."
            )
        with self._lock:
            self._expire()
            old = self._held.pop(entry.id, None)
            scope = old.scope if old else self.scope(conversation_of(entry))
            self._held[entry.id] = Held(entry, author, scope, size, old.times_served if old else 0)
            excess, before = sum(h.size for h in self._held.values()) - limit, len(self._held)
            while excess > 0:
                excess -= self._held.pop(next(iter(self._held))).size
            self.version += 1
            return before - len(self._held)

    def touch(self, ids: Iterable[EntryId]) -> None:
        """Note that these were served. Other ids are passed over."""
        with self._lock:
            for entry_id in ids:
                if held := self._held.pop(entry_id, None):
                    self._held[entry_id] = replace(held, times_served=held.times_served + 1)

    def drop(self, ids: Iterable[str]) -> int:
        unwanted = set(ids)
        with self._lock:
            return self._drop(lambda held: held.entry.id in unwanted)

    def scope(self, conversation: str) -> tuple[str, ...]:
        """The open scopes, the outermost first."""
        return self._scopes.get(conversation, ())

    def open_scope(self, conversation: str, name: str) -> None:
        with self._lock:
            if name in (path := self.scope(conversation)):
                raise Refusal("A scope of that name is open already. End it, or pick another name.")
            if len(path) >= _DEEPEST:
                raise Refusal(f"Scopes nest {_DEEPEST} deep at most. End one first.")
            self._scopes[conversation] = (*path, name)
            self.version += 1

    def end_scope(self, conversation: str, name: str) -> int:
        """With the scopes inside it. Returns how many notes went."""
        with self._lock:
            if name not in (path := self.scope(conversation)):
                raise Refusal(f"No such scope is open. Open now: {', '.join(path) or 'none'}.")
            self._scopes[conversation] = path[: path.index(name)]
            self.version += 1
            return self._drop(
                lambda h: conversation_of(h.entry) == conversation and name in h.scope
            )

    def end(self, conversation: str) -> int:
        with self._lock:
            self._scopes.pop(conversation, None)
            return self._drop(lambda held: conversation_of(held.entry) == conversation)

    def _expire(self) -> None:
        now = self._clock()
        self._drop(lambda held: has_ended(held.entry, now))

    def _drop(self, goes: Callable[[Held], bool]) -> int:
        going = [entry_id for entry_id, held in self._held.items() if goes(held)]
        for entry_id in going:
            del self._held[entry_id]
        self.version += bool(going)
        return len(going)
