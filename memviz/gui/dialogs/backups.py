"""The backups of this memory, and restoring from one."""

from collections.abc import Callable
from pathlib import Path

import humanize
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QStackedWidget, QWidget

from memviz.actions.backing_up import Backup, back_up, list_backups, schedule
from memviz.actions.memory import Memory
from memviz.actions.privacy import KEEP_THE_KEY
from memviz.actions.restoring import describe_recovery, restore_backup
from memviz.actions.trash_retention import retention
from memviz.gui.dialogs.base import Dialog
from memviz.gui.dialogs.files import choose_file
from memviz.gui.jobs import Job
from memviz.gui.parts import button, icon, label, row, well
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
        self.list = RowList("Backups")
        self.list.chosen.connect(self._enable)
        self._none = label("Looking for backups…", tone="dim")
        self._none.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._none)
        self._pages.addWidget(well(self.list))
        self._rules = label(tone="dim", wrap=True, selectable=True)
        self._outcome = label(wrap=True)
        self._make = button("Back up now", self._back_up)
        self._from_file = button("Restore from a file…", self._choose)
        self._restore = button(
            "Restore", lambda: self._restore_from(self.list.selection[0]), look="primary"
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
        self.keep_room_for(self._pages, lines=34)
        self._enable()
        self._load()

    def _load(self) -> None:
        memory = self._session.memory

        def work(_: Progress) -> Listing:
            rules = "\n".join(filter(None, (schedule(memory), retention(memory))))
            return list_backups(memory), rules, memory.store.layout().backups

        self.fetch(self._session.lookups, Job("Listing backups", work, self._show, self.complain))

    def _show(self, listing: Listing) -> None:
        backups, rules, folder = listing
        self._backups = {str(one.path): one for one in backups}
        self.list.fill(list(map(_row, backups)))
        self.list.select(self.list.selection or list(self._backups)[:1])
        self._none.setText("There are no backups yet.")
        self._pages.setCurrentIndex(1 if backups else 0)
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
        folder = str(self._session.folder)
        choose_file(self, "Restore from a backup", self._restore_from, folder, kinds)

    def _restore_from(self, path: str) -> None:
        def work(memory: Memory, progress: Progress) -> str:
            return " ".join(describe_recovery(restore_backup(memory, Path(path), progress)))

        self._run("Restore", work)

    def _run(self, title: str, work: Callable[[Memory, Progress], str]) -> None:
        session, memory = self._session, self._session.memory

        def failed(reason: str) -> None:
            if not self.closed:
                self._settle(working=False, error=reason)
            else:
                session.jobs.failed.emit(title, reason)

        def done(outcome: str) -> None:
            if not self.closed:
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
