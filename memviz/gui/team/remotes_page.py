"""The Team dialog's list of remotes."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from memviz.actions.team_overview import Overview, RemoteState
from memviz.gui.parts import box, button, column, label, row, scrolling, tip, title
from memviz.gui.team import wording
from memviz.gui.widgets import Elided, Slot

_UNSHARED = "This memory is not shared. Nothing leaves this machine until you add a remote."


class RemotesPage(QFrame):
    add = Signal()
    remove = Signal(object)
    """The `RemoteState`."""
    token = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._cards, self._about = Slot(), label(tone="dim", wrap=True)
        foot = row(button("Add a remote…", self.add.emit), self._about, spacing=14)
        foot.setStretch(1, 1)
        self.setLayout(column(scrolling(self._cards), foot))

    def show_team(self, overview: Overview) -> None:
        remotes = overview.remotes
        shown = [(remote, wording.remote_line(remote)) for remote in remotes]
        if remotes:
            self._cards.fill(shown, lambda: box(column(*map(self._card, remotes))))
        else:
            self._cards.fill(_UNSHARED, lambda: label(_UNSHARED, wrap=True))
        self._about.setText("Each sync reaches up to three remotes." if remotes else "")

    def _card(self, remote: RemoteState) -> QWidget:
        url = Elided(remote.url, tone="dim", middle=True)
        url.setToolTip(tip(remote.url))
        head = row(column(title(remote.name, 1), url, spacing=2))
        head.setStretch(0, 1)
        token = "Token…", "Token for", partial(self.token.emit, remote.name)
        remove = "Remove…", "Remove", partial(self.remove.emit, remote)
        for text, name, run in (token, remove) if remote.url.startswith("http") else (remove,):
            head.addWidget(one := button(text, run))
            one.setAccessibleName(f"{name} {remote.name}")
        failure = [label(remote.failure, tone="error", wrap=True)] if remote.failure else []
        state = label(wording.remote_line(remote), wrap=True)
        return box(column(head, state, *failure, spacing=6, margins=(14, 11)), "card")
