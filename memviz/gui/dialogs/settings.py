"""Settings: the user's own, and those of this repository's memory."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QCheckBox, QWidget

from memviz.actions.origins import change_origins
from memviz.actions.settings import all_settings, set_settings
from memviz.actions.upkeep import init_store
from memviz.gui.dialogs.base import Dialog, tabs
from memviz.gui.dialogs.settings_meaning import MeaningPage
from memviz.gui.dialogs.settings_origins import OriginsField
from memviz.gui.dialogs.settings_pages import (
    Controls,
    general_page,
    records_page,
    storage_page,
    sync_page,
)
from memviz.gui.dialogs.settings_privacy import privacy_page
from memviz.gui.jobs import Job
from memviz.gui.parts import Part, scrolling
from memviz.gui.session import Session
from memviz.model.errors import Refusal
from memviz.model.progress import Progress
from memviz.sync.knowledge.errors import SyncError
from memviz.sync.knowledge.origins import OriginSpec, configured


def open_settings(session: Session, parent: QWidget, page: str = "general") -> None:
    memory = session.memory

    def read(_: Progress) -> tuple[Mapping[str, object], Sequence[OriginSpec], str]:
        try:
            return all_settings(memory), configured(memory.checkout), ""
        except SyncError as damage:
            return all_settings(memory), [], str(damage)

    def show(found: tuple[Mapping[str, object], Sequence[OriginSpec], str]) -> None:
        values, origins, damage = found
        dialog = SettingsDialog(session, values, origins, parent, page=page)
        dialog.complain(damage)
        dialog.open()

    session.lookups.start(Job("Reading the settings", read, show))


class SettingsDialog(Dialog):
    def __init__(
        self,
        session: Session,
        values: Mapping[str, object],
        origins: Sequence[OriginSpec],
        parent: QWidget,
        *,
        page: str = "general",
    ) -> None:
        super().__init__("Settings", parent, width=88)
        self._session = session
        self.controls = Controls(values)
        self.fields = self.controls.fields
        self.committed = QCheckBox("Commit the memory with the code")
        self.committed.setChecked(session.view.config.committed)
        self.origins = OriginsField(session, origins, self.complain)
        self.meaning = MeaningPage(self.controls, session.lookups, self.complain)
        self.finished.connect(self.meaning.abandon)

        forms: dict[str, Part] = {
            "general": general_page(self.controls, self.committed),
            "sync": sync_page(self.controls),
            "records": records_page(self.controls, self.origins),
            "search": self.meaning,
            "storage": storage_page(self.controls),
            "privacy": privacy_page(self.controls, session, self),
        }
        self._pages = {name: scrolling(form) for name, form in forms.items()}
        self.tabs = tabs(self._pages, page)
        self.agents = self.controls.choices["agents"]
        self.arrange(self.tabs, buttons=self.cancel_or("Save", self._save))
        self.keep_room_for(self.tabs, lines=44)

    def _save(self) -> None:
        # A location that was typed and not yet added is meant too.
        self.origins.add_typed(then=self._prepare)

    def _prepare(self) -> None:
        if self.meaning.needs_model:
            self.tabs.setCurrentWidget(self._pages["search"])
            self.meaning.prepare(then=self._write)
        else:
            self._write()

    def _write(self) -> None:
        session, memory, committed = self._session, self._session.memory, self.committed.isChecked()
        changed, added, removed = self.controls.changed(), self.origins.added, self.origins.removed
        sharing_changed = committed != session.view.config.committed

        def write(_: Progress) -> None:
            set_settings(memory, changed)
            if added or removed:
                change_origins(memory, add=added, remove=removed)
            if sharing_changed and (warning := init_store(memory, committed=committed).warning):
                raise Refusal(warning)

        saving = Job("Save the settings", write, lambda _: self.accept(), self._refused)
        self.fetch(session.jobs, saving)
        session.reload("Updating")

    def _refused(self, reason: str) -> None:
        self.complain(reason)
        for key, field in self.fields.items():
            if reason.startswith(f"{key} "):
                self.complain(reason.replace(key, f"“{field.accessibleName()}”", 1))
                page = next(one for one in self._pages.values() if one.isAncestorOf(field))
                self.tabs.setCurrentWidget(page)
                page.ensureWidgetVisible(field)
                field.setFocus()
                field.selectAll()
