"""The command line as a process of its own."""

import os
import subprocess
import sys

import pytest


def memviz(repo, *arguments, **environment):
    return subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "memviz", *arguments],
        cwd=repo.root,
        env=os.environ | environment,
        input="",
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize(("command", "module"), [("status", "sqlite3"), ("mcp", "mcp.server")])
def test_neither_the_command_line_nor_the_server_imports_qt(repo, command, module):
    done = memviz(repo, command)
    assert (done.returncode, module in done.stderr) == (0, True)
    assert not any(name in done.stderr for name in ("PySide6", "pyqtgraph", "memviz.gui"))


def test_it_works_with_no_git_and_a_narrow_encoding(repo, tmp_path):
    options = "--topic", "t", "--title", "日本", "--source", "README.md"
    done = memviz(repo, "add", *options, "Text.", PATH=str(tmp_path), PYTHONIOENCODING="latin-1")
    assert (done.returncode, done.stdout[:9]) == (0, "Stored ??")
    assert [served.entry.title for served in repo.view().entries.values()] == ["日本"]
