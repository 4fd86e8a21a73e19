"""The program's icon, in each system's format."""

from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

from folders import ICONS, LOGO

SIZES = 16, 24, 32, 48, 64, 128, 256, 512, 1024
LARGEST_IN_ICO = 256


def draw_icons() -> None:
    ICONS.mkdir(parents=True, exist_ok=True)
    pictures = [_draw(size) for size in SIZES]
    *smaller, largest = pictures
    largest.save(ICONS / "memviz.icns", append_images=smaller)
    *smaller, largest = fitting = [p for p in pictures if p.width <= LARGEST_IN_ICO]
    largest.save(ICONS / "memviz.ico", sizes=[p.size for p in fitting], append_images=smaller)


def _draw(size: int) -> Image.Image:
    image = QImage(size, size, QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        QSvgRenderer(str(LOGO)).render(painter)
    path = ICONS / f"memviz-{size}.png"
    if not image.save(str(path)):
        raise OSError(f"Cannot write {path}")
    with Image.open(path) as picture:
        return picture.copy()
