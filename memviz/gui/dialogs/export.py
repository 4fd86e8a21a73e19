"""Exporting: a format, a place, and what would be written there."""

from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QGridLayout,
    QLineEdit,
    QRadioButton,
    QWidget,
)

from memviz.actions.exporting import Export, plan_export, write_export
from memviz.exchange.exporting.formats import Format
from memviz.gui.dialogs.base import Dialog, Form
from memviz.gui.dialogs.files import choose_target
from memviz.gui.graph.pane import GraphPane
from memviz.gui.graph.picture import Scene, arrange, draw
from memviz.gui.graph.places import Place
from memviz.gui.jobs import Job
from memviz.gui.parts import LEFT, box, button, column, label, make_action, row
from memviz.gui.session import Session
from memviz.gui.text_views import DiffView
from memviz.gui.widgets import Caution, Slot, Snug
from memviz.model.progress import Progress
from memviz.model.text import count_entries

_TYPING_MS = 250
_MOST_LINES = 400


def export_action(session: Session, window: QWidget, graph_pane: GraphPane) -> QAction:
    action = make_action(
        window,
        "&Export…",
        lambda: ExportDialog(session, graph_pane, window).open(),
        tip="Save the memory in another format, or the graph as a picture",
    )

    def follow() -> None:
        action.setEnabled(bool(session.entries))

    session.updated.connect(follow)
    follow()
    return action


class ExportDialog(Dialog):
    def __init__(self, session: Session, graph_pane: GraphPane, parent: QWidget) -> None:
        super().__init__("Export", parent, width=84)
        self._session, self._pane = session, graph_pane
        self._format = Format.PORTABLE
        self._plan: tuple[Export, Scene | None] | None = None
        self._failure = ""
        """Why the last write failed, to be shown with the next plan."""
        self._typing = QTimer(self, singleShot=True, interval=_TYPING_MS)

        self.path = QLineEdit(self._format.usual_name)
        self.path.setToolTip("From the top of the repository, unless it is absolute")
        self.personal = QCheckBox("Include &personal entries")
        self.filtered = QCheckBox("Only what the current &filter shows")
        self.filtered.setEnabled(bool(session.narrowing))
        self.filtered.setChecked(bool(session.narrowing))
        self.summary = label(tone="dim", wrap=True, selectable=True)
        self._warning = Caution()
        self._changes = Slot()
        self._preview = Snug(column(self._changes))
        self._preview.setMaximumHeight(14 * self.fontMetrics().lineSpacing())
        self._export = button("Export", self._write, look="primary")
        self._cancel = button("Cancel", self.reject)

        form = Form()
        form.add("Save &to", self.path, button("Choose…", self._browse))
        self._choices = box(
            column(
                self._formats(),
                form,
                row(self.personal, self.filtered, None, spacing=20),
                spacing=14,
            )
        )
        self.arrange(
            self._choices,
            self.summary,
            self._warning,
            self._preview,
            buttons=row(None, self._cancel, self._export),
        )
        self.fit_height()
        self._typing.timeout.connect(self._replan)
        self.path.textEdited.connect(self._wait_for_typing)
        self.personal.toggled.connect(self._replan)
        self.filtered.toggled.connect(self._replan)
        session.updated.connect(self._follow_memory)
        self.finished.connect(self._typing.stop)
        self._replan()

    def _formats(self) -> QGridLayout:
        grid, group = QGridLayout(), QButtonGroup(self)
        grid.setHorizontalSpacing(18)
        grid.setVerticalSpacing(5)
        grid.setColumnStretch(1, 1)
        for number, format in enumerate(Format):
            choice = QRadioButton(format.label)
            choice.setAccessibleDescription(format.purpose)
            choice.setChecked(format is self._format)
            group.addButton(choice, number)
            grid.addWidget(choice, number, 0, LEFT)
            grid.addWidget(label(format.purpose, tone="dim"), number, 1)
        group.idClicked.connect(self._choose)
        return grid

    def _choose(self, number: int) -> None:
        if (format := list(Format)[number]) is not self._format:
            self._format = format
            folder = Path() if format is Format.RULES else Path(self.path.text()).parent
            self.path.setText(str(folder / format.usual_name))
            self._replan()

    def _browse(self) -> None:
        def take(path: str) -> None:
            self.path.setText(path)
            self._replan()

        # This dialog says what would be replaced, which for rules is only their block.
        start = str(self._session.folder / self.path.text())
        choose_target(self, "Export to", take, start, warn=False)

    def _forget(self) -> None:
        self._typing.stop()
        self.stop_fetching()
        self._plan = None
        self._export.setEnabled(False)

    def _wait_for_typing(self) -> None:
        self._forget()
        self._typing.start()

    def _follow_memory(self) -> None:
        if self._choices.isEnabled() and not self.closed:
            self._replan()

    def _replan(self) -> None:
        self._forget()
        session, format, path = self._session, self._format, self.path.text().strip()
        if not (path and session.ready):
            self._refuse("Say where to save it.")
            return
        memory, view, personal = session.memory, session.view, self.personal.isChecked()
        only = set(session.matches) if self.filtered.isChecked() else None
        graph = self._pane.canvas.graph
        points, links = (
            zip(graph.diagram.ids, graph.diagram.points.tolist(), strict=True),
            graph.links,
        )
        places = {entry: Place(point.real, point.imag, False) for entry, point in points}

        def work(progress: Progress) -> tuple[Export, Scene | None]:
            plan = plan_export(
                memory, view, format, Path(path), personal=personal, only=only, progress=progress
            )
            return plan, arrange(plan, places, links, progress) if format.is_picture else None

        self.fetch(session.lookups, Job("Preparing the export", work, self._show, self._refuse))

    def _show(self, result: tuple[Export, Scene | None]) -> None:
        self._plan, plan = result, result[0]
        lines = [line for hunk in plan.changes for line in hunk.lines]
        notes = [f"{count_entries(len(plan.entries))}.", plan.omissions]
        if plan.format is Format.RULES and not lines:
            notes.append("The file is up to date.")
        elif len(lines) > _MOST_LINES:
            notes.append(f"The first {_MOST_LINES} of {len(lines):,} lines are shown.")
        self.complain(self._failure)
        self._failure = ""
        self.summary.setText(" ".join(filter(None, notes)))
        self._warning.say(plan.obstacle or "")
        self._changes.fill(lines, lambda: DiffView(lines[:_MOST_LINES], prose=True))
        self._preview.setVisible(bool(lines))
        self._export.setText("Replace" if plan.obstacle else "Export")
        # Return must not be enough to destroy something.
        self._export.setDefault(not plan.obstacle)
        self._export.setEnabled(True)

    def _refuse(self, reason: str) -> None:
        self.summary.clear()
        self._warning.hide()
        self._preview.hide()
        self.complain(reason)

    def _write(self) -> None:
        assert self._plan, "the button is enabled only with a plan"
        plan, scene = self._plan
        export = draw(plan, scene) if scene else plan
        self.writing = True
        self._forget()
        self._choices.setEnabled(False)
        self._session.jobs.start(
            Job(
                "Exporting",
                lambda _: write_export(export, force=bool(plan.obstacle)),
                lambda _: self._written(plan),
                self._failed,
                cancellable=False,
            )
        )

    def _written(self, plan: Export) -> None:
        self.writing = False
        self.headline.setText(f"Exported {count_entries(len(plan.entries))}")
        self.summary.setText(f"Saved to {plan.path}\n{plan.omissions}".strip())
        for part in self._choices, self._warning, self._preview, self._export:
            part.hide()
        self._cancel.setText("Close")
        self._cancel.setDefault(True)
        self._cancel.setFocus()

    def _failed(self, reason: str) -> None:
        self.writing = False
        self._choices.setEnabled(True)
        self._failure = reason
        self._replan()
