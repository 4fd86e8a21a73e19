"""Commands that show the memory."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import click

from memviz.actions import budget, details, reports
from memviz.actions.lost_store import backup_to_offer
from memviz.actions.memory import Memory, View
from memviz.actions.reports import Report
from memviz.cli.annotations import annotations
from memviz.cli.frame import Invocation, Result, badge, bold, command, dim, plain, warn
from memviz.cli.team_text import standing_lines
from memviz.freshness.explain import Explanation
from memviz.model.agreement import Agreement
from memviz.model.diff import Hunk
from memviz.model.errors import Refusal
from memviz.model.kinds import KINDS
from memviz.model.lifetimes import ENDED, say_time_left
from memviz.model.revision import Action, Revision
from memviz.model.roster import Signer
from memviz.model.states import Freshness
from memviz.model.text import count, count_entries, shorten
from memviz.model.times import ago
from memviz.recall.selection import doubted_first, select
from memviz.recall.served import Served
from memviz.store.config import AgentMode

_MOST_HUNKS = 3
_SIGNS = {"-": "red", "+": "green", " ": None}


@command("status")
def status(invocation: Invocation) -> Result:
    """Sum up the memory's size and health."""
    view = invocation.view()
    report = reports.stats_report(view)
    _warn_of_the_unseen(invocation.memory, view)
    return Result(report, chain(status_lines(view, report), standing_lines(invocation.memory)))


@command("list")
@click.argument("words", metavar="[FILTER]", nargs=-1)
@click.option("--deleted", is_flag=True, help="List the trash instead.")
def list_entries(invocation: Invocation, words: tuple[str, ...], deleted: bool) -> Result:
    """List entries.

    \b
    A filter is words, all required, and any of:
      a|b   -word   "a phrase"   topic:T   tag:T   source:PATH
      trust:user   is:stale   is:unconfirmed   is:verified   is:private
      since:7d   until:2026-01-31   layer:contextual   kind:goal
      link:ID   has:link   has:attachment
    """
    view = invocation.view()
    _warn_of_the_unseen(invocation.memory, view)
    entries = (view.trash if deleted else view.entries).values()
    found = select(entries, words=" ".join(words))
    nothing = (
        "Nothing matches." if entries else "The trash is empty." if deleted else "No entries yet."
    )
    return Result(
        {"entries": [reports.entry_report(served) for served in found]},
        _table(found) if found else [nothing],
    )


# So that `-word` reaches the filter, even with an h in it.
list_entries.context_settings = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


@command("show")
@click.argument("entry_id", metavar="ID")
def show(invocation: Invocation, entry_id: str) -> Result:
    """Show an entry, and why it is doubted if it is."""
    view = invocation.view()
    served = view.find(*invocation.ids(entry_id))
    return Result(reports.entry_report(served), _entry_lines(invocation.memory, view, served))


@command("log")
@click.argument("entry_id", metavar="[ID]", required=False)
@click.option("-n", "--limit", type=click.IntRange(1, 10**9), help="Show only the newest.")
def log(invocation: Invocation, entry_id: str | None, limit: int | None) -> Result:
    """Show the history of an entry, or of them all, newest first."""
    view, memory = invocation.view(), invocation.memory
    if entry_id is None:
        revisions = memory.store.latest(limit or -1)
        lines: Iterable[str] = (_revision_line(view, revision) for revision in revisions)
    else:
        steps = details.steps(memory, view.find(*invocation.ids(entry_id)).id)[:limit]
        revisions = [step.revision for step in steps]
        lines = (line for step in steps for line in _step_lines(step))
    # Clocks take each entry's whole history, and the text shows none.
    report = reports.log_report(memory, revisions) if invocation.as_json else {}
    return Result(report, lines if revisions else ["No history yet."])


@command("validate")
@click.argument("scope", metavar="[TOPIC]", default="*")
@click.option("--github", is_flag=True, help="Print GitHub Actions annotations.")
def validate(invocation: Invocation, scope: str, github: bool) -> Result:
    """Check entries against the code and each other. Exits 1 if any is stale or broken."""
    view = invocation.view()
    entries = select(view.entries.values(), scope=scope)
    if not entries and scope != "*":
        raise Refusal(f"No entry has the topic “{scope}”. Run memviz status to see the topics.")
    if not view.exists:
        warn(f"{view.root} has no memory. For CI, run memviz init --commit and commit it.")
    report = reports.validation_report(view, entries, "full")

    def findings() -> Iterator[str]:
        for served in doubted_first(entries):
            yield f"{badge(served.freshness, 8)}{bold(served.entry.title)}  {dim(served.id)}"
            yield f"        {plain(served.note or '')}"
            if served.suggestion:
                text = plain(shorten(served.suggestion.content, 200))
                yield f"        {dim('Suggested:')} {text}"
                yield dim(f"        memviz fix {served.id}")

    def lines() -> Iterator[str]:
        yield from annotations(invocation.memory, view, entries) if github else findings()
        yield f"Checked {count_entries(len(entries))}{_tally(report['counts'])}."
        if report["conflicts"]:
            yield f"Found {count(len(report['conflicts']), 'conflict')}: see memviz conflicts."

    return Result(report, lines(), any(served.freshness.disproved for served in entries))


def _warn_of_the_unseen(memory: Memory, view: View) -> None:
    """Or an empty answer would pass for the truth."""
    if locked := sum(served.record.locked for served in view.entries.values()):
        warn(
            f"Locked, and so not read or searched: {count_entries(locked)}. "
            "memviz show ID gives the reason."
        )
    # While git's copy of the history is left, that has a warning of its own.
    if not view.problems and (backup := backup_to_offer(memory)):
        warn(
            f"This repository's memory is gone, but a backup made {ago(backup.made)} holds "
            f"{count_entries(len(backup.entries))}. Run memviz recover to bring it back, "
            "or add --forget to start afresh."
        )


def status_lines(view: View, report: Report) -> Iterator[str]:
    yield bold(view.root.name) + (dim(f" on {view.branch}") if view.branch else "")
    total, graph = report["totalEntries"], report["graph"]
    if view.config.agents is not AgentMode.WRITE:
        yield f"Agents can only {view.config.agents}."
    if not total and view.proposed:
        yield f"No entries yet, but {len(view.proposed):,} proposed. Run memviz conflicts."
        return
    if not total:
        yield "No entries yet. Connect an agent to memviz mcp, or write one with memviz add."
        return
    topics = ", ".join(f"{topic} {number}" for topic, number in report["byTopic"].items())
    yield f"{count_entries(total)}{_tally(report['byFreshness'])}"
    yield f"{dim('Confirmed')}  {report['confirmed']:,} by a person"
    yield f"{dim('Topics')}     {plain(shorten(topics, 400))}"
    yield (
        f"{dim('Graph')}      {count(graph['edges'] - graph['inferredEdges'], 'link')}, "
        f"{graph['inferredEdges']:,} inferred, {graph['orphans']:,} on their own"
    )
    usage = budget.usage(view)
    share = f" of {report['storageBudget']} ({usage.share:.0%})" if usage.limit else ""
    yield f"{dim('Size')}       {report['storageSize']}{share}"
    if any(not served.freshness.holds for served in view.entries.values()):
        yield "Run memviz validate to see what is in doubt, and why."
    if view.conflicts:
        yield f"Run memviz conflicts to settle {count(len(view.conflicts), 'conflict')}."


def _tally(counts: dict[str, int]) -> str:
    parts = [f"{number:,} {badge(Freshness(state))}" for state, number in counts.items() if number]
    return f": {', '.join(parts)}" if parts else ""


def _table(entries: Sequence[Served]) -> Iterator[str]:
    width = max(len(served.id) for served in entries)
    topic = None
    for served in sorted(entries, key=lambda served: (served.entry.topic, served.entry.title)):
        if topic != served.entry.topic:
            yield bold(topic := served.entry.topic)
        deleted = served.record.deleted
        gone = "ended" if served.record.removal == ENDED else "deleted"
        state = (
            dim(f"{gone} {ago(served.record.updated)}") if deleted else badge(served.freshness, 7)
        )
        mark = "●" if served.confirmed else "○"
        if served.record.locked:
            state, mark = click.style("locked ", fg="yellow"), " "
        evicted = served.record.removal == Action.EVICT
        title = plain(served.entry.title) + (dim(f"  {details.removal(served)}") if evicted else "")
        verified = dim("  team verified") if served.verified else ""
        verified += dim("  private") if served.entry.private else ""
        life = dim(words) if (words := _life(served, "  ")) else ""
        yield f"  {dim(served.id.ljust(width))}  {state}  {mark} {title}{verified}{life}"


def _life(served: Served, separator: str) -> str:
    if served.time_left and not served.record.deleted:
        return f"{separator}{served.entry.layer}, {say_time_left(served.time_left)}"
    if served.offered:
        return f"{separator}offered for keeping"
    return f"{separator}pinned" if served.pinned and not served.record.deleted else ""


def _entry_lines(memory: Memory, view: View, served: Served) -> Iterator[str]:
    entry = served.entry
    trashed = f"in the trash ({details.removal(served).lower()})"
    state = trashed if served.record.deleted else badge(served.freshness)
    place = f"{entry.topic} · {entry.id}" + " · private" * entry.private
    yield f"{bold(entry.title)}  {dim(place)}"
    if served.record.locked:
        yield plain(entry.content)
        return
    yield f"{state} · {details.provenance(served)} · confidence {served.confidence:.0%}" + _life(
        served, " · "
    )
    if (origin := entry.imported) and origin.file:
        yield dim(f"From {origin.file}" + (f":{origin.lines[0]}" if origin.lines else ""))
    yield f"\n{plain(entry.content)}\n"
    for explanation in details.explanations(memory, view, served):
        yield from _explanation_lines(explanation)
    if served.suggestion:
        yield f"{dim('Suggested correction')}\n{plain(served.suggestion.content)}\n"
    for conflict in served.conflicts:
        mark = click.style("conflict", fg="magenta")
        yield f"{mark} {plain(conflict.about(served.id))}  {dim(conflict.id)}"
    links = [
        f"{link.type.replace('_', ' ')} {view.entries[link.target].entry.title}"
        for link in entry.links
        if link.target in view.entries
    ]
    rows = (
        ("Kind", [entry.kind] * (entry.kind != KINDS[0] and not entry.pointer)),
        ("Sources", entry.paths),
        ("Tags", entry.tags),
        ("Links", links),
        ("Attached", [attachment.name for attachment in entry.attachments]),
        ("File", [served.file]),
    )
    for label, items in rows:
        if text := ", ".join(filter(None, items)):
            yield f"{dim(label.ljust(8))} {plain(text)}"
    if served.agreement:
        yield from _agreement_lines(served, served.agreement)


def _agreement_lines(served: Served, agreement: Agreement) -> Iterator[str]:
    yield f"{dim('Team    ')} {details.team_verdict(served, agreement)}"
    if averages := details.averages(agreement):
        yield f"         {averages}"
    for vote in agreement.votes:
        name, how = plain(agreement.roster.name(vote.key)), shorten(details.how_cast(vote), 70)
        yield f"         {details.percent(vote.confidence):>5}  {name}  {dim(how)}"


def _explanation_lines(explanation: Explanation) -> Iterator[str]:
    yield plain(explanation.finding.note)
    for hunk in explanation.hunks[:_MOST_HUNKS]:
        yield dim(f"  {explanation.path} · {hunk.place}")
        yield from hunk_lines(hunk)
    if (more := len(explanation.hunks) - _MOST_HUNKS) > 0:
        yield dim(f"  and {count(more, 'more change')}")
    if explanation.uncommitted:
        yield dim("  Not committed yet")
    for commit in explanation.commits[:_MOST_HUNKS]:
        yield dim(f"  {commit.id[:7]} {commit.subject} · {ago(commit.time)}")
    yield ""


def hunk_lines(hunk: Hunk) -> Iterator[str]:
    for line in hunk.lines:
        yield click.style(plain(f"  {line.sign} {line.text}"), fg=_SIGNS[line.sign])


def _revision_line(view: View, revision: Revision) -> str:
    served = view.entries.get(revision.entry_id) or view.trash.get(revision.entry_id)
    entry = served.entry if served else revision.entry
    title = entry.title if entry else revision.entry_id
    when = dim(f"{revision.id[:12]}  {ago(revision.time):<16}")
    return f"{when}{bold(title)}: {plain(details.story(revision))}"


def _step_lines(step: details.Step) -> Iterator[str]:
    yield f"{dim(step.revision.id[:12])}  {bold(step.story)}  {dim(ago(step.revision.time))}"
    if step.signer is not Signer.DEVICE:
        yield dim(f"  {step.signature}")
    if step.concurrent:
        others = ", ".join(other.id[:12] for other in step.concurrent)
        yield dim(f"  Concurrent with {shorten(others, 84)}")
    yield from (f"  {plain(change)}" for change in step.changes)
    for hunk in step.hunks:
        yield from hunk_lines(hunk)


COMMANDS = status, list_entries, show, validate, log
