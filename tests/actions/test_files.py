import pytest

from memviz.actions import files
from memviz.actions.files import list_files, open_in_editor
from memviz.actions.settings import set_setting
from memviz.actions.upkeep import init_store
from memviz.model.errors import Refusal


@pytest.fixture
def started(monkeypatch):
    commands = []
    monkeypatch.setattr(files, "start_detached", commands.append)
    monkeypatch.setattr(files, "find_program", lambda name: None)
    return commands


def test_the_files_to_cite_leave_out_memory_and_what_git_ignores(repo):
    init_store(repo.memory, committed=True)
    repo.write({".gitignore": ".env\n", ".env": "", "new é.py": ""})
    assert list_files(repo.memory) == [".gitignore", "README.md", "new é.py"]


@pytest.mark.parametrize(
    ("editor", "command"),
    [
        ("code", ["code", "--goto", "{}:7"]),
        ('"my editor" -l{line} {file}', ["my editor", "-l7", "{}"]),
        ("unheard-of", ["unheard-of", "{}"]),
    ],
)
def test_a_source_opens_in_the_chosen_editor_at_its_line(repo, started, editor, command):
    set_setting(repo.memory, "editor", editor)
    open_in_editor(repo.memory, "README.md:7-9")
    assert started == [[word.format(repo.root / "README.md") for word in command]]


@pytest.mark.parametrize("source", ["gone.py", "../outside.py"])
def test_only_files_of_the_repository_open(repo, started, source):
    repo.write({"../outside.py": ""})
    with pytest.raises(Refusal, match="not in the repository"):
        open_in_editor(repo.memory, source)
    assert started == []


def test_a_repository_cannot_choose_the_editor(repo):
    repo.write({".memory/config.toml": "format = 1\neditor = 'theirs'\n"})
    set_setting(repo.memory, "editor", "no-such-editor")
    with pytest.raises(Refusal, match="“no-such-editor” did not start"):
        open_in_editor(repo.memory, "README.md")
