"""What was found, as rows to tick."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import PurePath

from PySide6.QtWidgets import QCheckBox, QFrame, QWidget

from memviz.actions.first_run import Kind, Offer
from memviz.exchange.note import Skipped
from memviz.gui.dialogs.base import Dialog
from memviz.gui.parts import box, button, column, font, label, rest, row, scrolling, tip
from memviz.gui.widgets import Badge, Elided
from memviz.model.text import count, count_entries

_NAMES = {
    Kind.INSTRUCTIONS: "Instruction files",
    Kind.MEMORY: "Other tools' memory",
    Kind.PERSONAL: "Your own notes on this project",
    Kind.CHOSEN: "What you chose",
    Kind.RECORDS: "Decision records",
    Kind.REPOSITORY: "The repository itself",
}
_MOST_NAMED = 3
_MOST_LISTED = 200
_MOST_IN_TIP = 25
_INDENT = 23


class Ticks:
    """Kept apart from the rows, which are built again whenever more is found."""

    def __init__(self) -> None:
        self._changed: dict[Kind, bool] = {}

    def __contains__(self, kind: Kind) -> bool:
        return self._changed.get(kind, kind is not Kind.PERSONAL)

    def reset(self) -> None:
        self._changed.clear()

    def set(self, kind: Kind, ticked: bool) -> None:
        self._changed[kind] = ticked


class Picker(QFrame):
    def __init__(
        self, offers: Sequence[Offer], ticks: Ticks, changed: Callable[[], object], records: int = 0
    ) -> None:
        """`records` is how many decision records wait, where those are among the offers."""
        super().__init__()
        self._ticks, self._changed, self._records = ticks, changed, records
        self.setLayout(column(*map(self._row, offers), spacing=0))

    def _row(self, offer: Offer) -> QWidget:
        tick = QCheckBox(_NAMES[offer.kind])
        tick.setFont(font(bold=True))
        tick.setChecked(offer.kind in self._ticks)
        tick.toggled.connect(partial(self._tick, offer.kind))
        about = Elided(self._about(offer), tone="dim")
        about.setContentsMargins(_INDENT, 0, 0, 0)
        tick.setAccessibleDescription(about.text())
        beside: list[QWidget] = []
        if preview := offer.preview:
            files = [f"{path}: {count_entries(n)}" for path, n in preview.by_file.items() if path]
            about.setToolTip(tip("\n".join(files[:_MOST_IN_TIP])) if files else "")
            if skipped := (*offer.refused, *preview.skipped):
                show = partial(show_skipped, skipped, self)
                beside.append(button(f"{len(skipped):,} skipped", show, look="quiet"))
        name = row(tick, *([Badge("Personal")] if offer.kind is Kind.PERSONAL else []), None)
        line = row(
            column(name, about, spacing=2), *beside, label(self._size(offer)), margins=(16, 10)
        )
        line.setStretch(0, 1)
        return box(line, "offer")

    def _about(self, offer: Offer) -> str:
        if offer.kind is Kind.REPOSITORY:
            return "Its README, manifests, layout, commands and history"
        if offer.kind is Kind.RECORDS:
            return "A pointer to each, so that agents find and follow them"
        paths = [PurePath(found.path) for found in offer.found]
        names = [path.name if path.is_absolute() else path.as_posix() for path in paths]
        more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
        return ", ".join(names[:_MOST_NAMED]) + more or "The files that were imported are gone"

    def _size(self, offer: Offer) -> str:
        if not (preview := offer.preview):
            return count(self._records, "record")
        counts = (
            (preview.added, "new"),
            (preview.updated, "changed"),
            (preview.deleted, "removed"),
            (preview.proposed, "to ask about"),
        )
        if not (preview.unchanged or any(n for n, _ in counts[1:])):
            return count_entries(preview.added)
        return ", ".join(f"{n:,} {word}" for n, word in counts if n) or "Up to date"

    def _tick(self, kind: Kind, ticked: bool) -> None:
        self._ticks.set(kind, ticked)
        self._changed()


def show_skipped(skipped: Sequence[Skipped], near: QWidget) -> None:
    dialog = Dialog(f"{len(skipped):,} skipped", near.window(), width=84)
    rows = [
        box(column(label(one.path, wrap=True), label(one.reason, tone="dim", wrap=True), spacing=2))
        for one in skipped[:_MOST_LISTED]
    ]
    dialog.arrange(scrolling(*rows, *rest(len(skipped), _MOST_LISTED)), buttons=dialog.close_or())
    dialog.open()
