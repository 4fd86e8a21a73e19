"""Taking the details of an unexpected error from its dialog."""

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel

from memviz.gui.dialogs.crash import CrashDialog
from tests.window.user import LEFT


@pytest.fixture
def dialog(user):
    dialog = CrashDialog(user.window)
    dialog.add("LookupError")
    dialog.open()
    user.wait()
    return dialog


def test_the_path_of_the_log_can_be_selected(dialog):
    labels = dialog.findChildren(QLabel)
    (path,) = [label for label in labels if "errors.log" in label.text()]
    QTest.mouseDClick(path, LEFT, pos=QPoint(8, 8))
    assert path.hasSelectedText()


def test_return_on_the_copy_button_copies_and_keeps_the_dialog(user, dialog):
    QApplication.clipboard().clear()
    user.buttons()["Copy details"].setFocus()
    user.press("Return")
    assert "LookupError" in QApplication.clipboard().text()
    assert user.front is dialog
