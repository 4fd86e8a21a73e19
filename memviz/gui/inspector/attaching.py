"""Attaching, saving and removing an entry's files from the window."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QBuffer, QMimeData, QObject
from PySide6.QtGui import QImage, QImageWriter, QKeySequence
from PySide6.QtWidgets import QApplication, QWidget

from memviz.actions.attachments import File, attach, detach, read_files, save_attachment
from memviz.gui.dialogs.files import choose_files, choose_target
from memviz.gui.edits import Deed, Edits, name_of, quoted
from memviz.gui.jobs import Job
from memviz.gui.parts import make_action
from memviz.gui.session import Session
from memviz.model.attached import digest_of
from memviz.model.entry import Attachment, EntryId
from memviz.model.errors import Refusal
from memviz.model.text import count
from memviz.recall.served import Served


class Attaching(QObject):
    def __init__(self, session: Session, edits: Edits, window: QWidget) -> None:
        super().__init__(window)
        self._session = session
        self._edits = edits
        self._window = window
        self.choose = make_action(self, "&Attach…", self._choose, tip="Attach an image or a file")
        self.paste = make_action(
            self, "Paste as A&ttachment", self._paste, QKeySequence.StandardKey.Paste
        )

    def can_take(self, data: QMimeData) -> bool:
        return self.choose.isEnabled() and (bool(_paths(data)) or data.hasImage())

    def take(self, data: QMimeData) -> None:
        """Attach what was dropped or pasted to the selected entry."""
        (served,) = self._session.selected
        if paths := _paths(data):
            self._attach_paths(served, paths)
        else:
            image = QImage(data.imageData()) if data.hasImage() else QImage()
            self._attach(served, "an image", lambda: [_as_file(image)])

    def remove(self, entry: EntryId, attachment: Attachment) -> None:
        self._edits.perform(
            Deed("Remove", "Removed", quoted(attachment.name)),
            lambda memory: detach(memory, entry, [attachment]),
        )

    def save_as(self, entry: EntryId, attachment: Attachment) -> None:
        memory, lookups = self._session.memory, self._session.lookups

        def save(path: str) -> None:
            # The dialog has asked before replacing a file.
            lookups.start(
                Job(
                    f"Save {quoted(attachment.name)}",
                    lambda _: save_attachment(memory, entry, attachment, Path(path), force=True),
                    cancellable=False,
                )
            )

        start = str(self._session.folder / Path(attachment.name).name)
        choose_target(self._window, "Save the attachment", save, start, warn=True)

    def _choose(self) -> None:
        (served,) = self._session.selected

        def take(names: list[str]) -> None:
            self._attach_paths(served, [*map(Path, names)])

        choose_files(self._window, "Attach files", take, str(self._session.folder))

    def _paste(self) -> None:
        self.take(QApplication.clipboard().mimeData() or QMimeData())

    def _attach_paths(self, served: Served, paths: Sequence[Path]) -> None:
        what = quoted(paths[0].name) if len(paths) == 1 else count(len(paths), "file")
        self._attach(served, what, lambda: read_files(paths))

    def _attach(self, served: Served, what: str, read: Callable[[], list[File]]) -> None:
        self._edits.perform(
            Deed("Attach", "Attached", f"{what} to {name_of([served])}"),
            lambda memory: attach(memory, served.id, read()),
        )


def _paths(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


def _as_file(image: QImage) -> File:
    if image.isNull():
        raise Refusal("There is no image or file to paste. Copy one first.")
    target = QBuffer()
    writer = QImageWriter(target, b"png")
    if not writer.write(image):
        raise Refusal(f"The image cannot be kept as a PNG: {writer.errorString()}.")
    data = bytes(target.data().data())
    # Named after its bytes, so that it never takes the place of another.
    return File(f"image-{digest_of(data)[:8]}.png", data)
