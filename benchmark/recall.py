"""Recall among real prose, and how often it keeps silent there.

The entries are docstrings of this Python and its packages. The tasks are those of tests/cases.
"""

import ast
import json
import sysconfig
import time
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from benchmark.bench import Bench
from benchmark.rows import Row, duration
from memviz.actions.context import context_for
from memviz.actions.memory import Memory
from memviz.model.entry import Entry, new_id
from memviz.model.revision import Action, Actor, ActorKind
from memviz.store.batch import Batch
from memviz.store.secrets import find_secret

_CASES = Path(__file__).parents[1] / "tests/cases/recall"
# Tests and PySide6's templates hold files that are not valid Python.
_SKIPPED = {"test", "tests", "PySide6", "site-packages"}


def measure(bench: Bench) -> Iterator[Row]:
    cases = (json.loads(path.read_bytes()) for path in sorted(_CASES.glob("*.json")))
    queries = [query for case in cases for query in case["queries"]]
    tasks = [query["text"] for query in queries]
    off_topic = [query["text"] for query in queries if not query["relevant"]]
    for size in bench.small, bench.usual:
        memory = Memory(bench.folder())
        memory.store.write(Actor(ActorKind.AGENT, "benchmark"), partial(_fill, size), create=True)
        yield from _ask(memory, tasks, off_topic)


def _ask(memory: Memory, tasks: list[str], off_topic: list[str]) -> Iterator[Row]:
    view = memory.view()

    def spent(task: str) -> float:
        began = time.process_time()
        context_for(memory, view, task)
        return time.process_time() - began

    name = f"Recall among {len(view.entries):,} docstrings"
    yield Row(f"{name}, CPU of the first call", duration(spent("Parse a header")))
    yield Row(f"{name}, CPU of the median call", duration(median(map(spent, tasks))))
    yield Row(f"{name}, CPU of 40 tasks in one", duration(spent(" ".join(tasks[:40]))))
    silent = sum(not context_for(memory, view, task).entries for task in off_topic)
    yield Row(f"{name}, silent when off-topic", f"{silent} of {len(off_topic)}")


def _fill(size: int, batch: Batch) -> None:
    for module, name, text in islice(_docstrings(), size):
        entry = Entry(
            id=new_id(module),
            topic=f"modules/{module}",
            title=name,
            content=text,
            created=batch.now,
            checked=batch.now,
        )
        batch.put(entry, Action.STORE)


def _docstrings() -> Iterator[tuple[str, str, str]]:
    """The module, the name and the first words of each documented function or class."""
    seen = set()
    for folder in map(sysconfig.get_path, ("stdlib", "purelib")):
        for path in sorted(Path(folder).rglob("*.py")):
            if _SKIPPED.intersection(path.relative_to(folder).parts):
                continue
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.FunctionDef | ast.ClassDef):
                    text = " ".join((ast.get_docstring(node) or "").split()[:40])
                    if len(text) > 70 and text not in seen and not find_secret(text):
                        seen.add(text)
                        yield path.stem, node.name, text
