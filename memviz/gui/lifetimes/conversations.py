"""The page of live conversations: each with its notes, and the selected note in full."""

from collections.abc import Sequence

from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QListView, QWidget

from memviz.actions.conversations import Conversation
from memviz.gui.badges import PRIVATE
from memviz.gui.commands import Commands
from memviz.gui.lifetimes.keeping import Keeping
from memviz.gui.lifetimes.wording import kind_name, remaining
from memviz.gui.marks import served_icon
from memviz.gui.parts import box, column, heading, icon, label, rest, row, title
from memviz.gui.row_list import Row, RowList
from memviz.gui.session import Page, Session
from memviz.gui.text_views import MarkdownView
from memviz.gui.theme import theme
from memviz.gui.widgets import Badge, Elided, KeyButton, Slot, Snug
from memviz.model.entry import Layer
from memviz.model.text import count, summary
from memviz.model.times import ago
from memviz.recall.filters import parse_filter
from memviz.recall.served import Served

_MOST_READ = 20
_PLACES = {
    Layer.CONTEXTUAL: "It moves to the trash when its time is up.",
    Layer.EPHEMERAL: "It is in no file, and is lost when this window closes.",
}


class ConversationsPane(QFrame):
    menu_requested = Signal(QPoint)

    def __init__(self, session: Session, commands: Commands, keeping: Keeping) -> None:
        super().__init__()
        self.setObjectName("canvas")
        self._session = session
        self._commands = commands
        self._keeping = keeping
        self.list, self.notes = RowList("Conversations"), RowList("Notes")
        self.notes.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self._name, self._about = title(scale=1.5), Elided(tone="dim")
        self._empty, self._reading = Slot(), Slot()
        self._keep = KeyButton(keeping.keep, "Keep for good", primary=True)
        self._arrange()

        self.list.chosen.connect(self._fill)
        self.notes.chosen.connect(self._fill)
        self.notes.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.notes.customContextMenuRequested.connect(
            lambda position: self.menu_requested.emit(self.notes.mapToGlobal(position))
        )
        clock = session.clock
        for signal in clock.changed, clock.ticked, session.narrowed, session.page_changed:
            signal.connect(self._fill)
        theme().changed.connect(self._fill)

    def _arrange(self) -> None:
        top = row(heading("Newest first"), margins=(9, 6))
        self._left = box(column(top, self.list, spacing=0, margins=(8, 10)), "queue")
        self._left.setFixedWidth(36 * self.fontMetrics().averageCharWidth())
        head = row(
            column(self._name, self._about, spacing=2),
            KeyButton(self._keeping.end, "End conversation"),
            margins=(8, 0),
        )
        head.setStretch(0, 1)
        text = Snug(column(self._reading))
        self.addActions(text.keys)
        reader = box(column(text, margins=(18, 16)), "card")
        body = row(self.notes, column(reader, row(self._keep, None), None, spacing=14), spacing=14)
        for side in 0, 1:
            body.setStretch(side, 1)
        self._right = box(column(head, body, spacing=16, margins=(20, 20)))
        self.setLayout(row(self._left, self._right, self._empty, spacing=0))
        self.setFocusProxy(self.notes)

    def _fill(self) -> None:
        session = self._session
        if session.page is not Page.CONVERSATIONS:
            return
        passes, live = parse_filter(session.narrowing.words), session.clock.conversations
        # By their beginnings, so that they hold still while agents take turns.
        ordered = sorted(live, key=lambda one: (one.notes[0].entry.created, one.id), reverse=True)
        shown = {one.id: one for one in ordered if any(map(passes, one.notes))}
        self.list.fill([_conversation_row(one) for one in shown.values()])
        self.list.select(self.list.selection or list(shown)[:1])
        for part in self._left, self._right:
            part.setVisible(bool(shown))
        self._empty.fill(not shown and (bool(live),), lambda: _nothing(filtered=bool(live)))
        if shown:
            conversation = shown[self.list.selection[0]]
            self._show(conversation, list(filter(passes, conversation.notes)))
        else:
            self.notes.fill([])
            self._keeping.point_at(None, ())

    def _show(self, conversation: Conversation, notes: Sequence[Served]) -> None:
        self._name.setText(conversation.agent)
        self._about.setText(f"{conversation.id} · last note {ago(conversation.last_active)}")
        self.notes.fill([self._note_row(note) for note in notes])
        keys = set(self.notes.selection)
        chosen = [note for note in notes if note.id in keys]
        self._keeping.point_at(conversation, chosen)
        self._keep.setVisible(bool(chosen))
        self._reading.fill(([note.entry for note in chosen],), lambda: self._read(chosen))

    def _note_row(self, note: Served) -> Row:
        entry = note.entry
        ephemeral = entry.layer is Layer.EPHEMERAL
        parts = (
            *["Ephemeral"] * ephemeral,
            *[PRIVATE] * entry.private,
            remaining(entry, self._session.now),
            summary(entry.content).replace("`", ""),
        )
        mark = icon("ephemeral") if ephemeral else served_icon(note)
        return Row(note.id, entry.title, " · ".join(parts), mark)

    def _read(self, notes: Sequence[Served]) -> QWidget:
        if not notes:
            hint = "Only this conversation is told these notes. Select one to read it or keep it."
            return label(hint, tone="dim", wrap=True)
        parts = [self._in_full(note) for note in notes[:_MOST_READ]]
        return box(column(*parts, *rest(len(notes), _MOST_READ), spacing=22))

    def _in_full(self, note: Served) -> QWidget:
        entry = note.entry
        text = MarkdownView(entry.content)
        text.path_clicked.connect(self._commands.open_path)
        doubt = [] if note.freshness.holds else [Badge(note.freshness.label, note.freshness)]
        place = Elided(f"{kind_name(entry.kind)} · {entry.topic}", tone="dim")
        state = row(Badge(entry.layer.capitalize()), *doubt, place, None, spacing=6)
        remarks = (label(t, tone="dim", wrap=True) for t in (note.note, _PLACES[entry.layer]) if t)
        return box(column(title(entry.title, 1.15), state, text, *remarks))


def _conversation_row(conversation: Conversation) -> Row:
    detail = f"{count(len(conversation.notes), 'note')} · {ago(conversation.last_active)}"
    return Row(conversation.id, conversation.agent, detail, icon("conversations"))


def _nothing(*, filtered: bool) -> QWidget:
    headline, hint = "No note matches", "Change the search, or clear it."
    if not filtered:
        headline = "No conversation is going on"
        hint = (
            "One shows here while an agent keeps notes in it. Its ephemeral notes show only if "
            "the agent uses this window's endpoint."
        )
    parts = title(headline, 1.5), label(hint, tone="dim", wrap=True)
    return box(column(*parts, None, spacing=12, margins=(30, 24)))
