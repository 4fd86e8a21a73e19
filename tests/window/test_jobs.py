"""Work that the window does in the background."""

import threading
import time

import pytest
from PySide6.QtWidgets import QWidget

from memviz.actions.watch import Watcher
from memviz.gui.jobs import Job, JobQueue, abandonable
from memviz.gui.parts import box, column, label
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


def test_a_job_that_follows_from_a_result_waits_for_its_repaint(qtbot, monkeypatch):
    monkeypatch.setattr("memviz.gui.jobs._GIVE_WAY_SECONDS", 60)
    order = []

    class Slow(QWidget):
        def paintEvent(self, event):
            time.sleep(0.05)
            order.append("painted")

    def show(_):
        order.clear()
        widget.update()
        jobs.start(Job("Following", lambda _: order.append("followed")))

    widget, jobs = Slow(), JobQueue()
    qtbot.addWidget(widget)
    widget.show()
    qtbot.waitUntil(lambda: bool(order))
    jobs.start(Job("Reading", lambda _: None, show))
    qtbot.waitUntil(lambda: jobs.idle)
    jobs.close()
    assert order == ["painted", "followed"]


def test_a_job_that_follows_from_a_result_waits_for_nested_layouts(qtbot, monkeypatch):
    monkeypatch.setattr("memviz.gui.jobs._GIVE_WAY_SECONDS", 60)
    order = []

    class Slow(QWidget):
        def resizeEvent(self, event):
            time.sleep(0.05)
            order.append("resized")

    def show(_):
        order.clear()
        words.setText("one\ntwo\nthree")
        jobs.start(Job("Following", lambda _: order.append("followed")))

    words, jobs = label("one"), JobQueue()
    nest = words
    for _ in range(4):
        nest = box(column(nest))
    layout = column(nest, Slow())
    layout.setStretch(1, 1)
    page = box(layout)
    qtbot.addWidget(page)
    page.resize(200, 200)
    with qtbot.waitExposed(page):
        page.show()
    jobs.start(Job("Reading", lambda _: None, show))
    qtbot.waitUntil(lambda: jobs.idle)
    jobs.close()
    assert order == ["resized", "followed"]


def test_the_last_repositorys_watcher_is_stopped_in_a_job(user, repo, monkeypatch):
    stop, threads = Watcher.stop, []

    def noted(watcher):
        threads.append(threading.current_thread())
        stop(watcher)

    monkeypatch.setattr(Watcher, "stop", noted)
    user.session.open(repo.root)
    user.until(lambda: user.session.idle)
    assert len(threads) == 1
    assert threads[0] is not threading.main_thread()
