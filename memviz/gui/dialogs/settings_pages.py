"""The pages of the Settings dialog."""

from collections.abc import Mapping
from itertools import zip_longest

from PySide6.QtWidgets import QCheckBox, QComboBox, QLayout, QLineEdit, QWidget

from memviz.actions.settings import LIFETIME
from memviz.gui.dialogs.base import Form
from memviz.gui.parts import box, column, heading, label, literal, row
from memviz.store.config import RESOLUTIONS, AgentMode, Resolution

_AMOUNT_WIDTH = 80
_MODES = {
    AgentMode.WRITE: "Write, and propose changes to your words",
    AgentMode.PROPOSE: "Only propose: nothing changes until you accept",
    AgentMode.READ: "Only read",
}
_CONFLICTS = {
    "hash_mismatch": "When a record changes",
    "status_change": "When its status changes",
    "layer_mismatch": "When its layer changes",
    "orphaned_pointer": "When it is removed",
    "duplicate_pointer": "When it has two pointers",
}
_RESOLUTIONS = {
    Resolution.UPDATE: "Update its pointer",
    Resolution.DELETE: "Delete its pointer",
    Resolution.KEEP: "Keep the pointer",
    Resolution.ASK: "Ask me",
}
_FOR_DUPLICATES = {Resolution.DELETE: "Delete the spare one", Resolution.KEEP: "Keep both"}


class Controls:
    """Makes the widget for each setting, and knows which of them have been changed."""

    def __init__(self, values: Mapping[str, object]) -> None:
        self.values = {k: f"{v:g}" if isinstance(v, float) else str(v) for k, v in values.items()}
        self.fields: dict[str, QLineEdit] = {}
        self.switches: dict[str, QCheckBox] = {}
        self.choices: dict[str, QComboBox] = {}

    def text(self, key: str, placeholder: str = "") -> QLineEdit:
        self.fields[key] = QLineEdit(self.values[key], placeholderText=placeholder)
        return self.fields[key]

    def amount(self, key: str) -> QLineEdit:
        field = self.text(key)
        field.setFixedWidth(_AMOUNT_WIDTH)
        return field

    def switch(self, key: str, text: str) -> QCheckBox:
        self.switches[key] = QCheckBox(text)
        self.switches[key].setChecked(self.values[key] == str(True))
        return self.switches[key]

    def choice(self, key: str, texts: Mapping[str, str]) -> QComboBox:
        choice = self.choices[key] = QComboBox()
        for value, text in texts.items():
            choice.addItem(text, value)
        choice.setCurrentIndex(choice.findData(self.values[key]))
        return choice

    def changed(self) -> dict[str, str]:
        given = {
            **{key: field.text() for key, field in self.fields.items()},
            **{key: str(switch.isChecked()) for key, switch in self.switches.items()},
            **{key: choice.currentData() for key, choice in self.choices.items()},
        }
        return {key: text for key, text in given.items() if text != self.values[key]}


def general_page(controls: Controls, committed: QCheckBox) -> QLayout:
    form = Form()
    form.add("Your name", controls.text("name", "Your name in git"))
    form.add("Editor", controls.text("editor", "Found by itself, or: code --goto {file}:{line}"))
    form.addRow(_heading("This repository"))
    form.add("Agents may", controls.choice("agents", {m.value: t for m, t in _MODES.items()}))
    for key, name, unit in (
        ("budget_mb", "Size budget", "MB of text (0 is no limit)"),
        ("edge_half_life_days", "Link half-life", "days, while unused (0 never fades)"),
    ):
        form.add(name, controls.amount(key), label(unit, tone="dim"), None)
    form.addRow("", committed)
    committed.setToolTip("Keep .memory/ in git, so that it travels with clones and branches")
    form.addRow(_heading("Days until an entry expires (0 is never)"))
    lifetimes = sorted((k for k in controls.values if k.startswith(LIFETIME)), key=_default_last)
    # Two to a row, so that the dialog fits a small screen.
    for first, second in zip_longest(lifetimes[::2], lifetimes[1::2]):
        field, beside = controls.amount(first), _captioned(controls, second) if second else []
        form.add(_topic(first), field, None, *beside)
    return form


def sync_page(controls: Controls) -> QLayout:
    auto = controls.switch("sync.auto", "Sync with the decision records automatically")
    when = Form()
    when.addRow(controls.switch("sync.when_changed", "When a record is edited"))
    when.addRow(controls.switch("sync.when_agent_starts", "When an agent starts"))
    when.addRow(
        controls.switch("sync.git_hook", "After a commit, merge or checkout (adds git hooks)")
    )
    for key, name, unit in (
        ("sync.every", "Every", "such as 30m, 6h or 1d, or off"),
        ("sync.stale_after", "When the last sync is", "old, or off"),
        ("sync.after_sessions", "After", "agent sessions (0 is off)"),
    ):
        when.add(name, controls.amount(key), label(unit, tone="dim"), None)
    triggers = box(row(when, margins=(23, 0)))
    triggers.setEnabled(auto.isChecked())
    auto.toggled.connect(triggers.setEnabled)

    form = Form()
    for kind, name in _CONFLICTS.items():
        texts = _RESOLUTIONS | (_FOR_DUPLICATES if kind == "duplicate_pointer" else {})
        offered = {choice.value: texts[choice] for choice in RESOLUTIONS[kind]}
        form.add(name, controls.choice(f"sync.on_{kind}", offered))
    return column(auto, triggers, _heading("When a pointer and its record differ"), form)


def records_page(controls: Controls, origins: QWidget) -> QLayout:
    form = Form()
    form.add("More folders", controls.text("sync.folders", "docs/rfcs, handbook/rules"))
    found = "Folders named like adr, decisions, policies or specs are found by themselves."
    kept = "Records in another folder or a git repository. This list stays on this computer."
    return column(
        heading("In this repository"),
        label(found, tone="dim", wrap=True),
        form,
        _heading("Elsewhere"),
        label(kept, tone="dim", wrap=True),
        origins,
    )


def storage_page(controls: Controls) -> QLayout:
    form = Form()
    for key, name, unit in (
        ("trash_days", "Keep the trash for", "days, then erase it for good (0 keeps it)"),
        ("backups", "Daily backups", "are kept (0 makes none)"),
        ("ephemeral_mb", "Ephemeral notes", "MB of a server’s memory, at most"),
    ):
        form.add(name, controls.amount(key), label(unit, tone="dim"), None)
    return column(label("For every repository on this computer.", tone="dim", wrap=True), form)


def _captioned(controls: Controls, key: str) -> list[QWidget]:
    field, caption = controls.amount(key), label(_topic(key))
    caption.setBuddy(field)
    field.setAccessibleName(_topic(key))
    return [caption, field]


def _heading(text: str) -> QWidget:
    result = heading(text)
    result.setContentsMargins(0, 10, 0, 0)
    return result


def _topic(key: str) -> str:
    topic = literal(key.removeprefix(LIFETIME))
    return "other topics" if topic == "default" else topic


def _default_last(key: str) -> tuple[bool, str]:
    return key == f"{LIFETIME}default", key
