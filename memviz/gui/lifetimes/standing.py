"""The inspector's line for a note or a core entry. Other entries have none."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from memviz.gui.lifetimes.keeping import Keeping
from memviz.gui.lifetimes.wording import lifetime_pills
from memviz.gui.parts import Part, box, column, label, row
from memviz.gui.session import Session
from memviz.gui.widgets import Badge, KeyButton, Slot
from memviz.model.kinds import is_core
from memviz.model.lifetimes import conversation_of
from memviz.model.text import count
from memviz.recall.served import Served


class LifetimeLine(Slot):
    def __init__(self, session: Session, keeping: Keeping) -> None:
        super().__init__()
        self._session = session
        self._keeping = keeping
        self._pills: Slot | None = None
        for signal in session.selection_changed, session.page_changed, session.clock.ticked:
            signal.connect(self._update)

    def _update(self) -> None:
        session = self._session
        selected = session.selected if session.page.inspected else []
        notes = [served for served in selected if served.entry.lifetime]
        text = _explanation(selected, notes, session.ready and session.view.private_for_agents)
        if not text:
            self.clear()
            return
        self.fill((text, bool(notes)), lambda: self._build(text, keepable=bool(notes)))
        # Apart from the rest, so that a tick does not take the button from under a click.
        assert self._pills
        pills = lifetime_pills(selected[0], session.now) if len(selected) == 1 else []
        self._pills.fill(pills, lambda: box(row(*(Badge(*pill) for pill in pills), spacing=6)))

    def _build(self, text: str, *, keepable: bool) -> QWidget:
        self._pills = Slot()
        words = label(text, tone="dim", wrap=True)
        parts: list[Part]
        if keepable:
            parts = [row(self._pills, None, KeyButton(self._keeping.keep, "Keep for good")), words]
        else:
            parts = [line := row(self._pills, words)]
            line.setStretch(1, 1)
        return box(column(*parts, spacing=6, margins=(12, 10)), "well")


def _explanation(
    selected: Sequence[Served], notes: Sequence[Served], private_for_agents: bool
) -> str:
    if len(selected) != 1:
        return f"The selection has {count(len(notes), 'note')}." if notes else ""
    served = selected[0]
    if served.record.deleted:
        return "A note. Restore brings it back, but only for a time." if notes else ""
    hidden = served.entry.private and not private_for_agents
    if notes:
        whom = "Only its own conversation" if conversation_of(served.entry) else "Every agent"
        whom = "No agent" if hidden else whom
        return f"{whom} is told this note. It moves to the trash when its time is up."
    if served.pinned and hidden:
        return "A core entry, but in no briefing while it is private."
    if served.pinned:
        return "A core entry. It opens every briefing, and only a person changes it."
    if is_core(served.entry):
        return "It is called core, but is not pinned until you correct it."
    return ""
