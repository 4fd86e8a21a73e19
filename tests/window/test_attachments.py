import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit

from memviz.actions.attachments import attach, read_file
from memviz.gui.inspector.attachments import Thumbnail
from tests.actions.test_attachments import PICTURE, listing
from tests.revisions import ENTRY, deliver, revision


@pytest.fixture
def entry(repo):
    return repo.store("Refunds", "Refunds take three days.")


@pytest.fixture
def notes(tmp_path):
    path = tmp_path / "notes.txt"
    path.write_text("<b>Closes</b> at midnight.\n")
    return path


def picture(width=40, height=20):
    image = QImage(width, height, QImage.Format.Format_Mono)
    image.fill(1)
    return image


def names(repo, entry):
    return [one.name for one in repo.get(entry).entry.attachments]


def thumbnails(user):
    return [one.image for one in user.window.inspector.findChildren(Thumbnail) if one.isVisible()]


def answer(user, path):
    (dialog,) = (one for one in user.window.findChildren(QFileDialog) if one.isVisible())
    dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
    dialog.accept()
    user.wait()


def test_a_file_is_attached_shown_saved_removed_and_brought_back(launch, repo, entry, notes):
    user = launch(repo.root, select=entry)
    assert "Attachments" not in user.reads(user.window.inspector)
    user.menu("Entry", "Attach")
    answer(user, notes)
    assert "<b>Closes</b> at midnight." in user.reads(user.window.inspector)
    user.click("Save notes.txt as")
    answer(user, notes.with_name("copy.txt"))
    assert notes.with_name("copy.txt").read_bytes() == notes.read_bytes()
    user.click("Remove notes.txt")
    assert "Attachments" not in user.reads(user.window.inspector)
    user.press("Ctrl+Z")
    assert names(repo, entry) == ["notes.txt"]


def test_a_pasted_image_gets_a_thumbnail_and_pasted_text_is_refused(launch, repo, entry):
    user = launch(repo.root, select=entry)
    QApplication.clipboard().setImage(picture())
    user.press("Ctrl+V")
    assert [image.size() for image in thumbnails(user)] == [picture().size()]
    QApplication.clipboard().setText("words")
    user.press("Ctrl+V")
    QApplication.clipboard().clear()
    assert "no image or file to paste" in user.reads(user.window.banners)
    assert len(names(repo, entry)) == 1


def test_a_file_dropped_on_the_inspector_is_attached_and_not_imported(launch, repo, entry, notes):
    user = launch(repo.root, select=entry)
    data, window = QMimeData(), user.window
    data.setUrls([QUrl.fromLocalFile(str(notes))])
    at = window.inspector.mapTo(window, QPointF(60, 300))
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for event in QDragEnterEvent(at, *how), QDropEvent(at, *how):
        QApplication.sendEvent(window.windowHandle(), event)
    user.wait()
    assert names(repo, entry) == ["notes.txt"]
    assert list(repo.view().entries) == [entry]


def test_huge_damaged_and_vector_images_are_not_drawn(launch, repo, entry, tmp_path):
    picture(6000, 5000).save(str(tmp_path / "huge.png"))
    (tmp_path / "logo.png").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9"/>')
    given = [read_file(tmp_path / name) for name in ("huge.png", "logo.png")]
    attach(repo.memory, entry, [*given, PICTURE])
    user = launch(repo.root, select=entry)
    text = user.reads(user.window.inspector)
    assert "At 6,000 by 5,000, it is too large to show." in text
    assert "This image cannot be shown." in text
    assert "<svg xmlns" in text
    assert thumbnails(user) == []


def test_a_missing_attachment_shows_as_missing(launch, repo, entry):
    deliver(repo, revision(listing(PICTURE)))
    user = launch(repo.root, select=ENTRY.id)
    assert "“flow.png” is missing" in user.reads(user.window.inspector)
    assert "Save flow.png as…" not in user.buttons()
