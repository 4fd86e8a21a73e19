"""Cards that show the code behind an entry: what changed, or what it rests on."""

from collections import Counter
from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from memviz.freshness.explain import Excerpt, Explanation
from memviz.gui.dialogs.base import Dialog
from memviz.gui.parts import Part, box, button, column, label, row, scrolling, tip
from memviz.gui.sync import wording
from memviz.gui.text_views import DiffView
from memviz.gui.widgets import RowButton
from memviz.model.diff import Hunk, Line
from memviz.model.text import count
from memviz.model.times import ago
from memviz.recall.served import Served

Opener = Callable[[str, int | None], None]

_MOST_LINES = 12
_MOST_COMMITS = 2
_MOST_HUNKS = 100
_MOST_IN_FULL = 2000
_MOST_EXCERPTS = 2


def explanation_card(explanation: Explanation, open_path: Opener) -> QWidget:
    """The part of the change that bears most on the entry, then who made it, then the rest."""
    path, hunks = explanation.path or "", explanation.hunks
    parts: list[Part] = []
    if not hunks or explanation.finding.moved_to:
        parts.append(row(label(explanation.finding.note, wrap=True), margins=(10, 5)))
    parts += (_hunk(path, hunk, _MOST_LINES, open_path) for hunk in hunks[:1])

    notes = ["Not committed yet"] if explanation.uncommitted else []
    for commit in explanation.commits[:_MOST_COMMITS]:
        notes.append(f"{commit.id[:7]} {commit.subject} · {ago(commit.time)}")
    if len(explanation.commits) > _MOST_COMMITS:
        notes.append("and earlier commits")
    if notes and hunks:
        lines = (label(note, tone="dim", wrap=True) for note in notes)
        parts.append(column(*lines, spacing=3, margins=(10, 5)))

    if len(hunks) > 1 or any(len(hunk.lines) > _MOST_LINES for hunk in hunks):
        changed = sum(line.sign != " " for hunk in hunks for line in hunk.lines)
        whole = button(
            f"Show all {count(changed, 'changed line')}",
            lambda: _show_all(card, path, hunks, open_path),
            look="quiet",
        )
        parts.append(row(whole, None, margins=(4, 0)))
    card = box(column(*parts, spacing=0, margins=(0, 3)), "card")
    return card


def excerpt_cards(served: Served, excerpts: Sequence[Excerpt], open_path: Opener) -> list[QWidget]:
    """Where no lines stand out, the sources are named instead."""
    parts = [_hunk(one.path, one.hunk, _MOST_LINES, open_path) for one in excerpts]
    parts = parts or [_opener(path, path, None, open_path) for path in served.entry.paths]
    # A record in another origin is not among the sources, which are this repository's files.
    place = wording.place(pointer) if (pointer := served.entry.pointer) else "No source cited"
    parts = parts or [row(label(place, tone="dim", wrap=True), margins=(10, 4))]
    return [box(column(part, margins=(0, 3)), "card") for part in parts[:_MOST_EXCERPTS]]


def _opener(text: str, path: str, line: int | None, open_path: Opener) -> Part:
    opener = RowButton(text, dim=True)
    opener.setToolTip(tip(f"Open {path} in your editor"))
    opener.clicked.connect(lambda: open_path(path, line))
    return row(opener, margins=(5, 1))


def _hunk(path: str, hunk: Hunk, most: int, open_path: Opener) -> Part:
    opener = _opener(f"{path} · {hunk.place}", path, hunk.first, open_path)
    return column(opener, DiffView(_cut(hunk.lines, most), path=path), spacing=0)


def _cut(lines: Sequence[Line], most: int) -> Sequence[Line]:
    """A long rewrite keeps the start of both its old lines and its new."""
    if len(lines) <= most or {"-", "+"} - {line.sign for line in lines}:
        return lines[:most]
    seen: Counter[str] = Counter()
    kept = []
    for line in lines:
        seen[line.sign] += 1
        if seen[line.sign] <= most // 2:
            kept.append(line)
        elif line.sign == "+":
            break
    return kept[: most + 1]


def _show_all(near: QWidget, path: str, hunks: Sequence[Hunk], open_path: Opener) -> None:
    dialog = Dialog(path, near.window(), width=120)
    in_order = sorted(hunks[:_MOST_HUNKS], key=lambda hunk: hunk.first)
    parts = (_hunk(path, hunk, _MOST_IN_FULL, open_path) for hunk in in_order)
    listing = scrolling(*parts)
    dialog.arrange(listing, buttons=dialog.close_or())
    dialog.keep_room_for(listing, lines=42)
    dialog.open()
