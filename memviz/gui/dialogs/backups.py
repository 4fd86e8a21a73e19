"""The backups of this memory, and restoring from one."""

from collections.abc import Callable
from pathlib import Path

import humanize
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QStackedWidget, QWidget

from memviz.actions.backing_up import Backup, back_up, list_backups, schedule
from memviz.actions.memory import Memory
from memviz.actions.privacy import KEEP_THE_KEY
from memviz.actions.restoring import describe_recovery, restore_backup
from memviz.actions.trash_retention import retention
from memviz.gui.dialogs.base import Dialog
from memviz.gui.jobs import Job
from memviz.gui.parts import button, icon, label, row
from memviz.gui.row_list import Row, RowList
from memviz.gui.session import Session
from memviz.model.progress import Progress
from memviz.model.text import count_entries

Listing = tuple[list[Backup], str, Path]


class BackupsDialog(Dialog):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Backups", parent, width=104)
        self._session = session
        self._backups: dict[str, Backup] = {}
        self._working = False
        self._open = True
        self.list = RowList("Backups")
        self.list.chosen.connect(self._enable)
        self._none = label("Looking for backups…", tone="dim")
        self._none.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._none)
        self._pages.addWidget(self.list)
        self._rules = label(tone="dim", wrap=True)
        self._rules.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._outcome = label(wrap=True)
        self._make = button("Back up now", self._back_up)
        self._from_file = button("Restore from a file…", self._choose)
        self._restore = button(
            "Restore", lambda: self._restore_from(Path(self.list.selection[0])), look="primary"
        )
        promise = "Restoring adds what this memory has lost. It undoes nothing that you did since."
        self.arrange(
            label(promise, wrap=True),
            self._pages,
            self._rules,
            self._outcome,
            buttons=row(
                self._make, self._from_file, None, button("Close", self.accept), self._restore
            ),
        )
        session.updated.connect(self._enable)
        self._outcome.hide()
        self.keep_room_for(self._pages, lines=40)
        self._enable()
        self._load()

    def done(self, result: int, /) -> None:
        self._open = False
        super().done(result)

    def _load(self) -> None:
        memory = self._session.memory

        def work(_: Progress) -> Listing:
            rules = "\n".join(filter(None, (schedule(memory), retention(memory))))
            return list_backups(memory), rules, memory.store.layout().backups

        job = self._session.lookups.start(Job("Listing backups", work, self._show, self.complain))
        self.finished.connect(job.cancel)

    def _show(self, listing: Listing) -> None:
        backups, rules, folder = listing
        self._backups = {str(one.path): one for one in backups}
        self.list.fill(list(map(_row, backups)))
        self.list.select(self.list.selection or list(self._backups)[:1])
        self._none.setText("There are no backups yet.")
        self._pages.setCurrentWidget(self.list if backups else self._none)
        if any(served.entry.private for served in self._session.entries.values()):
            rules = f"{KEEP_THE_KEY}\n{rules}"
        self._rules.setText(f"{rules}\nThe backups are in {folder}" if backups else rules)
        self._enable()

    def _enable(self) -> None:
        session = self._session
        self._make.setEnabled(not self._working and session.ready and session.view.exists)
        self._from_file.setEnabled(not self._working)
        chosen = [self._backups[key] for key in self.list.selection]
        self._restore.setEnabled(not self._working and any(not one.damage for one in chosen))

    def _back_up(self) -> None:
        self._run("Back up", lambda memory, progress: str(back_up(memory, None, progress)))

    def _choose(self) -> None:
        kinds = "Backups (*.tar.gz);;All files (*)"
        dialog = QFileDialog(self, "Restore from a backup", str(self._session.folder), kinds)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(lambda path: self._restore_from(Path(path)))
        dialog.open()

    def _restore_from(self, path: Path) -> None:
        def work(memory: Memory, progress: Progress) -> str:
            return " ".join(describe_recovery(restore_backup(memory, path, progress)))

        self._run("Restore", work)

    def _run(self, title: str, work: Callable[[Memory, Progress], str]) -> None:
        session, memory = self._session, self._session.memory

        def failed(reason: str) -> None:
            if self._open:
                self._settle(working=False, error=reason)
            else:
                session.jobs.failed.emit(title, reason)

        def done(outcome: str) -> None:
            if self._open:
                self._settle(working=False, outcome=outcome)
                self._load()

        self._settle(working=True)
        session.jobs.start(Job(title, lambda p: work(memory, p), done, failed, cancellable=False))
        session.reload("Updating")

    def _settle(self, *, working: bool, outcome: str = "", error: str = "") -> None:
        self._working = working
        self._outcome.setText(outcome)
        self._outcome.setVisible(bool(outcome))
        self.complain(error)
        self._enable()


def _row(backup: Backup) -> Row:
    key, size = str(backup.path), humanize.naturalsize(backup.size)
    if not backup.made:
        return Row(key, backup.path.name, f"Cannot be read · {size}", icon("conflicts"), faded=True)
    made = backup.made.astimezone()
    kind = "Daily" if backup.daily else "Made by you"
    detail = f"{kind} · {count_entries(backup.entries or 0)} · {size}"
    return Row(key, f"{made.day} {made:%B %Y, %H:%M}", detail, icon("restore"))
