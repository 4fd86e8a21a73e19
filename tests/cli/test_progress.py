"""Long commands say how far they are, to a terminal and to nothing else."""

import json
import sys

import pytest

from memviz.cli import progress


@pytest.fixture(autouse=True)
def slow(monkeypatch):
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setattr(progress, "REDRAW", 0)


@pytest.fixture
def at_terminal(run, monkeypatch):
    def at_terminal(*arguments, **options):
        monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
        return run(*arguments, **options)

    return at_terminal


def left_on_screen(text):
    line = ""
    for part in text.split("\r"):
        line = part + line[len(part) :]
    return line.strip()


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("import", "Writing entries: 0 of 1"),
        ("validate", "Verifying history: 1 of 2 (50%)"),
        ("doctor", "Verifying history"),
        ("repack", "Repacking history"),
    ],
)
def test_it_is_shown_and_then_wiped(repo, at_terminal, command, label):
    repo.write({"AGENTS.md": "# Rules\n\nWeigh each parcel before it is sent.\n"})
    repo.store("A", "First.")
    repo.store("B", "Second.")
    repo.drop_index()
    done = at_terminal(command, "--json")
    assert label in done.err
    assert left_on_screen(done.err) == ""
    assert json.loads(done.out)


def test_a_pipe_and_quick_work_get_none(repo, run, at_terminal, monkeypatch):
    repo.store("A", "First.")
    repo.drop_index()
    assert run("validate").err == ""
    monkeypatch.setattr(progress, "DELAY", 600)
    assert at_terminal("validate").err == ""
