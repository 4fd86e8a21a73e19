"""`memviz team`: who this device takes revisions from."""

import click

from memviz.cli.frame import Invocation, Result, command, plain


@command("id")
def identify(invocation: Invocation) -> Result:
    """Show this device's key, for teammates to accept."""
    from memviz.actions.members import introduce

    me = introduce(invocation.memory)
    return Result({"key": me.key, "name": me.name}, [me.key])


@command("accept")
@click.argument("key")
def accept(invocation: Invocation, key: str) -> Result:
    """Take in a teammate's revisions, from now on."""
    from memviz.actions.members import accept_member

    member = accept_member(invocation.memory, key).member
    return Result({"key": member.key, "name": member.name}, [plain(f"Accepted {member.label}.")])


team = click.Group("team", [identify, accept], help="List, accept or revoke teammates.")

COMMANDS = (team,)
