import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
TOOLS = "awk", "cat", "cksum", "dirname", "env", "grep", "mkdir", "rm", "true"
ABSENT = "libmemviz-absent.so.1 {when} absent-deb absent-rpm absent-arch\n"

needs_shell = pytest.mark.skipif(os.name != "posix", reason="the scripts are for a POSIX shell")


class Machine:
    """A copy of the scripts on a pretend Linux system, whose programs only note their calls."""

    def __init__(self, folder):
        self.root = folder / "check out"
        self.bin = folder / "bin"
        self.log = folder / "calls"
        self.table = self.root / "scripts" / "system-packages.txt"
        shutil.copytree(ROOT / "scripts", self.root / "scripts")
        for name in "pyproject.toml", "constraints.txt":
            shutil.copy(ROOT / name, self.root)
        self.table.write_text("font always font-deb font-rpm font-arch\n")
        self.log.touch()
        self.bin.mkdir()
        for tool in TOOLS:
            (self.bin / tool).symlink_to(shutil.which(tool))
        self.program("uname", "echo Linux")
        self.program("id", "echo 1000")
        self.program("fc-list", "echo a-font")
        self.recorder(self.root / ".venv/bin/pip")
        self.recorder(self.root / ".venv/bin/memviz")
        self.program(
            self.root / ".venv/bin/python",
            f'[ "$1" = -m ] || exec "{sys.executable}" "$@"\nshift\necho "$*" >>"{self.log}"',
        )

    def program(self, name, body):
        path = self.bin / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{body}\n")
        path.chmod(0o755)

    def recorder(self, name, then=""):
        self.program(name, f'echo "{Path(name).name} $*" >>"{self.log}"\n{then}')

    def run(self, script, *arguments, **env):
        self.log.write_text("")
        command = [self.root / "scripts" / script, *arguments]
        env = {"PATH": str(self.bin), **env}
        return subprocess.run(command, cwd=self.bin, env=env, capture_output=True, text=True)

    def calls(self, program):
        lines = self.log.read_text().splitlines()
        return [line.removeprefix(f"{program} ") for line in lines if line.startswith(program)]


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


def test_every_dependency_has_a_plain_pin():
    def name(requirement):
        return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")

    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = [line for line in lines if not line.startswith("#")]
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text())
    wanted = [
        *settings["build-system"]["requires"],
        *settings["project"]["dependencies"],
        *settings["project"]["optional-dependencies"]["dev"],
    ]

    assert [pin for pin in pins if not re.fullmatch(r"[\w.-]+==[\w.]+", pin)] == []
    assert set(map(name, wanted)) - set(map(name, pins)) == set()


def test_each_import_contract_fails_on_a_violation(tmp_path):
    shutil.copytree(ROOT / "memviz", tmp_path / "memviz")
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    imports = "memviz.actions.memory", "PySide6.QtCore", "mcp", "git"
    (tmp_path / "memviz/store/stray.py").write_text("".join(f"import {i}\n" for i in imports))

    linter = shutil.which("lint-imports", path=Path(sys.executable).parent)
    done = subprocess.run([linter], cwd=tmp_path, capture_output=True, encoding="utf-8")

    assert done.returncode == 1
    assert "0 kept, 4 broken" in done.stdout


@needs_shell
def test_setup_installs_only_when_something_changed(machine):
    def installs(*options):
        done = machine.run("setup", *options)
        assert (done.returncode, done.stdout) == (0, "")
        return [call.split()[-1] for call in machine.calls("pip") if "--editable" in call]

    assert installs() == ["."]
    assert installs() == []
    assert installs("--dev") == [".[dev,semantic]"]
    assert installs("--dev") == installs() == []
    (machine.root / "constraints.txt").write_text("click==8.2.0\n")
    assert installs() == ["."]
    assert installs("--dev") == [".[dev,semantic]"]


@needs_shell
def test_setup_names_the_python_that_it_needs(machine):
    shutil.rmtree(machine.root / ".venv")

    done = machine.run("setup")

    assert done.returncode == 1
    assert "Python 3.11 or newer" in done.stderr


@needs_shell
@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt-get", "sudo apt-get install -y --no-install-recommends absent-deb"),
        ("dnf", "sudo dnf install -y absent-rpm"),
        ("pacman", "sudo pacman -S --needed --noconfirm absent-arch"),
    ],
)
def test_a_library_that_cannot_be_installed_is_named_with_its_command(machine, manager, command):
    machine.table.write_text(ABSENT.format(when="always"))
    machine.recorder(manager)
    machine.program("sudo", "exit 1")

    done = machine.run("run")

    assert done.returncode == 1
    assert "libmemviz-absent.so.1" in done.stderr
    assert command in done.stderr
    assert machine.log.read_text() == ""


@needs_shell
@pytest.mark.parametrize("user", ["0", "1000"], ids=["root", "sudo"])
def test_what_is_missing_is_installed_where_possible(machine, user):
    machine.program("id", f"echo {user}")
    machine.program("sudo", 'shift\nexec "$@"' if user != "0" else "exit 1")
    machine.program("fc-list", f'grep font-deb "{machine.log}"')
    machine.recorder("apt-get")

    assert machine.run("setup").returncode == 0
    assert machine.calls("apt-get") == ["update -qq", "install -y --no-install-recommends font-deb"]


@needs_shell
def test_the_programs_that_ci_needs_are_installed(machine):
    machine.program("id", "echo 0")
    for present in "appstreamcli", "dbus-run-session", "desktop-file-validate":
        machine.program(present, "")
    machine.recorder("apt-get")

    done = machine.run("system-packages", sys.executable, ROOT / ".ci/packages.txt")

    assert machine.calls("apt-get")[-1] == "install -y --no-install-recommends gnome-keyring"
    assert (done.returncode, "lacks: bin/gnome-keyring-daemon" in done.stderr) == (1, True)


@needs_shell
def test_a_missing_x11_library_stops_only_a_window_on_x11(machine):
    machine.table.write_text(ABSENT.format(when="x11"))

    assert machine.run("run").returncode == 0
    assert machine.run("run", DISPLAY=":7").returncode == 1


@needs_shell
@pytest.mark.parametrize(
    ("arguments", "env", "expected"),
    [
        ("", {"DISPLAY": ":7"}, "demo"),
        ("--theme dark", {"WAYLAND_DISPLAY": "wayland-7"}, "demo --theme dark"),
        ("--theme dark repo", {"DISPLAY": ":7"}, "open --theme dark repo"),
        ("", {}, "demo --screenshot {root}/build/memviz.png"),
        ("repo", {}, "open --screenshot {root}/build/memviz.png repo"),
        ("--screenshot mine.png", {}, "demo --screenshot mine.png"),
    ],
)
def test_run_chooses_the_repository_and_the_window_or_a_picture(machine, arguments, env, expected):
    assert machine.run("run", *arguments.split(), **env).returncode == 0
    assert machine.calls("memviz") == [expected.format(root=machine.root)]


@needs_shell
def test_test_passes_its_arguments_to_pytest(machine):
    assert machine.run("test", "-k", "demo").returncode == 0
    assert machine.calls("pytest") == ["-k demo"]
