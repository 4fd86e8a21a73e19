"""Commands that change entries. They act as a person."""

import os
from collections.abc import Sequence

import click

from memviz.actions import reports, write_reports
from memviz.actions.privacy import KEEP_THE_KEY
from memviz.actions.suggestions import use_suggestions
from memviz.actions.trash import delete_entries, restore_entries, restore_revision
from memviz.actions.writing import Draft, Outcome, confirm_entries, correct_entry, store_entry
from memviz.cli import conversations
from memviz.cli.frame import Invocation, Result, bold, command, dim, read_text, warn
from memviz.cli.importing import differs
from memviz.cli.progress import shown_progress
from memviz.freshness.paths import split_lines
from memviz.model.entry import Layer
from memviz.model.errors import Refusal
from memviz.model.lifetimes import lifetime_for, read_span
from memviz.store.batch import Change

_sources = click.option(
    "--source",
    "sources",
    metavar="PATH",
    multiple=True,
    help="A file that it rests on. Repeatable.",
)
_tags = click.option("--tag", "tags", metavar="TAG", multiple=True, help="Repeatable.")
_kind = click.option(
    "--kind", help="Such as preference, skill, goal or episodic. core is in every briefing."
)
_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@command("add")
@click.option("--topic", required=True, help="Such as conventions, gotchas or modules/payments.")
@click.option("--title", required=True)
@_sources
@_tags
@_kind
@click.option(
    "--layer",
    type=click.Choice([layer.value for layer in Layer]),
    help="A contextual entry is personal, and ends. Only agents store ephemeral ones.",
)
@click.option("--ttl", metavar="TIME", help="End it after this: seconds, or 30m, 8h, 2d.")
@click.option("--private", is_flag=True, help="Encrypt it, and keep it from agents.")
@click.argument("text")
def add(
    invocation: Invocation,
    topic: str,
    title: str,
    sources: tuple[str, ...],
    tags: tuple[str, ...],
    kind: str | None,
    layer: str | None,
    ttl: str | None,
    private: bool,
    text: str,
) -> Result:
    """Write an entry. A TEXT of - is read from standard input."""
    memory, seconds = invocation.memory, None if ttl is None else read_span(ttl)
    draft = Draft(
        topic=topic,
        title=title,
        content=read_text(text),
        sources=_paths(invocation, sources),
        tags=tags or None,
        kind=kind,
        lifetime=lifetime_for(Layer(layer) if layer else None, seconds, memory.clock()),
        private=private,
    )
    first = private and not memory.store.private_keys.names()
    outcome = store_entry(memory, memory.person(), draft)
    if first:
        warn(KEEP_THE_KEY)
    return _told(outcome, "Stored", write_reports.store_report(memory, outcome))


@command("correct")
@click.argument("entry_id", metavar="ID")
@click.argument("text")
@click.option("--append", is_flag=True, help="Add to the text instead of replacing it.")
@click.option("--title", help="Give it a new title.")
@click.option("--topic", help="Move it to another topic.")
@_sources
@_tags
@_kind
def correct(
    invocation: Invocation,
    entry_id: str,
    text: str,
    append: bool,
    title: str | None,
    topic: str | None,
    sources: tuple[str, ...],
    tags: tuple[str, ...],
    kind: str | None,
) -> Result:
    """Replace an entry's text. A TEXT of - is read from standard input."""
    memory = invocation.memory
    draft = Draft(
        topic=topic,
        title=title,
        content=read_text(text),
        sources=_paths(invocation, sources),
        tags=tags or None,
        kind=kind,
    )
    (entry_id,) = invocation.ids(entry_id)
    outcome = correct_entry(memory, memory.person(), entry_id, draft, append=append)
    _mention_files(outcome.change)
    return _told(
        outcome,
        "Corrected",
        write_reports.correct_report(memory, outcome, "append" if append else "replace"),
    )


@command("confirm")
@_ids
def confirm(invocation: Invocation, ids: tuple[str, ...]) -> Result:
    """Say that entries are still true."""
    entries = invocation.ids(*ids)
    with shown_progress() as progress:
        change = confirm_entries(invocation.memory, entries, progress=progress)
    return _changed("confirmed", change)


@command("fix")
@_ids
def fix(invocation: Invocation, ids: tuple[str, ...]) -> Result:
    """Use the corrections that validate suggests."""
    view = invocation.view()
    entries = [view.find(entry) for entry in dict.fromkeys(invocation.ids(*ids))]
    if lacking := next((served for served in entries if not served.suggestion), None):
        raise Refusal(f"“{lacking.entry.title}” has no suggested correction. Use memviz correct.")
    change = use_suggestions(invocation.memory, entries)
    _mention_files(change)
    return _changed("corrected", change)


def _mention_files(change: Change) -> None:
    for record in change.after.values():
        if message := differs(record):
            warn(message)


@command("delete")
@_ids
def delete(invocation: Invocation, ids: tuple[str, ...]) -> Result:
    """Move entries to the trash."""
    memory = invocation.memory
    return _changed("deleted", delete_entries(memory, memory.person(), invocation.ids(*ids)))


@command("restore")
@_ids
@click.option("--revision", metavar="R", help="An id from memviz log, or the start of one.")
def restore(invocation: Invocation, ids: tuple[str, ...], revision: str | None) -> Result:
    """Bring entries back from the trash, or one back to an earlier revision."""
    ids = tuple(invocation.ids(*ids))
    if revision is None:
        return _changed("restored", restore_entries(invocation.memory, ids))
    if len(ids) > 1:
        raise Refusal("--revision goes with one entry. Give a single id.")
    return _changed("restored", restore_revision(invocation.memory, ids[0], revision))


def _paths(invocation: Invocation, sources: Sequence[str]) -> list[str] | None:
    """A path is taken from the current folder if it is there, else from the repository's top."""
    here = invocation.folder.resolve()
    return [
        str(here / source) if source and os.path.exists(here / split_lines(source)[0]) else source
        for source in sources
    ] or None


def _told(outcome: Outcome, verb: str, report: reports.Report) -> Result:
    for warning in outcome.warnings:
        warn(warning)
    for conflict in report["conflicts"]:
        warn(f"{conflict['reason']} See {conflict['id']} in memviz conflicts.")
    return Result(report, [f"{verb} {bold(outcome.entry.title)}  {dim(outcome.entry.id)}"])


def _changed(verb: str, change: Change) -> Result:
    lines = [
        f"{verb.capitalize()} {bold(record.entry.title)}  {dim(entry_id)}"
        for entry_id, record in change.after.items()
    ]
    return Result({verb: list(change.after)}, lines)


COMMANDS = add, confirm, correct, fix, delete, restore, *conversations.COMMANDS
