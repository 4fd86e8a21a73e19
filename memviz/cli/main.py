"""Where the program starts."""

import gc
import sys
from pathlib import Path

from memviz.cli.surroundings import settle

_NEW_OBJECTS = 20_000
"""Between collections. At Python's 700, a large memory is gone through many times as it loads."""


def main() -> None:
    settle()
    gc.set_threshold(_NEW_OBJECTS)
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
