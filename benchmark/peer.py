"""The reference memory server, holding the same texts and links as one of our stores."""

import json
import shutil
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path

from benchmark.bench import Bench, say
from memviz.model.entry import Entry

NAME = "server-memory"
_PACKAGE = f"@modelcontextprotocol/{NAME}"
_VERSION = "2026.8.31"


def command(bench: Bench, entries: Collection[Entry]) -> list[str]:
    graph = bench.folder() / "memory.jsonl"
    titles = {entry.id: entry.title for entry in entries}
    items = [{"type": "entity", **entity(e.topic, e.title, e.content)} for e in entries]
    items += (
        {"type": "relation", "from": e.title, "to": titles[link.target], "relationType": link.type}
        for e in entries
        for link in e.links
    )
    graph.write_text("\n".join(json.dumps(item, separators=(",", ":")) for item in items))
    return ["env", f"MEMORY_FILE_PATH={graph}", "node", str(_install(bench.kept))]


def entity(topic: str, title: str, content: str) -> dict[str, object]:
    return {"name": title, "entityType": topic, "observations": [content]}


def _install(kept: Path) -> Path:
    folder = kept / f"{NAME}-{_VERSION}"
    script = folder / "node_modules" / _PACKAGE / "dist/index.js"
    if not (shutil.which("node") and shutil.which("npm")):
        sys.exit(f"The server's rows need Node.js 20 or newer, with npm, to run {_PACKAGE}.")
    if not script.exists():
        say(f"Installing {_PACKAGE}")
        quiet = "--loglevel=error", "--no-audit", "--no-fund", "--ignore-scripts"
        install = ["npm", "install", *quiet, "--prefix", str(folder), f"{_PACKAGE}@{_VERSION}"]
        subprocess.run(install, check=True, stdout=sys.stderr)
    return script
