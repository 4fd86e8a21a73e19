"""The plainer parts of the inspector, each built from values."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from memviz.gui.badges import badges, private_badge, verified_badge
from memviz.gui.commands import Commands
from memviz.gui.flow import Flow
from memviz.gui.marks import served_icon
from memviz.gui.parts import (
    Part,
    box,
    button,
    column,
    heading,
    icon,
    label,
    remove_button,
    rest,
    row,
    tip,
    title,
)
from memviz.gui.session import Session
from memviz.gui.text_views import MarkdownView
from memviz.gui.widgets import Elided, RowButton
from memviz.model.entry import EntryId
from memviz.model.text import shorten
from memviz.recall.edges import Edge
from memviz.recall.served import Served

_MOST_ROWS = 50
_INCOMING = {
    "related_to": "related to",
    "requires": "required by",
    "uses": "used by",
    "part_of": "has part",
    "is_a": "has kind",
    "gotcha_for": "has gotcha",
    "prefers": "preferred by",
    "works_on": "worked on by",
    "supersedes": "superseded by",
    "contradicts": "contradicts",
}


def section(name: str, *parts: Part, beside: QWidget | None = None, spacing: int = 0) -> QWidget:
    caption = row(heading(name), None, *filter(None, [beside]))
    return box(column(caption, column(*parts, spacing=spacing), spacing=6))


def head(served: Served) -> QWidget:
    entry = served.entry
    name = title(entry.title)
    name.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    place = " · ".join(
        [
            entry.topic,
            *(["personal"] if entry.personal and not entry.private else []),
            *(f"#{tag}" for tag in entry.tags),
        ]
    )
    confidence = label(f"{served.confidence:.0%} confidence", tone="dim")
    state = Flow(*badges(served), *([] if served.record.locked else [confidence]))
    marks = [private_badge()] if entry.private else [verified_badge()] if served.verified else []
    above = row(Elided(place, tone="dim"), *marks)
    above.setStretch(0, 1)
    return box(column(column(above, name, spacing=3), state))


def content(text: str, commands: Commands) -> QWidget:
    view = MarkdownView(text)
    view.path_clicked.connect(commands.open_path)
    return view


def phrasings(texts: Sequence[tuple[str, str]]) -> QWidget:
    rows = (
        label(shorten(": ".join(text), 400), tone="dim", wrap=True) for text in texts[:_MOST_ROWS]
    )
    return section("Merged from", *rows, *rest(len(texts), _MOST_ROWS), spacing=6)


def sources(paths: Sequence[str], commands: Commands) -> QWidget:
    def source(path: str) -> QWidget:
        opener = RowButton(path, mark=icon("file"))
        opener.setToolTip(tip(f"Open {path} in your editor"))
        opener.clicked.connect(lambda: commands.open_path(path))
        return opener

    return section("Sources", *map(source, paths[:_MOST_ROWS]), *rest(len(paths), _MOST_ROWS))


def links_of(entry: EntryId, session: Session) -> list[tuple[Edge, Served]]:
    """The edges that touch an entry, each with what is at its other end."""
    return [
        (edge, session.entries[edge.target if edge.source == entry else edge.source])
        for edge in session.edges
        if entry in (edge.source, edge.target)
    ]


def links(found: Sequence[tuple[Edge, Served]], commands: Commands) -> QWidget:
    def link(edge: Edge, other: Served) -> Part:
        name = edge.type if other.id == edge.target else _INCOMING.get(edge.type, edge.type)
        opener = entry_row(other, commands, "similar" if edge.inferred else name.replace("_", " "))
        if edge.reason:
            opener.setToolTip(tip(edge.reason))
            return opener
        remove = remove_button(
            f"Remove the link to {other.entry.title}", lambda: commands.unlink(edge)
        )
        layout = row(opener, remove, spacing=0)
        layout.setStretch(0, 1)
        return layout

    add = button("Add link", commands.link.trigger, look="quiet")
    rows = [link(*pair) for pair in found[:_MOST_ROWS]] or [label("None yet.", tone="dim")]
    return section("Links", *rows, *rest(len(found), _MOST_ROWS), beside=add)


def entry_rows(name: str, entries: Sequence[Served], most: int, commands: Commands) -> QWidget:
    rows = map(partial(entry_row, commands=commands), entries[:most])
    return section(name, *rows, *rest(len(entries), most))


def entry_row(served: Served, commands: Commands, prefix: str = "") -> RowButton:
    opener = RowButton(
        served.entry.title,
        prefix=prefix,
        mark=served_icon(served),
        middle=bool(served.entry.imported),
    )
    opener.setToolTip(tip(served.note or served.entry.topic))
    opener.clicked.connect(lambda: commands.go_to(served.id))
    return opener
