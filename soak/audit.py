"""The checks that are made while every worker rests."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any

from mcp import Client

from memviz.actions.memory import Memory
from soak.agents import call, over_stdio
from soak.comparing import as_shown, differences, index_faults, replica_faults
from soak.ledger import behind, history_text
from soak.syncs import sync_here, sync_mate
from soak.world import STEADY, World

_FILTERS = "invoice courier", "is:stale", "is:disputed", "source:refunds.py", "trust:user"
_TASKS = (
    "change the invoice for the courier",
    "why is a pallet held at customs before the tariff",
    "raise REFUNDS_RETRIES in refunds.py",
    "queue the billing in batches",
)
_TRIES = 4
_CHANGED_BY_ASKING = "timesServed", "lastAccessed"
_WINDOW_LAG = 30


async def audit(world: World) -> None:
    """The long-running processes answer first, before a fresh one has put anything right."""
    slots = sorted(world.ledger.newest)[::7]
    # A killed server's client stays listed until its next call fails.
    clients = {name: one for name, one in world.clients.items() if name in world.children}
    live = {name: await answers(client, slots) for name, client in clients.items()}
    async with over_stdio(world, "fresh") as client:
        fresh = await answers(client, slots)
        for name in STEADY[1:]:
            faults = await ranking_faults(clients[name], client)
            world.blame(f"{name} against a fresh server", faults)
    for name, answered in live.items():
        world.blame(f"{name} against a fresh server", differences(answered, fresh))
    world.blame("the live index", await asyncio.to_thread(index_faults, world.shop.root))
    view = Memory(world.shop.root).view()
    world.blame("the store", (f"{problem.path}: {problem.message}" for problem in view.problems))
    world.blame("the window", await _window_faults(world, as_shown(view)))
    world.counts["audits"] += 1


async def last_audit(world: World) -> None:
    await audit(world)
    for sync in sync_mate, sync_here, sync_mate, sync_here:
        await sync(world)
    memory = Memory(world.shop.root)
    entries = memory.view().entries
    served = (one.entry.content for one in entries.values())
    world.blame("lost", world.ledger.back_among(entries))
    world.blame("lost", world.ledger.missing_from(history_text(world.shop.root)))
    world.blame("lost", behind(world.ledger.newest, served))
    world.blame("the teammate's replica", replica_faults(world.shop.open_mate(), memory))


async def answers(client: Client, slots: Sequence[str]) -> dict[str, Any]:
    found: dict[str, Any] = {
        "entries": await _pages(client, "query", detail="full", minConfidence=0)
    }
    for words in _FILTERS:
        found[words] = dict.fromkeys(await _pages(client, "query", filter=words), True)
    for slot in slots:
        # Further down, the order follows use, which each question changes.
        best = (await call(client, "context", context=slot))["entries"][:1]
        found[f"context {slot}"] = [entry["id"] for entry in best]
    briefing = await call(client, "briefing")
    found["briefing"] = {key: briefing[key] for key in ("entryCount", "staleEntries")}
    found["doubted"] = await _pages(client, "validate")
    return found | {"stats": await call(client, "stats")}


async def ranking_faults(live: Client, fresh: Client) -> list[str]:
    """How whole rankings differ, which rest on the word index and the edges as well."""
    questions: list[tuple[str, dict[str, object]]] = [("briefing", {"maxTokens": 2000})]
    for task in _TASKS:
        questions.append(("context", {"context": task, "files": ["stock.py"]}))
        questions.append(("store", {"topic": "a", "title": "A", "content": task, "dryRun": True}))
    faults = []
    for tool, arguments in questions:
        # A new reply strengthens edges and so may change the next. The same one again does not.
        for _ in range(_TRIES):
            replies = [_ranked(await call(one, tool, **arguments)) for one in (live, fresh)]
            if not (found := list(differences(*replies, where=f"{tool} {arguments}"))):
                break
        faults += found
    return faults


def _ranked(reply: dict[str, Any]) -> dict[str, Any]:
    listed = reply.get("entries") or reply.get("related") or ()
    lines = reply.get("briefing", "").splitlines()
    return {"order": " ".join(entry["id"] for entry in listed), "lines": dict(enumerate(lines))}


async def _pages(client: Client, tool: str, **arguments: object) -> dict[str, Any]:
    entries, offset = {}, 0
    while offset is not None:
        page = await call(client, tool, offset=offset, **arguments)
        for entry in page["entries"]:
            entries[entry["id"]] = {k: v for k, v in entry.items() if k not in _CHANGED_BY_ASKING}
        offset = page.get("nextOffset")
    return entries


async def _window_faults(world: World, wanted: dict[str, Any]) -> list[str]:
    """It is not asked to refresh, and has a while to notice by itself."""
    deadline = time.monotonic() + _WINDOW_LAG
    while True:
        shown = (await world.windows[STEADY[0]]("show"))["shown"]
        faults = list(differences(shown, wanted))
        if not faults or time.monotonic() > deadline:
            return faults
        await asyncio.sleep(0.5)
