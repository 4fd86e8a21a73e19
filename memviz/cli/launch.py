"""Commands that start the window or the server. Qt and the SDK are imported only when needed."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from memviz.actions import reports
from memviz.cli.frame import Invocation, Result, command
from memviz.cli.reading import status_lines
from memviz.model.errors import Refusal
from memviz.store.layout import MEMORY

_VIEWS = "graph", "list", "review", "conflicts", "health", "trash", "conversations"
_FOLDER = click.argument("folder", metavar="[DIR]", required=False, type=click.Path(path_type=Path))


def _window_options(function: Callable[..., Result | None]) -> Callable[..., Result | None]:
    for option in (
        click.option("--theme", type=click.Choice(["light", "dark"])),
        click.option("--select", metavar="ID", help="Start with this entry selected."),
        click.option("--view", type=click.Choice(_VIEWS), default="graph"),
        click.option(
            "--screenshot",
            metavar="FILE",
            type=click.Path(path_type=Path, dir_okay=False),
            help="Save a picture of the window and exit. Needs no display.",
        ),
        _FOLDER,
    ):
        function = option(function)
    return function


@command("open")
@_window_options
def open_window(invocation: Invocation, folder: Path | None, **options: Any) -> Result | None:
    """Open the window on a repository."""
    _check_display(options["screenshot"])
    chosen = Invocation(invocation.folder / (folder or ""))
    aimed = folder or options["select"] or options["screenshot"]
    return _show(chosen, resume=not aimed and _from_a_menu(chosen), **options)


@command("demo")
@_window_options
def demo(invocation: Invocation, folder: Path | None, **options: Any) -> Result | None:
    """Build a small repository with memory, in DIR if given, and open it."""
    from memviz.actions.demo import build_demo

    _check_display(options["screenshot"])
    return _show(Invocation(build_demo(invocation.folder / folder if folder else None)), **options)


@click.command("mcp")
@click.pass_obj
def mcp(invocation: Invocation) -> None:
    """Serve the memory to an agent over standard input and output."""
    from memviz.actions.daily import running_daily
    from memviz.heap import keep_heap_small
    from memviz.server.app import build_server

    keep_heap_small()
    with running_daily(invocation.memory):
        build_server(invocation.memory).run("stdio")


def _check_display(screenshot: Path | None) -> None:
    screens = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    if not screenshot and sys.platform == "linux" and not any(map(os.environ.get, screens)):
        raise Refusal(
            "There is no display to open a window on. "
            "Add --screenshot FILE for a picture, or run memviz status."
        )


def _from_a_menu(invocation: Invocation) -> bool:
    """A desktop starts its programs in one of a few folders, and none of them is a project."""
    root, here = invocation.memory.root, Path.cwd().resolve()
    usual = Path.home(), Path(here.anchor), Path(sys.executable).parent
    return (
        invocation.folder == Path()
        and any(here == folder.resolve() for folder in usual)
        and not (root / MEMORY).is_dir()
    )


def _show(
    invocation: Invocation,
    screenshot: Path | None,
    view: str,
    select: str | None,
    theme: str | None,
    resume: bool = False,
) -> Result | None:
    memory = invocation.memory
    selected = memory.view().find(select).id if select else None
    state = invocation.view() if screenshot else None
    try:
        from memviz.gui import app
    except ImportError as error:
        raise Refusal(
            f"The window cannot start: {error}. On Debian or Ubuntu, install Qt's libraries with: "
            "sudo apt-get install libegl1 libgl1 libxkbcommon-x11-0 libxcb-cursor0"
        ) from error

    folder = None if resume else memory.root
    start = app.Start(folder, view=view, select=selected, theme=theme, serve=not screenshot)
    if not screenshot or not state:
        app.run(start)
        return None
    app.take_screenshot(start, screenshot)
    report = reports.stats_report(state)
    return Result(
        {**report, "path": str(memory.root), "screenshot": str(screenshot)},
        [*status_lines(state, report), f"The picture is in {screenshot}"],
    )


COMMANDS = open_window, demo, mcp
