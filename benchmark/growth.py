"""Whether the commands that work through a whole store grow in step with it."""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

from benchmark import sources
from benchmark.bench import PYTHON, Bench, say
from benchmark.commands import Cost, cost, memviz
from benchmark.rows import Row, megabytes
from memviz.actions.memory import Memory

SLACK = 1.2
"""How much more each entry may cost in the larger store."""

# The commands that do these go on to judge every entry, which is a row of its own.
_MEMORY = """import pathlib, sys
from memviz.actions.memory import Memory
root, *paths = map(pathlib.Path, sys.argv[1:])
memory = Memory(root)
"""
_OPEN = f"{_MEMORY}memory.store.read()"
_RESTORE = f"""{_MEMORY}from memviz.actions.restoring import restore_backup
restore_backup(memory, *paths)"""


class _Store:
    """A copy of a store, with none of its caches."""

    def __init__(self, bench: Bench, size: int) -> None:
        self._bench, self._size = bench, size
        self._root = bench.copy(size)
        shutil.rmtree(self._root / ".memory/local")

    @cached_property
    def _rebuilt(self) -> Cost:
        return cost(_python(_OPEN, self._root))

    def rebuild(self) -> Cost:
        return self._rebuilt

    def validate(self) -> Cost:
        self.rebuild()
        return cost(memviz(self._root, "validate"), statuses=(0, 1))

    def import_notes(self) -> Cost:
        self.rebuild()
        topics = defaultdict(list)
        for record in Memory(self._root).store.read().records.values():
            entry = record.entry
            places = "".join(f" See `{path}`." for path in entry.paths)
            topics[entry.topic].append(f"## {entry.title}\n\n{entry.content}{places}\n")
        clone = self._clone()
        (clone / "notes").mkdir()
        for topic, notes in topics.items():
            (clone / f"notes/{topic.replace('/', '-')}.md").write_text("\n".join(sorted(notes)))
        return self._filling(clone, memviz(clone, "import", "notes", "--json"))

    def restore(self) -> Cost:
        self.rebuild()
        backup = self._bench.folder() / "backup.tar.gz"
        cost(memviz(self._root, "backup", "--output", backup))
        clone = self._clone()
        return self._filling(clone, _python(_RESTORE, clone, backup))

    def _clone(self) -> Path:
        """The repository, without its memory."""
        folder = self._bench.folder()
        sources.git(folder, "clone", self._root, "shop")
        return folder / "shop"

    def _filling(self, clone: Path, command: list[str]) -> Cost:
        """A command that brought little in would be quick about it."""
        taken = cost(command)
        if (files := sum(1 for _ in clone.glob(".memory/nodes/**/*.md"))) < 0.95 * self._size:
            raise RuntimeError(f"{command} wrote {files} of {self._size} entries.")
        return taken


def _python(code: str, *paths: Path) -> list[str]:
    return [*PYTHON, "-c", code, *map(str, paths)]


_WORK: dict[str, Callable[[_Store], Cost]] = {
    "Rebuilding the index": _Store.rebuild,
    "Validating with no caches": _Store.validate,
    "Importing Markdown notes": _Store.import_notes,
    "Restoring a backup": _Store.restore,
}


def measure(bench: Bench) -> Iterator[Row]:
    if not (chosen := [name for name in _WORK if bench.wants(name)]):
        return
    empty = bench.folder()
    sources.git(empty, "init")
    # Left in, the cost of starting would flatter the larger store.
    idle = min((cost(_python(_OPEN, empty)) for _ in range(3)), key=lambda one: one.processor)
    stores = _Store(bench, bench.small), _Store(bench, bench.usual)
    most = SLACK * bench.usual / bench.small
    for name in chosen:
        say(name)
        small, usual = map(_WORK[name], stores)
        time = (usual.processor - idle.processor) / (small.processor - idle.processor)
        memory = (usual.peak - idle.peak) / (small.peak - idle.peak)
        for what, ours, theirs, ratio in (
            ("time", str(usual), str(small), time),
            ("peak memory", megabytes(usual.peak), megabytes(small.peak), memory),
        ):
            yield Row(
                f"{name} at {bench.usual:,}, {what}",
                ours,
                f"at {bench.small:,}: {theirs}",
                f"{ratio:.1f}×",
                f"≤ {most:g}×",
                ratio <= most,
            )
