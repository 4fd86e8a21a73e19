"""All the figures about the memory as it is now."""

from collections.abc import Sequence
from dataclasses import dataclass

from humanize import naturalsize

from memviz.actions import budget
from memviz.actions.health.churn import Churn, churn
from memviz.actions.health.figure import Figure
from memviz.actions.health.shape import Shape, shape
from memviz.actions.health.standing import Answer, Topic, answer, topic, topics
from memviz.actions.health.syncs import Syncs, syncs
from memviz.actions.health.use import Use, use
from memviz.actions.memory import Memory, View
from memviz.freshness.past import day_of
from memviz.model.progress import Progress, silent
from memviz.model.text import count
from memviz.recall.edges import Edge

MOST_TOPICS = 8

_LABEL = "Summing up the memory"
_MOST_SIZES = 4


@dataclass(frozen=True, slots=True)
class Size:
    topic: str
    bytes: int
    figure: Figure
    topics: int = 1
    """How many it stands for."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Health:
    answer: Answer
    topics: tuple[Topic, ...]
    """The most doubted first."""
    top_topics: tuple[Topic, ...]
    """The same in `MOST_TOPICS` rows, of which the last may stand for all the rest."""
    use: Use
    shape: Shape
    churn: Churn
    usage: budget.Usage
    sizes: tuple[Size, ...]
    """The largest topics, then the rest as one."""
    syncs: Syncs


def assess(
    memory: Memory, view: View, edges: Sequence[Edge], progress: Progress = silent
) -> Health:
    """It writes nothing and uses no network."""
    entries, now = view.entries, memory.clock()
    every = topics(entries.values())
    top = every[:MOST_TOPICS]
    if len(every) > MOST_TOPICS:
        rest = every[MOST_TOPICS - 1 :]
        members = [entries[entry] for one in rest for entry in one.everything.entries]
        top[-1] = topic(count(len(rest), "other topic"), members)
    progress(_LABEL, 1, 3)
    groups = shape({e: s for e, s in entries.items() if not s.record.locked}, edges)
    progress(_LABEL, 2, 3)
    return Health(
        answer=answer(entries.values()),
        topics=tuple(every),
        top_topics=tuple(top),
        use=use(entries, memory.accesses(), day_of(now)),
        shape=groups,
        churn=churn(memory.checkout, entries.values(), now),
        usage=budget.usage(view),
        sizes=_sizes(view, every),
        syncs=syncs(memory, view),
    )


def size_text(size: int) -> str:
    """In the units of the budget's setting."""
    text = naturalsize(size, binary=True)
    return text.replace(".0 ", " ").replace("iB", "B").replace("Byte", "byte")


def _sizes(view: View, every: Sequence[Topic]) -> tuple[Size, ...]:
    def size(name: str, figure: Figure) -> Size:
        return Size(name, sum(budget.size_served(view.entries[e]) for e in figure.entries), figure)

    sizes = sorted((size(t.name, t.everything) for t in every), key=lambda one: -one.bytes)
    sizes = [one for one in sizes if one.bytes]
    if len(sizes) <= _MOST_SIZES + 1:
        return tuple(sizes)
    rest = sizes[_MOST_SIZES:]
    name = count(len(rest), "smaller topic")
    others = Figure(f"All of {name}", tuple(e for one in rest for e in one.figure.entries))
    return *sizes[:_MOST_SIZES], Size(name, sum(one.bytes for one in rest), others, len(rest))
