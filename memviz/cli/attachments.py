"""Commands for the files that belong to an entry."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import click

from memviz.actions import attachments
from memviz.cli.frame import Invocation, Result, command, dim, plain
from memviz.model.entry import Entry
from memviz.model.errors import Refusal
from memviz.store.batch import Change

_id = click.argument("entry_id", metavar="ID")
_PATH = click.Path(path_type=Path)


@command("attach")
@_id
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=_PATH)
@click.option("--caption", default="", help="Words to find it by.")
def attach(invocation: Invocation, entry_id: str, paths: tuple[Path, ...], caption: str) -> Result:
    """Attach images or small files to an entry."""
    entry = _entry(invocation, entry_id)
    files = attachments.read_files([invocation.folder / path for path in paths])
    change = attachments.attach(invocation.memory, entry.id, files, caption=caption)
    return _told(invocation, entry, change, "Attached to")


@command("detach")
@_id
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def detach(invocation: Invocation, entry_id: str, names: tuple[str, ...]) -> Result:
    """Take attachments off an entry. They stay in its history."""
    entry = _entry(invocation, entry_id)
    chosen = [attachments.find_attachment(entry, name) for name in names]
    change = attachments.detach(invocation.memory, entry.id, chosen)
    return _told(invocation, entry, change, "Detached from")


@command("attachments")
@_id
def list_attachments(invocation: Invocation, entry_id: str) -> Result:
    """List an entry's attachments."""
    return _listed(invocation, _entry(invocation, entry_id))


@command("save-attachment")
@_id
@click.argument("name")
@click.argument("path", metavar="FILE", type=_PATH)
@click.option("--force", is_flag=True, help="Replace a file that is there.")
def save(invocation: Invocation, entry_id: str, name: str, path: Path, force: bool) -> Result:
    """Save an attachment as FILE, or in that folder."""
    entry = _entry(invocation, entry_id)
    chosen = attachments.find_attachment(entry, name)
    saved = attachments.save_attachment(
        invocation.memory, entry.id, chosen, invocation.folder / path, force=force
    )
    return Result({"id": entry.id, "path": str(saved)}, [plain(f"Saved {saved}")])


def _entry(invocation: Invocation, name: str) -> Entry:
    served = invocation.view().find(*invocation.ids(name))
    if served.record.locked:
        # Its list of attachments is encrypted too, and its text gives the reason.
        raise Refusal(served.entry.content)
    return served.entry


def _told(invocation: Invocation, entry: Entry, change: Change, deed: str) -> Result:
    record = change.after.get(entry.id)
    listed = _listed(invocation, record.entry if record else entry)
    headline = f"{deed} “{entry.title}”." if record else f"“{entry.title}” is unchanged."
    return Result({**listed.report, "changed": bool(record)}, [plain(headline), *listed.lines])


def _listed(invocation: Invocation, entry: Entry) -> Result:
    missing = attachments.missing_attachments(invocation.memory, entry)

    def lines() -> Iterator[str]:
        for one in entry.attachments:
            state = "missing" if one in missing else attachments.size_in_words(one.size)
            yield f"{dim(one.digest[:12])}  {plain(one.name)}  {dim(state)}"

    reports = [{**asdict(one), "missing": one in missing} for one in entry.attachments]
    return Result({"id": entry.id, "attachments": reports}, list(lines()) or ["No attachments."])


COMMANDS = attach, detach, list_attachments, save
