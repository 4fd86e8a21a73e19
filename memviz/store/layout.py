"""Where a repository's memory lies on disk."""

import hashlib
import os
import re
import stat
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from memviz.disk import write_atomically
from memviz.git.checkout import Checkout
from memviz.model.errors import Refusal
from memviz.store.home import home

MEMORY = ".memory"
GUEST = "memviz"
"""The subfolder that holds the store when `.memory/` belongs to another tool."""

NODES = {False: "nodes", True: "personal/nodes"}
HISTORY = {False: "history", True: "personal/history"}
"""Both by whether the entry is personal."""

OWN_NAMES = ("nodes", "history", "personal", "local", "config.toml")

_MARK = "# Written by memviz."
# Loose, so that settings which were saved oddly are reported and not taken for another tool's.
_STATES_FORMAT = rb"""(?s)(.*[\r\n]|\xef\xbb\xbf)?[ \t]*format[\s\xc2\xa0]*=[\s\xc2\xa0"']*\d"""
# Named one by one, so that nothing of another tool's is ever hidden from git.
_NEVER_SHARED = ("/personal/", "/local/", ".*.tmp", "*.damaged")
_SHARED = ("/.gitignore", "/.gitattributes", "/config.toml", "/nodes/", "/history/")


@dataclass(frozen=True)
class Layout:
    owner: Checkout
    """The work tree that holds the store, which a linked one may share."""
    root: Path

    @cached_property
    def memory(self) -> Path:
        return self.owner.root / MEMORY

    @cached_property
    def config(self) -> Path:
        return self.root / "config.toml"

    @cached_property
    def local(self) -> Path:
        return self.root / "local"

    @cached_property
    def index(self) -> Path:
        return self.local / "index.sqlite"

    @cached_property
    def lock(self) -> Path:
        return self.local / "lock"

    @cached_property
    def copies(self) -> Path:
        return self.local / "sources"

    @property
    def places(self) -> Path:
        return self.local / "places.json"

    @property
    def mirror(self) -> Path | None:
        """A second home for the packs, out of reach of `git clean`."""
        return self.owner.git_dir / "memviz" if self.owner.git_dir else None

    @property
    def backups(self) -> Path:
        """In the per-user folder, so that they outlive the clone."""
        return home() / "backups" / hashlib.sha256(os.fsencode(self.owner.root)).hexdigest()[:16]

    @cached_property
    def waypoints(self) -> list[Path]:
        """Its own files and folders, and each folder on the way to them from the work tree."""
        folders = (self.root / folder for folder in (*NODES.values(), *HISTORY.values()))
        ends = self.config, self.index, self.lock, self.copies, *folders
        paths = {path for end in ends for path in (end, *end.parents)}
        return sorted(path for path in paths if path.is_relative_to(self.memory))

    def exists(self) -> bool:
        return any((self.root / name).exists() for name in OWN_NAMES if name != "local")

    def inside(self, path: Path) -> Path:
        """The path, unless a symlink in a cloned repository leads it somewhere else."""
        if not Path(os.path.realpath(path)).is_relative_to(self.memory):
            raise Refusal(
                f"{path} is a symbolic link that leads out of {self.memory}. "
                "Replace the link with what it points to."
            )
        return path

    def hide(self, name: str) -> None:
        """Make a folder that git ignores even on a branch that lacks the store's `.gitignore`."""
        ignore = self.root / name / ".gitignore"
        if not ignore.exists():
            write_atomically(ignore, b"*\n")

    def shown_to_git(self) -> bool:
        """Whether its `.gitignore` is that of a committed store."""
        rules = "\r?\n".join(map(re.escape, (_MARK, *_NEVER_SHARED)))
        return _starts_with(self.root / ".gitignore", f"{rules}(?!\\s+{_SHARED[0]})".encode())

    def write_git_files(self, *, committed: bool) -> None:
        rules = (_MARK, *_NEVER_SHARED, *(() if committed else _SHARED), "")
        write_atomically(self.root / ".gitignore", "\n".join(rules).encode())
        write_atomically(self.root / ".gitattributes", f"{_MARK}\nhistory/** -text\n".encode())


def find_layout(checkout: Checkout) -> Layout:
    owner = checkout.main if checkout.main and not (checkout.root / MEMORY).exists() else checkout
    memory = owner.root / MEMORY
    if memory.exists() and not memory.is_dir():
        raise Refusal(f"{memory} is a file, where memviz keeps a folder. Rename it.")
    layout = _layout(owner, memory if _is_ours(memory) else memory / GUEST)
    for path in filter(_is_link, layout.waypoints):
        layout.inside(path)
    return layout


_layout = lru_cache(maxsize=8)(Layout)
"""Each call looks for the layout, and working out its paths takes longer than finding it."""


def _is_link(path: Path) -> bool:
    try:
        status = os.lstat(path)
    except OSError:
        return False
    # A junction is no symlink to Python, but leads elsewhere all the same.
    return stat.S_ISLNK(status.st_mode) or bool(getattr(status, "st_reparse_tag", 0))


def _is_ours(memory: Path) -> bool:
    if not memory.is_dir():
        return True
    if any(os.path.isdir(os.path.join(memory, GUEST, name)) for name in ("local", "history")):
        return False
    if _is_marked(memory):
        return True
    # Looked for again after the listing, since another process may be creating the store.
    others = [
        path
        for path in memory.iterdir()
        if not path.name.endswith(".tmp")
        and (path.name not in ("local", "personal") or any(path.glob("*.md")))
    ]
    return not others or _is_marked(memory)


def _is_marked(memory: Path) -> bool:
    return (
        _starts_with(memory / ".gitignore", re.escape(_MARK).encode())
        or _starts_with(memory / "config.toml", _STATES_FORMAT)
        or any(memory.glob(f"history/[0-9a-f][0-9a-f]/{'[0-9a-f]' * 32}.jsonl"))
    )


def _starts_with(path: Path, pattern: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return re.match(pattern, file.read(4096)) is not None
