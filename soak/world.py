"""What the workers of one soak share: the children, the ledger, the faults, and taking turns."""

import asyncio
import os
import signal
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Any

from mcp import Client

from soak.ledger import Ledger
from soak.levels import Level, status_of
from soak.shop import Shop

PATIENCE = 150
"""Seconds for any one answer. It is more than memviz waits for its own lock."""

STEADY = "window1", "stdio1", "endpoint1"
"""These are never killed, so that a leak or a stale cache has the whole run to show in."""


@dataclass
class World:
    shop: Shop
    logs: Path
    seed: int
    ledger: Ledger = field(default_factory=Ledger)
    faults: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    levels: dict[str, list[Level]] = field(default_factory=lambda: defaultdict(list))
    children: dict[str, int] = field(default_factory=dict)
    killed: set[int] = field(default_factory=set)
    clients: dict[str, Client] = field(default_factory=dict)
    windows: dict[str, Callable[..., Awaitable[Any]]] = field(default_factory=dict)
    room: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Held while the disk is full, and by whoever needs it not to be."""
    spells: int = 0
    """Goes up as the disk fills, and again as it empties."""
    over: bool = False
    _turns: int = 0
    _pause: asyncio.Lock = field(default_factory=asyncio.Lock)

    def random(self, name: str) -> Random:
        return Random(f"{self.seed} {name}")

    def blame(self, who: str, faults: Iterable[str]) -> None:
        self.faults += (f"{who}: {fault}" for fault in faults)

    def was_full(self, since: int) -> bool:
        """`since` is what `spells` was."""
        return since != self.spells or since % 2 == 1

    def refused(self, who: str, reason: str, since: int) -> None:
        if self.was_full(since):
            self.counts["refused on a full disk"] += 1
        else:
            self.blame(who, [f"refused with room on the disk: {reason}"])

    async def turns(self, name: str, step: Callable[[], Awaitable[object]], rest: float) -> None:
        """Take one step after another, until the soak is over."""
        random = self.random(f"{name} rests")
        while not self.over:
            await asyncio.sleep(random.uniform(0, 2 * rest))
            async with self._pause:
                if self.over:
                    return
                self._turns += 1
            try:
                await step()
            finally:
                self._turns -= 1

    @asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """Every step has ended, and none begins."""
        async with self._pause:
            while self._turns:
                await asyncio.sleep(0.05)
            yield

    @asynccontextmanager
    async def child(
        self, name: str, command: Sequence[str | Path], **environment: str
    ) -> AsyncIterator[asyncio.subprocess.Process]:
        with (self.logs / f"{name}.log").open("a") as log:
            process = await asyncio.create_subprocess_exec(
                *command,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
                env=os.environ | environment,
                limit=2**26,
            )
        self.children[name] = process.pid
        try:
            yield process
        finally:
            self.children.pop(name, None)
            if process.returncode is None:
                with suppress(ProcessLookupError):
                    os.kill(process.pid, signal.SIGKILL)
            await process.wait()

    def kill(self, name: str) -> bool:
        """False if it had just ended, and its id may no longer be ours."""
        pid = self.children.pop(name)
        try:
            if int(status_of(pid)["PPid"]) != os.getpid():
                return False
            os.kill(pid, signal.SIGKILL)
        except (FileNotFoundError, ProcessLookupError):
            return False
        self.killed.add(pid)
        return True
