"""Work that the window does in the background."""

from memviz.gui.jobs import Job


def test_a_file_that_cannot_be_read_is_no_crash(user, repo, shop, caplog):
    user.session.jobs.start(Job("Counting", lambda _: (repo.root / "absent.txt").read_text()))
    user.wait()
    assert "absent.txt" in user.reads()
    assert ("Unexpected" in user.reads(), caplog.records) == (False, [])
