"""Seeded, realistic stores: a repository with half a year of commits and of memory about them.

Usage: python -m benchmark.stores FOLDER ENTRIES     Signs with the key in MEMVIZ_HOME.
"""

import gc
import sys
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta
from functools import partial
from pathlib import Path
from random import Random
from unittest.mock import patch

from benchmark import prose, sources, words
from benchmark.sources import SourceFile
from memviz.actions.memory import Memory
from memviz.actions.settings import set_setting
from memviz.actions.writing import confirm_entries
from memviz.model import times
from memviz.model.entry import Entry, EntryId, Link, Source, Trust
from memviz.model.revision import Action, Actor, ActorKind
from memviz.store.batch import Batch
from memviz.store.visit import Visit

DAYS = 180
ROUNDS = 12
"""Each is a commit, and then one batch from each author."""
CHANGED_FILES = 0.025
"""The share of the files that each commit changes."""

_PERSON = Actor(ActorKind.HUMAN, "benchmark")
_AUTHORS = {
    Actor(ActorKind.AGENT, "claude-code"): 0.5,
    Actor(ActorKind.AGENT, "cursor"): 0.25,
    Actor(ActorKind.AGENT, "codex"): 0.15,
    _PERSON: 0.1,
}
_GENERAL_TOPICS = "architecture", "conventions", "gotchas"
_LINK_TYPES = "related_to", "related_to", "uses", "requires", "part_of"


def build(root: Path, size: int, seed: int = 1) -> None:
    """The same size and seed give the same files, texts and links. Dates count back from now."""
    root.mkdir(parents=True)
    _Builder(root, size, Random(seed)).build()


class _Builder:
    def __init__(self, root: Path, size: int, chance: Random) -> None:
        self._root, self._size, self._chance = root, size, chance
        self._now = times.now() - timedelta(days=DAYS)
        sources.git(root, "init", "--initial-branch=main")
        self._memory = Memory(root, clock=lambda: self._now)
        areas = chance.sample(words.NOUNS, min(max(round(size**0.5 / 2), 6), 90))
        self._area = words.Zipf(areas)
        self._files: dict[str, list[SourceFile]] = defaultdict(list)
        for number in range(min(max(size // 5, 200), 4000)):
            area = areas[number] if number < len(areas) else self._area(chance)
            self._files[area].append(sources.source_file(chance, area, number))
        self._ids: list[EntryId] = []
        self._by_topic: dict[str, list[EntryId]] = defaultdict(list)
        self._titles: set[str] = set()

    def build(self) -> None:
        for files in self._files.values():
            for file in files:
                file.write(self._root)
        sources.commit(self._root, "Start", self._now)
        disputes = min(max(self._size // 500, 2), 20)
        authors = self._chance.choices(
            list(_AUTHORS), list(_AUTHORS.values()), k=self._size - 2 * disputes
        )
        for number in range(ROUNDS):
            self._round(authors[number::ROUNDS])
        self._memory.store.write(next(iter(_AUTHORS)), partial(self._dispute, disputes))
        self._memory.store.note_access(
            self._ids[int(len(self._ids) * self._chance.random() ** 3)] for _ in range(self._size)
        )
        # Room for the largest store, with the budget still checked at each write.
        set_setting(self._memory, "budget_mb", "1000")
        for topic in "default", "architecture":
            set_setting(self._memory, f"lifetime_days.{topic}", str(DAYS - 5))

    def _round(self, authors: list[Actor]) -> None:
        step = timedelta(days=DAYS / ROUNDS / (len(_AUTHORS) + 1), minutes=-1)
        for actor in _AUTHORS:
            fill = partial(self._fill, authors.count(actor))
            # Nobody else writes here, so there is nothing to catch up with.
            self._memory.store.visit(partial(_write, actor, fill), create=True, catch_up=False)
            self._now += step
        confirm_entries(self._memory, self._chance.sample(self._ids, len(authors) // 10))
        for files in self._files.values():
            for file in files[1:]:
                changes = self._chance.random() < CHANGED_FILES
                if changes and not sources.change(self._chance, self._root, file):
                    files.remove(file)
        message = f"{words.verb(self._chance)} the {words.noun(self._chance)}".capitalize()
        sources.commit(self._root, message, self._now)
        self._now += step

    def _fill(self, count: int, batch: Batch) -> None:
        chance = self._chance
        # An author works on a few files, one after another.
        areas = [self._area(chance) for _ in range(round(count**0.75))]
        in_hand = [(area, chance.sample(self._files[area], 1)) for area in areas]
        for number in sorted(chance.choices(range(len(in_hand)), k=count)):
            area, files = in_hand[number]
            topic = chance.choice(_GENERAL_TOPICS) if chance.random() < 0.1 else f"modules/{area}"
            cited = [*files, self._files[area][0]][: chance.choices((0, 1, 2), (15, 75, 10))[0]]
            content = prose.content(chance, chance.choice(cited[0].units) if cited else None)
            self._put(batch, topic, content, [file.path for file in cited])

    def _dispute(self, count: int, batch: Batch) -> None:
        for _ in range(count):
            subject = f"{words.name(self._chance)} {words.common_noun(self._chance)}"
            for seconds in self._chance.sample(range(5, 120), 2):
                title = f"Timeout of the {subject}" + " call" * (len(self._ids) % 2)
                content = f"The {subject} timeout is {seconds} seconds."
                self._put(batch, "architecture", content, [], title)

    def _put(
        self, batch: Batch, topic: str, content: str, paths: list[str], title: str = ""
    ) -> None:
        chance = self._chance
        while not title or title in self._titles:
            title = prose.title(chance)
        trust = chance.choices((Trust.AGENT_INFERRED, Trust.AGENT_CONFIRMED), (4, 1))[0]
        trust = Trust.USER if batch.actor == _PERSON else trust
        entry = Entry(
            id=EntryId(f"{topic[:4]}-{chance.getrandbits(48):012x}"),
            topic=topic,
            title=title,
            content=content,
            created=batch.now,
            checked=batch.now,
            trust=trust,
            confidence=trust.confidence,
            importance=chance.choice((0.3, 0.5, 0.5, 0.5, 0.7, 0.9)),
            tags=tuple(
                dict.fromkeys(words.common_noun(chance) for _ in range(chance.randrange(3)))
            ),
            sources=tuple(map(Source, dict.fromkeys(paths))),
            links=self._links(topic),
        )
        batch.put(replace(entry, sources=batch.cite(entry)), Action.STORE)
        self._titles.add(title)
        self._ids.append(entry.id)
        self._by_topic[topic].append(entry.id)

    def _links(self, topic: str) -> tuple[Link, ...]:
        chance, links = self._chance, {}
        for _ in range(chance.randrange(4)):
            among = self._by_topic[topic] if chance.random() < 0.88 else self._ids
            if among:
                # Early entries become hubs.
                target = among[int(len(among) * chance.random() ** 1.5)]
                links[target] = Link(target, chance.choice(_LINK_TYPES))
        return tuple(links.values())


def _write(actor: Actor, fill: Callable[[Batch], None], visit: Visit) -> None:
    batch = visit.begin(actor)
    fill(batch)
    visit.commit(batch)


if __name__ == "__main__":
    gc.set_threshold(200_000)
    # Waiting for the disk is a third of the time, and a store that is cut short is thrown away.
    with patch("os.fsync", lambda descriptor: None):
        build(Path(sys.argv[1]).resolve(), int(sys.argv[2]))
