"""What an import found wrong. It stays until the user has acted on it."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from memviz.actions.first_run import Outcome
from memviz.gui.banners import strip
from memviz.gui.commands import Commands
from memviz.gui.edits import Deed
from memviz.gui.facets import Narrowing
from memviz.gui.importing.control import Importing
from memviz.gui.importing.picker import show_skipped
from memviz.gui.parts import button
from memviz.gui.session import Page, Session
from memviz.gui.widgets import Slot
from memviz.model.states import Freshness
from memviz.model.text import count_entries
from memviz.recall.served import Served


class ImportBanner(Slot):
    def __init__(self, session: Session, commands: Commands, importing: Importing) -> None:
        super().__init__()
        self._session = session
        self._commands = commands
        self._result: tuple[Outcome, Deed] | None = None
        importing.arrived.connect(self._announce)
        # An unpinning changes what Undo takes back, and leaves the memory as it is.
        for signal in session.updated, commands.edits.performed, commands.edits.reverted:
            signal.connect(self._update)
        session.page_changed.connect(self._follow_page)

    def _announce(self, outcome: Outcome, deed: Deed) -> None:
        self._result = outcome, deed
        self._update()

    def _dismiss(self) -> None:
        self._result = None
        self.clear()

    def _follow_page(self) -> None:
        if self._session.page is Page.REVIEW:
            self._dismiss()

    def _entries(self) -> list[Served]:
        brought = self._result[0].entries if self._result else ()
        return [served for served in self._session.entries.values() if served.id in brought]

    def _update(self) -> None:
        if not (self._result and (entries := self._entries())):
            self._dismiss()
            return
        outcome, deed = self._result
        text, undoable = _verdict(entries), self._commands.edits.undoable is deed
        wrong = any(served.freshness.disproved for served in entries)

        def build() -> QWidget:
            skipped = outcome.skipped
            buttons = [button("Review", self._review, look="primary")] if wrong else []
            if skipped:
                name = f"{len(skipped):,} skipped"
                buttons.append(button(name, lambda: show_skipped(skipped, self)))
            if undoable:
                buttons.append(button("Undo the import", self._commands.undo.trigger))
            banner = strip(text, *buttons, button("Dismiss", self._dismiss))
            banner.setProperty("calm", not wrong)
            return banner

        self.fill((text, undoable, outcome.skipped), build)

    def _review(self) -> None:
        session = self._session
        wrong = {served.id for served in self._entries() if served.freshness.disproved}
        session.narrow(Narrowing())
        session.turn_to(Page.REVIEW)
        session.select([item.served.id for item in session.queue if item.served.id in wrong][:1])


def _verdict(entries: Sequence[Served]) -> str:
    wrong = [served for served in entries if served.freshness.disproved]
    total = count_entries(len(entries))
    if not wrong:
        return f"Brought in {total}. None names code that is gone."
    changed = " or has changed" * any(served.freshness is Freshness.STALE for served in wrong)
    verb = "names" if len(wrong) == 1 else "name"
    return f"Of {total}, {len(wrong):,} {verb} code that is gone{changed}."
