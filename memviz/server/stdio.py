"""Serving on standard input and output. The SDK alone would hold a line of any length."""

import json
import os
import re
from collections.abc import AsyncIterator
from typing import Any, BinaryIO, cast

from anyio import AsyncFile
from anyio.to_thread import run_sync
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.transport_security import DEFAULT_MAX_REQUEST_BODY_SIZE as MAX_BYTES
from mcp.shared.message import SessionMessage
from mcp_types import INVALID_REQUEST, ErrorData, JSONRPCError

_TOO_LONG = ErrorData(
    code=INVALID_REQUEST, message=f"The message is over the limit of {MAX_BYTES // 2**20} MB."
)
_END = 400
_ID = rb'"id"\s*:\s*(0|[1-9]\d{0,17}|"[\w.:-]*")\s*'
_OTHER_FIELD = rb'\s*"\w+"\s*:\s*"[^"\\]*"\s*'
_ID_FIRST = re.compile(rb"\s*\{(?:%s,)*\s*%s," % (_OTHER_FIELD, _ID))
_ID_LAST = re.compile(rb"%s(?:,%s)*\}\s*$" % (_ID, _OTHER_FIELD))


async def serve_stdio(server: Server[Any]) -> None:
    wire = _take_input()

    async def lines() -> AsyncIterator[str]:
        while line := await run_sync(wire.readline, MAX_BYTES + 1):
            if len(line) <= MAX_BYTES or line.endswith(b"\n"):
                yield line.decode(errors="replace")
            else:
                request = await run_sync(_pass_over, wire, line)
                error = JSONRPCError(jsonrpc="2.0", id=request, error=_TOO_LONG)
                await replies.send(SessionMessage(error))

    # The SDK does nothing with its input but iterate over it.
    async with stdio_server(cast("AsyncFile[str]", lines())) as (requests, replies):
        await server.run(requests, replies, server.create_initialization_options())


def _take_input() -> BinaryIO:
    """A child process, such as git, must not read the client's messages."""
    # Never closed: that would wait for a thread that is still reading.
    wire = os.fdopen(os.dup(0), "rb", closefd=False)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return wire


def _pass_over(wire: BinaryIO, start: bytes) -> int | str | None:
    """Skip the rest of a line, and return its id. Clients put that before or after `params`."""
    end = start[-_END:]
    while not end.endswith(b"\n") and (more := wire.readline(MAX_BYTES)):
        end = (end + more[-_END:])[-_END:]
    found = _ID_FIRST.match(start[:_END]) or _ID_LAST.search(end)
    return cast("int | str", json.loads(found[1])) if found else None
