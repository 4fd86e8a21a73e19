"""Unexpected errors in the window."""

import threading
from contextlib import closing

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from memviz import __version__
from memviz.gui.crashes import Crashes
from memviz.gui.dialogs.base import Dialog
from memviz.gui.dialogs.crash import CrashDialog
from memviz.gui.jobs import Job

pytestmark = pytest.mark.qt_no_exception_capture


@pytest.fixture(autouse=True)
def watched(user):
    with closing(Crashes()) as crashes:
        crashes.show_over(user.window)
        yield


def fail(*_):
    raise LookupError("no such <b>thing</b>")


def in_a_slot(user):
    QTimer.singleShot(0, fail)


def in_a_thread(user):
    threading.Thread(target=fail).start()


def in_a_job(user):
    user.session.jobs.start(Job("Counting", fail))


def after_a_job(user):
    user.session.jobs.start(Job("Counting", lambda _: None, fail))


def dialog_of(user):
    user.until(lambda: isinstance(user.front, CrashDialog))
    user.wait()
    return user.front


@pytest.mark.parametrize("provoke", [in_a_slot, in_a_thread, in_a_job, after_a_job])
def test_the_details_can_be_copied_and_the_window_lives_on(user, repo, shop, provoke):
    provoke(user)
    dialog_of(user)
    user.click("Copy details")
    copied = QApplication.clipboard().text()
    assert f"memviz {__version__}" in copied
    assert "in fail\n" in copied
    assert "LookupError: no such <b>thing</b>" in copied
    user.click("Carry on")
    user.click_node(shop["Money"])
    user.press("C")
    assert repo.get(shop["Money"]).confirmed


def test_an_error_that_repeats_is_shown_once(user, caplog):
    timer = QTimer(user.window, interval=1)
    timer.timeout.connect(fail)
    timer.start()
    dialog_of(user)
    user.click("Carry on")
    seen = len(caplog.records)
    user.until(lambda: len(caplog.records) > seen + 3)
    timer.stop()
    user.wait()
    assert user.front is user.window


def test_two_errors_share_one_dialog(user):
    in_a_slot(user)
    dialog = dialog_of(user)
    user.session.jobs.start(Job("Dividing", lambda _: 1 / 0))
    user.wait()
    user.click("Copy details")
    assert user.window.findChildren(CrashDialog) == [dialog]
    assert all(name in QApplication.clipboard().text() for name in ("Lookup", "ZeroDivision"))


def test_the_details_outlive_a_dialog_that_the_failure_closes(user):
    busy = Dialog("Counting", user.window)
    busy.arrange(buttons=busy.cancel_or("Count", busy.accept))
    busy.open()
    assert QApplication.activeModalWidget() is busy
    user.session.jobs.start(Job("Counting", fail, failed=lambda reason: busy.reject()))
    user.until(lambda: not isValid(busy))
    dialog_of(user)
    user.click("Copy details")
    assert "LookupError" in QApplication.clipboard().text()
