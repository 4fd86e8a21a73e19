"""Starts as `memviz open` does, and prints the time at which the whole graph has been drawn.

Usage: python -m benchmark.window_start FOLDER
"""

import os
import sys
import time
from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QEventLoop, Qt, QTimer

from memviz.gui.app import Start, open_window, start_application
from memviz.gui.offscreen import draw_offscreen
from memviz.gui.preferences import Preferences
from memviz.gui.window import FULL_SIZE, Window


def start(folder: Path | None) -> Window:
    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY"))):
        draw_offscreen()
    start_application()
    window = open_window(Start(folder, theme="dark"), Preferences(remember=False), syncs=False)
    window.resize(FULL_SIZE)
    return window


def is_drawn(window: Window) -> bool:
    session, graph = window.session, window.graph.canvas.graph
    if session.failure:
        sys.exit(session.failure)
    return 0 < len(session.entries) == len(graph.diagram.ids) and graph.sharp


def run_until(condition: Callable[[], object]) -> None:
    loop = QEventLoop()
    timer = QTimer(loop, interval=5, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


def main() -> None:
    import_module("memviz.cli.main")
    window = start(Path(sys.argv[1]))
    run_until(lambda: is_drawn(window))
    print(time.time())
    window.close()


if __name__ == "__main__":
    main()
