"""What any other MCP client needs: the command to start, or the address and the token."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QApplication, QLineEdit, QWidget

from memviz.actions.access import make_token
from memviz.actions.connect_clients import launch_for
from memviz.gui.jobs import Job
from memviz.gui.parts import box, button, column, font, heading, label, row
from memviz.gui.session import Session
from memviz.gui.widgets import KeyButton
from memviz.model.progress import Progress

if TYPE_CHECKING:
    from memviz.gui.endpoint import Endpoint


class ByHand(QWidget):
    def __init__(self, session: Session, endpoint: "Endpoint") -> None:
        super().__init__()
        self._session, self._endpoint = session, endpoint
        self.agent = QLineEdit(placeholderText="A name for the agent")
        self.agent.setAccessibleName("The agent's name")
        self._command, self._address = _field("Command"), _field("Address")
        self._trouble = label(tone="error", wrap=True)
        self._retry = KeyButton(endpoint.retry, "Try the usual port again")
        self._keep = KeyButton(endpoint.keep_port, "Keep this port")
        self._told = label(tone="dim", wrap=True)
        stdio = column(
            heading("Have it start memviz"),
            label("Over standard input and output. It needs no token.", tone="dim", wrap=True),
            row(self._command, button("Copy command", self._copy_command)),
            margins=(14, 12),
        )
        http = column(
            heading("Or connect it to this window"),
            label(
                "Over Streamable HTTP, while the window is open. Send a token in the header "
                "“Authorization: Bearer …”.",
                tone="dim",
                wrap=True,
            ),
            row(self._address, KeyButton(endpoint.copy_address, "Copy address")),
            self._trouble,
            row(self.agent, button("Copy its own token", self._copy_own_token)),
            row(KeyButton(endpoint.copy_token, "Copy shared token"), self._retry, self._keep, None),
            margins=(14, 12),
        )
        self.setLayout(column(box(stdio, "card"), box(http, "card"), self._told, None, spacing=10))
        endpoint.changed.connect(self._update)
        endpoint.told.connect(self._tell)
        self._update()
        root = session.folder
        job = session.lookups.start(
            Job("Finding memviz", lambda _: launch_for(root, "mcp").typed_line, self._show_command)
        )
        self.destroyed.connect(lambda: job.cancel())

    def _update(self) -> None:
        endpoint = self._endpoint
        self._address.setText(endpoint.url or "")
        self._address.setPlaceholderText("Not serving")
        self._trouble.setText(endpoint.trouble or "")
        self._trouble.setVisible(bool(endpoint.trouble))
        self._retry.setVisible(endpoint.retry.isVisible())
        self._keep.setVisible(endpoint.keep_port.isVisible())

    def _tell(self, news: str) -> None:
        self._told.setText("" if news == self._endpoint.trouble else news)

    def _show_command(self, command: str) -> None:
        self._command.setText(command)
        self._command.setCursorPosition(0)

    def _copy_own_token(self) -> None:
        memory, agent, endpoint = self._session.memory, self.agent.text(), self._endpoint
        if not agent.strip():
            self._tell("Type a name for the agent first.")
            self.agent.setFocus()
            return

        def done(token: str) -> None:
            QApplication.clipboard().setText(token)
            endpoint.told.emit(f"Copied the token of {agent.strip()}. It cannot be shown again.")

        def work(_: Progress) -> str:
            return make_token(memory, agent)

        endpoint.jobs.start(Job("Making a token", work, done, endpoint.told.emit, False))

    def _copy_command(self) -> None:
        QApplication.clipboard().setText(self._command.text())
        self._tell("Copied the command.")


def _field(name: str) -> QLineEdit:
    field = QLineEdit(readOnly=True)
    field.setAccessibleName(name)
    field.setFont(font(0.92, fixed=True))
    return field
