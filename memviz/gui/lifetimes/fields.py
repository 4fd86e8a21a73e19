"""The editor's row for an entry's kind, and for how long it lasts."""

from datetime import datetime

from PySide6.QtWidgets import QComboBox

from memviz.gui.dialogs.fields import CompletingField
from memviz.gui.lifetimes.wording import remaining
from memviz.model.entry import Entry, Lifetime
from memviz.model.kinds import KINDS
from memviz.model.lifetimes import conversation_of, lifetime_for, read_span

_SPANS = {"an hour": "1h", "8 hours": "8h", "24 hours": "1d", "a week": "1w", "30 days": "30d"}


class KindField(CompletingField):
    def __init__(self) -> None:
        super().__init__("Kind", "knowledge, skill, core…")
        self.setToolTip("Any word. A core entry is pinned in every briefing")
        self.offer(list(KINDS))

    @property
    def kind(self) -> str:
        return self.text().strip() or KINDS[0]

    def show_kind(self, kind: str) -> None:
        """The default is left out, so that the hint shows."""
        self.setText("" if kind == KINDS[0] else kind)


class LifetimeField(QComboBox):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Lifetime")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self._conversation, self._of_note = "", False
        self._offer("Persistent", "A note for {}")

    def show_entry(self, entry: Entry, now: datetime) -> None:
        """A persistent entry may be a teammate's too, so it is not offered an end."""
        self._conversation, self._of_note = conversation_of(entry), bool(entry.lifetime)
        self._offer(remaining(entry, now), "{} from now")
        self.setVisible(self._of_note)

    def lifetime(self, now: datetime, *, gone: bool) -> Lifetime | None:
        """None leaves it as it is. A note that is `gone` meanwhile comes back for a day."""
        span = self.currentData() or (gone and self._of_note and "1d")
        return lifetime_for(None, read_span(span), now, self._conversation) if span else None

    def _offer(self, unchanged: str, wording: str) -> None:
        self.clear()
        self.addItem(unchanged)
        for name, span in _SPANS.items():
            self.addItem(wording.format(name).capitalize(), span)
