"""An entry's attachments: a card for each, with its picture or its first lines."""

from collections.abc import Mapping

from PySide6.QtCore import QPoint, QRect, QSize
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from memviz.actions.attachments import size_in_words
from memviz.gui.inspector.attaching import Attaching
from memviz.gui.inspector.previews import Preview, shrunk
from memviz.gui.inspector.sections import section
from memviz.gui.parts import Part, box, button, column, font, label, remove_button, row, tip
from memviz.gui.widgets import Elided
from memviz.model.entry import Attachment
from memviz.model.secrets import redact
from memviz.model.text import shorten
from memviz.recall.served import Served

_TALLEST = 180
_LONGEST_CAPTION = 200


class Thumbnail(QWidget):
    def __init__(self, name: str, image: QImage) -> None:
        super().__init__()
        self.image = image
        self.setAccessibleName(f"Picture of {name}")
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return shrunk(self.image.size(), QSize(width, _TALLEST)).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(QRect(QPoint(), shrunk(self.image.size(), self.size())), self.image)


def attachments_section(
    served: Served, previews: Mapping[Attachment, Preview], attaching: Attaching
) -> QWidget:
    cards = (_card(served, one, previews.get(one), attaching) for one in served.entry.attachments)
    add = (
        None if served.record.deleted else button("Attach…", attaching.choose.trigger, look="quiet")
    )
    return section("Attachments", *cards, beside=add, spacing=6)


def _card(
    served: Served, attachment: Attachment, preview: Preview | None, attaching: Attaching
) -> QWidget:
    name = Elided(attachment.name, middle=True)
    name.setToolTip(tip(attachment.name))
    if preview and preview.missing:
        top = row(name, label("missing", tone="error"), spacing=6)
    else:
        save = button("Save as…", lambda: attaching.save_as(served.id, attachment), look="quiet")
        save.setAccessibleName(f"Save {attachment.name} as…")
        top = row(name, label(size_in_words(attachment.size), tone="dim"), save, spacing=6)
    top.setStretch(0, 1)
    if not served.record.deleted:
        top.addWidget(
            remove_button(
                f"Remove {attachment.name}", lambda: attaching.remove(served.id, attachment)
            )
        )
    layout = column(top, *(_body(attachment, preview) if preview else ()), spacing=4)
    layout.setContentsMargins(10, 5, 6, 8)
    return box(layout, "card")


def _body(attachment: Attachment, preview: Preview) -> list[Part]:
    if preview.lines:
        lines = [Elided(line, tone="dim") for line in preview.lines]
        for line in lines:
            line.setFont(font(0.9, fixed=True))
        return [column(*lines, spacing=0)]
    notes = preview.note, shorten(redact(attachment.text), _LONGEST_CAPTION)
    picture = [Thumbnail(attachment.name, preview.image)] if preview.image else []
    return [*picture, *(label(note, tone="dim", wrap=True) for note in notes if note)]
