import sys
from pathlib import Path

import pytest

from memviz import sentry as module
from memviz.sentry import Sentry

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux reports in time")


@pytest.fixture
def sentry(tmp_path):
    sentry = Sentry()
    assert sentry.changes(tmp_path) is None
    if not sentry.watch(str(tmp_path)):
        pytest.skip("this disk cannot be watched")
    return sentry


def test_a_change_is_known_at_once_and_reported_once(sentry, tmp_path):
    (tmp_path / "a").write_text("A")
    assert sentry.changes(tmp_path) == {str(tmp_path / "a")}
    assert sentry.changes(tmp_path) == set()


def test_it_cannot_tell_after_a_folder_moves(sentry, tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a").rename(tmp_path / "b")
    assert sentry.changes(tmp_path) is None


def test_it_cannot_tell_after_more_events_than_the_system_keeps(sentry, tmp_path):
    kept = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    with (tmp_path / "a").open("wb", 0) as one, (tmp_path / "b").open("wb", 0) as other:
        for _ in range(kept // 2 + 1):
            one.write(b"x")
            other.write(b"x")
    assert sentry.changes(tmp_path) is None


def test_it_is_trusted_only_for_a_while(sentry, tmp_path, monkeypatch):
    later = module.time.monotonic() + module.LONGEST_TRUST
    monkeypatch.setattr(module.time, "monotonic", lambda: later + 1)
    assert sentry.changes(tmp_path) is None
    assert sentry.changes(tmp_path) == set()


def test_a_disk_that_others_may_write_to_is_never_watched():
    sentry = Sentry()
    assert [sentry.changes(Path("/proc")) for _ in range(2)] == [None, None]
    assert not sentry.watch("/proc")
