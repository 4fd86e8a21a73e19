"""Connect an agent: choose it, see the change, make it, and test it."""

from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QCheckBox, QListWidget, QListWidgetItem, QStackedWidget, QWidget

from memviz.actions.connect import Connection, plan_connection
from memviz.actions.connect_clients import CLAUDE_CODE, CLIENTS, Client
from memviz.actions.connect_file import SettingsFile
from memviz.gui.dialogs.base import Dialog
from memviz.gui.dialogs.connect_by_hand import ByHand
from memviz.gui.jobs import Job, JobQueue
from memviz.gui.parts import box, button, column, label, row, scrolling
from memviz.gui.session import Session
from memviz.gui.text_views import DiffView
from memviz.gui.widgets import Badge, Elided, Slot
from memviz.model.progress import Progress
from memviz.model.text import count

if TYPE_CHECKING:
    from memviz.gui.endpoint import Endpoint

_CLIENTS = tuple(CLIENTS.values())


class ConnectDialog(Dialog):
    def __init__(self, session: Session, endpoint: "Endpoint", parent: QWidget) -> None:
        super().__init__("Connect an agent", parent, width=112)
        self._session, self._endpoint = session, endpoint
        self._checkout = session.memory.checkout
        self._connection: Connection | None = None
        self._job: Job[Any] | None = None
        """The one whose outcome the dialog is waiting to show."""

        self.clients = self._list_clients()
        self.hooks = QCheckBox("Add hooks: the briefing at each start, and each file's gotchas")
        self.hooks.setChecked(True)
        self._files, self._outcome = Slot(), Slot()
        self._pages = QStackedWidget()
        self._pages.addWidget(
            box(column(self.hooks, scrolling(self._files), self._outcome, spacing=10))
        )
        self._pages.addWidget(scrolling(ByHand(session, endpoint)))
        self._act = button("Connect", self._connect, look="primary")
        self._close = button("Close", self.reject)
        about = f"It will share the memory of {session.folder.name}, even with this window closed."
        body = box(row(self.clients, self._pages, spacing=16))
        self.arrange(
            label(about, tone="dim", wrap=True),
            body,
            buttons=row(None, self._close, self._act),
        )
        self.keep_room_for(body, lines=38)

        self.clients.currentRowChanged.connect(self._plan)
        self.hooks.toggled.connect(self._plan)
        self.finished.connect(self._cancel)
        self.clients.setCurrentRow(0)
        self.clients.setFocus()

    @property
    def _client(self) -> Client | None:
        at = self.clients.currentRow()
        return _CLIENTS[at] if at < len(_CLIENTS) else None

    def _list_clients(self) -> QListWidget:
        clients, metrics = QListWidget(), self.fontMetrics()
        clients.setAccessibleName("Agent")
        clients.setFixedWidth(24 * metrics.averageCharWidth())
        clients.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for name in (*(client.name for client in _CLIENTS), "Another client"):
            QListWidgetItem(name, clients).setSizeHint(QSize(0, 2 * metrics.height()))
        return clients

    def _plan(self) -> None:
        client, checkout = self._client, self._checkout
        hooks = client is CLAUDE_CODE and self.hooks.isChecked()
        self._cancel()
        self._files.clear()
        self._outcome.clear()
        self._offer(None)
        self._pages.setCurrentIndex(0 if client else 1)
        self.hooks.setVisible(client is CLAUDE_CODE)
        self._act.setVisible(bool(client))
        if client:
            self._start(
                self._session.lookups,
                Job(
                    "Reading the agent's settings",
                    lambda _: plan_connection(checkout, client, hooks=hooks),
                    self._preview,
                    self._unreadable,
                ),
            )

    def _preview(self, connection: Connection) -> None:
        self._show_files(connection, saved=False)
        self._offer(connection, "Connect" if connection.changes else "Test the connection")

    def _unreadable(self, reason: str) -> None:
        self._files.fill(reason, lambda: _verdict("Cannot connect", "broken", reason))
        self._offer(None, "Try again")

    def _connect(self) -> None:
        if not (connection := self._connection):
            self._plan()
            return

        def saved(_: None) -> None:
            if self._job is saving:
                self._show_files(connection, saved=True)
                testing = Job("Testing the connection", test, passed, self._failed)
                self._start(self._endpoint.probes, testing)
            elif connection.changes:
                news = f"Saved the settings of {connection.client.name}, without a test."
                self._endpoint.told.emit(" ".join((news, *connection.warnings)))

        def not_saved(reason: str) -> None:
            if self._job is saving:
                self._failed(reason)
            else:
                self._session.jobs.failed.emit(saving.title, reason)

        def test(progress: Progress) -> list[str]:
            from memviz.server.probe import probe

            return probe(connection.launch, progress)

        def passed(tools: list[str]) -> None:
            answer = f"The server starts, and offers {count(len(tools), 'tool')}."
            if connection.obstacle:
                self._say("Shut out", "stale", f"{answer} {connection.obstacle}")
            else:
                self._say("Ready", "fresh", f"{answer} {connection.client.next_step}")
            self._act.hide()
            self._close.setDefault(True)

        self._offer(None)
        self._say("Testing", "dim", f"Starting the server as {connection.client.name} will…")
        # It is carried out even if the user turns to another agent, or closes the dialog.
        title = f"Connect {connection.client.name}"
        saving = Job(title, lambda _: connection.save(), saved, not_saved, cancellable=False)
        self._start(self._session.jobs, saving)

    def _failed(self, reason: str) -> None:
        self._say("Failed", "broken", reason)
        self._offer(None, "Try again")

    def _offer(self, connection: Connection | None, verb: str = "") -> None:
        """With no `verb`, there is nothing to press yet."""
        self._connection = connection
        self._act.setText(verb or "Connect")
        self._act.setEnabled(bool(verb))
        self._act.setDefault(True)

    def _show_files(self, connection: Connection, *, saved: bool) -> None:
        def build() -> QWidget:
            cards = (_card(file, saved=saved) for file in connection.files)
            warnings = (_verdict("Note", "stale", text) for text in connection.warnings)
            scope = label(connection.scope, tone="dim", wrap=True)
            return box(column(*warnings, *cards, scope, spacing=10))

        self._files.fill((connection, saved), build)

    def _say(self, word: str, colour: str, text: str) -> None:
        self._outcome.fill(text, lambda: _verdict(word, colour, text))

    def _start(self, queue: JobQueue, job: Job[Any]) -> None:
        self._job = queue.start(job)

    def _cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._job = None


def _card(file: SettingsFile, *, saved: bool) -> QWidget:
    if not file.changed:
        state = Badge("Already set up", "fresh")
    elif saved:
        state = Badge("Saved", "fresh")
    else:
        state = Badge("Will change" if file.exists else "New file", "accent")
    head = row(Elided(file.name, middle=True), None, state, margins=(10, 6))
    changes = (DiffView(hunk.lines, path=file.path.name) for hunk in file.hunks)
    return box(column(head, *changes, spacing=3, margins=(0, 3)), "card")


def _verdict(word: str, colour: str, text: str) -> QWidget:
    words = label(text, wrap=True, selectable=True)
    line = row(Badge(word, colour), words, spacing=10, margins=(10, 9))
    line.setStretch(1, 1)
    return box(line, "card")
