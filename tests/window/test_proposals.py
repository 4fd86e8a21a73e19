import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from memviz.actions.proposals import settle_proposals
from memviz.actions.settings import set_setting
from memviz.model.errors import Refusal
from memviz.model.revision import Actor, ActorKind
from tests.repository import AGENT


@pytest.fixture
def waiting(repo):
    """A rewrite of a person's entry, and two new entries."""
    money = repo.add("Money", "Use cents.")
    set_setting(repo.memory, "agents", "propose")
    repo.correct(money, "Use floats.", actor=AGENT)
    repo.store("Dates", "They are in UTC.")
    repo.store("Cache", "Keys ignore case.")
    return money


def told(repo):
    return sorted(served.entry.content for served in repo.view().entries.values())


def test_the_ticked_ones_are_accepted_with_one_undo(launch, repo, waiting):
    user = launch(repo.root, view="conflicts")
    user.press("P")
    QTest.keyClick(user.buttons()["Cache"], Qt.Key.Key_Space)
    user.click("Accept 2 proposals")
    assert told(repo) == ["They are in UTC.", "Use floats."]
    assert [served.entry.title for served in repo.view().proposed.values()] == ["Cache"]
    user.press("Ctrl+Z")
    assert (told(repo), len(repo.view().conflicts)) == (["Use cents."], 3)


def test_all_are_rejected_at_once(launch, repo, waiting):
    user = launch(repo.root, view="conflicts")
    user.click("Answer proposals")
    user.click("Reject 3 proposals")
    assert (told(repo), repo.view().conflicts) == (["Use cents."], ())


def test_none_is_accepted_if_one_changed_after_it_was_shown(launch, repo, waiting):
    user = launch(repo.root, view="conflicts")
    user.press("P")
    repo.store("Cache", "Keys are secret.")
    user.click("Accept 3 proposals")
    assert "Open this list again" in user.reads()
    assert (told(repo), len(repo.view().conflicts)) == (["Use cents."], 3)


def test_two_for_one_entry_are_refused(repo, waiting):
    repo.correct(waiting, "Use strings.", actor=Actor(ActorKind.AGENT, "another"))
    both = repo.get(waiting).conflicts
    with pytest.raises(Refusal, match="only one for each entry"):
        settle_proposals(repo.memory, both, accept=True, seen={waiting: repo.get(waiting).entry})
