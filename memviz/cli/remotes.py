"""`memviz remote`: where the team's memory is kept."""

import shlex
import sys
from collections.abc import Iterator

import click

from memviz.cli.frame import Invocation, Result, bold, command, dim
from memviz.cli.team_text import leaving_lines, no_remote_lines, one_row
from memviz.disk import decode
from memviz.model.errors import Refusal
from memviz.model.text import count, tally
from memviz.model.times import ago

_MAX_TOKEN_BYTES = 8192


@command("add")
@click.argument("name")
@click.argument("url")
@click.option("--token", is_flag=True, help="Ask for an access token, or read standard input.")
def add(invocation: Invocation, name: str, url: str, token: bool) -> Result:
    """Share memory through a git URL, a folder, or one of git's remotes. Sends nothing yet."""
    from memviz.actions.remotes import add_remote, what_would_leave
    from memviz.actions.team_reports import leaving_report

    memory, secret = invocation.memory, _read_token(invocation) if token else ""
    leaving = what_would_leave(memory)
    url = add_remote(memory, name, url, token=secret, start=invocation.folder)
    lines = [
        f"Added {name}: {one_row(url, 1000)}",
        *leaving_lines(leaving, [name], listed=False),
        "Nothing has been sent. memviz sync --dry-run lists what would be; memviz sync sends it.",
        "Teammates take it in once they accept your key, which memviz team id shows.",
    ]
    return Result({"name": name, "url": url, "leaving": leaving_report(leaving)}, lines)


@command("list")
def list_remotes(invocation: Invocation) -> Result:
    """List the remotes, and what waited each way when they were last reached."""
    from memviz.actions.team_overview import team_overview
    from memviz.actions.team_reports import remote_report

    remotes = team_overview(invocation.memory).remotes

    def lines() -> Iterator[str]:
        for one in remotes:
            token = dim("  with a token") if one.has_token else ""
            yield f"{bold(one_row(one.name))}  {one_row(one.url, 1000)}{token}"
            waiting = [(one.to_send, "to send"), (one.to_receive, "to receive")]
            reached = "Last reached" if one.failure else "Reached"
            seen = f"{reached} {ago(one.last_seen)}" if one.last_seen else "Not reached yet"
            yield f"  {seen}: {tally([*waiting, (one.damaged, 'damaged')]) or 'nothing waits'}."
            if one.failure:
                yield f"  {one_row(one.failure, 2000)}"
        if not remotes:
            yield from no_remote_lines(invocation.memory)

    return Result({"remotes": list(map(remote_report, remotes))}, lines())


@command("remove")
@click.argument("name")
@click.option("--yes", is_flag=True, help="Go ahead, though its token is lost.")
def remove(invocation: Invocation, name: str, yes: bool) -> Result:
    """Stop syncing with a remote, and forget its token."""
    from memviz.actions.remotes import remove_remote
    from memviz.actions.team_overview import team_overview
    from memviz.actions.team_sync import check_remote

    memory = invocation.memory
    check_remote(memory.team.read(), name)
    gone = next(one for one in team_overview(memory).remotes if one.name == name)
    if gone.has_token and not yes:
        raise Refusal(f"Removing {name} forgets its token for good. Add --yes to go ahead.")
    remove_remote(memory, name)
    again = shlex.join(["memviz", "remote", "add", name, gone.url, *["--token"] * gone.has_token])
    lines = [
        f"Removed {one_row(name)}. What was sent stays there, and what was received stays here.",
        *[f"It still lacks {count(gone.to_send, 'change')} from here."] * bool(gone.to_send),
        f"To add it again: {one_row(again, 2000)}",
    ]
    return Result({"removed": name}, lines)


@command("token")
@click.argument("name")
@click.option("--forget", is_flag=True, help="Go back to git's own credentials.")
def give_token(invocation: Invocation, name: str, forget: bool) -> Result:
    """Give an https remote an access token. It is asked for, or read from standard input."""
    from memviz.actions.remotes import set_token
    from memviz.actions.team_sync import check_remote

    check_remote(invocation.memory.team.read(), name)
    set_token(invocation.memory, name, "" if forget else _read_token(invocation))
    uses = "git's own credentials" if forget else "the token"
    return Result({"name": name, "hasToken": not forget}, [f"{one_row(name)} now uses {uses}."])


def _read_token(invocation: Invocation) -> str:
    """Never an argument, which the shell's history and the list of processes would show."""
    if not sys.stdin.isatty():
        data = sys.stdin.buffer.read(_MAX_TOKEN_BYTES + 1)
        if len(data) > _MAX_TOKEN_BYTES:
            raise Refusal(
                f"Standard input is over the limit of {_MAX_TOKEN_BYTES:,} bytes a token."
            )
        token = decode(data)
    elif invocation.as_json:
        raise Refusal("With --json nothing is asked. Pipe the token to standard input.")
    else:
        token = click.prompt("Token", hide_input=True, err=True)
    if not token.strip():
        raise Refusal("The token is empty. Pipe it to standard input, or type it when asked.")
    return token.strip()


remote = click.Group(
    "remote",
    [add, list_remotes, remove, give_token],
    help="Add, list or remove the remotes that carry the team's memory.",
)

COMMANDS = (remote,)
