"""The entries that cite the files an agent is working on."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from memviz.freshness.paths import clean_source, fixed_part, is_glob, selects, split_lines
from memviz.model.entry import EntryId
from memviz.model.errors import Refusal
from memviz.model.table import Table
from memviz.recall.served import Served
from memviz.recall.spreading import Activation

_MOST_FILES = 200
# A folder or glob says less of a file the more it takes in.
_WIDEST = 0.35
_PER_FOLDER = 0.15
_NARROWEST = 0.8


def repository_paths(root: Path, files: Iterable[str]) -> list[str]:
    """Relative to the repository, and without line numbers."""
    paths: dict[str, None] = {}
    for file in filter(str.strip, files):
        try:
            paths[split_lines(clean_source(root, file))[0]] = None
        except Refusal:
            # An agent may well have a file from elsewhere open. No entry can cite that one.
            continue
        if len(paths) == _MOST_FILES:
            break
    return list(paths)


def citing(entries: Table[EntryId, Served], paths: Sequence[str]) -> dict[EntryId, Activation]:
    found: dict[EntryId, Activation] = {}
    for source in _sources_near(entries, paths):
        for activation in _overlaps(source, paths):
            for entry_id in entries.having(_places, source):
                if entry_id not in found or found[entry_id].level < activation.level:
                    found[entry_id] = activation
    return found


def _sources_near(entries: Table[EntryId, Served], paths: Sequence[str]) -> list[str]:
    """All those that may overlap with the paths, and few that do not."""
    if not paths:
        return []
    near = {*paths, *(str(up) for path in paths for up in PurePosixPath(path).parents)}
    below = tuple(f"{part}/" if (part := fixed_part(path)) else "" for path in paths)
    near.update(source for source in entries.labels(_places) if source.startswith(below))
    return sorted(near.union(entries.labels(_globs)))


def _places(served: Served) -> list[str]:
    return served.places


def _globs(served: Served) -> Iterator[str]:
    return filter(is_glob, served.places)


def _overlaps(source: str, paths: Sequence[str]) -> Iterator[Activation]:
    for path in paths:
        if source == path:
            yield Activation(1, f"Cites {source}, which is in hand")
        elif _covers(source, path):
            yield Activation(_closeness(source), f"Cites {source}, which covers {path}")
        elif _covers(path, source):
            yield Activation(_closeness(path), f"Cites {source}, which is within {path}")


def _covers(group: str, path: str) -> bool:
    if is_glob(group):
        return selects(group, path)
    return group == "." or path.startswith(f"{group}/")


def _closeness(group: str) -> float:
    return min(_WIDEST + _PER_FOLDER * len(Path(fixed_part(group)).parts), _NARROWEST)
