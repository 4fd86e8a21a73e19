"""The panels of a review card: the claim, and beside it whatever speaks against it."""

from collections.abc import Mapping, Sequence

from PySide6.QtWidgets import QWidget

from memviz.actions.details import byline, served_times
from memviz.freshness.explain import Excerpt, Explanation
from memviz.freshness.judge import Suggestion
from memviz.gui.commands import Commands
from memviz.gui.conflicts.sides import (
    entry_head,
    link_heading,
    link_target,
    marked_sides,
    pointer_place,
    proposed_details,
    record_first,
    twin_of,
    version_change,
)
from memviz.gui.evidence import excerpt_cards, explanation_card
from memviz.gui.importing.naming import origin
from memviz.gui.parts import Part, box, column, heading, label, title
from memviz.gui.text_views import MarkdownView
from memviz.model.conflict import ConflictType, EntryConflict, VersionConflict
from memviz.model.entry import EntryId
from memviz.model.lifetimes import IMPORTANT
from memviz.model.markup import Run, edited_runs
from memviz.model.states import Freshness
from memviz.recall.served import Served
from memviz.review.advice import advise
from memviz.review.queue import Item

Evidence = tuple[Sequence[Explanation], Sequence[Excerpt]]

_MOST_SIDES = 4
_QUESTIONS = {
    ConflictType.CONTRADICTION: "Which is true?",
    ConflictType.DUPLICATE: "Should these be one entry?",
    ConflictType.PROPOSAL: "Should this be changed?",
    ConflictType.CONCURRENT_EDIT: "Which change should stand?",
    ConflictType.HASH_MISMATCH: "Should this follow its changed record?",
    ConflictType.STATUS_CHANGE: "Should this follow its record's new status?",
    ConflictType.LAYER_MISMATCH: "Should this follow its record to another layer?",
    ConflictType.ORPHANED_POINTER: "Should this go, now that its record has?",
    ConflictType.DUPLICATE_POINTER: "Should this second pointer go?",
}


def question(item: Item) -> str:
    if isinstance(item.conflict, VersionConflict) and (item.conflict.new or item.conflict.link):
        return "Should this be remembered?" if item.conflict.new else "Should these be linked?"
    if item.conflict:
        return _QUESTIONS[item.conflict.type]
    if item.served.offered:
        return "Is this note worth keeping?"
    if item.served.elsewhere:
        return "This is about another branch, and best judged there"
    if item.served.entry.pointer and item.served.freshness is Freshness.STALE:
        return "Its record has changed"
    return "Is this true?" if item.served.freshness.holds else "Is this still true?"


def panel(name: str, *parts: Part) -> QWidget:
    return box(column(heading(name), *parts, None, spacing=10, margins=(18, 16)), "card")


def claim_panel(item: Item, entries: Mapping[EntryId, Served], commands: Commands) -> QWidget:
    if isinstance(item.conflict, EntryConflict):
        return panel("What agents are told", *_sides(item.conflict, entries, commands, 0, 1))
    claim = _entry(item.served, None, commands)
    if item.conflict and item.conflict.new:
        return panel("What agents would be told", *claim, *proposed_details(item.conflict, entries))
    return panel("The note" if item.served.offered else "What agents are told", *claim)


def doubt_panel(
    item: Item, evidence: Evidence | None, entries: Mapping[EntryId, Served], commands: Commands
) -> QWidget:
    """Until the `evidence` has been looked up, the note stands in for it."""
    served, conflict = item.served, item.conflict
    if isinstance(conflict, VersionConflict) and (link := conflict.link):
        return panel(link_heading(link), *link_target(link, entries[link.target]))
    if conflict and (twin := twin_of(conflict, entries)):
        return panel("The pointer that stays", *_entry(twin, None, commands), *pointer_place(twin))
    if isinstance(conflict, VersionConflict) and not conflict.new:
        reason = label(f"{conflict.reason}.", wrap=True)
        name = "What the record calls for" if conflict.type.of_pointers else "The other version"
        return panel(name, reason, *version_change(served.entry, conflict))
    if isinstance(conflict, EntryConflict):
        return panel(
            "What they are also told", *_sides(conflict, entries, commands, 1, _MOST_SIDES)
        )

    explanations, excerpts = evidence or ((), ())
    if served.offered:
        cited = served.entry.paths and evidence
        cards = excerpt_cards(served, excerpts, commands.open_path) if cited else []
        return panel("Why it is offered", *_offer(served), *cards)
    if served.freshness.disproved:
        cards = [explanation_card(one, commands.open_path) for one in explanations]
        name = f"What the {'record' if served.entry.pointer else 'code'} says now"
        return panel(name, *(cards or [label(served.note or "", wrap=True)]))
    note = served.note if served.freshness is Freshness.EXPIRED else f"{item.headline}."
    looked = [] if evidence is None else excerpt_cards(served, excerpts, commands.open_path)
    return panel("What it rests on", label(note or "", wrap=True), *looked)


def suggestion_panel(served: Served, suggestion: Suggestion, *, named: bool = False) -> QWidget:
    entry = served.entry
    heads = [title(suggestion.title, 1.08)] if named or suggestion.title != entry.title else []
    text = MarkdownView(edited_runs(entry.content, suggestion.content))
    return panel("Suggested correction", *heads, text)


def _offer(served: Served) -> list[Part]:
    entry = served.entry
    reasons = [
        *["marked as important"] * (entry.importance >= IMPORTANT),
        *[served_times(served.times_served)] * bool(served.times_served),
    ]
    outcome = (
        f"No agent is told it now. Kept, it becomes an entry in {entry.topic} that you have "
        "confirmed. Let go, it stays in the trash."
    )
    return [
        label(f"{', '.join(reasons).capitalize()}.", wrap=True),
        label(outcome, tone="dim", wrap=True),
    ]


def _sides(
    conflict: EntryConflict,
    entries: Mapping[EntryId, Served],
    commands: Commands,
    start: int,
    stop: int,
) -> list[Part]:
    """In the dialog's order, where a key stands for a place."""
    conflict = record_first(conflict, entries)
    sides = list(marked_sides(conflict, advise(conflict, entries).keep).items())[start:stop]
    return [part for entry, runs in sides for part in _entry(entries[entry], runs, commands)]


def _entry(served: Served, marked: Sequence[Run] | None, commands: Commands) -> list[Part]:
    text = MarkdownView(marked or served.entry.content)
    text.path_clicked.connect(commands.open_path)
    notes, imported = [byline(served)], served.entry.imported
    if imported and imported.file:
        notes.insert(0, origin(imported))
    # Above the text, or a long one would push out of sight where it came from.
    return [*entry_head(served), *(label(note, tone="dim", wrap=True) for note in notes), text]
