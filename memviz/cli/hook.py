"""`memviz hook`. It imports next to nothing, since Claude Code waits for it at every read."""

import json
import logging
import sys
from pathlib import Path

import click

from memviz.actions.hook import Event, answer
from memviz.model.errors import Refusal

log = logging.getLogger(__name__)


# Claude Code takes exit status 2, which is click's for a mistyped command, for an objection.
@click.command("hook", context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("event", metavar="EVENT", default="")
@click.option("--verbose", is_flag=True, help="Say on standard error what went wrong.")
@click.pass_context
def hook(context: click.Context, /, event: str, verbose: bool) -> None:
    """Answer a Claude Code hook: SessionStart or PostToolUse.

    Reads the hook's JSON from standard input. On any failure it says nothing, and exits with 0.
    """
    logging.basicConfig(handlers=None if verbose else [logging.NullHandler()])
    try:
        _answer(context.find_root().params.get("folder") or context.obj, _event(event))
    except (Refusal, OSError, ValueError):
        log.exception("The hook failed")
    except Exception:
        from memviz.store.error_log import ErrorLog

        logging.getLogger().addHandler(ErrorLog())
        log.exception("Unexpected error in a hook")


def _event(name: str) -> Event:
    """`session-start` will do for `SessionStart`."""
    spellings = {event.lower(): event for event in Event}
    return spellings.get(name.lower().replace("-", "").replace("_", "")) or Event(name)


def _answer(folder: Path, event: Event) -> None:
    sent = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    call = json.loads(sent) if sent.strip() else {}
    if folder == Path():
        folder = Path(call.get("cwd") or folder)
    if text := answer(folder, event, call):
        output = {"hookEventName": event, "additionalContext": text}
        click.echo(json.dumps({"hookSpecificOutput": output}))
