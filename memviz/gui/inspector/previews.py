"""What attachments look like. All of this runs in a worker."""

import re
from dataclasses import dataclass, field

from PySide6.QtCore import QBuffer, QByteArray, QSize, Qt
from PySide6.QtGui import QImage, QImageReader

from memviz.actions.attachments import Missing, read_attachment
from memviz.actions.memory import Memory, View
from memviz.model.entry import Attachment
from memviz.model.secrets import redact
from memviz.recall.served import Served
from memviz.store.attached_text import text_in

MAX_PIXELS = 25_000_000

_LARGEST = QSize(960, 480)
_LINES = 4
_LINE_LENGTH = 200
# Left to guess, Qt would also render SVG, which can name other files.
_FORMATS = {
    b"png": rb"\x89PNG",
    b"jpeg": rb"\xff\xd8\xff",
    b"gif": rb"GIF8[79]a",
    b"webp": rb"(?s)RIFF.{4}WEBP",
}


@dataclass(frozen=True, slots=True)
class Preview:
    image: QImage | None = field(default=None, compare=False)
    lines: tuple[str, ...] = ()
    note: str = ""
    missing: bool = False


class Previewer:
    """Keeps the last entry's previews, since every change to the memory asks for them again."""

    def __init__(self) -> None:
        self._last: dict[Attachment, Preview] = {}

    def __call__(self, memory: Memory, view: View, served: Served) -> dict[Attachment, Preview]:
        def preview(attachment: Attachment) -> Preview:
            if (known := self._last.get(attachment)) and not known.missing:
                return known
            try:
                return _preview(read_attachment(memory, served.id, attachment))
            except Missing as missing:
                return Preview(note=str(missing), missing=True)

        self._last = {one: preview(one) for one in served.entry.attachments}
        return self._last


def _preview(data: bytes) -> Preview:
    for name, opening in _FORMATS.items():
        if re.match(opening, data):
            return _picture(data, name)
    lines = (text_in(data) or "").strip().split("\n", _LINES)[:_LINES]
    return Preview(lines=tuple(redact(line)[:_LINE_LENGTH].expandtabs(4) for line in lines if line))


def _picture(data: bytes, kind: bytes) -> Preview:
    source = QBuffer()
    source.setData(QByteArray(data))
    reader = QImageReader(source, QByteArray(kind))
    reader.setAutoDetectImageFormat(False)
    reader.setAutoTransform(True)
    size = reader.size()
    if size.width() * size.height() > MAX_PIXELS:
        return Preview(note=f"At {size.width():,} by {size.height():,}, it is too large to show.")
    image = reader.read() if size.isValid() else QImage()
    if image.isNull():
        return Preview(note="This image cannot be shown.")
    return Preview(fitted(image, _LARGEST))


def fitted(image: QImage, room: QSize) -> QImage:
    size = shrunk(image.size(), room)
    return image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)


def shrunk(size: QSize, room: QSize) -> QSize:
    fitting = size.scaled(room.boundedTo(size), Qt.AspectRatioMode.KeepAspectRatio)
    return fitting.expandedTo(QSize(1, 1))
