"""The card on show, with a button and a key for each verdict."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QWidget

from memviz.actions import details
from memviz.actions.memory import Memory, View
from memviz.gui.commands import MOST_SUGGESTIONS, Commands
from memviz.gui.inspector.sections import entry_rows
from memviz.gui.lifetimes.keeping import Keeping
from memviz.gui.lookup import Lookup
from memviz.gui.parts import box, column, label, make_action, restyle, row, title
from memviz.gui.review import card
from memviz.gui.session import Session
from memviz.gui.widgets import KeyButton, Slot, Snug
from memviz.model.text import count, count_entries
from memviz.recall.served import Served
from memviz.review.queue import Item

_AHEAD = 3
_MOST_LISTED = 40
_NARROW = 84
"""In characters. Below this, the claim goes above the evidence."""


class Desk(QFrame):
    def __init__(
        self, session: Session, commands: Commands, keeping: Keeping, later: QAction
    ) -> None:
        super().__init__()
        self._session = session
        self._commands = commands
        self._items: Sequence[Item] = ()
        self._places: Sequence[int] = ()
        self._evidence = Lookup(session, "Reading the evidence", _look_up, self)
        self._evidence.found.connect(self._show)
        commands.unsynced_changed.connect(self._show)

        self._enter = make_action(self, "", self._follow_lead, "Return", "Enter")
        self._enter.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        self._enter.setAutoRepeat(False)
        self._lead = KeyButton(self._enter, primary=True)
        self._confirm, self._correct = KeyButton(commands.confirm), KeyButton(commands.correct)
        self._plain = self._confirm, self._correct, KeyButton(commands.delete)
        self._keep = KeyButton(keeping.keep, "Keep")
        self._on_offers = self._keep, KeyButton(keeping.let_go, "Let go")
        self._verdicts = box(
            row(self._lead, *self._plain, *self._on_offers, None, KeyButton(later))
        )
        for button in self._verdicts.findChildren(KeyButton):
            # A click leaves the arrow keys with the queue.
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)

        self._counter, self._question = label(tone="dim"), title(scale=1.5)
        self._claim, self._doubt, self._below = Slot(), Slot(), Slot()
        self._pair = row(self._claim, self._doubt, spacing=16)
        for side in 0, 1:
            self._pair.setStretch(side, 1)
        self._scroll = Snug(column(self._pair, self._below, spacing=16))
        self.keys = [self._enter, *self._scroll.keys]
        head = column(self._counter, self._question, spacing=4)
        self.setLayout(
            column(head, self._scroll, self._verdicts, None, spacing=16, margins=(30, 24))
        )

    def show_cards(self, items: Sequence[Item], places: Sequence[int]) -> None:
        """Show those of the queue's `items` that are at `places`."""
        if [items[at].served.id for at in places] != [item.served.id for item in self._chosen]:
            self._scroll.verticalScrollBar().setValue(0)
        self._items, self._places = items, places
        first = places[0] if places else 0
        self._evidence.want(*(item.served.id for item in items[first : first + _AHEAD]))
        self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        narrow = self.width() < _NARROW * self.fontMetrics().averageCharWidth()
        direction = QBoxLayout.Direction
        self._pair.setDirection(direction.TopToBottom if narrow else direction.LeftToRight)

    @property
    def _chosen(self) -> list[Item]:
        return [self._items[at] for at in self._places]

    def _show(self) -> None:
        chosen = self._chosen
        if len(chosen) == 1:
            self._show_one(chosen[0])
        else:
            self._claim.clear()
            self._doubt.clear()
            self._show_several(chosen)
        suggested = min(sum(bool(s.suggestion) for s in self._commands.judged), MOST_SUGGESTIONS)
        disputed = len(chosen) == 1 and chosen[0].conflict is not None
        using = "Use suggestion" if len(chosen) == 1 else f"Use {count(suggested, 'suggestion')}"
        behind = len(chosen) == 1 and self._commands.wants_sync
        self._lead.setText("Resolve…" if disputed else "Sync" if behind else using)
        self._enter.setEnabled(disputed or behind or suggested > 0)
        self._lead.setVisible(self._enter.isEnabled())
        doubted = any(not item.served.freshness.holds for item in chosen)
        disproved = any(item.served.freshness.disproved for item in chosen)
        elsewhere = all(item.served.elsewhere for item in chosen)
        self._confirm.setText("Still true" if doubted else "Confirm")
        offers = [item.served.offered for item in chosen]
        for button in self._plain:
            button.setVisible(not (disputed or all(offers) or (behind and button is self._confirm)))
        for button in self._on_offers:
            button.setVisible(any(offers))
        restyle(self._keep, "primary", all(offers))
        restyle(self._confirm, "primary", not (disputed or disproved))
        restyle(self._correct, "primary", disproved and not (self._enter.isEnabled() or elsewhere))
        self._verdicts.setVisible(bool(chosen))

    def _show_one(self, item: Item) -> None:
        served, commands, entries = item.served, self._commands, self._session.view.reviewable
        evidence, suggestion = self._evidence.get(served.id), served.suggestion
        self._counter.setText(f"{self._places[0] + 1:,} of {len(self._items):,}")
        self._question.setText(card.question(item))
        self._claim.fill(item, lambda: card.claim_panel(item, entries, commands))
        self._doubt.fill(
            (item, evidence), lambda: card.doubt_panel(item, evidence, entries, commands)
        )
        if suggestion and not (item.conflict or commands.wants_sync):
            self._below.fill(item, lambda: card.suggestion_panel(served, suggestion))
        else:
            self._below.clear()

    def _show_several(self, chosen: Sequence[Item]) -> None:
        if chosen:
            self._counter.setText(f"{len(chosen):,} of {len(self._items):,}")
            offers = [item.served for item in chosen if item.served.offered]
            judged = self._commands.judged
            disputed = len(chosen) - len(judged) - len(offers)
            self._question.setText(f"One verdict for {count_entries(len(judged or offers))}")
            self._below.fill(chosen, lambda: self._summary(judged, offers, disputed))
            return
        if self._items:
            headline, hint = "", ""
        elif self._session.narrowing:
            headline, hint = "Nothing here matches", "Change the search, or clear a filter."
        else:
            headline = "Nothing to review"
            hint = (
                "An entry comes here when the code changes under it, when it conflicts with "
                "another or grows old, and when an agent speaks in your name."
            )
        self._counter.setText("")
        self._question.setText(headline)
        self._below.fill(hint, lambda: label(hint, tone="dim", wrap=True))

    def _summary(
        self, entries: Sequence[Served], offers: Sequence[Served], disputed: int
    ) -> QWidget:
        note = f"It leaves out {count(disputed, 'conflict')}, to be resolved one by one."
        notes = [label(note, tone="dim", wrap=True)] if disputed else []
        suggestions = (
            card.suggestion_panel(served, served.suggestion, named=True)
            for served in [one for one in entries if one.suggestion][:MOST_SUGGESTIONS]
            if served.suggestion
        )
        lists = (
            entry_rows(name, listed, _MOST_LISTED, self._commands)
            for name, listed in (("Selected", entries), ("Notes to keep or let go", offers))
            if listed
        )
        cards = (box(column(rows, margins=(18, 16)), "card") for rows in lists)
        return box(column(*notes, *cards, *suggestions, spacing=16))

    def _follow_lead(self) -> None:
        first, *others = self._chosen
        if first.conflict and not others:
            others_of_its = (conflict.id for conflict in first.served.conflicts)
            self._commands.open_conflict(*dict.fromkeys([first.conflict.id, *others_of_its]))
        elif self._commands.wants_sync:
            self._commands.sync_record.trigger()
        else:
            self._commands.use_suggestion.trigger()


def _look_up(memory: Memory, view: View, served: Served) -> card.Evidence:
    if served.freshness.disproved:
        return details.explanations(memory, view, served), ()
    return (), details.excerpts_of(memory, served.entry)
