"""Commands for notes: the entries that end."""

from collections.abc import Iterator, Sequence

import click

from memviz.actions import reports
from memviz.actions.conversations import (
    dismiss_offers,
    end_conversation,
    live_conversations,
    promote,
)
from memviz.actions.spans import consolidate, plan_consolidation
from memviz.cli.frame import Invocation, Result, bold, command, dim, plain
from memviz.model.errors import Refusal
from memviz.model.lifetimes import read_moment, say_time_left
from memviz.model.text import count
from memviz.model.times import ago
from memviz.recall.served import Served


@command("promote")
@click.argument("ids", metavar="ID...", nargs=-1, required=True)
@click.option("--dismiss", is_flag=True, help="Say no to keeping notes that are offered.")
def promote_notes(invocation: Invocation, ids: tuple[str, ...], dismiss: bool) -> Result:
    """Keep contextual notes for good."""
    act, verb = (dismiss_offers, "dismissed") if dismiss else (promote, "promoted")
    after = act(invocation.memory, invocation.ids(*ids)).after
    lines = (f"{verb.capitalize()} {bold(r.entry.title)}  {dim(i)}" for i, r in after.items())
    return Result({verb: list(after)}, lines)


@command("conversations")
@click.option("--end", metavar="ID", help="End this conversation, and its notes with it.")
def conversations(invocation: Invocation, end: str | None) -> Result:
    """List agents' live conversations, and the notes that are offered for keeping."""
    memory, view = invocation.memory, invocation.view()
    live = live_conversations(memory, view)
    if end is not None:
        if all(conversation.id != end for conversation in live):
            raise Refusal(f"No live conversation has the id “{end}”. Run memviz conversations.")
        ended = list(end_conversation(memory, memory.person(), end).after)
        return Result({"ended": ended}, [f"Ended {count(len(ended), 'note')}."])
    offered = [served for served in view.trash.values() if served.offered]
    report = {
        "conversations": [
            {"id": one.id, "agent": one.agent, "notes": list(map(reports.entry_report, one.notes))}
            for one in live
        ],
        "offered": list(map(reports.entry_report, offered)),
    }

    def lines() -> Iterator[str]:
        if not live:
            yield "No live conversations."
        for one in live:
            yield f"{bold(one.agent)}  {dim(f'{one.id} · {ago(one.last_active)}')}"
            yield from _note_lines(one.notes)
        if offered:
            yield f"{bold('Offered for keeping')}  {dim('memviz promote [--dismiss] ID')}"
            yield from _note_lines(offered)

    return Result(report, lines())


@command("consolidate-notes")
@click.option("--since", default="1d", show_default=True, help="A date, or a time ago such as 8h.")
@click.option("--until", help="Likewise. By default, now.")
@click.option("--yes", is_flag=True, help="Write the entries. Without this, they are only shown.")
def consolidate_span(invocation: Invocation, since: str, until: str | None, yes: bool) -> Result:
    """Sum up each group of related notes from a span of time in one entry."""
    memory, now = invocation.memory, invocation.memory.clock()
    end = read_moment(until, now, end_of_day=True) if until else now
    groups = plan_consolidation(invocation.view(), read_moment(since, now), end)
    if yes:
        consolidate(memory, groups)
    report = [
        {
            "id": group.entry.id if yes else None,
            "title": group.entry.title,
            "content": group.entry.content,
            "originals": [served.id for served in group.originals],
        }
        for group in groups
    ]

    def lines() -> Iterator[str]:
        for group in groups:
            title, entry_id = bold(group.entry.title), dim(group.entry.id)
            yield f"Made {title}  {entry_id}" if yes else f"Would make {title}"
            yield f"  {plain(group.entry.content)}"
            yield from _note_lines(group.originals)
        if not yes:
            yield "Add --yes to write them."

    return Result({"groups": report}, lines() if groups else ["No related notes in that span."])


def _note_lines(notes: Sequence[Served]) -> Iterator[str]:
    for note in notes:
        left = "" if note.time_left is None else f"  {dim(say_time_left(note.time_left))}"
        yield f"  {dim(note.id)}  {plain(note.entry.title)}{left}"


COMMANDS = promote_notes, conversations, consolidate_span
