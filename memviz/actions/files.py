"""The repository's own files: listing them, and opening one in the user's editor."""

import os
import re
import shlex
import sys
from itertools import islice
from pathlib import Path

from memviz.actions.memory import Memory
from memviz.actions.programs import start_detached
from memviz.disk import find_program, walk
from memviz.freshness.paths import locate, split_lines
from memviz.git import queries
from memviz.model.errors import Refusal
from memviz.store.config import read_values
from memviz.store.layout import MEMORY

_MOST_LISTED = 100_000

# Never the system's "open": given a script that an entry cites, that would run it.
_EDITORS = {
    "code": "--goto {file}:{line}",
    "cursor": "--goto {file}:{line}",
    "codium": "--goto {file}:{line}",
    "zed": "{file}:{line}",
    "subl": "{file}:{line}",
    "idea": "--line {line} {file}",
    "pycharm": "--line {line} {file}",
    "kate": "--line {line} {file}",
    "gnome-text-editor": "+{line} {file}",
    "gedit": "+{line} {file}",
    "xed": "+{line} {file}",
    "mousepad": "{file}",
    "gvim": "+{line} {file}",
    "notepad": "{file}",
}
# Their commands are on the PATH only once the user has asked for that.
_MAC_EDITORS = (
    "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",
    "/Applications/Cursor.app/Contents/Resources/app/bin/cursor",
    "/Applications/Sublime Text.app/Contents/SharedSupport/bin/subl",
)


def list_files(memory: Memory) -> list[str]:
    """Paths that an entry might cite."""
    paths = queries.visible_files(memory.checkout)
    if paths is None:
        paths = sorted(path for path, _ in islice(walk(memory.root), _MOST_LISTED))
    return [path for path in paths if not path.startswith(f"{MEMORY}/")][:_MOST_LISTED]


def open_in_editor(memory: Memory, source: str, line: int | None = None) -> None:
    """Open a source, or a file of the store, by its path relative to the repository."""
    path = locate(memory.root, source)
    own = (memory.root / source).resolve()
    if path is None and own.is_relative_to(memory.store.layout().memory):
        path = own
    if path is None or not path.exists():
        raise Refusal(f"{source} is not in the repository any more.")
    values = {"{file}": str(path), "{line}": str(line or split_lines(source)[1] or 1)}
    command = _editor(str(read_values(memory.user_settings).get("editor", "")))
    for name in ("{line}", "{file}"):
        command = [word.replace(name, values[name]) for word in command]
    program = find_program(command[0])
    # Left to find it, Windows would look in the current folder, which may be a stranger's clone.
    if not program and sys.platform == "win32":
        raise Refusal(
            f"The editor “{command[0]}” did not start: it was not found. Choose one in Settings."
        )
    program = program or command[0]
    # Windows hands a batch file's arguments to cmd, which would run a part of the file's name.
    if program.lower().endswith((".cmd", ".bat")) and re.search(r'[&|<>^%!"]', str(path)):
        raise Refusal(
            f"The editor “{command[0]}” is a batch file, which cannot safely be given {path}. "
            "Name the editor's .exe in Settings."
        )
    try:
        start_detached([program, *command[1:]])
    except OSError as error:
        raise Refusal(
            f"The editor “{command[0]}” did not start: {error.strerror}. Choose one in Settings."
        ) from error


def _editor(setting: str) -> list[str]:
    if setting.strip():
        escapes = sys.platform != "win32"
        try:
            words = [word.strip('"') for word in shlex.split(setting, posix=escapes)]
        except ValueError as error:
            raise Refusal(
                f"The editor setting cannot be read: {error}. Fix it in Settings."
            ) from error
        if "{file}" in setting:
            return words
        return words + _EDITORS.get(Path(words[0]).stem, "{file}").split()
    preferred = (os.environ.get(name, "").partition(" ")[0] for name in ("VISUAL", "EDITOR"))
    for name in (*preferred, *_EDITORS):
        if (arguments := _EDITORS.get(Path(name).stem)) and (program := find_program(name)):
            return [program, *arguments.split()]
    if sys.platform == "darwin":
        for program in _MAC_EDITORS:
            if os.path.isfile(program):
                return [program, *_EDITORS[Path(program).name].split()]
        return ["open", "-t", "{file}"]
    raise Refusal("No editor was found. Name one in Settings, such as: code --goto {file}:{line}")
