"""The source files of a generated repository, and the commits that change them."""

import os
import subprocess
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from random import Random

from benchmark import words

_LANGUAGES = {
    "py": (
        "{constant} = {value}\n",
        "def {function}({noun}, limit={constant}):\n"
        "    kept = [one for one in {noun} if one.{field} <= limit]\n"
        "    if not kept:\n"
        '        raise ValueError("no {field}")\n'
        "    return sorted(kept, key=lambda one: one.{field})\n",
    ),
    "ts": (
        "export const {constant} = {value}\n",
        "export function {function}({noun}: Row[], limit = {constant}) {{\n"
        "  const kept = {noun}.filter((one) => one.{field} <= limit)\n"
        '  if (!kept.length) throw new Error("no {field}")\n'
        "  return kept.sort((a, b) => a.{field} - b.{field})\n"
        "}}\n",
    ),
}


@dataclass(slots=True)
class Unit:
    """A function, and the constant that it uses."""

    function: str
    constant: str
    value: int
    noun: str
    field: str


@dataclass(slots=True)
class SourceFile:
    path: str
    units: list[Unit]

    def write(self, root: Path) -> None:
        parts = [
            form.format(**{name: getattr(unit, name) for name in Unit.__slots__})
            for form in _LANGUAGES[self.path.rpartition(".")[2]]
            for unit in self.units
        ]
        (root / self.path).parent.mkdir(parents=True, exist_ok=True)
        (root / self.path).write_bytes("\n".join(parts).encode())


def source_file(chance: Random, area: str, number: int) -> SourceFile:
    units = {}
    for _ in range(chance.randint(4, 12)):
        verb, noun, field = words.verb(chance), words.noun(chance), words.common_noun(chance)
        limit = chance.choice(("MAX", "MIN", "DEFAULT"))
        constant = f"{limit}_{noun}_{field}".upper()
        units[noun] = Unit(
            f"{verb}_{noun}_{field}",
            constant,
            chance.randint(2, 900),
            f"{noun}_rows",
            f"{field}_id",
        )
    folder = chance.choice(("api", "core", "jobs", "storage"))
    suffix = "py" if len(area) % 3 else "ts"
    path = f"src/{area}/{folder}/{words.noun(chance)}_{number}.{suffix}"
    return SourceFile(path, list(units.values()))


def change(chance: Random, root: Path, file: SourceFile) -> bool:
    """Do what a later commit might, and return whether the file is still there."""
    roll = chance.random()
    if roll < 0.15:
        (root / file.path).unlink()
        return False
    for unit in file.units:
        if roll < 0.35:
            unit.function = f"{words.verb(chance)}_{words.name(chance)}"
        else:
            unit.value += chance.randint(1, 50)
    file.write(root)
    return True


def git(folder: Path, *arguments: str | Path, moment: datetime | None = None) -> None:
    who = {"NAME": "benchmark", "EMAIL": "benchmark@example.com"}
    who |= {"DATE": moment.isoformat()} if moment else {}
    env = {f"GIT_{role}_{key}": who[key] for role in ("AUTHOR", "COMMITTER") for key in who}
    settings = "-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "commit.gpgSign=false"
    command = ["git", "-C", folder, *settings, *arguments]
    subprocess.run(command, env=os.environ | env, check=True, capture_output=True)


def commit(root: Path, message: str, moment: datetime | None = None) -> None:
    git(root, "add", "--all")
    git(root, "commit", "--allow-empty", "--message", message, moment=moment)
