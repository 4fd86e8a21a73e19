"""What a whole command costs, from the start of its process to the end."""

import json
import subprocess
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmark.bench import PYTHON
from benchmark.rows import duration


@dataclass(frozen=True, slots=True)
class Cost:
    clock: float
    processor: float
    """Seconds, with those of git."""
    peak: int
    """Bytes resident."""

    def __str__(self) -> str:
        return f"{duration(self.clock)} ({duration(self.processor)} of CPU)"


def memviz(root: Path, *arguments: str | Path) -> list[str]:
    return [*PYTHON, "-m", "memviz", "-C", str(root), *map(str, arguments)]


def cost(command: Sequence[str], *, statuses: Container[int] = (0,)) -> Cost:
    measured = [*PYTHON, "-m", "benchmark.usage", *command]
    done = subprocess.run(measured, capture_output=True, text=True, check=True)
    status, *figures = json.loads(done.stdout)
    if status not in statuses:
        raise RuntimeError(f"{command} exited with {status}: {done.stderr}")
    return Cost(*figures)
