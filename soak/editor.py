"""A person who saves entry files, in each of the ways that editors do."""

import asyncio
import errno
import os
import time
from collections.abc import Callable
from pathlib import Path

from soak.agents import check_served
from soak.shop import sentence
from soak.world import STEADY, World

_SLOTS = 4


def in_place(path: Path, text: str) -> None:
    path.write_text(text)


def truncate_then_write(path: Path, text: str) -> None:
    with path.open("w") as file:
        time.sleep(0.02)
        file.write(text)


def rename_over(path: Path, text: str) -> None:
    draft = path.with_name(f"{path.name}___jb_tmp___")
    draft.write_text(text)
    draft.replace(path)


def move_aside(path: Path, text: str) -> None:
    backup = path.with_name(f"{path.name}~")
    if os.path.exists(path):
        path.replace(backup)
    path.write_text(text)
    backup.unlink(missing_ok=True)


def windows_line_ends(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")


_SAVES = in_place, truncate_then_write, rename_over, move_aside, windows_line_ends


async def editor(world: World) -> None:
    random, nodes = world.random("editor"), world.shop.root / ".memory/nodes"
    buffers: dict[Path, str] = {}

    async def edit() -> None:
        own = random.random() < 0.5
        if own:
            mark = world.ledger.mark(f"editorx{random.randrange(_SLOTS)}")
            path = nodes / f"{mark.slot}.md"
            buffers.setdefault(path, f"# {mark.slot}\n")
        else:
            mark = world.ledger.mark("editor")
            path = random.choice(sorted(nodes.glob("common-*.md")))
        # Now and then the buffer is not reloaded, though memviz has rewritten its file.
        if path not in buffers or random.random() < 0.7:
            try:
                buffers[path] = path.read_text(encoding="utf-8-sig")
            except FileNotFoundError:
                if path not in buffers:
                    return
        buffers[path] += f"\n{sentence(random)} {mark}\n"
        save = random.choice(_SAVES)
        await _save(world, save, path, buffers[path])
        world.ledger.acknowledge(mark, f"the editor ({save.__name__}, {path.name})", served=own)
        world.counts["saves by the editor"] += 1
        if own and (name := random.choice(STEADY[1:])) in world.clients:
            await check_served(world, name, world.clients[name], mark.slot)

    await world.turns("editor", edit, rest=0.7)


async def _save(world: World, save: Callable[[Path, str], None], path: Path, text: str) -> None:
    try:
        await asyncio.to_thread(save, path, text)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.ENOENT):
            raise
        async with world.room:
            await asyncio.to_thread(save, path, text)
