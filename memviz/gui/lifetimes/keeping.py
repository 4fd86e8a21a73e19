"""What a person does with notes, each action with its label and key."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from memviz.actions.conversations import Conversation, dismiss_offers, end_conversation, promote
from memviz.gui.commands import Commands
from memviz.gui.dialogs.question import Question
from memviz.gui.edits import Deed, name_of
from memviz.gui.facets import Group
from memviz.gui.lifetimes.consolidating import ConsolidateDialog
from memviz.gui.parts import make_action
from memviz.gui.session import Page, Session
from memviz.model.entry import Layer
from memviz.model.kinds import EPISODES
from memviz.model.text import count, shorten
from memviz.recall.served import Served
from memviz.store.batch import Change


class Keeping(QObject):
    told = Signal(str)

    def __init__(self, session: Session, commands: Commands, window: QWidget) -> None:
        super().__init__(window)
        self._session = session
        self._commands = commands
        self._window = window
        self._conversation: Conversation | None = None
        self._pointed_at: Sequence[Served] = ()
        self.keep = make_action(
            self,
            "&Keep for Good",
            self._keep,
            "K",
            picture="keep",
            tip="Promote it to a persistent entry, confirmed by you",
        )
        self.let_go = make_action(
            self, "Let &Go", self._let_go, "G", tip="Leave it in the trash, and stop offering it"
        )
        self.end = make_action(self, "&End Conversation", self._end, tip="End all its notes now")
        self.consolidate = make_action(
            self,
            "Consolidate &Notes…",
            lambda: ConsolidateDialog(session, commands.edits, window).open(),
        )
        self.for_selection = self.keep, self.let_go
        for action in self.for_selection:
            action.setAutoRepeat(False)
        session.selection_changed.connect(self._enable)
        session.page_changed.connect(self._enable)
        for signal in session.opened, session.updated, session.clock.changed:
            signal.connect(self._offer)
        self._offer()
        self._enable()

    @property
    def notes(self) -> list[Served]:
        """The notes among whatever is selected."""
        if self._session.page is Page.CONVERSATIONS:
            return list(self._pointed_at)
        return [served for served in self._session.selected if _can_keep(served, self._session)]

    def point_at(self, conversation: Conversation | None, notes: Sequence[Served]) -> None:
        """The conversations' page selects for itself, since ephemeral notes are in no view."""
        self._conversation, self._pointed_at = conversation, notes
        self._enable()

    def _offer(self) -> None:
        """The menus of someone who has no notes say nothing of them."""
        session = self._session
        trashed = [served.entry for served in session.trash.values()]
        noted = (session.ready and bool(session.view.next_end)) or any(e.lifetime for e in trashed)
        kinds = session.census.values(Group.KIND) | {entry.kind for entry in trashed}
        talking = bool(session.clock.conversations)
        for action in self.for_selection:
            action.setVisible(noted or talking)
        self.end.setVisible(talking)
        self.consolidate.setVisible(noted or not kinds.isdisjoint(EPISODES))

    def _enable(self) -> None:
        notes = self.notes
        self.keep.setEnabled(bool(notes))
        self.let_go.setEnabled(any(note.offered for note in notes))
        self.end.setEnabled(self._session.page is Page.CONVERSATIONS and bool(self._conversation))
        self.consolidate.setEnabled(self._session.ready and self._session.view.exists)

    def _keep(self) -> None:
        notes = self.notes
        seen = {note.id: note.entry for note in notes}
        self._commands.edits.perform(
            Deed("Keep", "Kept", name_of(notes)), lambda memory: promote(memory, seen, seen=seen)
        )
        if self._session.page in (Page.REVIEW, Page.TRASH):
            self._commands.move_on(notes)

    def _let_go(self) -> None:
        offers = [note for note in self.notes if note.offered]
        self._commands.edits.perform(
            Deed("Let go", "Let go", f"of {name_of(offers)}"),
            lambda memory: dismiss_offers(memory, [note.id for note in offers]),
        )
        if self._session.page is Page.REVIEW:
            self._commands.move_on(offers)

    def _end(self) -> None:
        conversation = self._conversation
        assert conversation, "the action is enabled only for one"
        deed = Deed("End", "Ended", f"the conversation of {shorten(conversation.agent, 40)}")

        def ended(change: Change) -> None:
            if not change.revisions:
                self.told.emit(f"{deed.done} {deed.subject}")

        def end() -> None:
            self._commands.edits.perform(
                deed,
                lambda memory: end_conversation(memory, memory.person(), conversation.id),
                then=ended,
            )

        if not (lost := sum(note.entry.layer is Layer.EPHEMERAL for note in conversation.notes)):
            end()
            return
        effect = (
            f"This drops {count(lost, 'ephemeral note')}, which Undo cannot bring back. "
            "Keep what you want first. Contextual notes move to the trash."
        )
        Question("End this conversation?", self._window, effect, verb="End").ask(end)


def _can_keep(served: Served, session: Session) -> bool:
    """A note's other cards in Review are conflicts, which take no such verdict."""
    readable = bool(served.entry.lifetime) and not served.record.locked
    return readable and (served.offered or session.page is not Page.REVIEW)
