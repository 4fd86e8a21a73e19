"""Telling two accounts of one memory apart."""

import shutil
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memviz.actions.memory import Memory, View

_DRIFT = 0.0021
"""Confidence fades by the second, and is served with three decimals."""


def differences(found: Any, wanted: Any, where: str = "") -> Iterator[str]:
    if found == wanted:
        return
    if is_dataclass(found) and type(found) is type(wanted):
        found, wanted = (
            {f.name: getattr(one, f.name) for f in fields(one)} for one in (found, wanted)
        )
    if isinstance(found, dict) and isinstance(wanted, dict):
        for key in sorted(found.keys() | wanted.keys()):
            yield from differences(found.get(key), wanted.get(key), f"{where}/{key}")
    elif not (
        isinstance(found, float) and isinstance(wanted, float) and abs(found - wanted) < _DRIFT
    ):
        yield f"{where} is {found!r:.200}, not {wanted!r:.200}"


def as_shown(view: View) -> dict[str, Any]:
    """What a window would show, as JSON."""
    return {
        "entries": {
            i: {
                "heads": list(s.record.heads),
                "content": s.entry.content,
                "state": s.freshness.value,
            }
            for i, s in view.entries.items()
        },
        "trash": dict.fromkeys(view.trash, True),
        "conflicts": {conflict.id: conflict.type.value for conflict in view.conflicts},
    }


def index_faults(root: Path) -> list[str]:
    """How the live index and caches differ from those built anew, in a copy that has none."""
    live = _indexed(Memory(root))
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, root.name)
        shutil.copytree(root, copy, ignore=shutil.ignore_patterns("local", "memviz-team"))
        return list(differences(live, _indexed(Memory(copy))))


def replica_faults(one: Memory, other: Memory) -> list[str]:
    shared = [dict(memory.store.holdings().shared) for memory in (one, other)]
    records = [
        {
            i: (r.entry, r.heads)
            for i, r in memory.store.read().records.items()
            if not r.entry.personal
        }
        for memory in (one, other)
    ]
    return [*differences(shared[0], shared[1]), *differences(records[0], records[1])]


def _indexed(memory: Memory) -> dict[str, Any]:
    contents = memory.store.read()
    return {
        "records": dict(contents.records),
        "files": dict(contents.files),
        "problems": {problem.path: problem.message for problem in contents.problems},
        "revisions": dict.fromkeys(memory.store.holdings().ids, True),
        "view": as_shown(memory.view()),
    }
