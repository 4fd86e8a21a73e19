"""Kills, and spells of a full disk."""

import asyncio
import time
from pathlib import Path

from soak.disks import Fill
from soak.world import STEADY, World

_AIMING = 3.0


async def kills(world: World) -> None:
    random = world.random("kills")

    async def kill() -> None:
        # A kill at a blind moment nearly always meets a process that is waiting.
        deadline, caught = time.monotonic() + _AIMING, list[str]()
        while not caught and time.monotonic() < deadline:
            await asyncio.sleep(random.uniform(0, 0.01))
            holders = _holders(world.shop.root / ".memory/local/lock")
            caught = [name for name in _mortals(world) if world.children[name] in holders]
        if (names := caught or _mortals(world)) and world.kill(random.choice(names)):
            world.counts["kills"] += 1
            world.counts["kills of the lock's holder"] += bool(caught)

    await world.turns("kills", kill, rest=3)


async def full_disks(world: World, fill: Fill) -> None:
    random = world.random("disks")

    async def spell() -> None:
        # With a little room, a write fails part of the way through.
        free = random.choice([0, 0, 4, 8, 16, 32, 64, 128]) * 1024
        async with world.room:
            world.spells += 1
            with fill(free, world.children.values()):
                await asyncio.sleep(random.uniform(2, 5))
            world.spells += 1
        world.counts["spells of a full disk"] += 1

    await world.turns("disks", spell, rest=10)


def _mortals(world: World) -> list[str]:
    return sorted(world.children.keys() - set(STEADY))


def _holders(lock: Path) -> set[int]:
    try:
        inode = f":{lock.stat().st_ino}"
    except FileNotFoundError:
        return set()
    rows = (line.split() for line in Path("/proc/locks").read_text().splitlines())
    return {int(row[4]) for row in rows if row[5].endswith(inode)}
