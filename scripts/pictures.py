"""Take the manual's pictures from the real window, on the demo. scripts/screenshot runs this."""

import sys
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QImage, QKeySequence, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from memviz.actions.demo import build_demo
from memviz.gui.app import Start, open_window, start_application
from memviz.gui.offscreen import draw_offscreen
from memviz.gui.parts import font
from memviz.gui.preferences import Preferences
from memviz.gui.session import Page
from memviz.gui.theme import theme
from memviz.gui.window import Window

STILL = QSize(1360, 820)
FILM = QSize(1280, 660)
LOOP = (
    ("Charge retries", "Return", "Use the suggested correction"),
    ("Slow provider calls", "Return", "Resolve the contradiction"),
    (None, "2", "Keep the one that the code backs"),
    ("Full refunds only", "Del", "Delete what is no longer true"),
    ("Page size", "Return", "Use the suggested correction"),
    ("Real database in tests", "C", "Confirm what is true"),
)
"""The card, or None in a dialog; the key; and what it does."""


def settle(window: Window) -> None:
    # Several times in a row, since a job that ends may leave a layout or a repaint still to come.
    calm = 0
    while calm < 5:
        QTest.qWait(60)
        calm = calm + 1 if window.idle else 0
    (QApplication.activeModalWidget() or window).activateWindow()
    QTest.qWait(60)


def press(window: Window, key: str) -> None:
    QTest.keySequence(QApplication.focusWidget(), QKeySequence(key))
    settle(window)


def show(window: Window, page: Page, title: str | None = None) -> None:
    session = window.session
    session.turn_to(page)
    if title:
        (entry,) = (s.id for s in session.entries.values() if s.entry.title == title)
        window.commands.go_to(entry)
    settle(window)


def capture(window: Window, caption: str = "") -> Image.Image:
    picture = window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
    with QPainter(picture) as painter:
        if dialog := QApplication.activeModalWidget():
            frame = dialog.rect().translated(picture.rect().center() - dialog.rect().center())
            painter.drawPixmap(frame.topLeft(), dialog.grab())
            painter.setPen(QColor(theme().colours.line))
            painter.drawRect(frame)
        if caption:
            _paint_caption(painter, picture.rect(), caption)
    size, data = picture.size().toTuple(), bytes(picture.constBits())
    return Image.frombytes("RGB", size, data, "raw", "RGB", picture.bytesPerLine())


def _paint_caption(painter: QPainter, area: QRect, caption: str) -> None:
    colours = theme().colours
    painter.setFont(font(1.45, bold=True))
    pill = QRect(0, 0, painter.fontMetrics().horizontalAdvance(caption) + 48, 46)
    pill.moveCenter(QPoint(2 * area.width() // 3, area.bottom() - 62))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours.text))
    painter.drawRoundedRect(pill, 23, 23)
    painter.setPen(QColor(colours.canvas))
    painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, caption)


def indexed(picture: Image.Image) -> Image.Image:
    """By coverage, since a small mark's colour means as much as a large pane's."""
    return picture.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=2)


def save_stills(window: Window, folder: Path) -> None:
    def save(name: str) -> None:
        indexed(capture(window)).save(folder / f"{name}.png", optimize=True)

    window.resize(STILL)
    settle(window)
    theme().choose("dark")
    show(window, Page.GRAPH, "Charge retries")
    save("graph")
    theme().choose("light")
    show(window, Page.REVIEW, "Charge retries")
    save("review")
    show(window, Page.CONFLICTS)
    press(window, "Return")
    save("conflict")
    press(window, "Esc")
    show(window, Page.HEALTH)
    save("health")


def save_loop(window: Window, folder: Path) -> None:
    window.resize(FILM)
    frames, times = [], []
    for title, key, deed in LOOP:
        if title:
            show(window, Page.REVIEW, title)
        frames += capture(window), capture(window, f"{key.replace('Return', 'Enter')}  ·  {deed}")
        times += 1700, 1500
        press(window, key)
    frames.append(capture(window))
    # With one palette for all, a frame holds only what differs from the one before.
    strip = Image.new("RGB", (FILM.width(), FILM.height() * len(frames)))
    for number, frame in enumerate(frames):
        strip.paste(frame, (0, number * FILM.height()))
    strip = indexed(strip)
    first, *rest = (
        strip.crop((0, top, FILM.width(), top + FILM.height()))
        for top in range(0, strip.height, FILM.height())
    )
    first.save(
        folder / "review.gif", save_all=True, append_images=rest, duration=[*times, 2000], loop=0
    )


def main(folder: Path) -> None:
    draw_offscreen()
    application = start_application()
    if QFontDatabase.hasFamily("Inter"):
        application.setFont(QFont("Inter", 10))
    start = Start(build_demo(Path("shop")))
    window = open_window(start, Preferences(remember=False), syncs=False)
    try:
        save_stills(window, folder)
        save_loop(window, folder)
    finally:
        window.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
