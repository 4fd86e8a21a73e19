"""The figures as bars."""

from collections.abc import Sequence
from datetime import date

from memviz.actions.health.churn import Churn
from memviz.actions.health.figure import Figure, open_title, percent
from memviz.actions.health.present import Health, size_text
from memviz.actions.health.shape import Shape
from memviz.actions.health.standing import Topic
from memviz.actions.health.syncs import Syncs
from memviz.actions.health.use import Servings, Use, spoken
from memviz.gui.health.bars import Bar, Part
from memviz.model.states import Standing
from memviz.model.text import count, count_entries
from memviz.model.times import ago
from memviz.sync.knowledge.run import Fate

TRUST_COLOURS = {
    Standing.PERSON: "accent",
    Standing.CONFIRMED: "fresh",
    Standing.UNCONFIRMED: "faint",
}
FATE_COLOURS = {
    Fate.ADDED: "fresh",
    Fate.UPDATED: "drifted",
    Fate.DELETED: "broken",
    Fate.KEPT: "faint",
    Fate.ASKED: "conflict",
}

_MOST_GROUPS = 3


def freshness(topics: Sequence[Topic]) -> list[Bar]:
    return [
        Bar(
            topic.name,
            f"{topic.doubted:,} of {len(topic.everything):,} in doubt",
            topic.everything,
            tuple(_part(figure, state) for state, figure in topic.freshness.items()),
            len(topic.everything),
        )
        for topic in topics
    ]


def trust(topics: Sequence[Topic]) -> list[Bar]:
    return [
        Bar(
            topic.name,
            f"{percent(backed(topic), len(topic.everything))} backed",
            topic.everything,
            tuple(_part(topic.trust[one], colour) for one, colour in TRUST_COLOURS.items()),
            len(topic.everything),
        )
        for topic in topics
    ]


def backed(topic: Topic) -> int:
    return len(topic.everything) - len(topic.trust[Standing.UNCONFIRMED])


def served(use: Use) -> dict[date, Bar]:
    def part(servings: Servings, colour: str) -> Part:
        words = f"{servings.figure.name}: {count(servings.times, 'time')}"
        return Part(servings.figure, servings.times, colour, words)

    days = {}
    for day in use.days if use.times else ():
        both = dict.fromkeys((*day.doubted.figure.entries, *day.sound.figure.entries))
        times = count(day.sound.times + day.doubted.times, "time")
        days[day.day] = Bar(
            spoken(day.day),
            f"served {times}, {day.doubted.times:,} in doubt",
            Figure(f"Served on {spoken(day.day)}", tuple(both)),
            (part(day.doubted, "stale"), part(day.sound, "faint")),
        )
    return days


def most_used(use: Use) -> list[Bar]:
    return [
        _plain(
            open_title(one),
            count(one.times_served, "time")
            + ("" if one.freshness.holds else f", {one.freshness.value}"),
            Figure(f"Most used: {open_title(one)}", (one.id,)),
            one.times_served,
            one.freshness,
        )
        for one in use.most
    ]


def groups(shape: Shape) -> list[Bar]:
    shown, rest = list(shape.groups[:_MOST_GROUPS]), shape.groups[_MOST_GROUPS:]
    if rest:
        members = tuple(entry for group in rest for entry in group.entries)
        shown.append(
            rest[0] if len(rest) == 1 else Figure(f"{len(rest):,} smaller groups", members)
        )
    coloured = [*((group, "accent") for group in shown), (shape.orphans, "faint")]
    return [_plain(f.name, count_entries(len(f)), f, len(f), colour) for f, colour in coloured if f]


def blind_spots(churn: Churn) -> list[Bar]:
    return [
        _plain(spot.folder, count(spot.commits, "commit"), spot.nearest, spot.commits, "stale")
        for spot in churn.spots
    ]


def sizes(health: Health) -> list[Bar]:
    usage = health.usage
    colour = "stale" if usage.high else "accent"
    return [
        _plain(size.topic, size_text(size.bytes), size.figure, size.bytes, colour, usage.bytes)
        for size in health.sizes
    ]


def sync_runs(syncs: Syncs) -> list[Bar]:
    return [
        Bar(
            ago(one.run.time),
            one.run.line,
            one.touched,
            tuple(_part(one.fates[fate], colour) for fate, colour in FATE_COLOURS.items()),
        )
        for one in syncs.runs
    ]


def _part(figure: Figure, colour: str) -> Part:
    return Part(figure, len(figure), colour, f"{figure.name}: {count_entries(len(figure))}")


def _plain(name: str, note: str, figure: Figure, value: int, colour: str, full: int = 0) -> Bar:
    return Bar(name, note, figure, (Part(figure, value, colour, note),), full)
