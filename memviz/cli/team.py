"""`memviz team`: whose revisions this device takes, and when."""

import re
from collections.abc import Iterator
from datetime import datetime

import click

from memviz.cli.frame import Invocation, Result, bold, command, dim
from memviz.cli.team_text import no_remote_lines, one_row
from memviz.model.revision import Kind, Revision
from memviz.model.text import count, count_entries, tally
from memviz.model.times import ago, format_time, read_date
from memviz.store.config import as_duration, format_duration
from memviz.store.team import Mode, Team

# A fingerprint is printed in groups, and may be pasted without quotes.
_key = click.argument("key", metavar="KEY", nargs=-1, required=True)


@command("id")
def identify(invocation: Invocation) -> Result:
    """Show this device's key, for teammates to accept."""
    from memviz.actions.members import introduce

    me = introduce(invocation.memory)
    return Result(
        {"key": me.key, "name": me.name, "fingerprint": me.fingerprint},
        [
            f"{dim('Name')}         {one_row(me.name)}",
            f"{dim('Fingerprint')}  {me.fingerprint}",
            f"{dim('Key')}          {me.key}",
        ],
    )


@command("list")
def list_members(invocation: Invocation) -> Result:
    """List the members, as of the last sync."""
    from memviz.actions.team_overview import team_overview
    from memviz.actions.team_reports import member_report

    overview = team_overview(invocation.memory)

    def lines() -> Iterator[str]:
        for member in overview.members:
            counts = [(member.revisions, "here"), (member.held, "held")]
            facts = [
                tally([*counts, (member.behind or 0, "behind")]),
                member.last_seen and f"seen {ago(member.last_seen)}",
            ]
            name, said = bold(one_row(member.label)), dim(", ".join(f for f in facts if f))
            yield f"{member.fingerprint}  {member.status:<10}{name}  {said}"
        if overview.newcomers:
            yield "Read what is held with memviz team show KEY, then memviz team accept KEY."
        if not overview.remotes:
            yield from no_remote_lines(invocation.memory)
        elif not overview.members:
            yield "Nobody has been seen yet. Run memviz sync."

    return Result({"members": list(map(member_report, overview.members))}, lines())


@command("show")
@_key
def show(invocation: Invocation, key: tuple[str, ...]) -> Result:
    """Show a member, and the changes of theirs that wait."""
    from memviz.actions.members import find_member
    from memviz.actions.reports import change_report
    from memviz.actions.team_overview import waiting_changes
    from memviz.actions.team_reports import member_report

    member = find_member(invocation.memory, "".join(key))
    waiting = waiting_changes(invocation.memory, member.key)

    def lines() -> Iterator[str]:
        yield f"{member.fingerprint}  {member.status:<10}{bold(one_row(member.label))}"
        yield dim(member.key)
        yield dim("Anyone can claim a name. Only the key is proven.")
        for revision in waiting:
            yield from _revision_lines(revision)
        yield f"Waiting: {count(len(waiting), 'change')}."

    return Result({**member_report(member), "waiting": list(map(change_report, waiting))}, lines())


def _revision_lines(revision: Revision) -> Iterator[str]:
    entry, actor = revision.entry, revision.actor
    deed = revision.action if revision.can_be_head else revision.kind
    erases = "  erases it for good" * (revision.kind == Kind.PURGE)
    about = f"{revision.entry_id}, {actor.name} ({actor.kind}), {format_time(revision.time)}"
    title = f"{bold(one_row(entry.title))}  " if entry else ""
    yield f"{one_row(deed, 20):<10}{title}{dim(one_row(about, 300))}{erases}"
    for line in entry.content.splitlines() if entry else ():
        indent = " " * (len(line) - len(line.lstrip()))
        yield f"  {dim('│')} {indent}{one_row(line, len(line))}"


@command("accept")
@_key
@click.option("--name", help="What to call them. By default, the name that they claim.")
def accept(invocation: Invocation, key: tuple[str, ...], name: str | None) -> Result:
    """Take in a teammate's changes, from now on. KEY may be its fingerprint."""
    from memviz.actions.members import accept_member
    from memviz.actions.team_reports import member_report

    done = accept_member(invocation.memory, "".join(key), name)
    member = done.member
    taken = f" Took in {count(done.received, 'change')}." * bool(done.received)
    lines = [f"Accepted {_whose(member.name, member.fingerprint)} on this device.{taken}"]
    if not member.name:
        lines.append("No sync has seen its name yet. To give it one, accept it again with --name.")
    return Result({**member_report(member), "received": done.received}, lines)


def _whose(name: str, fingerprint: str) -> str:
    return f"{one_row(name)} ({fingerprint})" if name else f"the key {fingerprint}"


@command("revoke")
@_key
def revoke(invocation: Invocation, key: tuple[str, ...]) -> Result:
    """Take nothing more from a key, and stop counting its confirmations and votes."""
    from memviz.actions.members import revoke_member
    from memviz.actions.team_reports import member_report

    member = revoke_member(invocation.memory, "".join(key))
    lines = [f"Revoked {_whose(member.name, member.fingerprint)} on this device."]
    if member.revisions:
        short = member.fingerprint.replace(" ", "")
        lines.append(
            f"What came in stays. To take it back: memviz team rollback {short} --since DATE"
        )
    return Result(member_report(member), lines)


@command("rollback")
@_key
@click.option("--since", metavar="DATE", required=True, help="Such as 2025-03-31 (UTC), or 3d.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
def rollback(invocation: Invocation, key: tuple[str, ...], since: str, dry_run: bool) -> Result:
    """Take back one key's changes since a date, keeping everyone else's."""
    from memviz.actions.members import find_member
    from memviz.actions.rollback import plan_rollback, roll_back
    from memviz.actions.team_overview import Status
    from memviz.actions.team_reports import rollback_report

    memory = invocation.memory
    member = find_member(memory, "".join(key))
    plan = plan_rollback(memory, member.key, _moment(since, memory.clock()))
    changed = plan.changes if dry_run else len(roll_back(memory, plan.key, plan.since).before)

    def lines() -> Iterator[str]:
        for step in plan.steps:
            yield f"{bold(one_row(step.title))}  {dim(one_row(step.id))}"
            yield f"  {step.words}"
        whose = f"by {one_row(member.label)} since {format_time(plan.since)}"
        if not changed:
            yield f"There is nothing {whose} that can be rolled back."
        elif dry_run:
            yield f"Would roll back the changes to {count_entries(changed)} {whose}."
        else:
            yield f"Rolled back the changes to {count_entries(changed)} {whose}."
            yield "Teammates get this with your next sync."
        if changed and member.status is Status.ACCEPTED:
            yield dim("Their votes count, and new changes come in, until memviz team revoke.")

    return Result({**rollback_report(plan), "changed": changed, "dryRun": dry_run}, lines())


def _moment(text: str, now: datetime) -> datetime:
    if re.fullmatch(r"[0-9]{1,4}[mhdw]", text.strip()):
        return now - as_duration("--since", text)
    return read_date(text)


@command("mode")
@click.argument(
    "name",
    metavar="[MODE]",
    required=False,
    type=click.Choice([mode.value for mode in Mode], case_sensitive=False),
)
@click.option("--every", metavar="TIME", help="The interval, such as 30m, 1h or 1d.")
def choose_mode(invocation: Invocation, name: str | None, every: str | None) -> Result:
    """Show or set when the team is synced unasked.

    MODE is manual, streaming, batched or check-in. It is followed while the window is open or
    memviz serve runs.
    """
    from memviz.actions.team_modes import set_mode

    memory = invocation.memory
    team = memory.team.read()
    if name is not None or every is not None:
        interval = None if every is None else as_duration("--every", every)
        team = set_mode(memory, Mode(name) if name else team.mode, interval)
    period = team.check_in_every if team.mode is Mode.CHECK_IN else team.batch_every
    shown = None if team.mode is Mode.MANUAL else format_duration(period)
    return Result({"mode": team.mode.value, "every": shown}, _mode_lines(team, shown))


def _mode_lines(team: Team, every: str | None) -> Iterator[str]:
    from memviz.actions.team_modes import URGENT

    meaning = {
        Mode.MANUAL: "the team is synced only when you ask",
        Mode.STREAMING: f"an entry of importance {URGENT} or more goes at once, "
        f"and the rest every {every}",
        Mode.BATCHED: f"everything is synced every {every}",
        Mode.CHECK_IN: f"everything is synced and verified every {every}",
    }
    yield f"{bold(team.mode)}: {meaning[team.mode]}."
    if every:
        yield dim("It runs while the window is open or memviz serve runs.")
    if every and not team.remotes:
        yield "There is no remote yet. Run memviz remote add NAME URL."


team = click.Group(
    "team",
    [identify, list_members, show, accept, revoke, rollback, choose_mode],
    help="Accept, revoke or roll back teammates, and choose when to sync.",
)

COMMANDS = (team,)
