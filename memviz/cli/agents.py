"""Commands that connect agents and serve them."""

import signal
import threading
from collections.abc import Iterator

import click

from memviz.actions.connect import Connection, plan_connection
from memviz.actions.connect_clients import CLAUDE_CODE, CLIENTS
from memviz.actions.connect_file import SettingsFile
from memviz.actions.endpoint import endpoint_token
from memviz.actions.sync_triggers import keep_synced
from memviz.cli.access import access
from memviz.cli.frame import Invocation, Result, bold, command, dim, plain, warn
from memviz.cli.hook import hook
from memviz.cli.team_text import TeamLog
from memviz.model.errors import Refusal
from memviz.model.text import count

_TINTS = {"+": "green", "-": "red"}


@command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="Use this port, and remember it for the repository. 0 picks one, for this run only.",
)
def serve(invocation: Invocation, port: int | None) -> None:
    """Serve the memory to agents over HTTP on 127.0.0.1, until interrupted."""
    stopping = threading.Event()
    for number in signal.SIGINT, signal.SIGTERM:
        signal.signal(number, lambda *_: stopping.set())
    from memviz.actions.daily import running_daily
    from memviz.actions.team_modes import keep_team_synced
    from memviz.heap import keep_heap_small
    from memviz.server.http import HttpServer

    keep_heap_small()
    server = HttpServer(invocation.memory, port, lambda news: click.echo(news, err=True))
    clocks = (
        threading.Thread(target=keep_synced, args=(invocation.memory, stopping)),
        threading.Thread(target=keep_team_synced, args=(invocation.memory, stopping, TeamLog())),
    )
    for clock in clocks:
        clock.start()
    try:
        if server.trouble:
            warn(server.trouble)
        try:
            secret = endpoint_token(invocation.memory.root)
        except Refusal as refusal:
            warn(f"Agents that have the token are served, but it cannot be shown. {refusal}")
            secret = None
        report = {"url": server.url, "token": secret, "warning": server.trouble}
        line = f"Serving on {server.url}" + (f" with the bearer token {secret}" if secret else "")
        invocation.finish(Result(report, [line]))
        with running_daily(invocation.memory):
            # Windows delivers no signal to a wait without end.
            while not stopping.wait(0.5):
                if not server.running:
                    raise Refusal("The server stopped by itself. The cause is above.")
    finally:
        stopping.set()
        server.stop()
        for clock in clocks:
            clock.join()


@command("token")
@click.option("--rotate", is_flag=True, help="Replace it. The old one stops working at once.")
def token(invocation: Invocation, rotate: bool) -> Result:
    """Print the shared bearer token of this repository's HTTP endpoint."""
    secret = endpoint_token(invocation.memory.root, rotate=rotate)
    return Result({"token": secret, "rotated": rotate}, [secret])


@command("connect")
@click.argument("client", metavar="CLIENT", type=click.Choice(list(CLIENTS)))
@click.option("--hooks", is_flag=True, help="Also install the hooks of Claude Code.")
@click.option("--dry-run", is_flag=True, help="Show the change, and write nothing.")
def connect(invocation: Invocation, client: str, hooks: bool, dry_run: bool) -> Result:
    """Add memviz to an agent's settings, and test that it starts.

    CLIENT is claude-code, claude-desktop, cursor, vscode, codex or gemini.
    """
    connection = plan_connection(invocation.memory.checkout, CLIENTS[client], hooks=hooks)
    for warning in connection.warnings:
        warn(warning)
    tools, failure = None, None
    if not dry_run:
        from memviz.server.probe import probe

        connection.save()
        try:
            tools = probe(connection.launch)
        except Refusal as refusal:
            failure = str(refusal)
    report = {
        "client": client,
        "dryRun": dry_run,
        "files": [
            {"path": str(file.path), "changed": file.changed, "diff": "\n".join(_diff(file))}
            for file in connection.files
        ],
        "tools": tools,
        "failure": failure,
        "warnings": connection.warnings,
    }

    def lines() -> Iterator[str]:
        yield from _changes(connection)
        if tools is None:
            yield plain(failure or "Nothing was written.")
            return
        yield f"The server starts, and offers {count(len(tools), 'tool')}."
        yield plain(connection.obstacle or connection.client.next_step)
        if connection.client is CLAUDE_CODE and not hooks:
            yield dim("Add --hooks to have it briefed at each start, and told a file's gotchas.")

    return Result(report, lines(), found_problems=bool(failure))


def _changes(connection: Connection) -> Iterator[str]:
    for file in connection.files:
        tracked = " (tracked by git)" if file in connection.tracked else ""
        yield bold(file.name) + tracked + ("" if file.changed else " is already set up.")
        yield from (click.style(plain(line), fg=_TINTS.get(line[0])) for line in _diff(file))
    if connection.changes:
        yield dim(connection.scope)


def _diff(file: SettingsFile) -> Iterator[str]:
    for hunk in file.hunks:
        yield f"@@ {hunk.place}"
        yield from (f"{line.sign} {line.text}" for line in hunk.lines)


COMMANDS = connect, serve, token, access, hook
