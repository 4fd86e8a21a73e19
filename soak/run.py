"""One soak, from building the repository to the report."""

import asyncio
import logging
import re
import shutil
import traceback
from collections.abc import Iterator
from pathlib import Path
from random import Random

from memviz.store.error_log import error_log
from soak.agents import http_agents, stdio_agent
from soak.audit import audit, last_audit
from soak.disks import Fill, small_disk
from soak.editor import editor
from soak.levels import FEWEST_SAMPLES, early_and_late, leaks, level_of
from soak.mishaps import full_disks, kills
from soak.person import person
from soak.place import enter_home
from soak.shop import build_shop
from soak.syncs import switches, syncs, teammate
from soak.world import PATIENCE, STEADY, World

_ROUND = 60
"""Seconds of work between two audits."""
_MUST_HAPPEN = (
    "writes by agents",
    "writes in the window",
    "saves by the editor",
    "reads of another's write",
    "links",
    "branch switches",
    "syncs",
    "kills",
    "refused on a full disk",
)
_MOST_LISTED = 20


def soak(scratch: Path, minutes: float, seed: int, keep: Path | None) -> bool:
    """Whether it was clean."""
    disk, logs = scratch / "disk", scratch / "logs"
    logs.mkdir()
    # The client logs each endpoint that is killed under it. Its other failures are raised too.
    logging.getLogger("mcp.client").setLevel(logging.CRITICAL)
    with small_disk(disk) as (way, fill):
        print(f"Soaking for {minutes:g} min with seed {seed}. The full disk is {way}.", flush=True)
        enter_home(disk / "home")
        # The error log must have room for what goes wrong while the disk is full.
        error_log().parent.parent.mkdir()
        error_log().parent.symlink_to(logs)
        world = World(build_shop(disk / "shop", scratch, Random(seed)), logs, seed)
        try:
            asyncio.run(_work(world, fill, minutes * 60))
        except Exception:  # noqa: BLE001
            traceback.print_exc()
            world.blame("the soak", ["it stopped early, for the cause above"])
        for name in STEADY:
            world.blame(name, leaks(world.levels[name]))
        for log in sorted(logs.glob("*.log")):
            world.blame(log.name, crashes(log.read_text(errors="replace")))
        idle = (what for what in _MUST_HAPPEN if not world.counts[what])
        world.blame("the run was too short", (f"no {what}" for what in idle))
        if keep:
            shutil.copytree(scratch, keep, symlinks=True)
    print("\n".join(_report(world)))
    return not world.faults


def crashes(log: str) -> list[str]:
    """The last line of each traceback."""
    return re.findall(r"(?m)^[ +|]*(?:Exception Group )?Traceback .*\n(?:  .*\n)*(.*)", log)


async def _work(world: World, fill: Fill, seconds: float) -> None:
    async with asyncio.TaskGroup() as group:
        async with world.paused():
            for work in (
                *(person(world, f"window{number}") for number in (1, 2)),
                *(stdio_agent(world, f"stdio{number}") for number in (1, 2, 3, 4)),
                *(http_agents(world, f"endpoint{number}") for number in (1, 2)),
                *(worker(world) for worker in (editor, switches, syncs, teammate, kills)),
                full_disks(world, fill),
            ):
                group.create_task(work)
            async with asyncio.timeout(PATIENCE):
                while len(world.clients) < 6:
                    await asyncio.sleep(0.1)
        rounds = max(1, round(seconds / _ROUND))
        for left in reversed(range(rounds)):
            await _watch_levels(world, seconds / rounds)
            async with world.paused():
                await (audit if left else last_audit)(world)
                world.over = not left


async def _watch_levels(world: World, seconds: float) -> None:
    for _ in range(_ROUND):
        await asyncio.sleep(seconds / _ROUND)
        for name in STEADY:
            world.levels[name].append(level_of(world.children[name]))


def _report(world: World) -> Iterator[str]:
    yield from (f"{number:7,} {what}" for what, number in sorted(world.counts.items()))
    for name, samples in world.levels.items():
        if len(samples) >= FEWEST_SAMPLES:
            pairs = zip(*early_and_late(samples), ("MB", "threads", "handles"), strict=True)
            yield f"{name:10}" + ", ".join(f"{a:.0f} to {b:.0f} {unit}" for a, b, unit in pairs)
    faults = list(dict.fromkeys(world.faults))
    yield from (f"FAULT {fault:.600}" for fault in faults[:_MOST_LISTED])
    yield f"Faults: {len(faults):,}." if faults else "Clean."
