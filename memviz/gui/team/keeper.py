"""The thread that follows the team's mode while a repository is open."""

import threading

from PySide6.QtCore import QObject, Signal

from memviz.actions.memory import Memory
from memviz.actions.team_modes import keep_team_synced
from memviz.sync.team.run import TeamRun

_FAREWELL_SECONDS = 1


class Keeper(QObject):
    ran = Signal(object, object)
    """The memory, and its `TeamRun`."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._stopping: threading.Event | None = None
        self._threads: list[threading.Thread] = []

    def start(self, memory: Memory) -> None:
        """Does nothing while it is running."""
        if self._stopping and self._threads[-1].is_alive():
            return
        stopping = self._stopping = threading.Event()

        def ran(run: TeamRun) -> None:
            if not stopping.is_set():
                self.ran.emit(memory, run)

        thread = threading.Thread(
            target=lambda: keep_team_synced(memory, stopping, ran, peek=True),
            name="memviz-team",
            daemon=True,
        )
        self._threads = [*filter(threading.Thread.is_alive, self._threads), thread]
        thread.start()

    def stop(self) -> None:
        """Returns at once. A fetch or a push under way ends a moment later."""
        if self._stopping:
            self._stopping.set()
        self._stopping = None

    def close(self) -> None:
        """Waits long enough for git to be stopped, which would otherwise outlive the process."""
        self.stop()
        for thread in self._threads:
            thread.join(_FAREWELL_SECONDS)
