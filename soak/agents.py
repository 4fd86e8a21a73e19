"""Agents: the official client, over stdio and over HTTP."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from functools import partial
from random import Random
from typing import Any

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from mcp_types import Implementation

from soak.ledger import behind
from soak.place import MEMVIZ
from soak.shop import MODULES, sentence
from soak.world import PATIENCE, World

Connect = Callable[[], AbstractAsyncContextManager[Client]]

_SLOTS = 8
_LINKS = "related_to", "requires", "gotcha_for", "contradicts"


class Refused(Exception):
    pass


async def call(client: Client, tool: str, **arguments: object) -> dict[str, Any]:
    result = await client.call_tool(f"memory_{tool}", arguments, read_timeout_seconds=PATIENCE)
    if result.is_error:
        raise Refused(f"memory_{tool}: {result.content[0].model_dump()['text']}")
    return dict(result.structured_content)


async def check_served(world: World, name: str, client: Client, slot: str) -> None:
    """What was acknowledged before the question was put must be in the answer, whoever wrote it."""
    newest = {slot: world.ledger.newest[slot]}
    reply = await call(client, "query", filter=slot, detail="standard", minConfidence=0)
    world.blame(name, behind(newest, (entry["content"] for entry in reply["entries"])))
    world.counts["reads of another's write"] += 1


@asynccontextmanager
async def over_stdio(world: World, name: str) -> AsyncIterator[Client]:
    # The client does not tell its server's process id.
    launch = 'echo $$ >"$0.pid"; exec "$@" 2>>"$0.log"'
    arguments = ["-c", launch, str(world.logs / name), *MEMVIZ, "-C", str(world.shop.root), "mcp"]
    server = StdioServerParameters(command="sh", args=arguments, env=dict(os.environ))
    async with Client(server, client_info=Implementation(name=name, version="1")) as client:
        world.children[name] = int((world.logs / f"{name}.pid").read_text())
        try:
            yield client
        finally:
            world.children.pop(name, None)


async def stdio_agent(world: World, name: str) -> None:
    agent = _Agent(world, name)
    while not world.over:
        pid = None
        try:
            async with over_stdio(world, name) as client:
                pid = world.children[name]
                await agent.work_with(client)
        except Exception:
            if pid not in world.killed:
                raise


async def http_agents(world: World, name: str) -> None:
    """An endpoint with two clients: one that stays, and one that comes and goes."""
    command = [*MEMVIZ, "-C", str(world.shop.root), "serve", "--port", "0", "--json"]
    staying, passing = _Agent(world, name), _Agent(world, f"{name}b")
    while not world.over:
        await world.room.acquire()
        async with world.child(name, command) as endpoint:
            try:
                assert endpoint.stdout
                try:
                    ready = await endpoint.stdout.readline()
                finally:
                    world.room.release()
                connect = partial(_over_http, json.loads(ready))
                async with asyncio.TaskGroup() as group, connect(name, "auto") as client:
                    group.create_task(passing.visit(partial(connect, f"{name}b", "legacy")))
                    await staying.work_with(client)
            except Exception:
                if endpoint.pid not in world.killed:
                    raise


@asynccontextmanager
async def _over_http(ready: dict[str, str], name: str, mode: str) -> AsyncIterator[Client]:
    headers = {"Authorization": f"Bearer {ready['token']}"}
    async with httpx2.AsyncClient(headers=headers, trust_env=False, timeout=PATIENCE) as web:
        transport = streamable_http_client(ready["url"], http_client=web)
        info = Implementation(name=name, version="1")
        async with Client(transport, mode=mode, client_info=info) as client:
            yield client


class _Agent:
    def __init__(self, world: World, name: str) -> None:
        self._world, self._name = world, name
        self._random: Random = world.random(name)
        self._last_aside: str | None = None

    async def work_with(self, client: Client) -> None:
        self._world.clients[self._name] = client
        try:
            await self._world.turns(self._name, partial(self._step, client), rest=0.5)
        finally:
            del self._world.clients[self._name]

    async def visit(self, connect: Connect) -> None:
        async def session() -> None:
            async with connect() as client:
                for _ in range(self._random.randrange(1, 4)):
                    await self._step(client)

        await self._world.turns(self._name, session, rest=1.5)

    async def _step(self, client: Client) -> None:
        world, since = self._world, self._world.spells
        if self._random.random() < 0.5:
            try:
                await self._read(client)
            except Refused as refusal:
                world.blame(self._name, [f"a read was refused: {refusal}"])
            return
        try:
            await self._write(client)
        except Refused as refusal:
            if "is in the trash" not in str(refusal):
                world.refused(self._name, str(refusal), since)

    async def _read(self, client: Client) -> None:
        world, random = self._world, self._random
        # The editor's files may be half saved, and the teammate's writes not yet here.
        slots = [s for s in world.ledger.newest if not s.startswith(("editor", "mate"))]
        if slots and random.random() < 0.5:
            await check_served(world, self._name, client, random.choice(slots))
        elif random.random() < 0.5:
            await call(client, "context", context=sentence(random))
        else:
            await call(client, random.choice(["briefing", "stats", "validate", "query"]))
        world.counts["reads"] += 1

    async def _write(self, client: Client) -> None:
        world, random, ledger = self._world, self._random, self._world.ledger
        kinds = {"store": 12, "correct": 4, "checkpoint": 2, "sync": 1, "aside": 3}
        (kind,) = random.choices(list(kinds), list(kinds.values()))
        if kind == "aside":
            await self._aside(client)
            return
        if kind == "sync":
            await call(client, "sync", only="knowledge")
            world.counts["syncs"] += 1
            return
        own = kind == "store"
        mark = ledger.mark(f"{self._name}x{random.randrange(_SLOTS)}" if own else self._name)
        text = f"{sentence(random)} {mark}"
        if own:
            module = random.choice(MODULES)
            fields = {"title": mark.slot, "content": text, "sources": [f"{module}.py"]}
            await call(client, "store", topic=f"modules/{self._name}", **fields)
        elif kind == "correct":
            await call(client, "correct", id=random.choice(world.shop.common), correction=text)
        else:
            await call(client, "checkpoint", summary=text)
        ledger.acknowledge(mark, f"{self._name} ({kind})", served=own)
        world.counts["writes by agents"] += 1

    async def _aside(self, client: Client) -> None:
        """Add and link an entry in place of the last, so that the indexes lose rows too."""
        world, random = self._world, self._random
        if last := self._last_aside:
            self._last_aside = None
            await call(client, "correct", id=last, action="delete", correction="No longer so.")
            world.ledger.deleted.add(last)
        mark = world.ledger.mark(f"{self._name}aside")
        title, text = f"Aside {self._name} {mark.number}", f"{sentence(random)} {mark}"
        self._last_aside = (await call(client, "store", topic="a", title=title, content=text))["id"]
        world.ledger.acknowledge(mark, f"{self._name} (aside)", served=False)
        link = {"to": random.choice(world.shop.common), "type": random.choice(_LINKS)}
        await call(client, "connect", **{"from": self._last_aside}, **link)
        world.counts["links"] += 1
