"""An entry as it was on the day of the replay. It is only to be read."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame, QWidget

from memviz.gui.badges import private_badge
from memviz.gui.flow import Flow
from memviz.gui.parts import Part, box, button, column, label, row, title
from memviz.gui.session import Session
from memviz.gui.text_views import MarkdownView
from memviz.gui.widgets import Badge, Elided, Slot, Snug
from memviz.model.entry import EntryId
from memviz.recall.served import Served, trust_of


class Then(QFrame):
    def __init__(self, session: Session, show_today: Callable[[str], None]) -> None:
        super().__init__()
        self._session = session
        self._show_today = show_today
        self._slot = Slot()
        self._hint = label(
            "Select an entry to read what it said on this day.", tone="dim", wrap=True
        )
        area = Snug(column(self._hint, self._slot))
        self.addActions(area.keys)
        self.setSizePolicy(area.sizePolicy())
        area.setAccessibleName("The entry on that day")
        self.setLayout(column(area))

    def show_entry(self, entry: EntryId, entries: Mapping[EntryId, Served]) -> None:
        then, now = entries.get(entry), self._session.find(entry)
        self._slot.fill((entry, then, now), partial(self._build, then, now))
        self._hint.hide()

    def clear(self) -> None:
        self._slot.clear()
        self._hint.show()

    def _build(self, then: Served | None, now: Served | None) -> QWidget:
        parts: list[Part] = []
        if then:
            entry = then.entry
            marks = [Badge(then.freshness.label, then.freshness), Badge(trust_of(then).label)]
            parts += [
                title(entry.title, 1.15),
                label(entry.topic, tone="dim", wrap=True),
                Flow(*marks, *([private_badge()] if entry.private else [])),
                MarkdownView(entry.content),
                *(Elided(path, tone="dim", middle=True) for path in entry.paths),
            ]
        else:
            parts += [title(now.entry.title, 1.15)] if now else []
            parts.append(label("It was not in the memory.", tone="dim", wrap=True))
        if now:
            state = "in the trash" if now.record.deleted else now.freshness.label.lower()
            changed = ", with other words" if then and then.entry.text != now.entry.text else ""
            parts.append(label(f"Today it is {state}{changed}.", wrap=True))
            parts.append(row(button("Show it today", partial(self._show_today, now.id)), None))
        return box(column(*parts, spacing=10, margins=(12, 12)), "card")
