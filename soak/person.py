"""A person at the window, who passes verdicts and writes."""

import asyncio
import json
import sys
from functools import partial
from random import Random
from typing import Any

from memviz.gui.session import Page
from soak.shop import sentence
from soak.world import PATIENCE, STEADY, World

_SLOTS = 5
_VERDICTS = "confirm", "use_suggestion", "delete_and_restore", "confirm_and_undo"
_OVERTAKEN = "changed just now", "has changed since", "in the trash"
"""What the window says when another writer was quicker."""


async def person(world: World, name: str) -> None:
    command = [sys.executable, "-m", "soak.window", str(world.shop.root)]
    random = world.random(name)
    while not world.over:
        async with world.child(name, command) as window:
            world.windows[name] = partial(_ask, window)
            try:
                if name in STEADY:
                    # A page is built when it is first opened, which must not pass for a leak.
                    for page in range(len(Page)):
                        await _ask(window, "turn", page=page)
                await world.turns(name, partial(_step, world, name, random), rest=1)
            except (ConnectionError, EOFError):
                if window.pid not in world.killed:
                    raise
            finally:
                del world.windows[name]


async def _ask(window: asyncio.subprocess.Process, what: str, **arguments: object) -> Any:
    assert window.stdin
    assert window.stdout
    window.stdin.write(json.dumps([what, arguments]).encode() + b"\n")
    return json.loads(await asyncio.wait_for(window.stdout.readuntil(), PATIENCE))


async def _step(world: World, name: str, random: Random) -> None:
    ask, since = world.windows[name], world.spells
    (kind,) = random.choices(["write", "verdict", "turn"], [3, 4, 2])
    if kind == "write":
        mark = world.ledger.mark(f"{name}x{random.randrange(_SLOTS)}")
        answer = await ask("write", title=mark.slot, text=f"{sentence(random)} {mark}")
        if answer["revisions"]:
            world.ledger.acknowledge(mark, name, served=True)
    elif kind == "verdict":
        answer = await ask(random.choice(_VERDICTS), entry=random.choice(world.shop.common))
    else:
        answer = await ask("turn", page=random.randrange(1000))
    world.ledger.revisions.update(answer["revisions"])
    world.counts["writes in the window"] += len(answer["revisions"])
    for reason in answer["refusals"]:
        if not any(words in reason for words in _OVERTAKEN):
            world.refused(name, reason, since)
