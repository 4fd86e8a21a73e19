"""A server in a process of its own, called over stdio by the official client."""

import os
import subprocess
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

Call = tuple[str, dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Server:
    client: Client
    pid: int

    async def ask(self, call: Call) -> Any:
        result = await self.client.call_tool(*call)
        if result.is_error:
            raise RuntimeError(f"{call} was refused: {result.content}")
        return result.structured_content

    async def time(self, call: Call) -> float:
        began = time.perf_counter()
        await self.ask(call)
        return time.perf_counter() - began

    def resident(self) -> int:
        """Bytes, with those of its children."""
        table = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,rss="], text=True)
        processes = (map(int, line.split()) for line in table.splitlines())
        return 1024 * sum(size for pid, parent, size in processes if self.pid in (pid, parent))


@asynccontextmanager
async def started(command: Sequence[str], scratch: Path) -> AsyncIterator[Server]:
    # The client does not say which process it started.
    note = scratch / "pid"
    arguments = ["-c", 'echo $$ >"$0"; exec "$@"', str(note), *command]
    parameters = StdioServerParameters(command="sh", args=arguments, env=dict(os.environ))
    # The handshake that every server here knows.
    async with Client(parameters, mode="legacy") as client:
        yield Server(client, int(note.read_text()))
