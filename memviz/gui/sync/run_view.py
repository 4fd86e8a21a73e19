"""What one sync did, or would do, record by record."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QWidget

from memviz.gui.marks import Shape, mark_icon
from memviz.gui.parts import box, column, label, title, well
from memviz.gui.row_list import Row, RowList
from memviz.gui.session import Session
from memviz.gui.sync import wording
from memviz.gui.theme import theme
from memviz.gui.widgets import Slot, Snug
from memviz.model.states import Freshness, Standing
from memviz.model.text import count
from memviz.sync.knowledge.errors import Code
from memviz.sync.knowledge.run import Fate, Item, Run

_FEW_TROUBLES = 3
_MOST_TROUBLES = 200
_COLOURS = {
    Fate.ADDED: "fresh",
    Fate.UPDATED: "drifted",
    Fate.DELETED: "expired",
    Fate.KEPT: "stale",
    Fate.ASKED: "conflict",
}


class RunView(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._run: Run | None = None
        self._line, self._note = title(scale=1.08), label(tone="dim", wrap=True)
        self._troubles = Slot()
        self.list = RowList("Records")
        self._well = well(self.list)
        layout = column(column(self._line, self._note, spacing=3), self._troubles, spacing=10)
        layout.addWidget(self._well, 1)
        layout.addStretch()
        self.setLayout(layout)
        theme().changed.connect(self._fill)

    def say(self, line: str, note: str = "") -> None:
        self._run = None
        self._line.setText(line)
        self._note.setText(note)
        self._fill()

    def show_run(self, run: Run, note: str = "") -> None:
        unchanged = f"{count(run.unchanged, 'record')} unchanged." if run.unchanged else ""
        self._run = run
        self._line.setText(run.line)
        self._note.setText(f"{unchanged} {note}".strip())
        self._fill()

    def _fill(self) -> None:
        run = self._run
        items = sorted(run.items if run else (), key=lambda item: item.fate is not Fate.ASKED)
        self.list.fill([self._row(item, dry_run=bool(run and run.dry_run)) for item in items])
        self._well.setVisible(bool(items))
        if run and (troubles := _troubles(run)):
            self._troubles.fill(troubles, lambda: self._list_troubles(troubles, alone=not items))
        else:
            self._troubles.clear()

    def _list_troubles(self, troubles: list[tuple[str, str]], *, alone: bool) -> QWidget:
        lines = column(*(label(text, tone=tone, wrap=True) for text, tone in troubles))
        if len(troubles) <= _FEW_TROUBLES:
            return box(lines)
        area = Snug(lines)
        area.setAccessibleName("Troubles")
        area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        if not alone:
            area.setMaximumHeight(7 * self.fontMetrics().lineSpacing())
        return area

    def _row(self, item: Item, *, dry_run: bool) -> Row:
        served = self._session.find(item.entry)
        name = item.title or (served.entry.title if served else item.path.rpartition("/")[2])
        colour = getattr(theme().colours, _COLOURS[item.fate])
        shape = Shape.STRUCK if item.fate is Fate.DELETED else Shape.SQUARE
        mark = mark_icon(colour, Standing.CONFIRMED, Freshness.FRESH, shape)
        return Row(item.entry, name, wording.fate(item, dry_run=dry_run), mark)


def _troubles(run: Run) -> list[tuple[str, str]]:
    """Each with its tone."""
    troubles = [(wording.trouble(failure), "error") for failure in run.failures[:_MOST_TROUBLES]]
    if (more := len(run.failures) - _MOST_TROUBLES) > 0:
        troubles.append((f"And {more:,} more.", "error"))
    troubles += ((wording.skipped(one), "dim") for one in run.skipped[:_MOST_TROUBLES])
    if (more := len(run.skipped) - _MOST_TROUBLES) > 0:
        troubles.append((f"And {more:,} more skipped.", "dim"))
    notices = (notice for notice in run.notices if notice.code is not Code.CONFLICT_UNRESOLVED)
    return [*troubles, *((wording.trouble(notice), "dim") for notice in notices)]
