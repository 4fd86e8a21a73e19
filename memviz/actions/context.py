"""What is worth knowing for a task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from memviz.actions.memory import Memory, View
from memviz.model.entry import EntryId
from memviz.model.table import Table
from memviz.recall.briefing import MIN_CONFIDENCE
from memviz.recall.edges import Network
from memviz.recall.in_hand import citing, repository_paths
from memviz.recall.seeds import merit, seeds_from, seeds_with_meaning
from memviz.recall.selection import dependability
from memviz.recall.served import Served, entry_of
from memviz.recall.spreading import Activation, combine, prefer_successors, spread
from memviz.recall.wear import Wear

PREFERENCE = "About the user, so served for every task"

# Against 1 for the entry that fits the task best.
_CITES_A_FILE = 0.8
_NAMES_A_FILE = 0.4
_FAINTEST = 0.15


@dataclass(frozen=True, slots=True)
class Recalled:
    served: Served
    activation: float
    why: str


@dataclass(frozen=True, slots=True)
class Context:
    entries: tuple[Recalled, ...]
    """The best first."""
    preferences: tuple[Served, ...]
    """The user's, where they are not among `entries`."""
    activation: Mapping[EntryId, float]
    """From 0 to 1, for all that the task touched."""


def context_for(
    memory: Memory, view: View, task: str, files: Sequence[str] = (), limit: int = 10
) -> Context:
    """It records nothing, and threads can call it at once."""
    believed = view.here.mapped(_if_believed)
    active = _activate(memory, view, believed, task, repository_paths(view.root, files))
    top = max((activation.level for activation in active.values()), default=1)
    levels = {i: one.level / top for i, one in active.items() if one.level / top >= _FAINTEST}
    touched = sorted(
        map(believed.__getitem__, levels),
        key=lambda s: (_is_out_of_force(s), -levels[s.id], s.entry.title, s.id),
    )
    chosen = [Recalled(s, levels[s.id], str(active[s.id].why)) for s in touched[: max(limit, 0)]]
    taken = {one.served.id for one in chosen}
    preferences = believed.where(_is_preference) - taken
    standing = believed.first(dependability, len(preferences), preferences)
    room = limit - len(chosen)
    return Context(
        entries=(*chosen, *(Recalled(s, 0, PREFERENCE) for s in standing[:room])),
        preferences=tuple(standing[room:]),
        activation={served.id: levels[served.id] for served in touched},
    )


def _activate(
    memory: Memory, view: View, believed: Table[EntryId, Served], task: str, paths: Sequence[str]
) -> dict[EntryId, Activation]:
    # The index and the edges are shown every entry, so that they agree with their other users.
    entries = view.entries.mapped(entry_of)
    names = "\n".join(PurePosixPath(path).stem for path in paths)
    folder = memory.store.layout().local if view.exists else None
    by_task, by_name = memory.search.matches([task, names], believed, entries, folder)

    space = memory.search.vectors.space(entries, folder) if task.strip() else None
    if space and (cosines := space.like(task)):
        seeds = seeds_with_meaning(by_task, cosines, believed)
    else:
        seeds = seeds_from(by_task, believed)
    by_file = seeds_from(by_name, believed, _NAMES_A_FILE)
    for i, cited in citing(believed, paths).items():
        both = combine(by_file.get(i), Activation(_CITES_A_FILE * cited.level, cited.why))
        by_file[i] = Activation(both.level, cited.why)
    seeds |= {i: combine(seeds.get(i), activation) for i, activation in by_file.items()}
    if not seeds:
        return {}

    wear = Wear(believed, memory.accesses(), memory.clock(), view.config.edge_half_life_days)
    with entries.followed(Network) as network:
        weighed = {
            i: Activation(one.level * merit(believed[i]), one.why)
            for i, one in spread(seeds, network, believed, wear).items()
        }
        return prefer_successors(weighed, network, believed)


def _if_believed(served: Served) -> Served | None:
    return served if served.confidence >= MIN_CONFIDENCE else None


def _is_preference(served: Served) -> bool:
    return served.entry.is_preference


def _is_out_of_force(served: Served) -> bool:
    return bool(served.withdrawal or (served.entry.pointer and served.elsewhere))
