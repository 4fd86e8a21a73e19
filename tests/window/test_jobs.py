"""Work that the window does in the background."""

import pytest

from memviz.gui.jobs import Job, abandonable
from memviz.model.progress import silent


def test_a_file_that_cannot_be_read_is_no_crash(user, repo, shop, caplog):
    user.session.jobs.start(Job("Counting", lambda _: (repo.root / "absent.txt").read_text()))
    user.wait()
    assert "absent.txt" in user.reads()
    assert ("Unexpected" in user.reads(), caplog.records) == (False, [])


def test_an_abandonable_step_hands_on_its_result_or_its_error():
    assert abandonable(lambda: 7, "Counting", silent) == 7
    with pytest.raises(ValueError, match="seven"):
        abandonable(lambda: int("seven"), "Counting", silent)
