"""The command line at work: branch switches, syncs, and a teammate."""

import asyncio
from pathlib import Path

from soak.place import MEMVIZ, git
from soak.shop import BRANCHES, sentence
from soak.world import PATIENCE, World


async def switches(world: World) -> None:
    random = world.random("switches")

    async def switch() -> None:
        # Git leaves half a checkout on a full disk, which is no fault of memviz.
        async with world.room:
            await asyncio.to_thread(git, world.shop.root, "switch", "-q", random.choice(BRANCHES))
        world.counts["branch switches"] += 1

    await world.turns("switches", switch, rest=3)


async def syncs(world: World) -> None:
    await world.turns("sync", lambda: sync_here(world), rest=3)


async def teammate(world: World) -> None:
    random = world.random("mate")

    async def work() -> None:
        own = random.random() < 0.5
        mark = world.ledger.mark("mate")
        text = f"{sentence(random)} {mark}"
        if own:
            arguments = ["add", "--topic", "gotchas", "--title", f"Mate {mark.number}", text]
        else:
            arguments = ["correct", "--append", random.choice(world.shop.common), text]
        if await _memviz(world, "mate", world.shop.mate, arguments, world.shop.mate_home):
            world.ledger.acknowledge(mark, "the teammate", served=own)
            world.counts["writes by the teammate"] += 1
        await sync_mate(world)

    await world.turns("mate", work, rest=4)


async def sync_here(world: World) -> None:
    world.counts["syncs"] += await _memviz(world, "sync", world.shop.root, ["sync"], {})


async def sync_mate(world: World) -> None:
    shop = world.shop
    world.counts["syncs"] += await _memviz(world, "mate", shop.mate, ["sync"], shop.mate_home)


async def _memviz(
    world: World, name: str, root: Path, arguments: list[str], environment: dict[str, str]
) -> bool:
    since, command = world.spells, [*MEMVIZ, "--json", "-C", str(root), *arguments]
    log = world.logs / f"{name}.log"
    logged = log.stat().st_size if log.exists() else 0
    async with world.child(name, command, **environment) as process:
        output, _ = await asyncio.wait_for(process.communicate(), PATIENCE)
    # A refusal goes to standard error, and so to the log.
    said = (log.read_bytes()[logged:] + output).decode(errors="replace")
    if process.returncode and process.pid not in world.killed and "in the trash" not in said:
        world.refused(name, f"{arguments[0]}: {said}", since)
    return process.returncode == 0
