"""`memviz hook` on the demo, from the start of the process to its end."""

import json
import subprocess
import sys
from collections.abc import Iterator
from statistics import median

from benchmark.bench import Bench
from benchmark.rows import Row, duration, seconds
from memviz.actions.connect_clients import launch_for
from memviz.actions.demo import build_demo
from memviz.actions.memory import Memory

RUNS = 15


def measure(bench: Bench) -> Iterator[Row]:
    root = build_demo(bench.folder() / "shop")
    entries = [served.entry for served in Memory(root).view().entries.values()]
    cited = min(path for entry in entries if entry.topic == "gotchas" for path in entry.paths)
    launch = launch_for(root, "hook")
    python = duration(_median([sys.executable, "-c", ""], "", speaks=False))
    for name, event, path, speaks in (
        ("The briefing", "SessionStart", "", True),
        ("A file with a gotcha", "PostToolUse", cited, True),
        ("A file with none", "PostToolUse", "LICENSE", False),
    ):
        taken = _median([launch.command, *launch.args, event], path, speaks=speaks)
        yield Row(f"Hook: {name.lower()}", duration(taken), f"Python alone: {python}")


def _median(command: list[str], path: str, *, speaks: bool) -> float:
    def run(number: int) -> None:
        call = json.dumps({"session_id": f"{path} {number}", "tool_input": {"file_path": path}})
        said = subprocess.run(command, input=call, capture_output=True, text=True, check=True)
        if bool(said.stdout) != speaks:
            raise RuntimeError(f"{command} said {said.stdout!r} of {path!r}.")

    return median(seconds(run, number) for number in range(RUNS))
