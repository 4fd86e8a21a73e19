"""The `memviz` command, with all of its subcommands."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import click

from memviz import __version__
from memviz.cli import (
    agents,
    attachments,
    conflicts,
    exporting,
    health,
    importing,
    launch,
    origins,
    privacy,
    reading,
    remotes,
    sync,
    team,
    upkeep,
    writing,
)
from memviz.cli.frame import Invocation, plain
from memviz.disk import describe
from memviz.model.errors import Refusal
from memviz.model.secrets import redact
from memviz.store.error_log import ErrorLog, error_log

log = logging.getLogger(__name__)


@contextmanager
def _discreetly() -> Iterator[None]:
    """Click's errors quote the arguments, and anything may be pasted in the wrong place."""
    try:
        yield
    except click.exceptions.NoArgsIsHelpError:
        raise
    except click.UsageError as error:
        raise click.UsageError(redact(error.format_message()), error.ctx) from None


class Memviz(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _discreetly():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _discreetly():
            return super().invoke(ctx)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        """`memviz DIR` and `memviz --theme dark` are short for `memviz open …`."""
        first = args[0]
        if first == "help":
            if args[1:]:
                return super().resolve_command(ctx, [args[1], "--help"])
            click.echo(ctx.get_help())
            ctx.exit()
        folder = ctx.params["folder"] / first
        if first not in self.commands and (
            first.startswith("-") or "/" in first or folder.is_dir()
        ):
            args = ["open", *args]
        return super().resolve_command(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=Memviz,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND | DIR] ...",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.option(
    "-C",
    "folder",
    metavar="DIR",
    default=".",
    type=click.Path(path_type=Path),
    help="Run as if in DIR.",
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.version_option(__version__, message="memviz %(version)s")
@click.pass_context
def cli(context: click.Context, /, folder: Path, as_json: bool) -> None:
    """See what your coding agents believe about a repository, and put it right.

    With no command, opens the window on the current repository.
    """
    context.obj = Invocation(folder, as_json)
    if context.invoked_subcommand is None:
        context.invoke(launch.open_window)


cli.ignore_unknown_options = True
for module in (
    launch,
    reading,
    health,
    writing,
    attachments,
    privacy,
    conflicts,
    importing,
    exporting,
    sync,
    origins,
    remotes,
    team,
    agents,
    upkeep,
):
    for subcommand in module.COMMANDS:
        cli.add_command(subcommand)


def run() -> None:
    terminal = logging.StreamHandler()
    terminal.addFilter(lambda record: record.name != log.name)
    logging.basicConfig(format="%(message)s", handlers=[terminal, ErrorLog()])
    try:
        # On Windows, click would expand * and ~ in an entry's text as if it named files.
        cli(prog_name="memviz", windows_expand_args=False)
    except (Refusal, OSError) as error:
        _fail(redact(describe(error)) if isinstance(error, OSError) else str(error), status=2)
    except Exception as error:
        log.exception("Unexpected error")
        cause = redact(f"{type(error).__name__}: {error}")
        _fail(f"Unexpected {cause}. The details are in {error_log()}", status=3)


def _fail(message: str, *, status: int) -> NoReturn:
    click.echo(f"{click.style('error:', fg='red')} {plain(message)}", err=True)
    sys.exit(status)
