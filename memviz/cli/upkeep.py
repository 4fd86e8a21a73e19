"""Commands that set up, check and repair the store."""

from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain
from pathlib import Path

import click

from memviz.actions import reports, upkeep
from memviz.actions.restoring import describe_recovery, restore_backup
from memviz.cli.backup import backup
from memviz.cli.config import config
from memviz.cli.frame import Invocation, Result, command, describe_problem, plain, warn
from memviz.cli.progress import shown_progress
from memviz.cli.team_text import invitation_lines
from memviz.model.errors import Refusal
from memviz.model.text import count, count_entries
from memviz.store.config import read_config


@command("init")
@click.option(
    "--commit/--no-commit",
    "committed",
    default=None,
    help="Whether the memory is committed with the code. At first, git ignores it.",
)
def init(invocation: Invocation, committed: bool | None) -> Result:
    """Create .memory/. Storing the first entry does this too."""
    setup = upkeep.init_store(invocation.memory, committed=committed)
    if setup.warning:
        warn(setup.warning)
    sharing = "Commit it with the code." if setup.committed else "Git ignores it."
    return Result(
        {"path": str(setup.folder), "committed": setup.committed, "warning": setup.warning},
        [f"The memory is in {setup.folder}. {sharing}"],
    )


@command("doctor")
def doctor(invocation: Invocation) -> Result:
    """Verify the history, files, index and key. Exits 1 if anything is wrong."""
    with shown_progress() as progress:
        problems = upkeep.examine(invocation.memory, progress)
    lines = [plain(describe_problem(problem)) for problem in problems] or ["All is well."]
    return Result(
        {"problems": [reports.problem_report(problem) for problem in problems]},
        chain(lines, invitation_lines(invocation.memory)),
        found_problems=bool(problems),
    )


@command("recover")
@click.option("--trash", is_flag=True, help="Move entries whose files vanished to the trash.")
@click.option("--forget", is_flag=True, help="Stop offering history that went missing.")
@click.option(
    "--from",
    "archive",
    metavar="FILE",
    type=click.Path(path_type=Path),
    help="Add what this backup holds and the memory lacks.",
)
def recover(invocation: Invocation, trash: bool, forget: bool, archive: Path | None) -> Result:
    """Bring back lost history, from a backup if need be, and rewrite damaged or vanished files."""
    memory = invocation.memory
    if trash and forget:
        raise Refusal("--trash and --forget answer different questions. Give one at a time.")
    if archive and (trash or forget):
        raise Refusal("--from brings history back, so it takes neither --trash nor --forget.")
    if trash:
        ids = list(upkeep.trash_vanished(memory).after)
        return Result({"deleted": ids}, [f"Moved {count_entries(len(ids))} to the trash."])
    if forget:
        folder = upkeep.forget_lost(memory)
        line = f"The old history was set aside in {folder}." if folder else "Nothing was missing."
        return Result({"setAside": folder and str(folder)}, [line])

    with shown_progress() as progress:
        if archive:
            done = restore_backup(memory, invocation.folder / archive, progress)
        else:
            done = upkeep.recover(memory, progress)
    entries = len(invocation.view().entries)
    kept = [memory.checkout.relative(path) for path in done.kept]

    def lines() -> Iterator[str]:
        yield from map(plain, describe_recovery(done))
        if not (done.packs or done.files or kept):
            if done.restored:
                yield f"The memory has {count_entries(entries)}."
            else:
                yield "Nothing was recovered." if done.notes else "There is nothing to recover."
            return
        yield from (plain(f"Kept the damaged file as {path}") for path in kept)
        yield (
            f"Recovered {count(done.packs, 'change')} and rewrote {count(done.files, 'file')}. "
            f"The memory has {count_entries(entries)}."
        )

    report = {"packs": done.packs, "files": done.files, "kept": kept, "totalEntries": entries}
    restored = [{**asdict(one), "backup": str(one.backup)} for one in done.restored]
    return Result({**report, "restored": restored, "notes": list(done.notes)}, lines())


@command("repack")
def repack(invocation: Invocation) -> Result:
    """Join history's small files. The window and servers do this as they pile up."""
    with shown_progress() as progress:
        fewer = upkeep.repack(invocation.memory, progress)
    line = f"History has {count(fewer, 'file')} fewer." if fewer else "There is nothing to repack."
    if read_config(invocation.memory.store.layout().config).committed:
        line += " Shared history is left as it is, since git knows its files by name."
    return Result({"fewer": fewer}, [line])


@command("purge")
@click.argument("names", metavar="ID...", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Go ahead. This cannot be undone.")
def purge(invocation: Invocation, names: tuple[str, ...], yes: bool) -> Result:
    """Erase entries for good, from every file, index and log."""
    from memviz.actions.purge import plan_purge, purge_entries

    memory, ids = invocation.memory, invocation.ids(*names)
    if not yes:
        plan = plan_purge(memory, ids)
        question = (
            f"Purging erases {', '.join(plan.entries)} with every earlier version, and cannot be "
            "undone. Add --yes to go ahead, or use memviz delete, which can be."
        )
        raise Refusal(" ".join((question, *plan.remains)))
    done = purge_entries(memory, ids)
    for sentence in done.remains:
        warn(sentence)
    return Result(
        {"purged": list(done.entries), "remains": list(done.remains)},
        [
            f"Purged {count_entries(len(done.entries))}. Copies kept elsewhere, git commits and "
            "what agents have already read are out of reach."
        ],
    )


COMMANDS = init, config, doctor, backup, recover, repack, purge
