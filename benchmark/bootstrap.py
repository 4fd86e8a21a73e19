"""A bootstrap of a generated repository: reading it, and the whole command."""

from collections.abc import Iterator
from pathlib import Path

from benchmark import sources
from benchmark.bench import Bench
from benchmark.commands import cost, memviz
from benchmark.rows import Row, duration, seconds
from memviz.exchange.bootstrap import describe
from memviz.git.checkout import find_checkout

FILES, MODULES = 5000, 25

_BODY = "".join(f"export function step{n}(x: number) {{\n  return x + {n}\n}}\n" for n in range(60))


def measure(bench: Bench) -> Iterator[Row]:
    root = bench.folder()
    _generate(root)
    yield Row(f"Reading {FILES:,} files", duration(seconds(describe, find_checkout(root))))
    for run in "first", "again":
        yield Row(f"`memviz bootstrap`, {run}", str(cost(memviz(root, "bootstrap"))))


def _generate(root: Path) -> None:
    (root / "package.json").write_text('{"name": "big", "scripts": {"test": "vitest run"}}')
    for number in range(FILES):
        others = ((number + step) % FILES for step in (1, 2, 3, MODULES, 2 * MODULES))
        imports = "".join(f'import * as m{n} from "../m{n % MODULES}/part-{n}"\n' for n in others)
        path = root / f"src/m{number % MODULES}/part-{number}.ts"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(imports + _BODY)
    sources.git(root, "init")
    sources.commit(root, "Start")
