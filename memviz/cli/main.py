"""Where the program starts."""

import sys
from pathlib import Path

from memviz.cli.surroundings import settle


def main() -> None:
    settle()
    # Importing the other commands takes several times as long as most hooks do.
    match sys.argv[1:]:
        case ["hook", *arguments]:
            _run_hook(Path(), arguments)
        case ["-C", folder, "hook", *arguments]:
            _run_hook(Path(folder), arguments)
        case _:
            from memviz.cli.group import run

            run()


def _run_hook(folder: Path, arguments: list[str]) -> None:
    from memviz.cli.hook import hook

    hook(arguments, prog_name="memviz hook", obj=folder, windows_expand_args=False)
