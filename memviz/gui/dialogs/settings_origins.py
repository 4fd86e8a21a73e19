"""The list of origins in the Settings dialog. Nothing is written until the dialog saves."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from memviz.gui.dialogs.files import choose_folder
from memviz.gui.jobs import Job
from memviz.gui.parts import box, button, column, remove_button, row
from memviz.gui.session import Session
from memviz.gui.widgets import Badge, Elided, Slot, Snug
from memviz.model.progress import Progress
from memviz.sync.knowledge.origins import ORIGIN_LAYERS, OriginSpec, check_origins, specify

_LIST_HEIGHT = 220


class OriginsField(QWidget):
    def __init__(
        self, session: Session, saved: Sequence[OriginSpec], complain: Callable[[str], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._saved = saved
        self._complain = complain
        self._rows = Slot()
        self._list = Snug(column(self._rows))
        self._list.setMaximumHeight(_LIST_HEIGHT)
        self.location = QLineEdit(placeholderText="A folder, or a git URL")
        self.location.setAccessibleName("Folder or git URL")
        browse = button("Browse…", self._browse)
        self.name = QLineEdit(placeholderText="Name (optional)")
        self.name.setAccessibleName("Name of the origin")
        self.layer = QComboBox()
        self.layer.setAccessibleName("Whose records")
        for layer in ORIGIN_LAYERS:
            self.layer.addItem(f"{layer.capitalize()} records", layer)
        details = row(self.name, self.layer, button("Add", self.add_typed))
        self.setLayout(column(self._list, row(self.location, browse), details))
        self._show(saved)

    @property
    def added(self) -> list[OriginSpec]:
        return [spec for spec in self._specs if spec not in self._saved]

    @property
    def removed(self) -> list[OriginSpec]:
        return [spec for spec in self._saved if spec not in self._specs]

    def add_typed(self, then: Callable[[], None] = lambda: None) -> None:
        location, layer = self.location.text().strip(), self.layer.currentData()
        name, listed = self.name.text().strip() or None, self._specs
        checkout = self._session.memory.checkout

        def check(_: Progress) -> OriginSpec:
            spec = specify(checkout, location, layer, name)
            check_origins([*listed, spec])
            return spec

        def add(spec: OriginSpec) -> None:
            self.location.clear()
            self.name.clear()
            self._complain("")
            self._show([*self._specs, spec])
            then()

        if location:
            job = self._session.lookups.start(
                Job("Checking the origin", check, add, self._complain)
            )
            self.destroyed.connect(job.cancel)
        else:
            then()

    def _browse(self) -> None:
        choose_folder(self, "Choose a folder of records", self.location.setText)

    def _show(self, specs: Sequence[OriginSpec]) -> None:
        self._specs = list(dict.fromkeys(specs))
        self._rows.fill(self._specs, lambda: box(column(*map(self._row, self._specs), spacing=6)))
        self._list.setVisible(bool(specs))

    def _row(self, spec: OriginSpec) -> QWidget:
        others = [other for other in self._specs if other != spec]
        remove = remove_button(f"Remove {spec.key}", lambda: self._show(others))
        names = column(Elided(spec.key), Elided(spec.location, tone="dim", middle=True), spacing=2)
        return box(row(names, Badge(spec.layer), remove, margins=(10, 7)), "card")
