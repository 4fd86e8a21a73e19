"""The command that says whether agents can trust the memory."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from memviz.actions.health.figure import open_title
from memviz.cli.frame import Invocation, Result, bold, command, dim, plain
from memviz.cli.progress import shown_progress
from memviz.model.text import count, count_entries

if TYPE_CHECKING:
    from memviz.actions.health.past import Past
    from memviz.actions.health.present import Health

_MOST_DAYS = 12


@command("health")
@click.option("--past", "with_past", is_flag=True, help="Add the share in doubt over time.")
def health(invocation: Invocation, with_past: bool) -> Result:
    """Say whether agents can trust the memory, and why."""
    from memviz.actions.health.past import replay
    from memviz.actions.health.present import assess
    from memviz.actions.health.report import health_report
    from memviz.recall.edges import find_edges

    memory, view = invocation.memory, invocation.view()
    with shown_progress() as progress:
        edges = find_edges([served.entry for served in view.entries.values()])
        found = assess(memory, view, edges, progress)
        past = replay(memory, view, progress) if with_past else None
    return Result(health_report(found, past), _lines(found, past))


def _lines(health: "Health", past: "Past | None") -> Iterator[str]:
    from memviz.actions.health.present import size_text

    answer, use, shape, syncs = health.answer, health.use, health.shape, health.syncs
    yield bold(answer.headline)
    yield answer.reason
    if not answer.total:
        return
    doubted = [
        f"{t.name} {t.doubted:,} of {len(t.everything):,}" for t in health.top_topics if t.doubted
    ]
    spots = [f"{spot.folder} ({count(spot.commits, 'commit')})" for spot in health.churn.spots]
    served = f"{count(use.times, 'time')} since {use.days[0].day}, {use.in_doubt}"
    most = ", ".join(f"{open_title(s)} ({s.times_served:,})" for s in use.most[:3])
    unknown = health.churn.unknown
    size = size_text(health.usage.bytes)
    rows = {
        "In doubt": ", ".join(doubted),
        "Served": served if use.times else "Not lately",
        "Most used": most and f"{most}, over all time",
        "Never used": count_entries(len(use.never)),
        "Links": f"{count(len(shape.groups), 'group')}, {count(len(shape.orphans), 'orphan')}",
        "Blind spots": f"Not known. {unknown}" if unknown else ", ".join(spots),
        "Size": f"{size}, {health.usage}" if health.usage.limit else size,
        "Syncs": syncs.unknown or f"{syncs.total:,}, {syncs.failed:,} failed" * bool(syncs.total),
    }
    yield ""
    yield from (f"{dim(name.ljust(11))} {plain(text)}" for name, text in rows.items() if text)
    if past:
        yield ""
        yield from _past_lines(past)


def _past_lines(past: "Past") -> Iterator[str]:
    from memviz.actions.health.past import METHOD

    step = -(-len(past.days) // _MOST_DAYS)
    for day in past.days[::-step][::-1]:
        yield f"{dim(str(day.day))}  {day.share:4.0%} in doubt, {day.doubted:,} of {day.total:,}"
    yield dim(f"{METHOD} {past.caveat}".strip())


COMMANDS = (health,)
