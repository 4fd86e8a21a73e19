"""The server on Streamable HTTP, in a thread of its own."""

import asyncio
import socket
import threading
import time
from collections.abc import Callable
from functools import partial

import uvicorn
from mcp.server.transport_security import TransportSecurityMiddleware, TransportSecuritySettings
from starlette.background import BackgroundTask
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from memviz.actions.access import UNKNOWN_CLIENT
from memviz.actions.endpoint import HOST, listen, take_if_free
from memviz.actions.memory import Memory
from memviz.actions.usage import note_call
from memviz.model.access import Denial
from memviz.model.errors import Refusal
from memviz.server.app import build_server
from memviz.server.callers import TOKEN_HOLDER
from memviz.store.access import AccessFile
from memviz.store.access_log import Effect
from memviz.store.endpoint import EndpointSettings

_GRACE = 0.5
"""Seconds that a call in progress has to be answered in, once the server is stopping."""
_PATIENCE = 3
_TICKS_BETWEEN_TRIES = 5
"""For the usual port. Uvicorn ticks ten times a second."""
_QUIET_SECONDS = 300
"""Between two refusals of one kind in the access log, however often clients retry."""
_NO_TOKEN = "It sent no bearer token."
_WRONG_TOKEN = "Its token is wrong, rotated or revoked. Give it the current one."


class HttpServer:
    """Serves from the moment it is made until `stop`. For `port`, see `listen`.

    On a stand-in port, it takes the usual one too once that is free. It then gives `moved` the
    news, in its own thread.
    """

    def __init__(
        self,
        memory: Memory,
        port: int | None = None,
        moved: Callable[[str], object] = lambda _: None,
    ) -> None:
        server = build_server(memory)
        listener = listen(memory.root, port)
        self.port, self.trouble = listener.port, listener.trouble
        self._moved = moved
        ports = filter(None, (listener.port, listener.stands_in_for))
        # The SDK's default would also let in any page that is served from this machine.
        hosts = [f"{name}:{number}" for number in ports for name in (HOST, "localhost")]
        security = TransportSecuritySettings(
            allowed_hosts=hosts, allowed_origins=[f"http://{host}" for host in hosts]
        )
        app = server.streamable_http_app(transport_security=security)
        self._uvicorn = _Uvicorn(_Gate(app, security, memory), listener.stands_in_for, self._move)
        self._thread = threading.Thread(
            target=self._uvicorn.run, args=([listener.socket],), name="memviz-http", daemon=True
        )
        self._thread.start()
        while not self._uvicorn.started:
            self._thread.join(0.005)
            if not self.running:
                listener.socket.close()
                raise Refusal("The HTTP server did not start. The cause is on standard error.")

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}/mcp"

    @property
    def running(self) -> bool:
        return self._thread.is_alive()

    def stop(self) -> None:
        self._uvicorn.should_exit = True
        # A tool that waits for another process's lock must not hold the window open.
        self._thread.join(_PATIENCE)

    def _move(self, port: int) -> None:
        stand_in, self.port, self.trouble = self.port, port, None
        self._moved(f"Serving on the usual port, {port}, again. Port {stand_in} still works.")


class _Gate:
    """Turns away foreign pages, and whoever has neither the shared token nor one of its own.

    The SDK's own check of tokens cannot be had without OAuth.
    """

    def __init__(self, app: ASGIApp, security: TransportSecuritySettings, memory: Memory) -> None:
        self._app = app
        self._security = TransportSecurityMiddleware(security)
        self._memory = memory
        self._settings = EndpointSettings(memory.root)
        self._quiet_until: dict[str, float] = {}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = await self._refusal(Request(scope)) if scope["type"] == "http" else None
        await (refusal or self._app)(scope, receive, send)

    async def _refusal(self, request: Request) -> Response | None:
        if foreign := await self._security.validate_request(request):
            return foreign
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        if token and self._settings.admits(token.encode()):
            return None
        try:
            holder = token and AccessFile(self._memory.checkout).read_for_agents().holder_of(token)
        except Denial as denial:
            return PlainTextResponse(str(denial), 503, background=self._note(denial.reason))
        if holder:
            request.scope[TOKEN_HOLDER] = holder
            return None
        return PlainTextResponse(
            "The bearer token is missing or wrong. In the repository, memviz token prints it.",
            401,
            {"WWW-Authenticate": 'Bearer realm="memviz"'},
            background=self._note(_WRONG_TOKEN if token else _NO_TOKEN),
        )

    def _note(self, reason: str) -> BackgroundTask | None:
        """It runs in a worker thread, once the client has its answer."""
        now = time.monotonic()
        if now < self._quiet_until.get(reason, now):
            return None
        self._quiet_until[reason] = now + _QUIET_SECONDS
        return BackgroundTask(
            note_call, self._memory, UNKNOWN_CLIENT, "endpoint", Effect.REFUSED, detail=reason
        )


class _Uvicorn(uvicorn.Server):
    def __init__(self, app: ASGIApp, awaited: int | None, taken: Callable[[int], object]) -> None:
        super().__init__(
            uvicorn.Config(
                app,
                loop="asyncio",
                http="h11",
                ws="none",
                lifespan="on",
                log_config=None,
                access_log=False,
                proxy_headers=False,
            )
        )
        self._awaited, self._taken = awaited, taken

    async def on_tick(self, counter: int) -> bool:
        port = None if self.should_exit or counter % _TICKS_BETWEEN_TRIES else self._awaited
        if port and (bound := take_if_free(port)):
            self._awaited = None
            await self._listen_on(bound)
            self._taken(port)
        return await super().on_tick(counter)

    async def _listen_on(self, bound: socket.socket) -> None:
        """Uvicorn itself takes sockets only as it starts."""
        protocol: Callable[..., asyncio.Protocol] = self.config.http_protocol_class
        connect = partial(
            protocol,
            config=self.config,
            server_state=self.server_state,
            app_state=self.lifespan.state,
        )
        self.servers.append(await asyncio.get_running_loop().create_server(connect, sock=bound))

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # An attached client holds a stream open for good, and uvicorn would wait for it to end.
        asyncio.get_running_loop().call_later(_GRACE, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()
