"""The command that shows and changes settings."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from memviz.actions import semantic, settings
from memviz.cli.frame import Invocation, Result, command, plain, warn
from memviz.model.progress import Progress


@command("config")
@click.argument("key", required=False)
@click.argument("value", required=False)
def config(invocation: Invocation, key: str | None, value: str | None) -> Result:
    """Show all settings, show one, or change one."""
    memory = invocation.memory
    if key is None:
        settings.check_settings(memory)
        values = settings.all_settings(memory)
        lines = (plain(f"{name} = {_typed(one)}") for name, one in values.items())
        return Result({"settings": values}, lines)
    if value is not None:
        with _reporting() as progress:
            settings.set_setting(memory, key, value, progress)
            if key in ("semantic", "semantic_model"):
                semantic.index_meanings(memory, progress)
        if key == "sync.git_hook" and not settings.get_setting(memory, "sync.auto"):
            warn("The hook does nothing while sync.auto is off.")
    current = settings.get_setting(memory, key)
    line = _typed(current) if value is None else f"{key} = {_typed(current)}"
    return Result({"key": key, "value": current}, [plain(line)])


def _typed(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


@contextmanager
def _reporting() -> Iterator[Progress]:
    """A line on standard error for each step, which on a terminal counts up."""
    step, shown, live = "", "", sys.stderr.isatty()

    def progress(label: str, done: int, total: int) -> None:
        nonlocal step, shown
        line = plain(f"{label}… {100 * done // total}%" if live and total else f"{label}…")
        if line != shown:
            start = "" if not step else "\r" if label == step else "\n"
            click.echo(f"{start}{line}", err=True, nl=False)
            step, shown = label, line

    try:
        yield progress
    finally:
        if step:
            click.echo(err=True)
