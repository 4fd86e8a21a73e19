"""What every command shares: the repository, `--json`, and printing."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from pathlib import Path
from typing import Any

import click

from memviz.actions.memory import Memory, View
from memviz.actions.reports import Report
from memviz.cli.progress import shown_progress
from memviz.disk import decode
from memviz.model.errors import Problem, Refusal, Remedy
from memviz.model.limits import MAX_CONTENT_BYTES
from memviz.model.record import Record
from memviz.model.secrets import redact
from memviz.model.states import Freshness
from memviz.model.text import fold

_COLOURS = {
    Freshness.FRESH: "green",
    Freshness.DRIFTED: "blue",
    Freshness.STALE: "yellow",
    Freshness.BROKEN: "red",
    Freshness.EXPIRED: "bright_black",
}
_ADVICE = {
    Remedy.REPAIR: " Run memviz recover to repair it from history.",
    Remedy.RECOVER: " Run memviz recover to bring it back, or add --forget to start afresh.",
    Remedy.VANISHED: " Run memviz recover to put the files back, or add --trash to delete them.",
    None: "",
}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MOST_WARNINGS = 5
_MOST_CHOICES = 5


@dataclass(frozen=True)
class Result:
    report: Report
    lines: Iterable[str] = ()
    """For people. Not consumed under `--json`, so it may be a generator that does extra work."""
    found_problems: bool = False


@dataclass
class Invocation:
    folder: Path = field(default_factory=Path)
    as_json: bool = False

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.folder)

    def view(self) -> View:
        """The memory as it is now. Whatever is wrong with it is told on standard error."""
        with shown_progress() as progress:
            view = self.memory.view(progress)
        for problem in view.problems[:_MOST_WARNINGS]:
            warn(describe_problem(problem))
        if (more := len(view.problems) - _MOST_WARNINGS) > 0:
            warn(f"And {more} more. Run memviz doctor to see them all.")
        return view

    def ids(self, *names: str) -> list[str]:
        """Whole ids, for names that may be the start of one, or a title."""
        with shown_progress() as progress:
            records = self.memory.store.read(progress).records

        def whole(name: str) -> str:
            found = [i for i in records if len(name) > 5 and i.startswith(name)] or [
                i for i, record in records.items() if fold(record.entry.title) == fold(name)
            ]
            if len(found) > 1:
                raise Refusal(_ambiguity(name, [records[i] for i in sorted(found)]))
            return found[0] if found else name

        return [name if name in records else whole(name) for name in names]

    def finish(self, result: Result) -> None:
        if self.as_json:
            click.echo(json.dumps(result.report))
        else:
            for line in result.lines:
                click.echo(line)
        if result.found_problems:
            raise click.exceptions.Exit(1)


def _ambiguity(name: str, records: Sequence[Record]) -> str:
    def choice(record: Record) -> str:
        entry = record.entry
        facts = [entry.topic, *["a note"] * bool(entry.lifetime), *["deleted"] * record.deleted]
        return f"{entry.id} ({', '.join(facts)})"

    choices = ", ".join(map(choice, records[:_MOST_CHOICES]))
    more = f" and {rest:,} more" if (rest := len(records) - _MOST_CHOICES) > 0 else ""
    return f"“{redact(name)}” could be {choices}{more}. Give the whole id."


def command(name: str) -> Callable[[Callable[..., Result | None]], click.Command]:
    """Declare a command that takes the `Invocation`, accepts `--json` and returns a result."""

    def declare(function: Callable[..., Result | None]) -> click.Command:
        @click.command(name)
        @click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
        @click.pass_obj
        @wraps(function)
        def run(invocation: Invocation, /, as_json: bool, **arguments: Any) -> None:
            invocation.as_json |= as_json
            if result := function(invocation, **arguments):
                invocation.finish(result)

        return run

    return declare


def read_text(argument: str) -> str:
    """The argument, or for `-` standard input."""
    if argument != "-":
        return argument
    # Room for UTF-32; what is still too long once decoded is refused with its size.
    data = sys.stdin.buffer.read(4 * MAX_CONTENT_BYTES + 8)
    if len(data) > 4 * MAX_CONTENT_BYTES + 4:
        raise Refusal("Standard input is over the limit of 64 KB an entry. Split it.")
    return decode(data).rstrip("\n")


def plain(text: str) -> str:
    """Users' text, with nothing in it that a terminal would act on."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def dim(text: str) -> str:
    return click.style(plain(text), dim=True)


def bold(text: str) -> str:
    return click.style(plain(text), bold=True)


def badge(freshness: Freshness, width: int = 0) -> str:
    return click.style(freshness.value.ljust(width), fg=_COLOURS[freshness])


def warn(message: str) -> None:
    click.echo(f"{click.style('warning:', fg='yellow')} {plain(message)}", err=True)


def describe_problem(problem: Problem) -> str:
    advice = f" Run memviz purge {redact(problem.purge)} --yes." if problem.purge else ""
    return f"{problem.path}: {problem.message}{advice or _ADVICE[problem.remedy]}"
