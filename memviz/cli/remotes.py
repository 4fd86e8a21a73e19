"""`memviz remote`: where the team's memory is kept."""

import click

from memviz.cli.frame import Invocation, Result, command, plain


@command("add")
@click.argument("name")
@click.argument("url")
def add(invocation: Invocation, name: str, url: str) -> Result:
    """Share memory through a git URL or a folder."""
    from memviz.actions.remotes import add_remote

    url = add_remote(invocation.memory, name, url, start=invocation.folder)
    return Result({"name": name, "url": url}, [plain(f"Added {name}: {url}")])


remote = click.Group("remote", [add], help="Add, list or remove the team's remotes.")

COMMANDS = (remote,)
