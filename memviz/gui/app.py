"""Starting the window, or taking its picture."""

import signal
import sys
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QApplication

from memviz import __version__
from memviz.gui.collector import Collector
from memviz.gui.crashes import Crashes, show_failed_start
from memviz.gui.offscreen import draw_offscreen
from memviz.gui.preferences import Preferences
from memviz.gui.session import Page
from memviz.gui.theme import theme
from memviz.gui.window import FULL_SIZE, Window
from memviz.heap import keep_heap_small
from memviz.model.errors import Refusal


@dataclass(frozen=True, slots=True)
class Start:
    folder: Path | None
    """With none, the repository that was open last."""
    view: str = Page.GRAPH
    select: str | None = None
    theme: str | None = None
    serve: bool = False
    """Whether to serve agents while the window is open."""


def run(start: Start) -> None:
    application = start_application()
    with closing(Crashes()) as crashes:
        try:
            window = open_window(start, Preferences())
        except Exception:
            show_failed_start()
            raise
        crashes.show_over(window)
        signal.signal(signal.SIGINT, lambda *_: window.close())
        application.exec()


def take_screenshot(start: Start, target: Path) -> None:
    draw_offscreen()
    start_application()
    window = open_window(start, Preferences(remember=False), syncs=False)
    window.resize(FULL_SIZE)
    try:
        # Twice in a row, since a job that ends may leave a layout or a repaint still to come.
        while not all(_settled(window) for _ in range(2)):
            pass
        if window.session.failure:
            raise Refusal(window.session.failure)
        if not window.grab().save(str(target), None if target.suffix else "PNG"):
            raise Refusal(
                f"Cannot write {target}. Give a .png or .jpg file in a folder that exists."
            )
    finally:
        window.close()


def open_window(start: Start, preferences: Preferences, *, syncs: bool = True) -> Window:
    theme().choose(start.theme or preferences.theme)
    window = Window(preferences, serve=start.serve, syncs=syncs)
    window.session.turn_to(Page(start.view))
    select = start.select
    if folder := start.folder or next(iter(preferences.recent), None):
        window.session.open(folder, (lambda: window.commands.go_to(select)) if select else None)
    window.show()
    return window


def start_application() -> QApplication:
    keep_heap_small()
    application = QApplication(sys.argv[:1])
    application.setApplicationName("memviz")
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("memviz")
    Collector(application)
    # Each call into Qt may hand the interpreter to a busy job, for this long. One repaint makes
    # hundreds of them, and the default is 5 ms.
    sys.setswitchinterval(0.0002)
    return application


def _settled(window: Window) -> bool:
    loop = QEventLoop()
    QTimer.singleShot(50, loop.quit)
    loop.exec()
    return window.idle and window.session.idle and not window.graph.canvas.graph.busy
