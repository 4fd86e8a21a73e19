"""An entry's revisions, as a graph. Each opens to show what it changed, and can be restored."""

from collections.abc import Sequence

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QLayout, QWidget

from memviz.actions.details import Step, story
from memviz.gui.commands import Commands
from memviz.gui.inspector.lanes import Crossing, Gutter, lay_lanes
from memviz.gui.parts import Part, box, button, column, font, heading, label, row, tip
from memviz.gui.text_views import DiffView
from memviz.gui.widgets import Badge, Elided, RowButton, Slot
from memviz.model.roster import Signer
from memviz.model.signing import fingerprint
from memviz.model.text import shorten
from memviz.model.times import ago
from memviz.recall.served import Served

_AT_A_TIME = 12
_MOST_CONCURRENT = 3
_DISTRUSTED = Signer.UNKNOWN, Signer.REVOKED


class HistorySection(QWidget):
    opened = Signal(QWidget)

    def __init__(self, served: Served, steps: Sequence[Step], commands: Commands) -> None:
        super().__init__()
        self._served = served
        crossings = list(lay_lanes([step.revision for step in steps]))
        self._waiting = list(zip(steps, crossings, strict=True))
        self._lanes = max(crossing.width for crossing in crossings)
        self._alone = all(step.signer is Signer.DEVICE for step in steps)
        self._commands = commands
        self._rows = column(spacing=0)
        self._more = button("Show earlier", self._show_more, look="quiet")
        self.setLayout(column(heading("History"), self._rows, row(self._more, None), spacing=6))
        self._show_more()

    def _show_more(self) -> None:
        for step, crossing in self._waiting[:_AT_A_TIME]:
            self._add(step, crossing)
        del self._waiting[:_AT_A_TIME]
        self._more.setVisible(bool(self._waiting))

    def _add(self, step: Step, crossing: Crossing) -> None:
        opener, detail = _opener(step), Slot()
        opener.toggled.connect(lambda is_open: self._toggle(step, detail, is_open))
        remarks = [_remarks(step)] if step.concurrent or not self._alone else []
        gutter = Gutter(step.revision, crossing, self._lanes, opener.sizeHint().height() / 2)
        self._rows.addLayout(row(gutter, column(opener, *remarks, detail, spacing=0), spacing=0))

    def _toggle(self, step: Step, detail: Slot, is_open: bool) -> None:
        detail.fill(is_open, lambda: self._card(step))
        if is_open:
            # Its text takes a few turns of the event loop to find its height.
            QTimer.singleShot(50, detail, lambda: self.opened.emit(detail))

    def _card(self, step: Step) -> QWidget:
        parts: list[Part] = [DiffView(hunk.lines, prose=True) for hunk in step.hunks]
        notes = [*(step.changes or (() if step.hunks else ("The text did not change.",)))]
        notes += _concurrency(step)
        if step.signer is not Signer.DEVICE:
            key, name = fingerprint(step.revision.key), shorten(step.revision.actor.name, 60)
            notes.append(f"Key {key}. The name “{name}” is its own claim.")
        below: list[Part] = [label(note, tone="dim", wrap=True) for note in notes]
        if step.restorable:
            restore = button(
                "Restore this version",
                lambda: self._commands.restore_revision(self._served, step.revision.id),
            )
            below.append(row(restore, None))
        if below:
            parts.append(column(*below, spacing=6, margins=(10, 0)))
        return box(column(box(column(*parts, margins=(0, 8)), "card"), margins=(0, 4)))


def _opener(step: Step) -> RowButton:
    moment = step.revision.time
    opener = RowButton(step.story, suffix=ago(moment))
    opener.setCheckable(True)
    opener.setAccessibleName(f"{ago(moment)} {step.story}")
    opener.setAccessibleDescription(step.signature + ", concurrent" * bool(step.concurrent))
    when = f"{moment.astimezone():%A %d %B %Y, %H:%M}"
    opener.setToolTip(tip(f"{step.story}\n{when}\n{step.signature}"))
    return opener


def _remarks(step: Step) -> QLayout:
    signature = Elided(step.signature, tone="error" if step.signer in _DISTRUSTED else "dim")
    signature.setFont(font(0.9))
    line = row(signature, *([Badge("Concurrent")] if step.concurrent else []))
    line.setStretch(0, 1)
    line.setContentsMargins(5, 0, 5, 5)
    return line


def _concurrency(step: Step) -> list[str]:
    notes = [f"Concurrent with: {story(other)}." for other in step.concurrent[:_MOST_CONCURRENT]]
    more = len(step.concurrent) - _MOST_CONCURRENT
    return [*notes, f"And with {more:,} more."] if more > 0 else notes
