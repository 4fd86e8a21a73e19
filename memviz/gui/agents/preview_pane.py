"""The reply that an agent would get: why each entry is in it, its cost, and its exact text."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QTextOption
from PySide6.QtWidgets import QComboBox, QScrollArea, QWidget

from memviz.actions.serving import Reply
from memviz.gui.agents.preview import Briefing, Preview, Task
from memviz.gui.inspector.sections import section
from memviz.gui.marks import served_icon
from memviz.gui.parts import box, button, column, font, label, paging_keys, rest, row, tip, title
from memviz.gui.text_views import TextBlock
from memviz.gui.theme import theme
from memviz.gui.widgets import Meter, RowButton, Slot
from memviz.model.access import ANY
from memviz.model.entry import EntryId
from memviz.model.text import count, count_entries, shorten
from memviz.recall.served import Served
from memviz.recall.tokens import count_tokens

_BUDGETS = 100, 200, 500, 1000, 2000
_MOST_ROWS = 50


class PreviewPane(QScrollArea):
    def __init__(self, preview: Preview, go_to: Callable[[EntryId], object]) -> None:
        super().__init__(widgetResizable=True)
        self.setObjectName("inspector")
        self.setAccessibleName("What an agent is told")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.addActions(paging_keys(self, Qt.ShortcutContext.WindowShortcut))
        self._preview = preview
        self._go_to = go_to
        self._tool, self._title, self._cost = label(tone="dim"), title(), label(wrap=True)
        self.budget = QComboBox()
        self.budget.setAccessibleName("Budget")
        for tokens in _BUDGETS:
            self.budget.addItem(f"Within {count(tokens, 'token')}", tokens)
        self.budget.activated.connect(lambda: preview.show_briefing(self.budget.currentData()))
        self.agent = QComboBox(minimumContentsLength=8)
        self.agent.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.agent.setAccessibleName("Whose view")
        self.agent.activated.connect(lambda: preview.see_as(self.agent.currentData()))
        self._briefing, self._entries, self._exact = Slot(), Slot(), Slot()
        head = column(
            column(self._tool, self._title, spacing=3),
            self._cost,
            row(self.budget, None),
            # On a line of its own, since a name can be long and the pane narrow.
            self.agent,
        )
        note = label("A preview does not count as use.", tone="dim", wrap=True)
        parts = head, self._briefing, self._entries, self._exact, note, None
        self.setWidget(box(column(*parts, spacing=18, margins=(20, 18)), "page"))
        for signal in preview.asked, preview.changed, theme().changed:
            signal.connect(self._update)

    def _update(self) -> None:
        question, reply = self._preview.question, self._preview.reply
        task = isinstance(question, Task)
        self._tool.setText("memory_context" if task else "memory_briefing")
        self._title.setText(
            f"“{shorten(question.words, 90)}”" if isinstance(question, Task) else "The briefing"
        )
        self.budget.setVisible(not task)
        if isinstance(question, Briefing):
            self.budget.setCurrentIndex(self.budget.findData(question.tokens))
        self._offer_agents()
        if not reply:
            self._cost.setText(self._preview.failure or "Asking the memory…")
            for slot in self._briefing, self._entries, self._exact:
                slot.clear()
            return
        text, briefing = reply.text, reply.report.get("briefing")
        self._cost.setText(_cost(reply, count_tokens(text)))
        self._briefing.fill(briefing, lambda: _card(briefing or "", "Briefing"))
        self._entries.fill(reply.told and reply, lambda: self._reasons(reply, meters=task))
        self._exact.fill(text, lambda: _exact(text))

    def _offer_agents(self) -> None:
        agents = [ANY, *self._preview.agents]
        if agents != list(map(self.agent.itemData, range(self.agent.count()))):
            self.agent.clear()
            for name in agents:
                self.agent.addItem("As any other agent" if name == ANY else f"As {name}", name)
        self.agent.setCurrentIndex(self.agent.findData(self._preview.agent))
        self.agent.setVisible(len(agents) > 1)

    def _reasons(self, reply: Reply, *, meters: bool) -> QWidget:
        def reason(served: Served) -> QWidget:
            opener = RowButton(
                served.entry.title, mark=served_icon(served), middle=bool(served.entry.imported)
            )
            opener.setToolTip(tip(served.note or served.entry.title))
            opener.clicked.connect(lambda: self._go_to(served.id))
            level = reply.activation.get(served.id)
            head = row(opener, *([_meter(level)] if meters and level else []))
            head.setStretch(0, 1)
            why = label(reply.reasons[served.id], tone="dim", wrap=True)
            why.setContentsMargins(27, 0, 0, 0)
            return box(column(head, why, spacing=0))

        rows = map(reason, reply.told[:_MOST_ROWS])
        return section("Why each was chosen", *rows, *rest(len(reply.told), _MOST_ROWS), spacing=6)


def _meter(level: float) -> QWidget:
    meter = Meter(level)
    meter.setAccessibleName(f"Activation {level:.0%}")
    meter.setToolTip(meter.accessibleName())
    return meter


def _cost(reply: Reply, tokens: int) -> str:
    told = count_entries(len(reply.told)) if reply.told else "nothing"
    doubted = sum(not served.freshness.holds or served.disputed for served in reply.told)
    doubts = f", {doubted:,} marked as in doubt" if doubted else ""
    return f"An agent gets {told}{doubts}. The reply costs about {count(tokens, 'token')}."


def _exact(text: str) -> QWidget:
    copy = button("Copy", lambda: QGuiApplication.clipboard().setText(text), look="quiet")
    return section("The exact reply", _card(text, "The exact reply", dense=True), beside=copy)


def _card(text: str, name: str, *, dense: bool = False) -> QWidget:
    view = TextBlock(name)
    view.setFont(font(0.86, fixed=True) if dense else font(0.95))
    if dense:
        view.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
    view.setPlainText(text)
    return box(column(view, margins=(10, 8)), "card")
