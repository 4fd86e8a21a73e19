"""Running a person's actions as jobs, and taking them back."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice

from PySide6.QtCore import QObject, Signal

from memviz.actions.memory import Memory
from memviz.actions.privacy import set_privacy
from memviz.actions.purge import purge_entries, purged_entries
from memviz.actions.undo import Overtaken, revert
from memviz.gui.jobs import Job, right_of_way
from memviz.gui.session import Page, Session
from memviz.gui.snapshot import Snapshot
from memviz.model.entry import Entry, EntryId
from memviz.model.progress import Progress
from memviz.model.revision import Action
from memviz.model.secrets import redact
from memviz.model.text import count_entries, shorten
from memviz.recall.served import Served
from memviz.store.batch import Change


@dataclass(frozen=True, slots=True)
class Deed:
    """How an action is spoken of: “Confirm”, “Confirmed”, and to what."""

    verb: str
    done: str
    subject: str

    def __str__(self) -> str:
        return f"{self.verb} {self.subject}"


@dataclass(frozen=True, slots=True)
class WindowStep:
    """It left the store as it was. Both functions run on the GUI thread."""

    back: Callable[[], object]
    again: Callable[[], object]


Stack = list[tuple[Deed, Change | WindowStep]]


def name_of(entries: Sequence[Served]) -> str:
    return quoted(entries[0].entry.title) if len(entries) == 1 else count_entries(len(entries))


def quoted(title: str) -> str:
    return f"“{shorten(redact(title), 40)}”"


class Edits(QObject):
    """The stacks change only inside jobs, so an Undo pressed early waits for what it undoes."""

    performed = Signal(str)
    """What was done, in words. It can be undone."""
    changed = Signal(object, object)
    """The `Deed` just performed, and its `Change`."""
    reverted = Signal(str)
    purging = Signal()
    purged = Signal(str)

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._done: Stack = []
        self._undone: Stack = []
        self._unshown: list[tuple[list[Change], Callable[[Change], None]]] = []
        self._showing: Job[Snapshot] | None = None
        self._pointed_at: tuple[EntryId, ...] = ()
        session.opened.connect(self._forget)
        session.updated.connect(self._forget_purged)

    @property
    def undoable(self) -> Deed | None:
        return next((deed for deed, _ in self._done[-1:]), None)

    @property
    def redoable(self) -> Deed | None:
        return next((deed for deed, _ in self._undone[-1:]), None)

    def perform(
        self,
        deed: Deed,
        work: Callable[[Memory], Change],
        *,
        then: Callable[[Change], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        """Do `work` in the worker. `then` runs once the window shows the result."""
        self.perform_with_progress(deed, lambda memory, _: work(memory), then=then, failed=failed)

    def perform_with_progress(
        self,
        deed: Deed,
        work: Callable[[Memory, Progress], Change],
        *,
        then: Callable[[Change], object] | None = None,
        failed: Callable[[str], object] | None = None,
    ) -> None:
        memory, done, undone = self._session.memory, self._done, self._undone

        def write(progress: Progress) -> Change:
            change = work(memory, progress)
            if change.revisions:
                done.append((deed, change))
                undone.clear()
            return change

        def written(change: Change) -> None:
            if change.revisions:
                evicted = sum(revision.action == Action.EVICT for revision in change.revisions)
                room = f". {count_entries(evicted)} moved to the trash to make room" * bool(evicted)
                self.performed.emit(f"{deed.done} {deed.subject}{room}")
                self.changed.emit(deed, change)
            if then:
                then(change)

        self._write(str(deed), write, written, failed)

    def note(self, deed: Deed, step: WindowStep) -> None:
        """Let Undo take back what the window has just done, in its turn among the writes."""
        done, undone = self._done, self._undone

        def push(_: Progress) -> None:
            done.append((deed, step))
            undone.clear()

        def pushed(_: None) -> None:
            self.performed.emit(f"{deed.done} {deed.subject}")

        self._session.jobs.start(Job(str(deed), push, pushed, cancellable=False))

    def purge(self, entries: Sequence[EntryId]) -> None:
        memory = self._session.memory

        def write(_: Progress) -> Change:
            purge_entries(memory, entries)
            return Change()

        self.purging.emit()
        told = f"Purged {count_entries(len(entries))}"
        self._write("Purge", write, lambda _: self.purged.emit(told), None)

    def set_privacy(self, entry: Entry, then: Callable[[EntryId], object]) -> None:
        """Make it what it is not. `then` gets its new id."""
        memory, private, made = self._session.memory, not entry.private, list[EntryId]()

        def write(_: Progress) -> Change:
            made.append(set_privacy(memory, entry.id, private=private).entry.id)
            return Change()

        def written(_: Change) -> None:
            self.purged.emit(f"Made {quoted(entry.title)} {'private' if private else 'ordinary'}")
            then(made[0])

        # To all that holds the old id, this is a purge.
        self.purging.emit()
        self._write("Make private" if private else "Make ordinary", write, written, None)

    def undo(self) -> None:
        self._revert(self._done, self._undone, Action.UNDO)

    def redo(self) -> None:
        self._revert(self._undone, self._done, Action.REDO)

    def _revert(self, source: Stack, target: Stack, action: Action) -> None:
        memory, reverted = self._session.memory, Stack()
        self._pointed_at = self._session.selection

        def write(_: Progress) -> Change:
            if not source:
                return Change()
            deed, step = source[-1]
            if isinstance(step, WindowStep):
                target.append((deed, WindowStep(step.again, step.back)))
                reverted.append(source.pop())
                return Change()
            try:
                change = revert(memory, step, action)
            except Overtaken:
                # It can never be taken back now, and must not block the ones before it.
                source.pop()
                raise
            target.append((deed, change))
            reverted.append(source.pop())
            return change

        def written(change: Change) -> None:
            for deed, step in reverted:
                verb = "Undone" if action is Action.UNDO else "Redone"
                self.reverted.emit(f"{verb}: {deed}")
                if isinstance(step, WindowStep):
                    step.back()
                else:
                    self._point_at(change)

        self._write(action.capitalize(), write, written, None)

    def _point_at(self, change: Change) -> None:
        """Select what was taken back, unless the user has moved on in the meantime."""
        session = self._session
        if session.page is Page.REVIEW:
            # Here the next key is a verdict, which must not meet a selection that nobody made.
            entries = list(islice(filter(change.after.__contains__, session.cards), 1))
        else:
            entries = list(change.after)
        if set(session.selection) <= set(self._pointed_at) or not self._pointed_at:
            session.select(entries)
            self._pointed_at = session.selection

    def _write(
        self,
        title: str,
        write: Callable[[Progress], Change],
        written: Callable[[Change], None],
        failed: Callable[[str], object] | None,
    ) -> None:
        session, changes = self._session, list[Change]()
        right_of_way.claim()
        session.jobs.start(Job(title, write, changes.append, failed, cancellable=False))
        self._unshown.append((changes, written))
        if self._showing:
            # Keys can come faster than views, and one view after the last write serves them all.
            self._showing.abandon()
        self._showing = session.reload("Updating", self._shown, cancellable=False)

    def _shown(self) -> None:
        unshown, self._unshown = self._unshown, []
        for changes, written in unshown:
            for change in changes:
                written(change)

    def _forget_purged(self) -> None:
        """A step holds its entries' text, so it goes when any process purges one of them."""
        session, stacks = self._session, (self._done, self._undone)
        named = {entry for stack in stacks for _, step in stack.copy() for entry in _held(step)}
        gone = filterfalse(session.entries.keys().__contains__, named)
        if not session.ready or all(entry in session.trash for entry in gone):
            return
        memory = session.memory

        def drop() -> None:
            purged = purged_entries(memory)
            for stack in stacks:
                stack[:] = [one for one in stack if purged.isdisjoint(_held(one[1]))]

        session.jobs.start(Job("Updating", lambda _: drop(), cancellable=False))

    def _forget(self) -> None:
        self._done, self._undone, self._unshown = [], [], []


def _held(step: Change | WindowStep) -> Iterable[EntryId]:
    """The entries whose text it holds."""
    return step.after if isinstance(step, Change) else ()
