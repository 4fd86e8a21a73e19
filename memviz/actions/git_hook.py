"""The optional git hook, which syncs after git has changed the records.

Each hook gains one line, the same on every machine, that runs a script in the git folder. So the
line does nothing in a clone, or in another repository that shares the hooks' folder.
"""

import os
import re
import stat
from dataclasses import dataclass
from pathlib import Path

from memviz.actions.connect_clients import launch_for
from memviz.actions.programs import check_installed
from memviz.disk import describe, write_atomically
from memviz.git import queries
from memviz.git.checkout import Checkout
from memviz.git.run import GitError, run_git
from memviz.model.errors import Refusal

HOOKS = "post-commit", "post-merge", "post-checkout", "post-rewrite"

_SCRIPT = "memviz-sync"
_EMPTY = b"#!/bin/sh\n"
_SHELL = re.compile(rb"#![^\n]*[/ ](?:ba|da|a|k|z)?sh(?:\.exe)?(?:[ \r][^\n]*)?\n")
_PREAMBLE = """\
#!/bin/sh
# Written by memviz. To remove it: memviz config sync.git_hook false
# A rebase runs hooks for every commit, and post-rewrite at its end.
[ "$1" != post-rewrite ] && [ -d "$(git rev-parse --git-path rebase-merge)" ] && exit 0
unset $(git rev-parse --local-env-vars)
"""


@dataclass(frozen=True, slots=True)
class _Places:
    git_dir: Path
    hooks: Path

    @property
    def script(self) -> Path:
        return self.git_dir / _SCRIPT


def has_git_hook(checkout: Checkout) -> bool:
    """False if any part is missing, as it is once another tool has rewritten the hooks."""
    try:
        places = _places(checkout)
        return places.script.is_file() and all(_calls_us(places.hooks / name) for name in HOOKS)
    except (Refusal, OSError):
        return False


def install_git_hook(checkout: Checkout) -> None:
    """If any hook cannot take the line, none is changed."""
    check_installed()
    places = _places(checkout)
    auto = launch_for(Path(), "config", "sync.auto").shell_line
    sync = launch_for(Path(), "sync", "--only", "knowledge", "--trigger", "event").shell_line
    script = f"{_PREAMBLE}{auto} | grep -qix true &&\n    {sync} &\n"
    try:
        lacking = [places.hooks / name for name in HOOKS if not _calls_us(places.hooks / name)]
        tracked = _tracked(checkout)
        texts = {hook: _with_line(hook, tracked) for hook in lacking}
        write_atomically(places.script, os.fsencode(script), mode=0o777)
        for hook, text in texts.items():
            _rewrite(hook, text)
    except OSError as error:
        raise Refusal(f"The git hook cannot be installed: {describe(error)}.") from error


def remove_git_hook(checkout: Checkout) -> None:
    """The line stays, doing nothing, where git tracks it or other repositories may rely on it."""
    if not checkout.git_dir:
        return
    places = _places(checkout)
    ours = places.git_dir, checkout.root, (checkout.main or checkout).root
    try:
        places.script.unlink(missing_ok=True)
        tracked = _tracked(checkout)
        for hook in filter(_calls_us, (places.hooks / name for name in HOOKS)):
            file = hook.resolve()
            if file in tracked or not any(map(file.is_relative_to, ours)):
                continue
            text = hook.read_bytes().replace(_line(hook), b"")
            if text == _EMPTY and not hook.is_symlink():
                hook.unlink()
            else:
                _rewrite(hook, text)
    except OSError as error:
        raise Refusal(f"The git hook cannot be removed: {describe(error)}.") from error


def _places(checkout: Checkout) -> _Places:
    if not checkout.git_dir:
        raise Refusal(f"{checkout.root} is not a git repository, so it can have no git hook.")
    try:
        output = run_git(checkout.root, "rev-parse", "--git-common-dir", "--git-path", "hooks")
    except GitError as error:
        raise Refusal(f"Git cannot say where its hooks are: {error}") from error
    git_dir, hooks = ((checkout.root / os.fsdecode(line)).resolve() for line in output.splitlines())
    return _Places(git_dir, hooks)


def _tracked(checkout: Checkout) -> set[Path]:
    return {checkout.root / name for name in queries.tracked_files(checkout)}


def _calls_us(hook: Path) -> bool:
    return hook.is_file() and _SCRIPT.encode() in hook.read_bytes()


def _line(hook: Path) -> bytes:
    call = f'sh "$(git rev-parse --git-common-dir)/{_SCRIPT}" {hook.name}'
    return f"{call} </dev/null >/dev/null 2>&1 || true\n".encode()


def _with_line(hook: Path, tracked: set[Path]) -> bytes:
    """The line goes first, since a hook may end in `exit` or `exec`."""
    text = hook.read_bytes() if hook.exists() else _EMPTY
    shebang = _SHELL.match(text)
    advice = f"have it run this, and try again: {_line(hook).decode().strip()}"
    if not tracked.isdisjoint((hook, hook.resolve())):
        raise Refusal(f"Git tracks the hook {hook}, so memviz leaves it alone. To sync, {advice}")
    if not shebang and (text.startswith(b"#!") or b"\0" in text):
        raise Refusal(f"The hook {hook} is not a shell script. To sync, {advice}")
    if hook.exists() and not os.access(hook, os.X_OK):
        raise Refusal(f"Git ignores the hook {hook}. Make it executable, or move it away.")
    end = shebang.end() if shebang else 0
    return text[:end] + _line(hook) + text[end:]


def _rewrite(hook: Path, text: bytes) -> None:
    mode = stat.S_IMODE(hook.stat().st_mode) if hook.exists() else 0o777
    write_atomically(hook.resolve(), text, mode=mode)
