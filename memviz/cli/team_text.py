"""What the commands say about the team. All that teammates and remotes wrote is untrusted."""

import shlex
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import click

from memviz.actions.memory import Memory
from memviz.cli.frame import bold, dim, plain, warn
from memviz.model.entry import Entry
from memviz.model.text import count, count_entries, shorten, tally
from memviz.sync.team.run import TeamFailure, TeamRun

if TYPE_CHECKING:
    from memviz.actions.remotes import Leaving


class TeamLog:
    """Tells what unattended syncs ran into, once each. A failure that ends and returns is news."""

    def __init__(self) -> None:
        self._told: set[tuple[str | None, str]] = set()
        """Each text, with the remote if it is that one's failure."""

    def __call__(self, run: TeamRun) -> None:
        held = ["Changes by a new key are held. See memviz team list."] * bool(run.held)
        news: list[tuple[str | None, str]] = [
            *((failure.remote, _failure_text(failure)) for failure in run.failures),
            *((None, one_row(notice, 2000)) for notice in (*run.notices, *held)),
        ]
        for one in dict.fromkeys(news):
            if one not in self._told:
                warn(one[1])
        mended = {"", *run.remotes} - {failure.remote for failure in run.failures}
        self._told = {one for one in self._told if one[0] not in mended}.union(news)


def one_row(text: str, length: int = 200) -> str:
    """It can neither start a line of its own nor turn the rest of this one around."""
    return "".join(c if c.isprintable() else "\ufffd" for c in shorten(text, length))


def run_lines(memory: Memory, run: TeamRun, *, check_in: bool) -> Iterator[str]:
    from memviz.actions.team_overview import team_overview

    for failure in run.failures:
        yield click.style("Failed".ljust(13), fg="red") + _failure_text(failure)
    yield from (one_row(notice, 2000) for notice in run.notices)
    waiting = [one for one in team_overview(memory).newcomers if one.held] if run.held else []
    for member in waiting:
        yield (
            f"{'Held':<13}{count(member.held, 'change')} by {bold(one_row(member.label))}  "
            + dim(member.fingerprint)
        )
    if waiting:
        key = waiting[0].fingerprint.replace(" ", "") if len(waiting) == 1 else "KEY"
        yield f"Read them with memviz team show {key}, and check the fingerprint with its owner."
        yield f"Then run memviz team accept {key}."
    yield "Checked in. " * (check_in and not (run.failed or run.dry_run)) + f"{run.line}."
    records = memory.store.read().records if run.entries and not run.dry_run else {}
    if any(records[entry].conflicts for entry in run.entries & records.keys()):
        yield "Some of what arrived needs you. See memviz conflicts."


def leaving_lines(leaving: "Leaving", to: Sequence[str], *, listed: bool) -> Iterator[str]:
    remotes = one_row(", ".join(to), 1000)
    if not leaving.revisions:
        yield f"No entry leaves for {remotes} yet, only your name and key."
    else:
        gone = f" and {len(leaving.deleted):,} deleted or proposed" * bool(leaving.deleted)
        yield (
            f"The first push to {remotes} shares {count_entries(len(leaving.entries))}{gone}, "
            "with every earlier version, your name and your key."
        )
    if listed:
        yield from (_entry_row(entry, "") for entry in leaving.entries)
        yield from (_entry_row(entry, ", not served") for entry in leaving.deleted)
    files = sorted({e.imported.file for e in leaving.from_unshared_files if e.imported})
    if files:
        yield (
            f"{count_entries(len(leaving.from_unshared_files))} came from files that git does not "
            f"share: {one_row(', '.join(files), 400)}."
        )
    if leaving.personal:
        yield f"Staying here: {count(leaving.personal, 'personal entry', 'personal entries')}."
    if leaving.tainted:
        yield f"Staying here: {count_entries(leaving.tainted)} whose history holds a secret."


def standing_lines(memory: Memory) -> Iterator[str]:
    """As of the last sync."""
    from memviz.actions.team_overview import team_overview

    if memory.team.problems() or not memory.team.read().remotes:
        yield from invitation_lines(memory)
        return
    overview = team_overview(memory)
    if moves := tally([(overview.to_send, "to send"), (overview.to_receive, "to receive")]):
        yield f"Team: {moves}. Run memviz sync."
    if overview.held:
        yield f"Team: {count(overview.held, 'change')} held. See memviz team list."
    if failed := [remote.name for remote in overview.remotes if remote.failure]:
        yield f"The last sync with {one_row(', '.join(failed))} failed. See memviz remote list."


def no_remote_lines(memory: Memory) -> list[str]:
    advice = "There is no remote. To share memory, run memviz remote add NAME URL."
    return list(invitation_lines(memory)) or [advice]


def invitation_lines(memory: Memory) -> Iterator[str]:
    from memviz.actions.remotes import invitation

    if not memory.team.problems() and (remote := invitation(memory)):
        yield (
            f"A team shares memory on {one_row(remote.url)}. To join, run "
            + plain(f"memviz remote add team {shlex.quote(remote.name)}")
        )


def _failure_text(failure: TeamFailure) -> str:
    advice = f" For that, run memviz remote token {failure.remote}." * failure.wants_token
    return one_row(failure.message + advice, 2000)


def _entry_row(entry: Entry, remark: str) -> str:
    return f"  {dim(entry.id)}  {one_row(entry.title)}  {dim(one_row(entry.topic) + remark)}"
