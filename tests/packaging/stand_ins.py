"""Another system's tools, played by programs that note their arguments."""

import importlib.util
import os
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"

needs_shell = pytest.mark.skipif(os.name != "posix", reason="the stand-ins are shell scripts")


class StandIns:
    def __init__(self, folder, monkeypatch):
        self.bin = folder / "bin"
        self._log = folder / "calls"
        self._monkeypatch = monkeypatch
        self._log.touch()
        for name in list(os.environ):
            if name.startswith(("MACOS_", "WINDOWS_")):
                monkeypatch.delenv(name)
        monkeypatch.setenv("PATH", f"{self.bin}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.syspath_prepend(PACKAGING)

    def add(self, name, then=""):
        path = self.bin / name
        path.parent.mkdir(parents=True, exist_ok=True)
        note = f"""{{ printf '%s\\t' '{path.stem}' "$@"; echo; }} >>'{self._log}'"""
        path.write_text(f"#!/bin/sh\n{note}\n{then}\n")
        path.chmod(0o755)
        return path

    def set(self, **variables):
        for name, value in variables.items():
            self._monkeypatch.setenv(name, str(value))

    def calls(self, *start):
        calls = [line.split("\t")[:-1] for line in self._log.read_text().splitlines()]
        return [call for call in calls if tuple(call[: len(start)]) == start]


def package_module(system):
    spec = importlib.util.spec_from_file_location(system, PACKAGING / system / "package.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
