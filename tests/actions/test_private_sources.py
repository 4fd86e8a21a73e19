"""Which files a private entry cites is private too."""

import os

import pytest

from memviz.actions import hook
from memviz.actions.details import excerpts_of, explanations
from memviz.actions.memory import Memory
from memviz.actions.settings import set_setting
from memviz.model.text import short_hash
from tests.privacy import TITLE, leaks

TEXT = "The wombat LIMIT is 3."


@pytest.fixture(autouse=True)
def sources(repo):
    """Old enough for their hashes to be cached."""
    repo.commit({"numbat.py": "LIMIT = 3\n", "other.py": "SIZE = 1\n"})
    for name in "numbat.py", "other.py":
        os.utime(repo.root / name, (1, 1))
    repo.add("Size", "SIZE is 1.", sources=["other.py"])


def kept(repo, *words):
    repo.memory.view()
    return [path.name for path in leaks(repo, *words) if ".memory" in path.parts]


@pytest.mark.parametrize("deed", ["add", "correct", "append", "explain", "quote"])
def test_no_cache_names_the_file(repo, deed):
    entry = repo.add(TITLE, TEXT, sources=["numbat.py"], private=True)
    if deed != "add":
        repo.write({"numbat.py": "LIMIT = 44\n"})
        os.utime(repo.root / "numbat.py", (2, 2))
        repo.memory = memory = Memory(repo.root)
        view = memory.view()
        if deed == "explain":
            assert explanations(memory, view, view.find(entry))
        elif deed == "quote":
            assert excerpts_of(memory, view.find(entry).entry)
        else:
            repo.correct(entry, "The wombat LIMIT is 44.", append=deed == "append")
    assert kept(repo, "numbat") == []


def test_hooks_tell_it_once_allowed_and_note_no_hash_of_its_path(repo):
    repo.add(TITLE, TEXT, "gotchas", sources=["numbat.py"], private=True)
    call = {"session_id": "one", "tool_input": {"file_path": "numbat.py"}}

    def answer():
        return hook.answer(repo.root, hook.Event.AFTER_TOOL, call)

    assert answer() == ""
    set_setting(repo.memory, "private_for_agents", "true")
    assert TEXT in answer()
    assert answer() == ""
    call["session_id"] = "two"
    assert TEXT in answer()
    assert kept(repo, "numbat", short_hash("numbat.py")) == []
