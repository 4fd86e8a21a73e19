"""The real window, in a process of its own. It does what each line of its input asks, and answers.

Run as `python -m soak.window REPOSITORY`.
"""

import faulthandler
import json
import logging
import sys
import threading
from collections.abc import Generator
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QDialog

from memviz.gui.app import Start, run
from memviz.gui.dialogs.editor import Editor
from memviz.gui.session import Page
from memviz.gui.window import Window
from memviz.store.batch import Change
from soak.comparing import as_shown

Steps = Generator[None, None, None]
"""Each `yield` waits for the window to have done its writes."""
_STUCK = 90
"""Seconds after which the log is told where each thread stands."""


class Hands(QObject):
    asked = Signal(str)
    dismissed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.asked.connect(self._begin, Qt.ConnectionType.QueuedConnection)
        self.dismissed.connect(self._leave, Qt.ConnectionType.QueuedConnection)
        self._window: Window | None = None
        self._answer: dict[str, Any] = {}

    @property
    def window(self) -> Window:
        if not self._window:
            widgets = QApplication.topLevelWidgets()
            self._window = next(one for one in widgets if isinstance(one, Window))
            self._window.commands.edits.changed.connect(self._acknowledge)
            self._window.session.jobs.failed.connect(self._refuse)
        return self._window

    def write(self, title: str, text: str) -> Steps:
        session, commands = self.window.session, self.window.commands
        known = [s.id for s in session.entries.values() if s.entry.title == title]
        if known:
            commands.go_to(known[0])
        if known and not commands.correct.isEnabled():
            # In Review, the card of a conflict takes no correction.
            session.turn_to(Page.GRAPH)
            commands.go_to(known[0])
        (commands.correct if known else commands.new).trigger()
        (editor,) = (one for one in self.window.findChildren(Editor) if one.isVisible())
        if not known:
            editor.title.setText(title)
            editor.topic.setText("conventions")
        editor.content.setPlainText(text)
        editor.save.trigger()
        yield
        if editor in self.window.findChildren(Editor) and editor.isVisible():
            self._refuse("Save", "the editor stayed open")
            editor.done(QDialog.DialogCode.Rejected)

    def confirm(self, entry: str) -> Steps:
        self.window.commands.go_to(entry)
        self.window.commands.confirm.trigger()
        yield

    def use_suggestion(self, entry: str) -> Steps:
        self.window.commands.go_to(entry)
        self.window.commands.use_suggestion.trigger()
        yield

    def delete_and_restore(self, entry: str) -> Steps:
        commands = self.window.commands
        for action in commands.delete, commands.restore:
            commands.go_to(entry)
            action.trigger()
            yield

    def confirm_and_undo(self, entry: str) -> Steps:
        yield from self.confirm(entry)
        if self._answer["revisions"]:
            self.window.commands.undo.trigger()
            yield

    def turn(self, page: int) -> Steps:
        self.window.session.turn_to(list(Page)[page % len(Page)])
        yield

    def show(self) -> Steps:
        yield
        self._answer["shown"] = as_shown(self.window.session.view)

    def _begin(self, line: str) -> None:
        name, arguments = json.loads(line)
        self._answer = {"revisions": [], "refusals": []}
        faulthandler.dump_traceback_later(_STUCK)
        self._continue(getattr(self, name)(**arguments))

    def _continue(self, steps: Steps) -> None:
        session = self.window.session
        # Others write so often that there may always be a refresh in the queue.
        if session.ready and all(job.cancellable for job in session.jobs.jobs):
            try:
                next(steps)
            except Exception as error:
                if not isinstance(error, StopIteration):
                    logging.exception("A step failed")
                faulthandler.cancel_dump_traceback_later()
                print(json.dumps(self._answer), flush=True)
                return
        QTimer.singleShot(20, lambda: self._continue(steps))

    def _leave(self) -> None:
        self.window.close()
        QApplication.exit()

    def _acknowledge(self, _: object, change: Change) -> None:
        self._answer["revisions"] += [revision.id for revision in change.revisions]

    def _refuse(self, title: str, reason: str) -> None:
        self._answer["refusals"].append(f"{title}: {reason}")


def _listen(hands: Hands) -> None:
    for line in sys.stdin:
        hands.asked.emit(line)
    hands.dismissed.emit()


if __name__ == "__main__":
    # Otherwise an unexpected error would only be shown in a dialog, which nobody reads.
    logging.basicConfig()
    threading.Thread(target=_listen, args=(Hands(),), daemon=True).start()
    run(Start(Path(sys.argv[1])))
