"""A frozen memviz: what its children inherit, and the command that it gives to others."""

import json
import os
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pytest

from memviz.actions import programs
from memviz.actions.connect import plan_connection
from memviz.actions.connect_clients import CLAUDE_CODE, Launch, launch_for
from memviz.actions.git_hook import has_git_hook, install_git_hook
from memviz.cli import surroundings
from memviz.model.errors import Refusal

pytestmark = pytest.mark.posix

AS_BUNDLE = """
import os, subprocess, sys
from memviz.cli.surroundings import settle
sys._MEIPASS = "/opt/memviz/_internal"
settle()
subprocess.run([sys.executable, "-c", "import json, os; print(json.dumps(dict(os.environ)))"])
"""


def inherited(**variables):
    done = subprocess.run(
        [sys.executable, "-c", AS_BUNDLE], env=os.environ | variables, capture_output=True
    )
    return json.loads(done.stdout)


@pytest.fixture
def freeze(monkeypatch):
    def at(program):
        monkeypatch.setattr(sys, "frozen", True, raising=False)
        monkeypatch.setattr(sys, "executable", str(program))

    return at


def test_a_child_sees_nothing_of_the_bundle():
    child = inherited(
        LD_LIBRARY_PATH="/opt/memviz/_internal",
        QT_PLUGIN_PATH="/opt/memviz/_internal/PySide6/Qt/plugins",
        QML2_IMPORT_PATH="/opt/memviz/_internal/PySide6/Qt/qml",
    )
    assert not {"LD_LIBRARY_PATH", "QT_PLUGIN_PATH", "QML2_IMPORT_PATH"} & child.keys()
    assert child["PYINSTALLER_RESET_ENVIRONMENT"] == "1"


def test_a_child_gets_the_users_own_library_path():
    own = os.pathsep.join(filter(None, ("/opt/memviz-own", os.environ.get("LD_LIBRARY_PATH"))))
    child = inherited(LD_LIBRARY_PATH=f"/opt/memviz/_internal:{own}", LD_LIBRARY_PATH_ORIG=own)
    assert (child["LD_LIBRARY_PATH"], child.get("LD_LIBRARY_PATH_ORIG")) == (own, None)


@pytest.mark.parametrize(
    ("before", "after"), [("/usr/bin:/bin", "{}:/usr/bin:/bin"), ("/own:/bin", "/own:/bin:{}")]
)
def test_the_finders_short_path_gains_the_usual_folders(monkeypatch, tmp_path, before, after):
    monkeypatch.setattr(surroundings, "_MAC_FOLDERS", (str(tmp_path), str(tmp_path / "absent")))
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setenv("PATH", before)
    surroundings.settle()
    assert os.environ["PATH"] == after.format(tmp_path)


def test_no_path_at_all_keeps_the_systems_folders(monkeypatch, tmp_path):
    monkeypatch.setattr(surroundings, "_MAC_FOLDERS", (str(tmp_path),))
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.delenv("PATH")
    surroundings.settle()
    assert os.get_exec_path() == [str(tmp_path), "/bin", "/usr/bin"]


@pytest.mark.parametrize("target", ["memviz", "another"])
def test_the_packages_link_is_named_only_if_it_leads_here(freeze, monkeypatch, tmp_path, target):
    link, program = tmp_path / "link", tmp_path / "memviz"
    link.symlink_to(target)
    monkeypatch.setattr(programs, "LINKS", [str(link)])
    freeze(program)
    assert launch_for(tmp_path, "mcp").command == str(link if target == "memviz" else program)


def test_the_windowed_launcher_names_the_console_one(freeze, tmp_path):
    freeze(tmp_path / "MemvizW.exe")
    assert launch_for(tmp_path, "mcp").command == str(tmp_path / "memviz.exe")


def test_a_windows_command_is_quoted_for_sh_and_for_a_person(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    launch = Launch(r"C:\Program Files\memviz.exe", ("-C", r"D:\Ann's shop", "mcp"), {})
    words = ["C:/Program Files/memviz.exe", "-C", "D:/Ann's shop", "mcp"]
    assert shlex.split(launch.shell_line) == words
    assert launch.typed_line == r""""C:\Program Files\memviz.exe" -C "D:\Ann's shop" mcp"""


@pytest.mark.parametrize("folder", ["/Volumes/memviz", "/private/var/T/AppTranslocation/1/d"])
def test_an_app_that_was_not_installed_writes_no_command(repo, freeze, monkeypatch, folder):
    freeze(f"{folder}/memviz.app/Contents/MacOS/memviz")
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(os, "statvfs", lambda path: SimpleNamespace(f_flag=os.ST_RDONLY))
    with pytest.raises(Refusal, match="Drag it to Applications"):
        plan_connection(repo.memory.checkout, CLAUDE_CODE)
    with pytest.raises(Refusal, match="Drag it to Applications"):
        install_git_hook(repo.memory.checkout)
    assert not has_git_hook(repo.memory.checkout)


def test_an_app_on_an_external_disk_is_installed(repo, freeze, monkeypatch):
    freeze("/Volumes/Spare/memviz.app/Contents/MacOS/memviz")
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(os, "statvfs", lambda path: SimpleNamespace(f_flag=0))
    assert plan_connection(repo.memory.checkout, CLAUDE_CODE).launch.command == sys.executable
