"""The window's own MCP endpoint, and the ways of connecting an agent to it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from memviz.actions.endpoint import HOST, endpoint_token
from memviz.actions.memory import Memory
from memviz.gui.dialogs.access import AccessDialog
from memviz.gui.dialogs.connect import ConnectDialog
from memviz.gui.dialogs.question import Question
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.parts import make_action
from memviz.gui.session import Session
from memviz.model.progress import Progress

if TYPE_CHECKING:
    from memviz.server.http import HttpServer


class Endpoint(QObject):
    """Serves whichever repository the session has open."""

    changed = Signal()
    """`url`, `address` or `trouble` has."""
    told = Signal(str)

    _moved = Signal(str)

    def __init__(self, session: Session, window: QWidget, *, serve: bool) -> None:
        super().__init__(window)
        self.url: str | None = None
        self.address: str | None = None
        """The host and port."""
        self.trouble: str | None = None
        """Why nothing is served or, beside an address, why that is not the usual one."""
        self.jobs = JobQueue(self)
        """Apart from the session's, since a keyring can take seconds to answer."""
        self.probes = JobQueue(self)
        """Tests of a connection, which may take a minute and must hold up nothing else."""
        self._session, self._window, self._serve = session, window, serve
        self._memory: Memory | None = None
        self._shown: HttpServer | None = None
        # Only jobs touch this, and `close` once they are over.
        self._server: HttpServer | None = None

        self.connect_agent = make_action(self, "&Connect an Agent…", self._connect_agent)
        self.connect_agent.setObjectName("connect_agent")
        self.access = make_action(self, "Acc&ess…", lambda: AccessDialog(session, window).open())
        self.copy_address = make_action(self, "Copy &Address", self._copy_address)
        self.copy_token = make_action(self, "Copy &Token", lambda: self._copy_token(rotate=False))
        self.rotate_token = make_action(self, "&Rotate Token…", self._ask_to_rotate)
        self.retry = make_action(self, "Try the &Usual Port Again", self._restart)
        self.keep_port = make_action(self, "&Keep This Port", self._keep_port)
        self.menu_items: list[QAction | None] = [
            self.connect_agent,
            self.access,
            None,
            self.copy_address,
            self.copy_token,
            self.rotate_token,
            None,
            self.retry,
            self.keep_port,
        ]
        self._moved.connect(self._show_move)
        session.status_changed.connect(self._follow)
        self._show(None)

    def close(self) -> None:
        """Stop serving."""
        self.probes.close()
        self.jobs.close()
        self._stop()

    def _follow(self) -> None:
        memory = self._session.memory if self._session.ready else None
        if memory is not self._memory:
            self._memory = memory
            self._restart()

    def _restart(self, port: int | None = None) -> None:
        memory = self._memory

        def work(_: Progress) -> "HttpServer | None":
            self._stop()
            if memory:
                # The SDK takes a second to import.
                from memviz.server.http import HttpServer

                self._server = HttpServer(memory, port, self._moved.emit)
            return self._server

        def failed(reason: str) -> None:
            self._show(None, f"Agents are not served over HTTP. {reason}")

        self.jobs.cancel()
        self._show(None)
        if self._serve:
            self.jobs.start(Job("Starting the endpoint", work, self._show, failed))

    def _keep_port(self) -> None:
        if self._shown:
            self._restart(self._shown.port)

    def _show_move(self, news: str) -> None:
        if self._shown:
            self._show(self._shown)
            self.told.emit(news)

    def _stop(self) -> None:
        if self._server:
            self._server.stop()
            self._server = None

    def _show(self, server: "HttpServer | None", failure: str | None = None) -> None:
        self._shown = server
        self.url = server.url if server else None
        self.address = f"{HOST}:{server.port}" if server else None
        self.trouble = server.trouble if server else failure
        for action in self.connect_agent, self.access, self.copy_token, self.rotate_token:
            action.setEnabled(bool(self._memory))
        self.copy_address.setEnabled(bool(server))
        self.retry.setVisible(bool(failure))
        self.keep_port.setVisible(bool(self.trouble and server))
        self.changed.emit()
        if self.trouble:
            self.told.emit(self.trouble)

    def _connect_agent(self) -> None:
        ConnectDialog(self._session, self, self._window).open()

    def _copy_address(self) -> None:
        QApplication.clipboard().setText(self.url or "")
        self.told.emit(f"Copied {self.url}")

    def _copy_token(self, *, rotate: bool) -> None:
        root = self._session.folder

        def done(token: str) -> None:
            QApplication.clipboard().setText(token)
            self.told.emit(
                "Copied the new token. The old one no longer works."
                if rotate
                else "Copied the token. Keep it out of files that are committed."
            )

        def work(_: Progress) -> str:
            return endpoint_token(root, rotate=rotate)

        self.jobs.start(Job("Asking the keyring", work, done, self.told.emit, not rotate))

    def _ask_to_rotate(self) -> None:
        effect = (
            "Agents that use the shared token are refused until you give them the new one, which "
            "goes to your clipboard. Agents' own tokens stay as they are."
        )
        question = Question("Rotate the token?", self._window, effect, verb="Rotate")
        question.ask(lambda: self._copy_token(rotate=True))
