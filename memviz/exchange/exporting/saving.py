"""Putting an export on disk, without harm to what is there."""

import hashlib
import json
import os
import stat
import tempfile
from collections.abc import Mapping
from pathlib import Path

from memviz.disk import delete_folder, move, read_plain, write_atomically
from memviz.exchange.exporting.folder import GRAPH, NODES
from memviz.exchange.exporting.formats import MANIFEST, Format, format_of
from memviz.model.errors import Refusal


def in_the_way(path: Path, format: Format) -> str | None:
    """What an export to `path` would replace, other than an earlier one, as a sentence."""
    if not path.exists():
        return None
    if format is Format.GRAPH:
        return _in_folder(path)
    if not path.is_file():
        raise Refusal(f"{path} is not a file. Give a file's name, such as {format.usual_name}.")
    if format is Format.RULES or format_of(path) is format or not path.stat().st_size:
        return None
    return f"{path} exists, and is not an earlier {format} export."


def save_file(path: Path, data: bytes) -> None:
    mode = stat.S_IMODE(path.stat().st_mode) if path.exists() else None
    if mode is not None and not os.access(path, os.W_OK):
        raise Refusal(f"{path} is read-only. Allow writing to it, or choose another name.")
    write_atomically(path, data, mode=0o666 if mode is None else mode)
    if mode is not None:
        path.chmod(mode)


def save_folder(path: Path, files: Mapping[str, bytes]) -> None:
    """Replaces `nodes/` and `graph.json` once the new ones are whole, and nothing else."""
    manifest = json.dumps({name: _digest(data) for name, data in files.items()}, indent=2)
    path.mkdir(parents=True, exist_ok=True)
    stage = Path(tempfile.mkdtemp(prefix=".memviz-", dir=path))
    moves: list[tuple[Path, Path]] = []
    try:
        (stage / NODES).mkdir()
        for name, data in {**files, MANIFEST: manifest.encode()}.items():
            (stage / name).write_bytes(data)
        for name in NODES, GRAPH, MANIFEST:
            for old, new in (path / name, stage / f"old-{name}"), (stage / name, path / name):
                if os.path.lexists(old):
                    moves.append((move(old, new), old))
    except OSError:
        for new, old in reversed(moves):
            move(new, old)
        delete_folder(stage)
        raise
    delete_folder(stage)


def _in_folder(path: Path) -> str | None:
    if not path.is_dir():
        raise Refusal(f"{path} is a file, and a graph export is a folder. Choose another name.")
    try:
        written = dict(json.loads(read_plain(path / MANIFEST)))
    except (Refusal, TypeError, ValueError):
        crowded = any(path.iterdir())
        return f"{path} is not empty, and is not an earlier graph export." if crowded else None
    for file in path / GRAPH, path / NODES, *(path / NODES).rglob("*"):
        name = file.relative_to(path).as_posix()
        if file.is_file() and written.get(name) != _digest(file.read_bytes()):
            return f"{file} was added or edited after the last export."
    return None


def _digest(data: bytes) -> str:
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]
