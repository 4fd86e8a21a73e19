"""Commands for private entries and their key."""

import sys
from pathlib import Path

import click

from memviz.actions import key_files
from memviz.actions.privacy import KEEP_THE_KEY, plan_privacy, set_privacy
from memviz.cli.frame import Invocation, Result, bold, command, dim, plain, read_text, warn
from memviz.model.text import count, count_entries

_file = click.argument("file", type=click.Path(path_type=Path, dir_okay=False))


@command("private")
@click.argument("entry_id", metavar="ID")
@click.option("--off", is_flag=True, help="Make it an ordinary entry again.")
@click.option("--dry-run", is_flag=True, help="Only say where its words would live on.")
def private(invocation: Invocation, entry_id: str, off: bool, dry_run: bool) -> Result:
    """Encrypt an entry with its history, and keep it from agents. It gets a new id."""
    memory, (entry_id,) = invocation.memory, invocation.ids(entry_id)
    if dry_run:
        warnings = plan_privacy(memory, entry_id, private=not off)
        return Result({"warnings": list(warnings)}, [*map(plain, warnings), "Nothing was changed."])
    first = not memory.store.private_keys.names()
    done = set_privacy(memory, entry_id, private=not off)
    for sentence in (*done.warnings, *[KEEP_THE_KEY] * first):
        warn(sentence)
    entry = done.entry
    return Result(
        {
            "id": entry.id,
            "was": entry_id,
            "private": entry.private,
            "warnings": list(done.warnings),
        },
        [f"Made {bold(entry.title)} {'ordinary' if off else 'private'}  {dim(entry.id)}"],
    )


@click.group("key")
def key() -> None:
    """Export or import the key of private entries."""


@command("export")
@_file
@click.option("--force", is_flag=True, help="Replace FILE.")
def export_key(invocation: Invocation, file: Path, force: bool) -> Result:
    """Write the key to FILE, under a passphrase that is asked for or read from standard input."""
    path = invocation.folder / file
    keys = key_files.export_keys(invocation.memory, path, _passphrase(twice=True), force=force)
    return Result(
        {"file": str(path), "keys": keys}, [plain(f"Wrote {count(keys, 'key')} to {path}")]
    )


@command("import")
@_file
def import_key(invocation: Invocation, file: Path) -> Result:
    """Add the key in FILE to those on this computer."""
    path = invocation.folder / file
    done = key_files.import_keys(invocation.memory, path, _passphrase(twice=False))
    if done.still_locked:
        warn(f"Still locked: {count_entries(done.still_locked)}.")
    line = f"Imported {count(done.added, 'key')}." if done.added else "That key is already here."
    return Result({"added": done.added, "locked": done.still_locked}, [line])


def _passphrase(*, twice: bool) -> str:
    """Never an argument, which the shell's history and other users' process lists would show."""
    if sys.stdin.isatty():
        return str(click.prompt("Passphrase", hide_input=True, confirmation_prompt=twice, err=True))
    return read_text("-").rstrip("\r\n")


key.add_command(export_key)
key.add_command(import_key)

COMMANDS = private, key
